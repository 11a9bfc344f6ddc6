"""A reply or a failure, on its way to the client."""

import asyncio
import math
import time
from contextlib import suppress
from typing import cast

from aiohttp.http import StreamWriter
from aiohttp.web import StreamResponse

from waystation.client_profiles import ANY_CLIENT, ClientProfile
from waystation.conversation.failure import Failure, FailureCause
from waystation.conversation.reply import Event
from waystation.conversation.request import DialectName
from waystation.dialects.table import DIALECTS
from waystation.dialects.writer import ReplyWriter
from waystation.router.upstream.response import NETWORK_CODES
from waystation.server.http import HttpRequest, Response, json_response

LONGEST_RETRY_AFTER = 60  # Claude Code gives up on a longer one
UNREAD_KEEP_ALIVES = 30  # a client that reads nothing for so many is dropped, to free its provider call
MOST_UNREAD = 64 << 10  # bytes, past which asyncio has a writer wait
_STATUSES: dict[FailureCause, int] = {
    "auth": 401,
    "billing": 402,
    "forbidden": 403,
    "unknown_model": 404,
    "not_found": 404,
    "stalled": 408,
    "too_large": 413,
    "rate": 429,
    "server": 502,
    "empty": 502,
    "overloaded": 503,
    "unavailable": 503,
    "timeout": 504,
}
_STREAM_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache",
    "x-accel-buffering": "no",
}


def failure_response(failure: Failure, dialect: DialectName, client: ClientProfile = ANY_CLIENT) -> Response:
    status = 400 if client.stops_only_at_400 and not failure.retryable else _STATUSES.get(failure.cause, 400)
    if failure.code in NETWORK_CODES and not client.stops_only_at_400:
        status = 502  # after a 403 or a 404, clients hide the message and blame the login or the model
    if status == 503 and failure.cause == "overloaded" and dialect == "messages":
        status = 529
    headers = {"x-should-retry": "true" if failure.retryable else "false"}
    if failure.retryable and (failure.retry_after or failure.cause == "rate"):
        headers["retry-after"] = str(min(math.ceil(failure.retry_after or 2), LONGEST_RETRY_AFTER))
    return json_response(DIALECTS[dialect].error_body(failure), status, headers)


class _EventStream(StreamResponse):
    _send_headers_immediately = False  # they go in one write with the first event


class ClientStream:
    """The status line waits for the first content, so that an early failure is still an HTTP error.

    A long silence opens the stream anyway, to keep the client from giving up.
    """

    def __init__(self, request: HttpRequest, writer: ReplyWriter, keep_alive: float, request_id: str) -> None:
        self._request = request
        self._writer = writer
        self._out = cast(StreamWriter, request.raw.writer)
        self._transport = request.raw.transport
        self._response = _EventStream(headers={**_STREAM_HEADERS, "x-request-id": request_id})
        if not request.keeps_connection:
            self._response.force_close()
        self._written_at = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(keep_alive, self._keep_alive, keep_alive)

    @property
    def opened(self) -> bool:
        return self._request.streaming

    @property
    def unread(self) -> bool:
        """Whether the client has yet to take something that was written."""
        transport = self._request.raw.transport
        return bool(transport and transport.get_write_buffer_size())

    def send(self, events: list[Event]) -> bool:
        """Returns whether there is room for more."""
        return self._write(self._writer.stream(events))

    async def drain(self) -> None:
        with suppress(ConnectionError):
            await self._out.drain()
        if not self._transport or self._transport.is_closing():
            raise asyncio.CancelledError  # the client has hung up

    async def end(self, events: list[Event]) -> StreamResponse:
        with suppress(ConnectionError):
            self._request.streaming = True
            await self._response.prepare(self._request.raw)
            await self._response.write_eof(self._writer.stream(events))
        return self._response

    def stop_keeping_alive(self) -> None:
        self._timer.cancel()
        del self._timer  # it leads back here, and that cycle would hold the whole exchange

    def _write(self, data: bytes) -> bool:
        """It is called outside any task, as the provider's bytes arrive, so it cannot await aiohttp."""
        self._written_at = time.monotonic()
        try:
            if not self._request.streaming:
                self._request.streaming = True
                next(self._response.prepare(self._request.raw).__await__(), None)  # neither of these waits
                next(self._out.write(data, drain=False).__await__(), None)
            elif data and self._out.chunked:
                self._out._write_chunked_payload(data)
            else:
                self._out._write(data)
        except ConnectionError:
            return False
        return self._transport is not None and self._transport.get_write_buffer_size() <= MOST_UNREAD

    def _keep_alive(self, interval: float) -> None:
        idle = time.monotonic() - self._written_at
        if idle >= interval and not self.unread:
            self._write(self._writer.keep_alive())
        elif idle >= interval * UNREAD_KEEP_ALIVES and self._transport:
            self._transport.abort()
        delay = interval - idle if idle < interval else interval
        self._timer = asyncio.get_running_loop().call_later(delay, self._keep_alive, interval)
