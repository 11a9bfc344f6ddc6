"""The patches and attachments that travel with tasks, in encrypted parts."""

from itertools import groupby
from typing import Literal, NamedTuple

from waystation.store.db.database import Transaction
from waystation.store.db.subject import Subject
from waystation.store.db.table import Erasure, Table
from waystation.store.federation.tasks import KEPT_DAYS

Direction = Literal["in", "out"]


class BundleKey(NamedTuple):
    peer: str
    direction: Direction
    id: str


class PartRow(NamedTuple):
    peer: str
    direction: str
    id: str
    part: int
    created: float
    size: int
    sealed: bytes


_ONE = "peer = ? AND direction = ? AND id = ?"


def _erase(tx: Transaction, rows: list[PartRow], subject: Subject) -> None:
    for row in rows:
        PARTS.delete(tx, _ONE, row.peer, row.direction, row.id)


def _find(tx: Transaction, subject: Subject) -> list[PartRow]:
    """One row for each bundle that names the subject. A bundle is searched whole, to unpack its files."""
    found = []
    for key, rows in groupby(PARTS.scan(tx), lambda row: row[:3]):
        peer, direction, id = key
        if subject.is_in(peer) or subject.is_in_bundle(b"".join(subject.unseal(r.sealed) for r in rows)):
            subject.bundles.add(id)
            found.append(PartRow(peer, direction, id, part=0, created=0, size=0, sealed=b""))
    return found


PARTS: Table[PartRow] = Table(
    "bundle_parts",
    PartRow,
    key=("peer", "direction", "id", "part"),
    erasure=Erasure("tasks", None, _erase, _find),
    expiry=lambda tx, age: PARTS.delete_some(tx, "created < ?", age.days_ago(KEPT_DAYS)),
)


def add(tx: Transaction, row: PartRow) -> None:
    """A part is never replaced, so what the gates have read is what goes out."""
    PARTS.insert_new(tx, row)


def part(tx: Transaction, key: BundleKey, number: int) -> bytes | None:
    row = PARTS.one(tx, f"{_ONE} AND part = ?", *key, number)
    return row.sealed if row else None


def delete(tx: Transaction, key: BundleKey) -> None:
    PARTS.delete(tx, _ONE, *key)


def trim(tx: Transaction, peer: str, direction: Direction, most_bytes: int) -> None:
    """Delete the oldest of a peer's bundles until the rest fit."""
    where, values = "FROM bundle_parts WHERE peer = ? AND direction = ?", [peer, direction]
    while (tx.query(f"SELECT SUM(size) {where}", values)[0][0] or 0) > most_bytes:
        [(oldest,)] = tx.query(f"SELECT id {where} ORDER BY created LIMIT 1", values)
        delete(tx, BundleKey(peer, direction, oldest))
