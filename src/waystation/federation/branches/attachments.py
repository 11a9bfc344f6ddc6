"""Files that travel beside a task. The format holds only names and bytes: no links, and nothing packed."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from waystation.errors import Refusal
from waystation.federation.branches.git import too_large
from waystation.federation.branches.links import is_git_folder
from waystation.federation.branches.patch import unsafe
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES
from waystation.slices import pause

MOST_FILES = 20_000
MOST_LEVELS = 40
LONGEST_NAME = 255  # bytes, on most file systems


class Attachment(Struct, frozen=True, array_like=True):
    path: Annotated[str, Meta(max_length=1000)]
    executable: bool
    data: memoryview  # so that unpacking copies nothing

    def is_at(self, path: Path) -> bool:
        is_alike = path.is_file() and path.stat().st_size == len(self.data)
        return is_alike and path.read_bytes().startswith(self.data)


def pack(paths: Sequence[Path], root: Path) -> tuple[bytes, list[str]]:
    """The bundle, and the names of the links and devices inside folders, which it leaves out.

    What lies in `root` keeps its path from there, and anything else goes by its own name.
    """
    files: dict[str, Path] = {}
    left_out, size = [], 0
    for name, file in (found for path in paths for found in _named(path, root)):
        status = file.lstat()
        if not stat.S_ISREG(status.st_mode):
            left_out.append(name)
        elif name not in files:
            files[name], size = file, size + status.st_size
        elif files[name] != file:
            raise Refusal("INVALID_ARGUMENT", f"Two attachments are named {name!r}. Rename one.")
        if size > MAX_BUNDLE_BYTES:
            raise too_large("What is attached")
        if len(files) > MOST_FILES:
            raise Refusal("FILES_TOO_LARGE", f"At most {MOST_FILES:,} files can be attached. Send fewer.")
    if not files:
        raise Refusal("INVALID_ARGUMENT", "What is attached holds no plain file. Name a file or a folder.")
    bundle = msgspec.msgpack.encode(
        [
            Attachment(
                _checked(name), bool(file.stat().st_mode & stat.S_IXUSR), memoryview(file.read_bytes())
            )
            for name, file in files.items()
        ]
    )
    if len(bundle) > MAX_BUNDLE_BYTES:
        raise too_large("What is attached")
    return bundle, left_out


def unpack(bundle: bytes) -> list[Attachment]:
    # The count comes first, so that millions of empty files are refused before any is read.
    if bundle[:1] == b"\xdd" or (bundle[:1] == b"\xdc" and int.from_bytes(bundle[1:3]) > MOST_FILES):
        raise unsafe(f"there are more than {MOST_FILES:,} of them")
    try:
        files = msgspec.msgpack.decode(bundle, type=list[Attachment])
    except (ValueError, RecursionError) as error:
        raise unsafe("the attachments cannot be read") from error
    for file in files:
        _checked(file.path)
        pause()
    return files


def place(file: Attachment, folder: Path) -> str:
    """Write it below `folder`, and return where. It replaces nothing, and follows no link."""
    for path in (file.path if n == 1 else f"attached-{n}/{file.path}" for n in count(1)):
        target = folder / path
        parents = [folder / parent for parent in Path(path).parents]
        if any(one.is_symlink() or one.is_file() for one in parents) or target.is_symlink():
            continue
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.data)
            target.chmod(0o755 if file.executable else 0o644)
            break
        if file.is_at(target):
            break
    return path


def _named(path: Path, root: Path) -> Iterator[tuple[str, Path]]:
    if not path.exists():
        raise Refusal("INVALID_ARGUMENT", f"There is no {path} to attach. Check the path.")
    written, real = Path(os.path.normpath(path.absolute())), path.resolve()
    name = written.relative_to(root) if written.is_relative_to(root) else Path(written.name)
    if not real.is_dir():
        yield name.as_posix(), real
        return

    def fail(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(real, onerror=fail):
        links = [one for one in folders if Path(folder, one).is_symlink()]
        folders[:] = sorted(one for one in folders if not is_git_folder(one))
        for file in (Path(folder, one) for one in sorted(files + links) if not is_git_folder(one)):
            yield (name / file.relative_to(real)).as_posix(), file


def _checked(path: str) -> str:
    names = path.split("/")
    if any(name in ("", ".", "..") or is_git_folder(name) for name in names) or "\\" in path:
        raise unsafe(f"the name {path[:200]!r} leads out of the checkout or into .git")
    unusable = "\0" in path or len(names) > MOST_LEVELS or path != path.encode(errors="replace").decode()
    unusable |= any(len(name.encode(errors="replace")) > LONGEST_NAME for name in names)
    if sys.platform == "win32":
        unusable |= any(":" in n or n.endswith((".", " ")) or PureWindowsPath(n).is_reserved() for n in names)
    if unusable or PureWindowsPath(path).drive:
        raise unsafe(f"no file can be named {path[:200]!r}")
    return path
