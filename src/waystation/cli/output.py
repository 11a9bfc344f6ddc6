"""Printing for people and, with `--json`, for programs."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

from waystation.terminal import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(headings), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _cell(value: object) -> str:
    return "-" if value is None else printable(" ".join(str(value).split()))
