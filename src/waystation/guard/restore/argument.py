"""One string among a tool call's arguments: where it puts each value, and how to write the value there."""

import re
from collections.abc import Container
from typing import Literal

from waystation.guard.restore.destinations import Destination, Patch, ShellWrites
from waystation.guard.restore.escapes import Place, place_in
from waystation.guard.restore.quoting import (
    Edit,
    needs_no_quotes,
    quote,
    quote_for_javascript,
    quote_for_powershell,
    unquotable,
)
from waystation.guard.restore.shell import Quoting, Script

Language = Literal["text", "shell", "powershell", "javascript"]

_PATCH_SYNTAX = re.compile(r"^\+|^[@-].*", re.MULTILINE)


class Argument:
    """`paths` are given if the text is new content for those files."""

    def __init__(self, text: str, language: Language, paths: list[str]) -> None:
        self.language = language
        self._text = text
        self._paths = paths
        self._script = Script(text if language in ("shell", "powershell") else "")
        self._writes = ShellWrites(self._script)
        self._patch = Patch("" if paths else text)
        self._written_scripts: dict[int, Script] = {}  # by where they start in the text

    def destination(self, placeholder: re.Match[str], in_file: Container[str]) -> Destination:
        """`in_file` are the placeholders in the text that the call replaces."""
        if self._paths:
            return Destination(self._paths, present=placeholder[0] in in_file)
        if section := self._patch.section_at(placeholder.start()):
            return Destination([section.path], present=placeholder[0] in section.present)
        literal = self._script.literal_at(placeholder.start())
        return self._writes.of(literal) if literal else Destination([])

    def place(self, placeholder: re.Match[str], destination: Destination) -> Place:
        start, paths = placeholder.start(), destination.paths if destination.verbatim else []
        literal = self._script.literal_at(start) if paths else None  # the shell's own quotes are not written
        lead = self._text[max(literal.start if literal else 0, start - 300) : start]
        if literal and literal.word is not None and literal.word < len(literal.command.words):
            lead = _printed_before(literal.command.words, literal.word, placeholder[0], lead)
        lead = lead.rpartition("\n")[2]
        # Printed alone, it may be joined to anything.
        return place_in([] if literal and literal.word and not lead else paths, lead)

    def old_places(self, placeholder: re.Match[str]) -> list[Place] | None:
        """For a line that a patch adds: where its other lines have the value. None for those others."""
        section, text = self._patch.section_at(placeholder.start()), self._text
        if section is None:
            return []
        if text[text.rfind("\n", 0, placeholder.start()) + 1] != "+":
            return None
        old = re.compile(f"^[ -](.*?){placeholder[0]}", re.MULTILINE)
        return [place_in([section.path], lead) for lead in old.findall(text, section.start, section.end)]

    def edits(self, placeholder: re.Match[str], value: str, new_in_script: bool) -> list[Edit]:
        """Raises Correction."""
        start, end = placeholder.span()
        if new_in_script and not needs_no_quotes(value):
            offset, script = self._written_script(placeholder)
            edits = quote(script, start - offset, end - offset, value)
            return [edit._replace(start=edit.start + offset, end=edit.end + offset) for edit in edits]
        match self.language:
            case "shell":
                return quote(self._script, start, end, value)
            case "powershell":
                return quote_for_powershell(self._text, start, end, value)
            case "javascript":
                return quote_for_javascript(self._text, start, end, value)
        return [Edit(start, end, value)]

    def _written_script(self, placeholder: re.Match[str]) -> tuple[int, Script]:
        """The shell script that this text writes around the placeholder, and its offset."""
        literal, section = (
            self._script.literal_at(placeholder.start()),
            self._patch.section_at(placeholder.start()),
        )
        if self.language != "text" and not (literal and literal.quoting is Quoting.HEREDOC):
            raise unquotable(
                placeholder[0], "Write that script with a file tool, or with: cat > FILE <<'EOF'."
            )
        part = section or literal
        start, end = (part.start, part.end) if part else (0, len(self._text))
        if start not in self._written_scripts:
            text = self._text[start:end]
            if section:  # blanked, so that the offsets stay
                text = _PATCH_SYNTAX.sub(lambda syntax: " " * len(syntax[0]), text)
            self._written_scripts[start] = Script(text)
        return start, self._written_scripts[start]


def _printed_before(words: list[str], index: int, placeholder: str, lead: str) -> str:
    """What `echo` or `printf` prints before a placeholder in this word. `lead` is the part in its quotes."""
    before = words[index][: max(0, words[index].find(lead + placeholder))] + lead
    if "printf" in words[: index - 1]:
        place = words.index("printf") + 1
        pieces = words[place].replace("\\n", "\n").split("%s")
        before = "".join(pieces[: (index - place - 1) % max(len(pieces) - 1, 1) + 1]) + before
    return before[-300:]
