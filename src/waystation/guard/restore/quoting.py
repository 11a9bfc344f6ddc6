"""Writes a value into a shell command so that the program gets exactly that value.

A value with special characters always ends up in single quotes or in a quoted here-document. So it comes
back in the history as it is, gets the same placeholder, and a copy of that command is right again.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from waystation.gates.placeholders import Correction, in_single_quotes
from waystation.guard.restore.rules import Program, rules
from waystation.guard.restore.shell import Command, Literal, Quoting, Script

_INERT = re.compile(r"[\w./+:@%-][\w./+:@%=-]*", re.ASCII)
_SPECIAL_IN_DOUBLE = re.compile(r"""[$`"\\!']""")  # `'` too, as a neighbour may change the quotes
_SPECIAL_IN_HEREDOC = re.compile(r"[$`\\]")
# A placeholder that follows this is part of a variable's name, or has its first letter escaped.
_GLUED = re.compile(r"(?<!\\)(?:\\\\)*(?:\$\{?\w*|\\)\Z")
_SPLIT = re.compile(r"[\s*?\[]")  # in a variable with no quotes around it
_LEADING_WORDS = 40  # of a command, among which a program is looked for
_PLAIN_WAY = "Set a variable first, as in PW='{placeholder}', and use \"$PW\" there."


class Edit(NamedTuple):
    """Replaces `text[start:end]` with `before + value + after`."""

    start: int
    end: int
    value: str = ""  # a masked value, as it is spelled there
    before: str = ""
    after: str = ""


def quote(script: Script, start: int, end: int, value: str) -> list[Edit]:
    """The edits that put `value` in place of the placeholder at `start:end`. Raises Correction."""
    text, literal = script.text, script.literal_at(start)
    placeholder = text[start:end]
    uses = script.uses_of(literal) if literal else []
    for program in (program for each in (literal, *uses) if each for program in _readers(each)):
        if re.search(program.special, value):
            raise _unusable(placeholder, "which that program would read as syntax", program.advice)
    if _SPLIT.search(value) and any(use.quoting is Quoting.BARE and use.command.program for use in uses):
        raise unquotable(placeholder, "Put double quotes around its variable wherever that is used.")
    edits = _edits(text, literal, Edit(start, end, value))
    if edits is None or "\0" in value:
        raise unquotable(placeholder, _PLAIN_WAY)
    return edits


def quote_for_powershell(text: str, start: int, end: int, value: str) -> list[Edit]:
    """Only the plainest form is understood: the placeholder as a whole string in single quotes."""
    alone = text[start - 1 : start] == text[end : end + 1] == "'"
    before = text[: start - 1]
    if re.fullmatch(r"[\w./+:=-]+", value, re.ASCII):
        return [Edit(start, end, value)]
    if (
        alone
        and re.fullmatch(r"""(?:[^'"`#@]|'[^']*'|"[^"`]*")*+""", before)
        and not re.search("['‘-‛]", value)
    ):
        return [Edit(start, end, value)]
    advice = "Start the command with $env:PW = '{placeholder}'; and use $env:PW there."
    raise unquotable(text[start:end], advice)


def quote_for_javascript(text: str, start: int, end: int, value: str) -> list[Edit]:
    """For a tool that runs code which calls the other tools, a shell among them."""
    runs_command = re.search(r"\b(?:cmd|command)\b", text)
    if needs_no_quotes(value) or not (runs_command or re.search(r"""['"`\\\n]|\$\{""", value)):
        return [Edit(start, end, value)]
    advice = (
        "Have the command read the value from the file that holds it, and leave that line out of a patch."
    )
    raise unquotable(text[start:end], advice)


def _edits(text: str, literal: Literal | None, plain: Edit) -> list[Edit] | None:
    value, quoting = plain.value, literal and literal.quoting
    quoted = plain._replace(value=in_single_quotes(value))
    one_line = value.isprintable()
    if quoting is Quoting.SINGLE:
        return [quoted]
    if quoting in (Quoting.HEREDOC, Quoting.COMMENT):
        return [plain] if one_line else None
    if _GLUED.search(text[max(0, plain.start - 100) : plain.start]):
        return None
    names_a_descriptor = value.isdigit() and text[plain.end : plain.end + 1] in ("<", ">")
    if needs_no_quotes(value) and not (names_a_descriptor and quoting is Quoting.BARE):
        return [plain]
    if literal is None or quoting is Quoting.UNKNOWN:
        return None
    if quoting is Quoting.BARE:
        return [quoted._replace(before="'", after="'")]
    if quoting is Quoting.DOUBLE:
        if not _SPECIAL_IN_DOUBLE.search(value):
            return [plain]
        if not literal.requote:
            return [quoted._replace(before="\"'", after="'\"")]
        first, last = literal.requote
        return [Edit(first, first + 1, before="'"), quoted, Edit(last - 1, last, before="'")]
    if not one_line:
        return None
    if not _SPECIAL_IN_HEREDOC.search(value):
        return [plain]
    if not literal.requote:
        return None
    first, last = literal.requote
    return [Edit(first, last, before=f"'{text[first:last]}'"), plain]


def _readers(literal: Literal) -> Iterator[Program]:
    """The programs that would read this text as code."""
    command, index = literal.command, literal.word
    if literal.quoting is Quoting.COMMENT:
        return
    is_input = index is None
    reading_input = command.pipeline()[0 if is_input else 1 :]
    prints_it = is_input or command.program in ("echo", "printf")
    for program in rules().programs:
        as_argument = index is not None and _reads_argument(program, command, index)
        as_input = prints_it and program.stdin and any(_runs(program, c.words) for c in reading_input)
        # What it prints may become an argument of the command around it, as in `eval "$(echo ...)"`.
        around = prints_it and program.stdin and command.parent and _runs(program, command.parent.words)
        if as_argument or as_input or around:
            yield program


def _reads_argument(program: Program, command: Command, index: int) -> bool:
    words = command.words
    return bool(
        index < len(words)
        and _runs(program, words, index)
        and re.fullmatch(program.after, words[index - 1], re.DOTALL)
        and re.search(program.holds, words[index])
    )


def _runs(program: Program, words: list[str], before: int = _LEADING_WORDS) -> bool:
    names = (word.rpartition("/")[2].removesuffix(".exe") for word in words[: min(before, _LEADING_WORDS)])
    return any(re.fullmatch(program.names, name) for name in names) and not any(
        re.fullmatch(program.unless, word) for word in words
    )


def needs_no_quotes(value: str) -> bool:
    return bool(_INERT.fullmatch(value))


def unquotable(placeholder: str, advice: str) -> Correction:
    return _unusable(placeholder, "and cannot be quoted safely where it stands", advice)


def _unusable(placeholder: str, why: str, advice: str) -> Correction:
    advice = advice.replace("{placeholder}", placeholder)
    return Correction(f"The value behind {placeholder} holds special characters, {why}. {advice}")
