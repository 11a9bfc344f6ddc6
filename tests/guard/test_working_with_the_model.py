"""Through a daemon: the note, corrections, and the list of masked values."""

import json

import pytest
from support.node import Node
from support.provider import Call, Reply, StrictProvider
from support.rig import DIALECTS, READ, Rig, assistant, calls_in, result, rig_config, text_in, use, user

from waystation.gates.placeholders import NOTE, id_of, placeholders_in

MADE_UP = "WSMASK_77d0c3e19ab45f26"


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with StrictProvider() as provider:
        config = rig_config(provider) | {"cache": {"ttl": 60}, "gates": {"exempt_providers": ["other-chat"]}}
        node = Node(tmp_path_factory.mktemp("model"), config).start()
        yield Rig(node, provider)
        node.close()


@pytest.fixture
def rig(daemon):
    daemon.reset()
    return daemon


def having_read(path, text):
    return [user("Look."), assistant([use("c1", path=path)]), user([result("c1", text)])]


@pytest.mark.parametrize("upstream", DIALECTS)
def test_a_request_with_tools_has_the_same_note_before_and_after_a_secret(rig, make, upstream):
    rig.messages("Look.", upstream, tools=[READ], system="Be brief.")
    rig.messages(having_read(".env", make.github_token()), upstream, tools=[READ], system="Be brief.")
    rig.messages("Look.", upstream, system="Be brief.")
    rig.messages(f"Look at {upstream}.", "other-chat", tools=[READ], system="Be brief.")
    first, later, no_tools, exempt = (request.turns[0].text for request in rig.provider.requests)
    assert first == later and first.startswith("Be brief.") and first.endswith(NOTE)
    assert no_tools == exempt == "Be brief."


@pytest.mark.parametrize("upstream", DIALECTS)
@pytest.mark.parametrize("stream", [True, False])
def test_the_model_is_corrected_and_the_client_gets_only_the_right_call(rig, make, upstream, stream):
    token = make.github_token()

    def script(request):
        if len(request.results) == 1:
            calls = [Call("read", {"path": "a"}, "a"), Call("read", {"path": MADE_UP}, "b")]
            return Reply("First. ", "Hm.", calls)
        [right] = placeholders_in(request.results[-1]) - {MADE_UP}
        return Reply("Again.", "Oh.", [Call("read", {"path": right})])

    rig.provider.script, history = script, having_read(".env", token)
    if stream:
        message = rig.messages(history, upstream, tools=[READ])
    else:
        message = rig.post("messages", history, upstream, tools=[READ]).json()

    assert calls_in(message) == [("read", {"path": token})] and message["stop_reason"] == "tool_use"
    assert text_in(message) in ("First. Again.", "Again.")
    assert len(rig.provider.requests) == 2 and "Not run" in rig.provider.requests[1].results[1]
    assert token.encode() not in rig.provider.requests[1].raw


@pytest.mark.parametrize("upstream", ["chat", "messages"])
def test_a_patch_is_corrected_and_a_blank_in_it_is_not_masked_afterwards(rig, make, upstream):
    def script(request):
        [shown] = placeholders_in(request.turns[1].text)
        copy = shown if request.results else MADE_UP
        patch = f"*** Begin Patch\n*** Add File: .env.example\n+URL=postgres://a:{copy}@db\n"
        return Reply("So.", calls=[Call("apply_patch", {"input": patch})])

    rig.provider.script, tools = script, [{"type": "custom", "name": "apply_patch"}]
    history = [user(f"postgres://a:{make.text(14)}@db")]
    call = rig.responses(history, upstream, tools=tools)["output"][-1]
    assert call["type"] == "custom_tool_call" and "a:YOUR_PASSWORD_HERE@db" in call["input"]
    answer = {"type": "custom_tool_call_output", "call_id": call["call_id"], "output": "Done."}
    rig.responses([*history, call, answer], upstream, tools=tools)
    assert b"a:YOUR_PASSWORD_HERE@db" in rig.provider.requests[-1].raw


def test_a_model_that_keeps_failing_ends_its_turn_with_the_reason(rig):
    rig.answers(Reply(calls=[Call("read", {"path": MADE_UP})]))
    message = rig.messages("Go on.", tools=[READ])
    assert calls_in(message) == [] and message["stop_reason"] == "end_turn"
    assert "UNRESTORABLE_PLACEHOLDER" in text_in(message) and len(rig.provider.requests) == 3


def test_a_plain_password_that_the_model_repeats_does_not_come_back_bare(rig):
    rig.provider.script = lambda request: Reply(f"It is {min(placeholders_in(request.text))}, I see.")
    history = having_read(".env", "DB_PASSWORD=shop_dev1")
    said = text_in(rig.messages(history))
    rig.messages([*history, assistant(said), user("List /srv/shop_dev1/src.")])
    *_, repeated, asked = rig.provider.requests[-1].turns
    assert (
        said == "It is shop_dev1, I see." and "shop_dev1" not in repeated.text and "shop_dev1" in asked.text
    )


def test_masked_values_are_listed_and_one_can_be_allowed(rig, make, tmp_path):
    password, token, node = make.password(), make.github_token(), rig.node
    text = f"DB_PASSWORD={password}\nGH={token}\n"
    (tmp_path / "notes.txt").write_text(f"Try {password} or {token}.")

    def send(words):
        answer = rig.post("messages", [*having_read("/app/.env", text), assistant("So."), user(words)])
        return answer, rig.provider.requests[-1].results[0]

    def scanned():
        return [found["type"] for found in node.json("scan", tmp_path / "notes.txt")["findings"]]

    send("One.")
    answer, shown = send("Two.")
    ids = [id_of(line.partition("=")[2]) for line in shown.splitlines()]
    listed = {value["id"]: value for value in node.json("masked")}
    assert [[listed[id][key] for key in ("type", "tool", "file", "count", "hint")] for id in ids] == [
        ["password", "read", "/app/.env", 2, f"DB_PASSWORD=... ({len(password)} characters)"],
        ["github_token", "read", "/app/.env", 2, "GH=ghp_... (40 characters)"],
    ]
    assert password not in json.dumps(listed) and ids[0] in node.run("masked").stdout
    assert node.json("gates", "judge", listed[ids[0]]["rule"], "right")["judged"] == 1
    assert ids[0] in node.run("logs", answer.headers["x-request-id"]).stdout
    assert scanned() == ["password", "github_token"]

    assert node.json("masked", "allow", ids[0])["allowed"]
    shown = send(f"Is it {password}?")[1]
    assert password in shown and token not in shown and scanned() == ["github_token"]
    node.json("masked", "allow", "--undo", ids[0][:8])
    assert password not in send("Three.")[1]
    assert node.json("masked", "allow", password)["error"] == "NOT_FOUND"


def test_allowing_works_with_no_daemon_and_never_for_a_providers_key(new_node, provider, make):
    key, token = "sk-" + make.text(40), make.github_token()
    node = new_node(provider.config(api_key=key)).start()
    Rig(node, provider).post("chat", f"{key} {token}")
    node.stop()
    ids = {value["type"]: value["id"] for value in node.json("masked")}
    assert node.json("masked", "allow", ids["provider_key"])["error"] == "INVALID_ARGUMENT"
    node.json("masked", "allow", ids["github_token"])
    Rig(node.start(), provider).post("chat", f"{key} {token}")
    assert token in provider.requests[-1].text and key not in provider.requests[-1].text


def test_a_plain_word_is_listed_where_it_was_assigned(rig):
    earlier = [user("The heron service reads heron.yaml."), assistant("I see.")]
    rig.post("messages", [*earlier, *having_read("/app/.env", "DB_PASSWORD=heron\n")])
    id = id_of(rig.provider.requests[-1].results[0].partition("=")[2].strip())
    [listed] = [value for value in rig.node.json("masked") if value["id"] == id]
    assert (listed["file"], listed["hint"]) == ("/app/.env", "DB_PASSWORD=... (5 characters)")
