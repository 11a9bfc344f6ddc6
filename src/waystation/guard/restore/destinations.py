"""Which files a tool call would write a value to, and whether the value may go there."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from waystation.gates.placeholders import PREFIX, Correction, placeholders_in
from waystation.guard.restore.rules import kind_of
from waystation.guard.restore.shell import Command, Literal, Script

# Stands for a commit's message, a pull request and the like.
MESSAGE = "COMMIT_EDITMSG"

_HEADER = re.compile(
    r"^(?:\*\*\* (?:Add File|Update File|Move to):|\+\+\+) (?:b/)?([^\t\r\n]+)", re.MULTILINE
)
_OLD_LINE = re.compile(r"^[ @-].*", re.MULTILINE)
_IN_PLACE = re.compile(r"-\w*i|--in-place")
_SCRIPT = re.compile(r"\.(?:(?:ba|z)?sh|bashrc|zshrc|(?:bash_|z)?profile|envrc)$")
_PRINTERS = ("echo", "printf", "cat", "tee")
_POSTS = re.compile(
    r"git (?:-\S+ (?:[^-\s]\S* )?)*(?:commit|tag|notes)\b|(?:gh|glab) (?:pr|mr|issue|release|gist)\b"
)
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php")
_WRITING_CODE = re.compile(r"(?i)write|put_contents")
_QUOTED_NAME = re.compile(r"""['"]([\w./-]{1,200})['"]""")


class Destination(NamedTuple):
    paths: list[str]
    verbatim: bool = True  # the text goes there as it stands, so a blank can take the value's place
    present: bool = False  # the call itself shows that the file holds the value already


class Section(NamedTuple):
    """The part of a patch that changes one file."""

    path: str
    start: int
    end: int
    present: frozenset[str]  # the placeholders in lines that the file has already


class Patch:
    """A patch in Codex's format, or a unified diff. Other text has no sections."""

    def __init__(self, text: str) -> None:
        headers = list(_HEADER.finditer(text)) if "*** Begin Patch" in text or "\n+++ " in text else []
        ends = [header.start() for header in headers[1:]] + [len(text)]
        self._sections = []
        for header, end in zip(headers, ends, strict=False):
            old_lines = "\n".join(_OLD_LINE.findall(text, header.end(), end))
            self._sections.append(
                Section(header[1].strip(), header.end(), end, frozenset(placeholders_in(old_lines)))
            )

    def section_at(self, offset: int) -> Section | None:
        index = bisect_right(self._sections, offset, key=lambda section: section.start)
        return self._sections[index - 1] if index else None


class ShellWrites:
    """The files that a script writes its own text to."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._known: dict[Literal, Destination] = {}

    def of(self, literal: Literal) -> Destination:
        if literal not in self._known:
            self._known[literal] = self._destination(literal)
        return self._known[literal]

    def _destination(self, literal: Literal) -> Destination:
        command, program = literal.command, literal.command.program
        if program in ("", "export"):  # a variable, which any later command may write out
            return Destination(self._all_printed, verbatim=False)
        if program in ("sed", "gsed", "perl") and any(map(_IN_PLACE.match, command.words)):
            return Destination([word for word in command.words[1:] if PREFIX not in word], verbatim=False)
        if program in ("sed", "gsed"):
            return Destination(command.outputs, verbatim=False)
        code = self._script.text[literal.start : literal.end]
        if _INTERPRETER.fullmatch(program) and _WRITING_CODE.search(code):
            return Destination(_QUOTED_NAME.findall(code), verbatim=False)
        return Destination(self._printed_to(command))

    def _printed_to(self, command: Command) -> list[str]:
        """Where the command's arguments or here-document end up, if it passes them on."""
        if _posts(command):
            return [MESSAGE]
        if command.program not in _PRINTERS:
            return []
        paths = []
        for each in command.pipeline():
            paths += [MESSAGE] if _posts(each) else each.outputs
            if each.program == "tee":
                paths += [word for word in each.words[1:] if word[:1] != "-" and word != "tee"]
        if paths:
            return [path for path in paths if path != "/dev/null"]
        if around := command.parent:
            return self._printed_to(around) if around.words else around.outputs
        return self._group_outputs

    @cached_property
    def _all_printed(self) -> list[str]:
        return sorted({path for command in self._script.commands for path in self._printed_to(command)})

    @cached_property
    def _group_outputs(self) -> list[str]:
        """Of the groups and loops that are redirected as a whole. Any command may be in one."""
        ends = (command for command in self._script.commands if command.program in ("}", "done", "fi"))
        return sorted({path for command in ends for path in command.outputs})


def blanks(destination: Destination, placeholder: str, origins: Callable[[], Collection[str]]) -> bool:
    """Whether to write a blank in place of the value. Raises Correction if neither will do."""
    kinds = {path: kind_of(path) for path in destination.paths}
    guarded = [path for path, kind in kinds.items() if kind in ("published", "source")]
    if destination.present or not guarded:
        return False
    came_from = origins()
    foreign = [path for path in guarded if not is_among(path, came_from)]
    if published := [path for path in foreign if kinds[path] == "published"]:
        documents = [path for path in came_from if kind_of(path) == "published"]
        if documents and MESSAGE not in kinds and "private" not in map(kind_of, came_from):
            # A blank would spoil a sample, and the value itself may be a real one from private notes.
            source = documents[0] if len(documents) == 1 else "a document"
            raise Correction(
                f"{placeholder} stands for a value in {source} that may be a real secret. To move "
                f"that text to {published[0]} as it is, use a command that does not name the value, such as "
                "mv, or sed with line numbers. Otherwise write a made-up example."
            )
        if destination.verbatim and len(published) == len(kinds):
            return True
        raise Correction(
            f"{placeholder} stands for a real secret, and {published[0]} is meant to be shared. "
            "Write a made-up example there. If that file already holds the secret, read it first."
        )
    if foreign and came_from and all(kind_of(path) == "private" for path in came_from):
        raise Correction(
            f"{placeholder} stands for a real secret from {min(came_from)}, which must not be copied into "
            f"{foreign[0]}. Have the code read it from the environment or from that file."
        )
    return False


def is_new_in_script(destination: Destination, origins: Callable[[], Collection[str]]) -> bool:
    """Whether the value goes into a shell script that did not have it, and so has to be quoted there."""
    scripts = filter(_SCRIPT.search, destination.paths)
    return not destination.present and any(not is_among(path, origins()) for path in scripts)


def is_among(path: str, others: Collection[str]) -> bool:
    """One tool names a file by its full path, and another by a relative one."""
    mine = _from_root(path)
    return any(mine.endswith(other) or other.endswith(mine) for other in map(_from_root, others))


def _from_root(path: str) -> str:
    return "/" + re.sub(r"^(?:\.{1,2}/|~/|/)+", "", path.replace("\\", "/"))


def _posts(command: Command) -> bool:
    return bool(_POSTS.match(" ".join(command.words[:8])))
