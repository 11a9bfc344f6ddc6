"""The jobs of limits.py: requests, replies, messages and files that are large in one way each."""

import json
from functools import partial
from typing import NamedTuple

from support.provider import Call, Raw, Reply, delta
from support.rig import IMAGE, READ, assistant, body_for, result, tc, use, user
from support.secrets import Maker

from waystation.demo.wire import frame

MB = 1 << 20
SENTENCE = "The train waits at the platform. "


class Job(NamedTuple):
    body: object
    answer: object = Reply("Hello.", input_tokens=1)
    client: str = "messages"
    headers: dict | None = None


class Operation(NamedTuple):
    name: str
    parameters: dict


class Command(NamedTuple):
    arguments: list
    files: dict


def message(payload):
    return Operation(
        "federation.send", {"targetNodeId": "peer", "messageType": "status-broadcast", "payload": payload}
    )


def note(size):
    return Operation("memory.store", {"key": "a", "value": "a " * (size // 2)})


def configured(text):
    return Command(["models"], {"config.yaml": "providers:\n lab:\n  base_url: http://lab.invalid\n" + text})


def mapped(n):
    return configured("model_mapping:\n" + "".join(f"  name-{i}: lab/m{i}\n" for i in range(n)))


def aliased(levels):
    lists = "".join(f"    a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))
    return configured("  defaults:\n   extra_body:\n    a0: &a0 1\n" + lists)


def with_patterns(n):
    policy = {"patterns": [{"type": "ticket", "pattern": f"T{i}-[0-9]{{6}}"} for i in range(n)]}
    return Command(
        ["scan", "--policy", "policy.yaml", "a"], {"policy.yaml": json.dumps(policy), "a": text(MB)}
    )


def scanned(size):
    return Command(["scan", "a"], {"a": text(size)})


def asking(history="Hi", model="chat", **fields):
    return Job(body_for("messages", history, model, **fields))


def streaming(chunks, model="chat", client="messages", **fields):
    """The chunks go out in writes of 4 KB, as over a network."""
    data = b"".join([frame(chunk) for chunk in (*chunks, delta("stop"), "[DONE]")])
    answer = Raw(chunks=[data[at : at + 4096] for at in range(0, len(data), 4096)])
    return Job(body_for(client, model=model, stream=True, **fields), answer, client)


def text(size):
    return SENTENCE * (size // len(SENTENCE))


def turns(model, n):
    return asking([(assistant if i % 2 else user)(f"Turn {i}.") for i in range(n + 1)], model)


def past_calls(model, n):
    calls, results = [use(f"c{i}") for i in range(n)], [result(f"c{i}") for i in reversed(range(n))]
    return asking([user("Hi"), assistant(calls), user(results)], model)


def past_items(n):
    calls = [{"type": "function_call", "call_id": f"c{i}", "name": "a", "arguments": "{}"} for i in range(n)]
    return Job(body_for("responses", [user("Hi"), *calls], "messages"), client="responses")


def secrets(n):
    maker = Maker(1)
    return asking("\n".join(f"token {i}: {maker.github_token()}" for i in range(n)), stream=True)


def scripted(model, client, reply):
    return Job(body_for(client, model=model, stream=True), reply, client)


def long_reply(deltas):
    return Reply("7 chars" * deltas, output_tokens=1)


def arguments(n, name=None):
    pieces = [tc(0, None, name, '{"a": "a few words"}'), tc(0, None, name, ",")] * n
    return streaming([tc(0, "a", "read", '{"rows": ['), *pieces, tc(0, None, None, "1]}")])


def doubling(levels, leaf=""):
    """A schema in which each level refers twice to the next."""
    step = {
        f"d{n}": {"properties": {key: {"$ref": f"#/$defs/d{n + 1}"} for key in "ab"}} for n in range(levels)
    }
    return {"$ref": "#/$defs/d0", "$defs": step | {f"d{levels}": {"description": leaf}}}


def with_schemas(schema, count=1):
    return asking(
        model="quirky/inlined", tools=[{"name": f"t{n}", "input_schema": schema} for n in range(count)]
    )


def nested(levels):
    body = json.dumps(asking([user("Hi"), assistant([use("a", deep="HERE")]), user([result("a")])]).body)
    return Job(body.replace('"HERE"', "[" * levels + "]" * levels).encode())


def whole_reply(size):
    choice = {"message": assistant(text(size)), "finish_reason": "stop"}
    return Job(body_for("messages"), Raw(body={"choices": [choice]}))


def long_stream(mb):
    chunks = [frame(delta(content=text(MB)))] * mb
    return Job(body_for("messages", stream=True), Raw(chunks=[*chunks, delta("stop"), "[DONE]"]))


MARKUP = '<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>\n'
DETAIL = {"type": "reasoning.text", "text": SENTENCE, "index": 0}
STOPS = [f"The end {n}" for n in range(100)]

# The job for a size, and the smaller of the two sizes.
GROWING = {
    "messages, to Chat": (partial(turns, "chat"), 10_000),
    "messages, to Messages": (partial(turns, "messages"), 10_000),
    "messages, to Responses": (partial(turns, "responses"), 10_000),
    "messages, all by the user": (
        lambda n: asking([user(f"Line {i}.") for i in range(n)], "messages"),
        10_000,
    ),
    "system messages": (
        lambda n: asking([{"role": "system", "content": "Rule."}] * n + [user("Hi")]),
        10_000,
    ),
    "bytes of one message": (lambda n: asking(text(n)), 3 * MB),
    "bytes of Chinese": (lambda n: asking("火车在站台等候。" * (n // 48)), 3 * MB),
    "images": (lambda n: asking([user([IMAGE] * n)]), 5_000),
    "unknown blocks": (lambda n: asking([user([{"type": f"new{i}"} for i in range(n)])]), 3_000),
    "secrets": (secrets, 2_000),
    "tools": (lambda n: asking(tools=[READ | {"name": f"read.{i}"} for i in range(n)]), 3_000),
    "hosted tools": (lambda n: asking(tools=[{"type": f"new{i}"} for i in range(n)]), 3_000),
    "past calls, to Chat": (partial(past_calls, "chat"), 3_000),
    "past calls, to Responses": (partial(past_calls, "responses"), 3_000),
    "past calls, as items": (past_items, 3_000),
    "deltas": (lambda n: streaming([delta(content="word ")] * n), 30_000),
    "deltas, 100 stop sequences": (
        lambda n: streaming([delta(content="The ")] * n, stop_sequences=STOPS),
        10_000,
    ),
    "deltas of white space": (
        lambda n: streaming([delta(content=" " * 20)] * n + [delta(content="A")], "markup", tools=[READ]),
        10_000,
    ),
    "deltas of signed reasoning": (
        lambda n: streaming([delta(reasoning_details=[DETAIL])] * n + [delta(content="A")]),
        10_000,
    ),
    "deltas, Messages to Responses": (lambda n: scripted("messages", "responses", long_reply(n)), 5_000),
    "deltas, Responses to Chat": (lambda n: scripted("responses", "chat", long_reply(n)), 5_000),
    "deltas of arguments": (arguments, 10_000),
    "deltas of arguments, each named": (partial(arguments, name="read"), 1_000),
    "parallel calls, from Chat": (
        lambda n: scripted("chat", "responses", Reply(calls=[Call("a")] * n, output_tokens=1)),
        1_000,
    ),
    "parallel calls, from Messages": (
        lambda n: scripted("messages", "chat", Reply(calls=[Call("a")] * n, output_tokens=1)),
        1_000,
    ),
    "calls as markup": (lambda n: streaming([delta(content=MARKUP)] * n, "markup", tools=[READ]), 3_000),
    "bytes of a peer's message": (lambda n: message(text(n)), 100_000),
    "values in a peer's message": (lambda n: message([f"{i}" for i in range(n)]), 10_000),
    "names in the settings": (mapped, 2_000),
    "bytes to scan": (scanned, 2 * MB),
}

# The job for a size, a size that is served, one that is refused, and what the refusal says.
LIMITS = {
    "limit: body": (lambda n: asking(text(n * MB)), 63, 65, "64 MB"),
    "limit: nesting": (nested, 300, 100_000, "nested too deep"),
    "limit: headers": (lambda n: asking()._replace(headers={"x-session-id": "a" * n}), 500_000, MB, "512 KB"),
    "limit: stop sequences": (lambda n: asking(stop_sequences=["a"] * n), 100, 101, "<= 100"),
    "limit: one stop sequence": (lambda n: asking(stop_sequences=["a" * n]), 1000, 1001, "<= 1000"),
    "limit: schema levels": (lambda n: with_schemas(doubling(n)), 11, 40, "$ref"),
    "limit: schema text": (lambda n: with_schemas(doubling(11, "a" * n)), 100, MB, "$ref"),
    "limit: schemas together": (lambda n: with_schemas(doubling(11), n), 2, 2000, "$ref"),
    "limit: whole reply": (lambda n: whole_reply(n * MB), 63, 65, "64 MB"),
    "limit: one event": (lambda n: streaming([delta(content=text(n * MB))]), 63, 65, "64 MB"),
    "limit: stream": (long_stream, 250, 260, "256 MB"),
    "limit: peer's message": (lambda n: message(text(n)), MB - 1000, MB + 1000, "1 MiB"),
    "limit: peer's nesting": (lambda n: message(json.loads("[" * n + "]" * n)), 100, 101, "100 levels"),
    "limit: note": (note, 256 << 10, 257 << 10, "256 KiB"),
    "limit: query": (lambda n: Operation("memory.search", {"query": "a" * n}), 1000, 1001, "1000 characters"),
    "limit: settings file": (lambda n: configured("#" * n), MB - 100, MB, "1 MB"),
    "limit: settings values": (aliased, 13, 35, "50000 values"),
    "limit: policy patterns": (with_patterns, 200, 201, "200 patterns"),
    "limit: file to scan": (lambda n: scanned(n * 10**6), 255, 257, "256 MB"),
}
