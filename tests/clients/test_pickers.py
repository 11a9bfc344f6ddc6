"""`/model` in the real clients: what it lists, where it switches to, and what it leaves behind."""

import json
import os
import time

import pytest
from support.clients import Claude, Codex
from support.provider import Reply
from support.terminal import drawn_rows, in_terminal
from support.waiting import wait_until


@pytest.fixture
def second(new_provider):
    provider = new_provider()
    provider.script = lambda request: Reply("The second one here.")
    return provider


@pytest.fixture
def node(new_node, provider, second):
    provider.script = lambda request: Reply("The first one here.")
    small = {"context_window": 90_000, "price": {"input": 1, "output": 4}}
    providers = {
        "one": provider.settings(),
        "two": second.settings(protocol="responses", models={"small": small}),
    }
    mapping = dict.fromkeys(("claude-sonnet", "claude-opus", "gpt", "default"), "one/large")
    return new_node({"providers": providers, "model_mapping": mapping})


@pytest.fixture
def claude(tmp_path):
    claude = Claude(tmp_path)
    trusted = {str(claude.work): {"hasTrustDialogAccepted": True}}
    claude.write_settings(".claude.json", json.dumps({"hasCompletedOnboarding": True, "projects": trusted}))
    return claude


def enter(terminal, line, then):
    """Type a line, and wait until `then` shows."""
    terminal.shown = b""
    os.write(terminal.descriptor, line.encode())
    terminal.expect(line)
    time.sleep(0.3)  # Codex takes an Enter that comes sooner for part of a paste
    terminal.shown = b""
    os.write(terminal.descriptor, b"\r")
    terminal.expect(then)


def press(terminal, key, then):
    terminal.shown = b""
    terminal.press_until(key, lambda: terminal.shows(then))


def test_a_row_that_is_drawn_in_parts_is_read_whole():
    output = b"\x1b[9;3HThe first one\x1b[34;1H\x1b[2mesc to interrupt\x1b[9;17Hhere."
    assert drawn_rows(output) == ["Thefirstonehere.", "esctointerrupt"]


def test_claude_switches_provider_and_only_its_session_remembers(claude, node, second):
    own = {"model": "haiku", "theme": "dark"}
    settings = claude.write_settings(".claude/settings.json", json.dumps(own))

    with in_terminal(claude, node, "Who is there?") as terminal:
        terminal.expect("The first one here.")
        enter(terminal, "/model", "esc to cancel")
        listed = terminal._screen()
        assert (
            "2.one/large✔" in listed and "3.two/small90,000-tokenwindow;$1in" in listed and "4." not in listed
        )
        press(terminal, b"3", "Yes, switch")
        press(terminal, b"\r", "saved as your default")
        wait_until(lambda: json.loads(settings.read_text()) == own)
        enter(terminal, "And now?", "The second one here.")

    assert second.requests[-1].body["model"] == "small"
    resumed = claude.run(node, "Still?", "-c")
    assert resumed.text == "The second one here." and "two/small (90,000-token window)" in resumed.stderr
    assert claude.run(node, "A new one.").text == "The first one here."
    assert claude.run(node, "That one again.", "-c").text == "The first one here."
    (session,) = (node.home / "claude-picks").iterdir()
    assert claude.run(node, "The old one.", "--resume", session.stem).text == "The second one here."


def test_claude_saves_no_name_of_the_gateways_when_the_present_model_is_picked(claude, node):
    settings = claude.write_settings(".claude/settings.json", "{}")
    with in_terminal(claude, node, "Who is there?") as terminal:
        terminal.expect("The first one here.")
        enter(terminal, "/model", "esc to cancel")
        os.write(terminal.descriptor, b"\r")
        terminal.expect("saved as your default")
        wait_until(lambda: "model" not in json.loads(settings.read_text()), timeout=15)


@pytest.mark.parametrize("prompt", ["Who is there?", "hello"])  # one word could be a subcommand
def test_codex_switches_provider_until_the_next_use(tmp_path, node, second, prompt):
    codex = Codex(tmp_path)
    own = Codex.QUIET + f'[projects."{codex.work}"]\ntrust_level = "trusted"\n'
    settings = codex.write_settings(".codex/config.toml", own)

    with in_terminal(codex, node, "-s", "workspace-write", prompt) as terminal:
        terminal.expect("The first one here.")
        enter(terminal, "/model", "esc back")
        listed = terminal._screen()
        assert "1.one/large(current)" in listed and "2.two/small90,000-tokenwindow;$1in" in listed
        assert "3." not in listed
        os.write(terminal.descriptor, b"2")
        terminal.expect("For most work")
        press(terminal, b"\r", "Model changed")
        enter(terminal, "And now?", "The second one here.")

    assert second.requests[-1].body["reasoning"]["effort"] == "medium"
    assert settings.read_text() == own
    assert codex.run(node, "A new one.").text == "The second one here."
    assert node.json("use", "large")["model"] == "one/large"
    assert codex.run(node, "Another.").text == "The first one here."


def test_a_subcommand_of_codex_is_not_taken_for_a_prompt(tmp_path, node):
    with in_terminal(Codex(tmp_path), node, "logout") as terminal:  # it refuses a profile
        terminal.expect("Not logged in")
