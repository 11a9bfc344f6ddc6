"""Recognises a value that was once found by its context when it comes back bare, without keeping it.

A fingerprint is a keyed digest of the value, and a short checksum of its longest word that says where
trying the digest is worthwhile. So the cost of a search does not grow with the number of fingerprints.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from waystation.gates.engine import check_deadline
from waystation.gates.findings import Finding
from waystation.gates.placeholders import keyed_digest

RULE = "seen-before"
CAPACITY = 20_000
SHORTEST = 8

# Words are runs of ASCII letters and digits. In a value that has none, they are single Chinese characters.
_SPACES = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))
_WORD = re.compile(rb"[^ ]+")
_WIDE = re.compile(rb"[\xe0-\xef][\x80-\xbf]{2}")
# A written-out line break would join the word after it.
_ESCAPE = re.compile(rb"\\[nrt]")
_PLAIN_WORD = re.compile(rb"[A-Z]?[a-z]{1,15}|[A-Z]{1,16}")


class Fingerprint(NamedTuple):
    digest: bytes
    type: str
    anchor: int
    # Where the anchoring word starts in the value, and the value's length, in bytes.
    offset: int
    length: int
    wide: bool


class Fingerprints:
    """One thread may search while another adds."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._by_digest: dict[bytes, Fingerprint] = {}
        self._places: dict[int, frozenset[tuple[int, int]]] = {}
        self._any_wide = False
        # Counts additions, so that what was searched earlier is known to be out of date.
        self.version = 0

    def __contains__(self, fingerprint: Fingerprint) -> bool:
        return fingerprint.digest in self._by_digest

    def all(self) -> list[Fingerprint]:
        return list(self._by_digest.values())

    def of(self, type_: str, value: bytes) -> Fingerprint | None:
        """None for what is too short or too ordinary to be masked wherever it appears."""
        words = list(_WORD.finditer(_words(value)))
        anchors = words or list(_WIDE.finditer(value))
        if len(value) < SHORTEST or _PLAIN_WORD.fullmatch(value) or not anchors:
            return None
        word = max(anchors, key=lambda match: len(match[0]))
        return Fingerprint(self._digest(value), type_, crc32(word[0]), word.start(), len(value), not words)

    def add(self, new: Fingerprint) -> None:
        if new in self:
            return
        self._by_digest[new.digest] = new
        self._places[new.anchor] = self._places.get(new.anchor, frozenset()) | {(new.offset, new.length)}
        self._any_wide |= new.wide
        self.version += 1

    def find(self, data: bytes, deadline: float) -> Iterator[Finding]:
        places = self._places
        if not places:
            return
        for word in self._anchors(data):
            for offset, length in places.get(crc32(word[0]), ()):
                check_deadline(deadline)
                start = word.start() - offset
                if start >= 0 and (known := self._by_digest.get(self._digest(data[start : start + length]))):
                    yield Finding(known.type, start, start + length, 0.9, RULE)

    def _anchors(self, data: bytes) -> Iterator[re.Match[bytes]]:
        """The words of each stretch of the text that holds an anchor. Other stretches never leave C."""
        text = _words(data)
        start = 0
        while start < len(text):
            end = text.find(b" ", start + 2048) + 1 or len(text)
            if not self._places.keys().isdisjoint(map(crc32, text[start:end].split())):
                yield from _WORD.finditer(text, start, end)
            start = end
        if self._any_wide:
            yield from _WIDE.finditer(data)

    def _digest(self, value: bytes) -> bytes:
        return keyed_digest(self._key, b"fingerprint", value)

    def forget_oldest(self) -> None:
        if len(self._by_digest) < 2 * CAPACITY:
            return
        newest = Fingerprints(self._key)
        for known in self.all()[-CAPACITY:]:
            newest.add(known)
        self._by_digest, self._places = newest._by_digest, newest._places


def _words(data: bytes) -> bytes:
    return _ESCAPE.sub(b"  ", data).translate(_SPACES)
