"""The memory and the open files of a process that runs for weeks."""

import asyncio
import gc
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from waystation.server.bodies import forget_idle_histories

OPEN_FILES = 10_240  # the most that every macOS grants
RESERVED_FILES = 56  # for the store, the log and the event loop, which must work however many clients come
SWEEP_SECONDS = 30
SWEEP_AFTER_CPU_SECONDS = 0.5
MOST_POSTPONEMENTS = 20


def allow_open_files() -> None:
    """A call takes two, and a terminal on macOS allows only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def max_connections() -> int:
    """So many clients can each have a connection to a provider too, within the limit on open files."""
    if sys.platform == "win32":
        return OPEN_FILES // 2
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(4, ((allowed if allowed > 0 else OPEN_FILES) - RESERVED_FILES) // 2)


def tune_memory() -> None:
    # What start-up made lives for good, so the collector need not look at it again.
    gc.freeze()
    # A collection stops every stream, so the young ones are kept short and the full one is left to `sweep`.
    gc.set_threshold(10_000, 2, 1_000_000)
    # Once glibc has seen a block this large freed, it stops handing each large body's pages back to the
    # kernel, only to fault them in for the next.
    bytes(8 << 20)


async def sweep(busy: Callable[[], object]) -> None:
    """A failed request leaves a small cycle that holds its body. The collector counts objects, not bytes."""
    worked = time.process_time()
    while time.process_time() - worked < SWEEP_AFTER_CPU_SECONDS:
        await asyncio.sleep(SWEEP_SECONDS)
        if forget_idle_histories():
            break
    # A full collection holds up every stream for as long as it takes, so it waits for a quiet moment.
    for _ in range(MOST_POSTPONEMENTS):
        if not busy():
            break
        gc.collect(1)
        await asyncio.sleep(SWEEP_SECONDS)
    gc.collect()
    await asyncio.to_thread(_return_free_pages)


def _return_free_pages() -> None:
    """glibc would keep the peak of the largest burst for good."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # other C libraries lack it
            ctypes.CDLL(None).malloc_trim(0)
