"""Writes attempts and audit events in batches, off the request path, each exactly once.

A batch that the database does not take is tried again until it does. One that is still
unwritten at shutdown waits in a file for the next start.
"""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from waystation.errors import Refusal
from waystation.home import write_private
from waystation.store import ledger, reservations
from waystation.store.attempt import Attempt
from waystation.store.audit import Audit, Event, Mark
from waystation.store.database import Database, Transaction
from waystation.store.keyring import Keyring

T = TypeVar("T")

GATHER_SECONDS = 0.1
RETRY_SECONDS = 0.5
LARGEST = 2000  # of each kind, so that a backlog never holds the write lock for long

log = logging.getLogger(__name__)


class Batch(msgspec.Struct):
    process: str
    number: int
    attempts: list[Attempt]
    events: list[Event]
    endings: list[reservations.Ending]


class Batches:
    def __init__(self, db: Database, keyring: Keyring, folder: Path, process: str) -> None:
        self.audit = Audit(keyring.secret("audit"), folder / "audit.head", self._queue_event)
        self.problem: Refusal | None = None
        self._db = db
        self._folder = folder
        self._process = process
        self._attempts: deque[Attempt] = deque()
        self._events: deque[Event] = deque()
        self._endings: deque[reservations.Ending] = deque()
        self._number = 0
        self._unwritten: deque[Batch] = deque()
        self._leftovers = sorted(folder.glob("unwritten-*.json"))
        self._writing = asyncio.Lock()
        self._due = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._gathering = False
        self._task = asyncio.create_task(self._write_when_due())

    def record(self, attempt: Attempt) -> None:
        """Queue an attempt. A request's last one also yields its audit event."""
        self._attempts.append(attempt)
        if not self._gathering:
            self._gather()

    def end(self, ending: reservations.Ending) -> None:
        self._endings.append(ending)
        self._due.set()

    async def flush(self) -> None:
        """Returns once all that was queued before the call is durable."""
        async with self._writing:
            try:
                await self._take_up_leftovers()
                await self._write_unwritten()
                self._cut()
                await self._write_unwritten()
            except Refusal as refusal:
                self.problem = refusal
                self._due.set()
                raise
            self.problem = None

    async def close(self) -> None:
        self._task.cancel()
        with suppress(Refusal):
            await self.flush()
        self._cut()
        if self._unwritten:
            file = self._folder / f"unwritten-{self._process}.json"
            write_private(file, msgspec.json.encode(list(self._unwritten)))
            log.warning("The store is unavailable, so recent records wait in %s for the next start.", file)

    def _queue_event(self, event: Event) -> None:
        self._events.append(event)
        if event.category != "pii":
            self._loop.call_soon_threadsafe(self._due.set)
        elif not self._gathering:  # masking records these on the request path
            self._loop.call_soon_threadsafe(self._gather)

    def _gather(self) -> None:
        self._gathering = True
        self._loop.call_later(GATHER_SECONDS, self._due.set)

    async def _write_when_due(self) -> None:
        if self._leftovers:
            self._due.set()
        while True:
            await self._due.wait()
            self._due.clear()
            self._gathering = False
            try:
                await self.flush()
            except Refusal:
                await asyncio.sleep(RETRY_SECONDS)

    def _cut(self) -> None:
        while self._attempts or self._events or self._endings:
            self._number += 1
            parts = _take(self._attempts), _take(self._events), _take(self._endings)
            self._unwritten.append(Batch(self._process, self._number, *parts))

    async def _write_unwritten(self) -> None:
        while self._unwritten:
            try:
                await self._write(self._unwritten[0])
            except Refusal:
                raise
            except Exception:
                # Trying a batch that can never be written would hold up every later one.
                log.exception("A batch of records was lost.")
            self._unwritten.popleft()

    async def _take_up_leftovers(self) -> None:
        while self._leftovers:
            file = self._leftovers[-1]
            with suppress(FileNotFoundError):  # another process was quicker
                for batch in msgspec.json.decode(file.read_bytes(), type=list[Batch]):
                    await self._write(batch)
                file.unlink()
            self._leftovers.pop()

    async def _write(self, batch: Batch) -> None:
        if head := await self._db.run(lambda tx: self._apply(tx, batch)):
            self.audit.keep_head(head)

    def _apply(self, tx: Transaction, batch: Batch) -> Mark | None:
        # A commit can succeed without our hearing of it, and then the batch comes again.
        if not tx.execute(
            "INSERT INTO processes VALUES (?, 0, ?) ON CONFLICT (id) DO UPDATE SET batch = excluded.batch "
            "WHERE processes.batch < excluded.batch",
            [batch.process, batch.number],
        ):
            return None
        attempts = batch.attempts + [ending.attempt for ending in batch.endings if ending.attempt]
        if attempts:
            ledger.write(tx, attempts)
        events = batch.events + [ledger.audit_event(attempt) for attempt in attempts if attempt.final]
        events += [closed for ending in batch.endings if (closed := reservations.end(tx, ending))]
        return self.audit.append(tx, sorted(events, key=lambda event: event.at)) if events else None


def _take(queue: deque[T]) -> list[T]:
    return [queue.popleft() for _ in range(min(len(queue), LARGEST))]
