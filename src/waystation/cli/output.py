"""Printing for people and, with `--json`, for programs."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

import click

from waystation.terminal import printable

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, for the commands that share them."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(headings), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    places = 2 if abs(amount) >= 1 or not amount else 4 if abs(amount) >= 0.001 else 6
    return f"{'-' if amount < 0 else ''}${abs(amount):,.{places}f}"


def local_time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def _cell(value: object) -> str:
    return "-" if value is None else printable(" ".join(str(value).split()))
