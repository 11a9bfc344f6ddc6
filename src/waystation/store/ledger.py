"""Writes attempts to the ledger, and keeps every sum that is drawn from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from waystation.store import tally
from waystation.store.attempt import NOT_FAILURES, Attempt
from waystation.store.audit import Event
from waystation.store.database import Transaction, marks
from waystation.store.money import day_of
from waystation.store.tally import Tally

_encode = msgspec.json.Encoder().encode


def write(tx: Transaction, attempts: Sequence[Attempt]) -> None:
    [(last,)] = tx.query("SELECT COALESCE(MAX(id), 0) FROM ledger")
    rows = []
    by_route: defaultdict[tuple[Any, ...], Tally] = defaultdict(Tally)
    by_conversation: defaultdict[tuple[Any, ...], Tally] = defaultdict(Tally)
    for id, attempt in enumerate(attempts, last + 1):
        day, provider, model, outcome = day_of(attempt.at), attempt.provider, attempt.model, attempt.outcome
        key, project, conversation = attempt.key or "", attempt.project or "", attempt.conversation or ""
        text = _encode(attempt).decode()
        rows.append((id, attempt.request_id, provider, model, key, project, conversation, outcome, text))
        by_route[day, provider, model, key, project, outcome].add(id, attempt)
        by_conversation[day, conversation, key, project].add(id, attempt)
    tx.many(f"INSERT INTO ledger VALUES ({marks(9)})", rows)
    _add(tx, "spend", ("day", "provider", "model", "key_id", "project", "outcome"), by_route)
    _add(tx, "conversation_spend", ("day", "conversation", "key_id", "project"), by_conversation)
    at = max(attempt.at for attempt in attempts)
    for (day, _, _, key, _, _), sums in by_route.items():
        if key:
            _charge(tx, key, day, at, sums)


def audit_event(attempt: Attempt) -> Event:
    """The request's record in the audit log."""
    details = {
        "requestId": attempt.request_id,
        "provider": attempt.provider,
        "model": attempt.model,
        "outcome": attempt.outcome,
    }
    extra = {"key": attempt.key, "masked": attempt.masked}
    text = _encode(details | {name: value for name, value in extra.items() if value}).decode()
    severity = "info" if attempt.outcome in NOT_FAILURES else "warn"
    return Event(attempt.at, "model_request", "model", severity, text)


def _add(tx: Transaction, table: str, names: tuple[str, ...], tallies: dict[tuple[Any, ...], Tally]) -> None:
    sums = ", ".join(f"{column} = {table}.{column} + excluded.{column}" for column in tally.SUMMED)
    tx.many(
        f"INSERT INTO {table} VALUES ({marks(len(names) + len(tally.COLUMNS))}) "
        f"ON CONFLICT ({', '.join(names)}) DO UPDATE SET {sums}, last_id = excluded.last_id",
        [(*group, *msgspec.structs.astuple(counted)) for group, counted in tallies.items()],
    )


def _charge(tx: Transaction, key: str, day: int, at: float, sums: Tally) -> None:
    """Charge a key and, if it is a task's, the peer that sent the task."""
    tokens = sums.input + sums.output
    tx.execute(
        "INSERT INTO key_spend VALUES (?, ?, ?, ?) ON CONFLICT (key_id, day) DO UPDATE "
        "SET tokens = key_spend.tokens + excluded.tokens, cost = key_spend.cost + excluded.cost",
        [key, day, tokens, sums.cost],
    )
    tx.execute(
        "INSERT INTO peer_spend SELECT peer, ?, 'measured', NULL, ?, ? FROM client_keys "
        "WHERE id = ? AND peer IS NOT NULL",
        [at, tokens, sums.cost, key],
    )
