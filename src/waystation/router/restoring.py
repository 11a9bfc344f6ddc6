"""Masked values go back into a reply's text and tool calls, and nowhere else."""

import re
from functools import cached_property

from msgspec.structs import replace

from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event
from waystation.conversation.request import ToolCall
from waystation.dialects.wire import decode, dumps
from waystation.errors import Refusal
from waystation.guard.masking import Masked, Restorer
from waystation.router.mend.text import TextFilter, as_text

_SEARCH = re.compile(r"web_?search", re.IGNORECASE)  # its query would go to a search engine


class Restoring(TextFilter):
    def __init__(self, masked: Masked, text_is_json: bool) -> None:
        self._masked = masked
        self._text_is_json = text_is_json

    @cached_property
    def _restorer(self) -> Restorer:
        return self._masked.restorer(self._text_is_json)

    def feed(self, events: list[Event]) -> list[Event]:
        # With nothing masked there is still a made-up placeholder in a call to catch.
        if not self._masked.types and ToolCall not in map(type, events):
            return events
        try:
            return super().feed(events)
        except Refusal as refusal:
            return [Failure("invalid", refusal.message, code=refusal.code)]

    def text(self, text: str) -> list[Event]:
        return as_text(self._restorer.text(text))

    def other(self, event: Event) -> list[Event]:
        if type(event) is ToolCall and not _SEARCH.search(event.name):
            event = replace(event, arguments=self._arguments(event))
        return [*as_text(self._restorer.flush()), event]

    def _arguments(self, call: ToolCall) -> str:
        if call.kind != "custom":
            return self._restorer.arguments(call.arguments, call.name)
        return str(decode(self._restorer.arguments(dumps({"input": call.arguments}), call.name))["input"])
