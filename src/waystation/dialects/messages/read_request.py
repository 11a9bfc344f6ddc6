"""A client's Messages request, to the neutral form."""

from waystation.conversation.request import (
    Json,
    Media,
    Message,
    Native,
    OutputFormat,
    Part,
    Reasoning,
    Request,
    Text,
    Tool,
    ToolCall,
    ToolChoice,
    ToolResult,
    ToolsLoaded,
    text_of,
)
from waystation.dialects import carried
from waystation.dialects.wire import dumps, each, invalid, maybe, need, number, positive, stop_sequences

# The fields that are written anew for every provider.
REWRITTEN = frozenset(
    {"model", "messages", "system", "stream", "tools", "tool_choice"}
    | {"max_tokens", "temperature", "top_p", "stop_sequences"}
)
_MAPPED = REWRITTEN | {"thinking", "output_config", "output_format"}
_CHOICES = {"auto": ToolChoice("auto"), "none": ToolChoice("none"), "any": ToolChoice("required")}


def read_request(body: Json) -> Request:
    messages = [Message("system", parts)] if (parts := _content(body, "system")) else []
    if not need(body, "messages", list):
        raise invalid("`messages` must hold at least one message.")
    for turn in each(body, "messages", _message):
        messages += turn
    thinking = maybe(body, "thinking", dict) or {}
    budget = maybe(thinking, "budget_tokens", int)
    output = maybe(body, "output_config", dict) or {}
    form = maybe(output, "format", dict) or maybe(body, "output_format", dict)
    choice = maybe(body, "tool_choice", dict)
    return Request(
        dialect="messages",
        model=need(body, "model", str),
        messages=messages,
        stream=bool(maybe(body, "stream", bool)),
        tools=each(body, "tools", _tool),
        tool_choice=_tool_choice(choice) if choice else None,
        parallel_calls=False if choice and choice.get("disable_parallel_tool_use") else None,
        max_tokens=positive(body, "max_tokens"),
        temperature=number(body, "temperature"),
        top_p=number(body, "top_p"),
        stop=stop_sequences(body, "stop_sequences"),
        thinking=thinking.get("type", "disabled") != "disabled",
        effort=maybe(output, "effort", str) or _effort_for(budget),
        output=OutputFormat(maybe(form, "schema", dict)) if form else None,
        wire=body,
        unmapped=tuple([key for key in body if key not in _MAPPED]),
    )


def _effort_for(budget: int | None) -> str | None:
    if budget is None:
        return None
    return "low" if budget <= 4096 else "medium" if budget <= 16384 else "high"


def _message(message: Json) -> list[Message]:
    role = message.get("role")
    if message.get("content") is None:
        raise invalid("`content` must be a string or a list of blocks.")
    parts = _content(message, "content")
    if role == "assistant" or role == "system":
        return [Message(role, parts, message)]
    if role != "user":
        raise invalid("`role` must be `user`, `assistant` or `system`.")
    kinds = set(map(type, parts))
    if ToolResult not in kinds or len(kinds) == 1:
        return [Message("tool" if ToolResult in kinds else "user", parts, message)]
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
            arguments = dumps(block.get("input") or {})
            return ToolCall(need(block, "id", str), need(block, "name", str), arguments, wire=block)
        case "tool_result":
            parts = _content(block, "content")
            return ToolResult(
                need(block, "tool_use_id", str), parts, block.get("is_error") is True, wire=block
            )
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
        case "search_result":
            found = text_of(_content(block, "content"))
            return Native(block, f"{block.get('title')} ({block.get('source')})\n{found}")
        case "compaction":
            return Native(block, maybe(block, "content", str) or "")
    need(block, "type", str)
    return Native(block)


def _media(block: Json) -> Part:
    source = need(block, "source", dict)
    match source.get("type"):
        case "base64":
            url = f"data:{need(source, 'media_type', str)};base64,{need(source, 'data', str)}"
        case "url":
            url = need(source, "url", str)
        case "text":
            return Native(block, need(source, "data", str))
        case "content":
            return Native(block, text_of(_content(source, "content")))
        case _:
            return Native(block)
    return Media(block["type"], url, maybe(block, "title", str) or "", block)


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
