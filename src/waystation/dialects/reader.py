"""The base of every dialect's reply reader."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import msgspec

from waystation.catalog.failures import FINISH_CAUSES, classify, without_account
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event, Finish, FinishReason
from waystation.conversation.request import Json, Reasoning, Text, ToolCall
from waystation.conversation.usage import Usage
from waystation.dialects.arguments import parsed
from waystation.dialects.sse import EVENT_END, Frame, Framer, string_of
from waystation.dialects.wire import Halves, decode

# What reading a value of the wrong shape raises.
MALFORMED = (ValueError, TypeError, KeyError, AttributeError, IndexError, RecursionError)

_MOST_RUNS = 8  # in one read, which keeps the time linear
_TRY_EVERY = 16  # events. Some providers' events have no constant frame, and looking for one takes time
_CALL_WORDS = (b'"tool_calls"', b'"arguments"', b'"tool_use"', b'"partial_json"')
_STREAM_START = re.compile(rb"\s*(data|event|):")
_WHOLE_EVENT = re.compile(rb"\{.*\}|\[DONE\]")
# A validation error quotes the request after this, and the request may speak of anything.
_QUOTED_REQUEST = re.compile(r""", ?\\?['"]input\\?['"]:""")
_REASONS: dict[str, FinishReason] = {
    "stop": "stop",
    "end_turn": "stop",
    "stop_sequence": "stop_sequence",
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "model_length": "length",
    "server_timeout": "length",
    "content_filter": "filter",
    "refusal": "filter",
}


class ReplyReader(ABC):
    """Bytes in, events out. A failure is the last event, so that what came before it is never lost."""

    deltas: re.Pattern[bytes] | None = None  # a `delta_pattern`

    def __init__(self, notes: list[str], keeps_wire: bool = True) -> None:
        """Only a client of the provider's own dialect has a use for the fields that `keeps_wire` keeps."""
        self.usage: Usage | None = None  # as far as the provider has told it
        self.heard = 0  # events so far, to tell a slow answer from endless heartbeats
        self.over = False
        self.reason: str | None = None  # why the answer ended. Only its usage can still follow
        self._notes = notes
        self._keeps_wire = keeps_wire
        self._framer = Framer()
        self._frame: Frame | None = None  # of the last event, if that was one piece and no more
        self._kind: type[Text] | type[Reasoning] | None = None  # of that piece. None for a call's arguments
        self._arguments_so_far: list[str] = []  # the pieces of the call that the last event added to
        self._misses = 0
        self._halves = Halves()
        self._events: list[Event] = []
        self._by_id: dict[str, ToolCall] = {}

    def feed(self, data: bytes) -> list[Event]:
        """The events in the next read of a stream. An empty read is its end."""
        # Nearly every read of a live stream is the last event again, with another token in it.
        if (frame := self._frame) and data.startswith(frame.opening) and data.endswith(frame.closing):
            try:
                text = string_of(data[frame.inside])
            except ValueError:
                text = ""
            if text and self._framer.room >= len(data):
                self._framer.room -= len(data)
                self.heard += 1
                self._misses = 0
                if self._kind:
                    return [self._kind(text)]
                self._arguments_so_far.append(text)
                return []
        if self.over:
            return []
        try:
            if not data:
                self._read_in_full(self._framer.end())
            elif rest := self._read_runs(data):
                self._read_in_full(self._framer.feed(rest))
            if not data and not self.over:
                if not self.reason:
                    raise Failure("server", "The provider's stream ended before the answer did.")
                self._conclude()
        except Failure as failure:
            self._end(failure)
        except MALFORMED:
            self._end(Failure("server", "The provider garbled the end of its answer."))
        return self._take()

    def whole(self, body: bytes) -> list[Event]:
        """The events in a reply that was not streamed."""
        try:
            self._read_whole(body)
        except Failure as failure:
            self._end(failure)
        except MALFORMED:
            if _STREAM_START.match(body):  # it was only labelled as JSON
                return self.feed(body) + self.feed(b"")
            self._end(provider_failure(200, body))
        return self._take()

    def _read_runs(self, data: bytes) -> bytes:
        """Of events in a row that share a frame, only the first is decoded whole. Returns what is left."""
        for _ in range(_MOST_RUNS if self.deltas and self._framer.room >= len(data) else 0):
            if self._frame:
                strings, length = self._frame.run(data)
                self._add_strings(list(filter(None, strings)))
                self._framer.room -= length
                data = data[length:]
            if not (end := EVENT_END.search(data)):
                break
            self._misses += 1
            if self._misses > _TRY_EVERY and self._misses % _TRY_EVERY:
                break
            self._learn(data[: end.end()])
            data = b"" if self.over else data[end.end() :]
        return data

    def _add_strings(self, strings: list[str]) -> None:
        if strings:
            self.heard += len(strings)
            self._misses = 0
            if self._kind:
                self._events.append(self._kind("".join(strings)))
            else:
                self._arguments_so_far += strings

    def _learn(self, event: bytes) -> None:
        """Read one event. Its frame is trusted only if the full reading made nothing of it but its string."""
        found = self.deltas and self._framer.between_events and self.deltas.search(event)
        earlier, self._events = self._events, []
        try:
            self._read_in_full(self._framer.feed(event))
        finally:
            made, self._events = self._events, earlier + self._events
        if not found or self.reason or self.over or event.count(b"data:") != 1:
            return
        with suppress(ValueError):
            text = string_of(found[1])
            for kind in (Text, Reasoning):
                if made == [kind(text)]:
                    self._frame, self._kind = Frame(found), kind
            if not made and self._arguments_so_far[-1:] == [text]:
                self._frame, self._kind = Frame(found), None

    def _read_in_full(self, payloads: list[bytes]) -> None:
        self._frame, self._arguments_so_far = None, []
        self.heard += len(payloads)
        self._read_all(payloads)

    def _read_all(self, payloads: list[bytes]) -> None:
        for payload in payloads:
            try:
                self._read(payload)
            except MALFORMED:
                lines = payload.split(b"\n")
                if len(lines) > 1 and all(_WHOLE_EVENT.fullmatch(line) for line in lines):
                    self._read_all(lines)  # the server left out the blank lines between its events
                else:
                    self._skip(payload)
            if self.over:
                return

    @abstractmethod
    def _read(self, payload: bytes) -> None: ...

    @abstractmethod
    def _read_whole(self, body: bytes) -> None: ...

    @abstractmethod
    def _in_call(self) -> bool: ...

    @abstractmethod
    def _conclude(self) -> None: ...

    @abstractmethod
    def open_arguments(self) -> str:
        """What has come of the calls that are not whole yet."""

    def _skip(self, payload: bytes) -> None:
        if b'"error"' in payload:
            raise provider_failure(200, payload)
        of_a_call = any(word in payload for word in _CALL_WORDS)
        if of_a_call or (self._in_call() and b"{" in payload):
            raise Failure("server", "The provider garbled a line of a tool call, so the call was not made.")
        self.heard -= 1
        self._note("skipped a line of the stream that was not valid JSON")

    def _note(self, note: str) -> None:
        if note not in self._notes:
            self._notes.append(note)

    def _at_limit(self) -> bool:
        return _REASONS.get(self.reason or "") == "length"

    def _is_new(self, call: ToolCall) -> bool:
        """Some servers send a whole call twice, which must not make it run twice."""
        earlier, self._by_id[call.id] = self._by_id.get(call.id), call
        if not (call.id and earlier and earlier.name == call.name):
            return True
        values = parsed(call.arguments)
        if earlier.arguments != call.arguments and (values is None or values != parsed(earlier.arguments)):
            return True
        self._note("dropped the repeat of a tool call")
        return False

    def _finish_for(self, reason: str, stop_sequence: str | None = None, wire: Json | None = None) -> Finish:
        """Raises Failure for a reason that is one."""
        cause = FINISH_CAUSES.get(reason)
        if cause is not None and cause != "moderation":
            raise Failure(cause, f"The provider broke off with the reason {reason!r}.")
        neutral = "filter" if cause else _REASONS.get(reason, "stop")
        usage = self.usage or Usage(estimated=True)
        return Finish(neutral, usage, stop_sequence, wire, reason in _REASONS)

    def _end(self, event: Finish | Failure) -> None:
        self._events.append(event)
        self.over = True

    def _take(self) -> list[Event]:
        events, self._events = self._events, []
        return events


def provider_failure(
    status: int, body: bytes, retry_after: float | None = None, vendor: str | None = None
) -> Failure:
    text = body[:20_000].decode(errors="replace")
    try:
        stated = _message_in(decode(text))
    except (msgspec.DecodeError, RecursionError):
        stated = None
    message = " ".join((stated or text).split())[:1000] or "The provider sent an empty body."
    own_words = _QUOTED_REQUEST.split(text, maxsplit=1)[0] if status in (400, 422) else text
    cause = classify(status, own_words, vendor)
    if status == 402 and retry_after:  # the balance is only held by requests that are under way
        cause = "rate"
    failure = Failure(cause, without_account(message), retry_after=retry_after)
    # A gateway that timed out does not know what the model behind it did.
    failure.reported = status not in (504, 524) and (status >= 400 or bool(stated))
    return failure


def _message_in(error: Any) -> str | None:
    if isinstance(error, list) and error:
        return _message_in(error[0])
    if isinstance(error, dict):
        # OpenRouter says only "Provider returned error", and quotes the host's own words apart.
        if type(quoted := error.get("metadata")) is dict and type(quoted.get("raw")) is str:
            return f"{error.get('message') or ''} {quoted['raw']}"
        keys = ("error", "response", "base_resp", "message", "status_msg", "detail")
        return next(filter(None, (_message_in(error.get(key)) for key in keys)), None)
    return error if isinstance(error, str) else None


def count(source: Json | None, key: str) -> int:
    """Providers send null, or nothing, for zero, and some write a number as a string."""
    value = source.get(key) if type(source) is dict else None
    if type(value) is str and value.isdecimal() and len(value) < 12:
        return int(value)
    return int(value) if value and type(value) in (int, float) and value > 0 else 0
