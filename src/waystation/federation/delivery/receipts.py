"""What became of each message: it leaves the outbox, and whoever sent it hears if it did not arrive."""

import asyncio
import math
import time
from collections.abc import Callable

from waystation.federation.delivery.inbox import Inbox
from waystation.federation.delivery.kinds import AfterCommit, Kinds
from waystation.federation.delivery.outbox import Outbox
from waystation.federation.peers.local import Local, by_key
from waystation.federation.protocol import envelope
from waystation.federation.protocol.frames import WINDOW, Ack, Refused
from waystation.federation.protocol.message import Message
from waystation.federation.protocol.quorum import digest
from waystation.lru import Lru
from waystation.store.db.database import Transaction
from waystation.store.federation import cursors
from waystation.store.federation import outbox as table
from waystation.store.federation.outbox import Heading

Outcome = Refused | None
Choose = Callable[[Transaction], list[Heading]]


class Receipts:
    def __init__(self, local: Local, outbox: Outbox, inbox: Inbox, kinds: Kinds) -> None:
        self._local = local
        self._db = local.store.db
        self._outbox = outbox
        self._inbox = inbox
        self._kinds = kinds
        self._outcomes: Lru[str, asyncio.Future[Outcome]] = Lru(16 * WINDOW)

    def expect(self, message_id: str) -> None:
        self._outcomes.put(message_id, asyncio.get_running_loop().create_future())

    async def outcome(self, message_id: str, seconds: float) -> tuple[bool, Outcome]:
        """Whether the peer has answered within the time, and its refusal if it made one."""
        future = self._outcomes.get(message_id)
        if future is None:
            return False, None
        if not future.done():
            await asyncio.wait([future], timeout=seconds)
        return future.done(), future.result() if future.done() else None

    async def heard(self, message_id: str) -> None:
        """Its sender has been told of the refusal directly, and needs no notice in the inbox."""
        await self._db.run(lambda tx: self._inbox.remove(tx, _notice_id(message_id)))

    def confirm(self, peer_id: str, nonce: int, message_id: str) -> None:
        """The peer has stored the message. Its sender hears so at once, and the outbox is cleared later."""
        self._outbox.queues[peer_id].confirmed.add(nonce)
        self._resolve(message_id, None)

    async def acknowledge(self, peer_id: str, ack: Ack) -> None:
        refused = {refusal.nonce: refusal for refusal in ack.refused}
        await self._settle(peer_id, lambda tx: table.headings(tx, peer_id, last=ack.through), refused.get)

    async def abandon(self, peer_id: str, code: str, keep_results: bool = False) -> int:
        """Stop waiting for a peer with which no link can be had. Returns how many messages it never got."""
        kept = [type for type, kind in self._kinds.items() if keep_results and kind.outlasts_eviction]
        lost = await self._fail(
            peer_id, lambda tx: [row for row in table.headings(tx, peer_id) if row.type not in kept], code
        )
        for handler in {kind.handler for kind in self._kinds.values()}:
            await handler.peer_gone(peer_id, code)
        return lost

    async def withdraw(self, peer_id: str, nonce: int, code: str) -> None:
        await self._fail(peer_id, lambda tx: table.headings(tx, peer_id, first=nonce, last=nonce), code)

    async def expire(self, peer_id: str) -> None:
        queue, now = self._outbox.queues[peer_id], time.time()
        if queue.soonest <= now:
            await self._fail(peer_id, lambda tx: table.expired(tx, peer_id, now), "MESSAGE_EXPIRED")
            queue.soonest = await self._db.run(lambda tx: table.soonest(tx, peer_id) or math.inf)

    async def _fail(self, peer_id: str, choose: Choose, code: str) -> int:
        return await self._settle(
            peer_id, choose, lambda nonce: Refused(nonce, code), unanswered=code == "MESSAGE_EXPIRED"
        )

    async def _settle(
        self, peer_id: str, choose: Choose, outcome_of: Callable[[int], Outcome], unanswered: bool = False
    ) -> int:
        """Clears messages out, and returns how many of them were not delivered."""
        queue = self._outbox.queues[peer_id]

        def delete(tx: Transaction) -> tuple[list[Heading], dict[int, Refused], list[AfterCommit]]:
            rows = choose(tx)
            failed = {
                row.nonce: refused
                for row in rows
                if row.nonce not in queue.confirmed and (refused := outcome_of(row.nonce))
            }
            afterwards = [
                self._report(tx, peer_id, failed[row.nonce], row.owner, unanswered)
                for row in rows
                if row.nonce in failed
            ]
            if rows:
                cursors.note_sent(tx, peer_id, queue.nonce)
                table.delete(tx, peer_id, [row.nonce for row in rows])
            return rows, failed, afterwards

        rows, failed, afterwards = await self._db.run(delete)
        queue.count -= len(rows)
        queue.size -= sum(row.size for row in rows)
        for row in rows:
            queue.confirmed.discard(row.nonce)
            self._announce(peer_id, row, failed.get(row.nonce))
        for after in filter(None, afterwards):
            after()
        return len(failed)

    def _report(
        self, tx: Transaction, peer_id: str, refused: Refused, owner: str | None, unanswered: bool
    ) -> AfterCommit:
        """A failure reaches whoever sent the message, even if they stopped waiting long ago."""
        signed, now = self._local.store.unseal(table.body(tx, peer_id, refused.nonce)), time.time()
        lost = envelope.read(signed).as_message(signed)
        # If it has been on a link, its acknowledgement may be all that was lost.
        unsure = unanswered and refused.nonce <= self._outbox.queues[peer_id].transmitted
        notice = Message(
            id=_notice_id(lost.id),
            sender=peer_id,
            recipient=self._local.id,
            type="undelivered",
            payload={
                "messageId": lost.id,
                "type": lost.type,
                "error": refused.code,
                "quarantined": refused.held,
                **({"mayHaveArrived": True} if unsure else {}),
            },
            reply_to=lost.id,
            sent=now,
            expires=now,
            owner=owner,
        )
        kind = self._kinds[lost.type]
        if kind.gated:  # opaque data is part of another message, which has its own notice
            self._inbox.put(tx, notice)
        return kind.handler.undelivered(tx, lost, refused)

    def _announce(self, peer_id: str, row: Heading, refused: Outcome) -> None:
        self._resolve(row.id, refused)
        audit = self._local.store.audit
        details = {"peer": peer_id, "messageId": row.id, "messageType": row.type, **by_key(row.owner)}
        if refused:
            audit.record("message_undelivered", "message", "warn", code=refused.code, **details)
        else:
            audit.record("message_acknowledged", "message", **details)

    def _resolve(self, message_id: str, outcome: Outcome) -> None:
        if (future := self._outcomes.get(message_id)) and not future.done():
            future.set_result(outcome)


def _notice_id(message_id: str) -> str:
    return digest(["undelivered", message_id])[:32]
