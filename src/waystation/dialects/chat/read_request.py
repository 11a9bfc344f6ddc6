"""A client's Chat Completions request, to the neutral form."""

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
)
from waystation.dialects import openai
from waystation.dialects.wire import dumps, each, invalid, maybe, need, number, positive, stop_sequences

# The fields that are written anew for every provider.
REWRITTEN = frozenset(
    {"model", "messages", "stream", "stream_options", "tools", "tool_choice", "parallel_tool_calls"}
    | {"functions", "function_call", "max_tokens", "max_completion_tokens", "temperature", "top_p", "stop"}
)
_MAPPED = REWRITTEN | {"reasoning_effort", "response_format", "n", "thinking", "enable_thinking"}
# Where providers keep opaque reasoning state on a message.
STATE_FIELDS = ("reasoning_details", "encrypted_content", "extra_content")


def read_request(body: Json) -> Request:
    if not need(body, "messages", list):
        raise invalid("`messages` must hold at least one message.")
    if (maybe(body, "n", int) or 1) != 1:
        raise invalid("`n` above 1 is not supported. Send one request for each answer.")
    maybe(body, "stream_options", dict)
    thinking, effort = openai.read_effort(maybe(body, "reasoning_effort", str))
    if switch := maybe(body, "thinking", dict):
        thinking = switch.get("type") != "disabled"
    elif body.get("enable_thinking") is not None:
        thinking = need(body, "enable_thinking", bool)
    functions = each(body, "functions", lambda function: openai.read_tool(function, {}, custom=False))
    return Request(
        dialect="chat",
        model=need(body, "model", str),
        messages=each(body, "messages", _message),
        stream=bool(maybe(body, "stream", bool)),
        tools=each(body, "tools", _tool) + functions,
        tool_choice=openai.read_tool_choice(body.get("tool_choice") or body.get("function_call")),
        parallel_calls=False if functions else maybe(body, "parallel_tool_calls", bool),
        max_tokens=positive(body, "max_completion_tokens") or positive(body, "max_tokens"),
        temperature=number(body, "temperature"),
        top_p=number(body, "top_p"),
        stop=stop_sequences(body, "stop"),
        thinking=thinking,
        effort=effort,
        output=openai.read_output_format(maybe(body, "response_format", dict)),
        conversation=maybe(body, "prompt_cache_key", str) or "",
        wire=body,
        unmapped=tuple([key for key in body if key not in _MAPPED]),
    )


def _message(message: Json) -> Message:
    content = message.get("content")
    parts: list[Part] = [Text(content)] if type(content) is str else each(message, "content", _part)
    match message.get("role"):
        case "user":
            return Message("user", parts, message)
        case "assistant":
            return Message("assistant", _assistant(message, parts if content else []), message)
        case "tool":
            return Message("tool", [ToolResult(need(message, "tool_call_id", str), parts, wire=message)])
        case "function":  # the older form has no ids, and pairs by name
            return Message("tool", [ToolResult(need(message, "name", str), parts)])
        case "system" | "developer":
            return Message("system", parts, message)
    raise invalid("`role` must be `system`, `developer`, `user`, `assistant` or `tool`.")


def _assistant(message: Json, parts: list[Part]) -> list[Part]:
    calls = each(message, "tool_calls", _call)
    if function := maybe(message, "function_call", dict):
        calls.append(_call({"id": function.get("name"), "function": function}))
    text = maybe(message, "reasoning_content", str) or maybe(message, "reasoning", str)
    state = {field: message[field] for field in STATE_FIELDS if message.get(field)}
    if any(signed := [(call.wire or {}).get("extra_content") for call in calls]):
        state["calls"] = signed
    if text or state:
        return [Reasoning(text or "", state or None, "chat"), *parts, *calls]
    return [*parts, *calls]


def _call(call: Json) -> ToolCall:
    call_id = maybe(call, "id", str) or ""
    if call.get("type") == "custom":
        custom = need(call, "custom", dict)
        return ToolCall(call_id, need(custom, "name", str), need(custom, "input", str), "custom")
    function = need(call, "function", dict)
    arguments = function.get("arguments") or ""
    text = arguments if type(arguments) is str else dumps(arguments)
    return ToolCall(call_id, need(function, "name", str), text, wire=call)


def _part(part: Json) -> Part:
    match need(part, "type", str):
        case "text":
            return Text(need(part, "text", str), part if len(part) > 2 else None)
        case "refusal":
            return Text(need(part, "refusal", str))
        case "image_url":
            image = part.get("image_url")
            url = image if type(image) is str else need(need(part, "image_url", dict), "url", str)
            return Media("image", url, wire=part if type(image) is dict else None)
        case "file":
            return openai.read_file(need(part, "file", dict), part)
    return Native(part)


def _tool(tool: Json) -> Tool:
    kind = maybe(tool, "type", str) or "function"
    if kind in ("function", "custom"):
        return openai.read_tool(need(tool, kind, dict), tool, custom=kind == "custom")
    return Tool(kind, kind="hosted", wire=tool)
