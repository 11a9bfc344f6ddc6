"""Chinese names: a surname, one or two characters of a given name, and a word boundary on each side."""

import re
from collections.abc import Iterator

from waystation.gates.engine.context import after, before, size
from waystation.gates.engine.scanner import Span
from waystation.gates.pii.rulebook import RuleFile, any_of, word_lists

_WORDS = word_lists("words_zh")
ORDINARY, DOUBLE_SURNAMES = _WORDS["ordinary"], _WORDS["double_surnames"]
SURNAMES, ONLY_SURNAMES, GIVEN = (
    "".join(sorted(_WORDS[name])) for name in ("surnames", "only_surnames", "given")
)
_FILE = RuleFile(
    "names_zh",
    surname=f"(?:{any_of(DOUBLE_SURNAMES)}|[{SURNAMES}])",
    only_surnames=ONLY_SURNAMES,
    given=GIVEN,
)

_OPENS = _FILE.compile(
    r"(?:^|[^<<han>>]|<<role>>|名字|户名|一下|微信"
    r"|[加人员者叫是和与及跟同给由向对让请找至到为把被的了于在问替帮据如])$"
)
_CLOSES = _FILE.compile(
    r"$|[^<<han>>]|<<title>>|名下|账[户号]|电话|手机|身份|银行|邮箱|家住|今[天年]|昨天|明天|目前|现[在居任]"
    r"|负责|表示|认为|已|先"
    "|一起|一直|修改|考|坐|过生日|提交|申请|联系|确认|购买|预[约订定]|办理|报名|担任|出生|毕业|参加|通过|值班"
    "|介绍|完成|本人|需要|护照"
    "|微信|签|查|持|女|男"
    "|[的是和与及在于说住将把被给向对从也都就还来去到要会曾等为因发打问已正刚不没有让请跟收写做吗呢啊吧]"
)
_STARTS = _FILE.compile("(?=(<<surname>>)([<<given>>]{1,2}))")
_PLACE_OR_FIRM = re.compile("[省市区县镇村路街]|公司|集团|大学|科技|大厦")


def _is_ordinary(lead: str, name: str, rest: str) -> bool:
    """Whether the characters are, or run into, an everyday word."""
    if name[1:] in ORDINARY and name[0] not in ONLY_SURNAMES:
        return True
    return name in ORDINARY or lead[-1:] + name[0] in ORDINARY or bool(_PLACE_OR_FIRM.match(rest))


def _in_run(data: bytes, start: int, end: int) -> Iterator[Span]:
    lead, run = before(data, start, 12), data[start:end].decode()
    text = lead + run + after(data, end, 12)
    free = 0
    for match in _STARTS.finditer(text, len(lead), len(lead) + len(run)):
        at, surname, given = match.start(), match[1], match[2]
        for name in (surname + given, surname + given[0]) if at >= free else ():
            if confidence := _judge(
                text[max(at - 4, 0) : at], name, text[at + len(name) : at + len(name) + 4]
            ):
                first = start + 3 * (at - len(lead))
                yield first, first + size(name), confidence
                free = at + len(name)
                break


def _judge(lead: str, name: str, rest: str) -> float:
    if _is_ordinary(lead, name, rest):
        return 0
    opens, closes = _OPENS.search(lead), _CLOSES.match(rest)
    if name[:2] in ORDINARY:
        return 0.6 if opens and closes and not _CLOSES.match(name[2:]) else 0
    if opens and closes:
        return 0.8
    unmistakable = len(name) > 2 or name[0] in ONLY_SURNAMES
    bounded = opens or closes or (len(name) > 2 and name[0] in ONLY_SURNAMES)
    return 0.6 if unmistakable and bounded and name[-1] + rest[:1] not in ORDINARY else 0


def _introduced(data: bytes, start: int, end: int) -> Iterator[Span]:
    """After a label any characters will do, so the name runs to the first word boundary."""
    run = data[start:end].decode() + after(data, end, 9)
    shortest = 3 if run[:2] in DOUBLE_SURNAMES else 2
    for length in (shortest, shortest + 1):
        if _CLOSES.match(run, length) and run[:2] not in ORDINARY:
            yield start, start + size(run[:length]), 0.9
            return


def _titled(data: bytes, start: int, end: int) -> Iterator[Span]:
    lead = before(data, start, 12)
    if _OPENS.search(lead) and lead[-1:] + after(data, start, 3) not in ORDINARY:
        yield start, end, 0.7


def _is_not_a_word(name: str) -> bool:
    return name[:2] not in ORDINARY and not _CLOSES.match(name, 1)


RULES = _FILE.rules(in_run=_in_run, introduced=_introduced, titled=_titled, is_not_a_word=_is_not_a_word)
