"""A client's Chat Completions request, to the neutral form."""

from waystation.conversation.memo import Memo, reused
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
from waystation.dialects.history import HistoryReader, read_history
from waystation.dialects.unmapped import Mapped
from waystation.dialects.wire import (
    CommonFields,
    Filled,
    Positive,
    Stop,
    dumps,
    each,
    fields_named,
    fields_of,
    invalid,
    maybe,
    need,
    stop_sequences,
    unmapped,
)

# The fields that are written anew for every provider.
REWRITTEN = frozenset(
    {"model", "messages", "stream", "stream_options", "tools", "tool_choice", "parallel_tool_calls"}
    | {"functions", "function_call", "max_tokens", "max_completion_tokens", "temperature", "top_p", "stop"}
)
_MAPPED = REWRITTEN | {"reasoning_effort", "response_format", "n", "thinking", "enable_thinking"}
# Where providers keep opaque reasoning state on a message.
STATE_FIELDS = ("reasoning_details", "encrypted_content", "extra_content")
MAPPED = Mapped(
    settings={"thinking": fields_named("type"), "response_format": fields_named("type json_schema")},
    pieces=fields_named("role content type text refusal id index tool_call_id tool_calls function_call")
    | fields_named("reasoning_content reasoning function custom name description parameters arguments")
    | fields_named("format input defer_loading image_url url file file_data file_url filename")
    | {*STATE_FIELDS},
    wrappers=("function", "image_url", "file"),
)


class _Fields(CommonFields, kw_only=True):
    messages: Filled
    n: int | None = None
    stream_options: Json | None = None
    parallel_tool_calls: bool | None = None
    max_completion_tokens: Positive | None = None
    max_tokens: Positive | None = None
    stop: Stop = None
    reasoning_effort: str | None = None
    thinking: Json | None = None
    enable_thinking: bool | None = None
    response_format: Json | None = None
    prompt_cache_key: str | None = None


def read_request(body: Json, memo: Memo | None = None) -> Request:
    fields = fields_of(body, _Fields)
    if (fields.n or 1) != 1:
        raise invalid("`n` above 1 is not supported. Send one request for each answer.")
    thinking, effort = openai.read_effort(fields.reasoning_effort)
    if fields.thinking:
        thinking = fields.thinking.get("type") != "disabled"
    elif fields.enable_thinking is not None:
        thinking = fields.enable_thinking
    functions = each(body, "functions", lambda function: openai.read_tool(function, {}, custom=False))
    history, recent = read_history(_History(), fields.messages, memo)
    tools = reused(memo, "read tools", None, [body.get("tools")], lambda: each(body, "tools", _tool))
    return Request(
        dialect="chat",
        model=fields.model,
        messages=history.messages,
        stream=bool(fields.stream),
        tools=tools + functions,
        tool_choice=openai.read_tool_choice(body.get("tool_choice") or body.get("function_call")),
        parallel_calls=False if functions else fields.parallel_tool_calls,
        max_tokens=fields.max_completion_tokens or fields.max_tokens,
        temperature=fields.temperature,
        top_p=fields.top_p,
        stop=stop_sequences(fields.stop),
        thinking=thinking,
        effort=effort,
        output=openai.read_output_format(fields.response_format),
        wants_search=body.get("web_search_options") is not None,
        single_call=bool(functions),
        conversation=fields.prompt_cache_key or "",
        memo=memo,
        recent=recent,
        wire=body,
        unmapped=unmapped(body, _MAPPED),
    )


class _History(HistoryReader):
    def read(self, item: Json) -> None:
        self.messages.append(_message(item))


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
            if type(image) is str:
                return Media("image", image)
            image = need(part, "image_url", dict)
            return Media("image", need(image, "url", str), "", part, maybe(image, "detail", str))
        case "file":
            return openai.read_file(need(part, "file", dict), part)
    return Native(part)


def _tool(tool: Json) -> Tool:
    kind = maybe(tool, "type", str) or "function"
    if kind in ("function", "custom"):
        return openai.read_tool(need(tool, kind, dict), tool, custom=kind == "custom")
    return Tool(kind, kind="hosted", wire=tool)
