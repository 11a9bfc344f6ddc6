"""One attempt at one target: fit, mask, send, read, mend, restore."""

import math
import time
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from waystation.config.routes import Target
from waystation.conversation import tokens
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event, Finish
from waystation.conversation.usage import Usage
from waystation.dialects.billing import as_asked
from waystation.dialects.table import PROTOCOLS
from waystation.dialects.wire import without
from waystation.guard.guard import Guard
from waystation.router.context import RequestContext
from waystation.router.fit.request import fit
from waystation.router.mend.reply import Mender
from waystation.router.restoring import Restoring
from waystation.router.routing.conversations import (
    Conversation,
    Prefix,
    prefix_of,
    rewords_last,
    why_cache_misses,
)
from waystation.router.upstream.client import ProviderClient, endpoint
from waystation.router.upstream.relay import Recipient, Relay, has_content
from waystation.router.upstream.response import NETWORK_CODES, ProviderResponse
from waystation.slices import in_slices

# Given any system text, a model this small may answer in prose and call no tool. So the note about
# placeholders is not made its only one.
TINY_WINDOW = 8192
# Fields by which some server generates more than the output limit that was reserved.
OTHER_LIMITS = (
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens"),
    *("n_predict", "n", "n_cmpl", "best_of"),
)
LEAST_ROOM = 1024
TEMPLATE_TOKENS = 64  # what a provider's chat template adds


class Attempt:
    def __init__(self, context: RequestContext, conversation: Conversation, target: Target, key: str) -> None:
        self.context = context
        self.conversation = conversation
        self.target = target
        self.key = key
        self.at = time.time()
        self.began = time.perf_counter()
        self.notes: list[str] = []
        self.masked_types: tuple[str, ...] = ()
        self.masked_ids: tuple[str, ...] = ()
        self._before = conversation.sent
        self._prefix: Prefix | None = None
        self.first_token: float | None = None
        self.delivered = False  # once content has reached the client, there is no falling back
        self.called = False  # the provider was called, or at least dialled
        self.streamed = False  # it answered with a stream
        self.billable = False
        self.refused = False  # it was sent, and no status has said that an answer follows
        self.received: list[bytes] | None = None  # kept only for a snapshot
        self.max_tokens = self._output_limit()
        self._forwarded: dict[str, str] = {}
        self._final_usage: Usage | None = None
        self._same = context.request.dialect == target.provider.protocol
        self._reader = PROTOCOLS[target.provider.protocol].reader(self.notes, self._same)

    async def prepare(self, guard: Guard, described: Mapping[str, str]) -> None:
        """Make the exact bytes to send."""
        request, provider = self.context.request, self.target.provider
        self.notes.clear()
        if request.max_tokens and self.max_tokens and self.max_tokens < request.max_tokens:
            self.notes.append(f"lowered the output limit to {self.max_tokens}")
        is_tiny = (self.target.model.context_window or math.inf) <= TINY_WINDOW
        spared = is_tiny and not any(message.role == "system" for message in request.messages)
        told = request.tools and not self.context.only_searches and not spared
        note = guard.note_for(provider.name) if told else ""
        fitting = partial(fit, request, self.target, self.max_tokens, described, self.notes, note)
        self.body, tools = await in_slices(fitting, self.context.size)
        if request.unmapped and self.context.key and self.context.key.capped:
            self._drop_other_limits()
        if self._same:  # the client chose these, and only a provider of its own dialect gets them
            headers = PROTOCOLS[provider.protocol].forwarded(self.context.headers, provider.headers)
            self._forwarded = {name: guard.label(value) for name, value in headers.items()}
            if request.unmapped:
                self.body = {guard.label(name): value for name, value in self.body.items()}
        layout = PROTOCOLS[provider.protocol].layout
        conversation = f"{self.context.key_id}/{self.context.conversation}"
        self.masked = await guard.mask(
            self.body, provider.name, layout, conversation, request.messages, request.memo
        )
        self.masked_ids = self.masked.ids
        self.masked_types = self.masked.types
        self.mender = Mender(request, self.target, tools, self.notes)
        self.restoring = Restoring(self.masked, self.context, self.notes)
        self._prefix = None

    @property
    def prefix(self) -> Prefix:
        """Made when it is first needed, which is mostly after the first token."""
        if self._prefix is None:
            self._prefix = prefix_of(self.target, self.key, self.body, self.masked, self.context.request)
        return self._prefix

    @property
    def extends(self) -> bool:
        """Whether it only adds to the conversation's last request."""
        return bool(self._before and not why_cache_misses(self._before, self.prefix))

    @property
    def cache_miss(self) -> str:
        change = why_cache_misses(self._before, self.prefix) if self._before and self.called else ""
        return "" if change and self._before and rewords_last(self._before, self.prefix) else change

    async def run(self, client: ProviderClient, recipient: Recipient | None) -> list[Event]:
        """Deliver all but the reply's last events, and return those. Raises Failure."""
        self._recipient, self.called = recipient, True
        url = endpoint(self.target.provider, self.target.model_id, self.context.request.stream)
        # The provider may yet have billed what a dead connection took. A cap needs a reservation for each.
        resend = not (self.context.key and self.context.key.capped)
        try:
            events = await client.call(
                self.key, url, self.masked.body, self._forwarded, self._on_sent, self._read, resend
            )
        except Failure as failure:
            events = [failure]
        if isinstance(last := events[-1], Failure):
            begun = bool(self.first_token or self._reader.usage or self._reader.open_arguments())
            # A request that was sent may be billed, unless the provider declined it or never got it.
            self.billable &= begun or not (last.reported or last.code in NETWORK_CODES)
            if recipient and self.context.request.stream and has_content(events):
                self.delivered = True
                recipient.send(events[:-1])
            raise last
        assert isinstance(last, Finish)
        last.usage = self._final_usage = self._usage(finished=True)
        return events

    @property
    def usage(self) -> Usage:
        return self._final_usage or self._usage(finished=False)

    def _usage(self, finished: bool) -> Usage:
        """The provider's count, with an estimate in place of whatever it has not told."""
        told = self._reader.usage
        if not self.billable:
            return Usage()
        told = as_asked(told or Usage(), self.body)
        if told.input and (finished or self._reader.over) and (told.output or not self.first_token):
            return told
        output = max(told.output, self.mender.output_tokens() + tokens.in_text(self._reader.open_arguments()))
        return replace(told, input=told.input or self.context.tokens, output=output, estimated=True)

    def _on_sent(self) -> None:
        if self.billable:
            self.notes.append("sent it again, as the first connection was dead")
        self.billable = self.refused = True

    async def _read(self, response: ProviderResponse) -> list[Event]:
        self.refused = False
        content_type = response.content_type
        if "event-stream" not in content_type and ("json" in content_type or not self.context.request.stream):
            body = await response.read_all()
            return self._pass_on(self._reader.whole(body), body)
        self.streamed = True
        relay = Relay(response, self._reader, self._pass_on, self._recipient)
        try:
            return await relay.run()
        finally:
            self.delivered = relay.delivered

    def _pass_on(self, events: list[Event], data: bytes) -> list[Event]:
        if self.received is not None:
            self.received.append(data)
        if not events:
            return events
        if self.first_token is None and type(events[0]) is not Failure:
            self.first_token = time.perf_counter() if self._reader.over or has_content(events) else None
        return self.restoring.feed(self.mender.feed(events))

    def _drop_other_limits(self) -> None:
        unmapped = self.context.request.unmapped if self._same else ()
        if dropped := [name for name in OTHER_LIMITS if name in unmapped and name in self.body]:
            self.body = without(self.body, dropped)
            self.notes.append("dropped what could pass the key's cap: " + ", ".join(dropped))

    def _output_limit(self) -> int | None:
        model = self.target.model
        limit = self.context.request.max_tokens or model.max_tokens
        if limit is None:
            return None
        limit = min(limit, model.max_output or limit)
        if model.context_window and self.context.size + limit > model.context_window:
            # A tenth more, since the estimate can be low and some providers count both against the window.
            used = self.context.tokens * 11 // 10 + TEMPLATE_TOKENS
            limit = min(limit, max(model.context_window - used, LEAST_ROOM))
        return limit
