import json

import pytest
from support.provider import MODEL, Reply

PRICE = {"input": 1000, "cached": 0, "output": 4900}


def session(id):
    return json.dumps({"session_id": id, "model": {"id": "claude-sonnet-5-5", "display_name": "Sonnet"}})


def converse(node, id, key="any"):
    tools = [{"name": "ls", "input_schema": {"type": "object"}}]
    body = {
        "model": "any",
        "max_tokens": 100,
        "tools": tools,
        "messages": [{"role": "user", "content": "Hi"}],
    }
    assert (
        node.request("/v1/messages", body, {"x-claude-code-session-id": id, "x-api-key": key}).status == 200
    )


@pytest.fixture
def priced(new_node, provider):
    provider.script = lambda request: Reply("Hello.", input_tokens=40, cached_tokens=30, output_tokens=100)
    return new_node(provider.config(models={MODEL: {"price": PRICE}})).start()


def test_it_shows_this_conversation_alone(priced):
    for id in ("mine", "other", "mine"):
        converse(priced, id)
    assert priced.run("statusline", input=session("mine")).stdout == f"{MODEL} | $1.00 | cache 75%\n"
    assert priced.run("statusline", input=session("new")).stdout == f"{MODEL} | $0.00\n"


def test_a_member_asks_the_teams_gateway(priced, new_node):
    key = priced.call("keys.create", name="member")["key"]
    converse(priced, "mine", key)
    member = new_node(env={"WAYSTATION_URL": priced.url, "WAYSTATION_KEY": key})
    assert member.json("statusline", input=session("mine")) == {
        "model": MODEL,
        "usd": 0.5,
        "cacheHitRate": 0.75,
    }


def test_an_unknown_price_is_said_to_be_so(gateway):
    converse(gateway, "mine")
    assert "| price unknown |" in gateway.run("statusline", input=session("mine")).stdout


def test_it_starts_no_daemon_and_explains_bad_input(new_node):
    node = new_node()
    done = node.run("statusline", input=session("mine"))
    assert (done.returncode, node.daemon) == (0, None) and "Not running" in done.stdout
    assert node.json("statusline", input="[1")["error"] == "INVALID_ARGUMENT"
