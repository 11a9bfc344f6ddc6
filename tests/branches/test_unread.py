"""No change passes the gates unread, or stays behind, without a word."""

import itertools
import random
import re

import pytest
from support.repositories import commit, git, new_repository, write
from support.secrets import Maker

from waystation.errors import Refusal
from waystation.federation.branches import patch, texts
from waystation.federation.branches.repository import Commit, Repository

NEW = b"diff --git a/n b/n\nnew file mode 100644\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+text\n"
EDIT = b"@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    "text",
    [
        NEW + b"literal 0\n",
        NEW + b" text\n",
        NEW + b"--- /dev/null\n+++ b/other\n@@ -0,0 +1 @@\n+more\n",
        b"--- a/x\n+++ b/x\n" + EDIT,
        b"diff --git a/x b/y\n--- a/x\n+++ b/y\n" + EDIT,
        b"diff --git a/x b/y\nrename old x\nrename new y\n",
        b"diff --git a-long-prefix/hidden b/hidden\nnew file mode 100644\n",
        b'diff --git "a/x\\000y" "b/x\\000y"\nnew file mode 100644\n',
    ],
)
def test_a_patch_that_git_would_read_differently_from_the_gates_is_refused(text):
    patch.check(NEW)
    with pytest.raises(Refusal, match="not in the form"):
        patch.check(text)


def test_the_gates_read_an_edit_to_a_utf_16_file(tmp_path):
    before = "".join(f"row {n * 7919}\n" for n in range(2000))
    folder = new_repository(tmp_path / "shop", {"a.ini": before.encode("utf-16")})
    write(folder, {"a.ini": (after := before + Maker(1).github_token()).encode("utf-16")})
    repository = Repository(folder)
    base, tree = repository.commit("HEAD"), repository.snapshot()
    change = repository.patch(base, tree)
    assert [new.text for new in texts.of_patch(change)] == [after]
    tip, _ = repository.build(base, base, Commit(change, tree, "Ana", "Edit", 0), [])
    assert git(folder, "rev-parse", f"{tip}^{{tree}}") == tree


def test_changes_inside_a_submodule_or_an_lfs_file_are_said_to_stay_behind(two):
    library = new_repository(two.work / "library", {"a.py": "a = 1\n"})
    write(two.work, {".gitmodules": '[submodule "library"]\npath = library\nurl = ../library\n'})
    commit(two.work)
    write(library, {"a.py": "a = 2\n"})
    assert Repository(two.work).edited_submodules() == ["library"]
    write(
        two.work, {"big.psd": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"}
    )
    notes = two.delegate("pass")["notes"]
    assert [note.split()[3] for note in notes] == ["big.psd", "library"]


@pytest.mark.parametrize("seed", range(5))
def test_pieces_show_every_added_word_whole_and_at_its_line(tmp_path, monkeypatch, seed):
    for module in (patch, texts):
        monkeypatch.setattr(module, "WINDOW", 97)
    monkeypatch.setattr(texts, "OVERLAP", 40)
    rng, words = random.Random(seed), (f"<{n}>" for n in itertools.count())

    def lines(count):
        return [
            rng.choice("+- @名").join(itertools.islice(words, rng.choice([0, 1, 5, 80])))
            for _ in range(count)
        ]

    old = lines(60)
    new = [line for kept in old for line in ([kept] if rng.random() < 0.85 else lines(rng.randrange(4)))]
    folder = new_repository(tmp_path / "shop", {"a": "\n".join(old)})
    write(folder, {"a": (content := "\n".join(new))})
    change = Repository(folder).patch(git(folder, "rev-parse", "HEAD"), Repository(folder).snapshot())
    patch.check(change)

    def placed(numbered):
        return {(number, word) for number, line in numbered for word in re.findall(r"<\d+>", line)}

    def shown(pieces):
        return placed(pair for one in pieces for pair in zip(one.numbers, one.text.split("\n"), strict=True))

    everything = placed(enumerate(new, 1))
    added = {place for place in everything if place[1] not in "".join(old)}
    assert added <= shown(texts.of_patch(change)) <= everything
    assert shown(texts.of_file("a", content.encode("utf-16"))) == everything
