"""Signed messages that their recipients have not yet acknowledged."""

from typing import NamedTuple

from waystation.store.db.database import Transaction
from waystation.store.db.subject import Subject
from waystation.store.db.table import Erasure, Table

NO_LAST = 2**62


class OutboxRow(NamedTuple):
    peer: str
    nonce: int
    id: str
    type: str
    expires: float
    size: int
    sealed: bytes
    level: int | None  # the peer's, when the message was gated
    ungated: bytes | None  # the payload before the gates altered it, sealed too
    owner: str | None = None


class Heading(NamedTuple):
    """A row without its body, which can be a megabyte long."""

    nonce: int
    id: str
    type: str
    size: int
    owner: str | None


def _names(row: OutboxRow, subject: Subject) -> bool:
    if row.type == "file-part":  # it is in base 64, and goes with its bundle
        signed = subject.unseal(row.sealed)
        return subject.is_in(row.peer) or any(id.encode() in signed for id in subject.bundles)
    return any(subject.is_in_sealed(one, row.peer) for one in (row.sealed, row.ungated) if one)


OUTBOX = Table(
    "outbox",
    OutboxRow,
    key=("peer", "nonce"),
    erasure=Erasure("outbox", _names),
    expiry=None,  # the node does that, since it must tell each message's sender
)


def add(tx: Transaction, rows: list[OutboxRow]) -> None:
    OUTBOX.insert(tx, rows)


def totals(tx: Transaction) -> list[tuple[str, int, int, int, float]]:
    """For each peer: its id, the highest nonce, the count, the size and the earliest expiry."""
    rows = tx.query("SELECT peer, MAX(nonce), COUNT(*), SUM(size), MIN(expires) FROM outbox GROUP BY peer")
    return [(peer, nonce, count, int(size), expires) for peer, nonce, count, size, expires in rows]


def following(tx: Transaction, peer: str, after: int, count: int, size: int) -> list[OutboxRow]:
    """The next rows: at most `count`, and none beyond the one that reaches `size` bytes."""
    last = after
    for heading in _headings(tx, "peer = ? AND nonce > ? ORDER BY nonce LIMIT ?", peer, after, count):
        last, size = heading.nonce, size - heading.size
        if size <= 0:
            break
    return OUTBOX.select(tx, "peer = ? AND nonce > ? AND nonce <= ?", peer, after, last, order="nonce")


def headings(tx: Transaction, peer: str, first: int = 0, last: int = NO_LAST) -> list[Heading]:
    return _headings(tx, "peer = ? AND nonce >= ? AND nonce <= ?", peer, first, last)


def expired(tx: Transaction, peer: str, now: float) -> list[Heading]:
    return _headings(tx, "peer = ? AND expires <= ?", peer, now)


def soonest(tx: Transaction, peer: str) -> float | None:
    expires: float | None = tx.query("SELECT MIN(expires) FROM outbox WHERE peer = ?", [peer])[0][0]
    return expires


def body(tx: Transaction, peer: str, nonce: int) -> bytes:
    return OUTBOX.select(tx, "peer = ? AND nonce = ?", peer, nonce)[0].sealed


def ungated(tx: Transaction, peer: str, nonce: int) -> bytes | None:
    row = OUTBOX.one(tx, "peer = ? AND nonce = ?", peer, nonce)
    return row.ungated if row else None


def rewrite(tx: Transaction, peer: str, nonce: int, **changes: object) -> None:
    OUTBOX.update(tx, "peer = ? AND nonce = ?", peer, nonce, **changes)


def delete(tx: Transaction, peer: str, nonces: list[int]) -> None:
    tx.many("DELETE FROM outbox WHERE peer = ? AND nonce = ?", [(peer, nonce) for nonce in nonces])


def _headings(tx: Transaction, condition: str, *values: object) -> list[Heading]:
    rows = tx.query(f"SELECT {', '.join(Heading._fields)} FROM outbox WHERE {condition}", values)
    return list(map(Heading._make, rows))
