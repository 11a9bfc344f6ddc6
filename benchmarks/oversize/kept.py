"""What is cut or forgotten. Here `Refused` means that the product did so."""

import random

from support.delegation import wait
from support.provider import Call, Reply
from support.rig import PATHS, READ, assistant, body_for, user
from support.waiting import wait_until

from oversize.bench import MB, Refused, Trial, configured
from oversize.jobs import text
from oversize.tasks import with_workers


def last_attempt(bench):
    return max(bench.call("usage.attempts"), key=lambda row: row["id"])


def notes(bench, count):
    bench.post(body_for("messages", [user([{"type": f"new{n}x"} for n in range(count)])]))
    if (kept := sum(f"new{n}x" in str(last_attempt(bench)["notes"]) for n in range(count))) < count:
        raise Refused(f"{kept} are named")


def conversation_name(bench, length):
    bench.post(body_for("messages"), headers={"x-session-id": "a" * length})
    if (kept := len(last_attempt(bench)["conversation"])) < length:
        raise Refused(f"cut to {kept}")


def histories(bench, mb):
    """Each is a new conversation of 2 MB, in 100 messages."""
    for _ in range(mb // 2):
        turns = [(assistant if n % 2 else user)(f"{random.random()} {text(20_000)}") for n in range(101)]
        bench.post(body_for("messages", turns))


def replies(bench, mb):
    """Each is new, and has 1 MB of reasoning before a call and 1 MB of text."""
    for _ in range(mb // 2):
        said = f"{random.random()} {text(MB)}"
        reply = Reply(said, said, [Call("read", id=f"call_{random.getrandbits(64)}")], output_tokens=1)
        bench.post(body_for("messages", said[:30], tools=[READ]), reply, PATHS["messages"])


def progress(bench, length):
    task = f"print('progress:', 'a' * {length}, file=sys.stderr, flush=True); import time; time.sleep(2)"
    id, seen = bench.call("delegation.submit", peer="peer", task=task, worker="plain")["id"], []

    def has_ended():
        seen.append(wait(bench.node, id, 0.1))
        return seen[-1]["state"] == "completed"

    wait_until(has_ended)
    if not any("a" * length in str(each.get("progress")) for each in seen):
        raise Refused("skipped")


TRIALS = [
    Trial("Notes on an attempt", "count", notes, 20, 21, "20 are named"),
    Trial("A conversation's name", "length", conversation_name, 300, 301, "cut to 300"),
    Trial("Remembered histories", "MB of requests", histories, 600, most_mb=400),
    Trial(
        "Remembered replies",
        "MB of replies",
        replies,
        300,
        prepare=configured(cache={"ttl": 600, "max_bytes": 16 * MB}),
        most_mb=100,
    ),
    Trial("A worker's progress", "length", progress, 2000, 2001, "skipped", prepare=with_workers),
]
