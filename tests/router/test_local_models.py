"""What `models` and `usage` say of a model on a local server."""

import pytest
from aiohttp import web
from support.provider import MODEL, StrictProvider
from support.rig import Rig, body_for


class Server(StrictProvider):
    def __init__(self, **facts):
        super().__init__()
        self.facts = facts

    async def _list_models(self, request):
        return web.json_response({"data": [{"id": MODEL, **self.facts}]})


@pytest.fixture
def local(new_node, cleanup):
    def make(name, **facts):
        server = cleanup.enter_context(Server(**facts))
        config = {"providers": {name: server.settings()}, "model_mapping": {"default": f"{name}/{MODEL}"}}
        return new_node(config), server

    return make


@pytest.mark.parametrize("running", [False, True])
def test_models_shows_the_window_that_the_server_reports(local, running):
    node, _ = local("llamacpp", meta={"n_ctx": 50_000})
    if running:
        node.start()
    assert {entry["contextWindow"] for entry in node.json("models")["models"]} == {50_000}


@pytest.mark.parametrize(
    ("name", "facts", "usd"),
    [
        ("llamacpp", {"meta": {"n_ctx": 50_000}}, 0),
        ("vllm", {"max_model_len": 50_000}, 0),
        ("vllm", {"max_input_tokens": 50_000}, None),  # a gateway on vLLM's port
        ("proxy", {"max_model_len": 50_000}, None),
    ],
)
def test_only_a_loaded_model_is_free_and_a_dollar_cap_still_needs_a_price(local, name, facts, usd):
    node, server = local(name, **facts)
    assert Rig(node.start(), server).post("chat").status == 200
    usage = node.json("usage")
    assert (usage["usd"], usage["unpricedAttempts"]) == (usd, int(usd is None))

    capped = {"x-api-key": node.json("keys", "create", "k", "--max-usd", "1")["key"]}
    assert "no known price" in node.request("/v1/chat/completions", body_for("chat"), capped).text
    assert len(server.requests) == 1
