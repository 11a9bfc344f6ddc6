"""Takes what is new in a patch, and all of each attachment, through the gates. Nothing is rewritten."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from waystation.federation.branches import texts
from waystation.federation.branches.attachments import unpack
from waystation.federation.branches.patch import WINDOW, check, new_names
from waystation.federation.branches.texts import NewText
from waystation.federation.delivery.code.checks import Code
from waystation.federation.delivery.inbox import Place
from waystation.federation.delivery.screening import MOST_PLACES, Screening
from waystation.federation.peers.registry import Peer
from waystation.gates.pii.code import is_code
from waystation.slices import in_slices
from waystation.store.federation.bundles import Direction

# Reading costs more for each byte than the work that `in_slices` measures by.
_READING_COST = 16


class Scan(NamedTuple):
    findings: tuple[Place, ...]
    lines: list[str]  # those that the findings are on
    unscanned: list[str]


class FileGate:
    def __init__(self, screening: Screening, peer: Peer, direction: Direction, values: bool = True) -> None:
        """Without `values` it looks only for injection."""
        self._screening, self._peer, self._direction, self._values = screening, peer, direction, values

    async def patch(self, patch: bytes, in_base: Sequence[str] = ()) -> Scan:
        """`in_base` is text from elsewhere in the base. To repeat that discloses nothing."""

        def read() -> tuple[Iterable[NewText], list[str]]:
            check(patch)
            pieces = chain(texts.of_patch(patch), _names(new_names(patch)))
            return (one._replace(old=f"{one.old}\n{known}") for one in pieces), texts.binary_paths(patch)

        known = "\n".join(in_base)
        return await self._scan(*await in_slices(read, len(patch) * _READING_COST))

    async def attachments(self, bundle: bytes) -> Scan:
        def read() -> tuple[Iterable[NewText], list[str], set[str]]:
            files = unpack(bundle) if bundle else []
            pieces = (piece for file in files for piece in texts.of_file(file.path, file.data))
            unscanned = [file.path for file in files if not texts.is_text(file.data)]
            data = {file.path for file in files if not is_code(file.path)}
            return chain(pieces, _names(file.path for file in files)), unscanned, data

        return await self._scan(*await in_slices(read, len(bundle) * _READING_COST))

    async def _scan(self, pieces: Iterable[NewText], unscanned: list[str], data: Container[str] = ()) -> Scan:
        """`data` holds the paths of the files that are not code."""
        found: dict[Place, str] = {}
        next_batch = partial(next, _batches(pieces), None)
        while len(found) < MOST_PLACES and (batch := await in_slices(next_batch)):
            code = [Code(one.path, one.text, one.old, is_data=one.path in data) for one in batch.values()]
            places = await self._screening.code(self._peer, code, self._direction, self._values)
            lines = {path: batch[path].text.split("\n") for path in {one.path for one in places}}
            for place in places:
                at = min(max(place.line or 1, 1), len(lines[place.path])) - 1
                found[replace(place, line=batch[place.path].numbers[at])] = lines[place.path][at]
        return Scan(tuple(found)[:MOST_PLACES], list(found.values())[:MOST_PLACES], unscanned)


async def has_binary(patch: bytes, attachments: bytes) -> bool:
    def look() -> bool:
        files = unpack(attachments) if attachments else []
        return bool(texts.binary_paths(patch)) or not all(texts.is_text(file.data) for file in files)

    return await in_slices(look, (len(patch) + len(attachments)) * _READING_COST)


def _names(paths: Iterable[str]) -> Iterator[NewText]:
    yield from texts.of_file("(the names of the new files)", "\n".join(paths).encode().replace(b"\0", b""))


def _batches(pieces: Iterable[NewText]) -> Iterator[dict[str, NewText]]:
    """Small files together, so that no one run of the gates takes long and none is wasted."""
    batch: dict[str, NewText] = {}
    size = 0
    for piece in pieces:
        if piece.path in batch or size > WINDOW:
            yield batch
            batch, size = {}, 0
        batch[piece.path], size = piece, size + len(piece.text)
    yield batch
