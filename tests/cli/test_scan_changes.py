"""`waystation scan` in a repository, with real git."""

import json
import secrets
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml


def secret_line():
    return f"password = 'Zq7{secrets.token_hex(6)}!x'\n"


class Repository:
    def __init__(self, node, folder):
        self.node, self.folder = node, folder
        self.git("init", "--initial-branch", "main")

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.run(["git", *who, *arguments], cwd=self.folder, check=True, capture_output=True)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        with (self.folder / name).open("a", encoding="utf-8", newline="") as file:
            file.write(text)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "A change")

    def places(self, *arguments, within="."):
        report = self.node.json("scan", *arguments, cwd=self.folder / within)
        return sorted((Path(hit["file"]).as_posix(), hit["line"]) for hit in report["findings"])


@pytest.fixture
def repo(new_node, tmp_path):
    """Its one commit holds a secret, on the first line of `app/旧 settings.py`."""
    repo = Repository(new_node(), tmp_path)
    repo.write("app/旧 settings.py", secret_line() + "debug = False\n" * 10)
    repo.commit()
    return repo


def test_staged_reports_only_what_the_commit_adds(repo):
    repo.write("app/旧 settings.py", "# A comment.\n")
    repo.git("mv", "app/旧 settings.py", "app/new.py")
    repo.git("add", "--all")
    assert repo.places("--staged") == []
    repo.write("app/new.py", secret_line())
    assert repo.places("--staged") == []
    repo.git("add", "--all")
    (repo.folder / "app/new.py").write_text("")  # the index is what will be committed
    assert repo.places("--staged") == [("app/new.py", 13)]
    assert repo.places("--staged", within="app") == [("new.py", 13)]


def test_staged_works_before_the_first_commit(new_node, tmp_path):
    repo = Repository(new_node(), tmp_path)
    repo.write("a.py", secret_line())
    repo.git("add", "a.py")
    assert repo.places("--staged") == [("a.py", 1)]


def test_since_covers_commits_edits_and_new_files_of_this_branch_alone(repo):
    repo.git("switch", "--create", "work")
    repo.write("committed.py", secret_line())
    repo.commit()
    repo.git("switch", "main")
    repo.git("rm", "app/旧 settings.py")
    repo.commit()
    repo.git("switch", "work")
    repo.write("app/旧 settings.py", secret_line())
    repo.write("untracked.py", secret_line())
    assert repo.places("--since", "main") == [
        ("app/旧 settings.py", 12),
        ("committed.py", 1),
        ("untracked.py", 1),
    ]
    assert repo.places("--since", "main", "app") == [("app/旧 settings.py", 12)]


def test_since_finds_a_secret_that_a_later_commit_removed(repo):
    repo.git("switch", "--create", "work")
    repo.write("app/gone.py", "debug = True\n" + secret_line())
    repo.commit()
    added = repo.git("rev-parse", "--short", "HEAD").stdout.decode().strip()
    repo.write("app/gone.py", "more = 1\n")
    repo.commit()
    repo.git("rm", "app/gone.py", "app/旧 settings.py")
    repo.commit()
    [finding] = repo.node.json("scan", "--since", "main", cwd=repo.folder)["findings"]
    assert (Path(finding["file"]).name, finding["line"]) == ("gone.py", 2)
    assert finding["commit"].startswith(added)


def test_new_line_endings_are_no_change(repo):
    file = repo.folder / "app/旧 settings.py"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert repo.places("--since", "HEAD") == []


def test_what_git_ignores_is_left_out_unless_committed_or_asked_for(repo):
    repo.write(".gitignore", "*.py\nbuild/\n")
    repo.write("local.py", secret_line())
    repo.write("build/out.txt", secret_line())
    assert repo.places(".") == [("app/旧 settings.py", 1)]
    assert repo.places("local.py", "build") == [("build/out.txt", 1), ("local.py", 1)]
    assert len(repo.places(".", "--no-gitignore")) == 3


def test_gitignore_holds_outside_a_repository(new_node, tmp_path):
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf.env\r\n")
    for name in (".env", "kept.txt"):
        (tmp_path / name).write_text(secret_line())
    assert [hit["file"] for hit in new_node().json("scan", ".", cwd=tmp_path)["findings"]] == ["kept.txt"]


def test_a_comment_ignores_one_line(new_node):
    marked = secret_line().replace("\n", "  # waystation:ignore\n")
    text = marked + secret_line() + "// waystation:ignore-next-line\n" + secret_line() + secret_line()
    report = new_node().json("scan", input=text)
    assert ([hit["line"] for hit in report["findings"]], report["suppressed"]) == ([2, 5], 2)


def test_sarif_places_each_finding_and_shows_no_value(repo):
    done = repo.node.run("scan", ".", "--sarif", cwd=repo.folder)
    [run] = json.loads(done.stdout)["runs"]
    [result] = run["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "app/%E6%97%A7%20settings.py"},
        "region": {"startLine": 1, "startColumn": 13},
    }
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert done.returncode == 1 and "Zq7" not in done.stdout


def test_binaries_take_one_line(new_node, tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.mo").write_bytes(b"\xde\x12\x04\x95\0\0\0\0")
    lines = new_node().run("scan", ".", cwd=tmp_path).stderr.splitlines()
    assert lines == ["Skipped 30 binary files, which --json lists.", "Nothing found in 0 files."]


def test_an_error_has_a_status_of_its_own(repo, tmp_path_factory):
    for arguments, folder, code in (
        (["--since", "--output=x"], repo.folder, "UNKNOWN_REF"),
        (["--staged"], tmp_path_factory.mktemp("plain"), "GIT_FAILED"),
        (["missing.txt"], repo.folder, "NOT_FOUND"),
    ):
        done = repo.node.run("scan", *arguments, cwd=folder)
        assert (done.returncode, done.stderr.partition(":")[0]) == (2, code)


def test_the_published_hook_stops_a_commit_that_adds_a_secret(repo):
    [hook] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m {hook['entry']}\n")
    (repo.folder / ".git/hooks/pre-commit").chmod(0o755)
    repo.write("app/旧 settings.py", "# A comment.\n")
    repo.commit()
    repo.write("app/旧 settings.py", secret_line())
    with pytest.raises(subprocess.CalledProcessError) as refused:
        repo.commit()
    assert b"settings.py:13:13: password" in refused.value.stderr
