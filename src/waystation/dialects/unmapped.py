"""The fields of a request that have no neutral form, and so do not reach a provider of another dialect."""

from collections.abc import Mapping
from typing import NamedTuple

from waystation.conversation.memo import Fold, fold, reused
from waystation.conversation.request import (
    Json,
    Message,
    Native,
    Part,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolResult,
    leading_system,
)

_MOST_NAMED = 20  # a client chooses the names, and each goes to the log and the ledger


class Mapped(NamedTuple):
    """What a dialect's request reader understands below the top level."""

    settings: Mapping[str, frozenset[str]]  # for each top-level object, its fields
    pieces: frozenset[str]  # the fields of messages, parts and tools
    wrappers: tuple[str, ...] = ()  # fields of those that hold the rest of their fields


def unmapped_fields(request: Request, mapped: Mapped) -> list[str]:
    """Of those that the client gave a value."""
    names = [name for name in request.unmapped if _has_value(request.wire[name])]
    for outer, known in mapped.settings.items():
        if type(inner := request.wire.get(outer)) is dict:
            names += [f"{outer}.{name}" for name in inner if name not in known and _has_value(inner[name])]
    messages, first = request.messages, leading_system(request.messages)
    _, found = fold(request.memo, _Fields(mapped), None, messages[first:], request.recent)
    found.add(messages[:first])
    if request.tools:
        found.names |= reused(
            request.memo, "unmapped", None, request.tools, lambda: _in_tools(request, mapped)
        )
    return list(dict.fromkeys(names + sorted(found.names)))[:_MOST_NAMED]


def _in_tools(request: Request, mapped: Mapped) -> set[str]:
    found = _Fields(mapped)
    found.add_pieces([tool.wire for tool in request.tools if tool.kind != "hosted"])
    return found.names


class _Fields(Fold[Message]):
    """Blocks and tools that are left out whole are passed over, since each gets a note of its own."""

    def __init__(self, mapped: Mapped) -> None:
        self.names: set[str] = set()
        self._mapped = mapped

    def add(self, items: list[Message]) -> None:
        wires: list[Json | None] = []
        for message in items:
            if message.wire and len(message.wire) > 2:  # more than a role and its content
                wires.append(message.wire)
            for part in message.parts:
                if type(part) is ToolResult:
                    wires.append(part.wire)
                    if len(part.parts) != 1 or type(part.parts[0]) is not Text or part.parts[0].wire:
                        wires += map(_wire, part.parts)
                else:
                    wires.append(part.wire if type(part) is Text or type(part) is ToolCall else _wire(part))
        self.add_pieces(wires)

    def add_pieces(self, wires: list[Json | None]) -> None:
        if not (pieces := list(filter(None, wires))):
            return
        pieces += [p[name] for name in self._mapped.wrappers for p in pieces if type(p.get(name)) is dict]
        if unknown := set[str]().union(*pieces) - self._mapped.pieces - self.names:
            self.names.update(k for p in pieces for k, v in p.items() if k in unknown and _has_value(v))


def _wire(part: Part) -> Json | None:
    return None if isinstance(part, Reasoning) or (type(part) is Native and not part.text) else part.wire


def _has_value(value: object) -> bool:
    return value is not False and value not in (None, "", "auto", [], {})
