"""A change from one repository, through a checkout and back to a branch, with no daemon."""

import base64
import os
import random
import zlib

import msgspec
import pytest
from support.repositories import clone, commit, contents, git, new_repository, write

from waystation.errors import Refusal
from waystation.federation.branches import attachments, links
from waystation.federation.branches.attachments import Attachment
from waystation.federation.branches.checkout import Checkout, Patch, Step
from waystation.federation.branches.patch import check
from waystation.federation.branches.repository import Commit, Repository
from waystation.federation.branches.texts import binary_paths, of_patch

NAMES = ["a", "b.txt", "a/b", "a/c d", "数据/表.csv", 'q"uote', "tab\tname", "d/e/f", "d", "-dash", "*"]
CONTENTS = [b"", b"x", b"one\r\ntwo\r\n", b"one\ntwo", "中文\n".encode("gbk"), b"\0\1\2" * 900, b"$Id$ \n\n"]


def mutate(folder, rng):
    """A few random edits, renames, removals, changes of mode and links."""
    for _ in range(6):
        present, path = sorted(set(contents(folder)) - {".gitattributes"}), folder / rng.choice(NAMES)
        other = folder / rng.choice(present) if present else None
        is_free = not os.path.lexists(path) and not any(p.is_file() or p.is_symlink() for p in path.parents)
        if is_free:
            path.parent.mkdir(parents=True, exist_ok=True)
        match rng.randrange(6):
            case 0 | 1 if is_free:
                path.write_bytes(rng.choice(CONTENTS))
            case 2 if is_free and other:
                other.rename(path)
            case 3 if is_free:
                path.symlink_to("elsewhere")
            case 4 if other and not other.is_symlink():
                other.write_bytes(other.read_bytes() + rng.choice(CONTENTS))
                other.chmod(rng.choice([0o644, 0o755]))
            case 5 if other:
                other.unlink()


def checked_out(tmp_path, source, base, *steps):
    (tmp_path / "scratch").mkdir()
    checkout = Checkout(tmp_path / "scratch", source, base)
    checkout.fill(steps, True)
    return checkout


def code_of(function, *arguments):
    with pytest.raises(Refusal) as refused:
        function(*arguments)
    return refused.value.code


@pytest.mark.parametrize("seed", range(12))
def test_any_change_survives_both_ways(seed, tmp_path):
    rng, format = random.Random(seed), "sha256" if seed == 0 else "sha1"
    ana = new_repository(tmp_path / "ana", {"keep": "kept\n"}, f"--object-format={format}")
    mutate(ana, rng)
    base, bo = commit(ana), clone(ana, tmp_path / "bo")
    mutate(ana, rng)
    repository, before = Repository(ana), (contents(ana), (ana / ".git" / "index").read_bytes())

    tree = repository.snapshot()
    sent = repository.patch(base, tree)
    checkout = checked_out(tmp_path, bo, base, Step(Patch(sent, tree)))
    assert contents(checkout.directory) == before[0]

    mutate(checkout.directory, rng)
    write(checkout.directory, {"always": "new"})
    back = checkout.changes()
    tip, _ = repository.build(base, base, Commit(sent, tree, "a", "m", 0), [Commit(*back, "b", "m", 0)])
    assert (contents(ana), (ana / ".git" / "index").read_bytes()) == before
    git(ana, "worktree", "add", "--detach", str(tmp_path / "result"), tip)
    assert contents(tmp_path / "result") == contents(checkout.directory)


def test_attributes_filters_and_hooks_change_and_run_nothing(tmp_path):
    ana, ran = new_repository(tmp_path / "ana", {"a.txt": "$Id$\nline\n"}), tmp_path / "ran"
    base, bo = git(ana, "rev-parse", "HEAD"), clone(ana, tmp_path / "bo")
    write(ana, {".gitattributes": "*.txt filter=x ident eol=crlf\n*.lock -diff\n", "p.lock": "new line\n"})
    repository = Repository(ana)
    tree = repository.snapshot()
    sent = repository.patch(base, tree)
    for folder in (ana, bo):
        for setting in ("filter.x.smudge", "filter.x.clean", "core.fsmonitor"):
            git(folder, "config", setting, f"touch {ran}")
        write(folder, {".git/hooks/reference-transaction": f"#!/bin/sh\ntouch {ran}"})
        (folder / ".git/hooks/reference-transaction").chmod(0o755)

    checkout = checked_out(tmp_path, bo, base, Step(Patch(sent, tree)))
    assert (checkout.directory / "a.txt").read_bytes() == b"$Id$\nline\n"
    assert {one.path: one.text for one in of_patch(sent)}["p.lock"] == "new line\n"

    inner = new_repository(checkout.directory / "inner", {"b.txt": "$Id: 1 $\n"})
    git(inner, "config", "core.fsmonitor", f"touch {ran}")
    back = checkout.changes()
    tip, _ = repository.build(base, base, Commit(sent, tree, "a", "m", 0), [Commit(*back, "b", "m", 0)])
    repository.create_branch("waystation/x", tip)
    assert git(ana, "cat-file", "-s", f"{tip}:inner/b.txt") == "9" and not ran.exists()


def test_a_workers_line_ends_are_committed_as_the_project_says(tmp_path):
    ana = new_repository(tmp_path / "ana", {"old.txt": "a\r\n"})
    base = commit(ana, {".gitattributes": "* text=auto\nnew.bat text eol=crlf\n"})
    checkout = checked_out(tmp_path, clone(ana, tmp_path / "bo"), base, Step())
    write(checkout.directory, dict.fromkeys(["new.bat", "old.txt"], "a\r\nb\r\n"))
    back = Commit(*checkout.changes(), "b", "m", 0)
    tip, _ = Repository(ana).build(base, base, Commit(b"", None, "a", "m", 0), [back])

    assert git(ana, "diff", "--numstat", base, tip).split() == ["2", "0", "new.bat", "1", "0", "old.txt"]
    git(ana, "merge", tip)
    assert contents(ana) == contents(checkout.directory)
    git(ana, "add", "--renormalize", "new.bat")
    assert not git(ana, "status", "--porcelain")


def new_file(path, line="x", mode="100644"):
    end = "\\ No newline at end of file\n" if mode == "120000" else ""
    head = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
    return f"{head}@@ -0,0 +1 @@\n+{line}\n{end}".encode()


@pytest.mark.parametrize(
    "patch",
    [
        *(new_file(path) for path in ("../out", ".git/hooks/post-merge", "a/.GIT/config", "git~1/config")),
        *(new_file("link", target, "120000") for target in ("/tmp", "../out", ".git/hooks", "C:\\x")),
        new_file("here", ".", "120000") + new_file("up", "here/..", "120000"),
        new_file("module", f"Subproject commit {'1' * 40}", "160000"),
        b"diff --git a/a b/b\nsimilarity index 100%\ncopy from a\ncopy to b\n",
    ],
)
def test_a_patch_that_reaches_outside_makes_no_branch(patch, tmp_path):
    ana = new_repository(tmp_path / "ana", {"a": "x\n"})
    base, twin, tree = git(ana, "rev-parse", "HEAD"), clone(ana, tmp_path / "twin"), None
    if b"mode 100644" not in patch:  # git itself takes these
        git(twin, "apply", "--cached", given=patch)
        tree = git(twin, "write-tree")
    nothing, theirs = Commit(b"", None, "a", "m", 0), Commit(patch, tree, "b", "m", 0)
    assert code_of(Repository(ana).build, base, base, nothing, [theirs]) == "UNSAFE_FILES"
    if b"160000" not in patch:  # in a checkout, a submodule is only an empty folder
        assert code_of(checked_out, tmp_path, ana, base, Step(Patch(patch, tree))) == "UNSAFE_FILES"


def test_links_may_point_anywhere_inside():
    assert not links.escaping({"a/b": "../c", "d": "a/b/e", "docs/README": "../README"})
    assert links.escaping({"a": "b", "b": "a"}) and links.escaping({"Here": ".", "up": "here/.."})


def test_a_patch_that_gives_another_tree_than_promised_is_refused(tmp_path):
    ana = new_repository(tmp_path / "ana", {"a": "x\n"})
    step = Step(Patch(new_file("b"), "0" * 40))
    assert code_of(checked_out, tmp_path, ana, git(ana, "rev-parse", "HEAD"), step) == "PATCH_CONFLICT"


def test_a_binary_patch_that_unpacks_past_the_limit_is_refused_from_its_headers():
    head = b"diff --git a/a b/a\nindex 1..2 100644\nGIT binary patch\n"
    assert code_of(check, head + b"literal 9000000000\nzzzz\n\n") == "FILES_TOO_LARGE"
    delta = base64.b85encode(zlib.compress(b"\x05" + b"\xff" * 4 + b"\x7f"), pad=True)
    assert code_of(check, head + b"delta 6\nN" + delta + b"\n\n") == "FILES_TOO_LARGE"


def test_removing_a_large_binary_file_sends_none_of_it(tmp_path):
    ana = new_repository(tmp_path / "ana", {"big": b"\0" + random.Random(0).randbytes(200_000)})
    (ana / "big").unlink()
    assert len(Repository(ana).patch(git(ana, "rev-parse", "HEAD"), Repository(ana).snapshot())) < 300


def test_the_gates_read_added_lines_by_their_numbers_and_wide_text_too(tmp_path):
    lines = [f"line {n}\n" for n in range(1, 41)]
    ana = new_repository(tmp_path / "ana", {"a b.py": "".join(lines), "gone": "x\n"})
    lines[29] = "+++ changed\n"
    write(ana, {"a b.py": "".join(lines), "宽.txt": "wide\n".encode("utf-16"), 'b"in': b"\0\1"})
    (ana / "gone").unlink()
    patch = Repository(ana).patch(git(ana, "rev-parse", "HEAD"), Repository(ana).snapshot())
    found = {one.path: one for one in of_patch(patch)}
    assert set(found) == {"a b.py", "宽.txt"}
    assert (
        dict(zip(found["a b.py"].numbers, found["a b.py"].text.split("\n"), strict=True))[30] == "+++ changed"
    )
    assert (found["宽.txt"].text, binary_paths(patch)) == ("wide\n", ['b"in'])


def test_a_worker_in_one_folder_of_a_repository_sees_only_that(tmp_path):
    ana = new_repository(tmp_path / "ana", {"web/a": "a\n", "private/b": "b\n"})
    checkout = checked_out(tmp_path, ana / "web", git(ana, "rev-parse", "HEAD"), Step())
    write(checkout.directory, {"a": "changed\n"})
    assert list(contents(checkout.directory.parent)) == ["web/a"]
    assert checkout.changes().data.count(b"diff --git") == 1


@pytest.mark.parametrize(
    "name", ["../x", "/x", "a/../../x", ".git/config", "a/.Git./x", "a\\..\\x", "C:x", ""]
)
def test_an_attachment_cannot_be_named_for_another_place(name):
    assert (
        code_of(attachments.unpack, msgspec.msgpack.encode([Attachment(name, False, b"x")])) == "UNSAFE_FILES"
    )


def test_an_attachment_replaces_nothing_and_follows_no_link(tmp_path):
    work, outside = tmp_path / "work", tmp_path / "outside"
    write(tmp_path, {"work/taken": "mine", "outside/file": "mine"})
    (work / "link").symlink_to(outside)
    placed = [
        attachments.place(Attachment(name, False, b"x"), work) for name in ("taken", "link/file", "link")
    ]
    assert placed == ["attached-2/taken", "attached-2/link/file", "attached-3/link"]
    assert (work / "taken").read_text() == (outside / "file").read_text() == "mine"


def test_attachments_past_the_limit_are_refused_before_they_are_read(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1 << 40)
    assert code_of(attachments.pack, [tmp_path / "huge"], tmp_path) == "FILES_TOO_LARGE"
