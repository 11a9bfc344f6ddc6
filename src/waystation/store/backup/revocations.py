"""Carries withdrawn access across a restore, so that no revoked key, token or trust comes back."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from waystation.store.db import facts, keyring
from waystation.store.db.database import Row, Transaction
from waystation.store.federation import peers
from waystation.store.keys.client_keys import CLIENT_KEYS

_PEER_ACCESS = ("trust", "breaker", "a2a")  # the fields of a peer's record that say what it may do
# A peer that is gone comes back evicted, since restored tasks and messages still refer to it.
_GONE = {"breaker": {"state": "EVICTED", "cause": "it had left before a restore", "told": True}}


class Access(NamedTuple):
    """Who may use a store, and where that store stands in its history."""

    master_check: str | None
    last_restore: str | None
    last_event: int
    keys: list[Row]
    peers: dict[str, str]

    def continues(self, backup: "Access") -> bool:
        """False for a copy that went its own way, which may know less than the backup does."""
        return self.last_restore == backup.last_restore and self.last_event >= backup.last_event


def read(query: Callable[[str], list[Row]]) -> Access:
    """Every schema has these columns, so the store that is being replaced needs no migration."""
    known: dict[str, str] = dict(query(f"SELECT name, value FROM {facts.FACTS.name}"))
    return Access(
        known.get(keyring.CHECK),
        known.get(facts.RESTORED),
        query("SELECT MAX(id) FROM audit")[0][0] or 0,
        query(f"SELECT id, state, digest FROM {CLIENT_KEYS.name} WHERE task IS NULL"),
        dict(query(f"SELECT node_id, record FROM {peers.PEERS.name}")),
    )


def read_file(file: Path) -> Access | None:
    """None if the file is missing or damaged, which is often why it is being replaced."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            return read(lambda sql: connection.execute(sql).fetchall())
    except sqlite3.Error:
        return None


def apply(tx: Transaction, access: Access | None) -> None:
    """`tx` is on the backup's copy, and `access` is from the store that it will replace."""
    backup = read(tx.query)
    if access is None or access.master_check != backup.master_check:
        return
    for id, state, _ in access.keys:
        if state == "revoked":  # that is final, so it holds whichever of the two is newer
            CLIENT_KEYS.update(tx, "id = ?", id, state=state)
    if not access.continues(backup):
        return
    for id, _, digest in access.keys:
        rotated = {"digest": digest, "old_digest": None, "old_until": None}
        CLIENT_KEYS.update(tx, "id = ? AND digest <> ?", id, digest, **rotated)
    for peer in peers.every(tx):
        latest = json.loads(access.peers[peer.node_id]) if peer.node_id in access.peers else _GONE
        record = json.loads(peer.record) | {name: latest[name] for name in _PEER_ACCESS if name in latest}
        peers.save(tx, [peer._replace(record=json.dumps(record))])
