"""One authenticated connection to a peer, which carries messages both ways."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from waystation.errors import Refusal
from waystation.federation import inbound
from waystation.federation.identity import Manifest, read_manifest
from waystation.federation.message import LOWEST_LEVEL
from waystation.federation.outbox import Queued
from waystation.federation.peers import Peer
from waystation.federation.trust import Level
from waystation.federation.wire import frames
from waystation.federation.wire.frames import WINDOW, WINDOW_BYTES, Ack, Fault, Framer, Kind, Refused
from waystation.federation.wire.transport import Connection

if TYPE_CHECKING:
    from waystation.federation.node import Node

MISSED_HEARTBEATS = 3
# Envelopes share a frame, and then a commit, up to these sizes.
BATCH = 64
BATCH_BYTES = 64 << 10
# Bytes a second. A large frame on a line this slow is still not taken for silence.
SLOWEST_LINE = 8 << 10
# Messages a second from a peer whose messages are all refused anyway.
UNTRUSTED_RATE = 10.0
# Delivered messages are cleared out together, so that this commit holds up no other.
CLEARING_SECONDS = 0.05

_DROPS = {"BAD_HMAC": "a frame failed its HMAC", "LINK_HIJACK": "an attempt to hijack the link"}
_FAULTS = (*_DROPS, "MALFORMED", "REPLAYED", "RATE_LIMITED", "MESSAGE_TOO_LARGE", "BAD_SIGNATURE")


class Link:
    def __init__(
        self, node: "Node", peer: Peer, connection: Connection, framer: Framer, dialled: bool
    ) -> None:
        self._node = node
        self.peer = peer
        self.dialled = dialled
        self.opened = time.monotonic()
        self.ended = asyncio.Event()
        self.farewell = asyncio.Event()
        self._announced: Manifest | None = None
        self._connection = connection
        self._framer = framer
        self._outgoing: asyncio.Queue[bytes] = asyncio.Queue()
        self._heard = self.opened
        self._patience = 0.0
        self._ponged = 0.0
        self._arrived: deque[bytes] = deque()
        self._arrived_bytes = 0
        self._leaving = False
        self._to_receive = asyncio.Event()
        self._unacknowledged: deque[Queued] = deque()
        # What counts against the window: sent, and not yet cleared from the outbox.
        self._uncleared: deque[Queued] = deque()
        self._uncleared_bytes = 0
        self._acknowledged = 0
        self._refused: dict[int, Refused] = {}
        self._to_clear = asyncio.Event()
        self._urgent = asyncio.Event()
        self._cleared = asyncio.Event()

    @property
    def answers(self) -> bool:
        """Whether the latest heartbeats came back, which is the breaker's probe."""
        return time.monotonic() - self._ponged < MISSED_HEARTBEATS * self._node.settings.heartbeat

    def post(self, kind: Kind, body: bytes = b"") -> None:
        if self._outgoing.qsize() > 4 * WINDOW:
            self.ended.set()
        self._outgoing.put_nowait(self._framer.wrap(kind, body))

    def announce(self) -> None:
        """Tell the peer of this node's endpoints and of what it is offered, if those have changed."""
        known, self._announced = self._announced, self._node.manifest(self.peer)
        if known != self._announced:
            self.post(Kind.MANIFEST, self._node.identity.sign_manifest(self._announced))

    async def run(self) -> None:
        """Until either side ends it. Raises OSError or Refusal if it broke."""
        jobs = (self._read, self._write, self._receive, self._send, self._clear, self._beat, self.ended.wait)
        tasks = [asyncio.create_task(job()) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            errors = [error for task in done if (error := task.exception())]
        finally:
            self.ended.set()
            for task in tasks:
                task.cancel()
            # Or a restart could report what the peer has stored as undelivered.
            if self._to_clear.is_set():
                self._settle()
        if errors:
            await self._punish(errors[0])
            raise errors[0]

    async def _punish(self, error: BaseException) -> None:
        if not isinstance(error, Refusal) or error.code not in _FAULTS:
            return
        inbound.note_refusal(self._node, self.peer, error.code)
        if error.code in _DROPS:
            await self._node.standing.drop(self.peer, _DROPS[error.code])
        self._tell(Fault(error.code))
        with suppress(OSError):
            async with asyncio.timeout(1):
                while not self._outgoing.empty():
                    await self._connection.send(self._outgoing.get_nowait())

    async def _write(self) -> None:
        while True:
            await self._connection.send(await self._outgoing.get())

    async def _read(self) -> None:
        while True:
            kind, body = self._framer.unwrap(await self._connection.receive())
            self._heard, self._patience = time.monotonic(), 0.0
            match kind:
                case Kind.ENVELOPES:
                    self._on_envelopes(frames.unpack(body))
                case Kind.ACK:
                    self._on_ack(frames.decode(body, Ack))
                case Kind.PING:
                    self._patience = min(int.from_bytes(body[:4]), WINDOW_BYTES) / SLOWEST_LINE
                    self.post(Kind.PONG)
                case Kind.PONG:
                    self._ponged, self.peer.last_seen = self._heard, time.time()
                case Kind.MANIFEST:
                    self._node.pairing.adopt(self.peer, read_manifest(self.peer.key, body))
                case Kind.FAULT:
                    code = frames.decode(body, Fault).code
                    self._node.audit_rationed(self.peer, "fault_reported", "security", "warn", reported=code)
                case Kind.LEAVE:
                    self._leaving = True
                    self._to_receive.set()
                case Kind.LEFT:
                    self.farewell.set()

    def _on_envelopes(self, envelopes: list[bytes]) -> None:
        self._arrived.extend(envelopes)
        self._arrived_bytes += sum(map(len, envelopes))
        if len(self._arrived) > WINDOW or self._arrived_bytes > WINDOW_BYTES:
            raise frames.over_window()
        self._to_receive.set()

    def _on_ack(self, ack: Ack) -> None:
        self._acknowledged = max(self._acknowledged, ack.through)
        self._refused |= {refusal.nonce: refusal for refusal in ack.refused}
        if len(self._refused) > 2 * WINDOW:
            raise frames.over_window()
        while self._unacknowledged and self._unacknowledged[0].nonce <= ack.through:
            queued = self._unacknowledged.popleft()
            if queued.nonce not in self._refused:
                self._node.outbox.confirm(self.peer.id, queued.nonce)
                self._node.receipts.resolve(queued.id, None)
        self._to_clear.set()
        if ack.refused or not self._cleared.is_set() or len(self._uncleared) > WINDOW // 2:
            self._urgent.set()

    async def _receive(self) -> None:
        stored = await self._node.pairing.stored_from(self.peer)
        self._tell(stored)
        through = stored.through
        while True:
            while not self._arrived:
                if self._leaving:
                    await self._node.finish(self._node.pairing.peer_left(self.peer))
                    self.post(Kind.LEFT)
                    return await asyncio.sleep(1)
                self._to_receive.clear()
                await self._to_receive.wait()
            batch = [self._arrived.popleft() for _ in range(await self._allowance())]
            self._arrived_bytes -= sum(map(len, batch))
            through = await self._node.finish(
                inbound.receive(self._node, self.peer, through, batch, self._tell)
            )

    def _tell(self, answer: Ack | Fault) -> None:
        self.post(Kind.ACK if isinstance(answer, Ack) else Kind.FAULT, msgspec.json.encode(answer))

    async def _allowance(self) -> int:
        """How many messages to take now. Holding back acknowledgements slows the sender and loses nothing."""
        while True:
            settings = self._node.settings
            rate = settings.rate if self.peer.level > Level.UNTRUSTED else min(settings.rate, UNTRUSTED_RATE)
            if await self._node.inbox.is_full(self.peer.id, settings.max_queue_bytes):
                code, pause = "INBOX_FULL", 1.0
            elif count := self._node.buckets[self.peer.id].take(
                min(len(self._arrived), BATCH), rate, max(rate, 1)
            ):
                return count
            else:
                code, pause = "RATE_LIMITED", max(1 / rate, 0.01)
            self._node.rationed.record(None, "peer_slowed", "security", "warn", peer=self.peer.id, code=code)
            await asyncio.sleep(pause)

    async def _send(self) -> None:
        # The peer's first acknowledgement says where the last link really stopped.
        await self._cleared.wait()
        lane, nonce = self._node.outbox.lanes[self.peer.id], self._acknowledged
        lane.behind, lane.nonce = True, max(lane.nonce, nonce)
        while True:
            waiting = deque(await self._node.outbox.following(self.peer.id, nonce))
            nonce = waiting[-1].nonce
            while waiting:
                if not self._may_have(waiting[0]):
                    withdrawn = self._node.receipts.withdraw(
                        self.peer.id, waiting.popleft().nonce, "TRUST_TOO_LOW"
                    )
                    await self._node.finish(withdrawn)
                elif batch := self._fill_frame(waiting):
                    body = frames.pack(batch)
                    if len(body) > SLOWEST_LINE * self._node.settings.heartbeat:
                        self.post(Kind.PING, len(body).to_bytes(4))
                    self.post(Kind.ENVELOPES, body)
                else:
                    self._cleared.clear()
                    self._urgent.set()
                    await self._cleared.wait()

    def _may_have(self, queued: Queued) -> bool:
        """The peer may have lost its level since the message was queued."""
        return self.peer.level >= LOWEST_LEVEL[queued.type]

    def _fill_frame(self, waiting: deque[Queued]) -> list[bytes]:
        batch: list[bytes] = []
        size = 0
        while waiting and self._may_have(waiting[0]) and len(batch) < BATCH and len(self._uncleared) < WINDOW:
            more = len(waiting[0].signed)
            if self._uncleared_bytes + more > WINDOW_BYTES or (batch and size + more > BATCH_BYTES):
                break
            queued = waiting.popleft()
            self._unacknowledged.append(queued)
            self._uncleared.append(queued)
            self._uncleared_bytes += more
            size += more
            batch.append(queued.signed)
        return batch

    async def _clear(self) -> None:
        while True:
            await self._to_clear.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(CLEARING_SECONDS):
                    await self._urgent.wait()
            self._to_clear.clear()
            self._urgent.clear()
            through = self._acknowledged
            await self._settle()
            while self._uncleared and self._uncleared[0].nonce <= through:
                self._uncleared_bytes -= len(self._uncleared.popleft().signed)
            self._cleared.set()

    def _settle(self) -> Awaitable[None]:
        ack, self._refused = Ack(self._acknowledged, tuple(self._refused.values())), {}
        return self._node.finish(self._node.receipts.acknowledge(self.peer.id, ack))

    async def _beat(self) -> None:
        while True:
            self.post(Kind.PING)
            heartbeat = self._node.settings.heartbeat
            await asyncio.sleep(heartbeat)
            if time.monotonic() - self._heard > MISSED_HEARTBEATS * heartbeat + self._patience:
                raise TimeoutError("the peer stopped answering")
