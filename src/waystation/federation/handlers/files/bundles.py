"""Stores bundles, and moves them between nodes as `file-part` messages.

The parts use the outbox like any message, so they keep their order and survive a dropped link or a restart.
The message that names them follows them, and so finds them all there.
"""

import asyncio
import secrets
import time
from functools import partial

import msgspec

from waystation.errors import Refusal
from waystation.federation.delivery.inbox import Inbox
from waystation.federation.delivery.kinds import AfterCommit, Handler
from waystation.federation.delivery.outbound import Draft, Outbound
from waystation.federation.peers.presence import Presence
from waystation.federation.protocol.files import PART_BYTES, Bundle, Files, Part, parts_of
from waystation.federation.protocol.message import Message
from waystation.slices import joined
from waystation.store.db.database import Transaction
from waystation.store.federation import bundles as table
from waystation.store.federation.bundles import BundleKey, Direction, PartRow
from waystation.store.store import Store

KEPT_BYTES = 1 << 30  # for one peer in one direction; the oldest bundles make room
_LEAST_COUNTED = 16 << 10  # for a part, so that the number of rows is bounded too


class Bundles(Handler):
    def __init__(self, inbox: Inbox, store: Store, presence: Presence, outbound: Outbound) -> None:
        super().__init__(inbox)
        self._store = store
        self._presence = presence
        self._outbound = outbound

    def received(self, tx: Transaction, message: Message) -> AfterCommit:
        try:
            self._add(message.sender, "in", msgspec.convert(message.payload, Part), tx)
        except msgspec.ValidationError as error:
            raise Refusal("INVALID_MESSAGE", "That is not the payload of a file-part.") from error
        return None

    async def add(self, peer: str, part: Part) -> None:
        """Keep a part of a bundle that may go to this peer."""
        await self._store.db.run(partial(self._add, peer, "out", part))

    async def save(self, peer: str, data: bytes) -> Bundle:
        bundle = Bundle(secrets.token_hex(16), len(data))
        for part in parts_of(bundle, data):
            await self.add(peer, part)
        return bundle

    async def part(self, peer: str, direction: Direction, bundle: Bundle, number: int) -> bytes:
        def read(tx: Transaction) -> bytes:
            sealed = table.part(tx, BundleKey(peer, direction, bundle.id), number)
            return self._store.unseal(sealed) if sealed else b""

        data = await self._store.db.read(read)
        if not data or len(data) != min(PART_BYTES, bundle.size - number * PART_BYTES):
            raise Refusal(
                "FILES_MISSING",
                "The task's files did not all arrive, or are no longer kept. Delegate it anew.",
            )
        return data

    async def load(self, peer: str, direction: Direction, bundle: Bundle | None) -> bytes:
        if bundle is None:
            return b""
        return await joined([await self.part(peer, direction, bundle, n) for n in range(bundle.parts)])

    async def send_ahead(
        self, peer: str, files: Files, reply_to: str | None, ttl: float | None, owner: str | None
    ) -> None:
        for bundle in files.bundles:
            for number in range(bundle.parts):
                payload = msgspec.to_builtins(
                    Part(bundle.id, number, await self.part(peer, "out", bundle, number))
                )
                await self._queue(peer, Draft("file-part", payload, reply_to=reply_to, ttl=ttl, owner=owner))

    async def discard(self, peer: str, files: Files | None) -> None:
        for bundle in files.bundles if files else ():
            await self._store.db.run(partial(table.delete, key=BundleKey(peer, "out", bundle.id)))

    async def _queue(self, peer: str, draft: Draft) -> None:
        while True:
            try:
                await self._outbound.send(peer, draft)
                return
            except Refusal as refusal:
                if refusal.code != "OUTBOX_FULL" or not self._presence.answers(peer):
                    raise
            await asyncio.sleep(0.2)

    def _add(self, peer: str, direction: Direction, part: Part, tx: Transaction) -> None:
        size, sealed = max(len(part.data), _LEAST_COUNTED), self._store.seal(part.data)
        table.add(tx, PartRow(peer, direction, part.bundle, part.number, time.time(), size, sealed))
        table.trim(tx, peer, direction, KEPT_BYTES)
