"""`waystation use`."""

import os
import subprocess
import sys

import pytest
from support.node import WAYSTATION
from support.rig import Rig, assistant, user

from waystation.errors import Refusal
from waystation.operations.models import UseModel

ENV = {"WAYSTATION_LOCAL_SERVERS": "", "DEEPSEEK_API_KEY": "a", "MOONSHOT_API_KEY": "b"}


@pytest.fixture
def node(new_node, provider, tmp_path):
    small = {"context_window": 9000, "price": {"input": 1, "output": 4}}
    return new_node(
        {
            "providers": {"one": provider.settings(), "two": provider.settings(models={"small": small})},
            "model_mapping": {
                "claude-sonnet": ["one/large", "one/spare"],
                "claude-haiku": "one/tiny",
                "default": "one/large",
            },
            "profiles": {"work": {"directories": [str(tmp_path)], "providers": ["one"]}},
        }
    )


def test_new_conversations_switch_at_once_and_those_under_way_do_not(node, provider, tmp_path):
    rig = Rig(node.start(), provider)

    def answering(model="claude-sonnet-5-5", session=None, history="Hi", **headers):
        headers |= {"x-claude-code-session-id": session} if session else {}
        assert rig.post("messages", history, model, headers).status == 200
        return rig.sent["model"]

    assert answering(session="old") == answering() == "large"
    assert node.json("use", "small") == {
        "model": "two/small",
        "notes": [
            "It has no fallback. `waystation use --reset` returns to your route in `model_mapping`.",
            "The profile work keeps its own models.",
        ],
    }
    assert answering(session="old") == "large"
    assert answering(session="old", **{"x-claude-code-request-class": "compaction"}) == "large"
    assert answering(history=[user("Hi"), assistant("Hello."), user("More")]) == "large"
    assert answering(session="old", **{"x-waystation-start": "two/small"}) == "small"  # resumed by a launcher
    assert answering(session="new") == answering() == answering("gpt-6.2-sol") == "small"
    assert answering("claude-sonnet-4-5") == answering("any") == "small"
    assert (answering("claude-haiku-5-5"), answering("one/spare")) == ("tiny", "spare")
    assert answering(**{"x-waystation-project": str(tmp_path)}) == "large"
    assert {e["id"]: e["target"] for e in node.json("models")["models"]}["claude-sonnet"] == "two/small"

    assert node.json("use", "--reset")["model"] == "one/large"
    assert (answering(session="new"), answering(session="newer")) == ("small", "large")


def test_the_list_has_each_model_once_and_a_choice_outlasts_the_command(node, tmp_path):
    file = node.home / "config.yaml"
    file.write_text(before := f"# Mine.\n{file.read_text()}")
    assert "two/small  9,000" in node.run("use").stdout and file.read_text() == before
    node.json("use", "two")
    assert node.daemon is None and file.read_text().startswith("# Mine.\n")

    listed = node.start().json("use")
    names = ["one/large", "one/spare", "one/tiny", "two/small"]
    assert listed["current"] == "two/small" and sorted(e["id"] for e in listed["models"]) == names
    for headers, expected in (({}, names), ({"x-waystation-project": str(tmp_path)}, names[:3])):
        entries = node.request("/v1/models", None, headers).json()["models"]
        assert sorted(e["slug"] for e in entries if e["visibility"] == "list") == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("typed", "current"), [(b"9\n4\n", "two/small"), (b"\n", "one/large"), (b"\x04", "one/large")]
)
def test_in_a_terminal_a_number_picks(node, typed, current):
    ours, theirs = os.openpty()
    os.write(ours, typed)
    subprocess.run(
        [*WAYSTATION, "use"], env=os.environ | node.env, stdin=theirs, capture_output=True, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert node.json("use")["current"] == current


@pytest.mark.parametrize(
    ("typed", "meant", "known"),
    [
        ("kimi", "kimi/kimi-k3.2-flash", True),
        ("K3.2-flash", "kimi/kimi-k3.2-flash", True),
        (" deepseek-v4-pro", "deepseek/deepseek-v4-pro", True),
        ("deepseek/next-${HOME}", "deepseek/next-${HOME}", False),
    ],
)
def test_what_a_word_means(home, typed, meant, known):
    used = UseModel(typed).offline(ENV)
    assert used["model"] == meant and bool(used["notes"]) != known


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("flash", "could be any of: deepseek/deepseek-flash, kimi/"),
        ("deepsek-flash", "Did you mean deepseek/deepseek-flash"),
        ("glm/glm-5.4", "ZHIPU_API_KEY"),
        ("kimi/", "names no model"),
        ("", "No served model"),
    ],
)
def test_a_name_that_means_no_one_model_changes_nothing(home, typed, said):
    with pytest.raises(Refusal, match=said):
        UseModel(typed).offline(ENV)
    assert not (home / "config.yaml").exists()


def test_a_choice_whose_key_is_gone_can_be_replaced(home):
    UseModel("kimi").offline(ENV)
    assert UseModel("deepseek").offline(ENV | {"MOONSHOT_API_KEY": ""})["model"] == "deepseek/deepseek-flash"
