"""What a worker changed before it asked a question, or was stopped, is not lost."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.repositories import git, write
from support.waiting import wait_until

# Each run adds its number to a file, and the first two ask.
ASKS_TWICE = """
turn = len(message["history"])
with open("runs.txt", "a") as runs:
    runs.write(f"{turn}\\n")
if turn == 0:
    Path("old.txt").rename("new.txt")
    Path("logo.bin").write_bytes(bytes(range(256)))
    Path("notes.txt").write_text(Path("notes.txt").read_text() + "more\\n")
print("INPUT-REQUIRED: And then?" if turn < 2 else message["attachments"])
"""
ASKS = "Path('app.py').write_text('edited\\n'); print('INPUT-REQUIRED: Go on?')"


@pytest.mark.parametrize("in_repository", [True, False])
def test_edits_made_before_questions_are_in_the_result(two, tmp_path, in_repository):
    write(tmp_path, {"notes.txt": "attached\n", "read.txt": "only read\n"})
    attach = ["--attach", tmp_path / "notes.txt", "--attach", tmp_path / "read.txt"]
    folder = two.work if in_repository else tmp_path
    done = two.delegate(ASKS_TWICE, *attach, cwd=folder)
    for _ in range(2):
        assert (done["state"], done["branch"], done["patch"]) == ("input-required", None, None)
        done = two.delegate("Go on.", "--continue", done["id"], cwd=folder)
    assert done["result"].strip() == "['notes.txt', 'read.txt']"
    if in_repository:
        names = git(two.work, "ls-tree", "--name-only", done["branch"]).split()
        assert names == [".gitignore", "app.py", "logo.bin", "new.txt", "notes.txt", "runs.txt"]
        assert git(two.work, "show", f"{done['branch']}:runs.txt").split() == ["0", "1", "2"]
        assert git(two.work, "show", f"{done['branch']}:notes.txt").split() == ["attached", "more"]
    else:
        assert all(
            part in done["patch"] for part in ("+0\n+1\n+2\n", "rename to new.txt", "+more", "logo.bin")
        )


def test_edits_are_handed_in_when_nobody_answers_in_time(two):
    id = two.delegate(ASKS, "--ttl", "5")["id"]
    wait_until(lambda: two.ana.call("tasks.show", messageId=id)["state"] == "failed")
    done = two.ana.json("delegate", "--resume", id, cwd=two.work)
    assert done["failure"]["code"] == "TASK_EXPIRED"
    assert git(two.work, "show", f"{done['branch']}:app.py") == "edited"


def test_a_worker_that_prints_too_much_hands_in_its_edits(two):
    done = two.delegate("Path('app.py').write_text('edited'); print('x' * 600_000)")
    assert done["failure"]["code"] == "OUTPUT_TOO_LARGE"
    assert git(two.work, "show", f"{done['branch']}:app.py") == "edited"


def test_a_worker_whose_daemon_is_stopped_hands_in_its_edits(two, tmp_path):
    edited = tmp_path / "edited"
    task = f"Path('app.py').write_text('edited'); Path({str(edited)!r}).touch(); import time; time.sleep(60)"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(two.delegate, task)
        wait_until(edited.exists)
        two.bo.stop()
        two.bo.start()
        done = waiting.result()
    assert done["failure"]["code"] == "TASK_INTERRUPTED"
    assert git(two.work, "show", f"{done['branch']}:app.py") == "edited"


@pytest.mark.parametrize(
    ("answer", "state", "result"),
    [
        ("I looked.\n\nINPUT-REQUIRED: Which?", "input-required", "I looked.\n\nWhich?"),
        ("**INPUT-REQUIRED:** Which?", "input-required", "Which?"),
        ("No INPUT-REQUIRED: here.", "completed", "No INPUT-REQUIRED: here."),
    ],
)
def test_a_question_may_follow_other_words_or_be_in_bold(two, answer, state, result):
    done = two.delegate(f"print({answer!r}, end='')")
    assert (done["state"], done["result"]) == (state, result)
