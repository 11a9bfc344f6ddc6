"""What `waystation scan` reads: files, folders, changes in git, standard input and JSON lines."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from waystation.cli.scan import git
from waystation.errors import Refusal

STANDARD_INPUT = Path("-")
LARGEST_MB = 256
# Other people's code and tools' own files. Naming one on the command line scans it all the same.
_LEFT_OUT = frozenset({".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"})


class Source(NamedTuple):
    path: Path
    text: str | None  # None if it is binary
    old: str | None = None  # the id in git of its earlier content, whose lines are not reported
    commit: str | None = None  # the earlier commit that held this text


def read_changes(files: Sequence[git.ChangedFile]) -> Iterator[Source]:
    staged = git.contents([file.staged for file in files if file.staged])
    for path, old, id, commit in files:
        yield Source(path, decode(io.BytesIO(next(staged)), path) if id else read(path), old, commit)


def earlier_text(source: Source) -> str:
    [data] = git.contents([source.old]) if source.old else [b""]
    return decode(io.BytesIO(data), source.path) or ""


def files_in(paths: Iterable[Path], gitignore: bool) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise Refusal("NOT_FOUND", f"There is no file or folder {path}. Check the name.")
        found += _walk(path, gitignore) if path != STANDARD_INPUT and path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _walk(folder: Path, gitignore: bool) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    ignored: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=fail):
        here = Path(parent)
        if gitignore and (here == folder or ".git" in (*folders, *names)):
            ignored |= git.ignored(here)
        folders[:] = sorted(name for name in set(folders) - _LEFT_OUT if here / name not in ignored)
        paths = (here / name for name in sorted(names))
        yield from (
            path for path in paths if path not in ignored and path.is_file() and not path.is_symlink()
        )


def read(path: Path) -> str | None:
    with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
        return decode(file, path)


def decode(file: BinaryIO, path: Path) -> str | None:
    """The file's text, or None if it is binary."""
    head = file.read(8192)
    encoding = json.detect_encoding(head)
    if "\0" in head.decode(encoding, "replace") and path != STANDARD_INPUT:
        return None
    data = head + file.read(LARGEST_MB * 10**6)
    if len(data) > LARGEST_MB * 10**6:
        raise Refusal("TOO_LARGE", f"{path} is over {LARGEST_MB} MB. Split it, or leave it out.")
    return data.decode(encoding, "replace")


def texts_in(path: Path) -> list[str]:
    """The `text` of each JSON line. All are checked first, so that a refusal is the only output."""
    content = read(path)
    if content is None:
        raise Refusal("INVALID_INPUT", f"{path} is a binary file. Give --jsonl a file of JSON lines.")
    texts = []
    # Not `splitlines`: JSON strings may hold U+2028 and its like unescaped.
    for number, line in enumerate(content.rstrip().split("\n") if content.strip() else (), 1):
        try:
            text = json.loads(line)["text"] if line.strip() else ""
        except (ValueError, LookupError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise Refusal(
                "INVALID_INPUT",
                f'Line {number} of {name_of(path)} is not a JSON object with a "text" string. '
                'Write each line as {"text": "..."}, or drop --jsonl to scan the file as it is.',
            )
        texts.append(text)
    return texts


def name_of(path: Path) -> str:
    return "<stdin>" if path == STANDARD_INPUT else str(path)
