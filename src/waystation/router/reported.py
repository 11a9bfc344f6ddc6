"""What providers say of their own models: which ones they have, and with what window.

A local server loads a model with a window of its own choosing, and may cut a longer prompt without an error,
so it is asked before a request goes to it. A hosted provider refuses a long prompt by itself. It is asked
when a launcher needs the window, and otherwise in the background, once it has answered a long request.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from yarl import URL

from waystation.catalog.model_list import Listed, models_in
from waystation.config.addresses import LOOPBACK
from waystation.config.config import Config
from waystation.config.routes import Provider, Route, Target
from waystation.conversation.failure import Failure
from waystation.dialects.table import PROTOCOLS
from waystation.dialects.wire import decode, encode
from waystation.errors import Refusal
from waystation.lru import Lru
from waystation.router.upstream.client import Upstream

# Seconds for which an answer holds. A local server is often restarted with another window.
LOCAL_SECONDS = 5
HOSTED_SECONDS = 3600
LIST_TIMEOUT = 3
MOST_ANSWERS = 256  # a client can choose the model's name
LARGE_PAGE = 100_000  # bytes that are parsed off the event loop

Models = dict[str, Listed]  # by id


class _Answer(NamedTuple):
    task: "asyncio.Task[Models | None]"  # None from a server that cannot be reached
    asked_at: float


class Reported:
    def __init__(self, config: Config, upstream: Upstream) -> None:
        self._config = config
        self._upstream = upstream
        self._answers: Lru[str, _Answer] = Lru(MOST_ANSWERS)
        self._windows: Lru[str, int] = Lru(MOST_ANSWERS)  # by target
        self._asking: set[asyncio.Task[object]] = set()

    def close(self) -> None:
        for task in self._asking:
            task.cancel()

    def applied(self, target: Target) -> Target:
        """With the window that was last reported. One in the settings wins, unless it could not hold."""
        if (window := self._windows.get(target.name)) is None:
            return target
        if target.window_is_stated and (stated := target.model.context_window):
            window = min(window, stated) if target.provider.local_server else stated
        return replace(target, model=replace(target.model, context_window=window))

    def applied_to(self, route: Route) -> Route:
        return tuple([tuple(map(self.applied, step)) for step in route])

    async def ask(self, target: Target) -> Target:
        """The target, after asking its provider if that is due. Raises Refusal for an absent server."""
        provider, model_id = target.provider, target.model_id
        listed = await self.models(provider)
        if listed is None and target.provider.name not in self._config.sources:
            message = f"Nothing answers for {target.name} at {target.provider.base_url}. Start that server."
            raise Refusal("UNKNOWN_MODEL", message)
        if listed is not None and provider.local_server and (paths := provider.local_server.window_paths):
            listed = await self._cached(
                target.name, provider, lambda: self._loaded(provider, model_id, *paths)
            )
        return self._as_listed(target, listed)

    async def look(self, target: Target) -> None:
        """Note the window that a local server reports as it is, without having it load the model."""
        provider = target.provider
        if server := provider.local_server:
            if paths := server.window_paths:
                ask = partial(self._get, provider, _at_root(provider, paths[1]), LIST_TIMEOUT)
                self._as_listed(target, await self._cached(f"{provider.name} loaded", provider, ask))
            else:
                self._as_listed(target, await self.models(provider))

    def _as_listed(self, target: Target, listed: Models | None) -> Target:
        model_id, server, listed = target.model_id, target.provider.local_server, listed or {}
        if server and not server.window_paths and len(listed) == 1:  # it serves that model under any name
            model_id = next(iter(listed))
        if entry := listed.get(model_id) or listed.get(f"{model_id}:latest"):
            if entry.window:
                self._windows.put(target.name, entry.window)
            if server and entry.is_loaded and URL(target.provider.base_url).host in LOOPBACK:
                target = replace(target, runs_here=True)
        return self.applied(target)

    def ask_later(self, target: Target) -> None:
        provider = target.provider
        answer = self._answers.get(f"{target.name} later")
        if _is_stale(answer, provider) and not (provider.local_server or target.window_is_stated):

            async def ask() -> None:
                await self.ask(target)

            self._start(f"{target.name} later", ask)

    async def models(self, provider: Provider) -> Models | None:
        """Empty if the provider has no list, and None if it cannot be reached."""
        url = PROTOCOLS[provider.protocol].models_url(provider.base_url)
        return await self._cached(provider.name, provider, lambda: self._get(provider, url, LIST_TIMEOUT))

    async def _cached(
        self, name: str, provider: Provider, ask: Callable[[], Awaitable[Models | None]]
    ) -> Models | None:
        """Requests share one question, and one that hangs up does not cancel it for the others."""
        answer = self._answers.get(name)
        if answer is None or _is_stale(answer, provider):
            answer = self._start(name, ask)
        return await asyncio.shield(answer.task)

    def _start(self, name: str, ask: Callable[[], Awaitable[Models | None]]) -> _Answer:
        answer = _Answer(asyncio.ensure_future(ask()), time.monotonic())
        self._answers.put(name, answer)
        self._asking.add(answer.task)
        answer.task.add_done_callback(self._asking.discard)
        return answer

    async def _loaded(self, provider: Provider, model_id: str, load: str, loaded: str) -> Models | None:
        """The window is settled only as the model loads, which the request would wait for in any case."""
        await self._get(provider, _at_root(provider, load), provider.timeout, encode({"model": model_id}))
        return await self._get(provider, _at_root(provider, loaded), LIST_TIMEOUT)

    async def _get(
        self, provider: Provider, url: URL, timeout: float, body: bytes | None = None
    ) -> Models | None:
        client, key = self._upstream.client(provider), next(iter(provider.keys), "")
        try:
            async with asyncio.timeout(timeout), client.request(key, url, body) as response:
                data = await response.read_all()
        except TimeoutError:
            return {}
        except Failure:
            return None
        return await asyncio.to_thread(_parsed, data) if len(data) > LARGE_PAGE else _parsed(data)


def _at_root(provider: Provider, path: str) -> URL:
    base = URL(provider.base_url)
    return base.with_path(base.path.rstrip("/").removesuffix("/v1") + path)


def _is_stale(answer: _Answer | None, provider: Provider) -> bool:
    if answer is None or not answer.task.done():
        return answer is None
    if provider.local_server and not answer.task.cancelled() and answer.task.result() is None:
        return True  # it may have been started since
    return time.monotonic() - answer.asked_at > (LOCAL_SECONDS if provider.local_server else HOSTED_SECONDS)


def _parsed(data: bytes) -> Models:
    with suppress(ValueError, RecursionError):
        return models_in(decode(data))
    return {}
