"""Tool calls that a model wrote as markup in its text, because its server did not parse them."""

import re
from collections.abc import Mapping
from typing import Any

from waystation.conversation.reply import Event, Finish
from waystation.conversation.request import Json, Tool, ToolCall
from waystation.dialects.wire import decode, dumps
from waystation.router.mend.text import TextFilter, as_text

_WRAPPERS = ("tool_call", "minimax:tool_call", "｜DSML｜function_calls", "｜DSML｜tool_calls")
_OPENINGS = tuple(f"<{name}>" for name in _WRAPPERS)
_LONGEST = max(map(len, _OPENINGS))
_FENCES = ("```", "~~~")
_INVOKE = re.compile(r'\s*<(?:(?:｜DSML｜)?invoke name="([^"]+)"|function=([^>\s]+))\s*>')
_INVOKE_END = re.compile(r"\s*</(?:(?:｜DSML｜)?invoke|function)>")
_PARAMETER = re.compile(
    r'\s*<(?:｜DSML｜)?parameter(?: name="([^"]+)"[^>]*|=([^>\s]+))>\n?(.*?)\n?</(?:｜DSML｜)?parameter>',
    re.DOTALL,
)
_KEY_VALUE = re.compile(r"\s*<arg_key>([^<]+)</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL)


class Markup(TextFilter):
    """Markup counts only where it starts a line outside a code fence and nothing but calls follows it.

    So text that quotes or explains a call never runs.
    """

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._line: str | None = ""  # the start of the current line, until it is known to be plain
        self._fence = ""
        self._markup: list[str] = []

    def text(self, text: str) -> list[Event]:
        plain = ""
        for piece in re.findall(r"[^\n]*\n|[^\n]+", text):
            if self._markup:
                self._markup.append(piece)
            else:
                plain += self._in_line(piece)
        return as_text(plain)

    def _in_line(self, piece: str) -> str:
        ends = piece.endswith("\n")
        if self._line is None:
            self._line = "" if ends else None
            return piece
        line = self._line + piece
        start = line.lstrip(" ")[:_LONGEST]
        if not self._fence and line.startswith(_OPENINGS):
            self._markup, self._line = [line], ""
            return ""
        if not ends and any(mark.startswith(start) and mark != start for mark in _OPENINGS + _FENCES):
            self._line = line
            return ""
        if start.startswith(self._fence or _FENCES):
            self._fence = "" if self._fence else start[:3]
        self._line = "" if ends else None
        return line

    def other(self, event: Event) -> list[Event]:
        held = "".join(self._markup) or self._line or ""
        calls = self._calls(held) if self._markup and isinstance(event, Finish) else None
        self._markup, self._line = [], ""
        return [*(calls or as_text(held)), event]

    def _calls(self, markup: str) -> list[Event] | None:
        calls: list[Event] = []
        rest = markup.strip()
        while rest:
            opening = next((opening for opening in _OPENINGS if rest.startswith(opening)), "")
            inner, closed, rest = rest[len(opening) :].partition("</" + opening[1:])
            found = _parse(inner.strip()) if opening and closed else None
            if not found or any(name not in self._tools for name, _, _ in found):
                return None
            for name, values, typed in found:
                arguments = values if typed else _typed(values, self._tools[name].schema or {})
                calls.append(ToolCall("", name, dumps(arguments)))
            rest = rest.lstrip()
        return calls


def _parse(inner: str) -> list[tuple[str, Json, bool]] | None:
    """Each call's name and arguments, and whether these already have their JSON types."""
    if inner.startswith("{"):
        call = _json_or_text(inner)
        whole = isinstance(call, dict) and isinstance(call.get("name"), str) and "arguments" in call
        return [(call["name"], call["arguments"], True)] if whole else None
    if not inner.startswith("<"):
        name = re.split(r"[\s<]", inner, maxsplit=1)[0]
        values, at = _pairs(_KEY_VALUE, inner, len(name))
        return [(name, values, False)] if at == len(inner) else None
    calls, at = [], 0
    while invoke := _INVOKE.match(inner, at):
        values, at = _pairs(_PARAMETER, inner, invoke.end())
        if not (end := _INVOKE_END.match(inner, at)):
            return None
        calls.append((invoke[1] or invoke[2], values, False))
        at = end.end()
    return calls if at == len(inner) else None


def _pairs(pattern: re.Pattern[str], text: str, at: int) -> tuple[Json, int]:
    values = {}
    while match := pattern.match(text, at):
        *names, value = match.groups()
        values[next(filter(None, names))] = value
        at = match.end()
    return values, at


def _typed(values: Json, schema: Json) -> Json:
    """Markup has only text, so the schema says which values are numbers, lists and the like."""
    properties = schema.get("properties")
    declared = properties if isinstance(properties, dict) else {}
    texts = {
        key
        for key in values
        if not isinstance(declared.get(key), dict) or declared[key].get("type") == "string"
    }
    return {key: value if key in texts else _json_or_text(value) for key, value in values.items()}


def _json_or_text(text: str) -> Any:
    try:
        return decode(text)
    except ValueError:
        return text
