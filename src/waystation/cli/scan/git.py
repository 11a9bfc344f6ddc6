"""What `waystation scan` asks of git: which files changed, and which are ignored."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from waystation import programs
from waystation.errors import Refusal

_FILE_MODES = ("100644", "100755")  # not a link or a submodule


class ChangedFile(NamedTuple):
    path: Path
    old: str | None  # the id of its earlier content, if it had any
    staged: str | None  # the id of its content in the index; None means the working tree
    commit: str | None = None  # an earlier one of the branch, if `staged` is its content there


def staged(paths: Sequence[Path]) -> list[ChangedFile]:
    return list(_changed("diff", ["--cached"], paths))


def since(ref: str, paths: Sequence[Path]) -> list[ChangedFile]:
    """What differs from the commit where this branch left `ref`, whether it is committed or not.

    Then what each of the branch's commits changed, since a push also publishes what a later one removed.
    """
    _git("rev-parse", "--git-dir")
    base = _run("merge-base", "--end-of-options", ref, "HEAD")
    if base.returncode:
        raise Refusal(
            "UNKNOWN_REF",
            f"This branch has no commit in common with {ref!r}. Check the name. "
            "In a shallow clone, fetch more history.",
        )
    start = base.stdout.decode().strip()
    changed = [file._replace(staged=None) for file in _changed("diff", [start], paths)]
    where: Sequence[str | Path] = paths or [":/"]  # the whole repository
    untracked = map(Path, _names(_git("ls-files", "-z", "--others", "--exclude-standard", "--", *where)))
    changed += (ChangedFile(p, None, None) for p in untracked if p.is_file() and not p.is_symlink())
    commits = ["--format=%H", "--no-show-signature", "--full-history", "--reverse", "--no-merges"]
    return [*changed, *_changed("log", [*commits, f"{start}..HEAD"], paths)]


def contents(ids: Sequence[str]) -> Iterator[bytes]:
    """The objects with these ids, one at a time."""
    with subprocess.Popen(
        [_program(), "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as git:
        assert git.stdin and git.stdout
        for id in ids:
            git.stdin.write(f"{id}\n".encode())
            git.stdin.flush()
            *_, size = git.stdout.readline().split() or [b""]
            if not size.isdigit():
                raise Refusal("GIT_FAILED", f"git cannot read the object {id}. Run `git fsck`.")
            yield git.stdout.read(int(size) + 1)[:-1]


def ignored(folder: Path) -> set[Path]:
    """What git ignores inside a folder. A file that is committed is never among it."""
    if not _program():
        return set()
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    done = _run("-C", folder, *listing)
    if done.returncode and (folder / ".gitignore").is_file():
        # It is no repository, so git is lent an empty one.
        with tempfile.TemporaryDirectory() as empty:
            _run("init", "--bare", empty)
            done = _run("-C", folder, "--git-dir", empty, "--work-tree", ".", *listing)
    return {folder / name for name in _names(done.stdout)}


def _changed(command: str, against: list[str], paths: Sequence[Path]) -> Iterator[ChangedFile]:
    top = Path(os.fsdecode(_git("rev-parse", "--show-cdup").strip()))
    options = ("--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative")
    fields = iter(_names(_git(command, *options, *against, "--", *paths)))
    commit = None
    for header in map(str.strip, fields):
        if not header.startswith(":"):
            commit = header
            continue
        old_mode, mode, old, new, status = header.removeprefix(":").split()
        name = next(fields)
        if status[0] in "RC":  # the old name came first
            name = next(fields)
        if mode in _FILE_MODES:
            yield ChangedFile(
                Path(os.path.relpath(top / name)), old if old_mode in _FILE_MODES else None, new, commit
            )


def _names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def _git(*arguments: str | Path) -> bytes:
    if not _program():
        raise Refusal("GIT_FAILED", "--staged and --since need git. Install it, or name the files to scan.")
    done = _run(*arguments)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise Refusal(
            "GIT_FAILED", f"git says: {said}. Run this inside a repository, or name the files to scan."
        )
    return done.stdout


def _run(*arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    # A repository's own settings could name a program for git to start as its file monitor.
    return subprocess.run(
        [_program(), "-c", "core.fsmonitor=false", *arguments], capture_output=True, check=False
    )


def _program() -> str:
    """Empty without git. Given a bare name, Windows would start a git.exe among the files being scanned."""
    return programs.find("git") or ""
