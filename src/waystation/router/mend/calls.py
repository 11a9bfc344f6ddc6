"""A model's tool call, checked and given back the name, kind and id that its client needs."""

import json

from msgspec.structs import replace

from waystation.conversation.failure import Failure
from waystation.conversation.request import Request, ToolCall
from waystation.dialects.wire import decode, dumps, new_id
from waystation.router.fit.history import SAFE_CALL_ID
from waystation.router.fit.tools import Toolbox

# A shorter id is a counter, which will come again in another conversation or after a compaction.
SHORTEST_KEPT_ID = 16


class Calls:
    def __init__(self, request: Request, tools: Toolbox) -> None:
        self._tools = tools
        self._ids = {p.id for message in request.messages for p in message.parts if type(p) is ToolCall}

    def for_client(self, call: ToolCall) -> ToolCall | None:
        """None if the arguments are cut off. They are never closed, as that would write half a file."""
        if not call.name:
            raise Failure("server", "The model made a tool call with no name.")
        kept = (
            len(call.id) >= SHORTEST_KEPT_ID and call.id not in self._ids and SAFE_CALL_ID.fullmatch(call.id)
        )
        call_id = call.id if kept else new_id("call_")
        self._ids.add(call_id)
        tool = None if self._tools.native else self._tools.by_name.get(call.name)
        if call.kind == "custom" and (self._tools.native or (tool and tool.kind == "custom")):
            arguments: str | None = call.arguments
        elif tool and tool.kind == "custom":
            arguments = _raw_input(call)
        else:
            arguments = _checked(call)
        if arguments is None:
            return None
        if tool is None:
            return ToolCall(call_id, call.name, arguments, call.kind, call.namespace, call.wire)
        wire = call.wire if tool.kind == "function" else None
        return ToolCall(call_id, tool.name, arguments, tool.kind, tool.namespace, wire)


def _checked(call: ToolCall) -> str | None:
    text = call.arguments.strip()
    if text.startswith("{}{"):  # the server opened the call with empty arguments, and then sent the real ones
        text = text[2:]
    if text in ("", "null"):
        return "{}"
    try:
        value = decode(text)
    except (ValueError, RecursionError):
        try:
            value = json.loads(text, strict=False)  # a raw line break in a string has only one meaning
            text = dumps(value)
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or len(text) - error.pos < len("\\u0000"):
                return None
            value = None
        except (ValueError, RecursionError):  # half a character, an endless number or endless nesting
            value = None
    if isinstance(value, str) and value.startswith("{"):  # encoded twice
        return _checked(replace(call, arguments=value))
    if not isinstance(value, dict):
        raise Failure("server", f"The model's arguments for {call.name} were not a JSON object.")
    return text


def _raw_input(call: ToolCall) -> str | None:
    if not call.arguments.lstrip().startswith("{"):
        return call.arguments  # the model wrote the raw text itself
    if (arguments := _checked(call)) is None:
        return None
    values = decode(arguments)
    raw = values.get("input", next(iter(values.values())) if len(values) == 1 else None)
    return raw if isinstance(raw, str) else arguments
