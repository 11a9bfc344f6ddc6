"""HTTP to providers. The client library's errors stop here."""

import asyncio
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from waystation import __version__
from waystation.config.routes import Provider
from waystation.conversation.failure import Failure
from waystation.dialects.reader import provider_failure
from waystation.dialects.table import DIALECTS

CONNECT_SECONDS = 15
MAX_REPLY_BYTES = 64 << 20
NETWORK_ERRORS = (aiohttp.ClientError, OSError)
# A provider of the client's own dialect gets these. The client's credentials never go anywhere.
_FORWARDED = ("anthropic-beta", "anthropic-version", "openai-beta")


class _Address(NamedTuple):
    url: URL
    headers: CIMultiDict[str]
    timeout: aiohttp.ClientTimeout


class Queue:
    """A provider's `max_concurrency`. Requests get their turn in the order that they came."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self.active = 0
        self.waiting = 0
        self._slots = asyncio.Semaphore(limit) if limit else None

    async def __aenter__(self) -> None:
        if self._slots:
            self.waiting += 1
            try:
                await self._slots.acquire()
            finally:
                self.waiting -= 1
        self.active += 1

    async def __aexit__(self, *_: object) -> None:
        self.active -= 1
        if self._slots:
            self._slots.release()


class Upstream:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=50, ttl_dns_cache=60),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._addresses: dict[tuple[Provider, str], _Address] = {}
        self._queues: dict[str, Queue] = {}

    async def close(self) -> None:
        await self._session.close()

    def forget_settings(self) -> None:
        self._addresses.clear()

    def queue(self, provider: Provider) -> Queue:
        queue = self._queues.get(provider.name)
        if queue is None or queue.limit != provider.max_concurrency:
            queue = self._queues[provider.name] = Queue(provider.max_concurrency)
        return queue

    async def post(
        self, provider: Provider, key: str, body: bytes, client_headers: Mapping[str, str] | None
    ) -> aiohttp.ClientResponse:
        """The response, once its status says that an answer follows."""
        address = self._addresses.get((provider, key))
        if address is None:
            address = self._addresses[provider, key] = _address(provider, key)
        url, headers, timeout = address
        if client_headers is not None and (forwarded := _forwarded(client_headers)):
            headers = headers.copy()
            headers.update(forwarded)
        # A redirect would take the key to a host that nobody configured.
        response = await self._session.post(
            url, data=body, headers=headers, timeout=timeout, proxy=provider.proxy, allow_redirects=False
        )
        if response.status < 300:
            return response
        async with response:
            if response.status < 400:
                raise Failure("unknown_model", f"HTTP {response.status}, a redirect. Correct its `base_url`.")
            raise provider_failure(response.status, await read_all(response), _retry_after(response.headers))


async def read_all(response: aiohttp.ClientResponse) -> bytes:
    pieces, size = [], 0
    while not response.content.at_eof():
        pieces.append(await response.content.readany())
        size += len(pieces[-1])
        if size > MAX_REPLY_BYTES:
            raise Failure("server", "The reply is over 64 MB.")
    return b"".join(pieces)


def network_failure(error: Exception, provider: Provider) -> Failure:
    if isinstance(error, aiohttp.SocketTimeoutError):
        return Failure("timeout", f"It was silent for {provider.timeout:g} s, which is its `timeout`.")
    if isinstance(error, aiohttp.ClientConnectorError | TimeoutError):
        return Failure("server", f"It cannot be reached ({error}). Check its `base_url` and `proxy`.")
    return Failure("server", f"The connection broke before the answer ended ({type(error).__name__}).")


def credentials(provider: Provider, key: str) -> tuple[dict[str, str], dict[str, str]]:
    """The headers and the query parameters that every request to a provider carries."""
    headers = {"user-agent": f"waystation/{__version__}"}
    if provider.protocol == "messages":
        headers["anthropic-version"] = "2023-06-01"
    place, _, name = provider.auth.partition(":")
    if key and place != "query":
        headers |= {name: key} if name else {"authorization": f"Bearer {key}"}
    headers |= {field.lower(): value for field, value in provider.headers.items()}
    return headers, {name: key} if key and place == "query" else {}


def endpoint(provider: Provider) -> URL:
    base = URL(provider.base_url)
    path = base.path.rstrip("/")
    if provider.protocol == "messages":
        path = path.removesuffix("/v1")
    return base.with_path(path + DIALECTS[provider.protocol].path, keep_query=True)


def _address(provider: Provider, key: str) -> _Address:
    headers, query = credentials(provider, key)
    timeout = aiohttp.ClientTimeout(
        sock_connect=min(CONNECT_SECONDS, provider.timeout), sock_read=provider.timeout
    )
    return _Address(
        endpoint(provider).update_query(query),
        CIMultiDict(headers | {"content-type": "application/json"}),
        timeout,
    )


def _forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    kept = {name: headers[name] for name in _FORWARDED if name in headers}
    if betas := kept.pop("anthropic-beta", None):
        # That one says the request is under a subscription login, and it never is.
        kept["anthropic-beta"] = ",".join(beta for beta in betas.split(",") if "oauth" not in beta)
    return {name: value for name, value in kept.items() if value and value.isascii()}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        else:
            seconds = (
                float(value)
                if value[:1].isdigit()
                else parsedate_to_datetime(value).timestamp() - time.time()
            )
    except ValueError:
        return None
    return min(seconds, 86_400) if seconds > 0 else None
