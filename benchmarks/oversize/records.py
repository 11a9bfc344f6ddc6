"""Notes, keys, listings and the records of calls."""

import http.client
import json
import resource
import time
from contextlib import closing

from support.rig import PATHS, body_for
from support.waiting import wait_until

from oversize.bench import MB, Refused, Trial
from oversize.jobs import text


def calling(operation, make):
    return lambda bench, n: bench.call(operation, **make(n))


def unwritable(bench, count):
    """So many calls are made while no file can grow. All that were served must be recorded afterwards."""
    pid, body = bench.node.process.pid, json.dumps(body_for("chat"))
    before, served = bench.call("usage.report")["requests"], 0
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    try:
        with closing(http.client.HTTPConnection(bench.node.url.removeprefix("http://"))) as connection:
            for _ in range(count):
                connection.request("POST", PATHS["chat"], body)
                said = (response := connection.getresponse()).read()
                if response.status != 200:
                    raise Refused(said.decode())
                served += 1
                bench.provider.requests.clear()
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        time.sleep(1)
        wait_until(lambda: bench.call("usage.report")["requests"] >= before + served)


def key(**cap):
    return {"name": str(time.time_ns()), **cap}


TRIALS = [
    Trial(
        "A note",
        "bytes",
        calling("memory.store", lambda n: {"key": "a", "value": "a " * (n // 2)}),
        256 << 10,
        257 << 10,
        "256 KiB",
        True,
    ),
    Trial(
        "A note's key or namespace",
        "key",
        calling("memory.store", lambda n: {"key": "a" * n, "value": "a"}),
        200,
        201,
        "200",
    ),
    Trial(
        "A note's key or namespace",
        "namespace",
        calling("memory.store", lambda n: {"key": "a", "value": "a", "namespace": "a-".ljust(n, "b")}),
        200,
        201,
        "200",
    ),
    Trial(
        "A search of notes",
        "query",
        calling("memory.search", lambda n: {"query": "a" * n}),
        1000,
        1001,
        "1000 characters",
    ),
    Trial("A search of notes", "results", calling("memory.search", lambda n: {"limit": n}), 100, 101, "100"),
    Trial(
        "A text to screen",
        "length",
        calling("screening.check", lambda n: {"text": text(n).ljust(n)}),
        MB,
        MB + 1,
        str(MB),
        True,
    ),
    Trial("A client key", "name", calling("keys.create", lambda n: {"name": "a" * n}), 100, 101, "100"),
    Trial(
        "A client key",
        "tokens",
        calling("keys.create", lambda n: key(maxTokens=str(n))),
        10**15,
        10**15 + 1,
        "tokens",
    ),
    Trial(
        "A client key",
        "dollars",
        calling("keys.create", lambda n: key(maxUsd=n)),
        10**9,
        10**9 + 1,
        "dollars",
    ),
    Trial("A listing", "ledger", calling("usage.attempts", lambda n: {"limit": n}), 10_000, 10_001, "10000"),
    Trial("A listing", "groups", calling("usage.report", lambda n: {"limit": n}), 10_000, 10_001, "10000"),
    Trial(
        "A listing",
        "tasks",
        calling("tasks.list", lambda n: {"limit": n}),
        1000,
        1001,
        "1000",
        prepare=lambda bench: bench.federate(bench.node),
    ),
    Trial(
        "Records that cannot be written",
        "calls",
        unwritable,
        19_000,
        21_000,
        "Nothing more can be recorded",
        True,
    ),
]
