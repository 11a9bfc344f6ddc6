"""A search's way from a client to a service: choose, mask, reserve, call and record."""

import asyncio
import time
from collections.abc import Hashable
from typing import NamedTuple

from waystation.catalog.lookup import vendors
from waystation.catalog.price import NANO_PER_DOLLAR
from waystation.config.addresses import vendor_at
from waystation.config.config import Config
from waystation.config.routes import Route
from waystation.config.search import SearchTarget, own_search
from waystation.conversation import tokens
from waystation.conversation.failure import Failure
from waystation.conversation.request import DialectName, Message, Text, ToolResult
from waystation.conversation.search import Page, Query, Searched
from waystation.dialects.search import query_in
from waystation.dialects.wire import decode, encode
from waystation.errors import Refusal
from waystation.gates.sieve import Sieve
from waystation.guard.guard import Guard
from waystation.lru import Lru
from waystation.router import wording
from waystation.router.context import RequestContext
from waystation.router.metering.inspection import Inspector
from waystation.router.metering.meter import Meter
from waystation.router.routing.choice import hosts_search
from waystation.router.search import exchange
from waystation.router.search.call import call
from waystation.store.keys.reservations import Reservation
from waystation.store.ledger.row import ORPHANED, LedgerRow
from waystation.store.store import Store

SEARCH_MODEL = "web_search"  # in the ledger, in place of a model's id
LONGEST_QUERY = 10_000  # characters; services take the first few hundred
MOST_TOKENS = 4000  # of results, for a key that is capped in tokens
UNMASKED_BYTES = 64 << 20  # of the latest requests to providers that are exempt from the gates
NO_SERVICE = (
    "Web search is unavailable on this route. Ask the user to set `search.service` in Waystation, and to "
    "list it wherever their key or profile limits the providers."
)
HOLDS_SECRET = "The query holds a secret that you have read, so it was not sent. Search without it."
_MOST_CONVERSATIONS = 16  # of one key
_KEY_FAULTS = ("auth", "billing", "forbidden", "rate")  # after which another key of a pool may work


class SearchPlan(NamedTuple):
    targets: list[SearchTarget]  # best first
    then_hosted: bool = False  # if they all fail, the route's own hosted search may still work


def plan_search(config: Config, route: Route, profile: str | None, dialect: DialectName | None) -> SearchPlan:
    """The search that the route's keys buy, then the configured service if the profile allows it.

    It is empty for a route to the client's own vendor, whose hosted search is what the client was made for.
    `dialect` is None if the request cannot go to a hosted search.
    """
    first = route[0][0]
    vendor = vendor_at(first.provider.base_url, vendors().get(first.provider.name))
    hosted = dialect is not None and hosts_search(first, dialect)
    if hosted and vendor and vendor.clients_own:
        return SearchPlan([])
    names = dict.fromkeys(target.provider.name for step in route for target in step)
    own = [found for name in names if name in config.sources and (found := own_search(config.sources[name]))]
    allowed = config.settings.profiles[profile].providers if profile else None
    service = [config.search] if config.search and (allowed is None or config.search.name in allowed) else []
    is_own = bool(own) and own[0].name == first.provider.name
    return SearchPlan([*own, *service], is_own and hosted)


class Searcher:
    def __init__(self, store: Store, guard: Guard, meter: Meter, inspector: Inspector) -> None:
        self._store = store
        self._guard = guard
        self._meter = meter
        self._inspector = inspector
        # By client key, since a search may not name its conversation. Each has its size and its messages.
        self._unmasked: Lru[str | None, dict[Hashable, tuple[int, list[Message]]]] = Lru(UNMASKED_BYTES)

    def shown_unmasked(self, context: RequestContext) -> None:
        """Note what an exempt provider's model has read, since it may copy a secret from it into a query."""
        name = context.conversation, context.agent, context.kind
        others = [each for each in (self._unmasked.get(context.key_id) or {}).items() if each[0] != name]
        latest = dict([*others[-_MOST_CONVERSATIONS:], (name, (context.size, context.request.messages))])
        while len(latest) > 1 and sum(size for size, _ in latest.values()) > UNMASKED_BYTES:
            del latest[next(iter(latest))]
        self._unmasked.put(context.key_id, latest, sum(size for size, _ in latest.values()))

    async def search(self, context: RequestContext, targets: list[SearchTarget], query: Query) -> Searched:
        """A failure is part of the result, so that the model reads of it and the turn goes on."""
        if not query.text.strip() or len(query.text) > LONGEST_QUERY:
            return Searched(query.text[:100], error=f"A query takes 1 to {LONGEST_QUERY:,} characters.")
        if latest := self._unmasked.get(context.key_id):
            read = [message for _, messages in latest.values() for message in messages]
            if await asyncio.to_thread(_holds_secret, query.text, read, self._guard.sieve_for("provider")):
                if query_in(context.request):  # or a hosted search would be tried next
                    raise Refusal("PII_BLOCKED", HOLDS_SECRET)
                return Searched(query.text, error=HOLDS_SECRET)
        errors = []
        for target in targets:
            keys = target.keys or ("",)
            for key in keys:
                try:
                    is_last = target is targets[-1], key == keys[-1]
                    return Searched(query.text, await self._attempt(context, target, key, query, is_last))
                except Failure as failure:
                    error = failure.message
                    if not _is_fault_of_key(failure):
                        break
            errors.append(error)
        return Searched(query.text, error=" ".join(errors) or NO_SERVICE)

    async def _attempt(
        self,
        context: RequestContext,
        target: SearchTarget,
        key: str,
        query: Query,
        is_last: tuple[bool, bool],
    ) -> tuple[Page, ...]:
        """`is_last` says so of the target, and of the key. Raises Failure."""
        context.attempts += 1
        row, began, reservation = _row(context, target), time.perf_counter(), None
        sent = b""
        price = None if target.price is None else round(target.price * NANO_PER_DOLLAR)
        try:
            self._store.compliance.check("provider", target.name, target.region, "model")
            # Under a name of its own, as a provider that is exempt from the gates has no exempt search.
            # The query is masked whole, since a value that was cut to a service's limit would not be found.
            masked = await self._guard.mask(
                {"query": exchange.text_to_send(query)},
                f"{target.name}/{SEARCH_MODEL}",
                conversation=f"{context.key_id}/{context.conversation}",
            )
            row.masked, row.masked_ids = masked.types, masked.ids
            reservation = await self._reserve(context, target, price)
            row.cost = price  # from here on, it may be billed
            await self._meter.begin_row(context, row, reservation)
            fields = exchange.parameters(target.service, decode(masked.body)["query"], query)
            row.outcome, sent = "cancelled", encode({"query": fields[target.service.query]})
            answer = await call(target, key, fields)
            pages = exchange.chosen(exchange.read_pages(target.service, answer), query)
            row.outcome, row.usage.searches = "ok", 1
            if reservation and reservation.max_output:
                pages, row.usage.output = _within(pages, reservation.max_output)
            return tuple(pages)
        except (Refusal, Failure) as raw:
            failure = wording.from_refusal(raw) if isinstance(raw, Refusal) else raw
            said = self._guard.scrub(
                failure.message.replace(key, "[key]") if len(key) > 5 else failure.message
            )
            row.outcome, row.error = failure.code, f"{target.name}: {said}"
            row.cost = price if failure.cause == "timeout" else 0
            row.final = is_last[0] and (is_last[1] or not _is_fault_of_key(failure))
            raise Failure(failure.cause, row.error, code=failure.code) from raw
        finally:
            row.duration_ms, row.asked_cost = (time.perf_counter() - began) * 1000, row.cost
            try:
                await self._meter.record_row(context, row, reservation)
            finally:  # afterwards, when the row's labels have been scrubbed
                if sent:
                    self._inspector.submit(row, sent, False)

    async def _reserve(
        self, context: RequestContext, target: SearchTarget, price: int | None
    ) -> Reservation | None:
        """A cap in tokens is charged for the results, or it would put no limit on searches."""
        if (key := context.key) is None or not key.capped:
            return None
        if price is None and key.max_usd is not None:
            advice = "Use a `search.service` that has one, or set its `search.price`."
            raise Refusal(
                "PRICE_UNKNOWN", f"This key is capped in dollars, and the price is unknown. {advice}"
            )
        output = 0 if key.max_tokens is None and key.key_group is None else MOST_TOKENS
        rates = None if price is None else (price, 0)  # as one token's price
        return await self._store.budgets.reserve(key, 1, output, rates)


def _holds_secret(query: str, read: list[Message], sieve: Sieve) -> bool:
    """Whether the query has a value that would have been masked in these messages."""
    parts = [part for message in read for part in message.parts]
    parts += [inner for part in parts if type(part) is ToolResult for inner in part.parts]
    texts = [part.text for part in parts if type(part) is Text]
    found = sieve.sift([("", texts)], None).items[0].replacements
    # A password that is also a word, such as `postgres`, would bar every search about that word.
    return any(each.value in query and not each.value.isalpha() for each in found)


def _is_fault_of_key(failure: Failure) -> bool:
    return failure.code in _KEY_FAULTS


def _within(pages: list[Page], most_tokens: int) -> tuple[list[Page], int]:
    """The first pages that fit, at least one, and the tokens to charge for them."""
    used = 1
    for number, page in enumerate(pages):
        size = tokens.in_text(page.title + page.url + page.snippet)
        if number and used + size > most_tokens:
            return pages[:number], min(used, most_tokens)
        used += size
    return pages, min(used, most_tokens)


def _row(context: RequestContext, target: SearchTarget) -> LedgerRow:
    return LedgerRow(
        request_id=context.id,
        attempt=context.attempts,
        at=time.time(),
        dialect=context.request.dialect,
        asked_model=context.asked,
        provider=target.name,
        model=SEARCH_MODEL,
        key=context.key_id,
        project=context.project,
        conversation=context.conversation,
        kind="side",
        reason="a web search",
        outcome=ORPHANED,
        cost=0,
    )
