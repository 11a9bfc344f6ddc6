"""Requests and replies that are large in one way each."""

import json
from functools import partial
from typing import NamedTuple

from support.provider import Call, Raw, Reply, delta
from support.rig import IMAGE, PATHS, READ, assistant, body_for, result, tc, use, user
from support.secrets import Maker

from waystation.demo.wire import frame

MB = 1 << 20
SENTENCE = "The train waits at the platform. "


class Job(NamedTuple):
    body: object
    answer: object = Reply("Hello.", input_tokens=1)
    client: str = "messages"
    headers: dict | None = None


def posting(make):
    """A trial's `run`, from a function that makes the `Job` for a size."""

    def run(bench, size):
        job = make(size)
        bench.post(job.body, job.answer, PATHS[job.client], job.headers)

    return run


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

# The job for a size, and the smaller of the two sizes, of which the other is ten times as large.
LARGE_REQUESTS = {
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
}
LARGE_REPLIES = {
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
}
