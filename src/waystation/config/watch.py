"""Reloads a YAML file that a person edits, without ever acting on a part of it.

The first half of a YAML file is usually valid, and what it lacks may be a limit. So a change is taken only
when the file has stopped changing and no program has it open for writing. If its last settings are gone it
must stay so for longer, and it must not end in a way that only an interrupted write explains.
"""

import asyncio
import errno
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from waystation.background import repeat
from waystation.config.document import WRITER_SECONDS, Document, Place, has_writer, is_being_written
from waystation.errors import Refusal
from waystation.home import stamp

POLL_SECONDS = 0.25
GROWING_SECONDS = 3.0  # how long a file that has lost its last settings is given to get them back
DISK_BLOCK = 4096  # a full disk ends a file at a multiple of this


class Watcher:
    """Gives each whole new version of a file to `apply`, which takes all of it or raises and takes none.

    `current` is the version in force, if there is one. `may_lose` says whether the setting at a place can
    go missing without loosening anything.
    """

    def __init__(
        self,
        path: Path,
        code: str,
        current: Document | None,
        apply: Callable[[Document], Awaitable[None]],
        on_error: Callable[[Refusal], None],
        may_lose: Callable[[Place], bool] = lambda place: False,
    ) -> None:
        self.problem: str | None = None  # why the file as it stands is not in force
        self._path = path
        self._code = code
        self._current = current
        self._apply = apply
        self._on_error = on_error
        self._may_lose = may_lose
        self._seen = self._handled = current.stamp if current else None
        self._changed_at = time.monotonic()
        self._writers_show = not has_writer(path)  # on NFS, every file seems to have one
        self._polling = asyncio.Lock()

    async def run(self) -> None:
        await repeat(f"Watching {self._path.name}", self.poll, pause=POLL_SECONDS)

    async def catch_up(self) -> str | None:
        """For a caller that has just replaced the file. Returns once it is taken, or else why it was not."""
        while True:
            await self.poll()
            if self._seen == self._handled:
                return self.problem
            if self._is_older(2 * WRITER_SECONDS):
                return f"Another program is still writing {self._path}. It is read once that has closed it."
            await asyncio.sleep(0.02)

    async def poll(self) -> None:
        """A change is taken at the second poll that sees it, at the earliest."""
        async with self._polling:
            await self._poll()

    async def _poll(self) -> None:
        before, self._seen = self._seen, stamp(self._path)
        if self._seen != before:
            self._changed_at = time.monotonic()
        elif self._seen != self._handled and not is_being_written(self._path):
            handled, self._handled = self._handled, self._seen  # so that a failure is reported once
            try:
                if not await self._take():
                    self._handled = handled
            except Exception as error:
                if _is_out_of_files(error):  # the file is not at fault, so the next poll tries it again
                    self._handled = handled
                elif isinstance(error, Refusal):
                    self.problem = error.message
                    self._on_error(error)
                else:
                    raise

    async def _take(self) -> bool:
        """False if it is too early to say."""
        document = await asyncio.to_thread(Document, self._path, self._code)
        if stamp(self._path) != self._seen:
            return False
        if self._current and (lost := lost_ending(self._current, document, self._may_lose)):
            if broke_off(self._current, document):
                raise Refusal(
                    self._code,
                    f"{self._path} looks cut short, as it ends without `{'.'.join(map(str, lost))}`. "
                    "If you meant that, add a last line of three dots (...).",
                )
            if not self._is_older(GROWING_SECONDS) or (self._writers_show and has_writer(self._path)):
                return False
        await self._apply(document)
        self._current, self.problem = document, None
        return True

    def _is_older(self, seconds: float) -> bool:
        return time.monotonic() >= self._changed_at + seconds


def _is_out_of_files(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that no more files may be opened just now."""
    while error and getattr(error, "errno", None) not in (errno.EMFILE, errno.ENFILE):
        error = error.__cause__ or error.__context__
    return error is not None


def broke_off(old: Document, new: Document) -> bool:
    """Whether the new version ends before its first setting, or in the middle of a line."""
    if not new.value:
        return old.text.startswith(new.text.strip())
    if not new.ends_mid_line:
        return False
    # Many editors save a last line with no line break, so that alone says nothing.
    last, lines = new.text.splitlines()[-1], old.text.splitlines()
    if not last.strip() or last in lines:
        return False
    ended = lines[:-1] if old.ends_mid_line else lines
    return any(line.startswith(last) for line in ended) or len(new.data) % DISK_BLOCK == 0


def lost_ending(old: Document, new: Document, may_lose: Callable[[Place], bool]) -> Place | None:
    """A setting that matters and is gone from the new version, if cutting a file short could explain that."""
    if new.marks_its_end or not isinstance(new.value, dict):  # the latter is refused as it is applied
        return None
    lost = _lost(old.value, new.value, (), new.ends_mid_line)
    # Without the old order to go by, any section might have come last.
    kept = [key for key in old.value if key in new.value]
    reordered = kept != [key for key in new.value if key in old.value] or len(old.value) - len(kept) > 1
    at_risk = lost if reordered else _at_the_end(old.value, lost)
    return next((place for place in at_risk if not may_lose(place)), None)


def _lost(old: Any, new: Any, place: Place, mid_line: bool) -> list[Place]:
    """The places of the keys that are gone, and of the values of which only a beginning is left."""
    if isinstance(old, dict) and isinstance(new, dict):
        inner = (
            _lost(value, new[key], (*place, key), mid_line) if key in new else [(*place, key)]
            for key, value in old.items()
        )
        return [each for places in inner for each in places]
    if isinstance(old, list) and isinstance(new, list) and 0 < len(new) <= len(old):
        last = len(new) - 1
        cut = len(new) < len(old) if new[last] == old[last] else _lost(old[last], new[last], (), mid_line)
        return [place] if cut and new[:last] == old[:last] else []
    # A key that is cut before its colon reads as text.
    cut_text = mid_line and isinstance(new, str | int) and str(new) in str(old)
    return [place] if old != new and (new in (None, [None]) or cut_text) else []


def _at_the_end(value: Any, lost: list[Place], place: Place = ()) -> list[Place]:
    """Those of the lost places after which nothing of the old version is left."""
    if place in lost:
        return [place]
    found: list[Place] = []
    for key in reversed(value if isinstance(value, dict) else {}):
        found = _at_the_end(value[key], lost, (*place, key)) + found
        if (*place, key) not in lost:
            break
    return found
