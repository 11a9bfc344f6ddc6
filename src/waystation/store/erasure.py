"""Finds everything that the store holds about a data subject, and removes it.

Finding takes long and only reads. Applying is short, so writers are hardly held up.
"""

import asyncio
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from waystation.errors import Refusal
from waystation.store import tables
from waystation.store.audit.search import peer_id
from waystation.store.db import facts
from waystation.store.db.database import Transaction
from waystation.store.db.subject import Subject
from waystation.store.db.table import Erasure, Table
from waystation.store.privacy.vault import VAULT
from waystation.store.store import Store


class Matches(NamedTuple):
    table: Table[Any]
    erasure: Erasure[Any]
    rows: list[Any]


class Erased(NamedTuple):
    counts: dict[str, int]  # by each erasure's label
    events_retained: int  # for HIPAA
    vault_retained: list[str]  # the ids that other records refer to as well
    unopened: int  # records with files that could not be searched


async def erase(store: Store, name: str, confirmed: bool) -> Erased:
    """Unless confirmed, it only counts."""
    # One Chinese character, which takes three bytes, can be a name. One Latin letter cannot.
    if not any(map(str.isalnum, name)) or (len(name) < 2 and len(name.encode()) < 3):
        raise Refusal("INVALID_ARGUMENT", "Name the subject in full: a name, an address, a number or a peer.")
    await store.flush()
    subject = Subject(name, await store.db.read(lambda tx: peer_id(tx, name)), unseal=store.unseal)
    found, shared = await store.db.read(partial(_find, tables.with_audit(store.audit), subject))
    retained = 0
    if "hipaa" in store.compliance.modes:
        events = found[store.audit.table.name].rows
        retained = len(events)
        events.clear()
    counts: Counter[str] = Counter()
    for _, erasure, rows in found.values():
        counts[erasure.label] += len(rows)
    if confirmed:
        await store.db.run(partial(_apply, found, subject))
        store.audit.record("subject_erased", "admin", counts=dict(counts), retained=retained)
        await store.follow()  # the subject's keys stop working now, not in a second
        if not await asyncio.to_thread(store.db.engine.forget):
            raise Refusal(
                "STORE_UNAVAILABLE",
                "The records are deleted, but a program that is reading the store keeps their bytes on the "
                "disk. Close it, and run this command again.",
            )
    return Erased(dict(counts), retained, shared, subject.unopened)


def _find(every: list[Table[Any]], subject: Subject, tx: Transaction) -> tuple[dict[str, Matches], list[str]]:
    """The matches by table, and the ids of the subject's vaulted values that have to stay."""
    found = {table.name: Matches(table, table.erasure, []) for table in every if table.erasure}
    for _, erasure, rows in found.values():
        rows += erasure.find(tx, subject) if erasure.find else ()
    for table, erasure, rows in found.values():
        if matches := erasure.matches:
            rows += [row for row in table.scan(tx) if matches(row, subject)]
    # A value that was vaulted out of a record belongs to that record, whether or not it holds the name.
    vaulted, shared = found[VAULT.name].rows, []
    for id in sorted(subject.vault_ids[True] - {row.id for row in vaulted}):
        if row := VAULT.one(tx, "id = ?", id):
            if id in subject.vault_ids[False]:
                shared.append(id)
            else:
                vaulted.append(row)
    return found, shared


def _apply(found: dict[str, Matches], subject: Subject, tx: Transaction) -> None:
    for table, erasure, rows in found.values():
        if rows and erasure.apply:
            erasure.apply(tx, rows, subject)
        else:
            table.delete_rows(tx, rows)
    facts.announce_change(tx)
