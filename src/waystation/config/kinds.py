"""What a setting's type allows, and how to tell a person who wrote something else."""

import re
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import Meta

# By a word in what was expected, and the type of what was written.
_ADVICE = (
    ("array", str, "Write a list as [a, b]."),
    ("object", list, "Write each as a key, with a colon after it."),
    ("int|float", str, "Write a plain number, with no unit."),
    ("str", (bool, float), "Put it in quotes."),
    ("", type(None), "Give it a value, or remove the key."),
)


def options(kind: Any) -> Iterator[Any]:
    """The types that a value may have."""
    return (part for part in _parts(kind) if not isinstance(part, Meta))


def choices(kind: Any) -> list[Any]:
    return [choice for part in options(kind) if get_origin(part) is Literal for choice in get_args(part)]


def with_advice(problem: str, value: Any, kind: Any) -> str:
    """`problem` is msgspec's, which speaks of types and regular expressions."""
    examples = [text for part in _parts(kind) if isinstance(part, Meta) for text in part.examples or ()]
    if examples and "regex" in problem:
        return f"Write it like {' or '.join(examples)}."
    if allowed := choices(kind):
        return f"{problem} Use one of: {', '.join(map(str, allowed))}."
    expected = problem.partition(", got ")[0] if ", got " in problem else None
    if expected and "object" in expected and isinstance(value, str) and re.search(":[^ /]|：", value):
        return f"{problem} A key needs a plain colon and a plain space after it."
    for word, written, advice in _ADVICE:
        if expected and re.search(word, expected) and isinstance(value, written):
            return f"{problem} {advice}"
    return problem


def _parts(kind: Any) -> Iterator[Any]:
    if get_origin(kind) in (Annotated, Union, UnionType):
        for argument in get_args(kind):
            yield from _parts(argument)
    else:
        yield kind
