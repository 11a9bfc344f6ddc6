"""Runs many rules over a text in linear time.

One re2 `Set` says which rules could match in each block of about 3 KB. Only those are run again to find
where, and only their matches reach a validator written in Python.
"""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import re2

from waystation.gates.engine.context import whole_characters
from waystation.gates.engine.findings import SECRETS, Finding
from waystation.gates.engine.shown import as_shown, as_written, has_unseen
from waystation.slices import pause

# Start and end, in bytes, and confidence.
Span = tuple[int, int, float]

BLOCK = 3072
# A block ends with a line, unless that would make it longer than this.
LONGEST_BLOCK = 8192
# Blocks share about this much, so that a value is seen together with the words before it.
OVERLAP = 160

# With every type on, re2's default leaves a Set too little memory, and it runs ten times slower.
_ROOM = 128 << 20

NEVER = math.inf
# Calibration cannot silence a rule of this confidence.
_SETTLES = 0.85
# With this many sure secrets in a block, it is cheaper to ask the Set about the rest than to pass over each.
_MANY = 4

_BREAK = re.compile(rb"""[\s,;"']""")
_BETWEEN_WORDS = re.compile(rb"""[\s,;"'\xe0-\xef]""")


class Overdue(Exception):
    """A scan was given a deadline, on the monotonic clock, and has passed it."""


def check_deadline(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise Overdue
    pause()


class Rule(NamedTuple):
    """One way to recognise one type.

    Patterns are re2 syntax, matched against UTF-8; `\\b`, `\\w` and `\\d` are ASCII. A rule that starts
    with a bounded wildcard, or counts far, slows every other rule: give it a short `trigger`.
    """

    name: str
    type: str
    # Its first group, if it has one, is the value. If it is empty, `refine` searches each triggering block.
    pattern: str
    confidence: float
    # Judges the value alone.
    valid: Callable[[str], bool] | None = None
    # Given the whole text as UTF-8 and the value's offsets, gives the spans to report in its place.
    refine: Callable[[bytes, int, int], Iterable[Span]] | None = None
    # Stands for the pattern in the Set, so it must match in every block where the pattern does.
    trigger: str | None = None
    # A second trigger that the same block must hold. Two short ones cost the Set less than one long one.
    also: str | None = None
    # The value's own format gives it away, whatever is around it.
    alone: bool = False

    @property
    def is_guess(self) -> bool:
        return self.confidence <= _SETTLES and self.type in SECRETS


class _Group:
    """Rules that share a Set."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        triggers = dict.fromkeys(t for rule in rules for t in (rule.trigger or rule.pattern, rule.also) if t)
        self._set = search_set(triggers)
        indexes = {trigger: index for index, trigger in enumerate(triggers)}
        # For each trigger: its rules, each with the other trigger that it needs.
        self._rules: list[list[tuple[Rule, int]]] = [[] for _ in indexes]
        for rule in rules:
            trigger = rule.trigger or rule.pattern
            self._rules[indexes[trigger]].append((rule, indexes[rule.also or trigger]))

    def worth_running(self, block: bytes) -> Sequence[Rule]:
        hits = self._set.Match(block)
        if not hits:
            return ()
        return [rule for hit in sorted(hits) for rule, also in self._rules[hit] if also in hits]


class Scanner:
    """Finds what fixed groups of rules describe. Threads may share one.

    Each group costs a pass over the text, but the states of rules in one group multiply.
    """

    def __init__(self, *groups: Sequence[Rule]) -> None:
        self._groups = [_Group(rules) for rules in groups if rules]
        self.need_no_context = frozenset(rule.name for rules in groups for rule in rules if rule.alone)

    def scan(self, text: str, allowed: Callable[[str], bool] | None = None) -> list[Finding]:
        """Findings in order, none overlapping, with offsets in code points."""
        data = to_utf8(text)
        found = self.candidates(data)
        if allowed:
            found = [
                finding for finding in found if not allowed(from_utf8(data[finding.start : finding.end]))
            ]
        findings = without_overlaps(found)
        return findings if len(data) == len(text) else list(in_code_points(data, findings))

    def candidates(self, data: bytes, deadline: float = NEVER) -> list[Finding]:
        """Every rule's findings, which may overlap or repeat, with offsets in bytes."""
        if not has_unseen(data):
            return self._candidates(data, deadline)
        return list(as_written(data, self._candidates(as_shown(data), deadline)))

    def _candidates(self, data: bytes, deadline: float) -> list[Finding]:
        found: list[Finding] = []
        blocks = _blocks(data)
        for group in self._groups:
            # One automaton at a time, so that its states stay in the processor's cache.
            triggered = []
            for start, end in blocks:
                check_deadline(deadline)
                if rules := group.worth_running(data[start:end]):
                    triggered.append((rules, (start, end)))
            for rules, block in triggered:
                found += _in_block(group, rules, data, block, deadline)
        return found

    def evident(self, data: bytes) -> list[Finding]:
        """What the rules that need no context find in a short text."""
        rules = [rule for group in self._groups for rule in group.worth_running(data) if rule.alone]
        return [found for rule in rules for found in _run(rule, data, (0, len(data)), set(), NEVER)]


def to_utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_utf8(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


@cache
def compiled(pattern: str) -> Any:
    """The pattern as an re2 expression over bytes. Raises `re2.error`."""
    return re2.compile(pattern.encode(), options())


def search_set(patterns: Iterable[str], most_bytes: int = _ROOM) -> Any:
    """Its `Match` gives the indexes of the patterns that a text holds, or None."""
    patterns_set = re2.Set.SearchSet(options(most_bytes))
    for pattern in patterns:
        patterns_set.Add(pattern)
    patterns_set.Compile()
    return patterns_set


def without_overlaps(findings: list[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda f: (f.start, -f.end, f.rule)):
        if kept and finding.start < kept[-1].end:
            kept[-1] = _merged(kept[-1], finding)
        else:
            kept.append(finding)
    return kept


def _merged(first: Finding, second: Finding) -> Finding:
    if first.type in SECRETS or second.type in SECRETS:
        # The surest rule names the secret, and no part of either is left outside it.
        surest = max(first, second, key=lambda f: (f.type in SECRETS, f.confidence))
        return surest._replace(start=first.start, end=max(first.end, second.end))
    return max(first, second, key=lambda f: (f.end - f.start, f.confidence))


def options(most_bytes: int = _ROOM) -> Any:
    chosen = re2.Options()
    chosen.log_errors = False
    chosen.max_mem = most_bytes
    return chosen


def _blocks(data: bytes) -> list[tuple[int, int]]:
    blocks, start = [], 0
    while len(data) - start > 2 * BLOCK:
        end = data.find(b"\n", start + BLOCK, start + LONGEST_BLOCK) + 1
        if end:
            following = data.find(b"\n", end - OVERLAP, end) + 1
        elif cut := _BREAK.search(data, start + LONGEST_BLOCK):
            end = cut.end()
            following = (_BETWEEN_WORDS.search(data, end - 2 * OVERLAP) or cut).start()
        else:
            break
        blocks.append((start, end))
        start = following
        pause()
    return [*blocks, (start, len(data))]


def _in_block(
    group: _Group, rules: Sequence[Rule], data: bytes, block: tuple[int, int], deadline: float
) -> list[Finding]:
    found: list[Finding] = []
    # Where a sure secret starts and fills its word, so that no guessing rule need look there.
    settled: set[int] = set()
    guesses = rules
    for rule in rules:
        if rule.is_guess and rule not in guesses:
            continue
        before = len(settled)
        found += _run(rule, data, block, settled, deadline)
        if len(settled) - before >= _MANY:
            sure = (finding for finding in found if finding.start in settled)
            guesses = group.worth_running(blanked(data, sure, *block))
    return found


def blanked(data: bytes, findings: Iterable[Finding], start: int, end: int) -> bytes:
    """`data[start:end]` with spaces in place of the findings."""
    text = bytearray(data[start:end])
    for finding in findings:
        text[max(finding.start - start, 0) : finding.end - start] = b" " * (finding.end - finding.start)
    return bytes(text)


def _run(
    rule: Rule, data: bytes, block: tuple[int, int], settled: set[int], deadline: float
) -> Iterator[Finding]:
    name, type_, pattern, sureness, valid, refine = rule[:6]
    is_secret, is_guess = type_ in SECRETS, rule.is_guess
    covered = 0
    for start, end in _matches(pattern, data, block) if pattern else [block]:
        check_deadline(deadline)
        if end <= start or end <= covered or (is_guess and start in settled):
            continue
        if valid and not valid(from_utf8(data[start:end])):
            continue
        for first, covered, confidence in refine(data, start, end) if refine else [(start, end, sureness)]:
            if is_secret and confidence >= _SETTLES and data[covered : covered + 1] in b" \r\n\"'":
                settled.add(first)
                if data[first - 1 : first] in b"\"'":
                    settled.add(first - 1)
            yield Finding(type_, *whole_characters(data, first, covered), confidence, name)


def _matches(pattern: str, data: bytes, block: tuple[int, int]) -> Iterator[tuple[int, int]]:
    expression, value = _with_value_group(pattern)
    return (match.span(value) for match in expression.finditer(data, *block))


@cache
def _with_value_group(pattern: str) -> tuple[Any, int]:
    return compiled(pattern), min(compiled(pattern).groups, 1)


def in_code_points(data: bytes, findings: list[Finding]) -> Iterator[Finding]:
    offset = points = 0
    for finding in findings:
        start = points + len(from_utf8(data[offset : finding.start]))
        points = start + len(from_utf8(data[finding.start : finding.end]))
        offset = finding.end
        yield finding._replace(start=start, end=points)
