"""What all commands share: their output, wherever it goes, and their answer to a mistake."""

import os
import subprocess

from support.node import WAYSTATION

from waystation.cli.output import print_table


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


def test_columns_line_up_under_chinese_text(capsys):
    print_table(["NAME", "ID"], [["小梅的", 1], ["bo", 2]])
    assert capsys.readouterr().out == "NAME    ID\n小梅的  1\nbo      2\n"


def test_json_may_stand_before_a_subcommand(new_node):
    assert new_node().run("keys", "--json", "list").stdout == "[]\n"


def test_mistakes_in_arguments_are_named(new_node):
    node = new_node()
    assert "'usage'" in node.json("usgae")["message"]
    assert "not both" in node.json("audit", "--export", "csv")["message"]
    assert "`limit`" in node.json("logs", "--limit", "0")["message"]
    assert "encoding" in node.json("logs", os.fsdecode(b"caf\xe9"))["message"]


def test_a_number_that_is_not_finite_is_refused_by_name(gateway):
    assert (
        "finite" in gateway.json("federation", "send", "bo", "context-share", "{}", "--ttl", "nan")["message"]
    )
