"""What a script reads and writes: a request in any upstream dialect, and the reply to give.

This shares no code with `dialects/`, so that the tests can use it as a check on them.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    name: str
    arguments: Json = field(default_factory=dict)
    id: str = "call_0"  # some real servers number every call alike, and the gateway has to cope


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    calls: Sequence[Call] = ()
    cut_short: bool = False  # it ran into the output limit
    input_tokens: int | None = None  # cached ones included; counted from the request unless set
    output_tokens: int | None = None
    cached_tokens: int = 0


@dataclass
class Turn:
    """One message. A tool's result is a turn of its own, with the role `tool`."""

    role: str
    text: str = ""
    images: int = 0
    reasoning: str | None = None
    calls: list[Call] = field(default_factory=list)
    answers: str | None = None  # the id of the call that this is the result of


@dataclass
class Request:
    dialect: str  # "chat", "messages" or "responses"
    path: str  # with its query
    headers: Mapping[str, str]
    raw: bytes

    @cached_property
    def body(self) -> Json:
        return dict(json.loads(self.raw))

    @cached_property
    def turns(self) -> list[Turn]:
        return list(_READERS[self.dialect](self.body))

    @property
    def results(self) -> list[str]:
        """The text of every tool result so far."""
        return [turn.text for turn in self.turns if turn.role == "tool"]

    @property
    def text(self) -> str:
        return "\n".join(turn.text for turn in self.turns)

    @property
    def tools(self) -> dict[str, Json]:
        """The schema of each tool on offer, by name."""
        offered = [tool.get("function", tool) for tool in self.body.get("tools", [])]
        return {
            tool.get("name", tool.get("type")): tool.get("parameters") or tool.get("input_schema") or {}
            for tool in offered
        }

    @property
    def max_output(self) -> int | None:
        names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
        return next((self.body[name] for name in names if self.body.get(name)), None)

    @property
    def tokens(self) -> int:
        calls = (call for turn in self.turns for call in turn.calls)
        tools = json.dumps(self.body["tools"]) if self.tools else ""
        return count_tokens(self.text + tools, calls)


def count_tokens(text: str, calls: Iterable[Call]) -> int:
    """The scripted provider's tokeniser: four characters to a token."""
    return (len(text) + sum(len(call.name + json.dumps(call.arguments)) for call in calls)) // 4 + 1


def _read_chat(body: Json) -> Iterator[Turn]:
    for message in body["messages"]:
        turn = _turn(message["role"], message.get("content"), message.get("tool_call_id"))
        turn.reasoning = message.get("reasoning_content")
        for call in message.get("tool_calls") or []:
            function = call["function"]
            turn.calls.append(Call(function["name"], json.loads(function["arguments"]), call["id"]))
        yield turn


def _read_messages(body: Json) -> Iterator[Turn]:
    if body.get("system"):
        yield _turn("system", body["system"])
    for message in body["messages"]:
        blocks = _parts(message["content"])
        turn = _turn(message["role"], blocks)
        for block in blocks:
            if block["type"] == "tool_result":
                yield _turn("tool", block.get("content"), block["tool_use_id"])
            elif block["type"] == "tool_use":
                turn.calls.append(Call(block["name"], block["input"], block["id"]))
            elif block["type"] == "thinking":
                turn.reasoning = block["thinking"]
        if any(block["type"] != "tool_result" for block in blocks):
            yield turn


def _read_responses(body: Json) -> Iterator[Turn]:
    turns = [_turn("system", body["instructions"])] if body.get("instructions") else []
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    for item in items:
        kind = item.get("type", "message")
        if kind.endswith("_output"):
            turns.append(_turn("tool", item.get("output"), item["call_id"]))
        elif kind == "message" and item["role"] != "assistant":
            turns.append(_turn(item["role"], item["content"]))
        else:
            if not turns or turns[-1].role != "assistant":
                turns.append(Turn("assistant"))
            _add_output_item(turns[-1], kind, item)
    yield from turns


def _add_output_item(turn: Turn, kind: str, item: Json) -> None:
    if kind == "message":
        turn.text += _text(item["content"])
    elif kind == "reasoning":
        turn.reasoning = _text(item.get("summary")) or _text(item.get("content"))
    elif kind.endswith("_call"):
        arguments = json.loads(item["arguments"]) if kind == "function_call" else {"input": item.get("input")}
        turn.calls.append(Call(item.get("name", kind), arguments, item["call_id"]))


def _turn(role: str, content: Any, answers: str | None = None) -> Turn:
    images = sum("image" in part["type"] for part in _parts(content))
    return Turn(role, _text(content), images, answers=answers)


def _text(content: Any) -> str:
    return "\n".join(part["text"] for part in _parts(content) if "text" in part)


def _parts(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


_READERS = {"chat": _read_chat, "messages": _read_messages, "responses": _read_responses}
