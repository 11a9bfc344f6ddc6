"""A client's command line: reading the user's arguments, and handing the terminal over."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, NoReturn

from waystation import programs
from waystation.errors import Refusal
from waystation.home import state_dir, write_private
from waystation.launch.gateway import FirstTarget

PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "opencode": "opencode-ai"}
KEPT_SECONDS = 30 * 86400  # a launch file, after its last use; the client may run that long


class Launch(NamedTuple):
    arguments: list[str]
    environ: dict[str, str]
    destination: FirstTarget
    notes: Sequence[str] = ()


def find_program(name: str) -> str:
    if program := programs.find(name):
        return program
    raise Refusal("CLIENT_NOT_FOUND", f"`{name}` is not on PATH. Install it: npm install -g {PACKAGES[name]}")


def take_option(arguments: Sequence[str], *names: str) -> tuple[list[str], list[str]]:
    """The values given to an option, and the other arguments. What follows `--` is left alone."""
    values: list[str] = []
    rest: list[str] = []
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--":
            rest += [word, *words]
        elif word[:2] in names and name != word[:2]:  # a short option may touch its value
            values.append(word[2:])
        elif name not in names:
            rest.append(word)
        elif equals:
            values.append(value)
        elif (following := next(words, None)) is None:
            raise Refusal("INVALID_ARGUMENT", f"{name} needs a value.")
        else:
            values.append(following)
    return values, rest


def set_option(arguments: Sequence[str], value: str, *names: str) -> list[str]:
    """The arguments, with another value for an option that they have. It keeps its place."""
    rest = take_option(arguments, *names)[1]
    place = next((n for n, word in enumerate(rest) if word != arguments[n]), len(rest))
    return [*rest[:place], names[0], value, *rest[place:]]


def private_file(document: object) -> str:
    """An owner-only JSON file, named after its content so that launches never overwrite each other's."""
    data = json.dumps(document, indent=2).encode()
    path = state_dir() / "launch" / f"{hashlib.sha256(data).hexdigest()[:16]}.json"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_private(path, data)
    for old in path.parent.iterdir():
        with suppress(OSError):  # another launch is clearing up too, or has it open
            if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                old.unlink()
    return str(path)


def become(program: str, launch: Launch) -> NoReturn:
    """Let the client have the terminal, its signals and the exit status."""
    command = programs.direct([program, *launch.arguments], launch.environ)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
        os.execve(program, command, launch.environ)
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command, env=launch.environ))
