"""The daemon's state, and where a request would go."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict
from urllib.parse import quote

from waystation import __version__
from waystation.conversation.request import DialectName
from waystation.errors import Refusal
from waystation.operations.operation import OnStation
from waystation.store import moments

if TYPE_CHECKING:
    from waystation.config.routes import Provider, Target
    from waystation.station import Station


class DaemonView(TypedDict):
    version: str
    pid: int
    url: str
    config: str | None
    configProblem: str | None  # why the file as it stands is not in force


class DaemonStatus(OnStation[DaemonView]):
    """Say which daemon this is."""

    operation = "router.status"

    async def run(self, station: "Station") -> DaemonView:
        config = str(station.config.path) if station.config.path else None
        return {
            "version": __version__,
            "pid": os.getpid(),
            "url": station.url,
            "config": config,
            "configProblem": station.watcher.problem if station.watcher else None,
        }


class StopDaemon(OnStation[dict[str, bool]]):
    """Stop, once the requests under way have finished."""

    operation = "router.stop"

    async def run(self, station: "Station") -> dict[str, bool]:
        station.stopping.set()
        return {"stopping": True}


class CooldownView(TypedDict):
    model: str
    key: int  # its place in the pool
    cause: str
    seconds: int
    resetsAt: str | None  # for a plan that is used up


class ProviderErrorView(TypedDict):
    time: str
    model: str
    cause: str
    message: str


class ProviderView(TypedDict):
    name: str
    protocol: str
    state: Literal["untried", "working", "failing"]  # by its last call since the daemon started
    lastCallAt: str | None
    lastError: ProviderErrorView | None  # while it is failing
    models: list[str]
    keys: int
    active: int
    waiting: int
    maxConcurrency: int | None
    requestsPerMinute: int | None
    resting: list[CooldownView]


class ListProviders(OnStation[list[ProviderView]]):
    """How each provider's last call went, its queue, and what is on cooldown."""

    operation = "router.providers"

    async def run(self, station: "Station") -> list[ProviderView]:
        routes = station.config.served(spare=True).values()
        targets = list(
            {target.name: target for route in routes for step in route for target in step}.values()
        )
        return [_health(station, provider, targets) for provider in station.config.providers.values()]


class Explanation(TypedDict):
    dialect: DialectName
    askedModel: str
    provider: str
    model: str
    protocol: str
    url: str
    reason: str
    fallbacks: Sequence[str]
    cooldowns: Sequence[CooldownView]  # of the route's models, which are passed over meanwhile
    estimatedTokens: int
    masked: Sequence[str]
    notes: Sequence[str]
    body: dict[str, Any]


class ExplainRequest(OnStation[Explanation]):
    """Where a request would go, why, and the exact body. Nothing is sent."""

    operation = "router.explain"

    body: dict[str, Any]
    dialect: DialectName | None = None
    headers: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    project: str = ""

    async def run(self, station: "Station") -> Explanation:
        from waystation.conversation.failure import Failure
        from waystation.dialects.table import DIALECTS, dialect_of
        from waystation.dialects.wire import decode, encode
        from waystation.router.context import RequestContext
        from waystation.router.upstream.client import endpoint

        dialect = self.dialect or dialect_of(self.body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        headers["x-waystation-project"] = quote(self.project)
        try:
            request = DIALECTS[dialect].read_request(self.body)
            context = RequestContext(request, headers, len(encode(self.body)), None)
            attempt, order, reason = await station.router.explain(context)
        except Failure as failure:
            raise Refusal("INVALID_REQUEST", f"As a {dialect} request: {failure.message}") from failure
        target = attempt.target
        return {
            "dialect": dialect,
            "askedModel": context.asked,
            "provider": target.provider.name,
            "model": target.model_id,
            "protocol": target.provider.protocol,
            "url": str(endpoint(target.provider, target.model_id).with_query(None).with_user(None)),
            "reason": reason,
            "fallbacks": [other.name for other in order if other.name != target.name],
            "cooldowns": [cooldown for each in order for cooldown in _cooldowns(station, each)],
            "estimatedTokens": context.tokens,
            "masked": attempt.masked_types,
            "notes": attempt.notes,
            "body": decode(attempt.masked.body),
        }


def _cooldowns(station: "Station", target: "Target") -> list[CooldownView]:
    health = station.router.health
    return [
        {
            "model": target.model_id,
            "key": number,
            "cause": cooldown.cause,
            "seconds": round(wait),
            "resetsAt": moments.show(cooldown.resets_at) if cooldown.resets_at else None,
        }
        for number, key in enumerate(target.provider.keys or ("",), 1)
        if (wait := health.wait(target, key)) and (cooldown := health.cooldown_of(target, key))
    ]


def _health(station: "Station", provider: "Provider", targets: list["Target"]) -> ProviderView:
    health, queue = station.router.health, station.router.upstream.queue(provider)
    own = [target for target in targets if target.provider.name == provider.name]
    last = health.last_calls.get(provider.name)
    error: ProviderErrorView | None = None
    if last and last.cause:
        error = {
            "time": moments.show(last.at),
            "model": last.model_id,
            "cause": last.cause,
            "message": last.error,
        }
    return {
        "name": provider.name,
        "protocol": provider.protocol,
        "state": "failing" if error else "working" if last else "untried",
        "lastCallAt": moments.show(last.at) if last else None,
        "lastError": error,
        "models": [target.model_id for target in own],
        "keys": len(provider.keys),
        "active": queue.active,
        "waiting": queue.waiting,
        "maxConcurrency": queue.limit,
        "requestsPerMinute": queue.rate.limit,
        "resting": [cooldown for target in own for cooldown in _cooldowns(station, target)],
    }
