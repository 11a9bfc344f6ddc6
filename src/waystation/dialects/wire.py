"""Reading and writing JSON, with errors that name the place."""

import random
import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import msgspec

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json

T = TypeVar("T")

encode = msgspec.json.Encoder().encode
_ANY = msgspec.json.Decoder()

# An escaped backslash and a whole pair are matched too, so that the search steps over them.
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_NAMES = {str: "a string", int: "a whole number", bool: "true or false", dict: "an object", list: "a list"}


def decode(data: bytes | str, decoder: msgspec.json.Decoder[Any] = _ANY) -> Any:
    """Parse JSON, or raise ValueError. Half a surrogate pair, as JavaScript writes it, becomes U+FFFD."""
    try:
        return decoder.decode(data)
    except msgspec.DecodeError:
        raw = data.encode() if isinstance(data, str) else data
        return decoder.decode(_SURROGATE.sub(lambda match: match[1] or b"\\ufffd", raw))


def dumps(value: object) -> str:
    return encode(value).decode()


def sealed(value: object) -> msgspec.Raw:
    """Mark a value that is not text to be read, such as an image or a signature. The gates leave it be."""
    return msgspec.Raw(encode(value))


def new_id(prefix: str) -> str:
    return f"{prefix}{random.getrandbits(96):024x}"


def invalid(message: str) -> Failure:
    return Failure("invalid", message)


def need(source: Json, key: str, kind: type[T]) -> T:
    value = source.get(key)
    if type(value) is not kind:
        raise invalid(f"`{key}` must be {_NAMES[kind]}.")
    return value


def maybe(source: Json, key: str, kind: type[T]) -> T | None:
    value = source.get(key)
    return value if value is None or type(value) is kind else need(source, key, kind)


def number(source: Json, key: str) -> float | None:
    value: float | None = source.get(key)
    if value is not None and type(value) not in (int, float):
        raise invalid(f"`{key}` must be a number.")
    return value


def positive(source: Json, key: str) -> int | None:
    value = maybe(source, key, int)
    if value is not None and value < 1:
        raise invalid(f"`{key}` must be at least 1.")
    return value


def stop_sequences(source: Json, key: str) -> list[str]:
    value = source.get(key) or []
    values = [value] if type(value) is str else value
    if type(values) is not list or any(type(item) is not str for item in values):
        raise invalid(f"`{key}` must be a list of strings.")
    if values and (len(values) > 100 or max(map(len, values)) > 1000):  # every delta is searched for each
        raise invalid(f"`{key}` holds at most 100 sequences of 1,000 characters each.")
    return [item for item in values if item]


def each(source: Json, key: str, read: Callable[[Json], T]) -> list[T]:
    """Read every object of an optional list."""
    results: list[T] = []
    items = source.get(key)
    if type(items) is not list:
        return maybe(source, key, list) or results
    try:
        for item in items:
            if type(item) is not dict:
                raise invalid("This must be an object.")
            results.append(read(item))
    except Failure as failure:
        raise invalid(f"{key}[{len(results)}]: {failure.message}") from None
    return results


def without(source: Json, keys: Collection[str]) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def put(body: Json, **fields: object) -> None:
    """Set the fields that have a value."""
    for key, value in fields.items():
        if value is not None:
            body[key] = value


def merged(base: Json, changes: Json) -> Json:
    """`base` with `changes` laid over it, at every depth."""
    result = dict(base)
    for key, value in changes.items():
        old = result.get(key)
        result[key] = merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return result
