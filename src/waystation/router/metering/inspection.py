"""Finds which types of data a call took to its provider in the clear, once the call is over."""

import asyncio
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from waystation.background import repeat
from waystation.conversation.layout import ALL_TEXT, Layout
from waystation.errors import Refusal
from waystation.gates.document import Document, map_strings
from waystation.gates.engine.scanner import from_utf8
from waystation.gates.policy import Policy
from waystation.guard.guard import Guard
from waystation.lru import Lru
from waystation.slices import in_slices, pause
from waystation.store.ledger import disclosures
from waystation.store.ledger.disclosures import ATTACHMENT, Disclosure
from waystation.store.ledger.row import LONGEST_PROJECT, LedgerRow
from waystation.store.store import Store

MOST_WAITING_BYTES = 128 << 20  # past it, a call is counted as not checked
MOST_WAITING_CALLS = 100_000
REMEMBERED_PARTS = 100_000
_HIDDEN = ("WSMASK_", "[REDACTED:", "[HASH:")


class _Call(NamedTuple):
    sent: Disclosure
    fields: Mapping[str, list[bytes]]  # none if it is not to be checked
    layout: Layout
    size: int
    has_attachments: bool


class Inspector:
    def __init__(self, store: Store, guard: Guard) -> None:
        self._store = store
        self._guard = guard
        self._waiting: list[_Call] = []
        self._waiting_bytes = 0
        self._ready: list[Disclosure] = []
        self._policy: Policy | None = None
        # Each part's types and digest, by its hash. An agent's turn repeats most parts of the one before.
        self._known: Lru[int, tuple[frozenset[str], str]] = Lru(REMEMBERED_PARTS)
        self._working = asyncio.Lock()
        self._loop = asyncio.create_task(repeat("Checking what was sent", self.catch_up))

    def submit(
        self,
        row: LedgerRow,
        body: bytes,
        has_attachments: bool,
        fields: Mapping[str, list[bytes]] | None = None,
        layout: Layout = ALL_TEXT,
    ) -> None:
        """`fields` has the same body in parts, which the next turn mostly repeats."""
        wanted = self._store.settings.gates.record_passed
        if wanted is None:
            wanted = bool(row.key or self._store.shared or self._store.compliance.modes)
        checked = wanted and self._waiting_bytes + len(body) <= MOST_WAITING_BYTES
        if len(self._waiting) < MOST_WAITING_CALLS:
            labels = (row.key or "", (row.project or "")[:LONGEST_PROJECT], row.provider)
            sent = Disclosure(
                row.request_id, row.attempt, row.at, *labels, len(body), ",".join(sorted(row.masked))
            )
            fields = (fields or {"": [body]}) if checked else {}
            self._waiting.append(_Call(sent, fields, layout, len(body) if checked else 0, has_attachments))
            self._waiting_bytes += self._waiting[-1].size

    async def catch_up(self) -> None:
        """Returns once the store holds all that was submitted before."""
        async with self._working:
            calls = self._waiting[:] if len(self._ready) < MOST_WAITING_CALLS else []
            size = sum(call.size for call in calls)
            self._ready += await in_slices(lambda: list(map(self._inspect, calls)), math.inf if size else 0)
            del self._waiting[: len(calls)]
            self._waiting_bytes -= size
            if ready := self._ready:
                await self._store.db.run(lambda tx: disclosures.add(tx, ready))
                self._ready = []

    async def close(self) -> None:
        with suppress(Refusal, TimeoutError):
            await asyncio.wait_for(self.catch_up(), 2)
        self._loop.cancel()

    def _inspect(self, call: _Call) -> Disclosure:
        if not call.fields:
            return call.sent
        if (policy := self._guard.policy) is not self._policy:
            self._policy, self._known = policy, Lru(REMEMBERED_PARTS)
        seen = [
            self._known.get(hash(part)) or self._read(part, policy, name, call.layout)
            for name, parts in call.fields.items()
            for part in parts
        ]
        types, digests = zip(*seen, strict=True)
        passed = frozenset[str]([ATTACHMENT] if call.has_attachments else []).union(*types)
        digest = self._store.digest("".join(digests).encode())
        return call.sent._replace(passed=",".join(sorted(passed)), digest=digest)

    def _read(self, part: bytes, policy: Policy, name: str, layout: Layout) -> tuple[frozenset[str], str]:
        pause()
        document = Document()
        value = msgspec.json.decode(part)
        map_strings(
            value, lambda text, key: None if _is_encoded(text) else document.add(text, key), name, layout
        )
        texts, names = from_utf8(document.joined()), "\n".join(document.names)
        types = frozenset(
            found.type
            for text in (texts, names)
            for found in policy.find(text, policy.types)
            if text is texts or found.type != "high_entropy"  # an id is random, and no secret
            if not any(mark in text[found.start : found.end] for mark in _HIDDEN)
        )
        self._known.put(hash(part), seen := (types, self._store.digest(part)))
        return seen


def _is_encoded(text: str) -> bool:
    """The bytes of an attachment."""
    return len(text) > 2000 and not any(mark in text for mark in ' \n"，。') and text.isascii()
