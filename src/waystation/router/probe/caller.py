"""A probe's calls to one model: what they may cost, what they did cost, and what had to change."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict, replace

from waystation.config.routes import Target
from waystation.conversation import tokens
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event, Finish, joined
from waystation.conversation.request import Message, Part, Reasoning, Request, Text, Tool, ToolCall, text_of
from waystation.errors import Refusal
from waystation.router.attempt import Attempt
from waystation.router.context import RequestContext
from waystation.router.router import Router
from waystation.store.ledger.row import LedgerRow

# Tokens for all of one model's calls together, retries included. The cost limit is their price.
MOST_INPUT = 24_000
MOST_OUTPUT = 8_000
OUTPUT_PER_CALL = 2_048  # room to think first
HOSTED_SECONDS, LOCAL_SECONDS = 180, 600  # for one request, with its retries
_NOT_SAVED = ("context_window", "price")  # a server reports the one anew, and the catalog the other


def cost_limit(targets: Iterable[Target], at: float) -> int | None:
    """In nano-dollars, were the dearest of these models to get every token. None if a price is unknown."""
    limits = [0]
    for target in targets:
        if target.model.price:
            per_input, per_output = target.model.price.ceiling(at, most_input=MOST_INPUT)
            limits.append(per_input * MOST_INPUT + per_output * MOST_OUTPUT)
        elif not target.provider.local_server:
            return None
    return max(limits)


@dataclass
class Exchange:
    """One answered request."""

    asked: list[Message]
    parts: list[Part]
    cut_short: bool
    attempt: Attempt
    row: LedgerRow

    @property
    def text(self) -> str:
        return text_of(self.parts, "")

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if type(part) is ToolCall]


class _Collected(list[Event]):
    def send(self, events: list[Event]) -> bool:
        self.extend(events)
        return True

    async def drain(self) -> None:
        pass


class Caller:
    def __init__(self, router: Router, target: Target) -> None:
        self.target = target  # with every change that its answers have called for
        self.rows: list[LedgerRow] = []
        self.describer: str | None = None  # the model that described an image for it
        self._router = router
        self._as_configured = target
        self._conversation = f"probe-{secrets.token_hex(4)}"
        self._last: Attempt | None = None

    @property
    def changed_settings(self) -> dict[str, Any]:
        before, after = asdict(self._as_configured.model), asdict(self.target.model)
        return {name: now for name, now in after.items() if now != before[name] and name not in _NOT_SAVED}

    def change(self, **settings: Any) -> None:
        self.target = replace(self.target, model=replace(self.target.model, **settings))

    async def ask(self, messages: list[Message], tools: Sequence[Tool] = (), think: bool = False) -> Exchange:
        """Raises Failure."""
        model, is_local = self.target.model, self.target.provider.local_server is not None
        request = Request(
            dialect="chat",
            model=self.target.name,
            messages=list(messages),
            stream=True,
            tools=list(tools),
            max_tokens=min(OUTPUT_PER_CALL, model.max_tokens or OUTPUT_PER_CALL),
            temperature=0 if is_local else None,  # small models vary a lot, and many hosted ones refuse it
            thinking=think if model.thinking else None,
            effort="low" if think and model.thinking else None,
        )
        context = RequestContext(request, {}, 4 * tokens.in_request(request), None)
        context.kind, context.conversation = "side", self._conversation
        events = _Collected()
        seconds = LOCAL_SECONDS if is_local else HOSTED_SECONDS
        try:
            async with asyncio.timeout(seconds):
                events.extend(await self._router.answer_at(self.target, context, "a probe", events, self))
        except TimeoutError:
            raise Failure("timeout", f"No whole answer came in {seconds} s.") from None
        except Refusal as refusal:
            raise Failure("forbidden", refusal.message, code=refusal.code) from refusal
        finish = events[-1]
        assert self._last and isinstance(finish, Finish)
        self.target = self._last.target
        parts: list[Part] = [e for e in joined(events) if isinstance(e, Text | Reasoning | ToolCall)]
        return Exchange(messages, parts, finish.reason == "length", self._last, self.rows[-1])

    def admit(self, attempt: Attempt) -> None:
        # The probe sends plain English, for which twice the estimate is a wide margin.
        inputs = 2 * attempt.context.tokens + sum(row.usage.input for row in self.rows)
        outputs = (attempt.max_tokens or 0) + sum(row.usage.output for row in self.rows)
        if inputs > MOST_INPUT or outputs > MOST_OUTPUT:
            raise Refusal("PROBE_LIMIT", "Not tried, as the call could have passed the probe's cost limit.")

    def record(self, attempt: Attempt, row: LedgerRow) -> None:
        self._last = attempt
        self.rows.append(row)
        if row.outcome == "ok" and attempt.target.name != self.target.name:
            self.describer = attempt.target.name
