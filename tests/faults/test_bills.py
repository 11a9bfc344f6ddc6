"""Calls whose bill never comes, and calls that cost more than was reserved."""

import asyncio
import json
import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest
from support.ledger import PRICED, ask, post
from support.node import Node
from support.provider import CUT, Raw, Reply, StrictProvider, delta
from support.rig import PATHS, body_for, error
from support.waiting import wait_until

JSON = {"Content-Type": "application/json"}
START = b'{"choices": [{"message": {"role": "assistant", "content": "Hel'
UNKNOWN = {
    "a cut body": Raw(chunks=[START, 0.01, CUT], headers=JSON),
    "a body that ends early": Raw(200, START),
    "a gateway timeout": error(504, "upstream timed out"),
    "a cut stream": Raw(chunks=[delta(content="Hel"), 0.01, CUT]),
    "a stream cut before any text": Raw(chunks=[CUT]),
}
DECLINED = {
    "a bad request": error(400, "That is not allowed."),
    "an error in a 200": Raw(200, {"error": {"message": "That is not allowed."}}),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with StrictProvider() as provider:
        config = provider.config(**PRICED) | {"retry": {"max_attempts": 1}}
        node = Node(tmp_path_factory.mktemp("home"), config).start()
        yield node, provider
        node.close()


@pytest.fixture
def capped(shared, request):
    """The daemon, its provider, a key capped at 10,000 tokens, and a function that shows that key."""
    node, provider = shared
    provider.requests.clear()
    made = node.call("keys.create", name=request.node.name[-90:], maxTokens=10_000, maxUsd=50)

    def shown():
        [key] = (key for key in node.call("keys.listing") if key["id"] == made["id"])
        return key

    return node, provider, {"x-api-key": made["key"]}, shown


def allowed_output(provider):
    return sum(request.body["max_tokens"] for request in provider.requests)


@pytest.mark.parametrize("fault", UNKNOWN)
def test_a_cap_holds_when_no_bill_comes(capped, fault):
    node, provider, key, shown = capped
    provider.script = lambda request: UNKNOWN[fault]
    for _ in range(5):
        last = node.request(PATHS["chat"], body_for("chat", max_tokens=4000, stream="stream" in fault), key)
    assert "BUDGET_EXCEEDED" in last.text
    assert 9000 < allowed_output(provider) < shown()["spent"]["tokens"] <= 10_000
    assert shown()["spent"]["usd"] >= allowed_output(provider) * 4e-6


def test_a_cap_holds_when_the_client_gives_up(capped):
    node, provider, key, shown = capped
    provider.script = lambda request: asyncio.sleep(600)
    body = json.dumps(body_for("chat", max_tokens=4000))
    head = f"POST {PATHS['chat']} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    for sent in (1, 2, 3):
        with socket.create_connection(("127.0.0.1", int(node.url.rpartition(":")[2]))) as client:
            client.sendall(f"{head}x-api-key: {key['x-api-key']}\r\n\r\n{body}".encode())
            wait_until(lambda sent=sent: len(provider.requests) == sent)
    assert "BUDGET_EXCEEDED" in node.request(PATHS["chat"], body.encode(), key).text
    assert allowed_output(provider) < shown()["spent"]["tokens"] <= 10_000


@pytest.mark.parametrize("fault", DECLINED)
def test_a_call_that_the_provider_declines_costs_nothing(capped, fault):
    node, provider, key, shown = capped
    provider.script = lambda request: DECLINED[fault]
    assert node.request(PATHS["chat"], body_for("chat", max_tokens=4000), key).status >= 400
    assert provider.requests and shown()["spent"]["tokens"] == 0


def test_a_whole_answer_without_a_count_is_charged_a_token_for_each_byte(capped):
    node, provider, key, shown = capped
    provider.script = lambda request: Raw(chunks=[delta(content="1" * 400), delta("stop"), "[DONE]"])
    assert node.request(PATHS["chat"], body_for("chat", max_tokens=4000, stream=True), key).status == 200
    assert 400 < shown()["spent"]["tokens"] < 700


def test_digits_are_reserved_for_and_a_denser_bill_closes_no_key(capped):
    node, provider, key, shown = capped
    table = "\n".join(f"{row},{row * 37 % 10}.{row % 7}" for row in range(500))
    provider.script = lambda request: Reply("Done.", input_tokens=len(request.turns[-1].text))
    for text in ("x" * 3000, table):
        assert node.request(PATHS["chat"], body_for("chat", text, max_tokens=20), key).status == 200
        assert shown()["state"] == "active"
    assert "BUDGET_EXCEEDED" in node.request(PATHS["chat"], body_for("chat", table), key).text
    assert shown()["spent"]["tokens"] <= 10_000


@pytest.mark.parametrize("mode", ["none", "hipaa"])
def test_kill_9_leaves_a_record_of_every_call_in_flight(new_node, provider, mode):
    node = new_node(provider.config() | {"compliance": mode}).start()
    provider.script = lambda request: asyncio.sleep(600)
    with ThreadPoolExecutor(10) as pool:
        for _ in range(10):
            pool.submit(ask, node)
        wait_until(lambda: len(provider.requests) == 10)
        node.kill()
    recorded = node.start().call("usage.attempts")
    assert [(row["provider"], row["outcome"]) for row in recorded] == [("scripted", "orphaned")] * 10
    events = node.call("audit.events", type="model_request")
    assert {event["details"]["requestId"] for event in events} == {row["requestId"] for row in recorded}
    assert node.call("audit.verify")["ok"]


@pytest.mark.skipif(sys.platform != "linux", reason="it sets another process's limits")
def test_with_too_few_open_files_every_call_is_recorded_and_no_key_hangs(node, provider):
    url = node.start().url
    keys = [node.call("keys.create", name=str(cap), maxTokens=cap)["key"] for cap in (None, 10**6)]
    provider.script = lambda request: asyncio.sleep(0.1, Reply("Hello."))
    resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE, (100, 100))

    def status(number):
        with suppress(OSError, HTTPException):
            return post(url, keys[number % 2]).status

    with ThreadPoolExecutor(100) as pool:
        statuses = list(pool.map(status, range(300)))
    wait_until(lambda: status(1) == 200)
    wait_until(lambda: node.request("/ready").status == 200)
    assert (
        node.call("usage.report", outcome="ok")["requests"]
        == statuses.count(200) + 1
        == len(provider.requests)
    )
    assert not any(key["reserved"]["tokens"] for key in node.call("keys.listing"))
    assert node.call("audit.verify")["ok"]
