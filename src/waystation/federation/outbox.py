"""Signed messages, kept in order for each peer until it has acknowledged them."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from waystation.errors import Refusal
from waystation.federation import cursors, envelope
from waystation.federation.message import WORK_TYPES, Message
from waystation.federation.quorum import digest
from waystation.federation.wire.frames import WINDOW, WINDOW_BYTES, Ack, Refused
from waystation.lru import Lru
from waystation.store.database import Transaction, marks

if TYPE_CHECKING:
    from waystation.federation.node import Node

BATCH = 128
# How long a sender waits for an acknowledgement.
ACK_SECONDS = 3.0

Outcome = Refused | None
Work = Callable[[Transaction], None]


class Addition(NamedTuple):
    message: Message
    nonce: int
    signed: bytes
    also: Work | None
    committed: asyncio.Future[None]


class Queued(NamedTuple):
    nonce: int
    id: str
    type: str
    signed: bytes


class Settled(NamedTuple):
    nonce: int
    id: str
    type: str
    size: int


@dataclass
class Lane:
    """One peer's queue."""

    nonce: int = 0
    count: int = 0
    size: int = 0
    # No message in it expires before this.
    soonest: float = math.inf
    # While a link keeps up, messages pass to it here. Once it is behind, it reads them from the store.
    fresh: dict[int, Queued] = field(default_factory=dict)
    behind: bool = True
    more: asyncio.Event = field(default_factory=asyncio.Event)
    # The nonces that the peer has stored, until they are cleared out. Nothing can make these undelivered.
    confirmed: set[int] = field(default_factory=set)


class Outbox:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._db = node.store.db
        self.lanes: defaultdict[str, Lane] = defaultdict(Lane)
        self._outcomes: Lru[str, asyncio.Future[Outcome]] = Lru(16 * WINDOW)
        self._watched: set[str] = set()
        self._additions: list[Addition] = []
        self._store_is_sound = True

    async def load(self) -> None:
        for peer_id, nonce in (await self._db.read(cursors.last_sent)).items():
            self.lanes[peer_id].nonce = nonce
        await self.recount()

    async def recount(self) -> None:
        """An erasure deletes rows directly. Counting as a writer keeps this in step with every commit."""
        totals = "SELECT peer, MAX(nonce), COUNT(*), SUM(size), MIN(expires) FROM outbox GROUP BY peer"
        rows = await self._db.run(lambda tx: tx.query(totals))
        for lane in self.lanes.values():
            lane.count = lane.size = 0
        for peer_id, nonce, count, size, soonest in rows:
            lane = self.lanes[peer_id]
            lane.nonce, lane.count, lane.size, lane.soonest = (
                max(nonce, lane.nonce),
                count,
                int(size),
                soonest,
            )

    def next_nonce(self, peer_id: str) -> int:
        """It follows the clock, so that it still rises after the store is restored from a backup."""
        lane = self.lanes[peer_id]
        lane.nonce = max(lane.nonce + 1, time.time_ns() // 1000)
        return lane.nonce

    async def add(self, message: Message, nonce: int, signed: bytes, also: Work | None) -> None:
        """Returns after the commit, which goes ahead even if the caller hangs up."""
        if self.lanes[message.recipient].size >= self._node.settings.max_queue_bytes:
            raise Refusal(
                "OUTBOX_FULL", "Too much is waiting for that peer. Try again when it has caught up."
            )
        addition = Addition(message, nonce, signed, also, asyncio.get_running_loop().create_future())
        self._additions.append(addition)
        self._outcomes.put(message.id, asyncio.get_running_loop().create_future())
        alone = len(self._additions) == 1
        if alone:
            self._node.finish(self._commit_additions())
        # With nothing ahead of it or to record, it travels during the commit, so the two disks work at once.
        if alone and also is None and self._store_is_sound:
            self._offer(addition)
            return await self._stored_on_either_side(addition)
        return await addition.committed

    async def _stored_on_either_side(self, addition: Addition) -> None:
        self._watched.add(addition.message.id)
        try:
            await addition.committed
        except Refusal as outage:
            if await self.outcome(addition.message.id, ACK_SECONDS) != (True, None):
                raise Refusal(outage.code, f"{outage} The message may have gone out even so.") from outage
            self._audit_sent(addition.message)
        finally:
            self._watched.discard(addition.message.id)

    async def following(self, peer_id: str, nonce: int) -> list[Queued]:
        """The next messages after this nonce, as soon as there are any."""
        lane = self.lanes[peer_id]
        while True:
            lane.more.clear()
            found, lane.fresh = list(lane.fresh.values()), {}
            if lane.behind:
                lane.behind = False
                found = await self._db.read(lambda tx: self._read(tx, peer_id, nonce))
                lane.behind |= bool(found)
            if found := [queued for queued in found if queued.nonce > nonce]:
                return found
            if not lane.behind:
                await lane.more.wait()

    async def outcome(self, message_id: str, seconds: float) -> tuple[bool, Outcome]:
        """Whether the peer has answered within the time, and its refusal if it made one."""
        future = self._outcomes.get(message_id)
        if future is None:
            return False, None
        self._watched.add(message_id)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await asyncio.shield(future)
        finally:
            self._watched.discard(message_id)
        return future.done(), future.result() if future.done() else None

    def confirm(self, peer_id: str, queued: Queued) -> None:
        self.lanes[peer_id].confirmed.add(queued.nonce)
        self._resolve(queued.id, None)

    def _resolve(self, message_id: str, outcome: Outcome) -> None:
        if (future := self._outcomes.get(message_id)) and not future.done():
            future.set_result(outcome)

    async def acknowledge(self, peer_id: str, ack: Ack) -> None:
        refused = {refusal.nonce: refusal for refusal in ack.refused}
        await self._settle(peer_id, "nonce <= ?", ack.through, refused.get)

    async def abandon(self, peer_id: str, code: str) -> int:
        lost = await self._settle(peer_id, "nonce <= ?", 2**53, lambda nonce: Refused(nonce, code))
        await self._node.tasks.abandon(peer_id, code)
        return lost

    async def withdraw(self, peer_id: str, nonce: int, code: str) -> None:
        await self._settle(peer_id, "nonce = ?", nonce, lambda nonce: Refused(nonce, code))

    async def expire(self, peer_id: str) -> None:
        lane, now = self.lanes[peer_id], time.time()
        if lane.soonest <= now:
            await self._settle(peer_id, "expires <= ?", now, lambda nonce: Refused(nonce, "MESSAGE_EXPIRED"))
            soonest = "SELECT MIN(expires) FROM outbox WHERE peer = ?"
            lane.soonest = (await self._db.run(lambda tx: tx.query(soonest, [peer_id])))[0][0] or math.inf

    async def _commit_additions(self) -> None:
        """All that gathers during one commit goes into the next, in one statement."""
        while batch := self._additions[:BATCH]:
            try:
                errors = await self._db.run(partial(self._insert, batch))
            except Exception as error:
                errors = [error] * len(batch)
            del self._additions[: len(batch)]
            self._store_is_sound = None in errors
            for addition, failure in zip(batch, errors, strict=True):
                if failure is None:
                    self._enter(addition)
                if not addition.committed.cancelled():
                    addition.committed.set_exception(failure) if failure else addition.committed.set_result(
                        None
                    )

    def _insert(self, batch: list[Addition], tx: Transaction) -> list[Exception | None]:
        store = self._node.store
        errors = [store.db.isolated(tx, addition.also)[1] if addition.also else None for addition in batch]
        rows = [
            (
                message.recipient,
                nonce,
                message.id,
                message.type,
                message.expires,
                len(signed),
                store.seal(signed),
            )
            for (message, nonce, signed, _, _), error in zip(batch, errors, strict=True)
            if error is None
        ]
        if rows:
            values = ", ".join([f"({marks(len(rows[0]))})"] * len(rows))
            tx.execute(f"INSERT INTO outbox VALUES {values}", [value for row in rows for value in row])
        return errors

    def _enter(self, addition: Addition) -> None:
        message, lane = addition.message, self.lanes[addition.message.recipient]
        lane.count += 1
        lane.size += len(addition.signed)
        lane.soonest = min(lane.soonest, message.expires)
        self._offer(addition)
        self._audit_sent(message)

    def _offer(self, addition: Addition) -> None:
        """Offering twice does no harm, since a link takes each nonce once."""
        message, lane = addition.message, self.lanes[addition.message.recipient]
        if len(lane.fresh) >= 2 * WINDOW or lane.size > 2 * WINDOW_BYTES:
            lane.behind = True
        if not lane.behind:
            lane.fresh[addition.nonce] = Queued(addition.nonce, message.id, message.type, addition.signed)
        lane.more.set()

    def _audit_sent(self, message: Message) -> None:
        details = {"peer": message.recipient, "messageId": message.id, "messageType": message.type}
        self._node.store.audit.record("message_sent", "message", **details)

    async def _settle(
        self, peer_id: str, condition: str, bound: float, outcome_of: Callable[[int], Outcome]
    ) -> int:
        """Clears messages out, and returns how many of them were not delivered."""
        lane = self.lanes[peer_id]
        failures: dict[int, Refused] = {}
        ended: list[str] = []

        def delete(tx: Transaction) -> list[Settled]:
            which = f"FROM outbox WHERE peer = ? AND {condition}"
            rows = list(
                map(Settled._make, tx.query(f"SELECT nonce, id, type, size {which}", [peer_id, bound]))
            )
            if rows:
                cursors.note_sent(tx, peer_id, lane.nonce)
            for row in rows:
                if row.nonce not in lane.confirmed and (refused := outcome_of(row.nonce)):
                    failures[row.nonce] = refused
                    self._report(tx, peer_id, row, refused)
                    if row.type in WORK_TYPES:
                        ended.append(self._end_task(tx, peer_id, row, refused))
            tx.execute(f"DELETE {which}", [peer_id, bound])
            return rows

        rows = await self._db.run(delete)
        lane.count -= len(rows)
        lane.size -= sum(row.size for row in rows)
        for row in rows:
            lane.confirmed.discard(row.nonce)
            self._announce(peer_id, row, failures.get(row.nonce))
        for task_id in ended:
            self._node.tasks.wake(task_id)
        return len(failures)

    def _end_task(self, tx: Transaction, peer_id: str, row: Settled, refused: Refused) -> str:
        """The id of the task that the message opened, or whose question it answered."""
        ((sealed,),) = tx.query(
            "SELECT sealed FROM outbox WHERE peer = ? AND nonce = ?", [peer_id, row.nonce]
        )
        answered = envelope.read(self._node.store.unseal(sealed)).reply_to
        self._node.tasks.undelivered(tx, answered or row.id, refused.code, refused.held, bool(answered))
        return answered or row.id

    def _report(self, tx: Transaction, peer_id: str, row: Settled, refused: Refused) -> None:
        """A failure reaches whoever sent the message, even if they stopped waiting long ago."""
        if row.id not in self._watched:
            now = time.time()
            notice = Message(
                id=digest(["undelivered", row.id])[:32],
                sender=peer_id,
                recipient=self._node.id,
                type="undelivered",
                payload={
                    "messageId": row.id,
                    "type": row.type,
                    "error": refused.code,
                    "quarantined": refused.held,
                },
                reply_to=row.id,
                sent=now,
                expires=now,
            )
            self._node.inbox.put(tx, notice)

    def _announce(self, peer_id: str, row: Settled, refused: Outcome) -> None:
        self._resolve(row.id, refused)
        details = {"peer": peer_id, "messageId": row.id, "messageType": row.type}
        if refused is None:
            self._node.store.audit.record("message_acknowledged", "message", **details)
            return
        self._node.store.audit.record("message_undelivered", "message", "warn", code=refused.code, **details)

    def _read(self, tx: Transaction, peer_id: str, nonce: int) -> list[Queued]:
        """One window's worth, so that a long queue of large messages never fills the memory."""
        sizes = "SELECT nonce, size FROM outbox WHERE peer = ? AND nonce > ? ORDER BY nonce LIMIT ?"
        last, total = nonce, 0
        for last, size in tx.query(sizes, [peer_id, nonce, WINDOW]):  # noqa: B007
            total += size
            if total >= WINDOW_BYTES:
                break
        rows = tx.query(
            "SELECT nonce, id, type, sealed FROM outbox "
            "WHERE peer = ? AND nonce > ? AND nonce <= ? ORDER BY nonce",
            [peer_id, nonce, last],
        )
        return [Queued(nonce, id, type, self._node.store.unseal(sealed)) for nonce, id, type, sealed in rows]
