"""Telephone numbers: by a shape that nothing else has, or by the words around a looser one."""

import re
from collections.abc import Iterator

from waystation.gates.engine.context import before, stands_alone
from waystation.gates.engine.scanner import Span
from waystation.gates.pii.rulebook import RuleFile

_FILE = RuleFile("phones")

_NOT_A_NUMBER = re.compile(
    r"(?:19|20)\d\d[ .-][01]\d[ .-][0-3]\d|[0-3]\d[.-][0-3]\d[.-](?:19|20)\d\d\b|\d+\.\d+$"
    r"|\d{1,3}(?:\.\d{1,3}){3}$|\d{3}-\d\d-\d{4}$|(?:19|20)\d\d-(?:19|20)\d\d$"
)
_OTHER_LABEL = re.compile(
    r"(?i:\b(?:card|order|account|licen[sc]e|invoice|ticket|isbn|serial|imei|zip)(?: number| no\.?)?(?: is)?"
    r"|(?:\b|_)(?:id|size|time|ts|offset|seed|bytes)|订单号|单号)[\"']?\s*[:=#：]?\s*[\"']?$"
)
_IN_A_ROW = re.compile(rb"\d \Z")


def _digits(value: str) -> str:
    return "".join(filter(str.isdigit, re.split("x|e", value)[0]))


def _shaped(data: bytes, start: int, end: int) -> Iterator[Span]:
    if stands_alone(data, start, end) and not _OTHER_LABEL.search(before(data, start, 24)):
        yield start, end, 0.85


def _national(data: bytes, start: int, end: int) -> Iterator[Span]:
    value = data[start:end].decode()
    in_a_row = _IN_A_ROW.search(data, max(start - 2, 0), start)
    if 9 <= len(_digits(value)) <= 12 and not in_a_row and not _NOT_A_NUMBER.match(value):
        yield from ((start, end, 0.6) for _ in _shaped(data, start, end))


def _labelled(data: bytes, start: int, end: int) -> Iterator[Span]:
    value = data[start:end].decode()
    if 7 <= len(_digits(value)) <= 13 and not _NOT_A_NUMBER.match(value):
        yield from _shaped(data, start, end)


def _international(data: bytes, start: int, end: int) -> Iterator[Span]:
    value = data[start:end].decode()
    if data[start - 1 : start].isalnum() and data[start - 2 : start - 1] != b"\\":
        return
    if not 8 <= len(_digits(value)) <= 15 or re.fullmatch(r"\+\d+\.\d+(?:e\d+)?", value):
        return
    import phonenumbers  # slow to import, and most texts have no candidate

    # An unbroken run of digits could be any signed number, so it must be one that is really in use.
    accepts = phonenumbers.is_valid_number if value[1:].isdigit() else phonenumbers.is_possible_number
    try:
        if accepts(phonenumbers.parse(value)):
            yield start, end, 0.9
    except phonenumbers.NumberParseException:
        return


def _north_american(data: bytes, start: int, end: int) -> Iterator[Span]:
    if not data[start - 1 : start].isdigit():
        yield from _shaped(data, start, end)


RULES = _FILE.rules(
    international=_international,
    north_american=_north_american,
    national=_national,
    shaped=_shaped,
    labelled=_labelled,
)
