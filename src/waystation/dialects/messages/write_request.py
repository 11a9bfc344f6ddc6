"""A neutral request, already fitted to the model, to a Messages body."""

from typing import Self

from waystation.catalog.model import Model
from waystation.conversation.memo import Fold, fold, reused
from waystation.conversation.request import (
    Json,
    Media,
    Message,
    Native,
    Part,
    Reasoning,
    Request,
    SettingsChange,
    Text,
    Tool,
    ToolCall,
    ToolResult,
    ToolsLoaded,
    is_system_text,
)
from waystation.dialects.caching import automatic_marker
from waystation.dialects.messages.read_request import REWRITTEN
from waystation.dialects.messages.thinking import with_thinking
from waystation.dialects.wire import decode, merged, opaque, put, without

DEFAULT_MAX_TOKENS = 8192  # the field is required here, and optional in the other dialects


def write_request(request: Request, model: Model, notes: list[str]) -> Json:
    same = request.dialect == "messages"
    body = {"model": request.model, **(without(request.wire, REWRITTEN) if same else {})}
    body["max_tokens"] = request.max_tokens or min(model.max_output or DEFAULT_MAX_TOKENS, 32_000)
    if request.warms_cache and (same or (model.native_tools and not (request.stream or request.output))):
        body["max_tokens"] = 0
    first = next((n for n, m in enumerate(request.messages) if not is_system_text(m)), len(request.messages))
    system = [block for message in request.messages[:first] for block in _blocks(message.parts, same)]
    _, history = fold(request.memo, _History(same), same, request.messages[first:], request.recent)
    if request.temperature and request.temperature > 1:
        notes.append("lowered temperature to 1")
    put(
        body,
        system=system or None,
        tools=_tools(request, same, model) or None,
        tool_choice=_tool_choice(request),
        messages=history.finished(),
        temperature=request.temperature and min(request.temperature, 1),
        top_p=request.top_p,
        stop_sequences=request.stop or None,
        stream=request.stream or None,
    )
    if not same and model.auto_cache:
        body |= automatic_marker(request, same)
    if request.output is None:
        body = _without_output_format(body)
    elif not (same and model.schema_bounds):
        form = {"type": "json_schema", "schema": request.output.schema}
        body = merged(_without_output_format(body), {"output_config": {"format": form}})
    if same and request.effort and request.updates.get("effort") == request.effort:
        body = merged(body, {"output_config": {"effort": request.effort}})
    return with_thinking(body, request, model, notes)


def _without_output_format(body: Json) -> Json:
    body.pop("output_format", None)
    if config := without(body.pop("output_config", None) or {}, ["format"]):
        body["output_config"] = config
    return body


class _History(Fold[Message]):
    """System text may stand only after a user turn, and before an assistant turn or the end.

    So it waits for that place. A system message that only changes settings may stand anywhere.
    """

    def __init__(self, same: bool) -> None:
        self._same = same
        self._written: list[Json] = []
        self._waiting: list[Json] = []

    def fork(self) -> Self:
        forked = super().fork()
        for turns, start in ((forked._written, -1), (forked._waiting, 0)):  # these may yet be extended
            turns[start:] = [turn | {"content": [*turn["content"]]} for turn in turns[start:]]
        return forked

    def add(self, items: list[Message]) -> None:
        same, written, waiting = self._same, self._written, self._waiting
        for message in items:
            role = "user" if message.role == "tool" else message.role
            kept = (same and message.wire) or {}
            if role == "system":
                turn = _system_turn(message, kept, same)
                if turn["content"] or (waiting and "output_config" in turn):
                    waiting.append(turn)
                elif "output_config" in turn:
                    written.append(turn)
                continue
            blocks = _blocks(message.parts, same)
            if waiting and blocks and role == "assistant":
                _place(waiting, written)
            if written and written[-1]["role"] == role:
                written[-1]["content"] += blocks
            elif blocks:
                written.append({**kept, "role": role, "content": blocks})
            elif role == "user":  # without it, the model would go on with its own last answer
                written.append(_blank_turn())

    def finished(self) -> list[Json]:
        _place(self._waiting, self._written)
        return self._written or [_blank_turn()]


def _system_turn(message: Message, kept: Json, same: bool) -> Json:
    turn = {**kept, "role": "system"}
    for part in message.parts:
        turn |= part.wire if type(part) is SettingsChange else {}
    return turn | {"content": _blocks([p for p in message.parts if type(p) is not SettingsChange], same)}


def _place(waiting: list[Json], written: list[Json]) -> None:
    """Move the system messages that wait to the end of `written`."""
    if waiting and next((t["role"] for t in reversed(written) if t["role"] != "system"), "") != "user":
        written.append(_blank_turn())
    for turn in waiting:
        if written[-1].keys() == turn.keys() == {"role", "content"} and written[-1]["role"] == "system":
            written[-1]["content"] += turn["content"]
        else:
            written.append(turn)
    waiting.clear()


def _blank_turn() -> Json:
    return {"role": "user", "content": [{"type": "text", "text": "(empty)"}]}


def _blocks(parts: list[Part], same: bool) -> list[Json]:
    return [_block(part, same) for part in parts if not _is_refused(part)]


def _is_refused(part: Part) -> bool:
    """Blank text and thinking with no signature are not accepted."""
    if type(part) is Text:
        return not part.text or part.text.isspace()
    return type(part) is Reasoning and part.dialect != "messages"


def _block(part: Part, same: bool) -> Json:
    if type(part) is Reasoning:
        return _thinking(part)
    assert not isinstance(part, Reasoning)
    kept = (same and part.wire) or {}
    match part:
        case Text():
            return {"type": "text", **kept, "text": part.text}
        case ToolCall():
            arguments = decode(part.arguments)
            return {**kept, "type": "tool_use", "id": part.id, "name": part.name, "input": arguments}
        case ToolResult():
            block = {**kept, "type": "tool_result", "tool_use_id": part.call_id}
            blocks = _blocks(part.parts, same)
            plain = len(blocks) == 1 and blocks[0].keys() == {"type", "text"}
            block["content"] = blocks[0]["text"] if plain else blocks or ""
            put(block, is_error=(part.is_error and "status" not in kept) or None)
            return block
        case Media():
            title = {"title": part.name} if part.name else {}
            return {**kept, "type": part.kind, "source": _source(part.url), **title}
        case Native() | ToolsLoaded() | SettingsChange():
            return part.wire


def _thinking(part: Reasoning) -> Json:
    state = part.state or {}
    if "data" in state:
        return {"type": "redacted_thinking", "data": opaque(state["data"])}
    text = opaque(part.text) if part.issuer else part.text
    return {"type": "thinking", "thinking": text, "signature": opaque(state.get("signature", ""))}


def _source(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "url", "url": opaque(url)}
    head, _, data = url.partition(",")
    return {"type": "base64", "media_type": head[5:].partition(";")[0], "data": opaque(data)}


def _tools(request: Request, same: bool, model: Model) -> list[Json]:
    tools, key = request.tools, (same, model)
    return reused(request.memo, "Messages tools", key, tools, lambda: [_tool(t, same, model) for t in tools])


def _tool(tool: Tool, same: bool, model: Model) -> Json:
    written = dict((same and tool.wire) or {})
    if tool.kind == "hosted":
        return written
    if not model.native_tools:
        written.pop("defer_loading", None)
    put(written, name=tool.name, description=tool.description or None, input_schema=tool.schema)
    return written


def _tool_choice(request: Request) -> Json | None:
    choice = request.tool_choice
    if not request.tools or (choice is None and request.parallel_calls is not False):
        return None
    mode = choice.mode if choice else "auto"
    own = request.wire.get("tool_choice") if request.dialect == "messages" else None
    written = without(own or {}, ("name", "disable_parallel_tool_use"))
    written["type"] = {"required": "any", "named": "tool"}.get(mode, mode)
    put(written, name=choice.name or None if choice else None)
    if request.parallel_calls is False and mode != "none":
        written["disable_parallel_tool_use"] = True
    return written
