"""Reads a reply in any dialect, with none of the product's code."""

import json
from typing import NamedTuple

from support.rig import calls_in, gather_message, text_in


class Got(NamedTuple):
    text: str
    calls: list
    finished: bool  # False if the stream ended in an error event


def read(dialect, stream, body):
    if not stream:
        return _WHOLE[dialect](json.loads(body))
    events = [json.loads(line[6:]) for line in body.split(b"\n") if line.startswith(b"data: {")]
    if dialect == "messages":
        return _message(gather_message(events))
    return _response_events(events) if dialect == "responses" else _chunks(events, body)


def _message(message):
    return Got(text_in(message), [arguments for _, arguments in calls_in(message)], "error" not in message)


def _response(response):
    output = response["output"]
    text = "".join(part["text"] for item in output if item["type"] == "message" for part in item["content"])
    return Got(text, [json.loads(item["arguments"]) for item in output if "call_id" in item], True)


def _response_events(events):
    text = "".join(event["delta"] for event in events if event["type"] == "response.output_text.delta")
    if events[-1]["type"] == "response.failed":
        return Got(text, [], False)
    got = _response(events[-1]["response"])
    assert got.text == text, "the deltas do not add up to the response"
    return got


def _completion(completion):
    message = completion["choices"][0]["message"]
    calls = [json.loads(call["function"]["arguments"]) for call in message.get("tool_calls", [])]
    return Got(message["content"] or "", calls, True)


def _chunks(events, body):
    deltas = [choice["delta"] for event in events for choice in event.get("choices", [])]
    arguments = "".join(
        call["function"]["arguments"] for delta in deltas for call in delta.get("tool_calls", [])
    )
    failed = "error" in events[-1]
    assert failed or body.endswith(b"data: [DONE]\n\n"), "the stream has no end"
    text = "".join(delta.get("content") or "" for delta in deltas)
    return Got(text, [json.loads(arguments)] if arguments else [], not failed)


_WHOLE = {"messages": _message, "responses": _response, "chat": _completion}
