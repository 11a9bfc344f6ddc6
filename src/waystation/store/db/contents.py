"""Opens patches, attachments and archives, so that erasure can look for a name inside them."""

import base64
import bz2
import codecs
import gzip
import html
import io
import lzma
import re
import string
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import msgspec

MOST_UNPACKED = 512 << 20  # bytes from one record, so that a small archive cannot fill the memory
MOST_LEVELS = 6
_WINDOW, _OVERLAP = 256 << 10, 8 << 10  # so that no search keeps the interpreter for long
_WORD_BYTES = (string.ascii_letters + string.digits).encode()
_LEGACY_ENCODINGS = ("cp1252", "gb18030", "big5", "shift_jis", "euc_kr", "cp1251")

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_UNREADABLE = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # 7-Zip, RAR and Zstandard
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
# In a patch, which may itself be a string in JSON.
_BINARY_HUNK = re.compile(rb"GIT binary patch(\n|\\n)(?:literal|delta) \d+\1")
_HUNK_LINE = re.compile(rb"[^\n\\]([^\n\\]+)(?:\n|\\n)?")  # its first letter is its length
_A2A_FILE = re.compile(rb'"raw":"')
_A2A_PIECE = re.compile(rb'([A-Za-z0-9+/]{%d}|[A-Za-z0-9+/]+=*(?="))' % _WINDOW)
_PDF_STREAM = re.compile(rb"(?<!end)stream\r?\n(?=\x78)")
_PDF_KERNING = re.compile(rb"\) ?(-?[\d.]{0,12}) ?\(")
# Word and Excel may cut a name into several runs of text.
_OFFICE_RUN = re.compile(r"</?(?:\w+:)?(?:r|t|rPr)(?: [^<>]{0,200})?>|<[^<>]{0,400}/>")


class Unpacker:
    def __init__(self) -> None:
        self.incomplete = False  # something was encrypted, damaged, too large or in an unknown format
        self._left = MOST_UNPACKED

    def texts(self, data: bytes, level: int = 0) -> Iterator[str]:
        """The text of the data and of all that is packed in it, in overlapping pieces."""
        yield from _decoded(data)
        try:
            for inner in self._inside(data):
                if level == MOST_LEVELS:
                    raise ValueError("nested too deeply")
                yield from self.texts(inner, level + 1)
        except (*_DAMAGED, tarfile.TarError):
            self.incomplete = True

    def bundle(self, data: bytes) -> Iterator[str]:
        """The same for a task's attachments, or its patch."""
        try:
            files = msgspec.msgpack.decode(data, type=list[tuple[str, bool, memoryview]])
        except ValueError:
            files = [("", False, memoryview(data))]
        for path, _, content in files:
            yield path
            pieces = [bytes(content[at : at + _WINDOW]) for at in range(0, len(content), _WINDOW)]
            yield from self.texts(b"".join(pieces))  # unlike one long copy, this lets other threads run

    def embedded(self, data: bytes) -> Iterator[str]:
        """The text of the files that a record in JSON holds in an encoded form."""
        try:
            for inner in self._encoded(data):
                yield from self.texts(inner, 1)
        except _DAMAGED:
            self.incomplete = True

    def _inside(self, data: bytes) -> Iterator[bytes]:
        file = io.BytesIO(data)
        if opener := next((one for magic, one in _COMPRESSED.items() if data.startswith(magic)), None):
            yield self._read(opener(file))
        elif data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(file)
            yield from (self._read(archive.open(member)) for member in archive.infolist())
        elif data[257:262] == b"ustar":
            with tarfile.open(fileobj=file, mode="r:") as tar:
                for member in tar:
                    if member.isfile() and (content := tar.extractfile(member)):
                        yield self._read(content)
        elif data.startswith(b"%PDF"):
            for start in _PDF_STREAM.finditer(data):
                stream = self._inflate(data[start.end() : data.find(b"endstream", start.end())])
                yield _PDF_KERNING.sub(lambda gap: b" " if re.match(rb"-\d{3}", gap[1]) else b"", stream)
        elif data.startswith(_UNREADABLE):
            self.incomplete = True
        else:
            yield from self._encoded(data)

    def _encoded(self, data: bytes) -> Iterator[bytes]:
        for hunk in _BINARY_HUNK.finditer(data) if _holds(data, b"GIT binary patch") else ():
            yield self._inflate(_decode_after(hunk, _HUNK_LINE, base64.b85decode))
        for file in _A2A_FILE.finditer(data) if _holds(data, _A2A_FILE.pattern) else ():
            yield _decode_after(file, _A2A_PIECE, base64.b64decode)

    def _read(self, file: IO[bytes]) -> bytes:
        return self._counted(file.read(self._left + 1))

    def _inflate(self, packed: bytes) -> bytes:
        return self._counted(zlib.decompressobj().decompress(packed, self._left + 1))

    def _counted(self, data: bytes) -> bytes:
        if len(data) > self._left:
            raise ValueError("too large once unpacked")
        self._left -= len(data)
        return data


def _holds(data: bytes, mark: bytes) -> bool:
    return any(data.find(mark, at, at + _WINDOW + _OVERLAP) >= 0 for at in range(0, len(data), _WINDOW))


def _decode_after(
    start: re.Match[bytes], piece: re.Pattern[bytes], decode: Callable[[bytes], bytes]
) -> bytes:
    """A piece at a time, because one long call would hold up every other thread."""
    decoded, found = io.BytesIO(), start
    while following := piece.match(found.string, found.end()):
        decoded.write(decode(following[1]))
        found = following
    return decoded.getvalue()


def _decoded(data: bytes) -> Iterator[str]:
    wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2])
    for start in range(0, len(data), _WINDOW):
        piece = data[start : start + _WINDOW + _OVERLAP]
        if wide:
            piece = piece.decode(wide, "replace").encode()
        # Half a word at either end must not pass for a whole one. The overlap has all of it.
        piece = piece.lstrip(_WORD_BYTES) if start else piece
        piece = piece.rstrip(_WORD_BYTES) if start + _WINDOW + _OVERLAP < len(data) else piece
        yield (text := piece.decode(errors="replace"))
        if data.startswith(b"<?xml"):
            yield html.unescape(_OFFICE_RUN.sub("", text))
        if "\ufffd" in text[3:-3] and b"\0" not in piece:
            yield from (piece.decode(encoding, "replace") for encoding in _LEGACY_ENCODINGS)
