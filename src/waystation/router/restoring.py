"""Masked values go back into a reply's text and tool calls, and nowhere else.

A call that cannot be restored safely never reaches the client. The model gets the reason as that call's
result, and answers again. If it keeps failing, the turn ends with the reason as text.
"""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from waystation.conversation.reply import Event, Finish, joined
from waystation.conversation.request import Message, Native, Part, Reasoning, Text, ToolCall, ToolResult
from waystation.gates.placeholders import Correction
from waystation.guard.masking import Masked
from waystation.router.context import RequestContext
from waystation.router.mend.text import TextFilter, as_text
from waystation.router.upstream.relay import Recipient

if TYPE_CHECKING:
    from waystation.guard.restore.restorer import Restorer

MOST_CORRECTIONS = 2  # in one request, since each is a billed call

_SEARCH = re.compile(r"web_?search|^web\.run$", re.IGNORECASE)  # its query would go to a search engine
_NOT_RUN = "Not run, because another call of yours had to be corrected. Make this call again."


class Restoring(TextFilter):
    def __init__(self, masked: Masked, context: RequestContext, notes: list[str]) -> None:
        self.corrections: dict[str, str] = {}  # by the id of the call
        self._masked = masked
        self._context = context
        self._notes = notes
        self._last_words: list[Event] = []  # of a reply whose calls were withheld

    @cached_property
    def _restorer(self) -> "Restorer":
        from waystation.guard.restore.restorer import Restorer  # not at start-up: it compiles many patterns

        request = self._context.request
        # Each correction has added two messages that the client never sent.
        history = request.messages[: len(request.messages) - 2 * self._context.corrections]
        return Restorer(self._masked.issued, history, text_is_json=request.output is not None)

    def feed(self, events: list[Event]) -> list[Event]:
        """A reply's calls all come together, with its `Finish`."""
        if not self._masked.issued and (not events or type(events[-1]) is Text):  # nearly every read
            return events
        calls = [event for event in events if type(event) is ToolCall]
        # With nothing masked there is still a made-up placeholder in a call to catch.
        if not self._masked.issued and not any("mask" in call.arguments.lower() for call in calls):
            return events
        events = super().feed(self._with_calls_restored(events, calls) if calls else events)
        if echoes := self._restorer.echoes:
            self._masked.remember(echoes)
            echoes.clear()
        if self.corrections and type(finish := events[-1]) is Finish:
            reasons = " ".join(self.corrections.values())
            said = Text(
                f"\n\n[Waystation withheld the model's tool call (UNRESTORABLE_PLACEHOLDER). {reasons}]"
            )
            self._last_words = events[:-1]
            return [*self._last_words, said, Finish("stop", finish.usage)]
        return events

    def text(self, text: str) -> list[Event]:
        return as_text(self._restorer.text(text))

    def other(self, event: Event) -> list[Event]:
        return [*as_text(self._restorer.flush()), event]

    def ask_again(self, reply: list[Event], recipient: Recipient | None) -> bool:
        """If there are corrections and tries left, add the masked `reply` and them to the request.

        `recipient` is given if the client has the start of the reply, which the next one then continues.
        """
        context = self._context
        if not self.corrections or context.corrections >= MOST_CORRECTIONS:
            return False
        said: list[Part] = [e for e in joined(reply) if isinstance(e, Text | Reasoning | ToolCall | Native)]
        results: list[Part] = [
            ToolResult(call.id, [Text(self.corrections.get(call.id, _NOT_RUN))], True, call.kind)
            for call in said
            if type(call) is ToolCall
        ]
        context.request.messages = [
            *context.request.messages,
            Message("assistant", said),
            Message("tool", results),
        ]
        context.request.recent += 2
        context.corrections += 1
        if recipient and self._last_words:
            recipient.send(self._last_words)
        return True

    def _with_calls_restored(self, events: list[Event], calls: list[ToolCall]) -> list[Event]:
        restored = {}
        for call in calls:
            try:
                if not _SEARCH.search(f"{call.namespace}.{call.name}"):
                    restored[call.id] = call.name, self._restorer.call(call)
            except Correction as correction:
                self.corrections[call.id] = str(correction)
                self._masked.refused(call.name)
                self._notes.append(
                    f"withheld a call to {call.name}, as its placeholder could not be restored safely"
                )
        if self.corrections:
            return [event for event in events if type(event) is not ToolCall]
        for tool, done in restored.values():
            self._masked.passed_on(tool, done)
            if done.blanked:
                self._notes.append(f"wrote a blank for a secret that {tool} would have put in a shared file")
        return [
            replace(e, arguments=restored[e.id][1].arguments)
            if type(e) is ToolCall and e.id in restored
            else e
            for e in events
        ]
