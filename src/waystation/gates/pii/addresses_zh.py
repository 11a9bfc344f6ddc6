"""Chinese addresses have no spaces, so a rule finds the house number and works back to the start."""

import re
from collections.abc import Iterator

from waystation.gates.engine.context import after, before, size
from waystation.gates.engine.scanner import Span
from waystation.gates.pii.rulebook import RuleFile

_FILE = RuleFile("addresses_zh")

_REGION = _FILE.compile("<<regions>>")
_ANCHOR = _FILE.compile("<<estate>>|<<road>>")
_RUN_BEFORE = _FILE.compile(r"(?:[<<han>>]+[省市区县] )*[<<han>>]*$")
_INTRODUCTION = re.compile(r".*(?:地址[是为]?|住址[是为]?|位于|[住在到至往是为给从去]|地点)")
_TAIL = _FILE.compile(r"(?:(?:[<<han>>]{1,8}?<<estate>>)?<<part>>)*(?:\d{3,4}(?![\d-]))?")
_DIVISION = re.compile("[省市区县镇乡]")
_NOT_A_ROAD = re.compile(
    r"(?:线路|电路|思路|链路|道路|[通频知轨管跑赛信车报味]道|回路|支路|网路|这里|那里|哪里|公里|数据中心"
    r"|一路)$"
)


def _start_of(run: str) -> int:
    """Where the address starts in the characters that lead up to its number."""
    if region := _REGION.search(run):
        return region.start()
    division = _DIVISION.search(run, 2)
    first_name_end = division.start() if division else len(run) - 1
    introduction = _INTRODUCTION.match(run[: max(first_name_end - 1, 0)])
    return max(introduction.end() if introduction else 0, first_name_end - (4 if division else 6))


def _whole(data: bytes, start: int, end: int) -> Iterator[Span]:
    anchor = _ANCHOR.match(data[start:end].decode())
    lead = _RUN_BEFORE.search(before(data, start, 120))
    tail = _TAIL.match(after(data, end, 120))
    assert anchor and lead and tail
    run = lead[0] + anchor[0]
    if len(lead[0]) >= 2 and not _NOT_A_ROAD.search(run):
        yield start - size(lead[0][_start_of(run) :]), end + size(tail[0]), 0.9


RULES = _FILE.rules(whole=_whole)
