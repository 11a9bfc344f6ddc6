"""The messages that went to peers, from the audit log, each together with its files."""

import hashlib
from collections.abc import Iterator
from typing import Any

from waystation.store.audit.chain import EVENTS
from waystation.store.audit.search import NOTABLE, is_time, read_details
from waystation.store.db.database import Transaction, where

Details = dict[str, Any]

# They hold only commit ids, and prepare the task that follows them.
_NO_CONTENT = ("base-query", "base-answer")


def sent(tx: Transaction, start: float | None, end: float | None) -> Iterator[tuple[float, Details]]:
    """The time and the details of each. A file whose message did not follow it comes last, by itself."""
    condition, values = where({"at + 0 >= ?": start, "at + 0 < ?": end})
    files: dict[str, tuple[float, Details]] = {}
    for row in EVENTS.scan(tx, f"type = 'message_sent' AND {NOTABLE} AND {condition}", *values):
        said = read_details(row.details or "{}")
        if not is_time(row.at) or said.get("messageType") in _NO_CONTENT:
            continue
        if bundle := said.get("bundle"):
            files[bundle] = row.at, _joined(files[bundle][1], said) if bundle in files else said
            continue
        for bundle in said.get("bundles", ()):
            said = _joined(said, files.pop(bundle)[1]) if bundle in files else said
        yield row.at, said
    yield from files.values()


def _joined(first: Details, second: Details) -> Details:
    """The digests are keyed, so one made of them gives a reader no more to guess against."""
    both = (first, second)
    digests = "".join(one.get("digest", "") for one in both).encode()
    return first | {
        "size": sum(one.get("size", 0) for one in both),
        "passed": sorted({type for one in both for type in one.get("passed", ())}),
        "digest": hashlib.blake2b(digests, digest_size=16).hexdigest(),
    }
