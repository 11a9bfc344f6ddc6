"""Where in a conversation a value was seen: in which tool's result, and in which file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from waystation.conversation.request import Message, Text, ToolCall, ToolResult, text_of
from waystation.guard.restore.rules import kind_of
from waystation.guard.restore.shell import Script

PATH_KEY = re.compile(r"(?i)(?:target_|absolute_|notebook_)?(?:file_?)?(?:path|file|file_?name)")
COMMAND_KEYS = ("command", "cmd")

_FILE_NAME = re.compile(r"[\w@~+:./\\-]*(?:\.[A-Za-z][\w-]*|/[\w.-]*\w)")
_SEARCH = re.compile(r"(?i)grep|search|\brg\b")
_GREP_PREFIX = re.compile(r"([\w./-]*[./]\w[\w.-]*?)(?::(?!//)|-\d+-)")


@dataclass
class Passage:
    role: str
    text: str
    call: ToolCall | None = None  # the call that this is the result of

    def line_before(self, offset: int) -> str:
        return self.text[max(0, offset - 300) : offset].rpartition("\n")[2]

    def files_at(self, offset: int) -> list[str]:
        """The files that the text at this offset may have come from."""
        prefix = self._is_search and _GREP_PREFIX.match(self.line_before(offset))
        return [prefix[1]] if prefix else self._files

    @cached_property
    def _is_search(self) -> bool:
        return bool(self.call and _SEARCH.search(f"{self.call.name} {self.call.arguments[:2000]}"))

    @cached_property
    def _files(self) -> list[str]:
        named = files_named(self.call) if self.call else []
        # After `cat .env .env.example`, the secret is taken to be from the first.
        return [path for path in named if kind_of(path) == "private"] or named


def passages(messages: Sequence[Message]) -> Iterator[Passage]:
    calls: dict[str, ToolCall] = {}
    for message in messages:
        for part in message.parts:
            if type(part) is ToolCall:
                calls[part.id] = part
            elif type(part) is ToolResult:
                yield Passage("tool", text_of(part.parts), calls.get(part.call_id))
            elif type(part) is Text:
                yield Passage(message.role, part.text)


def files_holding(value: str, messages: Sequence[Message]) -> set[str]:
    """The files in which a tool has shown this value."""
    files: set[str] = set()
    for passage in passages(messages):
        offset = passage.text.find(value) if passage.call else -1
        for _ in range(20):  # a search shows it in several files
            if offset < 0:
                break
            files.update(passage.files_at(offset))
            offset = passage.text.find(value, offset + 1)
    return files


def files_named(call: ToolCall) -> list[str]:
    try:
        arguments = msgspec.json.decode(call.arguments, type=dict[str, Any])
    except ValueError:
        return []
    for key in COMMAND_KEYS:
        command = arguments.get(key)
        script = str(command[-1]) if isinstance(command, list) and command else command
        if isinstance(script, str) and (found := _files_in_script(script)):
            return found
    return paths_in(arguments)


def paths_in(arguments: dict[str, Any]) -> list[str]:
    return [value for key, value in arguments.items() if isinstance(value, str) and PATH_KEY.fullmatch(key)]


def _files_in_script(script: str) -> list[str]:
    commands = (
        command for command in Script(script[:4000]).commands if command.program not in ("cd", "echo")
    )
    words = (word for command in commands for word in command.words[1:] if len(word) < 300)
    return [word for word in words if word[:1] != "-" and (_FILE_NAME.fullmatch(word) or kind_of(word))]
