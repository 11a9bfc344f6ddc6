"""The log's line for each attempt, its bodies at debug level, and snapshots."""

import asyncio
import logging
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from waystation.background import repeat
from waystation.conversation.reply import Finish
from waystation.conversation.request import Json
from waystation.dialects.attachments import without_attachments
from waystation.dialects.table import DIALECTS, PROTOCOLS
from waystation.guard.guard import Guard
from waystation.router.attempt import Attempt
from waystation.router.metering import snapshots
from waystation.slices import in_slices
from waystation.store import clock
from waystation.store.ledger.row import LedgerRow

BATCH_SECONDS = 0.1  # one log record costs a tenth of a small request, so lines go out together
EXPIRY_SECONDS = 60
_HISTORIES = {dialect.history_field for dialect in PROTOCOLS.values()}

log = logging.getLogger("waystation.requests")


class Trace:
    def __init__(self, guard: Guard) -> None:
        self.snapshots: Path | None = None
        self.watchers: list[Callable[[list[LedgerRow]], None]] = []
        self._guard = guard
        self._rows: list[LedgerRow] = []

    async def expire_snapshots(self) -> None:
        """Runs until cancelled."""

        async def expire() -> None:
            if self.snapshots:
                await asyncio.to_thread(snapshots.expire, self.snapshots, clock.now())

        await repeat("Deleting old snapshots", expire, EXPIRY_SECONDS)

    @property
    def wants_bodies(self) -> bool:
        return self.snapshots is not None or log.isEnabledFor(logging.DEBUG)

    def add(self, row: LedgerRow) -> None:
        if not self._rows:
            asyncio.get_running_loop().call_later(BATCH_SECONDS, self.flush)
        self._rows.append(row)

    async def bodies(self, attempt: Attempt, row: LedgerRow) -> None:
        """Its own client waits for this, which keeps a slow disk from piling bodies up in memory."""
        if attempt.received is not None:
            await in_slices(partial(self._bodies, attempt, row, self.snapshots))

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        for watcher in self.watchers:
            watcher(rows)
        scrub = cache(self._guard.scrub)  # most rows of a batch have the same route and notes
        for level, failed in ((logging.INFO, False), (logging.WARNING, True)):
            if log.isEnabledFor(level) and (
                lines := [_line(row, scrub) for row in rows if bool(row.error) == failed]
            ):
                log.log(level, "\n".join(lines), extra={"is_clean": True})

    def _bodies(self, attempt: Attempt, row: LedgerRow, folder: Path | None) -> None:
        request, reply, scrub = attempt.context.request, attempt.mender.sent, self._guard.scrub
        bodies = {"original": request.wire, "translated": attempt.masked.fields(attempt.body)}
        # The reply is shown before masked values are put back, and as one body even if it was streamed.
        whole = reply and isinstance(reply[-1], Finish)
        lines = b"".join(attempt.received or ()).decode(errors="replace").splitlines()
        snapshot: Json = {
            "summary": _line(row, scrub),
            "request": {name: self._scrubbed(body) for name, body in bodies.items()},
            "response": {
                "original": scrub(lines or row.error),
                "translated": scrub(
                    DIALECTS[request.dialect].writer(request).whole(reply) if whole else row.error
                ),
            },
        }
        if log.isEnabledFor(logging.DEBUG):
            log.debug("#%s bodies %s", row.request_id, snapshots.abridged(snapshot))
        if folder:
            snapshots.write(folder, row.request_id, row.attempt, snapshot)

    def _scrubbed(self, body: Json) -> Json:
        """A history is taken an item at a time, so that no single step is long."""
        lists = {name: value for name, value in body.items() if type(value) is list and name in _HISTORIES}
        cleaned = self._guard.scrub(without_attachments(body | dict.fromkeys(lists, ())))
        if type(cleaned) is not dict:  # a gate failed, and this says so
            return {"error": cleaned}
        for name, items in lists.items():
            cleaned[name] = [self._guard.scrub(without_attachments(item)) for item in items]
        return cleaned


def _line(row: LedgerRow, scrub: Callable[[str], str]) -> str:
    """Its id and numbers are spared the gates, which would cost a tenth of a small request."""
    usage = row.usage
    route = scrub(f"{row.dialect} {row.asked_model} -> {row.provider}/{row.model} {row.outcome}")
    line = (
        f"#{row.request_id} {route} in={usage.input} cached={usage.cached} out={usage.output}"
        f"{' (estimated)' if usage.estimated else ''}"
        f" cost={'unknown' if row.cost is None else f'${row.cost / 1e9:.6f}'} {row.duration_ms:.0f}ms"
    )
    masked = row.masked and "masked " + ", ".join(row.masked)
    miss = row.cache_miss and "prefix changed, so the provider's cache will miss: " + row.cache_miss
    if remarks := "; ".join(filter(None, (masked or "", miss, *row.notes, row.error))):
        line += "; " + scrub(remarks)
    return line.replace("\n", " ")
