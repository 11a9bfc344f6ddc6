"""The system's clock jumps while the daemon works."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.clients import require
from support.ledger import PRICED, ask
from support.provider import Reply
from support.waiting import wait_until

from waystation.home import write_private


@pytest.fixture
def clock(tmp_path):
    """The file that holds the daemon's offset from the true time."""
    write_private(tmp_path / "offset", b"+0")
    return tmp_path / "offset"


@pytest.fixture
def node(new_node, provider, clock):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    require(library, "a clock that jumps needs libfaketime")
    env = {
        "LD_PRELOAD": str(library),
        "FAKETIME_TIMESTAMP_FILE": str(clock),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }
    return new_node(provider.config(timeout=60, **PRICED) | {"compliance": "soc2"}, env).start()


def test_a_jump_either_way_cuts_no_answer_and_loses_no_record(node, provider, clock):
    key = node.call("keys.create", name="a", maxUsd=9)["key"]
    released = []

    async def held(request):
        while len(released) < len(provider.requests):
            await asyncio.sleep(0.01)
        return Reply("Hello.")

    provider.script = held
    for offset in (b"+3650d", b"-3650d", b"+0"):
        with ThreadPoolExecutor() as pool:
            running = pool.submit(ask, node, key)
            wait_until(lambda: len(provider.requests) > len(released))
            write_private(clock, offset)
            assert node.request("/ready").status == 200
            released.append(True)
            assert running.result().status == 200

    rows = node.call("usage.attempts")
    assert len({row["time"][:4] for row in rows}) == 3  # or the clock never moved
    assert all(row["outcome"] == "ok" and 0 < row["durationMs"] < 60_000 for row in rows)
    assert node.call("keys.listing")[0]["spent"]["tokens"] == provider.input_tokens + provider.output_tokens
    assert node.call("audit.verify")["ok"] and "Traceback" not in node.output


def test_a_day_that_is_spent_stays_spent_through_a_jump_and_back(node, clock):
    key = node.call("keys.create", name="a", maxTokens=90, period="day")["key"]
    wait_until(lambda: ask(node, key).status != 200)
    for offset in (b"-2d", b"+0"):
        write_private(clock, offset)
        assert "BUDGET_EXCEEDED" in ask(node, key).text
