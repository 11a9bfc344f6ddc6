"""What each call to a provider held: its size, its digest, and the types of data masked or in the clear.

The ledger says that a call was made. These rows are added a moment later, so a crash can leave a call
without one, and a report then counts it as not checked. Their sums keep that report quick.
"""

from collections import Counter
from typing import NamedTuple

from waystation.store.db.database import Transaction
from waystation.store.db.subject import Subject
from waystation.store.db.table import Erasure, Retention, Table
from waystation.store.ledger.spend import QUARTER

UNCHECKED = "?"  # in place of the types that passed
ATTACHMENT = "attachment"  # an image, a document or a binary file, which no gate reads


class Disclosure(NamedTuple):
    request_id: str
    attempt: int
    at: float
    key_id: str
    project: str
    provider: str
    size: int
    masked: str  # types, with commas between
    passed: str = UNCHECKED
    digest: str = ""


class DisclosureSum(NamedTuple):
    quarter: int  # of an hour, so that any zone's days can be made of them
    key_id: str
    project: str
    provider: str
    masked: str
    passed: str
    calls: int
    size: int


def _hide(tx: Transaction, rows: list[Disclosure], subject: Subject) -> None:
    for row in rows:
        DISCLOSURES.update_row(tx, row, project=subject.hide(row.project))


def _hide_sums(tx: Transaction, rows: list[DisclosureSum], subject: Subject) -> None:
    for row in rows:
        SUMS.update_row(tx, row, project=subject.hide(row.project))


def _expire(tx: Transaction, retention: Retention) -> int:
    """Like the ledger's rows. Their sums stay."""
    days = retention.ledger_days
    return DISCLOSURES.delete_some(tx, "at < ?", retention.days_ago(days)) if days else 0


DISCLOSURES: Table[Disclosure] = Table(
    "disclosures",
    Disclosure,
    key=("at", "request_id", "attempt"),
    erasure=Erasure("ledger", lambda row, subject: subject.is_in(row.project), _hide),
    expiry=_expire,
)
SUMS: Table[DisclosureSum] = Table(
    "disclosure_sums",
    DisclosureSum,
    key=DisclosureSum._fields[:-2],
    erasure=Erasure("sums", lambda row, subject: subject.is_in(row.project), _hide_sums),
    expiry=None,
)


def add(tx: Transaction, rows: list[Disclosure]) -> None:
    """Only a call that was checked gets a row of its own. Adding one of those again changes nothing."""
    calls: Counter[tuple[int, str, str, str, str, str]] = Counter()
    sizes = calls.copy()
    for row in rows:
        if row.passed == UNCHECKED or DISCLOSURES.insert_new(tx, row):
            labels = (int(row.at // QUARTER), row.key_id, row.project, row.provider, row.masked, row.passed)
            calls[labels] += 1
            sizes[labels] += row.size
    SUMS.insert(
        tx,
        [DisclosureSum(*labels, count, sizes[labels]) for labels, count in calls.items()],
        f"ON CONFLICT ({', '.join(SUMS.key)}) DO UPDATE "
        "SET calls = disclosure_sums.calls + excluded.calls, size = disclosure_sums.size + excluded.size",
    )
