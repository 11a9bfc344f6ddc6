"""The one way in which a gate is run: a long scan leaves the event loop, and a crash stops the message."""

import logging
import time
import traceback
from collections.abc import Callable
from typing import TypeVar

from waystation.errors import Refusal
from waystation.gates.engine.scanner import NEVER, Overdue
from waystation.slices import in_slices

T = TypeVar("T")

# A scan starts on the event loop, where it is cheapest, and starts again in slices if it takes longer.
INLINE_SECONDS = 0.006
LARGEST_INLINE = 1 << 20

log = logging.getLogger(__name__)


async def run_gate(work: Callable[[float], T], inline: bool) -> T:
    """`work` takes a deadline."""
    try:
        if inline:
            try:
                return work(time.monotonic() + INLINE_SECONDS)
            except Overdue:
                pass
        return await in_slices(lambda: work(NEVER))
    except Exception as error:
        # The error's own message may quote the text.
        place = "".join(traceback.format_tb(error.__traceback__, -3))
        log.error("A gate failed with %s:\n%s", type(error).__name__, place)
        raise Refusal(
            "GATE_FAILED", "A gate could not check this message, so it was stopped. See the daemon's log."
        ) from None
