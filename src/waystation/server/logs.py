"""The daemon's log. Whatever is logged, by any library at any level, passes the gates first.

A caller that has itself put each of a line's texts through them says so with `extra={"is_clean": True}`.
"""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from waystation.config.settings import Logging
from waystation.terminal import printable


class _Scrubbing(logging.Filter):
    """A filter, since a formatter would run under its handler's lock, which a long line must not hold."""

    def __init__(self, scrub: Callable[[str], str]) -> None:
        super().__init__()
        self._scrub = scrub
        self._plain = logging.Formatter()

    def filter(self, record: logging.LogRecord) -> bool:
        if "scrubbed" not in record.__dict__:  # once for all the handlers
            stamp = f"{self._plain.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname.lower()} "
            try:
                text = self._plain.format(record)
                scrubbed = printable(text if record.__dict__.get("is_clean") else self._scrub(text))
            except Exception:  # such as a library's message with the wrong arguments
                return False
            record.__dict__["scrubbed"] = stamp + scrubbed.replace("\n", "\n" + stamp)
        return True


class _Scrubbed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return str(record.__dict__["scrubbed"])


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        return open(
            self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)
        )

    def doRollover(self) -> None:
        """Windows cannot rename a log that a viewer has open. It then grows until the viewer has gone."""
        if self.stream:
            self.stream.close()
            self.stream = None  # the next record opens it again
        log, aside = Path(self.baseFilename), Path(f"{self.baseFilename}.0")
        with suppress(PermissionError):
            log.replace(aside).replace(log)  # tried first, since a rollover that fails has dropped a backup
            super().doRollover()


def configure(settings: Logging, file: Path, to_stderr: bool, scrub: Callable[[str], str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    handlers: list[logging.Handler] = [
        _PrivateFile(file, maxBytes=settings.max_bytes, backupCount=settings.backups)
    ]
    if to_stderr:
        handlers.append(logging.StreamHandler(sys.stderr))
    for handler in handlers:
        handler.addFilter(_Scrubbing(scrub))
        handler.setFormatter(_Scrubbed())
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("waystation").setLevel(settings.level.upper())
    logging.raiseExceptions = False  # on a full disk, the report would print the line unscrubbed
