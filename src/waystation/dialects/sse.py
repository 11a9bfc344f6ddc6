"""Server-sent events, framed on bytes so that a read may end anywhere."""

import re
from itertools import compress, count, islice, repeat
from operator import and_, itemgetter, not_
from typing import NamedTuple

import msgspec

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json
from waystation.dialects.wire import encode

MAX_EVENT_BYTES = 64 << 20
MAX_STREAM_BYTES = 256 << 20  # about a million tokens, one to an event

_SHORTEST_BURST = 8  # events. Among fewer, looking for runs costs more than it saves
_MOST_TRIES = 8  # in one read, which keeps the time linear
_STRINGS = msgspec.json.Decoder(list[str])
# A piece of a call's arguments that opens an object may be a repeat of them all, so it must stay apart.
_OPENS = rb'"(?: |\\[ntr])*\{'
_OPENS_OBJECT = re.compile(b'",' + _OPENS)


def delta_pattern(text: bytes, arguments: bytes, after: bytes) -> re.Pattern[bytes]:
    """Matches the end of an event that only adds one string to a text, or to a call's arguments."""
    return re.compile(rb'(?:%b|(%b)(?!%b))"((?:[^"\\\n]++|\\.)*+)"%b\Z' % (text, arguments, _OPENS, after))


class Frame(NamedTuple):
    """The bytes of an event around the one string that it adds. The string's quotes are part of them."""

    opening: bytes
    closing: bytes
    string: slice  # of an event in this frame, with the quotes


class Framer:
    """Turns reads into the data of whole events. Comments and events with no data are left out."""

    def __init__(self, deltas: re.Pattern[bytes] | None = None) -> None:
        """With a `delta_pattern`, events in a row that differ only in that string come out as one."""
        self._deltas = deltas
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
        if self._deltas and len(blocks) >= _SHORTEST_BURST:
            _join_runs(blocks, self._deltas)
        return [
            payload
            for block in blocks
            if (payload := block[6:] if block[:7] == b"data: {" and 10 not in block else _data(block))
        ]

    def frame_of(self, data: bytes) -> Frame | None:
        """If `data` is a whole event that only adds a string, and nothing is held before it."""
        if not self._deltas or self._held or not data.endswith((b"\n\n", b"\r\n\r\n")):
            return None
        if not (found := self._deltas.search(data.rstrip(b"\r\n"))):
            return None
        start, end = found.span(2)
        return Frame(data[:start], data[end:], slice(start - 1, end + 1 - len(data)))

    def end(self) -> list[bytes]:
        """The last event, if the stream ended without its blank line."""
        return self.feed(b"\n\n\n")

    def _plain_line_ends(self, data: bytes) -> bytes:
        if not data:
            return data
        rest = data.removeprefix(b"\n") if self._after_cr else data
        self._after_cr = data.endswith(b"\r")
        return rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _join_runs(blocks: list[bytes], deltas: re.Pattern[bytes]) -> None:
    """Most of a burst is the same few hundred bytes around each token. This spares decoding them."""
    at = 0
    for _ in range(_MOST_TRIES):
        if at >= len(blocks):
            return
        if first := deltas.search(blocks[at]):
            opening, closing = blocks[at][: first.start(2)], blocks[at][first.end(2) :]
            strings = _run(blocks[at:], opening, closing)
            if _can_join(strings, of_arguments=bool(first[1])):
                blocks[at : at + len(strings)] = [b"".join([opening, *strings, closing])]
            else:
                at += len(strings) - 1
        at += 1


def _run(blocks: list[bytes], opening: bytes, closing: bytes) -> list[bytes]:
    """What lies between `opening` and `closing`, for as many blocks as have both."""
    framed = map(
        and_, map(bytes.startswith, blocks, repeat(opening)), map(bytes.endswith, blocks, repeat(closing))
    )
    length = next(compress(count(), map(not_, framed)), len(blocks))
    return list(map(itemgetter(slice(len(opening), -len(closing))), islice(blocks, length)))


def _can_join(strings: list[bytes], of_arguments: bool) -> bool:
    """Each must be the inside of one JSON string, and no more."""
    listed = b'["%b"]' % b'","'.join(strings)
    if of_arguments and _OPENS_OBJECT.search(listed):
        return False
    try:
        return len(_STRINGS.decode(listed)) == len(strings)
    except ValueError:
        return False


def _data(block: bytes) -> bytes:
    block = block.removeprefix(b"\xef\xbb\xbf").strip()
    if block.startswith((b"{", b"[")):  # an error written as a plain body, under a stream's headers
        return block
    return b"\n".join([line[5:].strip() for line in block.split(b"\n") if line.startswith(b"data:")])


def named_event(event: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (event["type"].encode(), encode(event))
