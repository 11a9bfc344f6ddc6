"""Reading and writing JSON, with errors that name the place."""

import random
import re
from collections.abc import Callable, Collection
from itertools import filterfalse
from typing import Annotated, Any, TypeVar

import msgspec

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json

T = TypeVar("T")

Positive = Annotated[int, msgspec.Meta(ge=1)]
Filled = Annotated[list[Any], msgspec.Meta(min_length=1)]
# Every delta is searched for each of them.
_Sequence = Annotated[str, msgspec.Meta(max_length=1000)]
Stop = _Sequence | Annotated[list[_Sequence], msgspec.Meta(max_length=100)] | None

encode = msgspec.json.Encoder().encode
_ANY = msgspec.json.Decoder()

# An escaped backslash and a whole pair are matched too, so that the search steps over them.
_SURROGATE = re.compile(
    rb"(\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2}))|\\u(?i:d[89a-f][0-9a-f]{2})"
)
_HALF = re.compile(rb"\\u[dD][89a-fA-F]")
_REPLACEMENT = b"\\ufffd"
_NAMES = {str: "a string", int: "a whole number", bool: "true or false", dict: "an object", list: "a list"}
_JSON_NAMES = dict(
    zip(("str", "int", "bool", "object", "array"), _NAMES.values(), strict=True), float="a number"
)


class CommonFields(msgspec.Struct, kw_only=True, gc=False):
    """What a request has under the same name in every dialect."""

    model: str
    stream: bool | None = None
    temperature: int | float | None = None
    top_p: int | float | None = None


class Halves:
    """Rejoins a character whose surrogate pair a server cut between two events of a stream."""

    _held = b""

    def mend(self, match: re.Match[bytes]) -> bytes:
        if match[1]:
            return match[1]
        held, self._held = self._held, b""
        if match[0][3] not in b"89abAB":
            return held + match[0] if held else _REPLACEMENT
        if match.string.startswith(b'"', match.end()):
            self._held = match[0]
            return b""
        return _REPLACEMENT


def decode(data: bytes | str, decoder: msgspec.json.Decoder[Any] = _ANY, halves: Halves | None = None) -> Any:
    """Parse JSON, or raise ValueError. Half a surrogate pair, as JavaScript writes it, becomes U+FFFD."""
    try:
        return decoder.decode(data)
    except msgspec.DecodeError:
        raw = data.encode() if isinstance(data, str) else data
        if not _HALF.search(raw):
            raise
        return decoder.decode(_SURROGATE.sub(halves.mend, raw) if halves else without_halves(raw))


def without_halves(data: bytes) -> bytes:
    """JSON of the same length, with U+FFFD for each half of a surrogate pair that stands alone."""
    return _SURROGATE.sub(lambda match: match[1] or _REPLACEMENT, data)


def dumps(value: object) -> str:
    return encode(value).decode()


def opaque(value: object) -> msgspec.Raw:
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


def fields_of(source: Json, kind: type[T]) -> T:
    """The fields that a Struct names, checked all at once. Others are passed over."""
    try:
        return msgspec.convert(source, kind)
    except msgspec.ValidationError:
        try:
            return msgspec.convert(_with_whole_numbers(source), kind)
        except msgspec.ValidationError as error:
            raise invalid(_in_plain_words(str(error))) from None


def _with_whole_numbers(value: object, depth: int = 2) -> object:
    """JSON has one kind of number, so a client may write 100 as 100.0."""
    if type(value) is dict and depth:
        return {key: _with_whole_numbers(inner, depth - 1) for key, inner in value.items()}
    return int(value) if type(value) is float and value.is_integer() else value


def _in_plain_words(problem: str) -> str:
    expected = re.fullmatch(r"Expected `(.+?)(?: \| null)?`(.*?)(?:, got `\w+`)? - at `\$\.(.+)`", problem)
    if not expected:
        return f"{problem}."
    kinds = " or ".join([_JSON_NAMES.get(kind, kind) for kind in expected[1].split(" | ")])
    return f"`{expected[3]}` must be {kinds}{expected[2]}."


def stop_sequences(stop: Stop) -> list[str]:
    return list(filter(None, [stop] if isinstance(stop, str) else stop or ()))


def each(source: Json, key: str, read: Callable[[Json], T], first: int = 0) -> list[T]:
    """Read every object of an optional list. `first` is the number that errors give its first one."""
    results: list[T] = []
    items = source.get(key)
    if type(items) is not list:
        return results if items is None else need(source, key, list)
    try:
        for item in items:
            if type(item) is not dict:
                raise invalid("This must be an object.")
            results.append(read(item))
    except Failure as failure:
        raise invalid(f"{key}[{first + len(results)}]: {failure.message}") from None
    return results


def without(source: Json, keys: Collection[str]) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def fields_named(names: str) -> frozenset[str]:
    return frozenset(names.split())


def unmapped(source: Json, mapped: frozenset[str]) -> tuple[str, ...]:
    return tuple(filterfalse(mapped.__contains__, source))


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
