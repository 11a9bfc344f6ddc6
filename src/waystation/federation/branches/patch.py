"""Reads git's patch format: what each file gains, and how large it is once unpacked."""

import base64
import codecs
import re
import string
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from waystation.errors import Refusal
from waystation.federation.branches.git import too_large
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES
from waystation.slices import pause

_NEW_NAME = re.compile(rb'^(?:rename to (.+)|\+\+\+ ("?b/.+?)\t?)$', re.MULTILINE)
_OLD_NAME = re.compile(rb'^(?:rename from (.+)|--- ("?a/.+?)\t?)$', re.MULTILINE)
_HUNK = re.compile(rb"@@ -\d{1,12}(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
# What `git diff-tree` writes before a file's hunks.
_HEADER = re.compile(
    rb"diff --git .+\n"
    rb"(?:old mode \d+\nnew mode \d+\n|(?P<is_new>new) file mode \d+\n|deleted file mode \d+\n)?"
    rb"(?P<renamed>similarity index \d+%\nrename from .+\nrename to .+\n)?"
    rb"(?:index [0-9a-f]+\.\.(?P<id>[0-9a-f]+)(?: \d+)?\n)?"
    rb"(?:--- (?P<old>.+)\n\+\+\+ (?P<new>.+)\n|(?P<binary>GIT binary patch\n(?:literal|delta) \d{1,20}\n))?"
)
_HEAD_END = re.compile(rb"\n(?:@@ |GIT binary patch\n)")
_BINARY_HUNK = re.compile(rb"\nGIT binary patch\n(literal|delta) (\d{1,20})")
_NO_FILE = b"/dev/null"
_BINARY = b"\nGIT binary patch\n"
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LENGTHS = (string.ascii_uppercase + string.ascii_lowercase).encode()  # of a binary line, from 1 to 52
_FIRST_LINES = 1000  # bytes of a binary hunk, which are enough to inflate its beginning


class NewText(NamedTuple):
    """What the gates read of one file."""

    path: str
    text: str | None  # the added lines with those around them; None if it is not text
    old: str = ""  # what stood there before
    numbers: Sequence[int] = ()  # each line's number in the file, unless `text` is all of it


def without_old_binaries(patch: bytes) -> bytes:
    """Git adds each binary file's old content, for undoing the patch. The receiver has it already."""
    files = (file.partition(_BINARY) for file in _files(patch))
    return b"".join(head + mark + hunks[: hunks.find(b"\n\n") + 2] for head, mark, hunks in files)


def with_readable_texts(patch: bytes, read: Callable[[str], bytes]) -> bytes:
    """Git takes UTF-16 for binary, and the gates cannot read its delta. `read` gives a blob by its id."""

    def whole(file: bytes) -> bytes:
        hunk, header = _binary_hunk(file), _HEADER.match(file)
        if not (hunk and header and hunk[1] == b"delta"):
            return file
        if not (content := read(header["id"].decode())).startswith(_WIDE):
            return file
        packed = zlib.compress(content)
        pieces = (packed[at : at + len(_LENGTHS)] for at in range(0, len(packed), len(_LENGTHS)))
        lines = (
            b"%c%b\n" % (_LENGTHS[len(piece) - 1], base64.b85encode(piece, pad=True)) for piece in pieces
        )
        return b"%bliteral %d\n%b\n" % (file[: hunk.start(1)], len(content), b"".join(lines))

    return b"".join(map(whole, _files(patch)))


def only_pointers(patch: bytes) -> list[str]:
    """The submodules and Git LFS files that the patch changes. It holds nothing of their content."""
    marks = (b"\n+Subproject commit ", b"\n+oid sha256:")
    return [_path(file) for file in _files(patch) if len(file) < 5000 and any(m in file for m in marks)]


def changed_paths(patch: bytes) -> list[str]:
    return [_path(file) for file in _files(patch)]


def new_names(patch: bytes) -> list[str]:
    heads = (_head(file) for file in _files(patch))
    return [_path(head) for head in heads if b"\nnew file mode " in head or b"\nrename to " in head]


def new_texts(patch: bytes) -> Iterator[NewText]:
    for file in _files(patch):
        if hunk := _binary_hunk(file):
            if hunk[2] != b"0":
                is_text = hunk[1] == b"literal" and _inflate(file, hunk, _FIRST_LINES).startswith(_WIDE)
                yield NewText(_path(file), as_text(_inflate(file, hunk, len(file))) if is_text else None)
        elif added := _added(file):
            yield added


def as_text(data: bytes) -> str | None:
    """A secret is ASCII, so it can be found in any encoding that keeps ASCII as it is."""
    if data.startswith(_WIDE):
        return data.decode("utf-16", "replace")
    return None if b"\0" in data[:8000] else data.decode("utf-8-sig", "replace")


def check(patch: bytes) -> None:
    """Refuses a patch that git would read differently from the gates, or that unpacks past the limit."""
    total = 0
    for file in _files(patch):
        if hunk := _binary_hunk(file):
            total += int(hunk[2])
            if hunk[1] == b"delta" and total <= MAX_BUNDLE_BYTES:
                total += _size_after(_inflate(file, hunk, _FIRST_LINES))
        if total > MAX_BUNDLE_BYTES:
            raise too_large("Unpacked, the change")
    # A few lines could otherwise multiply a large file of the base.
    heads = [_head(file) for file in _files(patch)]
    sources = [_name(found) for head in heads if (found := _OLD_NAME.search(head))]
    if len(set(sources)) < len(sources) or any(b"\ncopy from " in head for head in heads):
        raise unsafe("it copies files")
    if not all(map(_is_as_git_writes, _files(patch))):
        raise unsafe("the patch is not in the form that git writes")


def unsafe(why: str) -> Refusal:
    return Refusal("UNSAFE_FILES", f"The files were refused, since {why}. Leave that out, and try again.")


def _files(patch: bytes) -> Iterator[bytes]:
    """Each file's part of the patch."""
    start = 0
    while start < len(patch):
        end = patch.find(b"\ndiff --git ", start) + 1 or len(patch)
        yield patch[start:end]
        start = end
        pause()


def _is_as_git_writes(file: bytes) -> bool:
    """`git apply` takes much more: it skips stray lines, and knows other kinds of header."""
    if (header := _HEADER.match(file)) is None:
        return False
    start, old, new = header.end(), header["old"], header["new"]
    if header["binary"]:  # no line of base 85 has a space, and every header has one
        return file.find(b" ", start) < 0 and file.find(b"\n\n", start) == len(file) - 2
    if old is None:
        return start == len(file)
    is_same_name = _NO_FILE in (old, new) or old.replace(b"a/", b"b/", 1) == new
    if (old == _NO_FILE) != bool(header["is_new"]) or not (is_same_name or header["renamed"]):
        return False
    while hunk := _HUNK.match(file, start):
        end = file.find(b"\n@@ ", start) + 1 or len(file)
        kept, removed, added, notes, lines = (
            _count(file, b"\n" + mark, start, end) for mark in (b" ", b"-", b"+", b"\\ ", b"")
        )
        counted = (int(hunk[1] or 1), int(hunk[3] or 1), lines - 1)
        if counted != (kept + removed, kept + added, kept + removed + added + notes):
            return False
        start = end
    return start == len(file)


def _count(file: bytes, mark: bytes, start: int, end: int) -> int:
    pause()
    return file.count(mark, start, end)


def _added(file: bytes) -> NewText | None:
    new: list[bytes] = []
    old: list[bytes] = []
    numbers: list[int] = []
    number, adds = 0, False
    for line in file[len(_head(file)) :].split(b"\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[2])
        if line.startswith((b" ", b"-")):
            old.append(line[1:])
        if line.startswith((b" ", b"+")):
            new.append(line[1:])
            numbers.append(number)
            number, adds = number + 1, adds or line.startswith(b"+")
    after, before = (b"\n".join(lines).decode(errors="replace") for lines in (new, old))
    return NewText(_path(file), after, before, numbers) if adds else None


def _head(file: bytes) -> bytes:
    end = _HEAD_END.search(file)
    return file[: end.start()] if end else file


def _binary_hunk(file: bytes) -> re.Match[bytes] | None:
    return _BINARY_HUNK.match(file, len(_head(file)))


def _path(file: bytes) -> str:
    if found := _NEW_NAME.search(_head(file)):
        return _name(found)
    both = file.partition(b"\n")[0].removeprefix(b"diff --git ")  # the same name twice
    return _unquote(both[len(both) // 2 + 1 :])[2:]


def _name(found: re.Match[bytes]) -> str:
    return _unquote(found[1]) if found[1] else _unquote(found[2])[2:]


def _unquote(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return name.decode(errors="replace")


def _inflate(patch: bytes, hunk: re.Match[bytes], reach: int) -> bytes:
    """As much of a binary hunk as its first `reach` bytes give. Each line's first letter is its length."""
    lines = patch[hunk.end() + 1 : hunk.end() + reach].split(b"\n")[:-1]
    try:
        packed = b"".join(base64.b85decode(line[1:]) for line in takewhile(bool, lines))
        return zlib.decompressobj().decompress(packed, min(int(hunk[2]), MAX_BUNDLE_BYTES) or 1)
    except (ValueError, zlib.error) as error:
        raise unsafe("a binary patch is corrupt") from error


def _size_after(delta: bytes) -> int:
    """A delta begins with the old size and the new one, each in groups of 7 bits, lowest first."""
    sizes = re.match(rb"[\x80-\xff]*[\0-\x7f]([\x80-\xff]{0,9}[\0-\x7f])", delta)
    if sizes is None:
        raise unsafe("a binary patch is corrupt")
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(sizes[1]))
