"""A request's way from a client to an answer: choose, try, and try again."""

import asyncio
import itertools
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from waystation.client_setup import ASSUMED_WINDOW
from waystation.config.config import Config
from waystation.config.routes import Route, Target
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event, Finish
from waystation.conversation.request import DialectName, Text, ToolResult, text_of
from waystation.conversation.search import Query, Searched
from waystation.conversation.usage import Usage
from waystation.dialects.search import query_in, search_reply
from waystation.dialects.table import PROTOCOLS
from waystation.errors import Refusal
from waystation.guard.guard import Guard
from waystation.router import overflow, vision, wording
from waystation.router.attempt import Attempt
from waystation.router.cache import Cached, ReplyCache
from waystation.router.context import RequestContext
from waystation.router.fit import adaptations
from waystation.router.fit.adaptations import Adaptation
from waystation.router.metering.inspection import Inspector
from waystation.router.metering.meter import Meter, row_of
from waystation.router.metering.trace import Trace
from waystation.router.reasoning import ReasoningMemory
from waystation.router.refusals import Refusals
from waystation.router.reported import Reported
from waystation.router.routing import choice
from waystation.router.routing.balances import Balances
from waystation.router.routing.conversations import Conversation, Conversations
from waystation.router.routing.health import Health
from waystation.router.routing.plan import Plan
from waystation.router.search.searcher import NO_SERVICE, Searcher, SearchPlan, plan_search
from waystation.router.upstream.client import Upstream
from waystation.router.upstream.relay import Recipient
from waystation.store.audit.chain import CONCERNING
from waystation.store.ledger.row import LedgerRow
from waystation.store.store import Store

MOST_ADAPTATIONS = 4  # within one request
LONG_REQUEST = 16_000  # bytes. No window matters to shorter ones, so their provider is not asked for it


class Observer(Protocol):
    """Follows each attempt of a request, and of those that describe its images."""

    def admit(self, attempt: Attempt) -> None:
        """Before it is sent. Raises Refusal to stop it."""

    def record(self, attempt: Attempt, row: LedgerRow) -> None: ...


class Router:
    def __init__(self, config: Config, store: Store, guard: Guard) -> None:
        self.upstream = Upstream()
        self.trace = Trace(guard)
        self.refusals = Refusals(store, guard)
        self.health = Health()
        self.balances = Balances(self.upstream, self.health)
        self._store = store
        self._guard = guard
        self.inspector = Inspector(store, guard)
        self._meter = Meter(store, guard, self.trace)
        self._searcher = Searcher(store, guard, self._meter, self.inspector)
        self._conversations = Conversations()
        self._reasoning = ReasoningMemory()
        self._descriptions = vision.Descriptions()
        self._turns: defaultdict[Hashable, Iterator[int]] = defaultdict(itertools.count)
        self.configure(config)

    def configure(self, config: Config) -> None:
        """Requests that are under way finish on the targets that they began with."""
        self._config = config
        self._cache = ReplyCache(config.settings.cache)
        self._adaptations: dict[str, list[Adaptation]] = {}  # the lossless ones, by target
        self.health.configure(config.providers)
        # A key that may not use a model which the router chose for it can still use the user's own.
        self._describers_health = Health()
        self.balances.config = config
        self.reported = Reported(config, self.upstream)
        self.upstream.configure(config.providers.values())
        snapshots = config.settings.logging.snapshots
        self.trace.snapshots = Path(snapshots) if snapshots else None

    async def close(self) -> None:
        self.reported.close()
        self.balances.close()
        await self._meter.close()
        await self.inspector.close()
        self.trace.flush()

    async def answer(self, context: RequestContext, recipient: Recipient | None = None) -> list[Event]:
        """Returns the reply, less what `recipient` was given as it came. Raises Failure."""
        dialect = context.request.dialect
        CONCERNING.set((context.id, context.key_id))
        self._keep_default(context)
        try:
            if self._guard.checks_tool_results:
                await self._guard.check_tool_results(_tool_results(context), context.request.memo)
            if context.only_searches and (query := query_in(context.request)):
                plan = self._plan_search(context, dialect)
                searched = await self._searcher.search(context, plan.targets, query)
                if plan.targets and not (searched.error and plan.then_hosted):
                    return search_reply(searched)
            self._reasoning.complete(context.key_id, context.request)
            conversation = self._conversations.of(context)
            route, reason = self._route(context, conversation, self._conversations.chosen(context))
            if not route:
                self._refuse_search(context)
                if query := query_in(context.request):
                    return search_reply(Searched(query.text, error=NO_SERVICE))
                return [Text(NO_SERVICE), Finish("stop", Usage())]
            return await self._follow(context, conversation, route, reason, recipient)
        except Failure as failure:
            if failure.cause == "overflow" and (full := _window_full(context, conversation, route)):
                return [full]
            raise
        except Refusal as refusal:
            self.refusals.record(dialect, refused := wording.from_refusal(refusal), context)
            raise refused from refusal
        except Exception as error:
            if not context.attempts:
                self.refusals.record(dialect, wording.unexpected(error), context)
            raise

    async def search(self, context: RequestContext, queries: list[Query]) -> list[Searched]:
        """Searches that no model is asked for. Raises Refusal if the request's model has no route."""
        self._keep_default(context)
        targets = self._plan_search(context, None).targets
        if queries and not targets:
            self._refuse_search(context)
        contexts = [context.another() for _ in queries]
        return await asyncio.gather(*map(self._searcher.search, contexts, itertools.repeat(targets), queries))

    def _keep_default(self, context: RequestContext) -> None:
        present = self._config.settings.default_model or ""
        context.default_model = self._conversations.default_model(context, present)

    def _plan_search(self, context: RequestContext, dialect: DialectName | None) -> SearchPlan:
        config = self._config
        route = choice.choose_route(config, context, Conversation(), self._conversations.chosen(context))[0]
        profile = config.profile_for(context.project) if context.project else None
        key = context.key
        plan = plan_search(config, choice.for_key(route, key), profile, dialect)
        allowed = [target for target in plan.targets if not key or key.allows_provider(target.name)]
        return plan._replace(targets=allowed)

    def _refuse_search(self, context: RequestContext) -> None:
        refusal = Refusal("NO_WEB_SEARCH", "This route has no web search. Set `search.service`.")
        self.refusals.record(context.request.dialect, wording.from_refusal(refusal), context)

    async def explain(self, context: RequestContext) -> tuple[Attempt, list[Target], str]:
        """The first attempt, ready but not sent; the fallback order; and the reason."""
        conversation = Conversation()
        route, reason = self._route(context, conversation, Conversations().chosen(context))
        if not route:
            raise Refusal("NO_WEB_SEARCH", NO_SERVICE)
        candidates = choice.candidates(route, context, conversation)
        target, key = min(candidates, key=lambda candidate: self.health.wait(*candidate) > 0)
        attempt = Attempt(context, conversation, self._adapted(target, conversation, []), key)
        await attempt.prepare(self._guard, {})
        return attempt, list(dict.fromkeys(target for target, _ in candidates)), reason

    async def answer_at(
        self, target: Target, context: RequestContext, reason: str, recipient: Recipient, observer: Observer
    ) -> list[Event]:
        """As `answer`, but from this very target: no rule applies, and there is no fallback."""
        return await self._follow(context, Conversation(turn=0), ((target,),), reason, recipient, observer)

    async def describers(self, context: RequestContext | None, target: Target) -> tuple[Route, Health]:
        """The models that describe images for this target, and the cooldowns that they go by."""
        config = self._config
        route = config.resolve(spec) if (spec := config.settings.vision_model) else ()
        if route := choice.side_route(config, context, route) if context else route:
            return route, self.health
        health = self._describers_health
        if source := config.sources.get(target.provider.name):
            route = vision.describers(source, target)
            if not route and (listed := await self.reported.models(source.provider)):
                route = vision.describers(source, target, listed)
        keys = target.provider.keys or ("",)
        return tuple(step for step in route if not all(health.wait(step[0], key) for key in keys)), health

    def _route(self, context: RequestContext, conversation: Conversation, chosen: str) -> tuple[Route, str]:
        route, reason = choice.choose_route(self._config, context, conversation, chosen)
        if context.only_searches:
            route = choice.search_route(self._config, context, route, stay=bool(chosen))
            reason += "; needs web search"
        return self.reported.applied_to(route), reason

    async def _follow(
        self,
        context: RequestContext,
        conversation: Conversation,
        route: Route,
        reason: str,
        recipient: Recipient | None,
        observer: Observer | None = None,
        health: Health | None = None,
    ) -> list[Event]:
        route, health = choice.for_key(route, context.key), health or self.health
        reported = self.reported  # a reload may replace it meanwhile
        cache, cache_key = self._cache, self._cache.key_of(context, reason)
        if cache_key and (cached := cache.get(cache_key)):
            return await self._replay(context, cached, reason)
        if conversation.turn is None:
            conversation.turn = self._next_turn(context, route)
        plan = Plan(choice.candidates(route, context, conversation), health, self._config.settings.retry)
        reason += plan.skipped
        untried: defaultdict[str, list[Adaptation]] = defaultdict(list)  # by target, until it answers
        adapted = 0
        while True:
            target = await reported.ask(plan.target) if plan.target.provider.local_server else plan.target
            new = untried[target.name]
            attempt = Attempt(context, conversation, self._adapted(target, conversation, new), plan.key)
            number = context.attempts = context.attempts + 1
            reservation, outcome, error = None, "cancelled", ""
            delay: float | None = None
            try:
                described = await self._prepare(attempt, observer)
                overflow.check_fits(attempt)
                reservation = await self._meter.reserve(attempt)
                if reservation and reservation.max_output != attempt.max_tokens:
                    attempt.max_tokens = reservation.max_output
                    await attempt.prepare(self._guard, described)
                if observer:
                    observer.admit(attempt)
                await self._meter.begin(attempt, number, reason, reservation)
                events = await attempt.run(self.upstream.client(plan.target.provider), recipient)
                overflow.check_uncut(attempt)
            except Refusal as refusal:
                failure = wording.from_refusal(refusal)
                outcome, error = refusal.code, refusal.message
                # A refusal of this target leaves the others. Any other is of the request.
                delay = plan.after(failure) if failure.cause == "forbidden" else None
                if delay is None:
                    raise failure from refusal
            except Failure as raw:
                failure = wording.from_provider(raw, attempt, self._guard.scrub(raw.message))
                outcome, error = failure.code, failure.message
                if attempt.called:
                    health.note_error(target, failure)
                if failure.cause in ("billing", "rate") and health is self.health:
                    self.balances.refused(target.provider, attempt.key, failure)
                if attempt.delivered:
                    health.stream_broke(target, attempt.key, failure)
                    raise failure from raw
                again = adapted < MOST_ADAPTATIONS and self._adapt(attempt, raw, new)
                adapted += again
                if (delay := 0 if again else plan.after(failure)) is None:
                    raise plan.failure from raw
            except Exception as unexpected:
                failure = wording.unexpected(unexpected)
                outcome, error = failure.code, failure.message
                raise
            else:
                outcome = "ok"
                health.succeeded(target, attempt.key)
                self._answered(attempt, new)
                if context.size > LONG_REQUEST:
                    reported.ask_later(target)
                corrected = context.corrections or attempt.restoring.corrections
                if cache_key and _is_complete(events[-1]) and not corrected:
                    cache.put(cache_key, attempt.target, [*attempt.mender.sent[:-1], events[-1]])
                if not attempt.restoring.ask_again(
                    attempt.mender.sent, recipient if attempt.delivered else None
                ):
                    return events
                delay = 0
            finally:
                row = row_of(attempt, number, reason, outcome, error, final=delay is None)
                if observer:
                    observer.record(attempt, row)
                try:
                    await self._meter.record(attempt, row, reservation)
                finally:  # afterwards, when the row's labels have been scrubbed
                    if attempt.called:
                        masked, layout = attempt.masked, PROTOCOLS[attempt.target.provider.protocol].layout
                        self.inspector.submit(row, masked.body, bool(context.media), masked.items, layout)
            await asyncio.sleep(delay)

    async def _prepare(self, attempt: Attempt, observer: Observer | None = None) -> Mapping[str, str]:
        context, target = attempt.context, attempt.target
        self._store.compliance.check("provider", target.provider.name, target.provider.region, "model")
        if choice.outgrows(context, target, overflow.CERTAIN_OVERFLOW):
            raise Failure("overflow", "The request was not sent, as it is far over the `context_window`.")
        described = {} if vision.sees(target) else await self._describe(context, target, observer)
        await attempt.prepare(self._guard, described)
        if target.provider.name in self._config.settings.gates.exempt_providers:
            self._searcher.shown_unmasked(context)
        if self.trace.wants_bodies:
            attempt.received = []
        return described

    async def _describe(
        self, context: RequestContext, target: Target, observer: Observer | None
    ) -> Mapping[str, str]:
        if not any(media.kind == "image" for media in context.media):
            return {}
        if context.asked == vision.ASKED_AS:
            raise Failure("forbidden", "It cannot describe an image, as it reads none.", code=vision.BLIND)
        route, health = await self.describers(context, target)

        async def ask(side: RequestContext) -> list[Event]:
            if not choice.usable_by(route, context.key):
                raise Failure("unavailable", "No model can describe an image.")
            return await self._follow(
                side, Conversation(), route, "describes an image", None, observer, health
            )

        return await self._descriptions.of(context, ask)

    async def _replay(self, context: RequestContext, cached: Cached, reason: str) -> list[Event]:
        attempt = Attempt(context, Conversation(), cached.target, "")
        await self._prepare(attempt)  # the gates still run, and they know which values to put back
        await self._meter.record(attempt, row_of(attempt, 1, reason, "cached"), None)
        events = attempt.restoring.feed(cached.reply)
        if isinstance(last := events[-1], Failure):
            raise last
        return events

    def _next_turn(self, context: RequestContext, route: Route) -> int:
        if self._config.settings.store.url:  # replicas share no counter, and must agree
            return zlib.crc32(context.conversation.encode())
        # Routes that begin with the same target must not take each other's turns.
        return next(self._turns[tuple([(target.name, target.weight) for target in route[0]])])

    def _answered(self, attempt: Attempt, new: list[Adaptation]) -> None:
        for adaptation in new:
            # Two conversations with no name may open alike, so theirs last for the one request.
            if adaptation.lossless or attempt.context.named:
                kept = self._adaptations if adaptation.lossless else attempt.conversation.adaptations
                if adaptation not in (known := kept.setdefault(attempt.target.name, [])):
                    known.append(adaptation)
        self._reasoning.remember(attempt.context.key_id, attempt.mender.sent)
        conversation, usage = attempt.conversation, attempt.usage
        conversation.sent, conversation.told_full = attempt.prefix, False
        conversation.window = attempt.target.model.context_window
        conversation.counted = None if usage.estimated else usage.input

    def _adapted(self, target: Target, conversation: Conversation, new: list[Adaptation]) -> Target:
        if not (self._adaptations or conversation.adaptations or new):
            return target
        known = (*self._adaptations.get(target.name, ()), *conversation.adaptations.get(target.name, ()))
        return replace(target, model=adaptations.adapted(target.model, (*known, *new)))

    def _adapt(self, attempt: Attempt, failure: Failure, new: list[Adaptation]) -> bool:
        """Whether the refusal showed how to ask this target in a way that it may accept."""
        if failure.cause not in ("invalid", "unknown_model", "overflow") or not attempt.refused:
            return False
        said, request = failure.message, attempt.context.request
        if adaptations.refuses_reasoning_state(said) and self._reasoning.disown(request):
            return True
        find = (
            adaptations.adaptation_to_overflow if failure.cause == "overflow" else adaptations.adaptation_to
        )
        if adaptation := find(said, attempt.target.model, attempt.body):
            new.append(adaptation)
        return adaptation is not None


def _window_full(context: RequestContext, conversation: Conversation, route: Route) -> Finish | None:
    """In place of an overflow error: an unfinished turn that filled the window, which makes it compact."""
    has_history = any(message.role == "assistant" for message in context.request.messages)
    compacts = (
        context.client.compacts_by_usage
        and context.request.stream
        and context.kind in ("main", "subagent")
        and has_history
    )
    if not compacts or conversation.told_full:
        return None
    conversation.told_full = True  # once, so that a client that does not compact cannot loop
    windows = [target.model.context_window or ASSUMED_WINDOW for step in route for target in step]
    return Finish("length", Usage(max(context.tokens, *windows), estimated=True))


def _is_complete(last: Event) -> bool:
    return isinstance(last, Finish) and last.reason not in ("length", "filter")


def _tool_results(context: RequestContext) -> list[str]:
    messages = (message for message in context.request.messages if message.role == "tool")
    return [text_of(part.parts) for message in messages for part in message.parts if type(part) is ToolResult]
