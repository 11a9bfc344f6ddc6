"""The lists in `rules.toml`, read when first needed."""

import re
from functools import cache
from importlib.resources import files
from typing import Literal

from msgspec import Struct, toml

FileKind = Literal["published", "private", "source"]


class NameRule(Struct, forbid_unknown_fields=True):
    pattern: str
    match: list[str]
    no_match: list[str]


class Program(Struct, kw_only=True, forbid_unknown_fields=True):
    names: str
    after: str = ".*"
    holds: str = ""
    unless: str = "(?!)"
    stdin: bool = False
    special: str
    advice: str
    values: list[str]
    refused: list[str]
    passed: list[str]


class Rules(Struct, forbid_unknown_fields=True):
    files: dict[FileKind, NameRule]
    searches: NameRule
    programs: list[Program]


@cache
def rules() -> Rules:
    return toml.decode(files(__package__).joinpath("rules.toml").read_bytes(), type=Rules)


def kind_of(path: str) -> FileKind | None:
    """The first kind that fits, so `.env.example` is published and not private."""
    end = path[-300:].replace("\\", "/")
    found = (kind for kind, rule in rules().files.items() if re.search(f"(?ix){rule.pattern}", end))
    return next(found, None)
