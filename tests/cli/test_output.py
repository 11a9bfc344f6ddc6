"""Output that goes somewhere other than a UTF-8 terminal."""

import os
import subprocess

from support.node import WAYSTATION


def test_text_that_the_output_cannot_encode_is_spelled_out(new_node):
    node = new_node()
    node.json("keys", "create", "小梅")

    done = node.run("keys", "list", env={"PYTHONIOENCODING": "cp1252"})

    assert done.returncode == 0 and "\\u5c0f\\u6885" in done.stdout


def test_a_reader_that_has_left_causes_no_complaint(new_node):
    environ = os.environ | new_node().env | {"PYTHONUNBUFFERED": ""}
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [*WAYSTATION, "audit", "--export", "csv"]
        done = subprocess.run(command, env=environ, stdout=pipe, stderr=subprocess.PIPE)

    assert done.stderr == b""
