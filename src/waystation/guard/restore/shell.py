"""Reads a POSIX shell script far enough to know how each piece of literal text in it is quoted.

Expansions, and whatever follows a construct that is not understood, belong to no `Literal`.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

MOST_NESTING = 20
_MOST_USES = 50  # of one variable

_BARE = re.compile(r"""[^ \t\n'"\\$`;&|()<>]+""")
_IN_DOUBLE = re.compile(r'[^"\\$`]+')
_EXPANSION = re.compile(
    r"""\$(?:\w+|\{[^{}()'"`\\]*\}|\(\([^()'"`]*\)\)|[$?!#*@-]|(?![({\[]))|`(?:[^`\\]|\\.)*`""", re.DOTALL
)
_ANSI_C = re.compile(r"\$'(?:[^'\\]|\\.)*'", re.DOTALL)
_NESTED_EXPANSION = re.compile(r"\$[(\[]|`|\$\{\w*[^\w}]")
_SPACE = re.compile(r"(?:[ \t]|\\\n)*")
_HEREDOC = re.compile(r"""<<(-?)[ \t]*(?:'([^'\n]+)'|"([\w .-]+)"|(\\?[\w.-]+))(?=[\s;&|)<>]|$)""")
_REDIRECTION = re.compile(r"(\d*)(&>>?|>[>|&]?|<<<|<[>&]?(?!<))(?!\()")
_OPERATOR = re.compile(r"&&|\|\||\|&?|[;&\n]")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_PRELUDE = frozenset({"if", "then", "elif", "else", "do", "while", "until", "!", "{", "time", "sudo", "env"})


class Quoting(Enum):
    BARE = auto()
    SINGLE = auto()
    DOUBLE = auto()
    HEREDOC = auto()  # its delimiter is quoted, so nothing in it is expanded
    EXPANDED_HEREDOC = auto()
    UNKNOWN = auto()  # a here-document in which commands run
    COMMENT = auto()


@dataclass(eq=False)
class Command:
    parent: "Command | None"  # the command in whose `$(...)` this one runs
    words: list[str] = field(default_factory=list)  # without their quotes and expansions
    outputs: list[str] = field(default_factory=list)  # the files that its output is redirected to
    piped_to: "Command | None" = None

    @cached_property
    def program(self) -> str:
        """Empty if it only sets variables."""
        names = (word for word in self.words if word not in _PRELUDE and not _ASSIGNMENT.match(word))
        return next(names, "").rpartition("/")[2]

    def pipeline(self) -> list["Command"]:
        """This command and those that read its output."""
        commands = [self]
        while following := commands[-1].piped_to:
            commands.append(following)
        return commands


class Literal(NamedTuple):
    start: int
    end: int
    quoting: Quoting
    command: Command
    word: int | None  # its place in `command.words`; None in a redirection or a here-document
    # What to rewrite so that nothing in it is expanded: its own double quotes, or its delimiter.
    requote: tuple[int, int] | None = None


class _NotUnderstood(Exception):
    pass


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.commands: list[Command] = []
        self._literals: list[Literal] = []
        self._variables: defaultdict[str, list[Literal]] = defaultdict(list)  # where each is expanded
        self._at = 0
        self._depth = 0
        try:
            self._list(None, closed=False)
        except _NotUnderstood:
            return

    def literal_at(self, offset: int) -> Literal | None:
        index = bisect_right(self._literals, offset, key=lambda literal: literal.start) - 1
        return self._literals[index] if index >= 0 and offset < self._literals[index].end else None

    def uses_of(self, literal: Literal) -> list[Literal]:
        """Where later commands expand the variable that this text is assigned to."""
        words, index = literal.command.words, literal.word
        if index is None or index >= len(words) or literal.command.program not in ("", "export", "local"):
            return []
        name = words[index].partition("=")[0]
        return [use for use in self._variables.get(name, [])[:_MOST_USES] if use.start > literal.start]

    def _list(self, parent: Command | None, closed: bool) -> None:
        """Commands, up to the end of the text or, if `closed`, up to the matching parenthesis."""
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise _NotUnderstood
        command = self._new_command(parent)
        heredocs: list[tuple[re.Match[str], Command]] = []
        while self._take(_SPACE) and self._at < len(self.text):
            if self._skip(")"):
                # A pattern of `case` ends so too, and inside parentheses it would be taken for their end.
                if closed:
                    break
                command = self._new_command(parent)
            elif heredoc := self._take(_HEREDOC):
                heredocs.append((heredoc, command))
            elif redirection := self._take(_REDIRECTION):
                self._take(_SPACE)
                target = self._word(command, None)
                if redirection[1] in ("", "1") and redirection[2] in (">", ">>", ">|", "&>", "&>>"):
                    command.outputs.append(target)
            elif operator := self._take(_OPERATOR):
                while operator[0] == "\n" and heredocs:
                    self._heredoc(*heredocs.pop(0))
                if command.words or command.outputs:
                    previous, command = command, self._new_command(parent)
                    previous.piped_to = command if operator[0] in ("|", "|&") else None
            else:
                self._argument(command, closed)
        if heredocs:
            raise _NotUnderstood
        self._depth -= 1

    def _argument(self, command: Command, closed: bool) -> None:
        if self.text.startswith("((", self._at):
            raise _NotUnderstood
        if self._skip("(") or self._skip("<(") or self._skip(">("):
            self._list(command, closed=True)
        elif self.text[self._at] == "#":
            start, self._at = self._at, self._line_end(self._at)
            self._literals.append(Literal(start, self._at, Quoting.COMMENT, command, None))
        else:
            command.words.append(self._word(command, len(command.words)))
            if closed and command.words[-1] == "case":
                raise _NotUnderstood

    def _word(self, command: Command, index: int | None) -> str:
        text, began, pieces = self.text, self._at, []
        while self._at < len(text):
            if bare := self._take(_BARE):
                self._literals.append(Literal(*bare.span(), Quoting.BARE, command, index))
                pieces.append(bare[0])
            elif self._skip("'"):
                start, end = self._at, text.find("'", self._at)
                if end < 0:
                    raise _NotUnderstood
                self._literals.append(Literal(start, end, Quoting.SINGLE, command, index))
                pieces.append(text[start:end])
                self._at = end + 1
            elif self._skip('"'):
                pieces.append(self._double_quoted(command, index))
            elif text[self._at] == "\\":
                pieces.append(self._escaped())
            elif text[self._at] not in "$`":
                break
            elif not self._take(_ANSI_C):
                self._expansion(command, index, Quoting.BARE)
        if self._at == began:
            raise _NotUnderstood
        return "".join(pieces)

    def _double_quoted(self, command: Command, index: int | None) -> str:
        text, opened, pieces = self.text, self._at, []
        while not self._skip('"'):
            if plain := self._take(_IN_DOUBLE):
                whole = plain.start() == opened and text.startswith('"', self._at)
                same_in_single = whole and "'" not in plain[0] and text[opened - 2 : opened] != '$"'
                requote = (opened - 1, self._at + 1) if same_in_single else None
                self._literals.append(Literal(*plain.span(), Quoting.DOUBLE, command, index, requote))
                pieces.append(plain[0])
            elif text.startswith("\\", self._at):
                pieces.append(self._escaped())
            else:
                self._expansion(command, index, Quoting.DOUBLE)
        return "".join(pieces)

    def _escaped(self) -> str:
        self._at += 2
        return self.text[self._at - 1 : self._at].strip("\n")

    def _expansion(self, command: Command, index: int | None, quoting: Quoting) -> None:
        if expansion := self._take(_EXPANSION):
            self._variables[expansion[0].strip("${}")].append(
                Literal(*expansion.span(), quoting, command, index)
            )
            return
        if self.text.startswith("$((", self._at) or not self._skip("$("):
            raise _NotUnderstood
        self._list(command, closed=True)

    def _heredoc(self, opening: re.Match[str], command: Command) -> None:
        strips_tabs, *spellings = opening.groups()
        delimiter = next(filter(None, spellings))
        expands = bool(opening[4]) and not delimiter.startswith("\\")
        indent = r"\t*" if strips_tabs else ""
        last_line = re.compile(f"^{indent}{re.escape(delimiter.lstrip(chr(92)))}$", re.MULTILINE)
        closing = last_line.search(self.text, self._at)
        if not closing:
            raise _NotUnderstood
        start, end = self._at, closing.start()
        quoting = Quoting.EXPANDED_HEREDOC if expands else Quoting.HEREDOC
        has_no_expansion = expands and not re.search(r"[$`\\]", self.text[start:end])
        requote = opening.span(4) if has_no_expansion else None
        if expands and _NESTED_EXPANSION.search(self.text, start, end):
            quoting = Quoting.UNKNOWN
        self._literals.append(Literal(start, end, quoting, command, None, requote))
        self._at = min(closing.end() + 1, len(self.text))

    def _new_command(self, parent: Command | None) -> Command:
        self.commands.append(Command(parent))
        return self.commands[-1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self._at):
            self._at = match.end()
        return match

    def _skip(self, mark: str) -> bool:
        there = self.text.startswith(mark, self._at)
        self._at += len(mark) if there else 0
        return there

    def _line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end
