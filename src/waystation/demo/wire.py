"""A scripted reply as each upstream dialect writes it, whole and as a stream."""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from waystation.demo.script import Json, Reply

SIGNATURE = "signed-by-the-scripted-provider"
_PIECE = 7  # characters to a delta: few enough to split any word that the gateway looks for


class Writer(NamedTuple):
    whole: Callable[[Reply, str], Json]
    events: Callable[[Json], Iterator[Json | str]]  # the stream that adds up to a whole reply


def frame(event: Json | str) -> bytes:
    """One server-sent event, named after its `type` if it has one."""
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE] for start in range(0, len(text), _PIECE)]


def _chat(reply: Reply, model: str) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in reply.calls
        ]
    finish = "length" if reply.cut_short else "tool_calls" if reply.calls else "stop"
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": (reply.input_tokens or 0) + (reply.output_tokens or 0),
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
        },
    }


def _chat_events(whole: Json) -> Iterator[Json | str]:
    head = whole | {"object": "chat.completion.chunk", "usage": None}
    choice = whole["choices"][0]

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    for name in ("reasoning_content", "content"):
        yield from (chunk({name: piece}) for piece in _pieces(choice["message"].get(name) or ""))
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield chunk({"tool_calls": [opening]})
        for piece in _pieces(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    yield head | {"choices": [], "usage": whole["usage"]}
    yield "[DONE]"


def _messages(reply: Reply, model: str) -> Json:
    content: list[Json] = []
    if reply.reasoning:
        content.append({"type": "thinking", "thinking": reply.reasoning, "signature": SIGNATURE})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    for call in reply.calls:
        content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments})
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "max_tokens" if reply.cut_short else "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": (reply.input_tokens or 0) - reply.cached_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "cache_creation_input_tokens": 0,
            "output_tokens": reply.output_tokens,
        },
    }


def _messages_events(whole: Json) -> Iterator[Json | str]:
    opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": whole | opening}
    for index, block in enumerate(whole["content"]):
        empty, deltas = _block_deltas(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": whole["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": whole["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _block_deltas(block: Json) -> tuple[Json, list[Json]]:
    """The fields of a block that start out empty, and the deltas that fill them."""
    kind = block["type"]
    if kind == "tool_use":
        pieces = _pieces(json.dumps(block["input"]))
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    deltas = [{"type": f"{kind}_delta", kind: piece} for piece in _pieces(block[kind])]
    if kind == "text":
        return {"text": ""}, deltas
    return {"thinking": "", "signature": ""}, [*deltas, {"type": "signature_delta", "signature": SIGNATURE}]


def _responses(reply: Reply, model: str) -> Json:
    output: list[Json] = []
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        output.append({"type": "reasoning", "summary": summary, "encrypted_content": SIGNATURE})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "role": "assistant", "content": content})
    for call in reply.calls:
        arguments = json.dumps(call.arguments)
        output.append(
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
        )
    return {
        "id": "resp_scripted",
        "object": "response",
        "created_at": 1,
        "model": model,
        "status": "incomplete" if reply.cut_short else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_short else None,
        "output": [item | {"id": f"item_{n}", "status": "completed"} for n, item in enumerate(output)],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": (reply.input_tokens or 0) + (reply.output_tokens or 0),
        },
    }


def _responses_events(whole: Json) -> Iterator[Json | str]:
    opening: Json = whole | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    events = [("created", {"response": opening})]
    for index, item in enumerate(whole["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        events += [(name, place | fields) for name, fields in _item_events(item)]
    events.append((whole["status"], {"response": whole}))
    for number, (name, fields) in enumerate(events):
        yield {"type": f"response.{name}", "sequence_number": number, **fields}


def _item_events(item: Json) -> Iterator[tuple[str, Json]]:
    if item["type"] == "function_call":
        yield "output_item.added", {"item": item | {"arguments": "", "status": "in_progress"}}
        for piece in _pieces(item["arguments"]):
            yield "function_call_arguments.delta", {"delta": piece}
        yield "function_call_arguments.done", {"arguments": item["arguments"]}
    else:
        parts, part_event, text_event = {
            "message": ("content", "content_part", "output_text"),
            "reasoning": ("summary", "reasoning_summary_part", "reasoning_summary_text"),
        }[item["type"]]
        part, place = item[parts][0], {f"{parts}_index": 0}
        opening = {name: value for name, value in item.items() if name != "encrypted_content"}
        yield "output_item.added", {"item": opening | {parts: [], "status": "in_progress"}}
        yield f"{part_event}.added", place | {"part": part | {"text": ""}}
        yield from ((f"{text_event}.delta", place | {"delta": piece}) for piece in _pieces(part["text"]))
        yield f"{text_event}.done", place | {"text": part["text"]}
        yield f"{part_event}.done", place | {"part": part}
    yield "output_item.done", {"item": item}


WRITERS = {
    "chat": Writer(_chat, _chat_events),
    "messages": Writer(_messages, _messages_events),
    "responses": Writer(_responses, _responses_events),
}
