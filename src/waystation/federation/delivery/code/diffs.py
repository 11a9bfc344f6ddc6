"""Tells the unified diffs in a text from the prose around them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from waystation.federation.delivery.code.checks import Code

_SIGN = re.compile(r"^(?:@@|diff --(?:git|cc) )", re.MULTILINE)
_HUNK = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
# As a model writes one, or git for a merge.
_LOOSE_HUNK = re.compile(r"@@+(?: |\r?$)")
_GIT_HEADER = re.compile(
    r"(?:index [0-9a-f.,]+(?: \d+)?|(?:old|new|new file|deleted file) mode \d+|(?:dis)?similarity index \d+%"
    r"|(?:rename|copy) (?:from|to) .+|Binary files .+ differ|GIT binary patch)\r?$"
)
_BINARY = re.compile(
    r"(?:(?:literal|delta) \d+|[A-Za-z](?:[0-9A-Za-z!#$%&()*+;<=>?@^_`{|}~-]{5}){1,13}|)\r?$"
)
_NO_NEWLINE = "\\ No newline at end of file"


class Split(NamedTuple):
    """The text is `prose[0] + diffs[0] + prose[1] + ... + prose[-1]`."""

    prose: list[str]
    diffs: list[str]
    files: list[Code]


@dataclass
class _File:
    path: str = "diff"
    new: list[str] = field(default_factory=list)
    old: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    old_numbers: list[int] = field(default_factory=list)  # where each old line stands in the new file
    binary: bool = False

    def add(self, line: str, number: int) -> None:
        self.new.append(line)
        self.numbers.append(number)

    def as_code(self) -> list[Code]:
        text = Code(self.path, "\n".join(self.new), "\n".join(self.old), self.numbers, self.old_numbers)
        return [text, Code(self.path, None)] if self.binary else [text]


def may_hold_one(text: str) -> bool:
    return ("@@" in text or "diff --" in text) and bool(_SIGN.search(text))


def split(text: str) -> Split:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    bare = [line.removesuffix("\n") for line in lines]
    found, taken, at = Split([], [], []), 0, 0
    while at < len(lines):
        start = at
        while (end := _read_file(bare, at, file := _File())) > at:
            found.files.extend(file.as_code())
            at = end
        if at > start:
            found.prose.append("".join(lines[taken:start]))
            found.diffs.append("".join(lines[start:at]))
            taken = at
        at += 1
    found.prose.append("".join(lines[taken:]))
    return found


def _read_file(lines: list[str], start: int, file: _File) -> int:
    """Returns where the file's part of the diff ends, which is `start` if none begins there."""
    at = start
    if _line(lines, at).startswith(("diff --git ", "diff --cc ")):
        file.path = lines[at].rstrip("\r").rpartition(" ")[2].strip('"').removeprefix("b/")
        at += 1
        while _GIT_HEADER.match(_line(lines, at)):
            file.binary |= lines[at].startswith("GIT binary")
            at += 1
    if _names_files(lines, at):
        old, new = (line[4:].partition("\t")[0].rstrip("\r").strip('"') for line in lines[at : at + 2])
        file.path = old.removeprefix("a/") if new == "/dev/null" else new.removeprefix("b/")
        at += 2
    for header in lines[start:at]:  # a path can disclose something too
        if not header.startswith("index "):
            file.add(header, 0)
    while file.binary and at < len(lines) and _BINARY.match(lines[at]):
        at += 1
    while _HUNK.match(_line(lines, at)) or (at > start and _LOOSE_HUNK.match(_line(lines, at))):
        at = _read_hunk(lines, at, file)
    return at


def _read_hunk(lines: list[str], start: int, file: _File) -> int:
    """A line is taken to be old only inside a hunk whose counts add up. Any other counts as added."""
    at, number = start + 1, 1
    header = _HUNK.match(lines[start])
    if header:
        number = int(header[2])
    if header and (end := _counted_end(lines, at, int(header[1] or 1), int(header[3] or 1))):
        file.old.append(lines[start][header.end() :])  # the enclosing function's first line
        file.old_numbers.append(number)
        for line in lines[at:end]:
            if not line.startswith("+"):
                file.old.append(line[1:])
                file.old_numbers.append(number)
            if not line.startswith(("-", "\\")):
                file.add(line[1:], number)
                number += 1
        at = end
    else:
        file.add(lines[start], number)
    while _continues(lines, at):
        if lines[at].rstrip("\r") != _NO_NEWLINE:
            file.add(lines[at][1:], number)
            number += not lines[at].startswith("-")
        at += 1
    return at


def _counted_end(lines: list[str], at: int, old: int, new: int) -> int | None:
    while old > 0 or new > 0:
        if at == len(lines):
            return None
        # An editor may have stripped the space from an empty line.
        mark = lines[at].rstrip("\r")[:1] or " "
        if mark not in " +-" and lines[at].rstrip("\r") != _NO_NEWLINE:
            return None
        old, new, at = old - (mark in " -"), new - (mark in " +"), at + 1
    return at if old == new == 0 else None


def _continues(lines: list[str], at: int) -> bool:
    line = _line(lines, at)
    if at < len(lines) and not line.rstrip("\r"):
        return _line(lines, at + 1).startswith(("+", " "))
    return line.startswith((" ", "+", "-", "\\ ")) and not _names_files(lines, at)


def _names_files(lines: list[str], at: int) -> bool:
    return _line(lines, at).startswith("--- ") and _line(lines, at + 1).startswith("+++ ")


def _line(lines: list[str], at: int) -> str:
    return lines[at] if at < len(lines) else ""
