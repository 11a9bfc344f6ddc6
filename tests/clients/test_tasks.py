"""Real agents finish real tasks through the launchers, on a strict Chat provider."""

import json
import struct
import sys
import zlib
from pathlib import Path

import pytest
from support.clients import Claude, Codex, OpenCode
from support.plans import act, assert_each_extends_the_last, plan, tool_named
from support.provider import MODEL, Call, Reply


def red_square(side=32):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\xff\0\0" * side) * side)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


@pytest.mark.parametrize("protocol", ["chat", "messages", "responses"])
def test_reads_in_parallel_edits_and_runs(client, new_node, provider, protocol):
    (client.work / "greet.sh").write_text("echo hello\n")
    (client.work / "name.txt").write_text("世界\n")
    provider.script = plan(
        act(client.read("greet.sh"), client.read("name.txt")),
        act(client.edit("greet.sh", "echo hello", 'echo "hello, $(cat name.txt)"')),
        act(client.shell("sh greet.sh")),
        lambda request: Reply(f"It printed: {request.results[-1]}"),
    )

    outcome = client.run(new_node(provider.config(protocol=protocol)), "Greet by name.")

    assert provider.refusals == []
    assert outcome.ok and "hello, 世界" in outcome.text, outcome
    assert f"scripted/{MODEL}" in outcome.stderr
    assert (client.work / "greet.sh").read_text() == 'echo "hello, $(cat name.txt)"\n'
    script, name = provider.requests[1].results
    assert "echo hello" in script and "世界" in name
    if protocol == "chat":
        assert_each_extends_the_last(provider.requests)


def test_the_model_sees_an_image(client, node, provider):
    (client.work / "square.png").write_bytes(red_square())
    provider.script = plan(act(client.view_image("square.png")), Reply("A red square."))

    outcome = client.run(node, "What is in the picture?")

    assert outcome.text == "A red square.", (outcome, provider.refusals)
    last = provider.requests[-1]
    assert [turn.role for turn in last.turns if turn.images] == ["user"]
    assert "iVBOR" not in last.text, "the picture was sent as base64 text"


def test_calls_an_mcp_tool(client, node, provider):
    provider.script = plan(
        lambda request: act(Call(tool_named(request, "shout"), {"text": "through the gateway"})),
        lambda request: Reply(request.results[-1]),
    )
    server = [sys.executable, str(Path(__file__).with_name("probe_server.py"))]

    outcome = client.run(node, "Shout.", *client.mcp_options(server))

    assert outcome.ok and "THROUGH THE GATEWAY" in outcome.text, (outcome, provider.refusals)


def with_subagent(parent, child):
    def script(request):
        is_child = any(turn.role == "user" and "Count the owls." in turn.text for turn in request.turns)
        return (child if is_child else parent)(request)

    return script


def owl_counter(client):
    (client.work / "owls.txt").write_text("seventeen owls\n")
    return plan(act(client.read("owls.txt")), lambda request: Reply(f"I found {request.results[-1]}"))


def test_claude_hands_work_to_a_subagent(tmp_path, node, provider):
    claude = Claude(tmp_path)
    errand = {
        "description": "Owls",
        "prompt": "Count the owls.",
        "model": "haiku",
        "run_in_background": False,
    }
    parent = plan(act(Call("Agent", errand)), lambda request: Reply(request.results[-1]))
    provider.script = with_subagent(parent, owl_counter(claude))

    outcome = claude.run(node, "Delegate the counting.")

    assert outcome.ok and "seventeen owls" in outcome.text, (outcome, provider.refusals)


def test_codex_hands_work_to_a_subagent(tmp_path, node, provider):
    codex = Codex(tmp_path)

    def wait(request):
        agent = json.loads(request.results[-1])["agent_id"]
        return act(Call(tool_named(request, "wait_agent"), {"targets": [agent], "timeout_ms": 100_000}))

    parent = plan(
        lambda request: act(Call(tool_named(request, "spawn_agent"), {"message": "Count the owls."})),
        wait,
        lambda request: Reply(request.results[-1]),
    )
    provider.script = with_subagent(parent, owl_counter(codex))

    outcome = codex.run(node, "Delegate the counting.")

    assert outcome.ok and "seventeen owls" in outcome.text, (outcome, provider.refusals)


def test_opencode_writes_a_file(tmp_path, node, provider):
    opencode = OpenCode(tmp_path)
    provider.script = plan(act(opencode.write("note.txt", "hello\n")), Reply("Written."))

    outcome = opencode.run(node, "Write a note.")

    assert outcome.text == "Written.", (outcome, provider.refusals)
    assert (opencode.work / "note.txt").read_text() == "hello\n"
