"""Tells the code in a text, which is its diffs and its Markdown code blocks, from the prose around it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from waystation.federation.delivery.code import diffs
from waystation.federation.delivery.code.checks import Blocks, Code

# A longer run of tildes is more often a heading's underline, or a traceback's.
_OPENING = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?:(`{3,})[^`]*|(~~~) ?[\w+#-]*\s*)")


class Parts(NamedTuple):
    """The text is `prose[0] + code[0] + prose[1] + ... + prose[-1]`."""

    prose: list[str]
    code: list[str]
    files: list[Code]  # of the diffs
    blocks: Blocks


def may_hold_code(text: str) -> bool:
    return "```" in text or "~~~" in text or diffs.may_hold_one(text)


def split(text: str) -> Parts:
    by_diffs = diffs.split(text)
    lines = [
        (line, in_diff)
        for prose, diff in zip(by_diffs.prose, [*by_diffs.diffs, ""], strict=True)
        for piece, in_diff in ((prose, False), (diff, True))
        for line in re.findall(r"[^\n]*\n|[^\n]+", piece)
    ]
    outside_diffs = ["\n" if in_diff else line for line, in_diff in lines]
    fenced = frozenset(_fenced(outside_diffs))
    marked = ((in_diff or index in fenced, line) for index, (line, in_diff) in enumerate(lines))
    parts = Parts([""], [], by_diffs.files, Blocks("".join(outside_diffs), fenced))
    for is_code, run in groupby(marked, key=lambda pair: pair[0]):
        piece = "".join(line for _, line in run)
        if is_code:
            parts.code.append(piece)
            parts.prose.append("")
        else:
            parts.prose[-1] = piece
    return parts


def _fenced(lines: list[str]) -> Iterator[int]:
    """The indexes of the lines between fences. A block that is never closed runs to the end."""
    fence = ""
    for index, line in enumerate(lines):
        if not fence:
            opening = _OPENING.fullmatch(line)
            fence = (opening[1] or opening[2]) if opening else ""
        elif (bare := line.strip(" \t>\r\n")).startswith(fence) and not bare.strip(fence[0]):
            fence = ""
        else:
            yield index
