"""Bad requests get a quick error, in the client's own dialect, that names the cause."""

import gzip
import json
import sys

import pytest
from support.rig import DIALECTS, PATHS, body_for

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def message_of(answer, dialect):
    body = answer.json()
    assert (body.get("type") == "error") == (dialect == "messages")
    return body["error"]["message"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_bad_body_is_refused_with_its_cause(gateway, provider, dialect):
    valid = json.dumps(body_for(dialect)).encode()
    cases = [
        (b"{broken", 400, "not valid JSON"),
        (b"", 400, "not valid JSON"),
        (valid.replace(b"Hi", b"\xff\xfe"), 400, "UTF-8"),
        (b"[]", 400, "JSON object"),
        (body_for(dialect, model=5), 400, "`model` must be a string"),
        (body_for(dialect, [{"role": "user", "content": [7]}]), 400, "[0]: content[0]"),
        (body_for(dialect, temperature="hot"), 400, "`temperature`"),
        (b'{"a":' * 50_000 + b"1" + b"}" * 50_000, 400, "nested too deep"),
    ]
    for body, status, cause in cases:
        answer = gateway.request(PATHS[dialect], body)
        assert answer.status == status and cause in message_of(answer, dialect)
    assert not provider.requests


def test_the_size_limit_counts_after_decompression(gateway):
    bomb = gzip.compress(b" " * (65 << 20), 1)
    answer = gateway.request(PATHS["messages"], bomb, {"content-encoding": "gzip"})
    assert answer.status == 413 and "64 MB" in message_of(answer, "messages")
    assert gateway.request(PATHS["chat"], b"", {"content-length": str(65 << 20)}).status == 413


@pytest.mark.parametrize(("encoding", "compress"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_a_compressed_body_is_served(gateway, encoding, compress):
    body = json.dumps(body_for("responses")).encode()
    assert gateway.request(PATHS["responses"], compress(body), {"content-encoding": encoding}).status == 200
    assert gateway.request(PATHS["responses"], body, {"content-encoding": encoding}).status == 400


def test_a_lone_surrogate_is_served(gateway, provider):
    assert gateway.request(PATHS["messages"], body_for("messages", "cut \ud83d 😀 \\ud83d")).status == 200
    assert provider.requests[0].text == "cut \ufffd 😀 \\ud83d"


def test_what_cannot_be_honoured_says_so(gateway):
    answer = gateway.request(PATHS["responses"], body_for("responses", previous_response_id="resp_1"))
    assert answer.status == 400 and "previous_response_id" in answer.text
    assert gateway.request(PATHS["chat"], body_for("chat", n=2)).status == 400
    assert gateway.request(PATHS["responses"]).status == 426
    assert gateway.request("/v1/embeddings", {}).status == 404


def test_a_long_header_is_served(gateway):
    headers = {"x-waystation-project": "%E7%9B%AE" * 2000}
    assert gateway.request(PATHS["chat"], body_for("chat"), headers).status == 200


def test_an_unknown_model_is_named(new_node, provider):
    node = new_node(provider.config() | {"model_mapping": {"known": "scripted/a"}}).start()
    answer = node.request(PATHS["messages"], body_for("messages", model="mystery"))
    assert answer.status == 404 and "mystery" in message_of(answer, "messages")
    node.request(PATHS["chat"], b"{")
    node.stop()
    assert "mystery" in node.output and "not valid JSON" in node.output


def test_with_no_provider_it_starts_and_says_what_to_set(new_node):
    node = new_node().start()
    assert node.request("/health").status == 200
    assert "DEEPSEEK_API_KEY" in node.request(PATHS["chat"], body_for("chat")).text
