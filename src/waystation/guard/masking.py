"""Masks a model request, remembering each part's verdict."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress, islice
from operator import attrgetter, is_not
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Raw, Struct
from msgspec.json import encode

from waystation.conversation.layout import Layout
from waystation.conversation.memo import Memo
from waystation.conversation.request import Message
from waystation.gates.engine.findings import Finding
from waystation.gates.fingerprints import WEAK, echo_of, fingerprints_of, is_distinctive, scope_of
from waystation.gates.placeholders import id_of
from waystation.gates.sieve import Replacement, Sieve
from waystation.guard.inventory import Inventory
from waystation.guard.learning import Learning
from waystation.guard.running import LARGEST_INLINE, run_gate
from waystation.guard.verdict import blocked_refusal, names_of
from waystation.lru import Lru
from waystation.slices import Pacer, joined

if TYPE_CHECKING:
    from waystation.guard.restore.restorer import Echo, RestoredCall

REMEMBERED_BYTES = 24 << 20
MOST_IDS = 50
_ENTRY_BYTES = 500

Record = Callable[..., None]


class _Part(Struct, gc=False):
    """An element of a top-level list, or another top-level value."""

    source: bytes
    encoded: bytes  # as it is sent
    version: int  # of the fingerprints, when it was scanned
    replacements: Sequence[Replacement] = ()


class _Job(NamedTuple):
    """One request on its way through the masker."""

    layout: Layout
    provider: str
    scope: bytes  # its conversation
    fresh: list[tuple[str, Any, _Part]]  # the parts that have yet to be scanned, with their names and values


# The layout, the provider, the conversation, the field's name and the part's exact bytes. A verdict holds
# only where its part has already been sent, since a value in it may have been recognised since.
_Key = tuple[Layout, str, bytes, str, bytes]
# For each field of a request: its elements if it is a list, and its parts.
_Sent = dict[str, tuple[list[Any], list[_Part]]]
_ENCODED, _REPLACEMENTS = attrgetter("encoded"), attrgetter("replacements")


class Masked:
    """A request as it is sent, and the record of what its reply does with the values."""

    def __init__(
        self,
        body: bytes,
        items: dict[str, list[bytes]],
        replacements: Sequence[Replacement],
        scope: bytes,
        learning: Learning,
        record: Record,
    ) -> None:
        self.body = body
        self.items = items  # the parts of each top-level field, as they are in `body`
        self.types = tuple(sorted({r.type for r in replacements})) if replacements else ()
        self.issued = {r.placeholder: r for r in replacements if r.action == "MASK"} if replacements else {}
        self._scope = scope
        self._learning = learning
        self._record = record

    @property
    def ids(self) -> tuple[str, ...]:
        """Of the values that appeared last, since a ledger row has room for only so many."""
        return tuple(map(id_of, islice(reversed(self.issued), MOST_IDS)))[::-1]

    def fields(self, unmasked: dict[str, Any]) -> dict[str, Any]:
        """The body as it is sent, with each of its parts still encoded."""
        parts = {name: list(map(Raw, items)) for name, items in self.items.items()}
        return unmasked | {
            name: raw if type(unmasked[name]) is list else raw[0] for name, raw in parts.items()
        }

    def remember(self, echoes: Iterable["Echo"]) -> None:
        """A distinctive value needs no echo, since it is recognised wherever it comes back."""
        key = self._learning.key
        for r, before, spelling in echoes:
            if spelling != r.value:  # it was given other escapes, with which it is not known yet
                finding = Finding(r.type, 0, len(spelling), WEAK if r.scoped else 1, r.rule)
                self._learning.learn(fingerprints_of(key, finding, spelling, self._scope))
            if not (is_distinctive(r.value) and is_distinctive(spelling)):
                echo = echo_of(key, r.type, r.rule, before, spelling, self._scope)
                self._learning.learn([echo] if echo else [])

    def passed_on(self, tool: str, call: "RestoredCall") -> None:
        self.remember(call.restored)
        restored = [echo.replacement for echo in call.restored]
        for event, replacements in (("secret_restored", restored), ("secret_withheld", call.blanked)):
            if ids := sorted({id_of(r.placeholder) for r in replacements}):
                self._record(
                    event, "pii", tool=tool, count=len(ids), values=ids[:MOST_IDS], **names_of(replacements)
                )

    def refused(self, tool: str) -> None:
        self._record("restore_refused", "security", "warn", tool=tool)


class Masker:
    """An agent resends its whole history each turn, so only the parts that are new get scanned."""

    def __init__(self, sieve: Sieve, learning: Learning, inventory: Inventory, record: Record) -> None:
        self._sieve = sieve
        self._inventory = inventory
        self._learning = learning
        self._record = record
        self._identity = object()  # for memos, which must not keep an outdated masker alive
        self._verdicts: Lru[_Key, _Part] = Lru(REMEMBERED_BYTES)

    async def mask(
        self,
        body: dict[str, Any],
        provider: str,
        layout: Layout,
        conversation: str,
        history: Sequence[Message],
        memo: Memo | None,
    ) -> Masked:
        job = _Job(layout, provider, scope_of(self._learning.key, conversation), [])
        # A new policy or allowed value makes a new masker, and a newly remembered secret a new version.
        basis = self._identity, layout, provider, job.scope, self._learning.fingerprints.version
        earlier: _Sent = (memo and memo.get(Masker, basis)) or {}
        sent: _Sent = {}
        for name, value in body.items():
            if type(value) is list:
                sent[name] = value, await self._recall(name, value, job, *earlier.get(name, ([], [])))
            elif type(value) is str or type(value) is dict:
                sent[name] = [], [self._part(name, value, job, newest=True)]
        if job.fresh:
            await self._scan(job, history)
        if memo:
            memo.put(Masker, basis, sent)
        items: dict[str, list[bytes]] = {}
        replacements: list[Replacement] = []
        for name in sorted(sent, key=lambda name: type(body[name]) is list):  # the history's come last
            items[name] = list(map(_ENCODED, sent[name][1]))
            replacements += chain.from_iterable(filter(None, map(_REPLACEMENTS, sent[name][1])))
        if replacements and (blocked := [r for r in replacements if r.action == "BLOCK"]):
            self._record("pii_blocked", "pii", "warn", provider=provider, **names_of(blocked))
            raise blocked_refusal(names_of(blocked)["types"])
        whole = await joined(_pieces(body, items))
        masked = Masked(whole, items, replacements, job.scope, self._learning, self._record)
        if masked.issued:
            self._inventory.note(masked.issued.keys(), (), history)
        return masked

    async def _recall(
        self, name: str, values: list[Any], job: _Job, earlier: list[Any], known: list[_Part]
    ) -> list[_Part]:
        """The part for each value. Those that have yet to be scanned are also added to `job.fresh`.

        `known` has the parts for `earlier`, last turn's list, and holds wherever a value is the same object.
        """
        parts = known[: min(len(earlier), len(values) - 1)] if values else []
        others = [*compress(range(len(parts)), map(is_not, values, earlier)), *range(len(parts), len(values))]
        pacer = Pacer()
        for index in others:
            parts[index : index + 1] = [self._part(name, values[index], job, index == len(values) - 1)]
            if pacer.due:
                await pacer.rest()
        return parts

    def _part(self, name: str, value: Any, job: _Job, newest: bool) -> _Part:
        source, version = encode(value), self._learning.fingerprints.version
        part = self._verdicts.get((job.layout, job.provider, job.scope, name, source))
        # History stays as it was sent even if a value in it has since been recognised: changing it
        # would empty the provider's cache and take nothing back.
        if part is None or (newest and part.version != version):
            part = _Part(source, source, version)
            job.fresh.append((name, value, part))
        return part

    async def _scan(self, job: _Job, history: Sequence[Message]) -> None:
        """Fill in the fresh parts, and record what was replaced in them."""
        items, size = [], 0
        for name, value, part in job.fresh:
            items.append((name, value))
            size += len(part.source)
        sift = partial(self._sieve.sift, items, job.layout, scope=job.scope)
        sifted = await run_gate(sift, size < LARGEST_INLINE)
        replacements = [r for cleaned in sifted.items for r in cleaned.replacements]
        if replacements:  # before any verdict can be recalled, as this request may be cancelled at a rest
            self._learning.learn(sifted.learned)
            self._inventory.note((), replacements, history)
            self._record("pii_detected", "pii", provider=job.provider, **names_of(replacements))
        pacer = Pacer()
        for (name, _, part), cleaned in zip(job.fresh, sifted.items, strict=True):
            if pacer.due:
                await pacer.rest()
            size = len(part.source) + _ENTRY_BYTES
            if cleaned.replacements:
                part.encoded, part.replacements = encode(cleaned.value), cleaned.replacements
                size += len(part.source) + len(part.encoded) + _ENTRY_BYTES * len(part.replacements)
            self._verdicts.put((job.layout, job.provider, job.scope, name, part.source), part, size)


def _pieces(body: dict[str, Any], items: dict[str, list[bytes]]) -> list[bytes]:
    """The body's JSON in pieces, so that a long history is copied only once, when they are joined."""
    pieces = [b"{"]
    for name, value in body.items():
        pieces += (b"," if len(pieces) > 1 else b"", encode(name), b":")
        if type(value) is list:
            spaced = [b","] * (2 * len(value) - 1)
            spaced[::2] = items[name]
            pieces += (b"[", *spaced, b"]")
        else:
            pieces += items.get(name) or [encode(value)]
    return [*pieces, b"}"]
