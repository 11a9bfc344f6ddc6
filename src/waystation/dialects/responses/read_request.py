"""A client's Responses request, to the neutral form."""

from msgspec.structs import replace

from waystation.conversation.memo import Memo, reused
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
    ToolKind,
    ToolResult,
    ToolsLoaded,
)
from waystation.dialects import carried, openai
from waystation.dialects.history import HistoryReader, read_history
from waystation.dialects.unmapped import Mapped
from waystation.dialects.wire import (
    CommonFields,
    Filled,
    Positive,
    dumps,
    each,
    fields_named,
    fields_of,
    invalid,
    maybe,
    need,
    unmapped,
)

# The fields that are written anew for every provider.
REWRITTEN = frozenset(
    {"model", "input", "instructions", "stream", "tools", "tool_choice", "parallel_tool_calls"}
    | {"max_output_tokens", "temperature", "top_p"}
)
_MAPPED = REWRITTEN | {"reasoning", "text"}
MAPPED = Mapped(
    settings={"reasoning": fields_named("effort summary"), "text": fields_named("format")},
    pieces=fields_named("type role content id status text call_id name namespace arguments input output")
    | fields_named("description parameters format defer_loading execution tools reasoning")
    | fields_named("image_url file_data file_url filename current_time"),
)
_ToolKey = tuple[str, str]  # namespace and name
_STATEFUL = ("previous_response_id", "conversation", "background", "prompt")
_CIPHERTEXT = "gAAAAA"
_SUMMARY_HEADING = "The conversation so far was replaced by this summary:\n\n"


class _Fields(CommonFields, kw_only=True):
    input: str | Filled
    instructions: str | None = None
    parallel_tool_calls: bool | None = None
    max_output_tokens: Positive | None = None
    reasoning: Json | None = None
    text: Json | None = None
    prompt_cache_key: str | None = None
    prompt_cache_options: Json | None = None


def read_request(body: Json, memo: Memo | None = None) -> Request:
    for field in _STATEFUL:
        if body.get(field):
            raise invalid(
                f"`{field}` is not supported, as nothing is stored. Send the whole history in `input`."
            )
    fields = fields_of(body, _Fields)
    tools = reused(memo, "read tools", None, [body.get("tools")], lambda: each_tool(body))
    history, recent = _History(tools), 0
    if isinstance(fields.input, str):
        history.messages.append(Message("user", [Text(fields.input)]))
    else:
        history, recent = read_history(history, fields.input, memo, (id(tools), tools))
    system = [Message("system", [Text(fields.instructions)])] if fields.instructions else []
    thinking, effort = openai.read_effort(maybe(fields.reasoning or {}, "effort", str))
    warms_cache = (fields.prompt_cache_options or {}).get("prewarm") is True
    # Every provider's reasoning comes back in that field.
    mapped = _MAPPED | {"include"} if body.get("include") == ["reasoning.encrypted_content"] else _MAPPED
    return Request(
        dialect="responses",
        model=fields.model,
        messages=system + history.messages,
        stream=bool(fields.stream),
        tools=list(history.tools.values()),
        tool_choice=openai.read_tool_choice(body.get("tool_choice")),
        parallel_calls=fields.parallel_tool_calls,
        max_tokens=1 if warms_cache else fields.max_output_tokens,
        warms_cache=warms_cache,
        temperature=fields.temperature,
        top_p=fields.top_p,
        thinking=thinking,
        effort=effort,
        output=openai.read_output_format(maybe(fields.text or {}, "format", dict)),
        compact=history.compact,
        updates=history.updates(),
        conversation=fields.prompt_cache_key or "",
        memo=memo,
        recent=recent,
        wire=body,
        unmapped=unmapped(body, mapped),
    )


class _History(HistoryReader):
    """Each item becomes a message of its own. Fitting the history to a model joins them into turns."""

    field = "input"

    def __init__(self, tools: list[Tool]) -> None:
        super().__init__()
        self.tools = {(tool.namespace, tool.name): tool for tool in tools}
        self.compact = False
        self._updates: Json = {}
        self._redefined: dict[_ToolKey, Tool] = {}
        self._removed: set[_ToolKey] = set()
        self._unanswered: dict[str, str] = {}  # the names of the latest calls, by id

    def updates(self) -> Json:
        if not (self._redefined or self._removed):
            return self._updates
        tools = self.tools | self._redefined
        return self._updates | {"tools": [tool for key, tool in tools.items() if key not in self._removed]}

    def read(self, item: Json) -> None:
        kind = maybe(item, "type", str) or "message"
        if kind == "compaction_trigger":
            self.compact = True
        else:
            self.messages.append(self._message(kind, item))

    def _message(self, kind: str, item: Json) -> Message:
        match kind:
            case "message":
                self._unanswered.clear()
                return _plain_message(item)
            case "function_call" | "custom_tool_call":
                call = read_call(item)
                self._unanswered[call.id] = call.name
                return Message("assistant", [call])
            case "function_call_output" | "custom_tool_call_output":
                return self._output(item, "function" if kind == "function_call_output" else "custom")
            case "agent_message":
                parts = _content(item, "content")
                in_the_clear = any(type(part) is Text and part.wire is None for part in parts)
                return Message("user", parts, None if in_the_clear else item)
            case "current_time_reminder":
                return Message("user", [Text(f"The time is {need(item, 'current_time', str)}.")], item)
            case "configuration_update":
                self._update(item)
                return Message("system", [SettingsChange(item)], item)
            case "reasoning":
                return Message("assistant", [_reasoning(item)])
            case "tool_search_call" if item.get("call_id"):
                return Message("assistant", [read_call(item)])
            case "tool_search_output" if item.get("call_id"):
                found = ToolResult(need(item, "call_id", str), [self._load(item)], kind="search", wire=item)
                return Message("tool", [found])
            case "additional_tools":
                return Message("system", [replace(self._load(item), names=())], item)
            case "compaction" | "compaction_summary":
                if ours := carried.unpack(need(item, "encrypted_content", str)):
                    return Message("user", [Text(_SUMMARY_HEADING + ours.text)])
                return Message("user", [Native(item, standalone=True)])
            case "item_reference":
                raise invalid(
                    "`item_reference` is not supported, as nothing is stored. Send the item itself."
                )
        return Message("assistant" if kind.endswith("_call") else "user", [Native(item, standalone=True)])

    def _output(self, item: Json, kind: ToolKind) -> Message:
        """One with no `call_id` answers the call that is open. Codex also delivers a task's message so."""
        call_id, name = maybe(item, "call_id", str), maybe(item, "name", str)
        output = item.get("output")
        parts: list[Part] = [Text(dumps(output))] if type(output) is dict else _content(item, "output")
        if not call_id and self._unanswered:
            first, called = next(iter(self._unanswered.items()))
            call_id = first if name in (None, called) else None
        if not call_id:
            return Message(
                "user", [Text(f"Output of the tool {name}:" if name else "Tool output:"), *parts], item
            )
        self._unanswered.pop(call_id, None)
        return Message("tool", [ToolResult(call_id, parts, kind=kind, wire=item)])

    def _update(self, item: Json) -> None:
        if effort := maybe(maybe(item, "reasoning", dict) or {}, "effort", str):
            self._updates["thinking"], self._updates["effort"] = openai.read_effort(effort)
        if form := maybe(maybe(item, "text", dict) or {}, "format", dict):
            self._updates["output"] = openai.read_output_format(form)
        change = maybe(item, "tools", dict) or {}
        if change.get("replace") is not None:
            self._removed = {*self.tools, *self._redefined}
        for keys in each(change, "remove", self._referred):
            self._removed.update(keys)
        each(change, "replace", self._restore)
        each(change, "add", self._restore)

    def _restore(self, entry: Json) -> None:
        if definition := maybe(entry, "definition", dict):
            defined = {(tool.namespace, tool.name): tool for tool in _tools(definition)}
            self._redefined |= defined
            self._removed.difference_update(defined)
        else:
            self._removed.difference_update(self._referred(need(entry, "reference", dict)))

    def _referred(self, reference: Json) -> list[_ToolKey]:
        kind = need(reference, "type", str)
        if kind == "namespace":
            return [key for key in (*self.tools, *self._redefined) if key[0] == reference.get("name")]
        if kind in ("function", "custom"):
            return [(maybe(reference, "namespace", str) or "", need(reference, "name", str))]
        return [(maybe(reference, "server_label", str) or "", kind)]

    def _load(self, item: Json) -> ToolsLoaded:
        tools = each_tool(item)
        for tool in tools:
            self.tools.setdefault((tool.namespace, tool.name), replace(tool, deferred=False))
        return ToolsLoaded(tuple((tool.namespace, tool.name) for tool in tools), item)


def _plain_message(item: Json) -> Message:
    role = item.get("role")
    if role == "user" or role == "assistant":
        return Message(role, _content(item, "content"), item)
    if role == "developer" or role == "system":
        return Message("system", _content(item, "content"), item)
    raise invalid("`role` must be `user`, `assistant`, `developer` or `system`.")


def _content(source: Json, key: str) -> list[Part]:
    content = source.get(key)
    return [Text(content)] if type(content) is str else each(source, key, lambda part: _part(part, source))


def _part(part: Json, item: Json) -> Part:
    match need(part, "type", str):
        case "input_text" | "text" | "output_text":
            # An assistant's items are joined into one turn, so each text keeps its own item.
            return Text(need(part, "text", str), item if item.get("role") == "assistant" else part)
        case "refusal":
            return Text(need(part, "refusal", str))
        # Codex puts a subagent's task here, and only OpenAI's own models have encrypted it.
        case "encrypted_content" if not need(part, "encrypted_content", str).startswith(_CIPHERTEXT):
            return Text(part["encrypted_content"])
        case "input_image" if part.get("image_url"):
            return Media("image", need(part, "image_url", str), "", part, maybe(part, "detail", str))
        case "input_file":
            return openai.read_file(part, part)
    return Native(part)


def read_call(item: Json) -> ToolCall:
    call_id = maybe(item, "call_id", str) or ""
    if item["type"] == "tool_search_call":
        return ToolCall(call_id, "tool_search", dumps(item.get("arguments") or {}), "search", wire=item)
    name, namespace = need(item, "name", str), maybe(item, "namespace", str) or ""
    if item["type"] == "custom_tool_call":
        return ToolCall(call_id, name, need(item, "input", str), "custom", namespace, item)
    arguments = item.get("arguments") or ""
    text = arguments if type(arguments) is str else dumps(arguments)
    return ToolCall(call_id, name, text, "function", namespace, item)


def _reasoning(item: Json) -> Reasoning:
    ours = carried.unpack(maybe(item, "encrypted_content", str) or "")
    return ours or Reasoning(reasoning_text(item), item, "responses")


def reasoning_text(item: Json) -> str:
    field = "content" if item.get("content") else "summary"
    return "\n\n".join(each(item, field, lambda part: need(part, "text", str)))


def each_tool(source: Json) -> list[Tool]:
    return [tool for tools in each(source, "tools", _tools) for tool in tools]


def _tools(tool: Json) -> list[Tool]:
    kind = need(tool, "type", str)
    if kind in ("function", "custom"):
        return [openai.read_tool(tool, tool, custom=kind == "custom")]
    if kind == "namespace":
        return [replace(inner, namespace=need(tool, "name", str)) for inner in each_tool(tool)]
    if kind == "tool_search" and tool.get("execution") == "client":
        description, schema = maybe(tool, "description", str) or "", maybe(tool, "parameters", dict)
        return [Tool(kind, description, schema, "search", wire=tool)]
    return [Tool(kind, kind="hosted", namespace=maybe(tool, "server_label", str) or "", wire=tool)]
