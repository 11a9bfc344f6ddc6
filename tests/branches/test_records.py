"""What `report` and `erase` make of a task's files."""

import gzip
import secrets

import pytest
from support.repositories import write

from waystation.errors import Refusal
from waystation.federation.protocol.files import PART_BYTES


def test_a_task_with_its_files_is_one_item_of_its_real_size(two, tmp_path):
    before = len(two.ana.json("report")["items"])
    for text in ("one\n", "one\n", "two\n"):
        write(tmp_path, {"rows.txt": text * 300_000})
        two.delegate("pass", "--attach", "rows.txt", worker="bare", cwd=tmp_path)
    first, same, other = two.ana.json("report")["items"][before:]
    assert 1_200_000 < first["bytes"] < 1_200_100
    assert first["digest"] == same["digest"] != other["digest"]


def test_erasure_finds_a_name_across_two_parts_and_in_an_archive(two, tmp_path):
    name = f"Mei Lind{secrets.token_hex(3)}"
    contents = [
        b"\0" * (PART_BYTES - 16) + name.encode(),
        gzip.compress(name.encode() + b" " * 99),
        b"\0other",
    ]
    ids = []
    for content in contents:
        write(tmp_path, {"f": content})
        ids.append(two.delegate("pass", "--attach", "f", worker="bare", cwd=tmp_path)["id"])
    for node in (two.ana, two.bo):
        assert node.json("erase", name, "--yes")["counts"]["tasks"] == 2
        for id in ids[:2]:
            with pytest.raises(Refusal, match="no longer kept"):
                node.call("delegation.download", messageId=id, content="attachments", number=0)
        assert node.call("delegation.download", messageId=ids[2], content="attachments", number=0)
