"""Reads git's patch format. It works a window at a time, so that a large patch holds up no other thread."""

import base64
import codecs
import re
import string
import zlib
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from waystation.errors import Refusal
from waystation.federation.branches.git import too_large
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES
from waystation.slices import pause

WINDOW = 256 << 10
WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# What `git diff-tree` writes before a file's hunks.
_HEADER = re.compile(
    rb"diff --git (?P<names>NAME)\n"
    rb"(?:old mode \d+\nnew mode \d+\n|(?P<created>new) file mode \d+\n|deleted file mode \d+\n)?"
    rb"(?:similarity index \d+%\nrename from (?P<source>NAME)\nrename to (?P<target>NAME)\n)?"
    rb"(?:index [0-9a-f]+\.\.(?P<id>[0-9a-f]+)(?: \d+)?\n)?"
    rb"(?:--- (?P<old>NAME)\n\+\+\+ (?P<new>NAME)\n"
    rb"|GIT binary patch\n(?P<binary>literal|delta) (?P<size>\d{1,20})\n)?".replace(b"NAME", b".{1,20000}")
)
_HUNK = re.compile(rb"@@ -\d{1,12}(?:,(\d{1,12}))? \+\d{1,12}(?:,(\d{1,12}))? @@")
_NO_FILE = b"/dev/null"
_LENGTHS = (string.ascii_uppercase + string.ascii_lowercase).encode()  # of a binary line, from 1 to 52
_FIRST_LINES = 1000  # bytes of a binary hunk, which are enough to inflate its beginning


class File(NamedTuple):
    """One file's part of a patch. Its hunks lie between the header's end and `end`."""

    header: re.Match[bytes]
    end: int

    @property
    def path(self) -> str:
        both = self.header["names"]  # the same name twice, unless it is renamed
        target = self.header["target"]
        return _unquote(target) if target else _unquote(both[len(both) // 2 + 1 :])[2:]

    @property
    def whole(self) -> memoryview:
        return memoryview(self.header.string)[self.header.start() : self.end]

    @property
    def hunks(self) -> memoryview:
        return memoryview(self.header.string)[self.header.end() : self.end]

    @property
    def is_wide(self) -> bool:
        """It is text in UTF-16, which git takes for binary, and the patch holds all of it."""
        return self.header["binary"] == b"literal" and self.inflated(_FIRST_LINES).startswith(WIDE)

    def inflated(self, reach: int | None = None) -> bytes:
        """As much of a binary hunk as its first `reach` bytes give. A line's first letter is its length."""
        lines = bytes(self.hunks[:reach]).split(b"\n")[:-1]
        try:
            packed = b"".join(base64.b85decode(line[1:]) for line in takewhile(bool, lines))
            size = min(int(self.header["size"]), MAX_BUNDLE_BYTES)
            return zlib.decompressobj().decompress(packed, size or 1)
        except (ValueError, zlib.error) as error:
            raise unsafe("a binary patch is corrupt") from error


def files(patch: bytes) -> Iterator[File]:
    start = 0
    while start < len(patch):
        if (header := _HEADER.match(patch, start)) is None:
            raise _not_as_git_writes()
        start = _line_after(patch, b"\ndiff --git ", header.end() - 1, len(patch))
        yield File(header, start)


def to_send(patch: bytes, read: Callable[[str], bytes]) -> bytes:
    """Git's own patch as it travels. `read` gives a blob by its id.

    Git adds each binary file's old content, for undoing the patch, which the receiver has already. And it
    gives a change to UTF-16 text as a delta, which the gates could not read.
    """
    pieces: list[bytes] = []
    for file in files(patch):
        header, end = file
        if header["binary"] == b"delta" and (content := read(header["id"].decode())).startswith(WIDE):
            pieces += (patch[header.start() : header.start("binary")], *_literal(content))
            continue
        if header["binary"]:
            end = _line_after(patch, b"\n\n", header.end(), end) + 1
        pieces += (patch[at : min(at + WINDOW, end)] for at in range(header.start(), end, WINDOW))
    return b"".join(pieces)


def changed_paths(patch: bytes) -> list[str]:
    return [file.path for file in files(patch)]


def new_names(patch: bytes) -> list[str]:
    return [file.path for file in files(patch) if file.header["created"] or file.header["target"]]


def only_pointers(patch: bytes) -> list[str]:
    """The submodules and Git LFS files that the patch changes. It holds nothing of their content."""
    pointer = re.compile(rb"\n\+(?:Subproject commit |oid sha256:)")
    return [file.path for file in files(patch) if pointer.search(file.hunks[:1000])]


def check(patch: bytes) -> None:
    """Refuses a patch that git would read differently from the gates, or that unpacks past the limit."""
    total, sources = 0, set()
    for file in files(patch):
        header = file.header
        total += int(header["size"] or 0)
        if header["binary"] == b"delta" and total <= MAX_BUNDLE_BYTES:
            total += _size_after(file.inflated(_FIRST_LINES))
        if total > MAX_BUNDLE_BYTES:
            raise too_large("Unpacked, the change")
        if not header["created"]:  # a few lines could otherwise multiply a large file of the base
            if (source := _unquote(header["source"]) if header["source"] else file.path) in sources:
                raise unsafe("it copies files")
            sources.add(source)
        if not _is_as_git_writes(file):
            raise _not_as_git_writes()


def unsafe(why: str) -> Refusal:
    return Refusal("UNSAFE_FILES", f"The files were refused, since {why}. Leave that out, and try again.")


def _not_as_git_writes() -> Refusal:
    return unsafe("the patch is not in the form that git writes")


def _is_as_git_writes(file: File) -> bool:
    """`git apply` takes much more: it skips stray lines, and knows other kinds of header."""
    header, patch = file.header, file.header.string
    start, old, new = header.end(), header["old"], header["new"]
    if "\0" in file.path or not (header["target"] or _is_one_name_twice(header["names"])):
        return False
    if header["binary"]:  # no line of base 85 has a space, and every header has one
        is_one_hunk = _line_after(patch, b"\n\n", start, file.end) == file.end - 1
        return is_one_hunk and not _count(patch, b" ", start, file.end)
    if old is None:
        return start == file.end
    names = {_unquote(name.removesuffix(b"\t"))[2:] for name in (old, new) if name != _NO_FILE}
    if (old == _NO_FILE) != bool(header["created"]) or not (header["target"] or names == {file.path}):
        return False
    while hunk := _HUNK.match(patch, start, file.end):
        end = _line_after(patch, b"\n@@ ", start, file.end)
        marks = (b"\n ", b"\n-", b"\n+", b"\n\\ ", b"\n")
        kept, removed, added, notes, lines = (_count(patch, mark, start, end) for mark in marks)
        counted = (int(hunk[1] or 1), int(hunk[2] or 1), lines - 1)
        if counted != (kept + removed, kept + added, kept + removed + added + notes):
            return False
        start = end
    return start == file.end


def _is_one_name_twice(names: bytes) -> bool:
    first = names[: len(names) // 2]
    return first.startswith((b"a/", b'"a/')) and names == b"%b %b" % (first, first.replace(b"a/", b"b/", 1))


def _windows(mark: bytes, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The arguments for searches that together meet each occurrence of the mark once."""
    for at in range(start, end, WINDOW):
        pause()
        yield mark, at, min(at + WINDOW + len(mark) - 1, end)


def _line_after(patch: bytes, mark: bytes, start: int, end: int) -> int:
    """Where the line begins that follows the mark's leading newline, or else `end`."""
    return next((at + 1 for window in _windows(mark, start, end) if (at := patch.find(*window)) >= 0), end)


def _count(patch: bytes, mark: bytes, start: int, end: int) -> int:
    return sum(patch.count(*window) for window in _windows(mark, start, end))


def _literal(content: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(content)
    packed = zlib.compress(content)
    for at in range(0, len(packed), len(_LENGTHS)):
        piece = packed[at : at + len(_LENGTHS)]
        yield b"%c%b\n" % (_LENGTHS[len(piece) - 1], base64.b85encode(piece, pad=True))
    yield b"\n"


def _unquote(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return name.decode(errors="replace")


def _size_after(delta: bytes) -> int:
    """A delta begins with the old size and the new one, each in groups of 7 bits, lowest first."""
    sizes = re.match(rb"[\x80-\xff]*[\0-\x7f]([\x80-\xff]{0,9}[\0-\x7f])", delta)
    if sizes is None:
        raise unsafe("a binary patch is corrupt")
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(sizes[1]))
