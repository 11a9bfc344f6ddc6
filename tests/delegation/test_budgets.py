import asyncio
import json
from contextlib import ExitStack
from types import SimpleNamespace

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
)
from support.provider import Reply, StrictProvider
from support.waiting import wait_until


async def greedy(request):
    """Calls overlap, and each uses up to 500 tokens of output."""
    await asyncio.sleep(0.02)
    return Reply("More.", output_tokens=500)


@pytest.mark.parametrize(
    ("worker", "budget", "measure", "cap"),
    [
        ("script", {"maxTokens": 20_000}, "tokens", 20_000),
        ("script", {"maxUsd": 0.1}, "usd", 0.1),
        ("thrifty", None, "tokens", 3000),
    ],
)
def test_endless_parallel_calls_stop_under_the_cap(two, worker, budget, measure, cap):
    two.provider.script = greedy
    task = ask(two.alice, two.bob, {"task": "drain", "worker": worker}, budget=budget)
    assert ending(task) == ("failed", "BUDGET_EXCEEDED")
    assert task["spent"] == billed(two.provider)
    assert cap * 0.8 < task["spent"][measure] <= cap


def test_the_cap_is_what_earlier_legs_left_and_a_task_without_one_gets_the_operators(two):
    payload = {"task": "echo", "worker": "script"}
    budget = answer_of(ask(two.alice, two.bob, payload, budget={"maxUsd": 1}, spent={"usd": 0.75}))["budget"]
    assert (budget["maxUsd"], budget["maxTokens"]) == (0.25, 5_000_000)
    assert answer_of(ask(two.alice, two.bob, payload))["budget"]["maxUsd"] == 2


def test_a_peers_tasks_together_stay_under_its_daily_limit_and_a_model_needs_a_price_only_for_dollars(
    cleanup, tmp_path, new_provider
):
    provider = new_provider(greedy)
    limits = {"max_tokens": 4000, "peer_daily_tokens": 6000}
    config = node_config(provider, priced=False, workers={"only": script_worker()}, tasks=limits)
    alice, bob = start_node(cleanup, tmp_path, "alice"), start_node(cleanup, tmp_path, "bob", config)
    pair(alice, bob)
    assert ending(ask(alice, bob, {"task": "drain"}, budget={"maxUsd": 1})) == ("failed", "PRICE_UNKNOWN")
    assert not provider.requests

    ids = [send(alice, bob, {"task": "think", "calls": 10}) for _ in range(4)]
    total = sum(wait(alice, id)["spent"]["tokens"] for id in ids)
    assert 5000 < total == billed(provider)["tokens"] <= 6000


def test_what_subtasks_spend_elsewhere_counts_against_the_daily_limit(cleanup, tmp_path, two):
    config = node_config(workers={"script": script_worker()}, tasks={"peer_daily_tokens": 100_000})
    middle = start_node(cleanup, tmp_path, "middle", config)
    pair(two.alice, middle)
    pair(middle, two.bob)
    subtask = ["federation", "send", "bob", "task-assignment", '{"task": "think", "worker": "script"}']
    spent = ask(two.alice, middle, {"task": "commands", "commands": [[*subtask, "--wait"]]})["spent"]
    given = answer_of(ask(two.alice, middle, {"task": "echo"}))["budget"]
    assert given["maxTokens"] == 100_000 - spent["tokens"] < 100_000
    two.alice.call("federation.leave", node="middle")
    two.bob.call("federation.leave", node="middle")


def test_a_task_that_passes_the_breakers_limit_gets_its_result_and_suspends_the_peer(
    cleanup, tmp_path, provider
):
    provider.script = greedy
    config = node_config(provider, workers={"only": script_worker()}, breaker={"max_usd": 0.001})
    alice, bob = start_node(cleanup, tmp_path, "alice"), start_node(cleanup, tmp_path, "bob", config)
    pair(alice, bob)
    assert answer_of(ask(alice, bob, {"task": "think"})) == [200]
    wait_until(lambda: bob.call("federation.peers")[0]["state"] == "SUSPENDED")


@pytest.fixture(scope="module")
def running_ring(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ring")
    with ExitStack() as cleanup:
        provider = cleanup.enter_context(StrictProvider(greedy))
        nodes = []
        for name, following in ("ab", "bc", "ca"):
            workers = {
                "ring": script_worker(env={"NEXT": following}),
                "narrow": script_worker(env={"NEXT": following}, concurrency=1),
                "alone": script_worker(env={"NEXT": following}, delegate_to=[]),
            }
            nodes.append(start_node(cleanup, folder, name, node_config(provider, workers=workers)))
        for index, node in enumerate(nodes):
            pair(node, nodes[index - 1])
        yield SimpleNamespace(provider=provider, **{node.name: node for node in nodes})


@pytest.fixture
def ring(running_ring):
    running_ring.provider.input_tokens = running_ring.provider.output_tokens = 0
    return running_ring


def depth(task):
    return 1 + max(map(depth, task["subtasks"]), default=0)


@pytest.mark.parametrize("asks", [None, {"maxTokens": 10**9, "maxUsd": 10**6}])
@pytest.mark.parametrize(("cap", "measure"), [({"maxTokens": 4000}, "tokens"), ({"maxUsd": 0.04}, "usd")])
def test_a_ring_that_delegates_without_end_stays_under_the_first_cap(ring, asks, cap, measure):
    task = ask(ring.a, ring.b, {"task": "ring", "worker": "ring", "asks": asks}, budget=cap, maxHops=12)
    assert answer_of(task).count("hop") >= 3
    assert task["spent"] == billed(ring.provider)
    assert max(cap.values()) / 3 < task["spent"][measure] <= max(cap.values())


@pytest.mark.parametrize("forget", [False, True])
def test_a_worker_cannot_reset_its_hop_count(ring, forget):
    task = ask(ring.a, ring.b, {"task": "ring", "worker": "ring", "forget": forget}, maxHops=4)
    assert answer_of(task) == ([] if forget else ["hop", "hop", "hop", "HOP_LIMIT_EXCEEDED"])
    assert task["spent"] == billed(ring.provider)
    tree = next(one for one in ring.a.json("federation", "tasks") if one["messageId"] == task["messageId"])
    assert depth(tree) == 4
    assert ">>>" in ring.a.run("federation", "tasks").stdout
    assert ring.b.call("federation.inbox") == []


def test_a_ring_of_busy_workers_does_not_wait_for_itself(ring):
    task = ask(ring.a, ring.b, {"task": "ring", "worker": "narrow"})
    assert answer_of(task) == ["hop", "hop", "hop", "WORKER_BUSY"]


def test_the_command_line_in_a_worker_uses_its_task_key(ring):
    subtask = ["federation", "send", "c", "task-assignment", '{"task": "think", "worker": "ring"}', "--wait"]
    commands = [subtask, ["federation", "peers"], ["federation", "invite"], ["memory", "search", "x"]]
    task = ask(ring.a, ring.b, {"task": "commands", "worker": "ring", "commands": commands})
    done, peers, *refused = answer_of(task)
    assert done["state"] == "completed" and done["spent"] == task["spent"] == billed(ring.provider)
    assert {peer["name"] for peer in peers} == {"a", "c"}
    assert [one["error"] for one in refused] == ["UNAUTHORIZED"] * 2
    [subtask] = ring.b.call("tasks.list", limit=1)[0]["subtasks"]
    assert (subtask["peer"], subtask["budget"]["hopCount"], subtask["budget"]["maxUsd"]) == ("c", 2, 1)


def test_a_task_key_opens_nothing_else(ring):
    other = ask(ring.b, ring.c, {"task": "think", "worker": "ring"})["messageId"]
    message = {"targetNodeId": "c", "payload": {}}
    requests = [
        ("/admin/federation.peers", {}),
        ("/task/tasks.wait", {"messageId": other}),
        ("/task/federation.send", message | {"messageType": "status-broadcast"}),
        ("/task/federation.send", message | {"messageType": "task-assignment"}),
    ]
    answers = answer_of(ask(ring.a, ring.b, {"task": "requests", "worker": "alone", "requests": requests}))
    codes = [body["error"] for _, body in answers]
    assert codes == ["UNAUTHORIZED", "UNKNOWN_TASK", "UNAUTHORIZED", "UNKNOWN_PEER"]


def test_canceling_a_task_cancels_its_subtasks(ring, tmp_path):
    file = tmp_path / "pids"
    hang = json.dumps({"task": "hang", "worker": "ring", "file": str(file)})
    commands = [["federation", "send", "c", "task-assignment", hang, "--wait"]]
    id = send(ring.a, ring.b, {"task": "commands", "worker": "ring", "commands": commands})
    pids = wait_until(lambda: file.exists() and file.read_text().split())
    ring.a.call("tasks.cancel", messageId=id)
    wait_until(lambda: wait(ring.a, id)["spent"] == billed(ring.provider))
    assert wait(ring.a, id)["state"] == "canceled"
    assert not any(map(is_alive, map(int, pids)))
