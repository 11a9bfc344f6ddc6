import pytest
from support.delegation import (
    answer_of,
    ask,
    billed,
    ending,
    is_alive,
    node_config,
    pair,
    script_worker,
    send,
    start_node,
    wait,
    waiting,
)
from support.waiting import wait_until

from waystation.errors import Refusal

LAX_POLICY = "actions: {ssn: {attested: pass}}"


def test_a_task_with_no_worker_waits_for_a_person_who_may_ask_back(two):
    id = send(two.bob, two.alice, {"task": "Is the release ready?"})
    [message] = waiting(two.alice)
    assert (message["messageId"], message["from"]) == (id, two.bob.id)
    assert wait(two.bob, id, timeout=0)["state"] == "submitted"

    two.alice.json("federation", "reply", id, "Which one?", "--state", "input-required")
    [question] = waiting(two.bob)
    assert two.alice.call("federation.inbox") == []
    assert wait(two.bob, id)["result"] == "Which one?"
    two.bob.call("tasks.reply", messageId=question["messageId"], result="2.0")

    [answer] = waiting(two.alice)
    assert (answer["replyTo"], answer["payload"]) == (id, {"answer": "2.0"})
    two.alice.call("tasks.reply", messageId=answer["messageId"], result={"ready": True})
    [late] = waiting(two.bob)
    assert late["payload"]["result"] == {"ready": True}
    task = wait(two.bob, id)
    assert (task["state"], task["result"]) == ("completed", {"ready": True})
    assert two.bob.call("federation.inbox") == two.alice.call("federation.inbox") == []
    assert two.alice.json("federation", "reply", id, "Again")["error"] == "WRONG_TASK_STATE"


def test_a_workers_question_is_answered_within_the_same_budget(two):
    asked = ask(two.alice, two.bob, {"task": "question", "worker": "script"}, budget={"maxTokens": 5000})
    assert (asked["state"], asked["result"]) == ("input-required", "Which branch?")
    two.alice.call("tasks.reply", messageId=asked["messageId"], result="main")
    task = wait(two.alice, asked["messageId"])
    message = answer_of(task)
    assert message["history"] == [{"question": "Which branch?", "answer": "main"}]
    assert message["budget"]["maxTokens"] == 5000 - asked["spent"]["tokens"] < 5000
    assert task["spent"] == billed(two.provider)


def test_a_task_is_one_row_of_the_report_however_often_its_worker_ran(two):
    id = ask(two.alice, two.bob, {"task": "question", "worker": "script"})["messageId"]
    two.alice.call("tasks.reply", messageId=id, result="main")
    wait(two.alice, id)
    [row] = [flow for flow in two.bob.json("report")["flows"] if flow["person"] == f"task-{id[:12]}"]
    assert (row["count"], row["tokens"]) == (2, two.provider.input_tokens)
    assert row["bytes"] == sum(len(request.raw) for request in two.provider.requests)


def test_a_failed_task_is_said_to_have_failed(two):
    id = ask(two.alice, two.bob, {"task": "fail", "worker": "script"})["messageId"]
    for command in (("delegate", "--resume", id), ("federation", "tasks", id)):
        assert "The task failed. Spent: " in two.alice.run(*command).stdout


def test_a_task_that_nobody_answers_expires_on_both_sides(two):
    task = ask(two.bob, two.alice, {"task": "Anybody there?"}, ttl=1)
    assert ending(task) == ending(wait(two.alice, task["messageId"])) == ("failed", "TASK_EXPIRED")
    assert two.alice.call("federation.inbox") == []


def test_a_canceled_task_leaves_the_peers_inbox(two):
    id = send(two.bob, two.alice, {"task": "Never mind."})
    waiting(two.alice)
    assert ending(two.bob.call("tasks.cancel", messageId=id)) == ("canceled", "TASK_CANCELED")
    assert two.alice.call("federation.inbox") == two.bob.call("federation.inbox") == []


def test_results_feed_trust_and_spend_feeds_the_breaker(two):
    def record():
        observed = two.alice.call("federation.trust", node="bob")["observed"]
        there = two.bob.call("federation.breaker")[0]["spend"]["24h"]["measured"]["tokens"]
        here = two.alice.call("federation.breaker")[0]["spend"]["24h"]["reported"]["tokens"]
        return observed["interactions"], observed["successes"], there, here

    before = record()
    for task in ("think", "fail"):
        ask(two.alice, two.bob, {"task": task, "worker": "script"})
    tokens = billed(two.provider)["tokens"]
    wait_until(
        lambda: [new - old for new, old in zip(record(), before, strict=True)] == [2, 1, tokens, tokens]
    )


@pytest.mark.parametrize("command", [["reply", "nothing", "Hi"], ["cancel", "nothing"], ["tasks", "nothing"]])
def test_an_unknown_task_is_refused(two, command):
    assert two.alice.json("federation", *command)["error"] == "UNKNOWN_TASK"


def test_a_quarantined_task_is_held_and_its_question_and_answer_still_come_after_a_release(two):
    # A policy that lets the number out is the sender's own affair. The receiver's gates still hold it.
    policy = two.alice.home / "lax.yaml"
    policy.write_text(LAX_POLICY)
    two.alice.call("federation.configure", piiPolicy=str(policy))
    try:
        with pytest.raises(Refusal, match="quarantine"):
            send(two.alice, two.bob, {"task": "question", "worker": "script", "text": "SSN 536-22-8726"})
    finally:
        two.alice.call("federation.configure", piiPolicy="")
    [task] = two.alice.call("tasks.list", limit=1)
    assert ending(task) == ("submitted", "PII_BLOCKED") and task["held"] and not two.provider.requests

    id = task["messageId"]
    two.bob.call("federation.release", messageId=id)
    wait_until(lambda: wait(two.alice, id)["state"] == "input-required")
    assert two.alice.call("tasks.reply", messageId=id, result="Ask ana@shop.io")["changes"] == ["email"]
    assert answer_of(wait(two.alice, id))["history"][0]["answer"] == "Ask [REDACTED:email]"


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_task_at_work_when_its_node_goes_down_fails_and_never_runs_twice(cleanup, tmp_path, provider, how):
    alice = start_node(cleanup, tmp_path, "alice")
    config = node_config(provider, workers={"only": script_worker(concurrency=1)})
    (tmp_path / "scratch").mkdir()
    bob = start_node(cleanup, tmp_path, "bob", config, {"TMPDIR": str(tmp_path / "scratch")})
    pair(alice, bob)
    file = tmp_path / "pids"
    running = send(alice, bob, {"task": "hang", "file": str(file)})
    queued = send(alice, bob, {"task": "echo"})
    pids = wait_until(lambda: file.exists() and file.read_text().split())

    getattr(bob, how)()
    wait_until(lambda: not any(map(is_alive, map(int, pids))))
    bob.start()

    task = wait(alice, running)
    assert ending(task) == ("failed", "TASK_INTERRUPTED")
    assert task["spent"] == billed(provider) and task["spent"]["tokens"]
    assert wait(alice, queued)["state"] == "completed"
    assert file.read_text().split() == pids
    wait_until(lambda: not list((tmp_path / "scratch").iterdir()))


def test_evicting_a_peer_stops_its_worker_and_a_late_report_replaces_a_presumed_end(
    cleanup, tmp_path, provider
):
    alice = start_node(cleanup, tmp_path, "alice")
    bob = start_node(cleanup, tmp_path, "bob", node_config(provider, workers={"only": script_worker()}))
    pair(alice, bob)
    first, second = tmp_path / "first", tmp_path / "second"
    id = send(alice, bob, {"task": "hang", "file": str(first)})
    wait_until(first.exists)
    bob.kill()
    assert alice.call("tasks.cancel", messageId=id)["state"] == "canceled"
    bob.start()
    wait_until(lambda: wait(alice, id)["failure"]["code"] == "TASK_INTERRUPTED")
    assert wait(alice, id)["spent"] == billed(provider)

    id = send(alice, bob, {"task": "hang", "file": str(second)})
    pids = wait_until(lambda: second.exists() and second.read_text().split())
    bob.call("federation.evict", node="alice")
    assert wait(bob, id)["state"] == "failed"
    assert not any(map(is_alive, map(int, pids)))
