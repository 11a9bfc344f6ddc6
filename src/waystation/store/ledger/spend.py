"""Sums over attempts, so that a report never reads the ledger itself.

They are kept by day in UTC, and again by quarter of an hour, from which any zone's days are made.
"""

from collections import defaultdict, namedtuple
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple, cast

from waystation.conversation.usage import Usage
from waystation.store.db.database import Transaction
from waystation.store.db.subject import Subject
from waystation.store.db.table import Erasure, Table
from waystation.store.ledger.query import TotalsView
from waystation.store.ledger.row import LONGEST_NAME, NOT_FAILURES, LedgerRow, StoredRow
from waystation.store.money import DAY, NANO, day_of

LARGEST = 10**15  # a million dollars in one attempt: only a provider's absurd count reaches it
QUARTER = 900  # seconds. Every zone's midnight falls between two quarters of an hour
QUARTERS_A_DAY = DAY // QUARTER


class Totals(NamedTuple):
    """Each field is a column of every table of sums."""

    requests: int = 0
    attempts: int = 0
    errors: int = 0
    input: int = 0
    output: int = 0
    cached: int = 0
    cost: int = 0
    unpriced: int = 0  # attempts whose cost is unknown
    estimated: int = 0
    saving: int = 0
    compared: int = 0  # attempts whose saving is known
    first_token_ms: float = 0.0
    timed: int = 0
    cache_unknown: int = 0  # input tokens of which the provider did not say how many were cached

    def view(self) -> TotalsView:
        known = self.input - self.cache_unknown
        return {
            "requests": self.requests,
            "attempts": self.attempts,
            "errors": self.errors,
            "inputTokens": self.input,
            "outputTokens": self.output,
            "cachedTokens": self.cached,
            "cacheHitRate": self.cached / known if known else None,
            "usd": None if self.unpriced and not self.cost else self.cost / NANO,
            "unpricedAttempts": self.unpriced,
            "estimatedAttempts": self.estimated,
            "savingUsd": self.saving / NANO if self.compared else None,
            "firstTokenMs": round(self.first_token_ms / self.timed, 1) if self.timed else None,
        }


def totals_of(attempt: LedgerRow) -> Totals:
    usage, cost, waited = attempt.usage, attempt.cost, attempt.first_token_ms
    asked_cost = attempt.asked_cost if usage.input else None
    if attempt.outcome == "cached":
        usage, cost, waited = Usage(), 0, None
    saving = None if cost is None or asked_cost is None else asked_cost - cost
    totals = Totals(
        requests=attempt.final,
        attempts=1,
        errors=attempt.outcome not in NOT_FAILURES,
        input=usage.input,
        output=usage.output,
        cached=usage.cached,
        cost=cost or 0,
        unpriced=cost is None and usage.input + usage.output > 0,
        estimated=usage.estimated,
        saving=saving or 0,
        compared=saving is not None,
        first_token_ms=waited or 0.0,
        timed=waited is not None,
        cache_unknown=0 if attempt.knows_cache else usage.input,
    )
    if usage.input + usage.output + usage.cached + (cost or 0) + (asked_cost or 0) > LARGEST:
        # the database could not add it up
        return Totals._make([max(-LARGEST, min(count, LARGEST)) for count in totals])
    return totals


def summed(parts: Sequence[Totals]) -> Totals:
    return parts[0] if len(parts) == 1 else Totals._make(map(sum, zip(*parts, strict=True)))


def _table(name: str, key: tuple[str, ...], labels: tuple[str, ...]) -> Table[Any]:
    """A row has its key, its totals, and the ids of its first and last attempts in the ledger."""

    def names_subject(row: Any, subject: Subject) -> bool:
        return any(subject.is_in(getattr(row, label)) for label in labels)

    def hide(tx: Transaction, rows: list[Any], subject: Subject) -> None:
        for label in labels:
            for text in filter(subject.is_in, {getattr(row, label) for row in rows}):
                table.update(tx, f"{label} = ?", text, **{label: subject.hide(text)})

    row = namedtuple("row", [*key, *Totals._fields, "first_id", "last_id"])  # type: ignore[misc]
    # Sums outlive the attempts that they were drawn from.
    table: Table[Any] = Table(name, row, key=key, erasure=Erasure("sums", names_subject, hide), expiry=None)
    return table


_ROUTE = ("provider", "model", "key_id", "project", "outcome")
_CONVERSATION = ("conversation", "key_id", "project")
SPEND = _table("spend", ("day", *_ROUTE), ("project",))
QUARTER_SPEND = _table("quarter_spend", ("quarter", *_ROUTE), ("project",))
CONVERSATION_SPEND = _table("conversation_spend", ("day", *_CONVERSATION), ("project", "conversation"))
QUARTER_CONVERSATION_SPEND = _table(
    "quarter_conversation_spend", ("quarter", *_CONVERSATION), ("project", "conversation")
)
ASKED_SPEND = _table("asked_spend", ("day", "asked_model"), ("asked_model",))
_TABLES = (SPEND, QUARTER_SPEND, CONVERSATION_SPEND, QUARTER_CONVERSATION_SPEND, ASKED_SPEND)
_Sum = tuple[Any, ...]  # the end of a row: its totals and its two ids
_LABELS = ("day", "quarter", "asked_model", "conversation", *_ROUTE)


def add(tx: Transaction, attempts: Sequence[tuple[StoredRow, LedgerRow, Totals]]) -> None:
    """Add each attempt's totals to every table. Negative totals take an attempt out."""
    alike: defaultdict[tuple[Any, ...], list[_Sum]] = defaultdict(list)
    for stored, row, totals in attempts:
        labels = (day_of(row.at), int(row.at // QUARTER), row.asked_model[:LONGEST_NAME], stored.conversation)
        route = (stored.provider, stored.model, stored.key_id, stored.project, stored.outcome)
        alike[labels + route].append((*totals, stored.id, stored.id))
    parts = [(labels, _merged(of)) for labels, of in alike.items()]
    for table in _TABLES:
        key_of, groups = itemgetter(*map(_LABELS.index, table.key)), defaultdict(list)
        for every_label, part in parts:
            groups[key_of(every_label)].append(part)
        rows = [table.row(*key, *_merged(group)) for key, group in groups.items()]
        sums = ", ".join(f"{name} = {table.name}.{name} + excluded.{name}" for name in Totals._fields)
        table.insert(
            tx,
            rows,
            f"ON CONFLICT ({', '.join(table.key)}) DO UPDATE SET {sums}, "
            f"last_id = CASE WHEN excluded.attempts > 0 THEN excluded.last_id ELSE {table.name}.last_id END",
        )


def _merged(sums: list[_Sum]) -> _Sum:
    if len(sums) == 1:
        return sums[0]
    *totals, firsts, lasts = zip(*sums, strict=True)
    return (*map(sum, totals), min(firsts), max(lasts))


def drop_empty(tx: Transaction, at: float) -> None:
    periods = {"day": day_of(at), "quarter": int(at // QUARTER)}
    for table in _TABLES:
        table.delete(tx, f"{table.key[0]} = ? AND attempts <= 0", periods[table.key[0]])


def first_id_from(tx: Transaction, day: int) -> int | None:
    """The lowest ledger id of any attempt made on that day or later."""
    [(id,)] = tx.query("SELECT MIN(first_id) FROM spend WHERE day >= ?", [day])
    return cast(int | None, id)


def has_unpriced(tx: Transaction, key_id: str) -> bool:
    return SPEND.one(tx, "key_id = ? AND unpriced > 0", key_id) is not None
