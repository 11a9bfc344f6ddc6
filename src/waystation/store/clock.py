"""The time that renews budgets and expires records: the system's, unless that has only just leapt ahead."""

import sys
import time

LEAP_SECONDS = 60
DOUBT_SECONDS = 3600  # longer than a time service takes to put a wrong clock right


def _uptime() -> float:
    """It cannot be set, and unlike `time.monotonic` on Linux and macOS it runs on while a laptop sleeps."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC)


class Clock:
    def __init__(self, wall: float, uptime: float) -> None:
        self._offset = wall - uptime
        self._leapt: float | None = None

    def read(self, wall: float, uptime: float) -> float:
        """A leap either way is believed once it has lasted. Until then, the earlier time holds."""
        leapt = uptime if self._leapt is None else self._leapt
        if abs(wall - uptime - self._offset) <= LEAP_SECONDS or uptime - leapt >= DOUBT_SECONDS:
            self._offset, self._leapt = wall - uptime, None
        else:
            self._leapt = leapt
        return min(wall, uptime + self._offset)


_clock = Clock(time.time(), _uptime())


def now() -> float:
    return _clock.read(time.time(), _uptime())
