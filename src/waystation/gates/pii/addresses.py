"""Postal addresses in Latin script. A rule finds the street, and the address grows outwards from it."""

import re
from collections.abc import Iterator

from waystation.gates.engine.context import after, before, size
from waystation.gates.engine.scanner import Span
from waystation.gates.pii.rulebook import RuleFile

_FILE = RuleFile("addresses")

_TAIL = _FILE.compile(
    r"(?: (?:[NS][EW]?|[EW])\b)?(?:\.?<<break>><<unit>>){0,2}"
    r"(?:\.?(?:<<break>><<town>>){0,3}<<break>><<postcode>>(?: <<town>>)?(?:, <<town>>)?"
    r"|(?:\.?, <<town>>){1,3})?"
)
_HEAD = _FILE.compile(r"(?:<<unit>>,? )?(?:(?<![\w.:-])\d{1,5},? )?$")
_STREET_BEFORE_UNIT = _FILE.compile(
    r"(?:\b<<house>> )*(?:(?:<<letter>>|['.-])+ ){1,4}<<house>>\.?<<break>>$|(?:\b<<house>> )+"
    r"(?:<<letter>>+\.? ){0,3}<<letter>>+\.?<<break>>$"
)
_NOT_A_STREET = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec) \d|"
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December|Monday"
    r"|Tuesday"
    r"|Wednesday|Thursday|Friday|Saturday|Sunday|Python|Windows|Linux|Node|Version|Section|Chapter|Page"
    r"|Line|Level|Step|Port|Table|Figure|Room|Gate|Hard|Disk|Flash|Google|Test|The|[AP]M|[A-Z]{2,4} \d)\b"
)


def _whole(data: bytes, start: int, end: int, confidence: float = 0.85) -> Iterator[Span]:
    head = _HEAD.search(before(data, start, 28))
    tail = _TAIL.match(after(data, end, 160))
    assert head and tail  # both may be empty
    yield start - size(head[0]), end + size(tail[0].rstrip(".")), confidence


def _plausible(data: bytes, start: int, end: int) -> Iterator[Span]:
    """For a shape that dates, versions and titles have too."""
    if not _NOT_A_STREET.search(data[start:end].decode()):
        yield from _whole(data, start, end, 0.7)


def _around_unit(data: bytes, start: int, end: int) -> Iterator[Span]:
    if street := _STREET_BEFORE_UNIT.search(before(data, start, 72)):
        words = re.sub(r"^(?:[a-z']+ )+(?=[^a-z])", "", street[0])
        yield from _whole(data, start - size(words), end, 0.7)


def _is_not_a_phrase(value: str) -> bool:
    return not re.search(r" (?:the|a|of|to|on|in|per|and|miles?|km|for|is) ", value)


RULES = _FILE.rules(
    whole=_whole, plausible=_plausible, is_not_a_phrase=_is_not_a_phrase, around_unit=_around_unit
)
