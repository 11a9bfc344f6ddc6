"""One message's part of a commit that it shares with others."""

from collections.abc import Callable
from typing import TypeVar

from waystation.store.database import Database, Transaction

T = TypeVar("T")


def attempt(
    db: Database, tx: Transaction, work: Callable[[Transaction], T]
) -> tuple[T | None, Exception | None]:
    """The result, or the error with that work undone. A failure of the database itself is raised."""
    tx.execute("SAVEPOINT message")
    try:
        return work(tx), None
    except Exception as error:
        if db.engine.refusal(error):
            raise
        tx.execute("ROLLBACK TO SAVEPOINT message")
        return None, error
