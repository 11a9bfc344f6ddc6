"""Which patches and attachments `erase` takes for a subject's."""

import base64
import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
import zlib

import msgspec
import pytest
from support.repositories import git, new_repository, write

from waystation.store.db import contents
from waystation.store.db.subject import Subject

PICTURE = random.Random(1).randbytes(400_000)
BINARY_PATCH = b"\n".join(b"z" + base64.b85encode(PICTURE[at : at + 52]) for at in range(0, 399_000, 52))


def is_erased(name, data):
    return Subject(name, unseal=bytes).is_in_bundle(data)


@pytest.mark.parametrize("name", ["bo", "Li", "ana"])
@pytest.mark.parametrize("data", [PICTURE, BINARY_PATCH], ids=["picture", "patch"])
def test_binary_data_that_spells_a_short_name_by_chance_is_kept(name, data):
    assert not is_erased(name, data)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bo", b"\x91\x93\xa1f\xc2\xc4\x08name\nBo\n"),
        ("bo", PICTURE + b"\0This picture was taken by Bo in May.\0"),
        ("bo", b"\x91\x93\xa6bo.png\xc2" + PICTURE),
        ("bo", BINARY_PATCH + b"\n+author = Bo\n"),
        ("Bo Lind", PICTURE + b"\0Bo Lind\0"),
    ],
    ids=["text", "caption", "file name", "patch", "full name"],
)
def test_a_name_that_is_really_there_is_found(name, data):
    assert is_erased(name, data)


def zipped(name, data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def tarred(data):
    member = tarfile.TarInfo("inner")
    member.size = len(data)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def attached(data):
    return msgspec.msgpack.encode([("file", False, data)])


ROWS = ("id,name\n" + "7,nobody\n" * 50 + "8,Zoë Lindqvist,林小梅\n").encode()
RUNS = (
    '<?xml version="1.0"?><w:r><w:t>Zo&#235; Lind</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>qvist</w:t></w:r>'
)
PAGE = zlib.compress(b"BT [(Zo\xeb)-250(Lind)12(qvist)] TJ ET" + b" " * 200)
PACKED = {
    "gzip": gzip.compress(ROWS),
    "bzip2": bz2.compress(ROWS),
    "xz": lzma.compress(ROWS),
    "zip in tar": tarred(zipped("rows.csv", ROWS)),
    "word": zipped("word/document.xml", RUNS),
    "pdf": b"%PDF-1.4\nstream\n" + PAGE + b"\nendstream\n",
    "utf-16": ROWS.decode().encode("utf-16"),
    "cp1252": "name\nZoë Lindqvist\n".encode("cp1252"),
}


@pytest.mark.parametrize("data", PACKED.values(), ids=PACKED)
def test_a_name_is_found_in_a_packed_attachment(data):
    assert is_erased("Zoë Lindqvist", attached(data)) and not is_erased("Zoë Berg", attached(data))


def test_a_name_is_found_in_gbk():
    assert is_erased("林小梅", attached("姓名\n林小梅\n".encode("gbk")))


def test_a_name_is_found_in_a_binary_patch_and_in_a_record_that_holds_a_file(tmp_path):
    write(folder := new_repository(tmp_path / "shop", {"a": "a"}), {"rows.gz": PACKED["gzip"]})
    git(folder, "add", "--all")
    patch = git(folder, "diff", "--cached", "--binary") + "\n\n"
    assert is_erased("Zoë Lindqvist", patch.encode())
    for record in ({"patch": patch}, {"raw": ROWS}):
        assert Subject("Zoë Lindqvist", unseal=bytes).is_in_sealed(msgspec.json.encode(record))


@pytest.mark.parametrize("size", [196_606, 196_607, 196_608, 196_609, 400_000])  # one piece is 196,608
def test_a_name_is_found_at_the_end_of_a_long_encoded_file(size):
    record = msgspec.json.encode([{"raw": "not base 64"}, {"raw": b"Mei Berg".rjust(size)}])
    subject = Subject("Mei Berg", unseal=bytes)
    assert subject.is_in_sealed(record) and not subject.unopened


def test_a_cut_between_pieces_neither_hides_a_name_nor_makes_one():
    for before in range(12):
        padding = b" " * ((256 << 10) - before)
        assert is_erased("Mei Berg", padding + b"Mei Berg" + padding)
        assert not is_erased("ana", padding + b"banana" + b" " * 8184 + b"analyse" + padding)


@pytest.mark.parametrize("data", [b"7z\xbc\xaf\x27\x1c...", PACKED["gzip"][:30], gzip.compress(bytes(2000))])
def test_what_cannot_be_opened_is_counted(data, monkeypatch):
    monkeypatch.setattr(contents, "MOST_UNPACKED", 1000)
    subject = Subject("Mei Berg", unseal=bytes)
    assert not subject.is_in_bundle(attached(data)) and subject.unopened == 1
