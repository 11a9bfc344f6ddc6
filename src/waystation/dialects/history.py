"""The history in a client's request, decoded and read only where it is new.

An agent's turn repeats the last one and adds a little. So the bytes of a long history are remembered with
what they decoded to, and the next request is compared with them. `conversation/memo.py` has the rest.
"""

import math
import re
import time
import zlib
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, TypeVar

import msgspec

from waystation.conversation.memo import Fold, Memo, fold
from waystation.conversation.request import Json, Message
from waystation.dialects.wire import decode, each, encode, new_id, without_halves
from waystation.lru import Lru
from waystation.slices import pause

# The last items of a history are not remembered, since clients move their cache markers along them.
RECENT_ITEMS = 4
SHORTEST_REMEMBERED = 32 << 10  # bytes of a body. A shorter one is decoded sooner than it is looked up
REMEMBERED_BYTES = 72 << 20  # of bodies. All that is derived from one takes three to five times its size
IDLE_SECONDS = 600  # with no long request for so long, their memory is given back
_ITEM_BYTES = 500
_OPENING_BYTES = 2048
_ALIKE = 4  # histories that are remembered at once among those with one name and the same opening

_PLACE = encode(new_id("history_"))  # stands for the history while the other fields are decoded
_TRAILING = re.compile(r"JSON is malformed: trailing characters \(byte (\d+)\)")
_SKIP = msgspec.json.Decoder(msgspec.Raw).decode
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_DECODE = msgspec.json.Decoder().decode


class Decoded(msgspec.Struct, frozen=True):
    """A body, with what is remembered of the turn before it."""

    body: Any
    memo: Memo | None = None
    settled: memoryview = memoryview(b"")  # the bytes of all but its history's recent items
    items: list[Any] = []  # what those decoded to
    fields: dict[str, msgspec.Raw] = {}  # the bytes of the body's other fields
    at: float = 0.0


Place = tuple[Hashable, int]


class Histories:
    def __init__(self) -> None:
        self._known: Lru[Place, Decoded] = Lru(REMEMBERED_BYTES)
        self._used_at = math.inf

    def forget_idle(self) -> bool:
        """Returns whether anything was forgotten."""
        if idle := time.monotonic() - self._used_at > IDLE_SECONDS:
            self._known, self._used_at = Lru(REMEMBERED_BYTES), math.inf
        return idle

    def find(self, data: bytes, field: str, name: Hashable) -> tuple[Place | None, Callable[[], Decoded]]:
        """Where to `keep` the body, and a function that decodes it on any thread or raises ValueError.

        Only requests of the same `name` share anything.
        """
        opening = len(data) >= SHORTEST_REMEMBERED and _opening(field).search(
            data, max(data.find(field.encode()), 0)
        )
        if not opening:
            return None, lambda: Decoded(decode(data))
        start = opening.end()
        name = name, field, zlib.crc32(data[start : start + _OPENING_BYTES])
        alike = [self._known.get((name, slot)) or Decoded(None) for slot in range(_ALIKE)]
        for slot, last in enumerate(alike):
            if last.settled and data.startswith(last.settled, start):
                return (name, slot), partial(_decoded, data, field, start, last)
        oldest = min(range(_ALIKE), key=lambda slot: alike[slot].at)
        return (name, oldest), partial(_decoded, data, field, start, Decoded(None))

    def keep(self, place: Place, decoded: Decoded, size: int) -> None:
        if decoded.settled:
            self._used_at = decoded.at
            self._known.put(place, decoded, size + _ITEM_BYTES * len(decoded.items))


@cache
def _opening(field: str) -> re.Pattern[bytes]:
    return re.compile(rb'%b"\s*:\s*\[' % field.encode())  # a pattern that began with the quote would be slow


def _decoded(data: bytes, field: str, start: int, last: Decoded) -> Decoded:
    resumed = start + len(last.settled)
    try:
        try:
            new, ends = _items(data, resumed)
        except msgspec.DecodeError:
            new, ends = _items(without_halves(data), resumed)
        fields = decode(b"".join([memoryview(data)[:start], _PLACE, data[ends[-1] - 1 :]]), _FIELDS)
        if bytes(fields.get(field, b"")) != b"[%b]" % _PLACE:
            raise ValueError("That list is not the history.")
        # The tools stay the same objects even when the system prompt changes, as Claude Code's does.
        body = {
            name: last.body[name] if raw == last.fields.get(name) else decode(bytes(raw))
            for name, raw in fields.items()
        }
    except ValueError:
        return Decoded(decode(data))  # which has the usual words for what is wrong, if anything is
    count = max(len(new) - RECENT_ITEMS, 0)
    settled = memoryview(data)[start : ends[count - 1] if count else resumed]
    body[field] = last.items + new
    return Decoded(body, last.memo or Memo(), settled, last.items + new[:count], fields, time.monotonic())


def _items(data: bytes, start: int) -> tuple[list[Any], list[int]]:
    """The rest of a list's items, and for each the offset after the comma or bracket that follows it."""
    view = memoryview(data)
    items: list[Any] = []
    ends: list[int] = []
    while True:
        end = start + _first_value_length(view[start:])
        items.append(_DECODE(view[start : end - 1]))
        ends.append(start := end)
        if data[end - 1] == ord("]"):
            return items, ends
        if data[end - 1] != ord(","):
            raise ValueError("A comma is missing.")
        pause()


def _first_value_length(data: memoryview) -> int:
    """With the one character after it. msgspec tells where a value ends only in its error."""
    try:
        _SKIP(data)
    except msgspec.DecodeError as error:
        if found := _TRAILING.fullmatch(str(error)):
            return int(found[1])
        raise
    raise ValueError("The list does not end.")


R = TypeVar("R", bound="HistoryReader")


class HistoryReader(Fold[Any]):
    """Reads the items of a history as messages. Each dialect has a subclass."""

    field = "messages"

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._count = 0

    def read(self, item: Json) -> None:
        raise NotImplementedError

    def add(self, items: list[Any]) -> None:
        each({self.field: items}, self.field, self.read, self._count)
        self._count += len(items)


def read_history(reader: R, items: list[Any], memo: Memo | None, key: object = None) -> tuple[R, int]:
    """The reader after all the items, and how many of its messages came from the recent ones."""
    settled, whole = fold(memo, reader, key, items, RECENT_ITEMS)
    return whole, len(whole.messages) - len(settled.messages)
