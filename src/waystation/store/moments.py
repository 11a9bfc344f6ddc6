"""Times as people write and read them. One with no zone is in UTC, like the ledger's days."""

import re
import time
from datetime import UTC, datetime

from waystation.errors import Refusal
from waystation.store.money import DAY, day_of

_AGO = re.compile(r"([0-9]{1,6})([mhdw])")
_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


def parse(text: str | None, *, end: bool = False) -> float | None:
    """With `end`, a bare date means the last moment of that day."""
    if text is None:
        return None
    if ago := _AGO.fullmatch(text):
        return time.time() - int(ago[1]) * _SECONDS[ago[2]]
    try:
        moment = datetime.fromisoformat(text) if text != "today" else None
    except ValueError:
        raise Refusal(
            "INVALID_ARGUMENT",
            f"{text[:40]!r} is not a time. Write it as 2027-01-31, 2027-01-31T09:00+08:00, today, 12h or 7d.",
        ) from None
    at = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else day_of(time.time()) * DAY
    return at + DAY - 1e-6 if end and len(text) <= len("2027-01-31") else at


def show(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
