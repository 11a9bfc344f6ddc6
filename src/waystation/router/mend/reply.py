"""One attempt's events, from what the provider sent to a complete reply with the right finish reason."""

from msgspec.structs import replace

from waystation.config.routes import Target
from waystation.conversation import tokens
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Annotation, Event, Finish
from waystation.conversation.request import Native, Reasoning, Request, Text, ToolCall, ToolChoice
from waystation.dialects.table import PROTOCOLS
from waystation.router.fit.tools import Toolbox
from waystation.router.mend.calls import Calls
from waystation.router.mend.leaks import LeakedCalls
from waystation.router.mend.text import Stops, TextFilter, ThinkTags


class Mender:
    def __init__(self, request: Request, target: Target, tools: Toolbox, notes: list[str]) -> None:
        self.sent: list[Event] = []
        self._request = request
        self._target = target
        self._tools = tools
        self._notes = notes
        self._same = request.dialect == target.provider.protocol
        leaks_tags = PROTOCOLS[target.provider.protocol].leaks_think_tags
        self._filters: list[TextFilter] = [ThinkTags()] if leaks_tags else []
        if target.model.text_tool_calls and tools.by_name and request.tool_choice != ToolChoice("none"):
            self._filters.append(LeakedCalls(tools.by_name, request.output is not None, notes))
        if request.stop:
            self._filters.append(Stops(request.stop))
        self._calls: list[ToolCall] = []  # held until it is known how the reply ends
        self._answered = False
        self._passes_text = False  # as it is, since no filter is looking for anything

    def feed(self, events: list[Event]) -> list[Event]:
        if self._passes_text and len(events) == 1 and type(events[0]) is Text:  # nearly every read
            self.sent += events
            return events
        if self._request.warms_cache:  # a provider that cannot do only that was asked for one token
            events = [event for event in events if isinstance(event, Finish | Failure)]
        for text_filter in self._filters:
            if not text_filter.done:
                events = text_filter.feed(events)
        out: list[Event] = []
        try:
            for event in events:
                if type(event) is Text:
                    self._answered = True
                    out.append(event)
                elif type(event) is Finish:
                    out += self._finish(event)
                else:
                    out += self._other(event)
        except Failure as failure:
            out.append(failure)
        self.sent += out
        self._passes_text = self._answered and all(text_filter.done for text_filter in self._filters)
        return out

    def output_tokens(self) -> int:
        """An estimate, for a reply that the provider did not count."""
        parts = [event for event in self.sent if isinstance(event, Text | Reasoning)]
        text = "".join([part.text for part in parts] + [each.held() for each in self._filters])
        return tokens.in_text(text) + sum(map(tokens.in_part, self._calls))

    def _other(self, event: Event) -> list[Event]:
        match event:
            case Reasoning():
                return [Reasoning(event.text, event.state, self._target.provider.protocol, self._target.name)]
            case ToolCall():
                self._calls.append(event if self._same else replace(event, wire=None))
                return []
            case Failure():
                raise event
            case Native():
                self._answered |= self._same  # a generated image, say, or a call to a built-in tool
            case Annotation(ends_text=False):
                self._answered |= self._same and event.answers
        if not self._same and isinstance(event, Native | Annotation):
            lost = f"a block of type {event.wire.get('type')}" if type(event) is Native else "annotations"
            if (note := f"left {lost:.80} out of the reply") not in self._notes:
                self._notes.append(note)
        return [event] if self._same else []

    def _finish(self, finish: Finish) -> list[Event]:
        calls: list[Event] = []
        reason, wire = finish.reason, finish.wire if self._same else None
        if self._calls and reason != "filter":
            mender = Calls(self._request, self._tools, self._target.model.text_tool_calls, self._notes)
            for call in self._calls:
                # Under the output limit, only a JSON object can show that it is whole.
                last = reason == "length" and call is self._calls[-1]
                cut = last and (call.kind == "custom" or not call.arguments.lstrip().startswith("{"))
                if whole := None if cut else mender.for_client(call):
                    calls.append(whole)
                else:
                    self._notes.append(f"withheld a call to {call.name}, whose arguments were cut off")
                    reason = "length"
        if len(calls) > 1 and self._request.single_call:
            self._notes.append("passed on only the first call, since `function_call` holds one")
            del calls[1:]
        if calls and reason != "length":
            reason = "tool_use"
        if self._request.compact and (reason in ("length", "filter") or not self._answered):
            raise Failure("empty", "The model wrote no whole summary, so the history was not replaced.")
        if self._request.warms_cache:
            reason = "length"
        paused = finish.paused and self._same
        stopped_at_once = self._request.stop and finish.explained  # Chat does not tell that one matched
        if reason == "stop" and not (self._answered or stopped_at_once or paused):
            raise Failure("empty", "The model ended its turn without an answer.")
        return [*calls, Finish(reason, finish.usage, finish.stop_sequence, wire)]
