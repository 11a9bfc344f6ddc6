"""A YAML file that a person wrote, read into a typed value, with errors that name the line and the key."""

import difflib
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec
import yaml

from waystation.config.kinds import choices, options, with_advice
from waystation.errors import Refusal
from waystation.home import stamp

T = TypeVar("T")
Place = tuple[str | int, ...]

MAX_BYTES = 1 << 20
MAX_VALUES = 50_000  # aliases can multiply a small file
MAX_DEPTH = 40
# How long a writer may pause. There is a limit because NFS reports a writer on every file.
WRITER_SECONDS = 15

_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


class Misplaced(Exception):
    """Something is wrong with the value at this place."""

    def __init__(self, place: Place, problem: str) -> None:
        self.place = place
        self.problem = problem


class Document:
    def __init__(self, path: Path, code: str, data: bytes | None = None) -> None:
        """`data` stands for the file's contents, to check them before they are written."""
        self.path = path
        self.stamp = stamp(path)
        self._code = code
        self._lines: dict[Place, int] = {}
        try:
            if data is None:
                with path.open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
            self.data = data
            if len(data) > MAX_BYTES:
                raise Misplaced((), "The file is over 1 MB.")
            loader = yaml.SafeLoader(data)
            root = _parsed(loader)
            self.value: Any = (root and self._read(loader, root, ())) or {}
            self.text = text = data.decode(loader.encoding or "utf-8").removeprefix("\ufeff")
            self.ends_mid_line = not text.endswith(("\n", "\r"))
            # By YAML's end marker, or by a closing brace as in JSON.
            self.marks_its_end = text.rstrip().endswith("\n...") or bool(getattr(root, "flow_style", False))
        except OSError as error:
            raise Refusal(code, f"{path} cannot be read ({error.strerror}). Check the path.") from error
        except Misplaced as misplaced:
            raise self.refusal(misplaced) from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = "Indent with plain spaces, and quote values that hold : # * [ or {."
            problem = ", ".join(filter(None, (error.context, error.problem)))
            raise Refusal(code, f"{path}, line {line}: {problem}. {advice}") from None
        except yaml.YAMLError:
            raise Refusal(code, f"{path} is not text in UTF-8. Save it as UTF-8.") from None
        except RecursionError:
            raise Refusal(code, f"{path} is nested over {MAX_DEPTH} levels deep.") from None

    def refusal(self, misplaced: Misplaced) -> Refusal:
        place = misplaced.place
        line = next((self._lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self._lines), 1)
        key = f", `{'.'.join(map(str, place))}`" if place else ""
        return Refusal(self._code, f"{self.path}, line {line}{key}: {misplaced.problem}")

    def _read(self, loader: yaml.SafeLoader, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > MAX_VALUES or len(place) > MAX_DEPTH:
            raise Misplaced((), f"It holds over {MAX_VALUES} values, or nests over {MAX_DEPTH} levels.")
        if isinstance(node, yaml.SequenceNode):
            return [self._read(loader, item, (*place, n)) for n, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return _scalar(loader, node)
        seen: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            self._lines[(*place, name)] = line
            if name in seen:
                advice = f"Merge it into the one on line {seen[name]}."
                raise Misplaced((*place, name), f"This key is given twice. {advice}")
            seen[name] = line
        merged = yaml.MappingNode(node.tag, list(node.value))
        loader.flatten_mapping(merged)
        # Keys stay as they were typed, so that `on` and `4.10` are names.
        return {_text(k): self._read(loader, v, (*place, _text(k))) for k, v in merged.value}


def is_being_written(path: Path) -> bool:
    with suppress(OSError):
        return abs(time.time() - path.stat().st_mtime) <= WRITER_SECONDS and has_writer(path)
    return False


def has_writer(path: Path) -> bool:
    """Whether a program has the file open for writing, as during `render > FILE`. Only Linux can tell."""
    if sys.platform != "linux" or not path.is_file():
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            # A read lease is refused while there is a writer. One that arrives before the file is closed
            # again sends a signal, which must be a harmless one.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:  # another user's file, or a file system without leases
        pass
    return False


def _parsed(loader: yaml.SafeLoader) -> yaml.Node | None:
    try:
        return loader.get_single_node()
    except (ValueError, OverflowError):  # PyYAML does not check the range of a `\U` escape
        problem = "the escape after a backslash is no character"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=loader.get_mark()) from None


def _text(node: yaml.Node) -> str:
    """JSON writes an emoji as two escapes, which YAML reads as two halves of a character."""
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _scalar(loader: yaml.SafeLoader, node: yaml.Node) -> Any:
    """YAML would make `off` a boolean, `010` eight and `1:30` ninety. These stay text until `typed`."""
    kind, node.value = node.tag.rpartition(":")[2], _text(node)
    odd_number = kind in ("int", "float") and re.match(r"0[\dxb_]|.*:", node.value)
    if kind == "timestamp" or node.value.lower() in _SWITCHES or odd_number:
        return node.value
    try:
        return loader.construct_object(node)
    except (ValueError, KeyError):  # a tag such as `!!int` on other text
        return node.value


def as_path(text: str, place: Place) -> Path:
    """Raises Misplaced."""
    if "\0" not in text:
        with suppress(RuntimeError):
            return Path(text).expanduser()
    raise Misplaced(place, "This is no path. Begin with `~/` for your home folder, or write it in full.")


def typed(value: Any, kind: type[T], place: Place = ()) -> T:
    """Raises Misplaced. Text may stand for a number, as it must after `${VAR}`."""
    try:
        return msgspec.convert(_as_meant(value, kind, place), kind, strict=False)
    except msgspec.ValidationError as error:
        # msgspec's own path leaves out the keys of mappings, so look for the deepest part that fails alone.
        for key, inner, inner_kind in _parts(value, kind, place):
            typed(inner, inner_kind, (*place, key))
        problem = re.sub(r" - at `\$.*", "", str(error)).rstrip(".") + "."
        raise Misplaced(place, with_advice(problem, value, kind)) from None


def _as_meant(value: Any, kind: Any, place: Place) -> Any:
    """`off` is false where a switch is expected, and `1234` is text where text is."""
    if isinstance(value, dict | list):
        meant: Any = value.copy()
        for key, inner, inner_kind in _parts(value, kind, place):
            meant[key] = _as_meant(inner, inner_kind, (*place, key))
        return meant
    allowed = list(options(kind))
    if isinstance(value, str) and value.lower() in choices(kind):
        return value.lower()
    if bool in allowed and isinstance(value, str):
        return _SWITCHES.get(value.lower(), value)
    return str(value) if type(value) is int and str in allowed and int not in allowed else value


def _parts(value: Any, kind: Any, place: Place) -> Iterator[tuple[str | int, Any, Any]]:
    """Each value inside this one, with its key and the type that it should have."""
    for option in options(kind):
        origin, arguments = get_origin(option), get_args(option)
        if origin is dict and isinstance(value, dict):
            yield from ((key, inner, arguments[1]) for key, inner in value.items())
        elif isinstance(value, list) and (origin is list or (origin is tuple and arguments[-1] is ...)):
            yield from ((n, inner, arguments[0]) for n, inner in enumerate(value))
        elif isinstance(value, dict) and isinstance(option, type) and issubclass(option, msgspec.Struct):
            fields = _fields(option)
            for key, inner in value.items():
                if key not in fields:
                    close = difflib.get_close_matches(key, fields, 1)
                    hint = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(fields)}."
                    raise Misplaced((*place, key), f"There is no such key. {hint}")
                yield key, inner, fields[key]


@cache
def _fields(kind: Any) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
