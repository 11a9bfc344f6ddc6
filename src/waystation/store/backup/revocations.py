"""Carries revoked and rotated client keys across a restore, so that no withdrawn secret works again."""

import sqlite3
from contextlib import closing
from pathlib import Path

from waystation.store.db.database import Row, Transaction
from waystation.store.keys.client_keys import CLIENT_KEYS

# Every schema has these columns, so the store that is being replaced needs no migration.
_QUERY = f"SELECT id, state, digest FROM {CLIENT_KEYS.name} WHERE task IS NULL"


def read(tx: Transaction) -> list[Row]:
    return tx.query(_QUERY)


def read_file(file: Path) -> list[Row]:
    """Read-only, and empty if the file is missing or damaged, which is often why it is being replaced."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(_QUERY).fetchall()
    except sqlite3.Error:
        return []


def apply(tx: Transaction, keys: list[Row]) -> None:
    for id, state, digest in keys:
        CLIENT_KEYS.update(
            tx, "id = ? AND digest <> ?", id, digest, digest=digest, old_digest=None, old_until=None
        )
        if state == "revoked":
            CLIENT_KEYS.update(tx, "id = ?", id, state=state)
