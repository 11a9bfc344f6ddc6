"""The calls in flight, and what is set aside for each.

A capped key commits its reservation before the call. Any other call reserves nothing, and gets a row only
if it is still in flight when a batch is written. Either way, a row whose process has died becomes an
`orphaned` attempt in the ledger.
"""

from typing import NamedTuple

from waystation.store.db.database import Transaction
from waystation.store.db.table import Table
from waystation.store.money import Spend

UNCAPPED = ""  # in place of the key's id
NOBODY = ""  # in place of the process


class Reservation(NamedTuple):
    """The journal stores it as an array, so a new field goes last and has a default."""

    id: str
    key: str = UNCAPPED
    input: int = 0
    max_output: int = 0
    cost: int | None = None
    thinking: int = 0  # output that the limit `max_output` does not cover

    @property
    def output(self) -> int:
        return self.max_output + self.thinking


class ReservationRow(NamedTuple):
    id: str
    key_id: str
    holder: str  # the process that makes the call
    at: float
    input: int
    output: int
    cost: int | None
    attempt: str | None = None  # a `LedgerRow` in JSON, as it stood when the call was sent


# A row lasts as long as its call, so there is nothing to erase or expire.
RESERVATIONS = Table("reservations", ReservationRow, key=("id",), erasure=None, expiry=None)


def add(tx: Transaction, made: Reservation, holder: str, at: float, attempt: str | None = None) -> None:
    row = ReservationRow(made.id, made.key, holder, at, made.input, made.output, made.cost, attempt)
    RESERVATIONS.insert_new(tx, row)


def describe(tx: Transaction, id: str, attempt: str) -> None:
    RESERVATIONS.update(tx, "id = ?", id, attempt=attempt)


def remove(tx: Transaction, id: str) -> bool:
    return bool(RESERVATIONS.delete(tx, "id = ?", id))


def abandon(tx: Transaction, id: str) -> None:
    """Have it treated like a dead process's, so that no call waits for it."""
    RESERVATIONS.update(tx, "id = ?", id, holder=NOBODY)


def any_abandoned(tx: Transaction, key_id: str) -> bool:
    return RESERVATIONS.one(tx, "key_id = ? AND holder = ?", key_id, NOBODY) is not None


def take_all(tx: Transaction, holder: str) -> list[ReservationRow]:
    rows = RESERVATIONS.select(tx, "holder = ?", holder, order="at")
    RESERVATIONS.delete(tx, "holder = ?", holder)
    return rows


def holders(tx: Transaction) -> set[str]:
    return {holder for (holder,) in tx.query("SELECT DISTINCT holder FROM reservations")}


def total(tx: Transaction, key_id: str) -> Spend:
    sql = "SELECT COALESCE(SUM(input + output), 0), COALESCE(SUM(cost), 0) FROM reservations WHERE key_id = ?"
    return Spend(*tx.query(sql, [key_id])[0])
