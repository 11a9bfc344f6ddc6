"""Questions for a person, and the settings file that the answers go into."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from waystation import control
from waystation.always_on.service import saved_variables
from waystation.cli.output import say
from waystation.errors import Refusal
from waystation.operations.settings.saving import AwaitReload
from waystation.terminal import printable


def in_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def tell(*lines: str) -> None:
    """Standard output is kept for the result."""
    for line in lines:
        say(line, err=True)


def confirm(question: str, yes: bool, default: bool = True) -> None:
    """Returns only if the person agrees, now or by `--yes`."""
    if not yes and not in_terminal():
        raise Refusal("CONFIRMATION_NEEDED", f"{question} To agree outside a terminal, add --yes.")
    if not yes and not click.confirm(printable(question), default, err=True):
        raise click.Abort


def pick(question: str, choices: Sequence[str], default: str | None, most: int = 40) -> str:
    """One of the choices by its number, or any other text that is typed."""
    tell(*(f"{number:4}  {choice}" for number, choice in enumerate(choices[:most], 1)))
    if choices[most:]:
        tell(f"      and {len(choices) - most} more, which you can type by name")
    numbered = {str(number): choice for number, choice in enumerate(choices[:most], 1)}
    while True:
        typed = str(click.prompt(question, default, err=True)).strip()
        if typed in numbered or not typed.isdecimal():
            return numbered.get(typed, typed)
        tell("There is no such number in the list.")


@contextmanager
def unchanged_if_cancelled() -> Iterator[None]:
    try:
        yield
    except click.Abort:
        tell("", "Cancelled. Nothing was changed.")
        raise


def settings_in_use() -> tuple[Path | None, dict[str, str]]:
    """The running daemon's file, or None for the usual one, and the variables that it may name."""
    control.require_own_gateway("change its providers")
    daemon = control.running()
    return Path(daemon.config) if daemon and daemon.config else None, saved_variables() | dict(os.environ)


def await_daemon() -> list[str]:
    """Wait until a running daemon has the new settings. Returns a warning if it cannot take them."""
    try:
        if control.running():
            control.ensure_daemon().run(AwaitReload())
    except Refusal as refusal:
        return [f"{refusal.message} Run `waystation stop`, so that the next one starts from this terminal."]
    return []
