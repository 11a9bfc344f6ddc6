"""Masks a model request, remembering each part's verdict, and restores its reply."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import encode

from waystation.errors import Refusal
from waystation.gates.placeholders import TextRestorer, placeholders_in, restore_json, strays
from waystation.gates.sieve import Cleaned, Replacement, Sieve
from waystation.guard.learning import Learning
from waystation.guard.running import LARGEST_INLINE, run_gate
from waystation.guard.verdict import blocked_refusal, names_of
from waystation.lru import Lru

REMEMBERED_BYTES = 16 << 20
_ENTRY_BYTES = 500

Record = Callable[..., None]


class _Part(Struct, gc=False):
    """An element of a top-level list, or another top-level value, as it is sent."""

    encoded: bytes
    replacements: Sequence[Replacement]
    # Of the fingerprints, when it was scanned.
    version: int


class Masked:
    def __init__(
        self, body: bytes, items: dict[str, list[bytes]], replacements: Sequence[Replacement], record: Record
    ) -> None:
        self.body = body
        self.items = items  # the elements of each top-level list, as they are in `body`
        self.types = tuple(sorted({r.type for r in replacements})) if replacements else ()
        self._issued = {r.stand_in: r for r in replacements if r.action == "MASK"} if replacements else {}
        self._record = record

    def restorer(self) -> "Restorer":
        return Restorer(self, self._issued, self._record)


class Restorer(TextRestorer):
    """Gives one reply the values that were in its own request, and no others."""

    def __init__(self, request: Masked, issued: dict[str, Replacement], record: Record) -> None:
        super().__init__({name: replacement.value for name, replacement in issued.items()})
        self._request = request
        self._issued = issued
        self._record = record

    def arguments(self, json_text: str, tool: str) -> str:
        """A whole tool call's arguments."""
        unknown = strays(json_text, self._issued)
        if unknown and not unknown <= strays(self._request.body.decode(), self._issued):
            self._record("restore_refused", "security", "warn", tool=tool)
            raise Refusal(
                "UNRESTORABLE_PLACEHOLDER",
                f"The model called {tool} with a damaged or unknown stand-in for a masked value, so the call "
                "was not passed on. Ask again, and have the value read anew if that does not help.",
            )
        if not self._issued:
            return json_text
        used = [self._issued[name] for name in placeholders_in(json_text) & self._issued.keys()]
        if used:
            self._record("secret_restored", "pii", tool=tool, count=len(used), **names_of(used))
        return restore_json(json_text, self._values)


class Masker:
    """An agent resends its whole history each turn, so only the parts that are new get scanned."""

    def __init__(self, sieve: Sieve, learning: Learning, record: Record) -> None:
        self._sieve = sieve
        self._learning = learning
        self._record = record
        # Under their exact bytes, so that no two parts can share a verdict.
        self._verdicts: Lru[tuple[str, bytes], _Part] = Lru(REMEMBERED_BYTES)

    async def mask(self, body: dict[str, Any], provider: str) -> Masked:
        version, recall = self._learning.fingerprints.version, self._verdicts.get
        parts: dict[str, list[bytes]] = {}
        replacements: list[Replacement] = []
        fresh: list[tuple[str, int]] = []
        for name, value in body.items():
            if type(value) not in (str, dict, list):
                continue
            encoded = parts[name] = list(map(encode, value)) if type(value) is list else [encode(value)]
            for index, source in enumerate(encoded):
                known = recall((name, source))
                # History stays as it was sent even if a value in it has since been recognised: changing it
                # would empty the provider's cache and take nothing back.
                if known is None or (known.version != version and index == len(encoded) - 1):
                    fresh.append((name, index))
                else:
                    encoded[index] = known.encoded
                    replacements += known.replacements
        if fresh:
            replacements += await self._scan(body, parts, fresh, provider)
        if replacements and (blocked := [r for r in replacements if r.action == "BLOCK"]):
            self._record("pii_blocked", "pii", "warn", provider=provider, **names_of(blocked))
            raise blocked_refusal(names_of(blocked)["types"])
        fields, lists = dict(body), {}
        for name, encoded in parts.items():
            if type(body[name]) is list:
                fields[name], lists[name] = list(map(Raw, encoded)), encoded
            else:
                fields[name] = Raw(encoded[0])
        return Masked(encode(fields), lists, replacements, self._record)

    async def _scan(
        self, body: dict[str, Any], parts: dict[str, list[bytes]], fresh: list[tuple[str, int]], provider: str
    ) -> list[Replacement]:
        """Mask the fresh parts in place."""
        items = [(name, body[name][i] if type(body[name]) is list else body[name]) for name, i in fresh]
        small = sum(len(parts[name][index]) for name, index in fresh) < LARGEST_INLINE
        version = self._learning.fingerprints.version
        sifted = await run_gate(lambda deadline: self._sieve.sift(items, True, deadline), small)
        replacements: list[Replacement] = []
        for (name, index), cleaned in zip(fresh, sifted.items, strict=True):
            parts[name][index] = self._remember(name, parts[name][index], cleaned, version)
            replacements += cleaned.replacements
        if replacements:
            self._learning.learn(sifted.learned)
            self._record("pii_detected", "pii", provider=provider, **names_of(replacements))
        return replacements

    def _remember(self, name: str, source: bytes, cleaned: Cleaned, version: int) -> bytes:
        encoded, size = source, len(source) + _ENTRY_BYTES
        if cleaned.replacements:
            encoded = encode(cleaned.value)
            size += len(source) + len(encoded) + _ENTRY_BYTES * len(cleaned.replacements)
        self._verdicts.put((name, source), _Part(encoded, cleaned.replacements, version), size)
        return encoded
