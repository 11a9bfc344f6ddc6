"""Signed messages, kept in order for each peer until it has acknowledged them."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import msgspec

from waystation.errors import Refusal
from waystation.federation.delivery.kinds import AfterCommit, Work
from waystation.federation.peers.local import Local, log_unforeseen
from waystation.federation.protocol.frames import WINDOW, WINDOW_BYTES
from waystation.federation.protocol.message import Message
from waystation.store.db.database import Transaction
from waystation.store.federation import cursors
from waystation.store.federation import outbox as table

BATCH = 128


class Gating(NamedTuple):
    """What it takes to gate a message again, should the peer's level change before it leaves."""

    level: int
    ungated: Any  # the payload, if the gates altered it


class Addition(NamedTuple):
    message: Message
    nonce: int
    signed: bytes
    gating: Gating
    also: Work | None
    committed: asyncio.Future[None]


class Queued(NamedTuple):
    nonce: int
    id: str
    type: str
    signed: bytes
    level: int | None  # the peer's, when it was gated
    owner: str | None = None


@dataclass
class PeerQueue:
    nonce: int = 0
    count: int = 0
    size: int = 0
    transmitted: int = 0  # no message with a later nonce has been on a link
    # No message in it expires before this.
    soonest: float = math.inf
    # While a link keeps up, messages pass to it here. Once it is behind, it reads them from the store.
    fresh: dict[int, Queued] = field(default_factory=dict)
    behind: bool = True
    more: asyncio.Event = field(default_factory=asyncio.Event)
    # The nonces that the peer has stored, until they are cleared out. Nothing can make these undelivered.
    confirmed: set[int] = field(default_factory=set)


class Outbox:
    def __init__(self, local: Local) -> None:
        self._local = local
        self._store = local.store
        self.queues: defaultdict[str, PeerQueue] = defaultdict(PeerQueue)
        # Nonces start from the clock, so that they still rise after the store is restored from a backup.
        self._first_nonce = time.time_ns() // 1000
        self._additions: list[Addition] = []

    @property
    def count(self) -> int:
        return sum(queue.count for queue in self.queues.values())

    async def load(self) -> None:
        for peer_id, nonce in (await self._store.db.read(cursors.last_sent)).items():
            self.queues[peer_id].nonce = nonce
        await self.recount()
        for queue in self.queues.values():
            queue.transmitted = queue.nonce  # for all that is known after a restart

    async def recount(self) -> None:
        """An erasure deletes rows directly. Counting as a writer keeps this in step with every commit."""
        totals = await self._store.db.run(table.totals)
        for queue in self.queues.values():
            queue.count = queue.size = 0
        for peer_id, nonce, count, size, soonest in totals:
            queue = self.queues[peer_id]
            queue.nonce = max(nonce, queue.nonce)
            queue.count, queue.size, queue.soonest = count, size, soonest

    def next_nonce(self, peer_id: str) -> int:
        queue = self.queues[peer_id]
        queue.nonce = max(queue.nonce + 1, self._first_nonce)
        return queue.nonce

    async def add(
        self, message: Message, nonce: int, signed: bytes, gating: Gating, also: Work | None
    ) -> None:
        """Returns once it is committed, together with `also`. That goes ahead even if the caller hangs up."""
        if self.queues[message.recipient].size >= self._local.settings.max_queue_bytes:
            raise Refusal(
                "OUTBOX_FULL", "Too much is waiting for that peer. Try again when it has caught up."
            )
        addition = Addition(message, nonce, signed, gating, also, asyncio.get_running_loop().create_future())
        addition.committed.add_done_callback(log_unforeseen)
        self._additions.append(addition)
        if len(self._additions) == 1:
            self._local.jobs.finish(self._commit_additions())
        await asyncio.shield(addition.committed)

    async def following(self, peer_id: str, nonce: int) -> list[Queued]:
        """The next messages after this nonce, as soon as there are any."""
        queue = self.queues[peer_id]
        while True:
            queue.more.clear()
            found, queue.fresh = list(queue.fresh.values()), {}
            if queue.behind:
                queue.behind = False
                found = await self._store.db.read(lambda tx: self._read(tx, peer_id, nonce))
                queue.behind |= bool(found)
            if found := [queued for queued in found if queued.nonce > nonce]:
                return found
            if not queue.behind:
                await queue.more.wait()

    async def ungated(self, peer_id: str, nonce: int) -> Any:
        sealed = await self._store.db.read(lambda tx: table.ungated(tx, peer_id, nonce))
        return sealed and msgspec.json.decode(self._store.unseal(sealed))

    async def swap(
        self, peer_id: str, old: Queued, new: Queued, also: Callable[[Transaction], AfterCommit]
    ) -> AfterCommit:
        """Put another message in one's place in the queue, in one commit with `also`."""

        def write(tx: Transaction) -> AfterCommit:
            sealed = self._store.seal(new.signed)
            table.rewrite(
                tx,
                peer_id,
                old.nonce,
                id=new.id,
                size=len(new.signed),
                sealed=sealed,
                level=int(new.level or 0),
            )
            return also(tx)

        after = await self._store.db.run(write)
        self.queues[peer_id].size += len(new.signed) - len(old.signed)
        return after

    async def _commit_additions(self) -> None:
        """All that gathers during one commit goes into the next, in one statement."""
        while batch := self._additions[:BATCH]:
            try:
                errors = await self._store.db.run(partial(self._insert, batch))
            except Exception as error:
                errors = [error] * len(batch)
            del self._additions[: len(batch)]
            for addition, failure in zip(batch, errors, strict=True):
                if failure:
                    addition.committed.set_exception(failure)
                else:
                    self._enter(addition)

    def _insert(self, batch: list[Addition], tx: Transaction) -> list[Exception | None]:
        store = self._store
        errors = [store.db.isolated(tx, addition.also)[1] if addition.also else None for addition in batch]
        rows = [
            table.OutboxRow(
                message.recipient,
                nonce,
                message.id,
                message.type,
                message.expires,
                len(signed),
                store.seal(signed),
                int(level),
                None if ungated is None else store.seal(msgspec.json.encode(ungated)),
                message.owner,
            )
            for (message, nonce, signed, (level, ungated), _, _), error in zip(batch, errors, strict=True)
            if error is None
        ]
        table.add(tx, rows)
        return errors

    def _enter(self, addition: Addition) -> None:
        message, queue = addition.message, self.queues[addition.message.recipient]
        self._store.audit.record("message_sent", "message", **self._local.audit_details(message, True))
        queue.count += 1
        queue.size += len(addition.signed)
        queue.soonest = min(queue.soonest, message.expires)
        if len(queue.fresh) >= 2 * WINDOW or queue.size > 2 * WINDOW_BYTES:
            queue.behind = True
        if not queue.behind:
            queue.fresh[addition.nonce] = Queued(
                addition.nonce,
                message.id,
                message.type,
                addition.signed,
                addition.gating.level,
                message.owner,
            )
        queue.more.set()
        addition.committed.set_result(None)

    def _read(self, tx: Transaction, peer_id: str, nonce: int) -> list[Queued]:
        """One window's worth, so that a long queue of large messages never fills the memory."""
        rows = table.following(tx, peer_id, nonce, WINDOW, WINDOW_BYTES)
        return [
            Queued(row.nonce, row.id, row.type, self._store.unseal(row.sealed), row.level, row.owner)
            for row in rows
        ]
