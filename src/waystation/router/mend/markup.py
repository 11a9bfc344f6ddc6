"""Tool calls that a model wrote as markup in its text, because its server did not parse them."""

import re
from collections.abc import Mapping
from typing import Any

from waystation.conversation.reply import Event, Finish
from waystation.conversation.request import Json, Tool, ToolCall
from waystation.dialects.wire import decode, dumps
from waystation.router.mend.text import TextFilter, as_text, undecided

_MARKS = tuple(f"{bar}DSML{bar}" for bar in ("｜", "｜｜", "|", "‖"))
_WRAPPERS = (
    "tool_call",
    "minimax:tool_call",
    *(f"{m}{n}_calls" for m in _MARKS for n in ("function", "tool")),
)
_OPENINGS = tuple(f"<{name}>" for name in _WRAPPERS)
_OPENING = re.compile("|".join(map(re.escape, _OPENINGS)))
_WRAPPED = re.compile(rf"\s*<({'|'.join(map(re.escape, _WRAPPERS))})>(.*?)</\1>", re.DOTALL)
_FENCES = ("```", "~~~")
_QUOTATION = re.compile(r" {4}|\t| *(>|~~~)")
_LINE_START = 40  # characters, which is enough to tell a fence or a quotation
_MARK = f"(?:{'|'.join(map(re.escape, _MARKS))})?"
_INVOKE = re.compile(rf'\s*<(?:{_MARK}invoke name="([^"]+)"|function=([^>\s]+))\s*>')
_INVOKE_END = re.compile(rf"\s*</(?:{_MARK}invoke|function)>")
_PARAMETER = re.compile(
    rf'\s*<{_MARK}parameter(?: name="([^"]+)"[^>]*|=([^>\s]+))>\n?(.*?)\n?</{_MARK}parameter>', re.DOTALL
)
_KEY_VALUE = re.compile(r"\s*<arg_key>([^<]+)</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL)


class Markup(TextFilter):
    """Markup counts only outside code and quotations, and where nothing but calls follows it.

    So text that quotes or explains a call never runs.
    """

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._start = ""  # of the current line
        self._has_code = False  # the current line has a backtick
        self._held = ""  # what may grow into an opening tag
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
        text, self._held = self._held + piece, ""
        if "<" in text:
            opening = _OPENING.search(text)
            if opening and not self._quotes(before := text[: opening.start()]):
                self._markup = [text[opening.start() :]]
                return before
            cut = undecided(text, _OPENINGS)
            text, self._held = text[:cut], text[cut:]
        self._start = (self._start + text)[:_LINE_START]
        self._has_code |= "`" in text
        if text.endswith("\n"):
            if (start := self._start.lstrip()).startswith(self._fence or _FENCES):
                self._fence = "" if self._fence else start[:3]
            self._start, self._has_code = "", False
        return text

    def _quotes(self, before: str) -> bool:
        return bool(self._fence or self._has_code or "`" in before or _QUOTATION.match(self._start + before))

    def other(self, event: Event) -> list[Event]:
        held = "".join(self._markup) or self._held
        calls = self._calls(held) if self._markup and isinstance(event, Finish) else None
        self._markup, self._held = [], ""
        return [*(calls or as_text(held)), event]

    def _calls(self, markup: str) -> list[Event] | None:
        calls: list[Event] = []
        markup, at = markup.strip(), 0
        while at < len(markup):
            wrapped = _WRAPPED.match(markup, at)
            found = _parse(wrapped[2].strip()) if wrapped else None
            if not wrapped or not found or any(name not in self._tools for name, _, _ in found):
                return None
            for name, values, typed in found:
                arguments = values if typed else _typed(values, self._tools[name].schema or {})
                calls.append(ToolCall("", name, dumps(arguments)))
            at = wrapped.end()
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
    except (ValueError, RecursionError):
        return text
