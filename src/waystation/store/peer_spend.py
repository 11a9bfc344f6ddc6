"""What each peer has cost. What this node measured and what the peer reported are kept apart."""

import time
from collections.abc import Awaitable, Callable
from typing import Any

from waystation.store.database import Database, Transaction, where
from waystation.store.money import DAY, Spend

WINDOWS = {"1h": 3600, "24h": DAY, "7d": 7 * DAY}

Windows = dict[str, dict[str, Spend]]


class PeerSpend:
    def __init__(self, db: Database, flush: Callable[[], Awaitable[None]]) -> None:
        self._db = db
        self._flush = flush

    async def report(self, peer: str, tokens: int, cost: int, task: str | None = None) -> None:
        """A task counts once, however often it is reported."""
        sql = "INSERT INTO peer_spend VALUES (?, ?, 'reported', ?, ?, ?) ON CONFLICT DO NOTHING"
        await self._db.run(lambda tx: tx.execute(sql, [peer, time.time(), task, tokens, cost]))

    async def total(self, peer: str, since: float) -> int:
        await self._flush()
        return sum(spend.cost for _, _, spend in await self._db.read(lambda tx: _sums(tx, peer, since)))

    async def windows(self, peer: str | None = None) -> dict[str, Windows]:
        def read(tx: Transaction) -> dict[str, Windows]:
            found: dict[str, Windows] = {}
            for window, seconds in WINDOWS.items():
                for name, source, spend in _sums(tx, peer, time.time() - seconds):
                    found.setdefault(name, _nothing())[window][source] = spend
            return found

        await self._flush()
        return await self._db.read(read)

    async def view(self, peer: str) -> dict[str, Any]:
        windows = (await self.windows(peer)).get(peer, _nothing())
        return {
            window: {source: spend.view() for source, spend in sources.items()}
            for window, sources in windows.items()
        }


def _nothing() -> Windows:
    return {window: {"measured": Spend(), "reported": Spend()} for window in WINDOWS}


def _sums(tx: Transaction, peer: str | None, since: float) -> list[tuple[str, str, Spend]]:
    condition, values = where({"at >= ?": since, "peer = ?": peer})
    # Summed as reals, since peers choose the amounts and an integer sum could overflow.
    sums = "SUM(CAST(tokens AS DOUBLE PRECISION)), SUM(CAST(cost AS DOUBLE PRECISION))"
    rows = tx.query(
        f"SELECT peer, source, {sums} FROM peer_spend WHERE {condition} GROUP BY peer, source", values
    )
    return [(name, source, Spend(int(tokens), int(cost))) for name, source, tokens, cost in rows]
