"""The target for the archives and documents that erasure opens to look for a name."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
import zlib

import msgspec

from waystation.store.db.contents import Unpacker

NAME = "Wilhelmina"


def _zip(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a/b.txt"), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _tar(data):
    (member := tarfile.TarInfo("a/b.txt")).size = len(data)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()[: len(data) + 2048]


PACKERS = [
    _zip,
    _tar,
    bz2.compress,
    lambda data: gzip.compress(data, mtime=0),
    lambda data: lzma.compress(data, preset=0),
]


def check(data):
    """However damaged one attachment is, a name that is packed in the next is found."""
    chance, packed = random.Random(data), f"Dear {NAME}, hello.".encode()
    for pack in chance.choices(PACKERS, k=chance.randint(1, 3)):
        packed = pack(packed)
    bundle = msgspec.msgpack.encode([("a", False, data), ("b", False, packed)])
    assert [text for text in Unpacker().bundle(bundle) if NAME in text]
    list(Unpacker().bundle(data)), list(Unpacker().embedded(data))


def seeds():
    pdf = b"%%PDF-1.4\nstream\n%b\nendstream" % zlib.compress(b"[(A) -20 (b)] TJ")
    others = [pdf, b'{"raw":"YWJj"}', b"GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n"]
    return [*(pack(b"<?xml?><w:t>a</w:t>") for pack in PACKERS), _zip(_tar(b"a")), *others]
