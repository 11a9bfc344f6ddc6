"""A response's body, handed over in the very call in which it arrives.

aiohttp wakes a task for each token of a stream, and keeps accounts of every HTTP chunk. Those two cost more
than all that the gateway does with the token. It has no public way around them, so this file reaches into its
`StreamReader`, and pyproject.toml allows one minor version of it. It still parses and decompresses.
"""

import asyncio
import time
from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any

from waystation.net.client import aiohttp

# Is given what has arrived, or nothing at the end. Returns whether it wants more.
Take = Callable[[bytes], bool]

FIRST_SLICE = 2048  # bytes of a burst that are passed on before the rest is parsed, for the first token
LARGEST_AT_ONCE = 64 << 10  # bytes of one read. More waits for the task, so that others get their turn first


class _Unchunked(aiohttp.StreamReader):
    """It does not note where the HTTP chunks end, and leaves the waking of its reader to `Tap`."""

    __slots__ = ()
    # The quickest call that does nothing.
    begin_http_chunk_receiving = end_http_chunk_receiving = tuple  # type: ignore[assignment]

    def feed_data(self, data: bytes, size: int = 0) -> bool:
        if data:
            self._buffer.append(data)
        self._size += len(data)
        if self._size > self._high_water:
            self._protocol.pause_reading()
        return False


class Tap:
    """Sits on a connection for as long as that lives, and passes each read on to the body that waits."""

    def __init__(self, protocol: Any) -> None:
        self.body: Body | None = None
        self.has_body = False  # the response that is under way has begun
        self._rest = b""
        self._protocol = protocol
        self._parse = protocol.data_received
        protocol.tap, protocol.data_received = self, self._data_received
        if protocol.transport:
            protocol.transport.set_protocol(protocol)  # uvloop looks the method up only then

    @staticmethod
    def of(connection: aiohttp.connector.Connection) -> "Tap | None":
        return getattr(connection.protocol, "tap", None)

    def _data_received(self, data: bytes) -> None:
        if self._rest:
            data, self._rest = self._rest + data, b""
        elif len(data) > FIRST_SLICE and not self.has_body:
            data, self._rest = data[:FIRST_SLICE], data[FIRST_SLICE:]
            self._parse(data)
            self._protocol._loop.call_soon(self._parse_rest)  # after the task that the head has woken
            return
        self._parse(data)
        if not (body := self.body) or body.waiter.done():
            return
        body.heard_at = time.monotonic()
        content, protocol = body.content, self._protocol
        if len(data) > LARGEST_AT_ONCE or protocol._reading_paused or protocol._exception:
            body.waiter.set_result(True)
        elif buffer := content._buffer:
            data, content._size = b"".join(buffer), 0
            buffer.clear()
            try:
                if not body.context.run(body.take, data):
                    body.waiter.set_result(False)
            except Exception as error:
                body.waiter.set_result(error)

    def _parse_rest(self) -> None:
        if self._rest:
            self._data_received(b"")


class Body:
    waiter: asyncio.Future[Any]  # its result says whether `take` wants more, or is what that raised
    take: Take
    context: Context  # the waiting task's, since a connection has that of the request that opened it

    def __init__(self, response: aiohttp.ClientResponse, timeout: float) -> None:
        self.content: Any = response.content
        self.heard_at = 0.0
        self._tap = response.connection and Tap.of(response.connection)
        self._timeout = timeout
        if self._tap and not self.content.is_eof():
            self._tap.has_body = True
            self.content.__class__, self.content._http_chunk_splits = _Unchunked, None

    async def follow(self, take: Take) -> BaseException | None:
        """Feed `take` until it has had enough or the body has ended. Returns the network's error, if any.

        That comes only after all that arrived before it. Silence for the timeout is a TimeoutError.
        """
        content = self.content
        while not content.at_eof():
            if buffer := content._buffer:
                data, content._size = b"".join(buffer), 0
                buffer.clear()
                if content._protocol._reading_paused and not content.is_eof():
                    content._protocol.resume_reading()
                if not take(data):
                    return None
                if buffer:  # there was more to decompress
                    await asyncio.sleep(0)
            elif error := content.exception() or content._protocol.exception():
                return error  # type: ignore[no-any-return]
            elif isinstance(more := await self._wait(take), Exception):
                raise more
            elif more is False:
                return None
        take(b"")
        return None

    async def _wait(self, take: Take) -> object:
        assert self._tap
        loop = asyncio.get_running_loop()
        self.take, self.context, self.heard_at = take, copy_context(), time.monotonic()
        self.waiter = self.content._eof_waiter = loop.create_future()  # so the end or an error wakes it too
        self._timer = loop.call_later(self._timeout, self._check_silence)
        self._tap.body = self
        try:
            return await self.waiter
        except Exception:
            return True  # the reader has the error too
        finally:
            if self._tap.body is self:  # else the connection has gone on to another request
                self._tap.body = None
            self.content._eof_waiter = None
            self._timer.cancel()
            del self.take, self.context

    def _check_silence(self) -> None:
        if (left := self.heard_at + self._timeout - time.monotonic()) > 0:
            self._timer = asyncio.get_running_loop().call_later(left, self._check_silence)
        else:
            self.content.set_exception(TimeoutError())
