"""Takes what is new in a patch, and all of each attachment, through the gates. Nothing is rewritten."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from waystation.federation.branches.attachments import unpack
from waystation.federation.branches.patch import NewText, as_text, check, new_names, new_texts
from waystation.federation.delivery.code import Code
from waystation.federation.delivery.inbox import Place
from waystation.federation.delivery.screening import MOST_PLACES, Screening
from waystation.federation.peers.registry import Peer
from waystation.store.federation.bundles import Direction

BATCH_CHARACTERS = 1 << 20  # so that no one run of the gates takes long
OVERLAP_LINES = 100  # between pieces of a large file, for a private key that lies across the cut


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

        def read() -> list[NewText]:
            check(patch)
            texts = [*new_texts(patch), _names(new_names(patch))]
            return [one._replace(old=f"{one.old}\n{known}") for one in texts]

        known = "\n".join(in_base)
        return await self._scan(await asyncio.to_thread(read))

    async def attachments(self, bundle: bytes) -> Scan:
        def read() -> list[NewText]:
            files = unpack(bundle) if bundle else []
            names = _names(file.path for file in files)
            return [*(NewText(file.path, as_text(file.data)) for file in files), names]

        return await self._scan(await asyncio.to_thread(read))

    async def _scan(self, files: list[NewText]) -> Scan:
        found: dict[Place, str] = {}
        batches = _batches(piece for file in files for piece in _pieces(file))
        while len(found) < MOST_PLACES and (batch := await asyncio.to_thread(next, batches, None)):
            code = [Code(piece.path, piece.text, piece.old) for piece in batch.values()]
            places = await self._screening.code(self._peer, code, self._direction, self._values)
            lines = {path: (batch[path].text or "").split("\n") for path in {one.path for one in places}}
            for place in places:
                at = min(max(place.line or 1, 1), len(lines[place.path])) - 1
                found[replace(place, line=batch[place.path].numbers[at])] = lines[place.path][at]
        unscanned = [file.path for file in files if file.text is None]
        return Scan(tuple(found)[:MOST_PLACES], list(found.values())[:MOST_PLACES], unscanned)


def has_binary(patch: bytes, attachments: bytes) -> bool:
    files = unpack(attachments) if attachments else []
    return any(as_text(file.data) is None for file in files) or any(
        new.text is None for new in new_texts(patch)
    )


def _names(paths: Iterable[str]) -> NewText:
    return NewText("(the names of the new files)", "\n".join(paths))


def _pieces(file: NewText) -> Iterator[NewText]:
    """A large text in pieces of whole lines, each with its lines' numbers."""
    text, start, line = file.text or "", 0, 0
    numbers = file.numbers or range(1, text.count("\n") + 2)
    while start < len(text):
        end = text.find("\n", start + BATCH_CHARACTERS) + 1 or len(text)
        body = text[start:end]
        following = "\n".join(text[end : end + 20_000].split("\n")[:OVERLAP_LINES])
        count = body.count("\n")
        yield file._replace(text=body + following, numbers=numbers[line : line + count + OVERLAP_LINES + 1])
        start, line = end, line + count


def _batches(pieces: Iterable[NewText]) -> Iterator[dict[str, NewText]]:
    batch: dict[str, NewText] = {}
    size = 0
    for piece in pieces:
        if piece.path in batch or size > BATCH_CHARACTERS:
            yield batch
            batch, size = {}, 0
        batch[piece.path], size = piece, size + len(piece.text or "")
    yield batch
