"""Code is gated by what is new in it, and is never rewritten: it passes whole, or it is held."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from waystation.federation.delivery.inbox import Place
from waystation.gates.engine.findings import Finding
from waystation.gates.pii.code import in_code, is_made_up
from waystation.gates.policy import OWN_KEY
from waystation.gates.sieve import Sieve

if TYPE_CHECKING:
    from waystation.gates.injection import Threat

FindThreats = Callable[[str], Sequence["Threat"]]

# On a diff's unchanged and removed lines these hold nothing up, or few diffs would go. The report names them.
_USUAL_IN_CODE = ("name", "address", "email", "phone", "ip_address")


class Code(NamedTuple):
    """A file, or the parts of one that a diff shows."""

    path: str
    new: str | None  # None if it cannot be scanned
    old: str = ""
    numbers: Sequence[int] = ()  # of the lines of `new`, unless they run from 1
    # In a pasted diff the old text travels too, and the peer may not have it. These are its lines' numbers.
    old_numbers: Sequence[int] = ()
    is_data: bool = False  # records or prose, of which only made-up values are excused

    def place(self, index: int, type: str, rule: str) -> Place:
        return Place(
            self.path,
            self.numbers[min(index, len(self.numbers) - 1)] if self.numbers else index + 1,
            type,
            rule,
        )


class Blocks(NamedTuple):
    """A text with its diffs blanked, and which of its lines are in Markdown code blocks."""

    text: str
    fenced: frozenset[int]


def block_disclosures(blocks: Blocks, sieve: Sieve) -> Iterator[Place]:
    """Gates 1 and 2. Any text can be fenced, so a block is excused only the values that are nobody's.

    The whole text is read, so that a value has the same context as it would have with no fence.
    """
    text = blocks.text
    ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    for finding in sieve.find(text)[0] if blocks.fenced else ():
        inside = blocks.fenced.intersection(_lines_of(finding, ends))
        if inside and not is_made_up(text, finding):
            yield Place("code block", min(inside) + 1, finding.type, finding.rule)


def disclosures(code: Code, sieve: Sieve) -> Iterator[Place]:
    """Gates 1 and 2. A value that the peer has already is no disclosure, unless it is our own key."""
    new = code.new or ""
    found = _find(new, sieve, code.is_data)
    if code.old_numbers:
        old, at, line = code._replace(numbers=code.old_numbers), 0, 0
        for finding in _find(code.old, sieve):
            at, line = finding.start, line + code.old.count("\n", at, finding.start)
            if finding.type not in _USUAL_IN_CODE:
                yield old.place(line, finding.type, finding.rule)
    if not found:
        return
    lines, old_lines = new.split("\n"), _line_set(code.old)
    ends = list(accumulate(len(line) + 1 for line in lines))
    for finding in found:
        spanned = _lines_of(finding, ends)
        added = [index for index in spanned if lines[index].removesuffix("\r") not in old_lines]
        if finding.type == OWN_KEY or (added and new[finding.start : finding.end] not in code.old):
            yield code.place((added or spanned)[0], finding.type, finding.rule)


def injections(code: Code, find: FindThreats, arriving: bool) -> Iterator[Place]:
    """Gate 3, on the added lines.

    A peer could pass an attack off as a diff's unchanged or removed lines, which an agent reads all the
    same. So on arrival those are checked too, for what is beyond doubt.
    """
    from waystation.gates.injection import STRIKE

    if not code.old.strip("\n"):  # all of it is new
        yield from (
            code.place(threat.line - 1, threat.family, threat.rule) for threat in find(code.new or "")
        )
        return
    old_lines = _line_set(code.old)
    lines = (code.new or "").split("\n")
    added = [index for index, line in enumerate(lines) if line.removesuffix("\r") not in old_lines]
    for threat in find("\n".join(lines[index] for index in added)) if added else ():
        yield code.place(added[min(threat.line, len(added)) - 1], threat.family, threat.rule)
    if arriving and code.old_numbers:
        sure = (threat for threat in find(code.old) if threat.confidence >= STRIKE)
        yield from (code.place(threat.line - 1, threat.family, threat.rule) for threat in sure)


def _find(text: str, sieve: Sieve, is_data: bool = False) -> list[Finding]:
    found = sieve.find(text)[0] if text else []
    return [one for one in found if not is_made_up(text, one)] if is_data else in_code(text, found)


def _lines_of(finding: Finding, ends: list[int]) -> range:
    return range(bisect_right(ends, finding.start), bisect_right(ends, finding.end - 1) + 1)


def _line_set(text: str) -> set[str]:
    return {line.removesuffix("\r") for line in text.split("\n")}
