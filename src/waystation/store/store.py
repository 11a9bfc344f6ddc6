"""The parts of the store, joined."""

import hashlib
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from waystation.client_setup import KEY_PREFIX
from waystation.errors import Refusal, extra_missing
from waystation.store.cluster.leases import Leases
from waystation.store.db import facts, migrations
from waystation.store.db.database import Database, Engine, T, Transaction
from waystation.store.db.keyring import CHECK, Keyring, open_keyring
from waystation.store.db.sqlite import Sqlite, damaged, is_blank
from waystation.store.keys import client_keys as keys
from waystation.store.ledger.budgets import Budgets
from waystation.store.ledger.peer_spend import PeerSpend
from waystation.store.ledger.recorder import Recorder
from waystation.store.privacy.compliance import Compliance
from waystation.store.privacy.vault import Vault
from waystation.store.upkeep import Upkeep

if TYPE_CHECKING:
    from waystation.config.settings import Settings


SQLITE_FILE, KEY_FILE = "store.db", "store.key"

log = logging.getLogger(__name__)


class Store:
    def __init__(self, db: Database, keyring: Keyring, folder: Path, settings: "Settings") -> None:
        self.db = db
        self.keyring = keyring
        self.folder = folder
        self.settings = settings
        self.shared = settings.store.url is not None
        self.process = secrets.token_hex(8)
        self.secret, self.seal, self.unseal = keyring.secret, keyring.seal, keyring.unseal
        self._content_key = keyring.secret("content")
        self.owner_key = KEY_PREFIX + keyring.secret("owner").hex()[:48]
        self.recorder = Recorder(db, keyring, folder, self.process)
        self.flush = self.recorder.flush
        self.audit = self.recorder.audit
        self.keys = keys.Keys(db, self.flush)
        self.budgets = Budgets(db, self.recorder, self.process)
        self.compliance = Compliance(db, self.recorder, settings.compliance)
        self.vault = Vault(db, keyring)
        self.peer_spend = PeerSpend(db, self.flush)
        self.leases = Leases(db, self.process, self.shared)
        self.node_changed: Callable[[], Awaitable[None]] = _nobody_listens
        self._revision: str | None = ""
        self._restored: str | None = None
        self._upkeep: Upkeep | None = None

    @classmethod
    async def open(cls, folder: Path, settings: "Settings") -> "Store":
        db, key_file = await open_database(folder, settings.store.url)
        try:
            keyring = await open_keyring(db, key_file, settings.store.secret)
            store = cls(db, keyring, folder, settings)
        except BaseException:
            await db.close()
            raise
        try:
            store._restored = await db.read(lambda tx: facts.get(tx, facts.RESTORED))
            with suppress(Refusal):  # a store that cannot be written can still be read
                await store.recorder.recover()
            await store.follow()
        except BaseException:
            await store.close()
            raise
        return store

    @property
    def problem(self) -> Refusal | None:
        """What keeps a daemon from its database, if anything does."""
        return self.db.halted or self.recorder.problem or (self._upkeep.problem if self._upkeep else None)

    def start(self, settings: "Settings") -> None:
        """Begin a daemon's upkeep."""
        self.configure(settings)
        self._upkeep = Upkeep(
            self.db,
            self.recorder,
            self.compliance,
            self.follow,
            lambda: self.settings,
            self.secret("settings"),
        )
        if self.shared and settings.store.secret is None:
            log.warning(
                "Whoever reads the database can open the vault and forge the audit log. "
                "Set `store.secret` to the same passphrase on every replica, and restart them."
            )

    def configure(self, settings: "Settings") -> None:
        self.settings = settings
        self.compliance.configure(settings.compliance)

    def digest(self, content: bytes) -> str:
        """Equal for equal content. It is keyed, so that nobody can test a guess against it."""
        return hashlib.blake2b(content, key=self._content_key, digest_size=16).hexdigest()

    async def read_latest(self, work: Callable[[Transaction], T]) -> T:
        """Read, with what is still queued written first. A store that cannot be written is still read."""
        if self.problem is None:
            with suppress(Refusal):
                await self.flush()
        return await self.db.read(work)

    async def follow(self) -> None:
        """Read again what is kept in memory, if any process has changed it."""
        revision = await self.db.read(self._read_revision)
        if revision != self._revision:
            await self.keys.refresh()
            await self.compliance.refresh()
            await self.node_changed()
            self._revision = revision

    def _read_revision(self, tx: Transaction) -> str | None:
        """Halts all writing, and with it all service, if this is no longer the store that was opened."""
        try:
            has_tables = migrations.version(tx, self.db.engine) > 0
        except Refusal as too_new:
            self.db.halted = too_new
            raise
        opened = self.keyring.check, self._restored
        if not has_tables or (facts.get(tx, CHECK), facts.get(tx, facts.RESTORED)) != opened:
            self.db.halted = Refusal(
                "STORE_REPLACED",
                "The store was restored or replaced while this daemon ran. Restart it.",
            )
            raise self.db.halted
        return facts.get(tx, facts.REVISION)

    async def close(self) -> None:
        if self._upkeep:
            await self._upkeep.stop()
        try:
            await self.recorder.close()
        finally:
            await self.db.close()


async def open_database(folder: Path, url: str | None) -> tuple[Database, Path | None]:
    """The database with today's schema, and the file of its key if it has one."""
    file, key_file = folder / SQLITE_FILE, None if url else folder / KEY_FILE
    db = Database(postgres(url) if url else Sqlite(file))
    try:
        # The key is written after the tables, so a key without them means that they were lost. A new store
        # in their place would have no client keys, and would let everyone in.
        if (
            key_file
            and key_file.exists()
            and (is_blank(file) or not await db.read(lambda tx: migrations.version(tx, db.engine)))
        ):
            raise damaged(file, "it is missing or empty, but its key is still there")
        await migrations.migrate(db)
    except BaseException:
        await db.close()
        raise
    return db, key_file


def postgres(url: str) -> Engine:
    try:
        from waystation.store.db.postgres import Postgres
    except ImportError:
        raise extra_missing("A PostgreSQL store needs its driver.", "postgres") from None
    return Postgres(url)


async def _nobody_listens() -> None:
    pass
