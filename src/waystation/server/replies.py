"""A reply or a failure, on its way to the client."""

import asyncio
import math
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

from aiohttp import web

from waystation.conversation.failure import Failure, FailureCause
from waystation.conversation.reply import Event
from waystation.conversation.request import DialectName
from waystation.dialects.table import DIALECTS
from waystation.dialects.writer import ReplyWriter
from waystation.server.http import json_response

LONGEST_RETRY_AFTER = 60  # Claude Code gives up on a longer one
UNREAD_KEEP_ALIVES = 30  # a client that reads nothing for so many is dropped, to free its provider call
_STATUSES: dict[FailureCause, int] = {
    "auth": 401,
    "billing": 402,
    "forbidden": 403,
    "unknown_model": 404,
    "not_found": 404,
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


def failure_response(failure: Failure, dialect: DialectName, for_codex: bool = False) -> web.Response:
    # Codex reads no `x-should-retry`, and repeats a request after any status but this one.
    status = 400 if for_codex and not failure.passing else _STATUSES.get(failure.cause, 400)
    if status == 503 and failure.cause == "overloaded" and dialect == "messages":
        status = 529
    headers = {"x-should-retry": "true" if failure.passing else "false"}
    if failure.passing and (failure.retry_after or failure.cause == "rate"):
        headers["retry-after"] = str(min(math.ceil(failure.retry_after or 2), LONGEST_RETRY_AFTER))
    return json_response(DIALECTS[dialect].error_body(failure), status, headers)


class ClientStream:
    """The status line waits for the first content, so that an early failure is still an HTTP error.

    A long silence opens the stream anyway, to keep the client from giving up.
    """

    def __init__(
        self, request: web.BaseRequest, writer: ReplyWriter, keep_alive: float, request_id: str
    ) -> None:
        self._request = request
        self._writer = writer
        self._response = web.StreamResponse(headers={**_STREAM_HEADERS, "x-request-id": request_id})
        self._body: Any = None  # its writer, once the headers are out
        self._written_at = time.monotonic()
        self._keeper = asyncio.create_task(self._keep_alive(keep_alive))

    @property
    def opened(self) -> bool:
        return self._response.prepared

    def send(self, events: list[Event]) -> Awaitable[None]:
        """Waits while the client is slow, and so the provider is made to wait as well."""
        return self._write(self._writer.stream(events))

    async def end(self, events: list[Event]) -> web.StreamResponse:
        with suppress(ConnectionError):
            await self._response.prepare(self._request)
            await self._response.write_eof(self._writer.stream(events))
        return self._response

    def stop_keeping_alive(self) -> None:
        self._keeper.cancel()
        del self._keeper  # its traceback leads back here, and that cycle would hold the whole exchange

    async def _write(self, data: bytes) -> None:
        self._written_at = time.monotonic()
        try:
            if self._body is None:
                self._body = await self._response.prepare(self._request)
            await self._body.write(data)
        except ConnectionError:
            raise asyncio.CancelledError from None  # the client hung up, which is no fault of the provider's

    async def _keep_alive(self, every: float) -> None:
        while True:
            idle, transport = time.monotonic() - self._written_at, self._request.transport
            if idle < every:
                await asyncio.sleep(every - idle)
            elif not transport or not transport.get_write_buffer_size():
                await self._write(self._writer.keep_alive())
            elif idle < every * UNREAD_KEEP_ALIVES:
                await asyncio.sleep(every)
            else:
                return transport.abort()
