"""The targets for what an A2A client, an A2A agent or a worker sends. They need the `a2a` extra."""

import json
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from urllib.parse import urlencode

import msgspec
from aiohttp.test_utils import make_mocked_request
from yarl import URL

from waystation.errors import Refusal
from waystation.federation.a2a import card, extension, parts
from waystation.federation.handlers.tasks.task import read_report


def check(data):
    from waystation.federation.a2a import wire

    def request(value):
        message = wire.normalized(value, wire.METHODS["SendMessage"].request)["message"]
        extension.read_budget(message.get("metadata", {})).on_arrival()
        content = parts.read_parts(message["parts"])
        sent = parts.request_parts({"task": content.text}, content.bundle())
        again = parts.read_parts(sent)
        assert (again.text, again.files) == (content.text, content.files)
        files = [part for part in message["parts"] if "raw" in part or {"text", "filename"} <= part.keys()]
        assert len(content.files) == len(files), "a file is lost"

    def task(value):
        report, _ = parts.read_task(wire.normalized(value, wire.METHODS["GetTask"].reply, required=False))
        read_report(msgspec.json.decode(msgspec.json.encode(report)))

    def agent_card(value):
        shown, source = wire.normalized(value, wire.AgentCard, required=False), URL("https://a.example")
        card.read_skills(shown)
        assert URL(card.read_address(shown, source, None).url).host == source.host

    for read in (request, task, agent_card):
        with suppress(Refusal):
            read(wire.decode(data))
    if reply := parts.read_reply(data.decode(errors="replace")):
        parts.read_parts(parts.reply_parts(reply))


def calls(data):
    """On either binding, a call is a known method or a well-formed error, and its id comes back."""
    from waystation.federation.a2a import server, wire

    try:
        query = urlencode(json.loads(data)["params"], errors="replace")
    except (ValueError, LookupError, TypeError, RecursionError):
        query = ""
    asked = [
        ("POST", "/"),
        ("POST", "/message:send"),
        ("POST", "/tasks/1:cancel"),
        ("GET", f"/tasks?{query}"),
    ]
    for verb, path in asked:
        call = server.Call(_request().clone(method=verb, rel_url=path))
        try:
            name, request = call.read(data if verb == "POST" else b"")
        except Refusal as refusal:
            status, body = call.error(refusal)
            answer = json.loads(body)
            assert answer["error"]["message"] and len(answer["error"]["message"]) < 1000
            assert status == 200 if call.is_rpc else 400 <= status == answer["error"]["code"] < 500
        else:
            assert wire.normalized(request, wire.METHODS[name].request) == request
            answer = json.loads(call.result({}))
        if call.is_rpc and answer["id"] is not None:
            assert answer["id"] == json.loads(data)["id"]


@cache
def _request():
    headers = {"A2A-Version": "1.0", "Content-Type": "application/json"}
    # The default is a mock, which would remember every use until the memory is full.
    protocol = SimpleNamespace(ssl_context=None, peername=None, sockname=None)
    return make_mocked_request("POST", "/", headers, protocol=protocol)


def call_seeds():
    sent = json.loads(seeds()[0]) | {"configuration": {"returnImmediately": True, "historyLength": 1}}
    listing = {"contextId": "a", "pageSize": 2, "status": "TASK_STATE_WORKING", "includeArtifacts": True}
    listing["statusTimestampAfter"] = "2026-01-02T03:04:05Z"
    asked = {"SendMessage": sent, "GetTask": {"id": "1"}, "CancelTask": {"id": "1"}, "ListTasks": listing}
    rpc = [{"jsonrpc": "2.0", "id": 1, "method": name, "params": given} for name, given in asked.items()]
    return [json.dumps(value).encode() for value in (sent, *rpc)]


def seeds():
    made = [
        {"text": "a"},
        {"text": "b", "filename": "b.txt"},
        {"data": {"n": [1]}},
        {"url": "https://a.example"},
    ]
    every = [*made, {"raw": "YQ==", "filename": "a/b.c", "mediaType": "text/plain"}, {"raw": ""}]
    numbers = {"maxUsd": 1, "hopCount": 2, "spent": {"tokens": 1, "usd": 0.5}}
    message = {"messageId": "1", "role": "ROLE_AGENT", "parts": every, "metadata": {extension.URI: numbers}}
    tasks = [
        {
            "id": "1",
            "status": {"state": state, "message": message},
            "artifacts": [{"artifactId": "1", "parts": every}],
            "history": [message],
            "metadata": {
                extension.URI: {"spent": numbers["spent"], "failure": {"code": "A", "message": "b"}}
            },
        }
        for state in parts.STATES
    ]
    values = [{"message": message}, {"parts": made}, card.write_card("a", "https://a.example", ["b"]), *tasks]
    return [json.dumps(value).encode() for value in values]
