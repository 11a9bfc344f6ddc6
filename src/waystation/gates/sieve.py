"""Gates 1 and 2: finds what a policy does not let through to a destination, and replaces it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import re2

from waystation.conversation.layout import Layout
from waystation.gates.document import NAME, SEPARATOR, Document, map_strings
from waystation.gates.engine.calibration import THRESHOLD, Tally, calibrated
from waystation.gates.engine.findings import SECRETS, Finding
from waystation.gates.engine.scanner import (
    NEVER,
    Rule,
    blanked,
    check_deadline,
    from_utf8,
    in_code_points,
    to_utf8,
    without_overlaps,
)
from waystation.gates.fingerprints import Fingerprint, Fingerprints, fingerprints_of, is_scoped
from waystation.gates.placeholders import hashed, id_of, placeholder, redacted
from waystation.gates.policy import OWN_KEY, Action, Policy
from waystation.gates.scanners import scanner_for
from waystation.gates.secrets import hidden_parts

# Shorter provider keys are dummies, such as `none` or `ollama`.
SHORTEST_OWN_KEY = 16
# These sign an attachment's URL, which is there for the provider to fetch.
_SIGNING = ("aws_key", "jwt")
# Shell variables around the blank that a known value leaves.
_VARIABLES = re.compile(rb"(?:\$[A-Z_]+|\$\{\w+\}|[:/@-])*+ {4,}(?:\$[A-Z_]+|\$\{\w+\}|[:/@-])*+")
_NO_CONVERSATION = b"none"


class Knowledge(NamedTuple):
    """What an installation brings to every scan."""

    key: bytes
    fingerprints: Fingerprints
    tallies: Mapping[str, Tally]
    vault_id: Callable[[str], str]
    allowed: frozenset[str] = frozenset()  # the ids of values that the operator does not want masked


class Replacement(NamedTuple):
    type: str
    rule: str
    action: Action
    value: str
    placeholder: str
    scoped: bool = False  # the verdict may differ in another conversation


class Cleaned(NamedTuple):
    value: Any
    replacements: Sequence[Replacement]


_UNCHANGED = Cleaned(None, ())


class Sifted(NamedTuple):
    items: list[Cleaned]
    # Of the masked values that only their context gave away.
    learned: Sequence[Fingerprint]


class Sieve:
    """Changes nothing outside itself, so it may run on any thread, or be abandoned and run again."""

    def __init__(
        self, policy: Policy, actions: Mapping[str, Action], own_keys: Iterable[str], knowledge: Knowledge
    ) -> None:
        self._policy = policy
        self._actions = actions
        self._knowledge = knowledge
        self._own_keys = sorted(key for key in own_keys if len(key) >= SHORTEST_OWN_KEY)
        own = map(re2.escape, self._own_keys)
        rules = (*policy.patterns, *(Rule(OWN_KEY, OWN_KEY, pattern, 1.0, alone=True) for pattern in own))
        self._scanner = scanner_for(frozenset(actions), rules)

    def sift(
        self,
        items: Sequence[tuple[str, Any]],
        layout: Layout | None,
        deadline: float = NEVER,
        scope: bytes = _NO_CONVERSATION,
    ) -> Sifted:
        """Clean JSON values, each given with its key, for the conversation `scope`. Raises `Overdue`."""
        document = Document()
        for key, value in items:
            map_strings(value, document.add, key, layout)
        data = document.joined()
        found, learned = self._found(data, scope, deadline)
        names = self._cleaned_names(document.names) if document.names else {}
        if not found and not names:
            return Sifted([Cleaned(value, ()) for _, value in items], ())
        parts = without_overlaps([part for finding in found for part in self._parts(data, finding)])
        strings = _within(document.spans(), [part for part in parts if not self._is_allowed(data, part)])
        return Sifted([self._cleaned(data, strings, names, item, layout) for item in items], learned)

    def find(self, text: str) -> tuple[list[Finding], Sequence[Fingerprint]]:
        """What `sift` would replace in a text, with offsets in code points, and what it would learn."""
        data = to_utf8(text)
        found, learned = self._found(data, _NO_CONVERSATION, NEVER)
        kept = [
            finding
            for finding in without_overlaps(found)
            if not all(self._is_allowed(data, part) for part in self._parts(data, finding))
        ]
        return list(in_code_points(data, kept)), learned

    def _found(self, data: bytes, scope: bytes, deadline: float) -> tuple[list[Finding], list[Fingerprint]]:
        """The findings, which may overlap, and the fingerprints that they teach."""
        known, allowed = self._knowledge.fingerprints, self._knowledge.allowed
        found = [f for f in self._scanner.candidates(data, deadline) if self._counts(data, f)]
        recalled = [f for f in known.find(data, scope, allowed, deadline) if self._counts(data, f)]
        if not found:
            return recalled, []
        if recalled:
            found = _without_shell_syntax(data, found, recalled)
        evident = self._scanner.need_no_context
        masked = (f for f in found if f.rule not in evident and self._actions[f.type] == "MASK")
        parts = [part for finding in masked for part in hidden_parts(data, finding)]
        learned = self._learn(data, parts, scope, deadline)
        if learned.version:  # their other places in the same text
            recalled += learned.find(blanked(data, parts, 0, len(data)), scope, allowed, deadline)
        return found + recalled, learned.all()

    def _cleaned_names(self, names: set[str]) -> dict[str, Cleaned]:
        """Of those names that hold a key."""
        if not self._scanner.evident(SEPARATOR.join(map(to_utf8, names))):
            return {}
        cleaned = {}
        for name in names:
            data, needed = to_utf8(name), _SIGNING if name.startswith("http") else ()
            found = [f for f in self._scanner.evident(data) if f.type not in needed and self._counts(data, f)]
            if found := [finding for finding in found if not self._is_allowed(data, finding)]:
                cleaned[name] = self._replaced(data, 0, len(data), without_overlaps(found))
        return cleaned

    def _counts(self, data: bytes, finding: Finding) -> bool:
        return finding.type == OWN_KEY or (
            finding.type in self._actions
            and calibrated(self._knowledge.tallies, finding.rule, finding.confidence) >= THRESHOLD
            and not self._policy.allows(from_utf8(data[finding.start : finding.end]))
        )

    def _parts(self, data: bytes, finding: Finding) -> list[Finding]:
        return hidden_parts(data, finding) if self._actions[finding.type] == "MASK" else [finding]

    def _is_allowed(self, data: bytes, part: Finding) -> bool:
        if not self._knowledge.allowed or self._actions[part.type] != "MASK":
            return False
        value = data[part.start : part.end]
        allowed = id_of(placeholder(self._knowledge.key, value)) in self._knowledge.allowed
        return allowed and not any(key in from_utf8(value) for key in self._own_keys)

    def _learn(self, data: bytes, parts: list[Finding], scope: bytes, deadline: float) -> Fingerprints:
        """The new fingerprints of values that only their context gave away."""
        key, learned = self._knowledge.key, Fingerprints(self._knowledge.key)
        surest = {data[part.start : part.end]: part for part in sorted(parts, key=lambda f: f.confidence)}
        for value, part in surest.items():
            check_deadline(deadline)
            if not self._stands_alone(part.type, value):
                for fingerprint in fingerprints_of(key, part, from_utf8(value), scope):
                    if fingerprint not in self._knowledge.fingerprints:
                        learned.add(fingerprint)
        return learned

    def _stands_alone(self, type_: str, value: bytes) -> bool:
        """Whether personal data would be found in any context, as a card's number is."""
        found = [] if type_ in SECRETS else self._scanner.candidates(value)
        return any(f.end - f.start == len(value) and f.confidence >= 0.8 for f in found)

    def _cleaned(
        self,
        data: bytes,
        strings: Iterator[tuple[int, int, list[Finding]]],
        names: Mapping[str, Cleaned],
        item: tuple[str, Any],
        layout: Layout | None,
    ) -> Cleaned:
        replacements: list[Replacement] = []

        def replace(text: str, key: str) -> Any:
            string = names.get(text, _UNCHANGED) if key is NAME else self._replaced(data, *next(strings))
            replacements.extend(string.replacements)
            return string.value

        cleaned = map_strings(item[1], replace, item[0], layout)
        return Cleaned(cleaned if replacements else item[1], replacements)

    def _replaced(self, data: bytes, offset: int, end: int, findings: list[Finding]) -> Cleaned:
        if not findings:
            return _UNCHANGED
        pieces, replacements = [], []
        for finding in findings:
            replacements.append(self._replacement(finding, data[finding.start : finding.end]))
            pieces += [from_utf8(data[offset : finding.start]), replacements[-1].placeholder]
            offset = finding.end
        return Cleaned("".join(pieces) + from_utf8(data[offset:end]), replacements)

    def _replacement(self, finding: Finding, value: bytes) -> Replacement:
        action, text = self._actions[finding.type], from_utf8(value)
        match action:
            case "MASK":
                shown = placeholder(self._knowledge.key, value)
            case "HASH":
                shown = hashed(self._knowledge.key, finding.type, value)
            case "VAULT":
                shown = f"[VAULT:{finding.type}:{self._knowledge.vault_id(text)}]"
            case _:
                shown = redacted(finding.type)
        return Replacement(finding.type, finding.rule, action, text, shown, is_scoped(finding))


def _without_shell_syntax(data: bytes, found: list[Finding], recalled: list[Finding]) -> list[Finding]:
    """A restored command comes back as `"PW="'value'""` or `"PW=value$NAME"`. Only `value` is the secret."""
    starts = {
        f.start for f in recalled if data[f.start - 2 : f.start] == b"\"'" and data[f.end : f.end + 1] == b"'"
    }
    if starts:
        found = [f for f in found if f.type not in SECRETS or starts.isdisjoint(range(f.start + 1, f.end))]
    if with_dollar := [f for f in found if b"$" in data[f.start : f.end]]:
        rest = blanked(data, recalled, 0, len(data))
        syntax = {f for f in with_dollar if _VARIABLES.fullmatch(rest, f.start, f.end)}
        found = [f for f in found if f not in syntax]
    return found


def _within(
    spans: Iterable[tuple[int, int]], found: list[Finding]
) -> Iterator[tuple[int, int, list[Finding]]]:
    """Each string's span with its findings, cut to fit it."""
    waiting = deque(found)
    for start, end in spans:
        inside = []
        while waiting and waiting[0].start < end:
            finding = waiting[0]
            if start <= finding.start and finding.end <= end:
                inside.append(finding)
            elif max(start, finding.start) < min(end, finding.end):
                inside.append(finding._replace(start=max(start, finding.start), end=min(end, finding.end)))
            if finding.end > end:
                break
            waiting.popleft()
        yield start, end, inside
