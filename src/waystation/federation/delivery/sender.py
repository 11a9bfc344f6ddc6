"""The sending half of a link: a window of envelopes on their way, and the acknowledgements that end it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from waystation.federation.delivery.outbound import Outbound
from waystation.federation.delivery.outbox import Outbox, Queued
from waystation.federation.delivery.receipts import Receipts
from waystation.federation.peers.local import Jobs
from waystation.federation.peers.registry import Peer
from waystation.federation.protocol import frames
from waystation.federation.protocol.frames import BATCH, WINDOW, WINDOW_BYTES, Ack, Refused

BATCH_BYTES = 64 << 10
# Delivered messages are cleared out together, so that this commit holds up no other.
CLEARING_SECONDS = 0.05


class Sender:
    def __init__(
        self, peer: Peer, jobs: Jobs, outbox: Outbox, receipts: Receipts, outbound: Outbound
    ) -> None:
        self._peer = peer
        self._jobs = jobs
        self._outbox = outbox
        self._receipts = receipts
        self._outbound = outbound
        self._unacknowledged: deque[Queued] = deque()
        # What counts against the window: sent, and not yet cleared from the outbox.
        self._uncleared: deque[Queued] = deque()
        self._uncleared_bytes = 0
        self._acknowledged = 0
        self._refused: dict[int, Refused] = {}
        self._to_clear = asyncio.Event()
        self._urgent = asyncio.Event()
        self._cleared = asyncio.Event()

    def on_ack(self, ack: Ack) -> None:
        self._acknowledged = max(self._acknowledged, ack.through)
        self._refused |= {refusal.nonce: refusal for refusal in ack.refused}
        if len(self._refused) > 2 * WINDOW:
            raise frames.over_window()
        while self._unacknowledged and self._unacknowledged[0].nonce <= ack.through:
            queued = self._unacknowledged.popleft()
            if queued.nonce not in self._refused:
                self._receipts.confirm(self._peer.id, queued.nonce, queued.id)
        self._to_clear.set()
        if ack.refused or not self._cleared.is_set() or len(self._uncleared) > WINDOW // 2:
            self._urgent.set()

    def close(self) -> None:
        # Otherwise a restart could report what the peer has stored as undelivered.
        if self._to_clear.is_set():
            self._settle()

    async def send(self, post: Callable[[bytes], None]) -> None:
        # The peer's first acknowledgement says where the last link really stopped.
        await self._cleared.wait()
        queue, nonce = self._outbox.queues[self._peer.id], self._acknowledged
        queue.behind, queue.nonce = True, max(queue.nonce, nonce)
        while True:
            waiting = deque(await self._outbox.following(self._peer.id, nonce))
            nonce = waiting[-1].nonce
            while waiting:
                if not self._is_current(waiting[0]):
                    if again := await self._jobs.finish(self._outbound.regate(self._peer, waiting.popleft())):
                        waiting.appendleft(again)
                elif batch := self._fill_frame(waiting):
                    post(frames.pack(batch))
                else:
                    self._cleared.clear()
                    self._urgent.set()
                    await self._cleared.wait()

    def _is_current(self, queued: Queued) -> bool:
        """The peer's level may have changed since the message was gated."""
        return self._peer.level == queued.level

    def _fill_frame(self, waiting: deque[Queued]) -> list[bytes]:
        batch: list[bytes] = []
        size = 0
        while (
            waiting and self._is_current(waiting[0]) and len(batch) < BATCH and len(self._uncleared) < WINDOW
        ):
            more = len(waiting[0].signed)
            if self._uncleared_bytes + more > WINDOW_BYTES or (batch and size + more > BATCH_BYTES):
                break
            queued = waiting.popleft()
            self._outbox.queues[self._peer.id].transmitted = queued.nonce
            self._unacknowledged.append(queued)
            self._uncleared.append(queued)
            self._uncleared_bytes += more
            size += more
            batch.append(queued.signed)
        return batch

    async def clear(self) -> None:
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
        return self._jobs.finish(self._receipts.acknowledge(self._peer.id, ack))
