"""Recover tool calls that a server passed on as text or reasoning, because it failed to parse them.

Markup counts only outside code and quotations, and where nothing but calls follows it. So text that quotes or
explains a call never runs.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping

from msgspec.structs import replace

from waystation.conversation.reply import Event, Finish
from waystation.conversation.request import Reasoning, Tool, ToolCall
from waystation.router.mend import markup
from waystation.router.mend.quotes import Quotes
from waystation.router.mend.text import TextFilter, as_text
from waystation.router.mend.values import json_or_text

_HEAD = 256  # characters within which markup must have named a tool
_CANDIDATE = re.compile(r"[<\[\]{]|^\w", re.MULTILINE)


class _Starts:
    def __init__(self, starts: list[str]) -> None:
        self._sorted = tuple(sorted(starts))

    def begin(self, text: str) -> bool:
        return text.startswith(self._sorted)

    def may_begin(self, text: str) -> bool:
        """Whether the text may yet grow into one."""
        at = bisect_left(self._sorted, text)
        return at < len(self._sorted) and self._sorted[at].startswith(text)


class _Scanner:
    """Passes one run of text on, up to where a call begins. The result is the same however it is split."""

    def __init__(self, tools: Mapping[str, Tool], anywhere: _Starts, at_line_start: _Starts) -> None:
        self._tools = tools
        self._anywhere, self._at_line_start = anywhere, at_line_start
        self._quotes = Quotes()
        self.undecided = ""
        self._markup: list[str] = []
        self.is_whole_text = False  # nothing came before the markup

    def feed(self, text: str, last: bool = False) -> str:
        if self._markup:
            self._markup.append(text)
            return ""
        text, self.undecided, seen = self.undecided + text, "", 0
        for candidate in _CANDIDATE.finditer(text):
            at = candidate.start()
            self._quotes.see(text[seen:at])
            seen, head = at, text[at : at + _HEAD]
            starts = self._at_line_start if self._quotes.line_is_blank else self._anywhere
            begun = starts.begin(head)
            if not (begun or starts.may_begin(head)) or self._quotes.inside():
                continue
            if begun and markup.begins_a_call(head, self._tools):
                self._markup, self.is_whole_text = [text[at:]], self._quotes.nothing_yet
                return text[:at]
            if len(head) < _HEAD and not last:
                self.undecided = head
                return text[:at]
        self._quotes.see(text[seen:])
        return text

    def held(self) -> str:
        return "".join(self._markup)

    def end(self) -> tuple[str, str]:
        """The plain text that was still held, and the markup."""
        plain = self.feed("", last=True)
        held, self._markup = self.held(), []
        self._quotes.see(held)
        return plain, held


class LeakedCalls(TextFilter):
    def __init__(self, tools: Mapping[str, Tool], wants_json: bool, notes: list[str]) -> None:
        grammar = markup.grammar()
        named = [name + tag for name in tools for tag in grammar.after_a_tools_name]
        starts = _Starts([*grammar.starts]), _Starts([*grammar.starts, *grammar.line_starts, *named])
        self._tools = tools
        self._wants_json = wants_json
        self._notes = notes
        self._answer, self._thought = _Scanner(tools, *starts), _Scanner(tools, *starts)
        self._thinking = False
        self._last_thought = ""  # the markup that ended the reasoning, while nothing has followed it
        self._native: list[ToolCall] = []

    def held(self) -> str:
        return "".join(
            [self._thought.held(), self._answer.held(), *(call.arguments for call in self._native)]
        )

    def text(self, text: str) -> list[Event]:
        thought = self._release_thought() if text else []
        if text.strip():
            self._last_thought = ""
        return thought + as_text(self._answer.feed(text))

    def other(self, event: Event) -> list[Event]:
        if isinstance(event, Reasoning):
            return self._reasoning(event)
        if isinstance(event, Finish):
            return [*self._finish(event), event]
        if isinstance(event, ToolCall):
            self._native.append(event)
            return self._release_thought()
        return [*self._release_thought(), *as_text("".join(self._answer.end())), event]

    def _reasoning(self, event: Reasoning) -> list[Event]:
        if not event.text:  # only a signature, which may come after the answer
            return [*self._release_thought(), event]
        out = [] if self._thinking else as_text("".join(self._answer.end()))
        self._thinking, self._last_thought = True, ""
        passed = self._thought.feed(event.text)
        if event.state is not None:  # signed reasoning must stay as it is
            passed += self._end_thought()
        elif not passed:
            return out
        return [*out, event if passed == event.text else replace(event, text=passed)]

    def _end_thought(self) -> str:
        plain, self._last_thought = self._thought.end()
        self._thinking = False
        return plain + self._last_thought

    def _release_thought(self) -> list[Event]:
        held = self._end_thought() if self._thinking else ""
        return [Reasoning(held)] if held else []

    def _finish(self, finish: Finish) -> list[Event]:
        thought = self._end_thought() if self._thinking else ""
        if self._native and markup.is_closing(self._answer.undecided):
            self._answer.undecided = ""  # the server parsed the calls and left their wrapper
        plain, held = self._answer.end()
        calls = native = self._native
        self._native = []
        whole = finish.reason != "length"  # else more was to come, and might have shown it to be an example
        if held and whole:
            json_counts = self._answer.is_whole_text and not self._wants_json
            found = self._parsed(held, json_counts)
            if merged := _with_arguments(calls, found) if calls and found else found:
                calls, held = merged, ""
        elif whole and not calls and (calls := self._parsed(self._last_thought, False)):
            thought = thought.removesuffix(self._last_thought)
        if calls is not native and calls:
            self._notes.append("recovered a tool call that the model wrote as text")
        return [*([Reasoning(thought)] if thought else []), *as_text(plain + held), *calls]

    def _parsed(self, held: str, json_counts: bool) -> list[ToolCall]:
        """JSON with no tag at either end is a call only as the whole answer. Elsewhere it is an example."""
        is_bare_json = held.startswith(("{", "[{", "[\n")) and held.rstrip().endswith(("}", "]"))
        return [] if is_bare_json and not json_counts else markup.calls_in(held, self._tools)


def _with_arguments(native: list[ToolCall], written: list[ToolCall]) -> list[ToolCall]:
    """Some servers send calls both ways, and may lose the native ones' arguments. None may run twice."""
    if [call.name for call in native] != [call.name for call in written]:
        return []
    return [
        call if json_or_text(call.arguments) else replace(call, arguments=copy.arguments)
        for call, copy in zip(native, written, strict=True)
    ]
