"""Tells which of the processes that share a store have died."""

from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout

from waystation.store.database import Database, Row, Transaction

HOLDERS = "SELECT holder FROM reservations UNION SELECT holder FROM leases"
MISSED_BEATS = 8  # counted in our own beats, so that clocks need not agree and an outage kills nobody


class Presence(Protocol):
    async def dead(self, holders: set[str]) -> set[str]:
        """Show that this process lives, and say which of these do not. Called about once a second."""

    def close(self) -> None: ...


class FileLocks:
    """On one machine, the system frees a process's lock the moment that it dies."""

    def __init__(self, folder: Path, process: str) -> None:
        self._folder = folder / "running"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._process = process
        self._own = FileLock(self._folder / process, thread_local=False)
        self._own.acquire()

    async def dead(self, holders: set[str]) -> set[str]:
        return {holder for holder in holders - {self._process} if self._is_free(self._folder / holder)}

    def close(self) -> None:
        self._own.release()
        (self._folder / self._process).unlink(missing_ok=True)

    def _is_free(self, file: Path) -> bool:
        try:
            with FileLock(file, timeout=0):
                pass
        except Timeout:
            return False
        file.unlink(missing_ok=True)
        return True


class Heartbeats:
    def __init__(self, db: Database, process: str) -> None:
        self._db = db
        self._process = process
        self._seen: dict[str, tuple[int | None, int]] = {}  # a holder's last beat, and how many it has missed

    async def dead(self, holders: set[str]) -> set[str]:
        before, self._seen = self._seen, {}
        beats: dict[str, int] = dict(await self._db.run(self._beat))
        for holder in holders:
            last, missed = before.get(holder, (None, -1))
            self._seen[holder] = (beats.get(holder), missed + 1 if beats.get(holder) == last else 0)
        return {holder for holder, (_, missed) in self._seen.items() if missed >= MISSED_BEATS}

    def close(self) -> None:
        """The beats simply stop."""

    def _beat(self, tx: Transaction) -> list[Row]:
        tx.execute(
            "INSERT INTO processes VALUES (?, 1, 0) ON CONFLICT (id) DO UPDATE SET beat = processes.beat + 1",
            [self._process],
        )
        return tx.query(f"SELECT id, beat FROM processes WHERE id IN ({HOLDERS})")
