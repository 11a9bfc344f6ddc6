"""Recognises a value that was once found by its context when it comes back bare, without keeping it.

A fingerprint is a keyed digest of the value, and a 24-bit sketch of its end that says where trying the
digest is worthwhile. One automaton looks for all sketches, so a search hardly slows as they grow in number.

How far a value is remembered:

- A secret that could be an ordinary identifier, word or number: not at all.
- Any other secret: everywhere, if the finding was strong, and else in its conversation. What one client key
  sent is not recognised for another, whose holder could test guesses by seeing which of them get masked.
- Personal data: in its conversation.
- An echo, which is a value that the gateway itself put into a reply: in that conversation, and only
  after the very text that it followed there. So the history does not give away what was masked.
"""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import re2

from waystation.gates.engine.findings import SECRETS, Finding
from waystation.gates.engine.scanner import check_deadline, options, to_utf8
from waystation.gates.ordinary import is_ordinary
from waystation.gates.placeholders import id_of, in_single_quotes, keyed_digest, placeholder

# Names the findings of fingerprints that release 0.1.0 stored, which did not keep their rule.
SEEN_BEFORE = "seen-before"
CAPACITY = 20_000  # of those that hold everywhere, and again of the others
SHORTEST = 8
EVERYWHERE = b""
ECHO_LEAD = 16  # characters
_CONVERSATION_BYTES = 8  # of a scope; the rest stands for its client key, if it has one

WEAK = 0.75
# A sketch keeps three bits of each byte, as a letter.
_SKETCH = bytes(ord("a") + byte % 8 for byte in range(256))
# The newest sketches have an expression of their own, so that the large one is seldom compiled again.
_BATCH = 512


class Fingerprint(NamedTuple):
    """Stored as an array, so new fields go last and have defaults."""

    digest: bytes
    type: str
    sketch: bytes
    length: int  # in bytes, with the lead
    rule: str = SEEN_BEFORE
    confidence: float = WEAK
    scope: bytes = EVERYWHERE  # or a conversation
    value_id: str = ""  # of the value that this is a spelling of
    lead: int | None = None  # in an echo, the bytes that come before the value
    holder: bytes = b""  # the client key that sent it; empty for the daemon's owner


def scope_of(key: bytes, conversation: str) -> bytes:
    """`conversation` is `KEY/NAME`, with the id of the client key, or `None` for the daemon's owner."""
    client_key, slash, _ = conversation.partition("/")
    has_key = slash and client_key != "None"
    holder = keyed_digest(key, b"client key", to_utf8(client_key))[:8] if has_key else b""
    return keyed_digest(key, b"conversation", to_utf8(conversation))[:_CONVERSATION_BYTES] + holder


def is_scoped(finding: Finding) -> bool:
    """Whether what this finding teaches holds in its conversation only."""
    return finding.is_weak or finding.type not in SECRETS


def is_distinctive(value: str) -> bool:
    """Whether it may be masked away from its context. `%E2%99%A5` is too short, being one character."""
    return len(to_utf8(unquote(value))) >= SHORTEST and not is_ordinary(value)


def fingerprints_of(key: bytes, finding: Finding, value: str, scope: bytes) -> list[Fingerprint]:
    """What to remember of a value that only its context gave away."""
    if finding.type in SECRETS and not is_distinctive(value):
        return []
    holder = scope[_CONVERSATION_BYTES:]
    scope, confidence = (scope, WEAK) if is_scoped(finding) else (EVERYWHERE, finding.confidence)
    spellings = {value, in_single_quotes(value)}
    if finding.type in ("password", "database_url"):  # with and without the escapes of JSON and of a URL
        spellings |= {re.sub(r'["\\]', r"\\\g<0>", value), re.sub(r'\\(["\\])', r"\1", value)}
        spellings.add(re.sub(r"\\u(00[2-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), value))
        spellings |= {quote(to_utf8(value), safe=""), unquote(value)}
    about = finding.rule, confidence, scope, id_of(placeholder(key, to_utf8(value)))
    return [
        Fingerprint(_digest(key, data), finding.type, _sketch(data), len(data), *about, holder=holder)
        for data in map(to_utf8, spellings)
        if len(data) >= SHORTEST
    ]


def echo_of(key: bytes, type_: str, rule: str, before: str, value: str, scope: bytes) -> Fingerprint | None:
    """For a value that was restored after the text `before`. None if the two are too short."""
    lead = to_utf8(before[-ECHO_LEAD:].rpartition("\n")[2])
    data = lead + to_utf8(value)
    if len(data) < SHORTEST:
        return None
    digest, value_id = _digest(key, data), id_of(placeholder(key, to_utf8(value)))
    return Fingerprint(digest, type_, _sketch(data), len(data), rule, WEAK, scope, value_id, len(lead))


class Fingerprints:
    """One thread may search while another adds."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._known: dict[tuple[bytes, bytes], Fingerprint] = {}  # by digest, and by scope or else holder
        self._of_any_key: dict[bytes, Fingerprint] = {}  # by digest, for the owner, logs and peers
        # For each sketch, the lengths of its values.
        self._lengths: dict[bytes, frozenset[int]] = {}
        self._expressions: tuple[int, dict[bytes, Any]] = (0, {})
        # Counts changes, so that what was searched earlier is known to be out of date.
        self.version = 0

    def __contains__(self, fingerprint: Fingerprint) -> bool:
        return self._get(fingerprint.digest, fingerprint.scope, fingerprint.holder) is not None

    def all(self) -> list[Fingerprint]:
        return list(self._known.values())

    def add(self, new: Fingerprint) -> None:
        if new in self:
            return
        self._known[new.digest, new.scope or new.holder] = new
        if new.holder and not new.scope:
            self._of_any_key[new.digest] = new
        self._lengths[new.sketch] = self._lengths.get(new.sketch, frozenset()) | {new.length}
        self.version += 1

    def find(self, data: bytes, scope: bytes, allowed: Container[str], deadline: float) -> Iterator[Finding]:
        """The known values in `data`, less those whose ids are `allowed`."""
        if not self._lengths:
            return
        sketched, holder = data.translate(_SKETCH), scope[_CONVERSATION_BYTES:]
        for expression in self._current_expressions():
            offset = 0
            while match := expression.search(sketched, offset):
                check_deadline(deadline)
                offset, end = match.start() + 1, match.end()
                for length in self._lengths.get(match[0], ()):
                    digest = _digest(self._key, data[end - length : end]) if length <= end else b""
                    known = self._get(digest, scope, holder) or (not holder and self._of_any_key.get(digest))
                    if known and known.value_id not in allowed and _applies(known, data, end - length, end):
                        start = end - length + (known.lead or 0)
                        yield Finding(known.type, start, end, known.confidence, known.rule)

    def forget_oldest(self) -> None:
        if len(self._known) < 3 * CAPACITY:
            return
        newest = Fingerprints(self._key)
        for scoped in (False, True):
            for known in [known for known in self.all() if bool(known.scope) is scoped][-CAPACITY:]:
                newest.add(known)
        self._known, self._of_any_key, self._lengths = newest._known, newest._of_any_key, newest._lengths
        self.version += 1

    def _get(self, digest: bytes, scope: bytes, holder: bytes) -> Fingerprint | None:
        get = self._known.get
        return get((digest, scope)) or get((digest, holder)) or get((digest, EVERYWHERE))

    def _current_expressions(self) -> list[Any]:
        built_at, expressions = self._expressions
        if built_at != (version := self.version):
            sketches = list(self._lengths)
            newest = len(sketches) - len(sketches) % _BATCH
            # Sorted, so that re2 shares their prefixes.
            patterns = [b"|".join(sorted(part)) for part in (sketches[:newest], sketches[newest:]) if part]
            expressions = {
                pattern: expressions.get(pattern) or re2.compile(pattern, options()) for pattern in patterns
            }
            re2.purge()  # or its own cache would keep every outdated expression
            self._expressions = version, expressions
        return list(expressions.values())


def _applies(known: Fingerprint, data: bytes, start: int, end: int) -> bool:
    """A store keeps no values, so an ordinary one that an earlier release learned is turned down here."""
    before, after = data[max(start - 1, 0) : start], data[end : end + 1]
    if known.lead is not None:
        return known.lead > 0 or before in b"\n\"'"  # with no lead, it began a line or a string
    if not is_ordinary(data[start:end].decode(errors="replace")):
        return True
    return bool(known.scope) and known.type not in SECRETS and not (before.isalnum() or after.isalnum())


def _sketch(data: bytes) -> bytes:
    return data[-SHORTEST:].translate(_SKETCH)


def _digest(key: bytes, data: bytes) -> bytes:
    return keyed_digest(key, b"fingerprint", data)
