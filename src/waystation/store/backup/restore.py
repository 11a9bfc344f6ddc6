"""Puts a backup in place of the store. What it replaces is kept in the state folder."""

import secrets
import shutil
import sqlite3
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from waystation import files
from waystation.config.settings import StoreSettings
from waystation.errors import Refusal
from waystation.home import write_private
from waystation.store import moments
from waystation.store.audit.chain import HEAD_FILE, Audit, Mark
from waystation.store.backup import revocations, save
from waystation.store.backup.copy import fill_postgres, is_in_use, transaction_on
from waystation.store.db import facts, keyring, migrations
from waystation.store.db.database import Transaction
from waystation.store.db.keyring import Keyring
from waystation.store.db.sqlite import Sqlite, is_blank
from waystation.store.store import KEY_FILE, SQLITE_FILE, open_database

CONSEQUENCES = (
    "Any money spent since the backup is back in its budgets, and data erased since then is back. "
    "Revoked keys stay revoked, unless the store that recorded that was lost or damaged."
)


class Restored(NamedTuple):
    taken: str  # when the backup was
    event: int  # the id of the audit event that records the restore
    replaced: Path | None  # where the earlier store now is


class _Draft(NamedTuple):
    """A private copy of the backup, checked and ready to be the store."""

    file: Path
    keyring: Keyring
    audit: Audit
    head: Mark
    taken: str


async def restore(file: Path, folder: Path, settings: StoreSettings, passphrase: str | None) -> Restored:
    """No daemon may be running on `folder`. `passphrase` is the one under which the backup was taken."""
    if settings.url:
        keyring.team_passphrase(settings.secret)
    aside = folder / f"replaced-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".restore-") as scratch:
            access = await _current_access(folder, settings.url)
            draft = _prepare(file, Path(scratch, SQLITE_FILE), folder, passphrase, access)
            if settings.url:
                replaced = await _into_postgres(draft, folder, settings, aside.with_suffix(".backup"))
            else:
                replaced = _into_sqlite(draft, folder, settings.secret, aside)
    except (OSError, sqlite3.Error) as error:
        raise Refusal(
            "RESTORE_FAILED", f"The backup was not restored ({error}). Put that right, and try again."
        ) from error
    draft.audit.keep_head(draft.head)
    return Restored(draft.taken, draft.head.id, replaced)


async def _current_access(folder: Path, url: str | None) -> revocations.Access | None:
    if not url:
        return revocations.read_file(folder / SQLITE_FILE)
    db, _ = await open_database(folder, url)
    try:
        return await db.read(lambda tx: revocations.read(tx.query))
    finally:
        await db.close()


def _prepare(
    file: Path, draft: Path, folder: Path, passphrase: str | None, access: revocations.Access | None
) -> _Draft:
    if not (file.is_file() and save.is_backup(file)):
        raise Refusal(
            "BACKUP_INVALID",
            f"There is no backup at {file}. Name a file that `store backup` wrote.",
        )
    draft.touch(mode=0o600)
    shutil.copyfile(file, draft)
    damaged = Refusal("BACKUP_INVALID", f"{file} is damaged or cut short. Use another backup.")
    try:
        with transaction_on(draft, write=True) as tx:
            if tx.query("PRAGMA integrity_check(1)") != [("ok",)]:
                raise damaged
            migrations.apply(tx, Sqlite(draft))
            key, when = _unlock(tx, passphrase), facts.get(tx, save.TAKEN)
            if key is None or when is None or key.check != facts.get(tx, keyring.CHECK):
                raise damaged
            facts.FACTS.delete(tx, "name IN (?, ?)", keyring.MASTER, save.TAKEN)
            revocations.apply(tx, access)
            facts.put(tx, facts.RESTORED, secrets.token_hex(8))
            tx.execute("PRAGMA application_id = 0")
            taken = moments.show(float(when))
            audit = Audit(key.secret("audit"), folder / HEAD_FILE, queue=lambda event: None)
            head = audit.append_restore(tx, backupTaken=taken, note=CONSEQUENCES)
    except sqlite3.OperationalError:
        raise  # the disk's fault, not the file's
    except (sqlite3.DatabaseError, ValueError) as error:
        raise damaged from error
    if not Sqlite(draft).forget():
        raise OSError("the copy of the backup is in use")
    return _Draft(draft, key, audit, head, taken)


def _unlock(tx: Transaction, passphrase: str | None) -> Keyring | None:
    try:
        return keyring.unwrap(facts.get(tx, keyring.MASTER) or "", passphrase)
    except Refusal:
        raise Refusal(
            "STORE_LOCKED",
            "The backup was taken under another `store.secret`. Set that one, or add --ask-passphrase.",
        ) from None


def _into_sqlite(draft: _Draft, folder: Path, passphrase: str | None, aside: Path) -> Path | None:
    """Stopped at any step, this leaves a key without a database, which no daemon takes for a new store."""
    database, key_file = folder / SQLITE_FILE, folder / KEY_FILE
    # A write-ahead log that a crash left behind would be replayed into the restored file, and ruin it.
    moved = [path for end in ("", "-wal", "-shm") if (path := Path(f"{database}{end}")).exists()]
    copied = [path for path in (key_file, folder / HEAD_FILE) if not is_blank(path)]
    for path in moved:
        files.replace(path, path)  # Windows refuses if another program has it open, before anything changes
    if moved or copied:
        aside.mkdir(mode=0o700)
    for path in copied:
        write_private(aside / path.name, path.read_bytes())
    write_private(key_file, keyring.wrap(draft.keyring, passphrase).encode())
    for path in moved:
        files.replace(path, aside / path.name)
    files.replace(draft.file, database)
    return aside if moved or copied else None


async def _into_postgres(draft: _Draft, folder: Path, settings: StoreSettings, aside: Path) -> Path | None:
    """One transaction, so a failure changes nothing. Replicas that still run notice it, and stop serving."""

    def fill(tx: Transaction) -> None:
        fill_postgres(tx, draft.file)
        keyring.save(tx, None, draft.keyring, settings.secret)

    db, _ = await open_database(folder, settings.url)
    try:
        if in_use := await db.read(is_in_use):
            await save.write(db, aside, master=None)
        await db.run(fill)
    finally:
        await db.close()
    return aside if in_use else None
