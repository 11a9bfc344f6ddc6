"""`kill -9` at random moments, and several daemons on one home."""

import itertools
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

from support.ledger import ask, post
from support.node import WAYSTATION
from support.waiting import wait_until

from waystation.errors import Refusal

ROUNDS = int(os.environ.get("WAYSTATION_TEST_KILLS", "3"))


def until_killed(action, acknowledged):
    with suppress(OSError, HTTPException):
        while True:
            try:
                acknowledged.append(action())
            except Refusal as refusal:
                assert refusal.code == "GATEWAY_UNREACHABLE"
                return


def serve(node, *arguments):
    return subprocess.Popen(
        [*WAYSTATION, "serve", *arguments], env=os.environ | node.env, stderr=subprocess.PIPE, text=True
    )


def test_nothing_acknowledged_is_lost_whenever_the_daemon_is_killed(node, provider):
    chance, names = random.Random(1), map("key-{}".format, itertools.count())
    capped = node.json("keys", "create", "capped", "--max-usd", "1000")["key"]
    free = node.json("keys", "create", "free")["key"]
    answers, keys = [], []
    for _ in range(ROUNDS):
        daemon, so_far = node.start().daemon, len(answers)
        with ThreadPoolExecutor(5) as pool:
            jobs = [
                pool.submit(until_killed, lambda url=daemon.url, key=key: post(url, key), answers)
                for key in (capped, capped, free, free)
            ]
            jobs.append(
                pool.submit(until_killed, lambda d=daemon: d.call("keys.create", name=next(names)), keys)
            )
            wait_until(lambda so_far=so_far: len(answers) > so_far)
            time.sleep(chance.uniform(0, 0.6))
            node.kill()
        assert [job.result() for job in jobs] == [None] * 5

    node.start()
    recorded, after = [], 0
    while page := node.call("usage.attempts", outcome="ok", after=after, limit=5000):
        recorded, after = recorded + [row["requestId"] for row in page], page[-1]["id"]
    assert {answer.status for answer in answers} == {200}
    assert {answer.headers["x-request-id"] for answer in answers} <= set(recorded)
    assert len(set(recorded)) == len(recorded) <= len(provider.requests)
    listed = {key["name"]: key for key in node.call("keys.listing")}
    assert {key["name"] for key in keys} <= listed.keys()
    assert not any(listed["capped"]["reserved"].values())
    assert node.call("audit.verify")["ok"] and "Traceback" not in node.output
    print(f"{ROUNDS} kills, {len(answers)} answers and {len(keys)} new keys, all kept")


def test_a_first_start_that_is_killed_leaves_a_home_that_works(new_node, provider):
    chance = random.Random(1)
    for _ in range(ROUNDS):
        node = new_node(provider.config())
        with serve(node) as process:
            while not (node.home / "store.db").exists():
                assert process.poll() is None
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.04))
            process.kill()
        assert ask(node.start()).status == 200 and node.call("audit.verify")["ok"]
        node.kill()


def test_of_daemons_started_at_once_one_runs_and_the_others_say_why(node, cleanup):
    rivals = [cleanup.enter_context(serve(node)) for _ in range(3)]
    for rival in rivals:
        cleanup.callback(rival.kill)
    wait_until(lambda: node.daemon and [rival.poll() for rival in rivals].count(1) == 2)
    for rival in rivals:
        assert rival.pid == node.daemon.pid or rival.stderr.read().startswith("ALREADY_RUNNING")
    assert ask(node).status == 200


def test_an_extra_instance_shares_the_ledger_and_the_caps(node, provider, cleanup):
    key = node.start().call("keys.create", name="a", maxTokens=600)["key"]
    extra = cleanup.enter_context(serve(node, "--instance", "b", "--port", "0"))
    cleanup.callback(extra.kill)
    urls = [node.url, extra.stderr.readline().split()[4].rstrip(".")]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda n: post(urls[n % 2], key).status, range(160)))
    extra.kill()
    spent = provider.input_tokens + provider.output_tokens
    assert 200 in statuses[::2] and 200 in statuses[1::2] and statuses[-1] != 200 and spent <= 600
    wait_until(lambda: node.call("keys.listing")[0]["spent"]["tokens"] == spent)
    assert node.call("audit.verify")["ok"]
