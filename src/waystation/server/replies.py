"""A reply or a failure, on its way to the client."""

import asyncio
import math
import time
from collections.abc import Awaitable

from waystation.conversation.failure import Failure, FailureCause
from waystation.conversation.reply import Event
from waystation.conversation.request import DialectName
from waystation.dialects.table import DIALECTS
from waystation.dialects.writer import ReplyWriter
from waystation.server.http import Request, Response, json_response

LONGEST_RETRY_AFTER = 60  # Claude Code gives up on a longer one
UNREAD_KEEP_ALIVES = 30  # a client that reads nothing for so many is dropped, to free its provider call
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
_UNBUFFERED = {"cache-control": "no-cache", "x-accel-buffering": "no"}


def failure_response(failure: Failure, dialect: DialectName, for_codex: bool = False) -> Response:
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

    def __init__(self, request: Request, writer: ReplyWriter, keep_alive: float, request_id: str) -> None:
        self._request = request
        self._connection = request.connection
        self._writer = writer
        self._response = Response(b"", "text/event-stream", 200, {**_UNBUFFERED, "x-request-id": request_id})
        self._every = keep_alive
        self._written_at = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(keep_alive, self._keep_alive)

    @property
    def opened(self) -> bool:
        return self._connection.streaming

    def send(self, events: list[Event]) -> Awaitable[None] | None:
        self._written_at = time.monotonic()
        self._connection.stream(self._request, self._response, self._writer.stream(events))
        return self._connection.drained

    def end(self, events: list[Event]) -> None:
        self._connection.stream(self._request, self._response, self._writer.stream(events), last=True)

    def stop_keeping_alive(self) -> None:
        self._timer.cancel()

    def _keep_alive(self) -> None:
        idle, wait, transport = time.monotonic() - self._written_at, self._every, self._connection.transport
        if idle < self._every:
            wait -= idle
        elif not transport.get_write_buffer_size():
            self._written_at = time.monotonic()
            self._connection.stream(self._request, self._response, self._writer.keep_alive())
        elif idle >= self._every * UNREAD_KEEP_ALIVES:
            transport.abort()
        self._timer = asyncio.get_running_loop().call_later(wait, self._keep_alive)
