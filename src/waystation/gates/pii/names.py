"""Names in Latin script. Rules find runs of capitalised words; lists and context say which are people."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from waystation.gates.engine.context import after, before, size
from waystation.gates.engine.scanner import LONGEST_BLOCK, Span
from waystation.gates.pii.rulebook import RuleFile, any_of, word_lists

_WORDS = word_lists("words")
GIVEN, ALSO_WORDS, SURNAMES = _WORDS["given"], _WORDS["also_words"], _WORDS["surnames"]
ORDINARY, FIRMS_AND_PLACES, _PARTICLES = _WORDS["ordinary"], _WORDS["firms_and_places"], _WORDS["particles"]
# Short surnames, and many long ones, are also words, towns or makes.
_PLAIN_SURNAMES = frozenset(
    name
    for name in SURNAMES
    if len(name) > 5 and ORDINARY.isdisjoint({name.lower(), name.lower().removesuffix("s")})
)
_FILE = RuleFile(
    "names",
    # re2's word boundary is ASCII, so names with an accent at either end are left to the other rules.
    given=rf"\b{any_of(GIVEN | _PLAIN_SURNAMES)}\b",
    given_or_word=rf"\b{any_of(ALSO_WORDS)}",
    particles=any_of(_PARTICLES),
)

_SURNAME_ENDING = re.compile(
    r"...(?:ov[aá]?|eva?|sk[iyaáý]|cki|wicz|czyk|[ei]?vich|vna|i[cć]h?ová|ić|enko|chuk|s[eo]n|dóttir|escu"
    r"|oulos|akis"
    r"|idis|nen|berg|str[oö]m|qvist|gren|lund|gaard|mann|stein|meier|meyer|bauer|elli|etti|ini|ucci|ez|eira"
    r"|moto|mura|yama|kawa|zaki|shita|oglu|oğlu|shvili|yan)$|^(?:Mc|O['’])"
)
_WORD_ENDING = re.compile(
    r"...(?:tions?|sions?|ments?|ness|ity|ities|[ai]ble|ous|ives?|ing|ings|ical|ional|ized?|ism|ists?|ology"
    r"|ics|ures?|ences?|ances?|ware|less|ful|ally|[ts]ors?|ted|ded|sed|ish|ary|ory|ies|led|ned|red)$"
)
_RARE_ENDING = _FILE.compile("...<<rare_endings>>$")
_TOKEN = re.compile(r"\S+")
_NOT_A_PERSON_BEFORE = re.compile(
    r"(?:\b(?:[Tt]he|[Aa]n?|in|near|San|Santa|Saint|St\.|New|Fort|Lake|Mount|class|import|new) "
    r"|[A-Za-z\d_.@/\\$<-])$"
)
_NOT_A_PERSON_AFTER = _FILE.compile(
    r"[<<upper>><<lower>>\d_(\[=/]|\.\w|-[a-z\d]| =| \d+(?:\n|$)|,? (?:Inc|LLC|Ltd|PLC|Corp|GmbH)\b"
)
_FIRM_BEFORE = re.compile(r"(?:\b(?:at|on|joined|became|work(?:s|ed)? for)|\d) $")
_FIRM_AFTER = re.compile(r" (?:\d|CI\b|&|is an? \w* ?(?:company|agency|firm|tool|library))|-[A-Z]")
# The confidence in words that are on no list. Firms and towns are like that too, so the sentence must agree.
_UNKNOWN = 0.55
_PERSON_BEFORE = re.compile(
    r"(?i)(?:\b(?:by|with|ask|tell|thanks?|invite|add|meet|met|contact|e-?mail|call|heard|cc|under|named?"
    r"|name of|think|starring|(?:interview|hir|ask|call)ed|\w{3,}(?:er|or|ist|ant))|:) $"
)
_PERSON_AFTER = re.compile(
    r"\r?$|['’]s | [(<]| (?:is|was) (?:an?|very|not|my|our)\b|, (?:the|an?|our|my|who) | (?:has|had|wrote"
    r"|called|wants|left|will|and (?:I|his|her))\b"
)
# A published credit is not private, and changing it would break the licence.
_CREDIT = re.compile(
    r"copyright|\(c\)|©|@author|__author|__credits|(?:#(?!\d)|//|\*)[^\n]*(?:authors?\b|maintainer|thanks"
    r"|credit|\bby\b)|^\W*(?:written|contributed|modified|adapted|created|suggested|added) by"
)
_COMMENT_OR_INDENT = re.compile(rb" {0,3}[\t#/*]| {4}")
_CODE = re.compile(r"^\s*(?:#|//|/?\*)|;$|[={}_`]|\w\(")
# A statement that lists or declares types, whose capitalised words are identifiers.
_DECLARATION = re.compile(
    r"\bimport (?:\w+(?:,| as) )+$|^[-+\s]*(?:(?:from \S+ )?import|export|using|use|class|extends|implements"
    r"|except|raise|throws) (?:type )?[({]? ?(?:[\w.]+(?:,| as) )*$"
    r"|\b[A-Z][a-z]+[A-Z]\w+, [A-Z][a-z]+[A-Z]\w+, $"
)


def _is_firm_or_place(word: str) -> bool:
    return word.lower() in FIRMS_AND_PLACES or word.lower().removesuffix("s") in FIRMS_AND_PLACES


def _is_ordinary(word: str) -> bool:
    lower = word.lower()
    if lower in ORDINARY or lower.removesuffix("s") in ORDINARY or _is_firm_or_place(word):
        return True
    if _SURNAME_ENDING.search(word):
        return False
    return bool(_WORD_ENDING.search(lower)) or lower.partition("-")[0] in ORDINARY


def _could_be_name(word: str) -> bool:
    return (
        len(word.rstrip(".")) == 1
        or word in GIVEN
        or word in ALSO_WORDS
        or word in SURNAMES
        or not _is_ordinary(word)
    )


def _evidence(words: list[str]) -> float:
    """How much the words alone look like a person's name."""
    first, last = words[0], words[-1]
    if len(words) == 1:
        return 0.6 if first in GIVEN or first in _PLAIN_SURNAMES or _RARE_ENDING.search(first) else 0
    is_surname = last in SURNAMES or bool(_SURNAME_ENDING.search(last))
    has_initial = any(len(word.rstrip(".")) == 1 for word in words[1:-1])
    if first in GIVEN or (first in ALSO_WORDS and (is_surname or has_initial)):
        return 0.9 if is_surname else 0.8
    if (
        has_initial
        or _SURNAME_ENDING.search(last)
        or (is_surname and len(last) > 5)
        or not (first + last).isascii()
    ):
        return 0.7
    return _UNKNOWN if is_surname or first in SURNAMES or (len(words) == 2 and not _is_ordinary(last)) else 0


def _names_in(run: str) -> Iterator[tuple[int, int, list[str]]]:
    """The stretches of a run that are left when its ordinary words are taken out."""
    tokens = list(_TOKEN.finditer(run))
    for possible, group in groupby(tokens, lambda token: token[0] in _PARTICLES or _could_be_name(token[0])):
        kept = list(group)
        full = [token for token in kept if token[0] not in _PARTICLES and len(token[0].rstrip(".")) > 1]
        if possible and full:
            start, end = full[0].start(), full[-1].end()
            following = run[end:].split()[:1]
            if not following or not _is_firm_or_place(following[0]):
                yield start, end, run[start:end].split()


def _judged(cued: float) -> Callable[[bytes, int, int], Iterator[Span]]:
    """`cued` is the confidence that the rule's own context gives to a name at the start of the run."""

    def refine(data: bytes, start: int, end: int) -> Iterator[Span]:
        if cued < 0.9 and _CREDIT.search(_line_before(data, start).lower()):
            return
        run = data[start:end].decode()
        for first, last, words in _names_in(run):
            confidence = max(_evidence(words), cued if first == 0 else 0)
            name_start, name_end = start + size(run[:first]), start + size(run[:last])
            if confidence < 0.7 and (last < len(run) or (first and len(words) > 1)):
                continue  # part of a title, such as "Ada Programming Language"
            if confidence and _fits(data, name_start, name_end, confidence, cued):
                yield name_start, name_end, confidence
                for part in (words[0], words[-1]) if len(words) > 1 else ():
                    yield from _next_mention(data, name_end, part)

    return refine


def _next_mention(data: bytes, offset: int, part: str) -> Iterator[Span]:
    """A person named in full is then called by one part of the name."""
    start = data.find(part.encode(), offset, offset + 400)
    end = start + size(part)
    starts_word = start > 0 and data[start - 1 : start].isspace()
    if starts_word and part.lower() not in ORDINARY and not _NOT_A_PERSON_AFTER.match(after(data, end)):
        yield start, end, 0.6


def _line_before(data: bytes, start: int) -> str:
    return before(data, start, 80).rpartition("\n")[2].rpartition("\\n")[2]


def _fits(data: bytes, start: int, end: int, confidence: float, cued: float) -> bool:
    lead, rest = _line_before(data, start), after(data, end).partition("\n")[0]
    if _NOT_A_PERSON_AFTER.match(rest):
        return False
    if cued >= 0.9:
        return True
    if b" " not in data[start:end] and _DECLARATION.search(lead):
        return False
    if confidence < 0.9 and _NOT_A_PERSON_BEFORE.search(lead[-8:]):
        return False
    if confidence < 0.7 and (_FIRM_BEFORE.search(lead[-12:]) or _FIRM_AFTER.match(rest)):
        return False
    if confidence == _UNKNOWN and not (_PERSON_BEFORE.search(lead[-24:]) or _PERSON_AFTER.match(rest)):
        return False
    return confidence >= 0.8 or not (_CODE.search(lead) or _CODE.search("." + rest))


def _lower_case(data: bytes, start: int, end: int) -> Iterator[Span]:
    first, _, second = data[start:end].decode().partition(" ")
    if first.title() in GIVEN or (len(first) > 2 and not _is_ordinary(first)):
        yield start, end if len(second) > 2 and not _is_ordinary(second) else start + size(first), 0.7


def _in_prose(data: bytes, start: int, end: int) -> Iterator[Span]:
    """Unknown words are weighed only on a line that starts as prose does."""
    line_start = data.rfind(b"\n", max(start - LONGEST_BLOCK, 0), start) + 1
    if not _COMMENT_OR_INDENT.match(data, line_start):
        yield from _judged(0)(data, start, end)


RULES = _FILE.rules(
    uncued=_judged(0), in_prose=_in_prose, labelled=_judged(0.9), cued=_judged(0.7), lower_case=_lower_case
)
