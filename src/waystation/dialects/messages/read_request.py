"""A client's Messages request, to the neutral form."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from waystation.conversation.memo import Memo, reused
from waystation.conversation.request import (
    Json,
    Media,
    Message,
    Native,
    OutputFormat,
    Part,
    Reasoning,
    Request,
    SettingsChange,
    Text,
    Tool,
    ToolCall,
    ToolChoice,
    ToolResult,
    ToolsLoaded,
    text_of,
)
from waystation.dialects import carried
from waystation.dialects.attachments import document, titled
from waystation.dialects.history import HistoryReader, read_history
from waystation.dialects.messages.thinking import OFF_TYPES
from waystation.dialects.unmapped import Mapped
from waystation.dialects.wire import (
    CommonFields,
    Filled,
    Stop,
    dumps,
    each,
    fields_named,
    fields_of,
    invalid,
    maybe,
    need,
    put,
    stop_sequences,
    unmapped,
    without,
)

# The fields that are written anew for every provider.
REWRITTEN = frozenset(
    {"model", "messages", "system", "stream", "tools", "tool_choice"}
    | {"max_tokens", "temperature", "top_p", "stop_sequences"}
)
_MAPPED = REWRITTEN | {"thinking", "output_config", "output_format"}
MAPPED = Mapped(
    settings={
        "thinking": fields_named("type budget_tokens"),
        "output_config": fields_named("effort format"),
        "tool_choice": fields_named("type name disable_parallel_tool_use"),
    },
    pieces=fields_named("role content type text id name input tool_use_id is_error status source title")
    | fields_named("description input_schema defer_loading tool tool_name output_config"),
)
_CHOICES = {"auto": ToolChoice("auto"), "none": ToolChoice("none"), "any": ToolChoice("required")}


class _Thinking(Struct, gc=False):
    type: Any = "disabled"
    budget_tokens: int | None = None


class _Format(Struct, gc=False):
    schema: Json | None = None


class _Output(Struct, gc=False):
    format: _Format | None = None
    effort: str | None = None


class _Fields(CommonFields, kw_only=True):
    messages: Filled
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    stop_sequences: Stop = None
    tool_choice: Json | None = None
    thinking: _Thinking | None = None
    output_config: _Output | None = None
    output_format: _Format | None = None
    thread: Json | None = None  # a history that the provider keeps
    compaction: Json | None = None


def read_request(body: Json, memo: Memo | None = None) -> Request:
    fields = fields_of(body, _Fields)
    messages = [Message("system", parts)] if (parts := _content(body, "system")) else []
    history, recent = read_history(_History(), fields.messages, memo)
    messages += history.messages
    thinking, output, choice = fields.thinking, fields.output_config, fields.tool_choice
    tools = reused(memo, "read tools", None, [body.get("tools")], lambda: each(body, "tools", _tool))
    form = (output and output.format) or fields.output_format
    return Request(
        dialect="messages",
        model=fields.model,
        messages=messages,
        stream=bool(fields.stream),
        tools=tools,
        tool_choice=_tool_choice(choice) if choice else None,
        parallel_calls=False if choice and choice.get("disable_parallel_tool_use") else None,
        max_tokens=1 if fields.max_tokens == 0 else fields.max_tokens,
        warms_cache=fields.max_tokens == 0,
        temperature=fields.temperature,
        top_p=fields.top_p,
        stop=stop_sequences(fields.stop_sequences),
        thinking=thinking is not None and thinking.type not in OFF_TYPES,
        thinking_implied=thinking is None,
        has_thinking_budget=bool(thinking and thinking.budget_tokens),
        effort=(output and output.effort) or (_effort_for(thinking.budget_tokens) if thinking else None),
        output=OutputFormat(form.schema) if form else None,
        updates=_updates(messages, tools),
        memo=memo,
        recent=recent,
        wire=body,
        unmapped=unmapped(body, _MAPPED),
        vital="thread" if fields.thread else "compaction" if fields.compaction is not None else "",
    )


class _History(HistoryReader):
    def read(self, item: Json) -> None:
        self.messages += _message(item)


def _updates(messages: list[Message], declared: list[Tool]) -> Json:
    """The effort and the tools, as the system messages in the history leave them."""
    updates: Json = {}
    known = {tool.name: tool for tool in declared}
    removed: set[str] = set()
    for part in [part for message in messages if message.role == "system" for part in message.parts]:
        if type(part) is SettingsChange:
            put(updates, effort=maybe(part.wire["output_config"], "effort", str))
        elif type(part) is ToolsLoaded and part.wire["type"] != "tool_reference":
            named = part.wire["tool"]
            if definition := maybe(named, "definition", dict):
                known[need(definition, "name", str)] = _tool(definition)
            removed -= {name for _, name in part.names}
            removed |= set() if part.names else {named["name"]}
            updates["tools"] = None
    if "tools" in updates:
        updates["tools"] = [tool for name, tool in known.items() if name not in removed]
    return updates


def _effort_for(budget: int | None) -> str | None:
    if budget is None:
        return None
    return "low" if budget <= 4096 else "medium" if budget <= 16384 else "high"


def _message(message: Json) -> list[Message]:
    role, content = message.get("role"), message.get("content")
    if role == "system" and (config := maybe(message, "output_config", dict)):
        change = SettingsChange({"output_config": config})
        return [Message("system", [change, *_content(message, "content")], without(message, change.wire))]
    if content is None:
        raise invalid("`content` must be a string or a list of blocks.")
    parts = _content(message, "content")
    if role == "assistant" or role == "system":
        return [Message(role, parts, message)]
    if role != "user":
        raise invalid("`role` must be `user`, `assistant` or `system`.")
    if type(content) is str or ToolResult not in (kinds := set(map(type, parts))):
        return [Message("user", parts, message)]
    if len(kinds) == 1:
        return [Message("tool", parts, message)]
    results: list[Part] = [part for part in parts if type(part) is ToolResult]
    rest: list[Part] = [part for part in parts if type(part) is not ToolResult]
    return [Message("tool", results, message), Message("user", rest, message)]


def _content(source: Json, key: str) -> list[Part]:
    content = source.get(key)
    if type(content) is str:
        return [Text(content)] if content else []
    return each(source, key, _block)


def _block(block: Json) -> Part:
    match block.get("type"):
        case "text":
            return Text(need(block, "text", str), block)
        case "tool_use":
            call_id, name, values = need(block, "id", str), need(block, "name", str), block.get("input") or {}
            return ToolCall(call_id, name, dumps(values), wire=block, checked=type(values) is dict)
        case "tool_result":
            parts = _content(block, "content")
            failed = block.get("is_error") is True or block.get("status") == "failed"
            return ToolResult(need(block, "tool_use_id", str), parts, failed, wire=block)
        case "thinking":
            text, signature = need(block, "thinking", str), maybe(block, "signature", str) or ""
            if ours := carried.unpack(signature):
                return Reasoning(text, ours.state, ours.dialect, ours.issuer)
            return Reasoning(text, {"signature": signature}, "messages")
        case "redacted_thinking":
            return Reasoning("", {"data": need(block, "data", str)}, "messages")
        case "image" | "document":
            return _media(block)
        case "tool_reference":
            return ToolsLoaded((("", need(block, "tool_name", str)),), block)
        case "tool_addition" if need(block, "tool", dict).get("type") == "tool_reference":
            return ToolsLoaded((("", need(block["tool"], "name", str)),), block)
        case "tool_addition" if "name" in (definition := maybe(block["tool"], "definition", dict) or {}):
            return ToolsLoaded((("", need(definition, "name", str)),), block)
        case "tool_removal" if need(block, "tool", dict).get("type") == "tool_reference":
            need(block["tool"], "name", str)
            return ToolsLoaded((), block)
        case "search_result":
            found = text_of(_content(block, "content"))
            return Native(block, f"{block.get('title')} ({block.get('source')})\n{found}")
        case "compaction":
            return Native(block, maybe(block, "content", str) or "")
    need(block, "type", str)
    return Native(block)


def _media(block: Json) -> Part:
    source, title = need(block, "source", dict), maybe(block, "title", str) or ""
    match source.get("type"):
        case "base64":
            url = f"data:{need(source, 'media_type', str)};base64,{need(source, 'data', str)}"
        case "url":
            url = need(source, "url", str)
        case "text":
            return Native(block, titled(title, need(source, "data", str)))
        case "content":
            return Native(block, titled(title, text_of(_content(source, "content"))))
        case _:
            return Native(block)
    if block["type"] == "image":
        return Media("image", url, title, block)
    return document(url, title, block, maybe(block, "context", str) or "")


def _tool(tool: Json) -> Tool:
    if tool.get("type") not in (None, "custom"):
        return Tool(maybe(tool, "name", str) or need(tool, "type", str), kind="hosted", wire=tool)
    return Tool(
        need(tool, "name", str),
        maybe(tool, "description", str) or "",
        maybe(tool, "input_schema", dict),
        deferred=tool.get("defer_loading") is True,
        wire=tool,
    )


def _tool_choice(choice: Json) -> ToolChoice:
    kind = need(choice, "type", str)
    if kind == "tool":
        return ToolChoice("named", need(choice, "name", str))
    if kind not in _CHOICES:
        raise invalid("`tool_choice.type` must be `auto`, `any`, `tool` or `none`.")
    return _CHOICES[kind]
