"""A neutral request, already fitted to the model, to a Responses body."""

import re
from collections.abc import Iterator

from waystation.catalog.model import Model, Thinking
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
    leading_system,
    text_of,
)
from waystation.dialects import openai
from waystation.dialects.caching import automatic_marker
from waystation.dialects.responses.read_request import REWRITTEN
from waystation.dialects.thinking import switched
from waystation.dialects.wire import decode, merged, opaque, put, without

LEAST_OUTPUT = 16
SHARED_WITH_CHAT = (
    *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
    *("service_tier", "store", "metadata", "moderation", "user", "safety_identifier"),
)
_ID_FORMS = {
    kind: re.compile(rf"{prefix}[\w-]{{1,60}}", re.ASCII)
    for kind, prefix in (("message", "msg"), ("function_call", "fc"), ("custom_tool_call", "ctc"))
}
_UNENCRYPTED = "dropped reasoning that has no encrypted content, which this model would refuse"
_STANDARD_THINKING = Thinking(
    on={"reasoning": {"summary": "auto"}},
    off={},
    efforts=("low", "medium", "high"),
    effort_field="reasoning.effort",
)


def write_request(request: Request, model: Model, notes: list[str]) -> Json:
    same = request.dialect == "responses"
    stateless = {"store": False, "include": ["reasoning.encrypted_content"]}
    body = {"model": request.model, **(without(request.wire, REWRITTEN) if same else stateless)}
    if request.dialect == "chat":
        put(body, **{field: request.wire.get(field) for field in SHARED_WITH_CHAT})
        body |= {"text": {"verbosity": verbosity}} if (verbosity := request.wire.get("verbosity")) else {}
    if model.auto_cache:
        body |= automatic_marker(request, same)
    native, messages = same and model.native_tools, request.messages
    # The leading system text that did not come as items of this dialect.
    first = next((n for n, m in enumerate(messages) if m.role != "system" or (same and m.wire)), 0)
    put(body, instructions=text_of([part for m in messages[:first] for part in m.parts]) or None)
    if request.tools:
        body |= _tools(request, same, native)
    form, start = (same, native, body.get("store") is not False), max(first, leading_system(messages))
    opening = _History(*form)
    opening.add(messages[first:start])
    _, history = fold(request.memo, _History(*form), form, messages[start:], request.recent)
    body["input"] = opening.written + history.written
    notes += [_UNENCRYPTED] if history.dropped_reasoning and _UNENCRYPTED not in notes else []
    put(
        body,
        max_output_tokens=request.max_tokens and max(request.max_tokens, LEAST_OUTPUT),
        temperature=request.temperature,
        top_p=request.top_p,
        stream=request.stream or None,
    )
    if request.warms_cache and model.native_tools:
        body = merged(without(body, ["max_output_tokens"]), {"prompt_cache_options": {"prewarm": True}})
    if same and request.effort and request.updates.get("effort") == request.effort:
        body = merged(body, {"reasoning": {"effort": request.effort}})
    text = dict(body.pop("text", None) or {})
    if request.output is None:
        text.pop("format", None)
    elif request.output.schema is None:
        text["format"] = {"type": "json_object"}
    elif not same or request.updates.get("output") is request.output:
        text["format"] = {"type": "json_schema", "strict": False, **openai.write_schema(request.output)}
    else:
        text["format"] = text["format"] | {"schema": request.output.schema}
    put(body, text=text or None)
    return switched(body, request, model.thinking or (None if same else _STANDARD_THINKING), notes)


class _History(Fold[Message]):
    def __init__(self, same: bool, native: bool, stored: bool) -> None:
        self.written: list[Json] = []
        self.dropped_reasoning = False
        self._same, self._native, self._stored = same, native, stored

    def add(self, items: list[Message]) -> None:
        written = [item for message in items for item in _items(message, self._same, self._native)]
        self.written += self._as_its_vendor_checks(written) if self._native else written

    def _as_its_vendor_checks(self, items: list[Json]) -> Iterator[Json]:
        """A history that began at another provider has ids and reasoning which OpenAI refuses."""
        for item in items:
            kind, item_id = item.get("type"), item.get("id")
            if kind == "reasoning" and not (self._stored or item.get("encrypted_content")):
                self.dropped_reasoning = True
            elif type(item_id) is str and kind in _ID_FORMS and not _ID_FORMS[kind].fullmatch(item_id):
                yield without(item, ["id"])
            else:
                yield item


def _tools(request: Request, same: bool, native: bool) -> Json:
    fields: Json = {}
    if native:
        put(fields, tools=request.wire.get("tools"))
    else:
        tools = request.tools
        fields["tools"] = reused(
            request.memo, "Responses tools", same, tools, lambda: [_tool(t, same) for t in tools]
        )
    if (choice := request.tool_choice) and not choice.name:
        fields["tool_choice"] = choice.mode
    elif choice:
        as_sent = native or any(tool.kind == "hosted" and tool.name == choice.name for tool in request.tools)
        fields["tool_choice"] = (
            request.wire["tool_choice"] if as_sent else {"type": "function", "name": choice.name}
        )
    put(fields, parallel_tool_calls=request.parallel_calls)
    return fields


def _tool(tool: Tool, same: bool) -> Json:
    kept = (same and tool.wire) or {}
    if tool.kind == "hosted":
        return kept
    # This dialect alone takes a schema as strict unless told otherwise.
    written = {"type": "function", **(without(kept, ["defer_loading"]) if kept else {"strict": tool.strict})}
    put(written, name=tool.name, description=tool.description or None, parameters=tool.schema)
    return written


def _items(message: Message, same: bool, native: bool) -> list[Json]:
    kept = (same and message.wire) or {}
    if message.role == "user" and kept.get("type") not in (None, "message"):
        # Such as a tool's output that answers no call. Other vendors know it only as a user's message.
        return [kept] if native else _items(Message("user", message.parts), same, native)
    items: list[Json] = []
    content: list[Json] = []
    for part in message.parts:
        if type(part) is ToolResult:
            items.append(_result(part, same))
        elif type(part) is ToolCall:
            items.append(call_item(part, (same and part.wire) or {}))
        elif type(part) is Reasoning:
            items += [_reasoning(part)] if part.dialect == "responses" and part.state else []
        elif isinstance(part, ToolsLoaded | SettingsChange) or (type(part) is Native and part.standalone):
            items.append(part.wire)
        elif type(part) is Text and message.role == "assistant":
            output = [{"type": "output_text", "text": part.text, "annotations": []}]
            item = (same and part.wire) or {}
            if items and item.get("id") and item["id"] == items[-1].get("id"):
                # An id may stand only once.
                items[-1] = items[-1] | {"content": [*items[-1].get("content", []), *output]}
            else:
                items.append({**item, "type": "message", "role": "assistant", "content": output})
        else:
            content.append(_content(part, same))
    if content:
        role = kept.get("role", "system") if message.role == "system" else message.role
        items.append({**kept, "type": "message", "role": role, "content": content})
    return items


def _reasoning(part: Reasoning) -> Json:
    item = without(part.state or {}, ["status"])
    return {key: opaque(value) for key, value in item.items()} if part.issuer else item


def call_item(call: ToolCall, kept: Json) -> Json:
    item = {**without(kept, ["namespace"]), "call_id": call.id}
    if call.kind == "search":
        return {
            **item,
            "type": "tool_search_call",
            "execution": "client",
            "arguments": decode(call.arguments),
        }
    put(item, name=call.name, namespace=call.namespace or None)
    if call.kind == "custom":
        return {**item, "type": "custom_tool_call", "input": call.arguments}
    return {**item, "type": "function_call", "arguments": call.arguments}


def _result(result: ToolResult, same: bool) -> Json:
    item = {**((same and result.wire) or {}), "call_id": result.call_id}
    if result.kind == "search":
        return item
    plain = all(type(part) is Text for part in result.parts)
    item["type"] = "custom_tool_call_output" if result.kind == "custom" else "function_call_output"
    item["output"] = text_of(result.parts) if plain else [_content(part, same) for part in result.parts]
    return item


def _content(part: Part, same: bool) -> Json:
    assert isinstance(part, Text | Media | Native)
    kept = (same and part.wire) or {}
    match part:
        case Text():
            return {**kept, "type": "input_text", "text": part.text}
        case Media(kind="image"):
            detail = part.detail or "auto"
            return {"detail": detail, **kept, "type": "input_image", "image_url": opaque(part.url)}
        case Media() if part.url.startswith("data:"):
            name = part.name or "document.pdf"
            return {**kept, "type": "input_file", "filename": name, "file_data": opaque(part.url)}
        case Media():
            return {**kept, "type": "input_file", "file_url": opaque(part.url)}
    return kept
