"""Diffs and patches between git trees, in a repository of our own that borrows a real one's objects.

It has no settings, hooks or filters, and overrides every attribute that changes a file's bytes. So a peer's
files choose nothing that runs, and content passes through exactly.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from waystation.errors import Refusal
from waystation.federation.branches import links
from waystation.federation.branches.git import Git, GitFailed, plain_environment, too_large
from waystation.federation.branches.patch import check, to_send, unsafe
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES

LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"
_ATTRIBUTES = "* -filter -ident -working-tree-encoding !diff\n"
_EXACT_LINE_ENDS = "* -text !eol\n"
_SETTINGS = """
[core]
protectNTFS = true
protectHFS = true
quotePath = false
looseCompression = 1
[checkout]
workers = 0
"""
# Where a value may begin and end: at white space, at quotes and brackets, or at any punctuation.
_WORDS = [re.compile(p) for p in (r"\S{6,}", r"[^\s\"'`<>()\[\]{},;=]{6,}", r"[\w.@+/-]{6,}", r"\w{6,}")]
_MOST_SOUGHT = 2000


class Objects(NamedTuple):
    """Where a real repository keeps its content."""

    folder: Path
    format: str

    @classmethod
    def of(cls, git: Git) -> "Objects":
        format, folder = git.line("rev-parse", "--show-object-format", "--git-path", "objects").split("\n", 1)
        return cls((git.folder / folder).resolve(), format)


class Entry(NamedTuple):
    """One changed path."""

    path: str
    old_mode: str
    mode: str
    id: str
    old_path: str


class Trees:
    def __init__(self, folder: Path, objects: Objects | None, *, writes_there: bool = False) -> None:
        """`folder` is made. New objects stay in it, unless `writes_there` adds them to the real ones."""
        folder.mkdir()
        isolated = {
            **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "GIT_DIR"), str(folder)),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM", "GIT_LITERAL_PATHSPECS"), "1"),
        }
        self.git = Git(folder, plain_environment() | isolated)
        format = objects.format if objects else "sha1"
        self.git.run("init", "--quiet", "--bare", "--template=", f"--object-format={format}")
        with (folder / "config").open("a") as settings:
            settings.write(_SETTINGS)
        (folder / "info").mkdir(exist_ok=True)
        self._attributes = folder / "info" / "attributes"
        self._attributes.write_text(_ATTRIBUTES + _EXACT_LINE_ENDS)
        if objects and writes_there:
            self.git = self.git.with_variables(GIT_OBJECT_DIRECTORY=str(objects.folder))
        elif objects:
            (folder / "objects" / "info" / "alternates").write_bytes(os.fsencode(objects.folder) + b"\n")

    @contextmanager
    def projects_line_ends(self) -> Iterator[None]:
        """Meanwhile, the `text` and `eol` attributes of the project count."""
        self._attributes.write_text(_ATTRIBUTES)
        try:
            yield
        finally:
            self._attributes.write_text(_ATTRIBUTES + _EXACT_LINE_ENDS)

    def diff(self, old: str, new: str) -> bytes:
        patch = self.git.run("diff-tree", "--patch", "--binary", "-M", old, new)
        return to_send(patch, lambda id: self.git.run("cat-file", "blob", id))

    def load(self, tree: str) -> None:
        """Make it the index, which `apply` changes."""
        self.git.run("read-tree", tree)

    def apply(self, old: str, patch: bytes, promised: str | None) -> str:
        """Apply a peer's patch to the index, which holds `old`, and return the tree that it gives."""
        check(patch)
        try:
            self.git.run("apply", "--cached", "--whitespace=nowarn", given=patch)
            new = self.git.line("write-tree")
        except GitFailed as failure:
            if "invalid path" in failure.said:
                raise unsafe("a path leads out of the checkout or into .git") from failure
            raise does_not_apply() from failure
        if new != promised:
            raise does_not_apply()
        self.check(old, new)
        return new

    def check(self, old: str, new: str) -> None:
        """Refuses a change that is too large, or adds a link that leads out of the tree."""
        entries = self.entries(old, new)
        if any(LINK in (entry.mode, entry.old_mode) for entry in entries):
            for path, _ in links.escaping(self._links(new)) - links.escaping(self._links(old)):
                raise unsafe(f"the link {path[:200]!r} leads out of the repository")
        ids = (entry.id for entry in entries if entry.mode not in (ABSENT, SUBMODULE))
        sizes = self.git.line("cat-file", "--batch-check=%(objectsize)", given=_lines(ids))
        if sum(map(int, sizes.split())) > MAX_BUNDLE_BYTES:
            raise too_large("Unpacked, the change")

    def entries(self, old: str, new: str) -> list[Entry]:
        fields, found = iter(self.git.names("diff-tree", "-r", "-z", "-M", old, new)), []
        for header in fields:
            old_mode, mode, _, id, status = header.removeprefix(":").split()
            old_path = next(fields)
            found.append(Entry(next(fields) if status[0] == "R" else old_path, old_mode, mode, id, old_path))
        return found

    def already_in(self, tree: str, lines: Iterable[str]) -> list[str]:
        """Those of these lines, and of the words in them, that stand somewhere in the tree."""
        sought = {word for line in lines for pattern in _WORDS for word in pattern.findall(line)}
        sought |= {line.strip() for line in lines} - {""}
        patterns = _lines(
            sorted(text for text in sought if len(text) < 5000 and "\0" not in text)[:_MOST_SOUGHT]
        )
        try:
            found = self.git.run("grep", "-I", "-F", "-h", "-o", "-f", "-", tree, given=patterns)
        except Refusal:  # nothing matched, or far too much
            return []
        return sorted(sought & set(found.decode(errors="replace").split("\n")))

    def _links(self, tree: str) -> dict[str, str]:
        listed = [line.split("\t", 1) for line in self.git.names("ls-tree", "-r", "-z", tree)]
        ids = {path: head.split()[2] for head, path in listed if head.startswith(LINK)}
        rest = memoryview(self.git.run("cat-file", "--batch=%(objectsize)", given=_lines(ids.values())))
        targets = {}
        for path in ids:
            size = bytes(rest[:20]).partition(b"\n")[0]
            end = len(size) + 1 + int(size)
            targets[path], rest = os.fsdecode(bytes(rest[len(size) + 1 : end][:4096])), rest[end + 1 :]
        return targets


def does_not_apply() -> Refusal:
    return Refusal(
        "PATCH_CONFLICT",
        "The change does not fit the files that it was made for. Delegate it anew, without --continue.",
    )


def _lines(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
