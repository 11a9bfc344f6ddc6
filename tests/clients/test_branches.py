"""Real Claude Code hands its uncommitted work to a real Codex, and merges the branch that comes back."""

import json
import shutil
import sys

from support.agents import agent_worker, install, last_result
from support.clients import Claude, Codex, require
from support.delegation import billed, node_config, pair, start_node
from support.plans import act, plan, tool_named
from support.provider import Call, Reply
from support.repositories import ENV, commit, git, write

TESTS = "from price import total\nassert total([1, 2]) == 3\n"
DRAFT, FIXED = "    return 0", "    return sum(prices)"
FIRST, SECOND = "Make the tests pass.", "Now add a note."


def delegate(request, **arguments):
    asked = {"peer": "bo", "budget": {"maxUsd": 0.5}, "timeout": 140} | arguments
    return act(Call(tool_named(request, "federation_delegate"), asked))


def projects(asker, worker):
    git(worker.work, "init", "--quiet")
    commit(worker.work, {"test_price.py": TESTS, ".gitignore": "__pycache__\n"})
    git(asker.work, "clone", "--quiet", str(worker.work), ".")
    write(asker.work, {"price.py": f"def total(prices):\n{DRAFT}\n"})
    return {"fix": agent_worker(worker, write=True, checks={"tests": [sys.executable, "test_price.py"]})}


def fixing(worker, edit):
    """The worker's model: it runs the check, fixes the code, and in a follow-up adds a file."""
    check = plan(
        lambda request: act(Call(tool_named(request, "run_check"), {"name": "tests"})),
        edit,
        lambda request: Reply("Fixed it." if "AssertionError" in request.results[0] else request.results[0]),
    )
    note = plan(act(worker.shell("grep sum price.py > NOTE")), Reply("Noted."))

    def script(request):
        assert b"federation_send" not in request.raw  # it has no `delegate_to`
        return (note if SECOND in request.text else check)(request)

    return script


def test_claude_delegates_to_codex_follows_up_and_merges(cleanup, tmp_path, new_provider):
    require(shutil.which("bwrap"), "checks need bubblewrap")
    claude, codex, results = Claude(tmp_path / "asker"), Codex(tmp_path / "worker"), []

    def follow_up(request):
        results.append(last_result(request))
        return delegate(request, task=SECOND, **{"continue": results[0]["id"]})

    def merge(request):
        results.append(last_result(request))
        return act(claude.shell(results[1]["merge"]))

    ours = new_provider(
        plan(lambda request: delegate(request, task=FIRST), follow_up, merge, Reply("Merged."))
    )
    theirs = new_provider(fixing(codex, act(codex.edit("price.py", DRAFT, FIXED))))
    ana = start_node(cleanup, tmp_path, "ana", node_config(ours))
    bo = start_node(cleanup, tmp_path, "bo", node_config(theirs, workers=projects(claude, codex)))
    pair(ana, bo, "TRUSTED")
    claude.env |= ENV

    outcome = claude.run(ana, "Have Bo finish this.", *install(claude, ana))

    assert outcome.text == "Merged.", (outcome, results, bo.output)
    assert [(one["result"], one["checks"][0]["state"]) for one in results] == [
        ("Fixed it.", "passed"),
        ("Noted.", "passed"),
    ]
    assert (claude.work / "NOTE").read_text() == f"{FIXED}\n" and FIXED in (
        claude.work / "price.py"
    ).read_text()
    assert git(claude.work, "ls-files").split() == [".gitignore", "NOTE", "price.py", "test_price.py"]
    assert git(claude.work, "status", "--porcelain") == git(codex.work, "status", "--porcelain") == ""
    assert f"+{DRAFT}" in theirs.requests[0].text and "Fixed it." in theirs.requests[-1].text
    assert sum(one["spent"]["tokens"] for one in results) == billed(theirs)["tokens"]
    assert all(DRAFT not in json.dumps(request.results) + request.text for request in ours.requests)


def test_a_claude_worker_runs_a_check_and_gives_a_branch(cleanup, tmp_path, new_provider):
    require(shutil.which("bwrap"), "checks need bubblewrap")
    asker, claude = Codex(tmp_path / "asker"), Claude(tmp_path / "worker")
    theirs = new_provider(fixing(claude, act(Call("Write", {"file_path": "NOTE", "content": "Seen.\n"}))))
    ana = start_node(cleanup, tmp_path, "ana")
    bo = start_node(cleanup, tmp_path, "bo", node_config(theirs, workers=projects(asker, claude)))
    pair(ana, bo, "TRUSTED")

    done = ana.json("delegate", "bo", FIRST, cwd=asker.work)

    assert (done["result"], done["checks"][0]["state"]) == ("Fixed it.", "failed"), (done, bo.output)
    assert git(asker.work, "show", f"{done['branch']}:NOTE") == "Seen."
