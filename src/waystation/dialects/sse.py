"""Server-sent events, framed on bytes so that a read may end anywhere."""

import re
from contextlib import suppress

import msgspec

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json
from waystation.dialects.wire import encode

MAX_EVENT_BYTES = 64 << 20
MAX_STREAM_BYTES = 256 << 20  # about a million tokens, one to an event

EVENT_END = re.compile(rb"\n\r?\n")
string_of = msgspec.json.Decoder(str).decode


def delta_pattern(before: bytes, after: bytes) -> re.Pattern[bytes]:
    """Matches the end of an event that only adds one string to a text, or to a call's arguments."""
    return re.compile(rb'%b("(?:[^"\\\n]++|\\.)*+")%b\r?\n\r?\n\Z' % (before, after))


class Frame:
    """The bytes around such a string. Most of a stream is the same few hundred of them around each token."""

    def __init__(self, event: re.Match[bytes]) -> None:
        self.opening, self.closing = event.string[: event.start(1)], event.string[event.end(1) :]
        self.inside = slice(len(self.opening), -len(self.closing))

    def run(self, data: bytes) -> tuple[list[str], int]:
        """The strings of the events in this frame with which `data` begins, and those events' length."""
        if not data.startswith(self.opening):
            return [], 0
        between = self.closing + self.opening
        if data.endswith(self.closing):
            pieces = data[self.inside].split(between)
        else:
            pieces = data[len(self.opening) :].split(between)[:-1]
        strings: list[str] = []
        with suppress(ValueError):  # the run ends at the first piece that is more than one string
            strings.extend(map(string_of, pieces))
        return strings, sum(map(len, pieces[: len(strings)])) + len(strings) * len(between)


class Framer:
    """Turns reads into the data of whole events. Comments and events with no data are left out."""

    def __init__(self) -> None:
        self._held = bytearray()
        self._after_cr = False
        self.room = MAX_STREAM_BYTES

    def feed(self, data: bytes) -> list[bytes]:
        self.room -= len(data)
        if self.room < 0:
            raise Failure("server", "The provider's stream went on for more than 256 MB.")
        if self._after_cr or b"\r" in data:
            data = self._plain_line_ends(data)
        if self._held:
            self._held += data
            # Only the new bytes are searched, which keeps a long event linear.
            if self._held.find(b"\n\n", -len(data) - 1) < 0:
                if len(self._held) > MAX_EVENT_BYTES:
                    raise Failure("server", "The provider sent an event of more than 64 MB.")
                return []
            data = bytes(self._held)
            self._held.clear()
        blocks = data.split(b"\n\n")
        self._held += blocks.pop()
        return [
            payload
            for block in blocks
            if (payload := block[6:] if block[:7] == b"data: {" and 10 not in block else _data(block))
        ]

    @property
    def between_events(self) -> bool:
        return not self._held

    def end(self) -> list[bytes]:
        """The last event, if the stream ended without its blank line."""
        return self.feed(b"\n\n\n")

    def _plain_line_ends(self, data: bytes) -> bytes:
        if not data:
            return data
        rest = data.removeprefix(b"\n") if self._after_cr else data
        self._after_cr = data.endswith(b"\r")
        return rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _data(block: bytes) -> bytes:
    block = block.removeprefix(b"\xef\xbb\xbf").strip()
    if block.startswith((b"{", b"[")):  # an error written as a plain body, under a stream's headers
        return block
    return b"\n".join([line[5:].strip() for line in block.split(b"\n") if line.startswith(b"data:")])


def named_event(event: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (event["type"].encode(), encode(event))
