"""The sender's repository. Its files and its index are only read; it gains objects and one new branch."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from waystation.errors import Refusal
from waystation.federation.branches.git import Git, GitFailed, too_large
from waystation.federation.branches.patch import unsafe
from waystation.federation.branches.trees import SUBMODULE, Objects, Trees
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES, MOST_CANDIDATES
from waystation.files import remove_tree


class Commit(NamedTuple):
    """One patch that a branch is built from."""

    patch: bytes
    tree: str | None
    author: str
    message: str
    time: float


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._git = Git(root, os.environ)

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        marks = (parent / ".git" for parent in (folder, *folder.parents))
        if not any(mark.is_file() or (mark / "HEAD").exists() for mark in marks):
            return None
        return cls(Path(Git(folder, os.environ).line("rev-parse", "--show-toplevel")))

    def commit(self, ref: str) -> str | None:
        return self._git.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def history(self, head: str) -> Iterator[list[str]]:
        """The commits behind `head`, newest first, in growing pages: the base is usually near."""
        skip, size = 0, 16
        while page := self._git.line("rev-list", f"--skip={skip}", f"--max-count={size}", head).split():
            yield page
            skip, size = skip + size, min(size * 16, MOST_CANDIDATES)

    def snapshot(self) -> str:
        """The tree that `git add --all` and a commit would give."""
        if unmerged := self._git.names("ls-files", "-z", "--unmerged"):
            path = unmerged[0].partition("\t")[2]
            raise Refusal("MERGE_CONFLICT", f"{path} has a conflict. Resolve it and `git add` it, or abort.")
        untracked = self._git.names("ls-files", "-z", "--others", "--exclude-standard")
        if sum((self.root / name).lstat().st_size for name in untracked) > MAX_BUNDLE_BYTES:
            raise too_large("What git neither tracks nor ignores here")
        with temporary_folder() as folder:
            # With its time of change, from which git tells which files it must read again.
            with suppress(FileNotFoundError):
                shutil.copy2(self.root / self._git.line("rev-parse", "--git-path", "index"), folder / "index")
            git = self._git.with_variables(GIT_INDEX_FILE=str(folder / "index"))
            git.run("add", "--all")
            return git.line("write-tree")

    def patch(self, base: str, tree: str) -> bytes:
        self._git.run("diff-tree", "--shortstat", base, tree)  # a partial clone fetches what it lacks
        with temporary_folder() as folder:
            trees = self._trees(folder)
            trees.check(base, tree)
            return trees.diff(base, tree)

    def edited_submodules(self) -> list[str]:
        """Those with uncommitted work inside, of which a snapshot holds nothing."""
        if not (self.root / ".gitmodules").exists():
            return []
        entries = self._git.names("--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames")
        return [entry.split(" ", 8)[8] for entry in entries if re.match(r"1 .. S.(M.|.U) ", entry)]

    def already_in(self, base: str, lines: Sequence[str]) -> list[str]:
        with temporary_folder() as folder:
            return self._trees(folder).already_in(base, lines)

    def build(self, base: str, head: str, sent: Commit, returned: Sequence[Commit]) -> tuple[str, str | None]:
        """The last of the peer's commits on top of `head`, and the commit of any uncommitted work between.

        The same patches always give the same commits, so a follow-up's branch extends the earlier one.
        """
        if not self.commit(base):
            raise Refusal("WRONG_REPOSITORY", "The task came from another repository. Run this there.")
        tip = self.commit(head) or base
        with temporary_folder() as folder:
            trees = self._trees(folder)
            trees.load(base)
            tree = self._tree_of(base)
            if sent.patch:
                tree = trees.apply(tree, sent.patch, sent.tree)
            uncommitted = _commit(trees, tip, tree, sent) if tree != self._tree_of(tip) else None
            tip = uncommitted or tip
            for commit in returned:
                before, tree = tree, trees.apply(tree, commit.patch, commit.tree)
                if any(entry.mode == SUBMODULE for entry in trees.entries(before, tree)):
                    raise unsafe("they add or move a submodule")
                tip = _commit(trees, tip, tree, commit)
        return tip, uncommitted

    def create_branch(self, name: str, commit: str) -> None:
        """A branch is never moved. One that holds the commit already is left as it is."""
        ref = f"refs/heads/{name}"
        if self._holds(ref, commit):
            return
        try:
            self._git.run("update-ref", ref, commit, "")
        except GitFailed as failure:
            raise Refusal(
                "BRANCH_CONFLICT",
                f"The branch {name} cannot be made, since another is in its way. "
                f"Run `git branch NAME {commit[:12]}` with a name of your choice.",
            ) from failure

    def merge_command(self, branch: str, uncommitted: str | None) -> str:
        """What takes the branch in as things stand now, and keeps all that was done since it was sent."""
        merge, head = f"git merge {branch}", self.commit("HEAD")
        if not (uncommitted and head) or self._holds(head, uncommitted):
            return merge
        files = None
        with suppress(Refusal):
            files = self.snapshot()
        is_clean = files == self._tree_of(head)
        if head == self.commit(f"{uncommitted}~"):
            if is_clean:
                return merge
            if files == self._tree_of(uncommitted):  # git merges nothing over such work, even the same
                return f"git stash --include-untracked && {merge}"
        # A merge would conflict wherever either side has gone on with the uncommitted work.
        marked = self._git.line("cherry", "--abbrev=12", head, branch, uncommitted).splitlines()
        if not (missing := [line[2:] for line in marked if line[0] == "+"]):
            return merge
        pick = f"git cherry-pick {' '.join(missing)}"
        return pick if is_clean else f"git add --all && git commit -m WIP && {pick}"

    def _holds(self, ref: str, commit: str) -> bool:
        return self._git.maybe("merge-base", "--is-ancestor", commit, ref) is not None

    def _tree_of(self, commit: str) -> str:
        return self._git.line("rev-parse", f"{commit}^{{tree}}")

    def _trees(self, folder: Path) -> Trees:
        return Trees(folder / "git", Objects.of(self._git), writes_there=True)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="waystation-"))
    try:
        yield folder
    finally:
        remove_tree(folder)


def _commit(trees: Trees, parent: str, tree: str, commit: Commit) -> str:
    who = {"NAME": commit.author, "EMAIL": "waystation@localhost", "DATE": f"@{int(commit.time)} +0000"}
    variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
    message = commit.message.replace("\0", "").encode(errors="replace")
    return trees.git.with_variables(**variables).line("commit-tree", "-p", parent, tree, given=message)
