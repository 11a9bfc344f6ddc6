"""Copies every table's rows from one database into another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from waystation.config.settings import Settings
from waystation.errors import Refusal
from waystation.store import tables
from waystation.store.db import facts, keyring
from waystation.store.db.database import Transaction
from waystation.store.db.sqlite import Sqlite
from waystation.store.store import KEY_FILE, SQLITE_FILE, Store, open_database


async def copy_to_team(folder: Path, settings: Settings, url: str) -> dict[str, int]:
    """All or nothing. Returns the rows of each table. The SQLite store stays as it is."""
    file = folder / SQLITE_FILE
    if not file.exists():
        raise Refusal("NOTHING_TO_COPY", f"There is no store at {file}. A new team needs no copy.")
    passphrase = keyring.team_passphrase(settings.store.secret)
    # The passphrase is the team's. Given to a store that has none, it would encrypt that store's key.
    own = passphrase if keyring.is_encrypted(folder / KEY_FILE) else None
    # Opening it brings its schema up to date, and writes what a dead daemon left in the journal.
    source = await Store.open(folder, replace(settings, store=replace(settings.store, url=None, secret=own)))
    await source.close()

    def copy(tx: Transaction) -> dict[str, int]:
        if is_in_use(tx):
            raise Refusal(
                "STORE_NOT_EMPTY", "That database is already in use. Create an empty one for the copy."
            )
        counts = fill_postgres(tx, file)
        keyring.save(tx, None, source.keyring, passphrase)
        return counts

    target, _ = await open_database(folder, url)
    try:
        return await target.run(copy)
    finally:
        await target.close()


def is_in_use(tx: Transaction) -> bool:
    """A store that has only been opened holds facts, and nothing that is worth keeping."""
    lasting = (table for table in tables.lasting() if table is not facts.FACTS)
    return any(table.one(tx, "1 = 1") for table in lasting) or facts.get(tx, facts.NODE) is not None


def fill_postgres(tx: Transaction, file: Path) -> dict[str, int]:
    """Replace all that a PostgreSQL store holds with the rows of a SQLite file."""
    for table in tables.lasting():
        table.delete(tx, "1 = 1")
    with transaction_on(file, write=False) as source:
        counts = copy_rows(source, tx)
    for table in tables.lasting():
        if table.serial:
            # A rollback does not undo `setval`, so it must never go down.
            sequence = f"pg_get_serial_sequence('{table.name}', '{table.key[0]}')"
            highest = f"GREATEST(MAX({table.key[0]}), nextval({sequence}))"
            tx.execute(f"SELECT setval({sequence}, {highest}) FROM {table.name}")
    return counts


def copy_rows(source: Transaction, target: Transaction) -> dict[str, int]:
    counts = {table.name: 0 for table in tables.lasting()}
    for table in tables.lasting():
        for rows in table.pages(source):
            table.insert(target, rows)
            counts[table.name] += len(rows)
    return counts


@contextmanager
def transaction_on(file: Path, write: bool) -> Iterator[Transaction]:
    """One transaction on a SQLite file, in the calling thread."""
    with closing(Sqlite(file).connect()) as connection:
        connection.begin(write)
        yield connection
        connection.execute("COMMIT")
