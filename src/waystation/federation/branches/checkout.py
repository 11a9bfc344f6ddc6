"""The scratch copy in which a worker runs. Its history lies beside it, out of the worker's reach."""

import os
import shutil
import stat
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from waystation.errors import Refusal
from waystation.federation.branches import attachments
from waystation.federation.branches.attachments import Attachment
from waystation.federation.branches.git import Git, GitFailed, plain_environment
from waystation.federation.branches.links import is_git_folder
from waystation.federation.branches.patch import changed_paths, new_names, unsafe
from waystation.federation.branches.trees import Objects, Trees, does_not_apply
from waystation.files import remove_tree


class Patch(NamedTuple):
    data: bytes = b""
    tree: str | None = None  # what it gives


class Step(NamedTuple):
    """One task in a line of follow-ups."""

    sent: Patch = Patch()
    attachments: Sequence[Attachment] = ()
    returned: Patch = Patch()
    edits: bytes = b""  # what the worker had changed when it asked a question


def first_known(directory: Path, commits: Sequence[str]) -> str | None:
    """The first of these commits that the repository around `directory` has."""
    git = Git(directory, plain_environment() | {"GIT_NO_LAZY_FETCH": "1"})
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    found = git.line("cat-file", "--batch-check=%(objectname) %(objecttype)", given=asked).split("\n")
    return next((line.split()[0] for line in found if line.endswith(" commit")), None)


class Checkout:
    def __init__(self, scratch: Path, source: Path | None, base: str | None) -> None:
        """`source` is the operator's directory, which is only read. Without a `base` it is copied."""
        self._scratch, self._source, self._base = scratch, source, base
        self._root = self.directory = scratch / "work"
        self._prefix = ""  # of `source` inside its repository
        self._start = ""  # the tree that the worker was given
        self.attached: dict[str, Attachment] = {}

    def fill(self, steps: Sequence[Step], tracked: bool) -> None:
        """Build the state that the last step starts from. `tracked` says that `changes` will be wanted."""
        if self._base:
            self._check_out(self._base, steps)
        else:
            self._copy(steps)
            self._start = self._snapshot() if tracked else ""
        if steps and (edits := steps[-1].edits):
            # A patch shows an attachment that the worker changed as a new file.
            for path in {self._prefix + path for path in self.attached}.intersection(new_names(edits)):
                (self._root / path).unlink()
            self._apply(edits)

    def changes(self) -> Patch:
        """What the worker changed, less the new files that the project ignores."""
        _remove_repositories(self._root)
        hidden = self._untouched_attachments() if self._base else []
        tree = self._snapshot(hidden)
        if self._base:
            tree = self._as_committed(tree)
        return Patch(self._trees.diff(self._start, tree), tree)

    def already_in_start(self, lines: Sequence[str]) -> list[str]:
        return self._trees.already_in(self._start, lines)

    @cached_property
    def _trees(self) -> Trees:
        objects = Objects.of(Git(self._source, plain_environment())) if self._source and self._base else None
        return Trees(self._scratch / "history", objects)

    @property
    def _git(self) -> Git:
        git = self._trees.git.with_variables(GIT_WORK_TREE=str(self._root))
        git.folder = self._root
        return git

    def _copy(self, steps: Sequence[Step]) -> None:
        if self._source:
            shutil.copytree(self._source, self._root, symlinks=True, ignore=_not_copied)
        self._root.mkdir(exist_ok=True)
        for step in steps:
            self._attach(step.attachments)
            if step.returned.data:
                self._apply(step.returned.data)

    def _apply(self, patch: bytes) -> None:
        """Only for a patch that was made on this node."""
        try:
            self._git.run("apply", "--whitespace=nowarn", given=patch)
        except GitFailed as failure:  # the directory has changed since
            raise does_not_apply() from failure

    def _check_out(self, tree: str, steps: Sequence[Step]) -> None:
        if self._source is None or not first_known(self._source, [tree]):
            raise Refusal("NO_COMMON_BASE", "The worker's repository lacks the base. Delegate it anew.")
        self._prefix = Git(self._source, plain_environment()).line("rev-parse", "--show-prefix")
        trees, self.directory = self._trees, self._root / self._prefix
        trees.load(tree)
        for patch in (patch for step in steps for patch in (step.sent, step.returned) if patch.data):
            before, tree = tree, trees.apply(tree, *patch)
            if self._prefix:
                self._check_renames(before, tree)
        self._start = tree
        self.directory.mkdir(parents=True)
        # An operator who shares one folder of a repository shows no more of it than that.
        shown = self._git.run("ls-files", "-z", "--", self._prefix or ".")
        self._git.run("checkout-index", "--index", "-z", "--stdin", given=shown)
        edited = {path for step in steps for path in changed_paths(step.returned.data)}
        earlier = [one for step in steps[:-1] for one in step.attachments]
        kept = [one for one in earlier if self._prefix + one.path not in edited]
        self._attach(list({one.path: one for one in (*kept, *steps[-1].attachments)}.values()))

    def _check_renames(self, before: str, after: str) -> None:
        for entry in self._trees.entries(before, after):
            if entry.path.startswith(self._prefix) and not entry.old_path.startswith(self._prefix):
                raise unsafe("a file is moved in from outside the worker's folder")

    def _attach(self, files: Sequence[Attachment]) -> None:
        self.attached |= {attachments.place(file, self.directory): file for file in files}

    def _untouched_attachments(self) -> list[str]:
        """They are the sender's own, and do not belong in its branch."""
        tracked = set(self._git.names("ls-files", "-z")) if self.attached else set()
        return [
            self._prefix + path
            for path, file in self.attached.items()
            if self._prefix + path not in tracked and file.is_at(self.directory / path)
        ]

    def _snapshot(self, hidden: Sequence[str] = ()) -> str:
        self._git.run("add", "--all", "--", self._prefix or ".")
        if hidden:
            names = b"\0".join(map(os.fsencode, hidden))
            self._git.run("update-index", "--force-remove", "-z", "--stdin", given=names)
        return self._git.line("write-tree")

    def _as_committed(self, tree: str) -> str:
        """Git shows a file as modified for ever if it was committed with CRLF against its attributes."""
        files = [one for one in self._trees.entries(self._start, tree) if one.mode.startswith("100")]
        # An entry that is written anew has no time of change, so git reads its file again.
        entries = b"".join(os.fsencode(f"{one.mode} {one.id}\t{one.path}\0") for one in files)
        self._git.run("update-index", "-z", "--index-info", given=entries)
        with self._trees.projects_line_ends():
            names = b"\0".join(os.fsencode(one.path) for one in files)
            self._git.run("update-index", "-z", "--stdin", given=names)
        return self._git.line("write-tree")


def _remove_repositories(root: Path) -> None:
    """Git would obey the settings of a repository made here, and take its files for a submodule."""
    for parent, subfolders, files in os.walk(root):
        for path in (Path(parent, name) for name in subfolders + files if is_git_folder(name)):
            if path.is_dir() and not path.is_symlink():
                remove_tree(path)
            else:
                path.unlink()


def _not_copied(folder: str, names: list[str]) -> list[str]:
    kinds = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
    return [
        name
        for name in names
        if name == ".git" or stat.S_IFMT(Path(folder, name).lstat().st_mode) not in kinds
    ]
