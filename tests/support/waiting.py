"""Polling, with deadlines generous enough for a loaded machine."""

import asyncio
import inspect
import time

PATIENCE = 30


def wait_until(condition, timeout=PATIENCE):
    """The first true value that `condition()` returns."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {timeout} s"
        time.sleep(0.02)
    return value


async def eventually(condition, timeout=PATIENCE):
    """`wait_until` for a test with an event loop. `condition` may be a coroutine function."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"still {value!r} after {timeout} s"
        await asyncio.sleep(0.02)
