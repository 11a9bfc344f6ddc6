"""What the gates read of a patch or a file, in pieces that are each quick to read."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from waystation.federation.branches.patch import WIDE, WINDOW, File, files
from waystation.slices import pause

# Each piece repeats the end of the one before, for a private key that lies across the cut.
OVERLAP = 8000

_HUNK = re.compile(r"@@ -\S+ \+(\d{1,12})")


class NewText(NamedTuple):
    """A piece of one file."""

    path: str
    text: str  # the added lines with those around them
    numbers: Sequence[int]  # each line's number in the file, with one for what follows the last newline
    old: str = ""  # what stood there before


def of_patch(patch: bytes) -> Iterator[NewText]:
    for file in files(patch):
        if file.is_wide:
            yield from of_file(file.path, file.inflated())
        elif not file.header["binary"]:
            yield from _overlapping(_added(file))


def of_file(path: str, data: bytes | memoryview) -> Iterator[NewText]:
    def numbered() -> Iterator[NewText]:
        first = 1
        for text in _pieces(data):
            numbers = range(first, first + text.count("\n") + 1)
            yield NewText(path, text, numbers)
            first = numbers[-1]

    return _overlapping(numbered() if is_text(data) else ())


def binary_paths(patch: bytes) -> list[str]:
    """The files that gain content which the gates cannot read."""
    return [file.path for file in files(patch) if int(file.header["size"] or 0) and not file.is_wide]


def is_text(data: bytes | memoryview) -> bool:
    """A secret is ASCII, so it can be found in any encoding that keeps ASCII as it is."""
    start = bytes(data[:8000])
    return start.startswith(WIDE) or b"\0" not in start


def as_text(data: bytes) -> str | None:
    return "".join(_pieces(data)) if is_text(data) else None


def _pieces(data: bytes | memoryview) -> Iterator[str]:
    """They end with a line, unless that is longer than a piece."""
    decoder = codecs.getincrementaldecoder("utf-16" if data[:2] in WIDE else "utf-8-sig")("replace")
    rest = ""
    for start in range(0, len(data), WINDOW):
        pause()
        is_last = start + WINDOW >= len(data)
        text = rest + decoder.decode(bytes(data[start : start + WINDOW]), is_last)
        cut = len(text) if is_last else text.rfind("\n") + 1 or len(text)
        yield text[:cut]
        rest = text[cut:]


def _added(file: File) -> Iterator[NewText]:
    number, unfinished = 0, ""  # the mark of a line that goes on in the next piece
    for piece in _pieces(file.hunks):
        new, old, numbers, adds = [], [], [], False
        lines = (unfinished + piece).split("\n")
        for line in lines:
            mark = line[:1]
            if mark == "@" and (hunk := _HUNK.match(line)):
                number = int(hunk[1])
            if mark in (" ", "-"):
                old.append(line[1:])
            if mark in (" ", "+"):
                new.append(line[1:])
                numbers.append(number)
                number, adds = number + 1, adds or mark == "+"
        if (unfinished := lines[-1][:1]) in (" ", "+"):
            number -= 1
        else:
            new.append("")
            numbers.append(number)
        if adds:
            yield NewText(file.path, "\n".join(new), numbers, "\n".join(old))


def _overlapping(pieces: Iterable[NewText]) -> Iterator[NewText]:
    last = None
    for piece in pieces:
        if last is None:
            yield piece
        else:
            tail = last.text[-OVERLAP:]
            tail = tail[tail.find("\n", 0, -1) + 1 :]
            numbers = [*last.numbers[-tail.count("\n") - 1 : -1], *piece.numbers]
            yield NewText(piece.path, tail + piece.text, numbers, f"{last.old}\n{piece.old}")
        last = piece
