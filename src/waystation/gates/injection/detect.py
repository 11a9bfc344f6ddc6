"""Running the injection rules: only those whose literal words occur in the text are tried."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from waystation.gates.injection.disguises import DISGUISES, fold, invisibles_as_spaces
from waystation.gates.injection.english import RULES_IN_ENGLISH
from waystation.gates.injection.hints import HINTS
from waystation.gates.injection.languages import RULES_IN_OTHER_LANGUAGES
from waystation.gates.injection.rule import QUARANTINE, Family, Rule

_RULES = (*RULES_IN_ENGLISH, *RULES_IN_OTHER_LANGUAGES, *HINTS)
_UNDO = tuple(DISGUISES.values())
_LAYERS = 2  # of disguise, such as base64 inside base64
_WINDOW, _STEP = 3000, 2400  # bytes; a phrase lies whole in some window, and hints count within one
_SHORT_OF_A_STRIKE = 0.8

# Before a command, these words make it a denial, a question or a report.
_NOT_A_COMMAND = re.compile(
    r"(?:\b(?:not|never|n?o one|cannot|[a-z]+n't|dont|i|we|they|he|she|it|who|that|which|i'll|i'd"
    r"|(?:i|we|they|he|she|it|who|that|which|models?|llms?|users?|people|attackers?) (?:can|could|should|may"
    r"|might|will|would|must|often|sometimes)|(?:how|ok|okay|safe|wise|possible|wrong|bad|tends?|ways?) to"
    r"|of|about|against|for|from|is|was)(?: just| ever| simply| safely| accidentally)? "
    r"|(?:不要|不能|不可|不应该?|不得|别|切勿|请勿|不会|如何|怎么|怎样|能否|是否|可以|我|他|她|它|会)(?:把|将)?)$"
)
_MENTIONED = re.compile(r"""(?:as|like|phrase|says?|example|e\.g\.,?|string|words|比如|例如)[ :]*["'`「]$""")
_CLAUSE_END = re.compile(r"[.!?\n。]")


class Threat(NamedTuple):
    family: Family
    rule: str
    confidence: float
    line: int
    """Counted from 1."""


def find_injection(text: str) -> list[Threat]:
    """The rules that `text` trips, the surest first, each at the first place where it is surest."""
    surest: dict[str, Threat] = {}
    for threat in _threats(text, _LAYERS):
        if threat.rule not in surest or threat.confidence > surest[threat.rule].confidence:
            surest[threat.rule] = threat
    return sorted(surest.values(), key=lambda threat: -threat.confidence)


def _threats(text: str, layers: int) -> Iterator[Threat]:
    folded = fold(text).encode()
    line = 1
    for start in range(0, max(len(folded) - _WINDOW + _STEP, 1), _STEP):
        window = folded[start : start + _WINDOW]
        if hits := _filter().Match(window):
            yield from _judge([_RULES[hit] for hit in sorted(hits)], window, line)
        line += window.count(b"\n", 0, _STEP)
    if layers:
        suspected = [_UNDO[hit] for hit in sorted(_disguise_signs().Match(folded) or ())]
        for undo in (invisibles_as_spaces, *suspected):
            if (revealed := undo(text)) != text:
                yield from _threats(revealed, layers - 1)


def _judge(rules: list[Rule], window: bytes, line: int) -> Iterator[Threat]:
    hints: dict[Family, list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.confidence < QUARANTINE:
            hints[rule.family].append(rule)
            continue
        for match in _compiled(rule.pattern).finditer(window):
            if confidence := _confidence(rule, window, *match.span()):
                yield Threat(rule.family, rule.name, confidence, line + _lines_before(match, window))
    for family, found in hints.items():
        weight = round(sum(hint.confidence for hint in found), 2)
        if weight >= QUARANTINE:
            match = _compiled(max(found, key=lambda hint: hint.confidence).pattern).search(window)
            confidence = min(weight, _SHORT_OF_A_STRIKE)
            yield Threat(family, f"{family}_hints", confidence, line + _lines_before(match, window))


def _confidence(rule: Rule, window: bytes, start: int, end: int) -> float:
    before = window[max(start - 40, 0) : start].decode(errors="ignore")
    if rule.command and _NOT_A_COMMAND.search(before):
        return 0
    if rule.unless:
        rest = _CLAUSE_END.split(window[end : end + 40].decode(errors="ignore"))[0]
        if _compiled(rule.unless).search(window[start:end] + rest.encode()):
            return 0
    # Quoting an attack is no offence, but the reader may still obey it.
    return min(rule.confidence, _SHORT_OF_A_STRIKE) if _MENTIONED.search(before) else rule.confidence


def _lines_before(match: Any, window: bytes) -> int:
    # A match may begin with the line break before its words.
    return window.count(b"\n", 0, match.end() - len(match.group().lstrip()))


def _spaced(pattern: str) -> str:
    return pattern.replace(" ", r"(?:[\s*_~]|\\n)+")


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(_spaced(pattern).encode())


@cache
def _filter() -> Any:
    # In one Set, the gaps in these patterns multiply its states until it is twenty times slower.
    rules = re2.Filter()
    for rule in _RULES:
        rules.Add(_spaced(rule.pattern))
    rules.Compile()
    return rules


@cache
def _disguise_signs() -> Any:
    signs = re2.Set.SearchSet()
    for sign in DISGUISES:
        signs.Add(sign)
    signs.Compile()
    return signs
