"""The gates on a payload. Its prose follows the trust table, and the code in it is never rewritten."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from waystation.federation.delivery import rules
from waystation.federation.delivery.code import fences
from waystation.federation.delivery.code.checks import (
    Blocks,
    Code,
    block_disclosures,
    disclosures,
    injections,
)
from waystation.federation.delivery.inbox import Place
from waystation.federation.peers.registry import Peer
from waystation.federation.protocol.files import Part
from waystation.gates.document import map_strings
from waystation.guard.guard import LARGEST_INLINE_MESSAGE, Guard
from waystation.guard.running import run_gate
from waystation.guard.verdict import Verdict

Direction = Literal["in", "out"]

MOST_PLACES = 200
PLACES_IN_A_MESSAGE = 10


class Screened(NamedTuple):
    prose: Verdict  # its payload is the whole one, with the code as it was
    in_code: tuple[Place, ...]


class Screening:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def payload(
        self,
        peer: Peer,
        payload: Any,
        direction: Direction,
        *,
        block: bool,
        injection: bool,
        values: bool = True,
        **details: str,
    ) -> Screened:
        splits = await _split(payload)
        about: dict[str, Any] = {"peer": peer.id, "direction": direction, **details}
        verdict = await self._guard.screen(
            _swap(payload, {text: split.prose for text, split in splits.items()}) if splits else payload,
            rules.destination(peer),
            block=block,
            injection=injection and not splits,
            **about,
        )
        if injection and splits:  # an attack may be a sentence together with the block that follows it
            read = _swap(payload, {text: [split.blocks.text] for text, split in splits.items()})
            verdict = verdict._replace(threats=(await self._guard.screen(read, None, **about)).threats)
        if splits and not verdict.blocked:
            verdict = verdict._replace(payload=_rejoin(payload, verdict.payload, splits))
        files = [file for split in splits.values() for file in split.files]
        blocks = [split.blocks for split in splits.values()]
        return Screened(verdict, await self.code(peer, files, direction, values, blocks))

    async def code(
        self,
        peer: Peer,
        files: Sequence[Code],
        direction: Direction,
        values: bool = True,
        blocks: Sequence[Blocks] = (),
    ) -> tuple[Place, ...]:
        """The findings in `blocks`, and in what `files` add. Without `values`, only the files' injections.

        On arrival a value has been disclosed already, so it counts only if the policy blocks its type.
        """
        if not files and not blocks:
            return ()
        guard, destination, arriving = self._guard, rules.destination(peer), direction == "in"
        sieve, actions = guard.sieve_for(destination), guard.policy.actions(destination)

        def counts(place: Place) -> bool:
            return not arriving or actions[place.type] == "BLOCK"

        def find() -> Iterator[Place]:
            for one in blocks if values else ():
                yield from filter(counts, block_disclosures(one, sieve))
            for file in files:
                yield from filter(counts, disclosures(file, sieve) if values else ())
                yield from injections(file, guard.find_threats, arriving)

        found = await run_gate(lambda _: list(islice(find(), MOST_PLACES)), inline=False)
        # A file's name may itself be what was found.
        return _distinct([replace(place, path=guard.label(place.path)) for place in found])

    async def passed(self, peer: Peer, payload: Any) -> tuple[str, ...]:
        """The types of value that a gated payload still holds.

        Those are the types that the peer's level lets through, and any that its code was excused.
        """
        code = [piece for split in (await _split(payload)).values() for piece in split.code]
        return await self._types_in(list(_strings(payload)), self._let_through(peer), code)

    async def passed_in_file(self, peer: Peer, payload: Any) -> tuple[str, ...]:
        """The same for a `file-part`. Any other type in a file was held, and its task's message names it."""
        if types := self._let_through(peer):
            with suppress(msgspec.ValidationError):
                text = msgspec.convert(payload, Part).data.decode(errors="replace")
                return await self._types_in([text], types, [])
        return ()

    def _let_through(self, peer: Peer) -> list[str]:
        policy = self._guard.policy
        altered = policy.actions(rules.destination(peer))
        return [type for type in policy.usual_types if type not in altered]

    async def _types_in(self, texts: list[str], types: list[str], code: list[str]) -> tuple[str, ...]:
        policy = self._guard.policy
        if not types and not code:
            return ()

        def find(_: float) -> set[str]:
            in_prose = {one.type for one in policy.find("\n".join(texts), types)} if types else set()
            in_code = (
                {one.type for one in policy.find("\n".join(code), policy.usual_types)} if code else set()
            )
            return in_prose.intersection(types) | in_code

        return tuple(sorted(await run_gate(find, inline=sum(map(len, texts)) < LARGEST_INLINE_MESSAGE)))

    async def locate(self, peer: Peer, payload: Any, verdict: Verdict) -> tuple[Place, ...]:
        """Where the prose holds what made the gates stop it: the field, and the line in that field."""
        sieve, splits = self._guard.sieve_for(rules.destination(peer)), await _split(payload)
        places: list[Place] = []

        def look(text: str, key: str) -> None:
            read = text
            if split := splits.get(text):
                read = split.blocks.text
                blanks = ("\n" * piece.count("\n") for piece in [*split.code, ""])
                text = "".join(prose + blank for prose, blank in zip(split.prose, blanks, strict=True))
            # A key is the sender's text too, and may itself be what was found.
            path = key if key.isidentifier() and len(key) < 20 else "payload"
            at, line = 0, 1
            for found in sieve.sift([(key, text)], None).items[0].replacements if verdict.blocked else ():
                start = max(text.find(found.value, at), at)
                at, line = start + 1, line + text.count("\n", max(at - 1, 0), start)
                if found.type in verdict.blocked:
                    places.append(Place(path, line, found.type, found.rule))
            for threat in self._guard.find_threats(read) if verdict.threats else ():
                places.append(Place(path, threat.line, threat.family, threat.rule))

        await run_gate(lambda _: map_strings(payload, look), inline=False)
        spread = [*verdict.blocked, *(threat.family for threat in verdict.threats)]  # over several fields
        return _distinct(places or [Place("payload", 0, type) for type in spread])


async def unscanned(payload: Any) -> list[str]:
    """The binary files in a payload's diffs."""
    return [
        file.path for split in (await _split(payload)).values() for file in split.files if file.new is None
    ]


def listed(places: Sequence[Place]) -> str:
    more = len(places) - PLACES_IN_A_MESSAGE
    return ", ".join(map(str, places[:PLACES_IN_A_MESSAGE])) + (f" and {more} more" if more > 0 else "")


def _distinct(places: list[Place]) -> tuple[Place, ...]:
    return tuple({(place.path, place.line, place.type): place for place in places}.values())[:MOST_PLACES]


async def _split(payload: Any) -> dict[str, fences.Parts]:
    """The payload's strings that hold code."""
    texts = set(filter(fences.may_hold_code, _strings(payload)))
    if not texts:
        return {}
    splits = await run_gate(lambda _: {text: fences.split(text) for text in sorted(texts)}, inline=False)
    return {text: split for text, split in splits.items() if split.code}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _swap(value: Any, pieces: dict[str, list[str]]) -> Any:
    if isinstance(value, dict):
        return {key: _swap(item, pieces) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_swap(item, pieces) for item in value]
    return pieces.get(value, value) if isinstance(value, str) else value


def _rejoin(original: Any, cleaned: Any, splits: dict[str, fences.Parts]) -> Any:
    """The gates keep a payload's shape and order, so the two can be walked side by side."""
    if isinstance(original, dict):
        pairs = zip(original.values(), cleaned.items(), strict=True)
        return {key: _rejoin(before, after, splits) for before, (key, after) in pairs}
    if isinstance(original, list | tuple):
        return [_rejoin(before, after, splits) for before, after in zip(original, cleaned, strict=True)]
    if isinstance(original, str) and original in splits:
        return "".join(
            prose + code for prose, code in zip(cleaned, [*splits[original].code, ""], strict=True)
        )
    return cleaned
