"""Every kind of tool, offered as the plain function that all models know."""

import hashlib
import re
from functools import lru_cache

from waystation.catalog.model import Model
from waystation.conversation.memo import reused
from waystation.conversation.request import Request, Tool, ToolCall, ToolResult, ToolsLoaded
from waystation.dialects.wire import dumps, invalid
from waystation.router.fit import schemas

_SAFE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_RAW_INPUT = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The tool's whole input, as raw text."}},
    "required": ["input"],
}


class Toolbox:
    """The tools that one model is offered, and the way back from their names to the client's."""

    def __init__(self, tools: list[Tool], model: Model, same_dialect: bool) -> None:
        self.notes: list[str] = []
        self.native = same_dialect and model.native_tools
        self.offered: list[Tool] = []
        self.by_name: dict[str, Tool] = {}
        self.lacks_search = False
        self.names: dict[tuple[str, str], str] = {}
        self._reshape = schemas.Inliner().plain if model.plain_schemas else schemas.with_object_root
        self._takes_bounds = model.schema_bounds
        hosts = same_dialect and model.hosted_tools
        for tool in tools:
            if tool.kind != "hosted":
                self.offered.append(tool if self.native else self._as_function(tool))
                self.by_name[self.offered[-1].name] = tool
            elif hosts and (self.native or not tool.name.startswith("tool_search")):
                self.offered.append(tool)
            else:
                self.notes.append(f"dropped the hosted tool {tool.name}")
                self.lacks_search |= tool.is_web_search
        if model.max_tools and sum(not tool.deferred for tool in self.offered) > model.max_tools:
            raise invalid(
                f"{len(self.offered)} tools are offered, and this model takes at most {model.max_tools}. "
                "Turn off some MCP servers, or defer their tools."
            )

    def name_of(self, namespace: str, name: str) -> str:
        return name if self.native else self.names.get((namespace, name)) or _flat_name(namespace, name)

    def as_called(self, call: ToolCall, call_id: str, arguments: str) -> ToolCall:
        """A past call, as this model would have made it."""
        if self.native:
            return ToolCall(call_id, call.name, arguments, call.kind, call.namespace, call.wire)
        name = self.name_of(call.namespace, call.name)
        if call.kind == "custom":
            return ToolCall(call_id, name, dumps({"input": arguments}))
        return ToolCall(call_id, name, arguments, wire=call.wire if call.kind == "function" else None)

    def _as_function(self, tool: Tool) -> Tool:
        name = _flat_name(tool.namespace, tool.name)
        if name in self.by_name:
            name = _with_digest(name, f"{tool.namespace}\0{tool.name}")
        self.names[tool.namespace, tool.name] = name
        if tool.kind == "custom":
            grammar = (
                f"\n\nThe text in `input` must follow this grammar:\n{tool.grammar}" if tool.grammar else ""
            )
            return Tool(name, tool.description + grammar, _RAW_INPUT)
        schema = self._reshape(tool.schema or {})
        schema = schema if self._takes_bounds else schemas.without_bounds(schema)
        wire = tool.wire if tool.kind == "function" else None
        return Tool(name, tool.description, schema, strict=tool.strict, wire=wire)


def toolbox_for(request: Request, model: Model, same_dialect: bool) -> Toolbox:
    tools = request.tools if (same_dialect and model.native_tools) or not request.tools else _loaded(request)
    return reused(
        request.memo, "toolbox", (model, same_dialect), tools, lambda: Toolbox(tools, model, same_dialect)
    )


def _loaded(request: Request) -> list[Tool]:
    """Deferred tools join the end of the list in the order they were found, so the rest never moves."""
    deferred = {(tool.namespace, tool.name): tool for tool in request.tools if tool.deferred}
    if not deferred or any(t.kind == "hosted" and t.name.startswith("tool_search") for t in request.tools):
        return request.tools  # the provider cannot search for them, so it gets them all
    wanted: list[tuple[str, str]] = []
    for part in (part for message in request.messages for part in message.parts):
        if type(part) is ToolCall:
            wanted.append((part.namespace, part.name))
        elif type(part) is ToolsLoaded:
            wanted += part.names
        elif type(part) is ToolResult:
            wanted += [name for found in part.parts if type(found) is ToolsLoaded for name in found.names]
    if request.tool_choice:
        wanted.append((request.tool_choice.namespace, request.tool_choice.name))
    found = [deferred[key] for key in dict.fromkeys(wanted) if key in deferred]
    return [tool for tool in request.tools if not tool.deferred] + found


@lru_cache(maxsize=2048)
def _flat_name(namespace: str, name: str) -> str:
    flat = f"{namespace.removesuffix('__')}__{name}" if namespace else name
    return flat if _SAFE_NAME.fullmatch(flat) else _with_digest(flat, flat)


def _with_digest(name: str, identity: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name[:200])
    safe = safe if safe[:1].isalpha() else "t" + safe
    # The end of a long name says most about the tool, and its start about the server.
    short = safe if len(safe) <= 55 else f"{safe[:22]}_{safe[-32:]}"
    return f"{short}_{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
