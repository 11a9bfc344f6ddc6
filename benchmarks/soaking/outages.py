"""The soak's faults that strike the whole daemon: no file to spare, and a database that does not answer."""

import asyncio
import itertools
import math
import resource
import socket
import sqlite3
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress

OPEN_FILES = 256  # the hard limit, for the whole run
CALM, CROWDED, FROZEN = 20, 4, 14  # seconds
PROBES = 50
AFTERMATH = 5  # seconds in which a request may still feel an outage that has ended


class Outages:
    def __init__(self, node, postgres):
        self.counts = Counter()
        self._node = node
        self._postgres = postgres
        self._last_ended = -math.inf

    def struck(self, began):
        """Whether there was an outage at any moment between then and now."""
        return began < self._last_ended + AFTERMATH

    async def run(self, expect):
        resource.prlimit(self._node.process.pid, resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
        for crowded, frozen in itertools.cycle([(True, False), (False, True), (True, True)]):
            await asyncio.sleep(CALM)
            expect(await self._ready() == 200, "/ready fails with no outage")
            self._last_ended = math.inf
            try:
                with ExitStack() as stack:
                    if frozen:
                        stack.enter_context(self._postgres.frozen() if self._postgres else self._locked())
                        self.counts["frozen"] += 1
                        await asyncio.sleep(FROZEN)
                        expect(await self._ready() == 503, "/ready hides a frozen database")
                    if crowded:
                        self._crowd(stack)
                        self.counts["out of files"] += 1
                        await asyncio.sleep(CROWDED)
            finally:
                self._last_ended = time.monotonic()

    async def _ready(self):
        """The status of /ready. A burst can take every connection for a moment, so it is asked again."""
        for _ in range(PROBES):
            with suppress(ConnectionError):
                return (await asyncio.to_thread(self._node.request, "/ready")).status
            await asyncio.sleep(0.1)
        return None

    @contextmanager
    def _locked(self):
        """What a frozen program that shares the file does to SQLite."""
        with closing(sqlite3.connect(self._node.home / "store.db", timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    def _crowd(self, stack):
        """More idle connections than the daemon may have files."""
        address = ("127.0.0.1", int(self._node.url.rpartition(":")[2]))
        for _ in range(OPEN_FILES + 50):
            idle = stack.enter_context(socket.socket())
            idle.setblocking(False)
            idle.connect_ex(address)
