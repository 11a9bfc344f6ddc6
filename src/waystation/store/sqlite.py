"""The store of one machine."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from waystation.errors import Refusal
from waystation.store.database import Row

LOCK_WAIT = 5.0


class SqliteConnection:
    def __init__(self, path: Path) -> None:
        # SQLite gives its side files the mode of the main one.
        if not path.exists():
            path.touch(mode=0o600)
        self._link = sqlite3.connect(path, timeout=LOCK_WAIT, isolation_level=None, check_same_thread=False)
        try:
            self._link.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            )
        except sqlite3.Error:
            self._link.close()
            raise

    def begin(self, write: bool) -> None:
        self._link.execute("BEGIN IMMEDIATE" if write else "BEGIN")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        return self._link.execute(sql, parameters).rowcount

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._link.executemany(sql, rows)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._link.execute(sql, parameters).fetchall()

    def one(self, sql: str, parameters: Sequence[Any] = ()) -> Row | None:
        row: Row | None = self._link.execute(sql, parameters).fetchone()
        return row

    def close(self) -> None:
        self._link.close()


class Sqlite:
    name = "sqlite"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"

    def __init__(self, path: Path) -> None:
        self.path = path

    def connect(self) -> SqliteConnection:
        return SqliteConnection(self.path)

    def schema(self, statement: str) -> str:
        return statement

    def forget(self) -> None:
        with closing(self.connect()) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def refusal(self, error: Exception) -> Refusal | None:
        # The low byte of an extended result code is the primary one.
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return Refusal(
                    "STORE_CORRUPT",
                    f"The store {self.path} is damaged ({error}). Stop the daemon, then restore it from "
                    "a backup, salvage it with `sqlite3 FILE .recover`, or move it away to start afresh.",
                )
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                cause = "is locked by another program. Close that program and try again."
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                cause = f"cannot be written ({error}). Free some disk space and try again."
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause = f"cannot be opened ({error}). Check its permissions and the disk, and try again."
            case _:
                return None
        return Refusal("STORE_UNAVAILABLE", f"The store {self.path} {cause}")
