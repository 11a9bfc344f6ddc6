"""Keeps capped keys within their caps: reserve before a call, settle after it."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from weakref import WeakValueDictionary

from waystation.errors import Refusal
from waystation.store.db.database import Database, Transaction
from waystation.store.keys import client_keys, reservations, shares
from waystation.store.keys.caps import Cap
from waystation.store.keys.client_keys import ClientKey
from waystation.store.keys.reservations import Reservation
from waystation.store.keys.shares import SHARES, ShareRow
from waystation.store.ledger.recorder import Recorder
from waystation.store.ledger.row import LedgerRow, new_request_id
from waystation.store.money import NANO, Spend, day_of

LEAST_OUTPUT = 16  # some providers refuse a lower limit
POLL_SECONDS = 0.1  # for reservations that end in another process
RESERVE_SECONDS = 12.0  # for a database that neither answers nor fails
SETTLE_SECONDS = 2.0  # the longest that a finished answer waits for the database

Rates = tuple[int, int]  # the highest nano-dollars for a token of input, and of output


class Share(NamedTuple):
    max_tokens: int | None
    max_usd: int | None


class OverBudget(Refusal):
    """A cap does not cover a call's input and the shortest answer."""

    def __init__(self, cap: Cap, needs: Spend) -> None:
        short_of_tokens = cap.max_tokens is not None and cap.spent.tokens + needs.tokens > cap.max_tokens
        amount = f"{needs.tokens:,} tokens" if short_of_tokens else f"${needs.cost / NANO:,.4f}"
        super().__init__("BUDGET_EXCEEDED", f"{_exceeded(cap.group).message} The call needs {amount}.")
        self.needs = needs


class Budgets:
    def __init__(self, db: Database, recorder: Recorder, process: str) -> None:
        self._db = db
        self._recorder = recorder
        self._process = process
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._settled = asyncio.Event()
        self._watchers: dict[str, Callable[[Refusal], None]] = {}
        self.refused: dict[str, tuple[float, Spend]] = {}  # by key: when it last was, and what the call needs

    async def reserve(
        self,
        key: ClientKey,
        input_tokens: int,
        max_output: int,
        rates: Rates | None,
        thinking: int = 0,
        fee: int = 0,
    ) -> Reservation:
        """Lowers the output to what the key has left. Waits while others' reservations are in the way.

        `fee` is what the call may cost beside its tokens, in nano-dollars.
        """
        asked = Reservation(new_request_id(), key.id, input_tokens, max_output, fee, thinking)
        try:
            return await self._reserve_in_turn(asked, rates)
        except Refusal as refusal:
            if refusal.code == "STORE_UNAVAILABLE":  # the commit may have happened all the same
                self.release(asked)
            if watcher := self._watchers.get(key.id):
                watcher(refusal)
            elif isinstance(refusal, OverBudget):
                self.refused[key.id] = time.time(), refusal.needs
            raise
        except BaseException:
            self.release(asked)
            raise

    async def settle(self, reservation: Reservation, row: LedgerRow) -> None:
        """Records the attempt too. If the database is away, the reservation stands until it is back."""
        self._recorder.record(row, reservation)
        if self._recorder.problem is None:
            with suppress(Refusal, TimeoutError):
                await asyncio.wait_for(self._recorder.flush(), SETTLE_SECONDS)
        self._settled.set()
        self._settled = asyncio.Event()

    def release(self, reservation: Reservation) -> None:
        """For a call that was never made."""
        self._recorder.release(reservation)

    @contextmanager
    def watching(self, key_id: str, on_refusal: Callable[[Refusal], None]) -> Iterator[None]:
        self._watchers[key_id] = on_refusal
        try:
            yield
        finally:
            del self._watchers[key_id]

    async def set_aside(
        self, key_id: str, share_id: str, max_tokens: int | None, max_usd: int | None
    ) -> Share:
        """Give a subtask what it asks, up to half of what a task's key has left."""

        def write(tx: Transaction) -> Share:
            tokens, cost = max_tokens, max_usd
            for cap in client_keys.caps(tx, _active_key(tx, key_id)):
                used = cap.spent.plus(cap.held)
                tokens, cost = _part(cap.max_tokens, used.tokens, tokens), _part(cap.max_usd, used.cost, cost)
            SHARES.insert(tx, [ShareRow(share_id, key_id, day_of(time.time()), tokens or 0, cost or 0)])
            return Share(tokens, cost)

        return await self._db.run(write)

    async def settle_share(self, share_id: str, used: Spend) -> None:
        await self._db.run(lambda tx: shares.settle(tx, share_id, used))

    async def _reserve_in_turn(self, asked: Reservation, rates: Rates | None) -> Reservation:
        # While nobody waits, calls go side by side and share a commit.
        if asked.key not in self._queues and (made := await self._try(asked, rates)):
            return made
        queue = self._queues.setdefault(asked.key, asyncio.Lock())
        async with queue:
            while True:
                settled = self._settled
                if made := await self._try(asked, rates):
                    return made
                if self._recorder.problem:  # the reservations in the way may be unable to end
                    await self._recorder.flush()
                with suppress(TimeoutError):
                    await asyncio.wait_for(settled.wait(), POLL_SECONDS)

    async def _try(self, asked: Reservation, rates: Rates | None) -> Reservation | None:
        try:
            async with asyncio.timeout(RESERVE_SECONDS):
                return await self._db.run(lambda tx: _reserve(tx, asked, rates, self._process))
        except TimeoutError:
            raise Refusal(
                "STORE_UNAVAILABLE",
                "The store does not answer, so this key's budget is unknown. Try again shortly.",
            ) from None


def affordable_output(
    cap: Cap | ClientKey, spent: Spend, input: int, wanted: int, rates: Rates | None
) -> int:
    """How much of the wanted output a cap can pay for after this input. Negative if not even the input."""
    output = wanted
    if cap.max_tokens is not None:
        output = min(output, cap.max_tokens - spent.tokens - input)
    if cap.max_usd is not None and rates:
        left = cap.max_usd - spent.cost - input * rates[0]
        output = min(output, left // rates[1] if rates[1] else wanted if left >= 0 else -1)
    return output


def _reserve(tx: Transaction, asked: Reservation, rates: Rates | None, holder: str) -> Reservation | None:
    """None when only other calls in flight are in the way."""
    key = _active_key(tx, asked.key)
    caps = client_keys.caps(tx, key)
    if rates is None and any(cap.max_usd is not None for cap in caps):
        raise Refusal(
            "PRICE_UNKNOWN",
            "This key is capped in dollars, and the model has no known price. Set the model's `price`.",
        )
    output, least = asked.output, asked.thinking + min(asked.max_output, LEAST_OUTPUT)
    fee = Spend(tokens=0, cost=asked.cost or 0)

    def cost_with(output: int) -> int | None:
        return fee.cost + asked.input * rates[0] + output * rates[1] if rates else None

    for cap in caps:
        output = affordable_output(cap, cap.spent.plus(fee), asked.input, output, rates)
        if output < least:
            raise OverBudget(cap, Spend(tokens=asked.input + least, cost=cost_with(least) or 0))
    left = (affordable_output(c, c.spent.plus(c.held).plus(fee), asked.input, output, rates) for c in caps)
    if any(each < output for each in left):
        if reservations.any_abandoned(tx, key.id):
            raise Refusal(
                "STORE_UNAVAILABLE",
                "A call of this key could not be recorded, so its budget is unknown. Try again shortly.",
            )
        return None
    made = asked._replace(max_output=output - asked.thinking, cost=cost_with(output))
    reservations.add(tx, made, holder, time.time())
    return made


def _active_key(tx: Transaction, id: str) -> ClientKey:
    key = client_keys.get(tx, id)
    if key is None or key.state == "revoked":
        raise Refusal("BUDGET_EXCEEDED", "This key has been revoked. Ask the gateway's owner for a new one.")
    return key


def _part(cap: int | None, used: int, asked: int | None) -> int | None:
    if cap is None:
        return asked
    if used > cap or 0 < cap <= used:
        raise _exceeded()
    half = (cap - used) // 2
    return half if asked is None else min(asked, half)


def _exceeded(group: str | None = None) -> Refusal:
    whose = f"The shared budget of {group}" if group else "This key's budget"
    return Refusal(
        "BUDGET_EXCEEDED", f"{whose} does not cover the request. Ask the gateway's owner to raise it."
    )
