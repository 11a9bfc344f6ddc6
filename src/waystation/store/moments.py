"""Times as people write and read them. One with no zone is in UTC, like the ledger's days."""

import re
import time
from datetime import UTC, datetime

from waystation.errors import Refusal
from waystation.store.money import DAY, day_of

_AGO = re.compile(r"([0-9]{1,6})([mhdw])")
_WHOLE_DAY = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}|today|yesterday")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


def span(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """A bare date as `until` takes in all of that day."""
    first = None if since is None else _parse(since)
    last = None if until is None else _parse(until) + (DAY - 1e-6) * bool(_WHOLE_DAY.fullmatch(until))
    if first is not None and last is not None and first > last:
        raise Refusal("INVALID_ARGUMENT", f"The start, {since}, is after the end, {until}. Swap them.")
    return first, last


def days(since: str | None, until: str | None) -> tuple[int | None, int | None]:
    """For what is summed by day, where an hour would silently stand for its whole day."""
    for text in filter(None, (since, until)):
        if not (_WHOLE_DAY.fullmatch(text) or re.fullmatch(r"[0-9]+[dw]", text)):
            raise Refusal(
                "INVALID_ARGUMENT",
                f"Spend is summed by day, and {text[:40]!r} is not one. Write it as 2027-01-31, today or 7d.",
            )
    first, last = span(since, until)
    return None if first is None else day_of(first), None if last is None else day_of(last)


def _parse(text: str) -> float:
    if ago := _AGO.fullmatch(text):
        return time.time() - int(ago[1]) * _SECONDS[ago[2]]
    if text in _DAYS_AGO:
        return (day_of(time.time()) - _DAYS_AGO[text]) * DAY
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Refusal(
            "INVALID_ARGUMENT",
            f"{text[:40]!r} is not a time. Write it as 2027-01-31, 2027-01-31T09:00+08:00, today, 12h or 7d.",
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def show(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
