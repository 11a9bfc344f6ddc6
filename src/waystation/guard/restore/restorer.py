"""Gives one reply the values that were in its own request, and no others."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from waystation.conversation.request import Message, ToolCall
from waystation.gates.fingerprints import ECHO_LEAD
from waystation.gates.placeholders import EXACT, Correction, Repairer, in_single_quotes, unfinished_from
from waystation.gates.sieve import Replacement
from waystation.guard.restore.argument import Argument, Language
from waystation.guard.restore.destinations import Destination, blanks, is_new_in_script
from waystation.guard.restore.escapes import Place, respelled
from waystation.guard.restore.origins import COMMAND_KEYS, files_holding, passages, paths_in
from waystation.guard.restore.quoting import Edit
from waystation.guard.restore.rules import rules
from waystation.guard.restore.sightings import lead_in_file, places_of

_SHELL_TOOL = re.compile(r"(?i)bash|shell|terminal")
_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da|k)?sh|pwsh|powershell)(?:\.exe)?")
_POWERSHELL = re.compile(r"(?i)powershell|pwsh")
_NEW_TEXT_KEY = re.compile(
    r"(?i)contents?|new_?(?:str|string|text|source)|(?:file_|insert_)?text|code_edit|replace"
)
_OLD_TEXT_KEY = re.compile(r"(?i)old_?(?:str|string|text)|search")
_PLAIN = re.compile(r"(?!\d+(?:e\d+)?$)\w+")  # it needs no escapes anywhere, and is read as no number
_MOST_NESTING = 100


class Echo(NamedTuple):
    """A value as it was put into the reply, which the client will send back in its history."""

    replacement: Replacement
    before: str
    spelling: str


class RestoredCall(NamedTuple):
    arguments: str
    restored: Sequence[Echo] = ()
    blanked: Sequence[Replacement] = ()


class Restorer:
    """Changes nothing outside itself. `history` is the conversation as the client sent it."""

    def __init__(
        self, issued: Mapping[str, Replacement], history: Sequence[Message] = (), text_is_json: bool = False
    ) -> None:
        self.issued = issued
        self.echoes: list[Echo] = []  # of the text, for the caller to take
        self._history = history
        self._text_is_json = text_is_json
        self._held = self._recent = ""
        self._origins: dict[str, set[str]] = {}
        self._places: dict[str, list[Place]] = {}
        self._sent: dict[str, bool] = {}

    @cached_property
    def repairer(self) -> Repairer:
        return Repairer(self.issued)

    def text(self, delta: str) -> str:
        """Restore a stream of text, holding back only what may be the start of a placeholder."""
        if not self.issued:
            return delta
        text = self._held + delta
        cut = unfinished_from(text)
        self._held = text[cut:]
        return self._restored_text(text[:cut])

    def flush(self) -> str:
        """The rest of the text, once it has ended."""
        text, self._held, self._recent = self._restored_text(self._held), "", ""
        return text

    def call(self, call: ToolCall) -> RestoredCall:
        """Raises Correction."""
        if re.search(f"(?ix){rules().searches.pattern}", f"{call.namespace}.{call.name}"):
            return RestoredCall(call.arguments)
        return _Call(self, call).restored()

    def files_holding(self, value: str) -> set[str]:
        if value not in self._origins:
            self._origins[value] = files_holding(value, self._history)
        return self._origins[value]

    def places_of(self, value: str) -> list[Place]:
        if value not in self._places:
            self._places[value] = places_of(value, self._history)
        return self._places[value]

    def lead_of(self, masked: str, paths: list[str]) -> str:
        text = EXACT.sub(lambda m: r.value if (r := self.issued.get(m[0])) else m[0], masked)
        return lead_in_file(text.partition("\n")[0], paths, self._history)

    def client_sent(self, text: str) -> bool:
        """What a model wrote earlier does not count, or its own slip would pass the second time."""
        if text not in self._sent:
            self._sent[text] = any(p.role != "assistant" and text in p.text for p in passages(self._history))
        return self._sent[text]

    def _restored_text(self, text: str) -> str:
        if "_" in text:
            text = self.repairer.text(text)
            edits = {
                Edit(*match.span(), _in_json(issued.value) if self._text_is_json else issued.value): issued
                for match in EXACT.finditer(text)
                if (issued := self.issued.get(match[0]))
            }
            text = _applied(text, edits, self.echoes, self._recent)
        self._recent = (self._recent + text)[-ECHO_LEAD:]
        return text


class _Call:
    """The restoration of one tool call."""

    def __init__(self, restorer: Restorer, call: ToolCall) -> None:
        self._restorer = restorer
        self._call = call
        self._echoes: list[Echo] = []
        self._blanked: list[Replacement] = []
        self._paths: list[str] = []
        self._old_text = ""  # what an edit replaces
        self._in_file: dict[str, list[Place]] = {}  # the placeholders in the text that an edit replaces
        self._powershell = bool(_POWERSHELL.search(call.name)) or (
            os.name == "nt" and call.name.lower() != "bash"
        )

    def restored(self) -> RestoredCall:
        text = self._call.arguments
        if self._call.kind == "custom":
            text = self._string(text, "command" if _SHELL_TOOL.search(self._call.name) else "")
            return RestoredCall(text, self._echoes, self._blanked)
        try:
            arguments = json.loads(text)
        except (ValueError, RecursionError):
            return RestoredCall(text)  # the client refuses it, and tells the model
        if isinstance(arguments, dict):
            self._paths = paths_in(arguments)
            self._powershell |= bool(_POWERSHELL.search(str(arguments.get("shell"))))
        restored = self._value(arguments, "", 0)
        text = text if restored == arguments else json.dumps(restored, ensure_ascii=False)
        return RestoredCall(text.encode(errors="backslashreplace").decode(), self._echoes, self._blanked)

    def _value(self, value: Any, key: str, depth: int) -> Any:
        if depth > _MOST_NESTING:
            raise Correction(f"The arguments are nested over {_MOST_NESTING} levels deep. Flatten them.")
        if isinstance(value, str):
            return self._string(value, key)
        if isinstance(value, dict):
            old_first = sorted(value, key=lambda name: not _OLD_TEXT_KEY.fullmatch(name))
            items = {name: self._value(value[name], name, depth + 1) for name in old_first}
            return {self._string(name, ""): items[name] for name in value}
        if not isinstance(value, list):
            return value
        if key not in COMMAND_KEYS:
            return [self._value(item, key, depth + 1) for item in value]
        # A program and its arguments. No shell reads them, unless the program is one.
        shell = next((n for n, word in enumerate(value) if _SHELL.fullmatch(str(word))), len(value))
        self._powershell = any(_POWERSHELL.search(str(word)) for word in value[shell : shell + 1])
        scripts = (n + 1 for n in range(shell, len(value)) if re.fullmatch(r"-\w*c|-Command", str(value[n])))
        script = next(scripts, None)
        return [self._value(item, key if n == script else "", depth + 1) for n, item in enumerate(value)]

    def _string(self, text: str, key: str) -> str:
        issued = self._restorer.issued
        text = self._restorer.repairer.argument(text, self._restorer.client_sent)
        matches = [match for match in EXACT.finditer(text) if match[0] in issued]
        if is_old := bool(_OLD_TEXT_KEY.fullmatch(key)):
            self._old_text = text
        if not matches:
            return text
        argument = Argument(
            text, self._language(text, key), self._paths if _NEW_TEXT_KEY.fullmatch(key) else []
        )
        for match in matches if is_old else ():
            place = self._in_its_line(argument.place(match, Destination(self._paths)), match)
            self._in_file.setdefault(match[0], []).append(place)
        edits: dict[Edit, Replacement] = {}
        for match in matches:
            replacement = issued[match[0]]
            origins = partial(self._restorer.files_holding, replacement.value)
            destination = argument.destination(match, self._in_file)
            if blanks(destination, match[0], origins):
                self._blanked.append(replacement)
                made = [Edit(*match.span(), before=_blank_for(replacement.type))]
            else:
                value = self._unescaped(replacement, argument.language)
                in_script = is_new_in_script(destination, origins)
                if not (is_old or _PLAIN.fullmatch(value)):
                    value = self._respelled(value, argument, match, destination, in_script)
                made = argument.edits(match, value, in_script)
            edits |= dict.fromkeys(made, replacement)
        return _applied(text, edits, self._echoes)

    def _respelled(
        self, value: str, argument: Argument, match: re.Match[str], destination: Destination, in_script: bool
    ) -> str:
        replaced = argument.old_places(match)
        if replaced is None:
            return value
        place = self._in_its_line(argument.place(match, destination), match)
        seen = self._restorer.places_of(value)
        if destination.present:
            seen = replaced or self._in_file.get(match[0], seen)
        return respelled(value, match[0], seen, place, in_script or argument.language != "text")

    def _in_its_line(self, place: Place, match: re.Match[str]) -> Place:
        """An edit may begin in the middle of a line, whose start may have opened a quote."""
        if not (self._old_text and place.syntax) or match.start() > len(place.lead):
            return place
        return place._replace(lead=self._restorer.lead_of(self._old_text, self._paths) + place.lead)

    def _language(self, text: str, key: str) -> Language:
        # What is typed into a running program is a command, unless it is only the answer to a prompt.
        if key in COMMAND_KEYS or (key == "chars" and not EXACT.fullmatch(text.strip())):
            return "powershell" if self._powershell else "shell"
        return "javascript" if self._call.kind == "custom" and self._call.name == "exec" else "text"

    def _unescaped(self, replacement: Replacement, language: Language) -> str:
        """An earlier command in the history spells a value with a quote as the shell needed it there."""
        value = replacement.value
        if (plain := value.replace(in_single_quotes("'"), "'")) == value:
            return value
        known = any(other.value == plain for other in self._restorer.issued.values())
        return plain if known and (language == "shell" or not self._restorer.client_sent(value)) else value


def _applied(text: str, edits: Mapping[Edit, Replacement], echoes: list[Echo], recent: str = "") -> str:
    pieces, offset = [], 0
    for edit in sorted(edits):
        lead = text[offset : edit.start] + edit.before
        recent = (recent + lead)[-ECHO_LEAD:]
        if edit.value:
            echoes.append(Echo(edits[edit], recent, edit.value))
        recent += edit.value + edit.after
        pieces += [lead, edit.value, edit.after]
        offset = edit.end
    return "".join(pieces) + text[offset:]


def _blank_for(type_: str) -> str:
    """Of a database URL, only the password is masked."""
    return f"YOUR_{'PASSWORD' if type_ == 'database_url' else type_.upper()}_HERE"


def _in_json(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]
