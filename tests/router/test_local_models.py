"""What `models` and `usage` say of a model on a local server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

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


def test_ollama_is_asked_only_what_it_has_loaded(new_node):
    class Ollama(BaseHTTPRequestHandler):
        def do_GET(self):
            loaded = {"model": "smol:latest", "context_length": 50_000, "size_vram": 0}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"models": [loaded]}).encode())

        def log_request(self, *_):
            asked.append(f"{self.command} {self.path}")

    asked = []
    with HTTPServer(("127.0.0.1", 0), Ollama) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"base_url": f"http://127.0.0.1:{server.server_port}", "models": {"smol": {}, "idle": {}}}
        listed = new_node({"providers": {"ollama": settings}}).json("models")["models"]
        server.shutdown()
    windows = {entry["target"]: entry["contextWindow"] for entry in listed}
    assert windows == {"ollama/smol": 50_000, "ollama/idle": None} and asked == ["GET /api/ps"]
