"""The targets for a task's files: attachments, the patch of a real change, and a patch from a peer.

The `git` program says what a patch really does, and the gates must have been shown all of that.
"""

import hashlib
import json
import os
import zlib
from contextlib import suppress
from functools import cache

import msgspec
from scratch import emptied
from support.repositories import contents, write

from waystation.errors import Refusal
from waystation.federation.a2a.parts import read_parts
from waystation.federation.branches import attachments, patch, texts
from waystation.federation.branches.git import GitFailed
from waystation.federation.branches.trees import LINK, Trees
from waystation.federation.protocol.files import Bundle, Part, parts_of

FILE, PROGRAM = "100644", "100755"
_Files = dict[str, tuple[str, str]]  # a mode and a text, by path
BASE = {
    "app.py": (FILE, "".join(f"line {number}\n" for number in range(20))),
    "docs/说明 1.txt": (FILE, "一\r\n二"),
    "logo.png": (FILE, "\0\1\2" * 100),
    "here": (LINK, "docs"),
}
CHANGES = [
    {"app.py": (PROGRAM, BASE["app.py"][1].replace("line 9", "+ new\n@@ -1 +1 @@\ndiff --git a b"))},
    {"moved.py": BASE["app.py"], "app.py": ("", ""), 'a "b"\tc': (FILE, "-- new"), "empty": (FILE, "")},
    {"logo.png": (FILE, "\0\1\2" * 100 + "\3"), "new.bin": (FILE, "\0"), "b/c b/d": (FILE, "literal 0\n")},
    {"docs/up": (LINK, "../app.py"), "here": (LINK, "docs/.."), "docs/说明 1.txt": (FILE, "一\r\n三\r\n")},
    {"here": (FILE, "no link\n"), "app.py": (LINK, "logo.png")},
]


def bundles(data):
    """Files are refused, or each is placed whole, inside the folder, and replaces nothing."""
    try:
        named = msgspec.json.decode(data, type=list[tuple[str, str]])
        sent = [{"filename": name, "text": text} for name, text in named]
    except (ValueError, RecursionError):
        sent = None
    try:
        bundle = data if sent is None else read_parts(sent).bundle()
        files = attachments.unpack(bundle)
    except Refusal:
        return
    if sent:
        assert [file.data for file in files] == [part["text"].encode() for part in sent], "a file is lost"
    parts = [msgspec.to_builtins(part) for part in parts_of(Bundle("0" * 32, len(bundle)), bundle)]
    assert b"".join(msgspec.convert(part, Part).data for part in parts) == bundle

    around = emptied("bundles")
    folder = around / "work"
    write(around, {"outside/a.txt": "theirs", "work/a.txt": "mine", "work/src/b.txt": "mine"})
    (folder / "link").symlink_to("../outside")
    before = contents(around)
    for file in files:  # before anything is written
        assert os.path.normpath(folder / file.path).startswith(f"{folder}/")
        assert ".git" not in file.path.lower().split("/")
    placed = {f"work/{attachments.place(file, folder)}": file.data for file in files}
    after = contents(around)
    assert {path: after[path] for path in before} == before
    assert {path: after[path][0] for path in placed} == placed and after.keys() == {*before, *placed}


def bundle_seeds():
    names = ["a.txt", "a.txt", "link/a.txt", "src", "src/b.txt/c", "说明/ü.md", "", "attached-2/a.txt"]
    packed = msgspec.msgpack.encode([[name, True, b"\0\1"] for name in names if name])
    return [json.dumps([[name, f"text {n}"] for n, name in enumerate(names)]).encode(), packed]


@cache
def _repository():
    trees = Trees(emptied("git") / "history", None)
    return trees, _tree(trees, BASE)


def _tree(trees, files):
    """Git leaves out a path that it does not allow."""
    lines = []
    for path, (mode, text) in files.items():
        blob = b"blob %d\0%b" % (len(text.encode()), text.encode())
        name = hashlib.sha1(blob).hexdigest()
        write(trees.git.folder, {f"objects/{name[:2]}/{name[2:]}": zlib.compress(blob)})
        lines.append(f"{mode} {name}\t{path}\0")
    (trees.git.folder / "index").unlink(missing_ok=True)
    trees.git.run("update-index", "--add", "--replace", "-z", "--index-info", given="".join(lines).encode())
    return trees.git.line("write-tree")


def changes(data):
    """A real change is refused for a link, or its patch gives the same tree, and names the right lines."""
    trees, base = _repository()
    try:
        changed = BASE | msgspec.json.decode(data, type=_Files)
        kept = {path: file for path, file in changed.items() if file[0] in (FILE, PROGRAM, LINK)}
        new = _tree(trees, {path: file for path, file in kept.items() if "\0" not in path})
    except (ValueError, RecursionError, GitFailed):
        return
    if new == base:
        return
    made, entries = trees.diff(base, new), trees.entries(base, new)
    assert set(patch.changed_paths(made)) == {entry.path for entry in entries}
    for shown in texts.of_patch(made):
        lines = kept[shown.path][1].split("\n")
        assert shown.text.split("\n")[:-1] == [lines[number - 1] for number in shown.numbers[:-1]]
    trees.load(base)
    try:
        trees.apply(base, made, new)
    except Refusal as refusal:
        assert "the link" in refusal.message, refusal.message
    else:
        _check_applied(trees, base, new, made)


def patches(data):
    """A peer's patch is refused, or the gates were shown every name and line that it adds."""
    trees, base = _repository()
    with suppress(Refusal):
        patch.check(data)
        list(texts.of_patch(data)), patch.new_names(data)
        trees.load(base)
        trees.git.run("apply", "--cached", "--whitespace=nowarn", given=data)
        new = trees.git.line("write-tree")
        trees.load(base)
        _check_applied(trees, base, trees.apply(base, data, new), data)


def _check_applied(trees, base, new, data):
    shown = "\n".join(each.text for each in texts.of_patch(data))
    known = {line for _, text in BASE.values() for line in text.split("\n")}
    folder = emptied("links")
    for entry in trees.entries(base, new):
        if entry.mode not in (FILE, PROGRAM, LINK):
            continue
        path = os.fsencode(entry.path).decode(errors="replace")
        assert path in BASE or path in patch.new_names(data), "a new name goes past the gates"
        content = trees.git.run("cat-file", "blob", entry.id)
        if path not in texts.binary_paths(data):  # which are named as not scanned
            for line in set((texts.as_text(content) or "").split("\n")) - known:
                assert line in shown or line in shown.replace("\n", ""), "a new line goes past the gates"
        if entry.mode == LINK:
            with suppress(OSError, ValueError):  # no file system holds such a link
                (folder / entry.path).parent.mkdir(parents=True, exist_ok=True)
                (folder / entry.path).symlink_to(os.fsdecode(content))
    for link in folder.rglob("*"):
        assert f"{os.path.realpath(link)}/".startswith(f"{folder}/"), "a link leads out"


def change_seeds():
    return [json.dumps(change).encode() for change in CHANGES]


def patch_seeds():
    trees, base = _repository()
    states = ({path: file for path, file in (BASE | change).items() if file[0]} for change in CHANGES)
    made = [trees.diff(base, _tree(trees, state)) for state in states]
    return [
        *made,
        made[0] + b"literal 0\n",
        b"--- /dev/null\n+++ b/plain.txt\n@@ -0,0 +1 @@\n+from diff -u\n",
    ]
