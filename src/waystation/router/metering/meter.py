"""Every attempt goes into the ledger and the log. A capped key reserves first, and settles after."""

import asyncio
import logging
import time

from waystation.catalog.lookup import listed_price
from waystation.conversation.reply import Finish
from waystation.dialects.billing import asked_tier
from waystation.guard.guard import Guard
from waystation.router.attempt import Attempt
from waystation.router.context import RequestContext
from waystation.router.fit.history import MOST_NOTES
from waystation.router.metering import bills
from waystation.router.metering.trace import Trace
from waystation.store.keys.reservations import Reservation
from waystation.store.ledger.row import ORPHANED, LedgerRow
from waystation.store.money import NANO
from waystation.store.store import Store

LONGEST_NOTE = 500
UNSTATED_OUTPUT = 8192  # a capped key's limit when neither the client nor the model's settings give one

log = logging.getLogger(__name__)


class Meter:
    def __init__(self, store: Store, guard: Guard, trace: Trace) -> None:
        self._store = store
        self._guard = guard
        self._trace = trace
        self._settling: set[asyncio.Task[None]] = set()
        self._expiring = asyncio.create_task(trace.expire_snapshots())

    async def close(self) -> None:
        self._expiring.cancel()
        await asyncio.gather(*self._settling, return_exceptions=True)

    async def reserve(self, attempt: Attempt) -> Reservation | None:
        key, model = attempt.context.key, attempt.target.model
        if key is None or not key.capped:
            return None
        wanted = attempt.max_tokens or min(model.max_output or UNSTATED_OUTPUT, UNSTATED_OUTPUT)
        bound = bills.input_bound(attempt)
        rates = model.price.ceiling(attempt.at, asked_tier(attempt.body), bound) if model.price else None
        per_search = round(model.price.at(attempt.at).web_search * NANO) if model.price else 0
        thinking, fee = bills.thinking_allowance(attempt), per_search * bills.hosted_searches(attempt)
        return await self._store.budgets.reserve(key, bound, wanted, rates, thinking, fee)

    async def begin(
        self, attempt: Attempt, number: int, reason: str, reservation: Reservation | None
    ) -> None:
        """Record the call before it is sent. `record` must follow, even if this raises."""
        await self.begin_row(attempt.context, row_of(attempt, number, reason, ORPHANED), reservation)

    async def begin_row(
        self, context: RequestContext, row: LedgerRow, reservation: Reservation | None
    ) -> None:
        self._scrub(context, row)
        segment = self._store.recorder.begin(row, reservation)
        if "hipaa" in self._store.compliance.modes:
            await self._store.recorder.make_durable(segment)

    async def record(self, attempt: Attempt, row: LedgerRow, reservation: Reservation | None) -> None:
        if reservation and row.usage.estimated:
            _charge_unknown_bill(attempt, row, reservation)
        try:
            await self.record_row(attempt.context, row, reservation)
        finally:
            await self._trace.bodies(attempt, row)

    async def record_row(
        self, context: RequestContext, row: LedgerRow, reservation: Reservation | None
    ) -> None:
        self._scrub(context, row)
        self._trace.add(row)
        if reservation is None:
            self._store.recorder.record(row)
            return
        # Its own task, so that a client's hang-up cannot leave the reservation open.
        settling = asyncio.create_task(self._store.budgets.settle(reservation, row))
        self._settling.add(settling)
        settling.add_done_callback(self._settling.discard)
        await asyncio.shield(settling)

    def _scrub(self, context: RequestContext, row: LedgerRow) -> None:
        """Take what must not be stored out of the labels that the client chose."""
        try:
            if "hipaa" in self._store.compliance.modes:  # they may name a person
                labels = [row.asked_model, row.project, row.conversation]
                row.asked_model, row.project, row.conversation = map(self._guard.scrub, labels)
            # A key can end up in a name by mistake, such as a model's.
            label = self._guard.label
            row.asked_model, row.model = label(row.asked_model), label(row.model)
            if row.project:
                row.project = label(row.project)
            if context.named and row.conversation:
                row.conversation = label(row.conversation)
            if row.notes:
                row.notes = tuple(map(label, row.notes))
        except Exception:
            log.exception("The gates failed on an attempt's labels, so it is recorded without them.")
            row.asked_model, row.model, row.project, row.conversation, row.notes = "", "", None, None, ()


def _charge_unknown_bill(attempt: Attempt, row: LedgerRow, reservation: Reservation) -> None:
    last = attempt.mender.sent[-1] if attempt.mender.sent else None
    whole = row.outcome == "ok" and isinstance(last, Finish) and last.reason != "length"
    counted = bills.was_counted(attempt, row.usage)
    row.usage, row.asked_cost = bills.unknown_bill(row.usage, reservation, whole, counted), None
    if (price := attempt.target.model.price) and row.usage.cost is None:
        row.cost = price.cost(row.usage, attempt.at) if whole or counted else reservation.cost
    row.notes += ("the provider gave no count, so the key was charged the most that the call could cost",)


def row_of(
    attempt: Attempt, number: int, reason: str, outcome: str, error: str = "", final: bool = True
) -> LedgerRow:
    context, target = attempt.context, attempt.target
    usage = attempt.usage
    price = target.model.price
    cost = usage.cost
    if cost is None:
        is_free = target.runs_here or not attempt.billable
        cost = price.cost(usage, attempt.at) if price else 0 if is_free else None
    if context.asked in (target.model_id, target.name):
        asked_cost = cost
    else:
        asked_price = listed_price(context.asked)
        asked_cost = asked_price.cost(usage, attempt.at) if asked_price else None
    return LedgerRow(
        request_id=context.id,
        attempt=number,
        at=attempt.at,
        dialect=context.request.dialect,
        asked_model=context.asked,
        provider=target.provider.name,
        model=target.model_id,
        key=context.key_id,
        project=context.project,
        conversation=context.conversation,
        kind=context.kind,
        reason=reason,
        outcome=outcome,
        usage=usage,
        cost=cost,
        asked_cost=asked_cost,
        first_token_ms=attempt.first_token and (attempt.first_token - attempt.began) * 1000,
        duration_ms=(time.perf_counter() - attempt.began) * 1000,
        masked=attempt.masked_types,
        masked_ids=attempt.masked_ids,
        notes=tuple([note[:LONGEST_NOTE] for note in attempt.notes[:MOST_NOTES]]) if attempt.notes else (),
        cache_miss=attempt.cache_miss,
        error=error,
        final=final,
    )
