"""What a daemon does for its store every second: follow other processes, clear up after dead ones, expire."""

import asyncio
import logging
import time
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from waystation import __version__
from waystation.errors import Refusal
from waystation.store import facts, ledger, reservations, settings_diff
from waystation.store.audit import Event
from waystation.store.database import Transaction
from waystation.store.money import DAY
from waystation.store.presence import HOLDERS, FileLocks, Heartbeats, Presence

if TYPE_CHECKING:
    from waystation.store.store import Store

TICK_SECONDS = 1.0
EXPIRY_SECONDS = 3600.0
EXPIRED_AT_ONCE = 5000

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, store: "Store") -> None:
        self.problem: Refusal | None = None
        self._store = store
        self._presence: Presence = (
            Heartbeats(store.db, store.process) if store.shared else FileLocks(store.folder, store.process)
        )
        self._began = self._failed_at = time.monotonic()
        self._next_expiry = 0.0
        self._recorded_settings: object = None
        self._for_soc2("daemon_started", "info", version=__version__)
        self._task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._for_soc2("daemon_stopped", "info", uptimeSeconds=round(time.monotonic() - self._began))

    def close(self) -> None:
        self._presence.close()

    async def _run(self) -> None:
        while True:
            try:
                await self._tick()
            except Refusal as refusal:
                self._note(refusal)
            except Exception:
                log.exception("The store's upkeep failed.")
            else:
                self._note(None)
            await asyncio.sleep(TICK_SECONDS)

    async def _tick(self) -> None:
        store = self._store
        holders = await store.db.read(lambda tx: tx.query(HOLDERS))
        for holder in await self._presence.dead({holder for (holder,) in holders}):
            await store.flush()  # it may have left a file that says how its calls ended
            await store.db.run(partial(self._bury, holder))
        await store.follow()
        if "soc2" in store.compliance.modes and self._recorded_settings is not (settings := store.settings):
            await store.db.run(partial(self._record_settings, settings))
            self._recorded_settings = settings
        if (days := store.compliance.audit_days) and time.monotonic() >= self._next_expiry:
            before = time.time() - days * DAY
            if (
                await store.db.run(lambda tx: store.audit.expire(tx, before, EXPIRED_AT_ONCE))
                < EXPIRED_AT_ONCE
            ):
                self._next_expiry = time.monotonic() + EXPIRY_SECONDS

    def _bury(self, holder: str, tx: Transaction) -> None:
        tx.execute("DELETE FROM leases WHERE holder = ?", [holder])
        if orphans := reservations.take_orphans(tx, holder):
            ledger.write(tx, orphans)
            self._store.audit.append(tx, [ledger.audit_event(orphan) for orphan in orphans])

    def _record_settings(self, settings: object, tx: Transaction) -> None:
        now = settings_diff.masked(settings, self._store.secret("settings"))
        before = facts.get(tx, "settings")
        facts.put(tx, "settings", msgspec.json.encode(now).decode())
        if before and (changes := settings_diff.changes(msgspec.json.decode(before), now)):
            self._store.audit.append(tx, [Event.now("config_changed", "admin", changes=changes)])

    def _note(self, problem: Refusal | None) -> None:
        if problem and not self.problem:
            self._failed_at = time.monotonic()
            log.error("%s", problem)
            self._for_soc2("store_unavailable", "error", code=problem.code)
        elif self.problem and not problem:
            log.warning("The store is available again.")
            self._for_soc2("store_recovered", "info", downSeconds=round(time.monotonic() - self._failed_at))
        self.problem = problem

    def _for_soc2(self, type: str, severity: str, **details: object) -> None:
        if "soc2" in self._store.compliance.modes:
            self._store.audit.record(type, "admin", severity, **details)
