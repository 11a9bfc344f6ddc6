"""How a module owns a table: it declares a `Table`, with the row's type, its erasure and its expiry.

    class Consent(NamedTuple):      # the fields are the columns, in any order
        kind: str
        ...

    CONSENTS = Table("consents", Consent, key=("kind", "name", "purpose"), erasure=None, expiry=None)

Erasure, retention, copy and backup walk every `Table` (see `store/tables.py`), and name none of them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from waystation.store.db.database import Row, Transaction, marks
from waystation.store.db.subject import Subject
from waystation.store.money import DAY

R = TypeVar("R", bound=NamedTuple)

EXPIRE_AT_ONCE = 5000  # rows, so that other writers never wait long


class Retention(NamedTuple):
    """What an expiry is told. It runs hourly, in a write transaction."""

    now: float  # for rows that carry a deadline of their own
    trusted_now: float  # a day or more behind, so that a wrong clock deletes no history at first
    audit_days: int | None
    ledger_days: int | None

    def days_ago(self, days: float) -> float:
        return self.trusted_now - days * DAY


@dataclass(frozen=True)
class Erasure(Generic[R]):
    """How a data subject is removed from a table."""

    label: str  # what `waystation erase` counts these rows as
    matches: Callable[[R, Subject], bool] | None
    # Given the rows that matched, as they were read a moment earlier. None deletes them.
    apply: Callable[[Transaction, list[R], Subject], None] | None = None
    # In place of `matches`, where a match can lie across several rows. These tables are searched first.
    find: Callable[[Transaction, Subject], list[R]] | None = None


@dataclass(frozen=True)
class Table(Generic[R]):
    name: str
    row: type[R]
    key: tuple[str, ...] = field(kw_only=True)  # the primary key's columns, if it has one
    erasure: Erasure[R] | None = field(kw_only=True)  # None if no row can be about a person
    # Returns how many rows it deleted. If that is `EXPIRE_AT_ONCE` or more, it soon runs again.
    expiry: Callable[[Transaction, Retention], int] | None = field(kw_only=True)
    serial: bool = field(kw_only=True, default=False)  # the database numbers the key
    transient: bool = field(kw_only=True, default=False)  # about running processes, so never copied

    @property
    def columns(self) -> str:
        return ", ".join(self.row._fields)

    def insert(self, tx: Transaction, rows: Sequence[R], on_conflict: str = "") -> None:
        """Add whole rows, of which no two share a key."""
        tx.insert(f"{self.name} ({self.columns})", rows, on_conflict)

    def insert_new(self, tx: Transaction, row: R) -> bool:
        """False if it would repeat a key, and then nothing changes."""
        values = f"({self.columns}) VALUES ({marks(len(row))})"
        return bool(tx.execute(f"INSERT INTO {self.name} {values} ON CONFLICT DO NOTHING", row))

    def insert_serial(self, tx: Transaction, row: R) -> int:
        """Add a row under the next number, whatever its key field holds, and return that number."""
        given = {name: value for name, value in row._asdict().items() if name not in self.key}
        values = f"({', '.join(given)}) VALUES ({marks(len(given))})"
        [(number,)] = tx.query(f"INSERT INTO {self.name} {values} RETURNING {self.key[0]}", [*given.values()])
        return int(number)

    def upsert(self, tx: Transaction, rows: Sequence[R], *updated: str) -> None:
        """Add rows. Where the key exists, overwrite the `updated` columns, or else all of them."""
        names = updated or [name for name in self.row._fields if name not in self.key]
        changes = ", ".join(f"{name} = excluded.{name}" for name in names)
        self.insert(tx, rows, f"ON CONFLICT ({', '.join(self.key)}) DO UPDATE SET {changes}")

    def select(
        self,
        tx: Transaction,
        condition: str = "1 = 1",
        /,
        *values: Any,
        order: str = "",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[R]:
        sql = f"SELECT {self.columns} FROM {self.name} WHERE {condition}"
        if order:
            sql += f" ORDER BY {order}"
        if limit is not None or offset:
            sql, values = f"{sql} LIMIT ? OFFSET ?", (*values, 2**62 if limit is None else limit, offset)
        return list(map(self.row._make, tx.query(sql, values)))

    def one(self, tx: Transaction, condition: str, /, *values: Any, order: str = "") -> R | None:
        return next(iter(self.select(tx, condition, *values, order=order, limit=1)), None)

    def pages(self, tx: Transaction, condition: str = "1 = 1", /, *values: Any) -> Iterator[list[R]]:
        """All the rows in order of key, a few at a time. A table with no key comes in one piece."""
        key = ", ".join(self.key)
        # An encrypted message can be a megabyte long.
        limit = (50 if "sealed" in self.row._fields else 5000) if key else None
        rows = self.select(tx, condition, *values, order=key, limit=limit)
        while rows:
            yield rows
            if len(rows) != limit:
                return
            after = f"({condition}) AND ({key}) > ({marks(len(self.key))})"
            rows = self.select(tx, after, *values, *self._key_of(rows[-1]), order=key, limit=limit)

    def scan(self, tx: Transaction, condition: str = "1 = 1", /, *values: Any) -> Iterator[R]:
        for rows in self.pages(tx, condition, *values):
            yield from rows

    def update(self, tx: Transaction, condition: str, /, *values: Any, **changes: Any) -> int:
        assignments = ", ".join(f"{name} = ?" for name in changes)
        return tx.execute(
            f"UPDATE {self.name} SET {assignments} WHERE {condition}", [*changes.values(), *values]
        )

    def update_row(self, tx: Transaction, row: R, /, **changes: Any) -> None:
        self.update(tx, *self._identify(row), **changes)

    def delete(self, tx: Transaction, condition: str, /, *values: Any) -> int:
        return tx.execute(f"DELETE FROM {self.name} WHERE {condition}", values)

    def delete_rows(self, tx: Transaction, rows: Sequence[R]) -> None:
        for row in rows:
            self.delete(tx, *self._identify(row))

    def delete_some(self, tx: Transaction, condition: str, /, *values: Any) -> int:
        """For an expiry: delete at most `EXPIRE_AT_ONCE` rows. The table must have a key."""
        key = ", ".join(self.key)
        some = f"SELECT {key} FROM {self.name} WHERE {condition} LIMIT {EXPIRE_AT_ONCE}"
        return self.delete(tx, f"({key}) IN ({some})", *values)

    def _key_of(self, row: R) -> Row:
        return tuple(getattr(row, name) for name in self.key)

    def _identify(self, row: R) -> Row:
        """The condition that picks one row, followed by its values."""
        known = {name: getattr(row, name) for name in self.key or self.row._fields}
        tests = (f"{name} IS NULL" if value is None else f"{name} = ?" for name, value in known.items())
        return (" AND ".join(tests), *(value for value in known.values() if value is not None))
