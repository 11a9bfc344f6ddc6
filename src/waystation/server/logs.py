"""The daemon's log. Whatever is logged, by any library at any level, passes the gates first."""

import logging
import os
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from waystation.config.settings import Logging
from waystation.terminal import printable


class _Scrubbing(logging.Formatter):
    def __init__(self, scrub: Callable[[str], str]) -> None:
        super().__init__()
        self._scrub = scrub

    def format(self, record: logging.LogRecord) -> str:
        text = record.__dict__.get("scrubbed")
        if text is None:  # once for all the handlers
            stamp = f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname.lower()} "
            scrubbed = printable(self._scrub(super().format(record)))
            text = record.__dict__["scrubbed"] = stamp + scrubbed.replace("\n", "\n" + stamp)
        return str(text)


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        return open(
            self.baseFilename, "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)
        )


def configure(settings: Logging, file: Path, to_stderr: bool, scrub: Callable[[str], str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    handlers: list[logging.Handler] = [
        _PrivateFile(file, maxBytes=settings.max_bytes, backupCount=settings.backups)
    ]
    if to_stderr:
        handlers.append(logging.StreamHandler(sys.stderr))
    for handler in handlers:
        handler.setFormatter(_Scrubbing(scrub))
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("waystation").setLevel(settings.level.upper())
    logging.raiseExceptions = False  # on a full disk, the report would print the line unscrubbed
