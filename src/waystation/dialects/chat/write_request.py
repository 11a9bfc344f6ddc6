"""A neutral request, already fitted to the model, to a Chat Completions body."""

from msgspec.structs import replace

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
    Text,
    Tool,
    ToolCall,
    ToolResult,
    leading_system,
    text_of,
)
from waystation.dialects import openai
from waystation.dialects.caching import MARKER, automatic_marker
from waystation.dialects.chat.read_request import REWRITTEN, STATE_FIELDS
from waystation.dialects.thinking import FILLER, switched
from waystation.dialects.wire import opaque, put, without

MAX_STOPS = 4  # the gateway enforces them all in any case
_DETAILS: dict[str | None, str] = {"low": "low", "high": "high", "original": "high"}
_REWRITTEN_IN_MESSAGE = frozenset(
    {"tool_calls", "function_call", "reasoning_content", "reasoning", *STATE_FIELDS}
    | {"refusal", "annotations", "audio", "parsed"}  # what an SDK echoes from a reply
)


def write_request(request: Request, model: Model, notes: list[str]) -> Json:
    same = request.dialect == "chat"
    body = {"model": request.model, **(without(request.wire, REWRITTEN) if same else {})}
    messages, first = request.messages, leading_system(request.messages)
    _, history = fold(request.memo, _History(model, same), (model, same), messages[first:], request.recent)
    body["messages"] = _History(model, same).system_prompt(messages[:first]) + history.written
    if model.auto_cache:
        body |= automatic_marker(request, same)
    if request.tools:
        body |= _tools(request, model, same)
    if request.max_tokens:
        body[model.max_tokens_field] = request.max_tokens
    put(body, temperature=request.temperature, top_p=request.top_p, stop=request.stop[:MAX_STOPS] or None)
    if request.stream:
        body["stream"] = True
        body["stream_options"] = {"include_usage": True}
    if request.output is None:
        body.pop("response_format", None)
    elif request.output.schema is None:
        body["response_format"] = {"type": "json_object"}
    else:
        kept = (same and body["response_format"].get("json_schema")) or {}
        spec = kept | openai.write_schema(request.output)
        body["response_format"] = {"type": "json_schema", "json_schema": spec}
    return switched(body, request, model.thinking, notes)


def _tools(request: Request, model: Model, same: bool) -> Json:
    offered = request.tools
    tools = reused(request.memo, "Chat tools", same, offered, lambda: [_tool(t, same) for t in offered])
    choice = request.tool_choice
    fields: Json
    if model.tool_format == "function_call":
        fields = {"functions": [tool["function"] for tool in tools if "function" in tool]}
        if choice and choice.mode != "required":
            fields["function_call"] = {"name": choice.name} if choice.name else choice.mode
        return fields
    fields = {"tools": tools}
    if choice:
        named = {"type": "function", "function": {"name": choice.name}}
        fields["tool_choice"] = named if choice.name else choice.mode
    put(fields, parallel_tool_calls=request.parallel_calls)
    return fields


def _tool(tool: Tool, same: bool) -> Json:
    kept = (same and tool.wire) or {}
    if tool.kind == "hosted":
        return kept
    function = {**kept.get("function", {}), "name": tool.name}
    put(function, description=tool.description or None, parameters=tool.schema)
    if tool.strict:
        function["strict"] = True
    return {**kept, "type": "function", "function": function}


class _History(Fold[Message]):
    def __init__(self, model: Model, same: bool) -> None:
        self._model = model
        self._same = same
        self.written: list[Json] = []
        self._calls: list[ToolCall] = []  # of the latest assistant message
        # Once a model has shown reasoning it may insist on it. Earlier turns stay as they were sent.
        self._needs_reasoning = model.reasoning_replay == "required"

    def system_prompt(self, messages: list[Message]) -> list[Json]:
        parts = [part for message in messages for part in message.parts]
        return [self._add(messages[0], "system", self._system(parts))] if messages else []

    def add(self, items: list[Message]) -> None:
        for message in items:
            if message.role == "tool":
                self._results(message.parts)
            elif message.role == "assistant":
                self._assistant(message)
            elif message.role == "user":
                self._add(message, "user", self._content(message.parts))
            else:
                self._add(message, "system", self._flat(message.parts))

    def _system(self, parts: list[Part]) -> str | list[Json]:
        """With its last cache marker, by which other conversations share the cost of the system prompt."""
        marked = [part for part in parts if type(part) is Text and part.wire and MARKER in part.wire]
        if self._same or not (marked and self._model.auto_cache):
            return self._flat(parts)
        last = marked[-1]
        marker = {MARKER: (last.wire or {})[MARKER]}
        return [self._part(part) | (marker if part is last else {}) for part in parts if type(part) is Text]

    def _assistant(self, message: Message) -> None:
        spoken: list[Part] = []
        reasoning: list[Reasoning] = []
        self._calls = []
        for part in message.parts:
            if type(part) is ToolCall:
                self._calls.append(part)
            elif type(part) is Text:
                spoken.append(part)
            elif type(part) is Reasoning:
                reasoning.append(part)
        text = self._flat(spoken)
        if not text and not self._calls:
            return
        written = self._add(message, "assistant", text or None)
        signatures = self._reasoning(written, reasoning) if reasoning or self._needs_reasoning else []
        calls = list(map(self._call, self._calls))
        for number, signature in enumerate(signatures[: len(calls)]):
            put(calls[number], extra_content=opaque(signature) if signature else None)
        if calls and self._model.tool_format == "function_call":
            written["function_call"] = calls[0]["function"]
        elif calls:
            if not signatures:
                calls[0] |= self._model.unsigned_call
            written["tool_calls"] = calls

    def _reasoning(self, written: Json, reasoning: list[Reasoning]) -> list[Json | None]:
        """Put reasoning on the message, and return the signatures that belong on its calls."""
        field = self._model.reasoning_field
        if not reasoning:
            if self._calls or self._model.reasoning_replay == "required":
                written[field] = FILLER
            return []
        state: Json = {}
        for part in reasoning:
            state |= (part.dialect == "chat" and part.state) or {}
        text = "".join([part.text for part in reasoning])
        if text and self._model.reasoning_replay != "never":
            written[field] = opaque(text) if all(part.issuer for part in reasoning) else text
            self._needs_reasoning = True
        elif self._needs_reasoning:
            written[field] = FILLER
        written |= {key: opaque(state[key]) for key in STATE_FIELDS if key in state}
        if isinstance(ids := state.get("ids"), list) and len(ids) == len(self._calls):
            self._calls = [replace(call, id=own) for call, own in zip(self._calls, ids, strict=True)]
        signatures = state.get("calls")
        return signatures if isinstance(signatures, list) else []

    def _call(self, call: ToolCall) -> Json:
        written = {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        if self._same and call.wire:
            return without(call.wire, ("index", "extra_content")) | written
        return written

    def _results(self, results: list[Part]) -> None:
        for number, result in enumerate(results):
            assert type(result) is ToolResult
            call, content = self._calls[number], self._flat(result.parts)
            if self._model.tool_format == "function_call":
                self.written.append({"role": "function", "name": call.name, "content": content})
            else:
                kept = (self._same and result.wire) or {}
                self.written.append({**kept, "role": "tool", "tool_call_id": call.id, "content": content})

    def _add(self, message: Message, role: str, content: str | list[Json] | None) -> Json:
        written: Json = {"role": role, "content": content}
        if self._same and message.wire:
            written = without(message.wire, _REWRITTEN_IN_MESSAGE) | written
        self.written.append(written)
        return written

    def _flat(self, parts: list[Part]) -> str | list[Json]:
        """One string, which every provider takes, unless that would lose the client's cache markers."""
        if self._same and self._model.content == "parts" and any(type(p) is Text and p.wire for p in parts):
            return [self._part(part) for part in parts]
        return text_of(parts)

    def _content(self, parts: list[Part]) -> str | list[Json]:
        if (len(parts) == 1 and type(parts[0]) is Text) or self._model.content == "text":
            return self._flat(parts)
        return [self._part(part) for part in parts]

    def _part(self, part: Part) -> Json:
        assert isinstance(part, Text | Media | Native)
        kept = (self._same and part.wire) or {}
        match part:
            case Text():
                return {**kept, "type": "text", "text": part.text}
            case Media(kind="image"):
                detail = {"detail": _DETAILS[part.detail]} if part.detail in _DETAILS else {}
                image = {**detail, **kept.get("image_url", {}), "url": opaque(part.url)}
                return {**kept, "type": "image_url", "image_url": image}
            case Media():
                file = {"filename": part.name or "document.pdf", "file_data": opaque(part.url)}
                return {**kept, "type": "file", "file": file}
        audio = kept.get("input_audio")
        return kept if audio is None else {**kept, "input_audio": opaque(audio)}
