"""The connections that are kept open to one provider, and what to do when they have gone dead.

They die together, when a laptop sleeps or changes its network. So the first sign of a dead one discards
them all, and the next request dials afresh.
"""

import asyncio
import errno
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar

from yarl import URL

from waystation.conversation.failure import Failure
from waystation.net.body import Tap
from waystation.net.client import NETWORK_ERRORS, aiohttp, diagnose, open_session
from waystation.router.upstream.response import ProviderResponse, broken, network_failure

CONNECT_SECONDS = 15
LARGEST_WRITE = 1 << 20  # a longer body is written in pieces, between which other clients are served
# A connection that breaks this soon after it was reused was most likely dead already.
STALE_SECONDS = 2.0
SLEEP_SECONDS = 5.0  # the wall clock's gain on the monotonic one that shows that the machine has slept

_closing: set[asyncio.Task[None]] = set()


class _Sending:
    """One try at sending a request. aiohttp tells it when there is a connection to send on."""

    def __init__(self, on_sent: Callable[[], None], timeout: float) -> None:
        self.began: float | None = None
        self.reused = False
        self.deadline = asyncio.timeout(None)
        self._on_sent = on_sent
        self._timeout = timeout

    def connected(self, reused: bool) -> None:
        self.began, self.reused = time.monotonic(), reused
        # It covers the sending too, since a frozen server never takes the body.
        self.deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
        # aiohttp connects twice for a GET that it retries. A new connection keeps this object in its context,
        # and must not keep the request's body alive through the callback.
        on_sent, self._on_sent = self._on_sent, lambda: None
        on_sent()

    @property
    def unanswered(self) -> bool:
        """Whether it went on a reused connection that has been silent since, and so may be dead."""
        return bool(self.began and self.reused and time.monotonic() - self.began > STALE_SECONDS)

    def met_dead_connection(self, error: Exception) -> bool:
        if not (self.began and self.reused and isinstance(error, aiohttp.ClientConnectionError)):
            return False
        if getattr(error, "errno", None) == errno.ETIMEDOUT:  # TCP gave up on the other side
            return True
        return not isinstance(error, TimeoutError) and time.monotonic() - self.began < STALE_SECONDS


async def _in_pieces(body: bytes) -> AsyncIterator[bytes]:
    for start in range(0, len(body), LARGEST_WRITE):
        yield body[start : start + LARGEST_WRITE]
        await asyncio.sleep(0)


_SENDING: ContextVar[_Sending] = ContextVar("sending")


class _Request(aiohttp.ClientRequest):
    """aiohttp's tracing would tell of the connection too, but costs a tenth of a small request."""

    async def send(self, conn: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        tap = Tap.of(conn)
        (tap or Tap(conn.protocol)).has_body = False
        _SENDING.get().connected(reused=bool(tap))
        return await super().send(conn)


class _Session:
    """It closes once it has been discarded and its last call has ended."""

    def __init__(self, url: URL, proxy: str | None, timeout: float) -> None:
        limits = aiohttp.ClientTimeout(connect=min(CONNECT_SECONDS, timeout))
        self.http = open_session(url, proxy, timeout=limits, request_class=_Request)
        self.clock_gap = time.time() - time.monotonic()
        self._users = 1  # the pool itself is the first

    def acquire(self) -> "_Session":
        self._users += 1
        return self

    def release(self) -> None:
        self._users -= 1
        if not self._users:
            task = asyncio.create_task(self.http.close())
            _closing.add(task)
            task.add_done_callback(_closing.discard)


class Pool:
    def __init__(self, url: URL, proxy: str | None, timeout: float) -> None:
        self._url = url
        self._proxy = proxy
        self._timeout = timeout
        self._session: _Session | None = None

    @asynccontextmanager
    async def request(
        self,
        url: URL,
        body: bytes | None,
        headers: Mapping[str, str],
        on_sent: Callable[[], None],
        resend: bool = True,
    ) -> AsyncIterator[ProviderResponse]:
        """Raises Failure. Leaving with an error closes the connection, which stops the provider.

        With `resend`, a request that meets a dead connection goes again at once on a new one.
        """
        session, raw = await self._send(url, body, headers, on_sent, resend)
        response = ProviderResponse(raw, self._timeout)
        try:
            yield response
        except BaseException:
            raw.close()
            raise
        else:
            if not raw.content.is_eof():
                # The body may end just after a stream's last event, and then the connection is kept.
                asyncio.get_running_loop().call_later(1, raw.close)
        finally:
            if response.broke and session is self._session:
                self.discard()
            session.release()

    def discard(self) -> None:
        """Use none of the open connections again. Calls under way go on."""
        session, self._session = self._session, None
        if session:
            session.release()

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.http.close()
        await asyncio.gather(*_closing)

    async def _send(
        self,
        url: URL,
        body: bytes | None,
        headers: Mapping[str, str],
        on_sent: Callable[[], None],
        resend: bool,
    ) -> tuple[_Session, aiohttp.ClientResponse]:
        if body:  # without it, a body in pieces would be sent chunked, which some servers refuse
            headers = {**headers, "content-length": str(len(body))}
        while True:
            session, sending = self._current().acquire(), _Sending(on_sent, self._timeout)
            token = _SENDING.set(sending)
            try:
                async with sending.deadline:
                    # A redirect would take the key to a host that nobody configured.
                    return session, await session.http.request(
                        "GET" if body is None else "POST",
                        url,
                        data=_in_pieces(body) if body and len(body) > LARGEST_WRITE else body,
                        headers=headers,
                        allow_redirects=False,
                    )
            except NETWORK_ERRORS as error:
                session.release()
                if session is self._session:
                    self.discard()
                if not (resend and sending.met_dead_connection(error)):
                    raise self._failure(error, sending) from error
            except BaseException:
                session.release()
                if sending.unanswered and session is self._session:
                    self.discard()  # a client that gave up will ask again
                raise
            finally:
                _SENDING.reset(token)

    def _current(self) -> _Session:
        # Idle connections expire by the monotonic clock, which stands still while the machine sleeps.
        if self._session and time.time() - time.monotonic() > self._session.clock_gap + SLEEP_SECONDS:
            self.discard()
        if self._session is None:
            self._session = _Session(self._url, self._proxy, self._timeout)
        return self._session

    def _failure(self, error: Exception, sending: _Sending) -> Failure:
        if sending.began:
            return broken(error, self._timeout)
        problem = diagnose(error, self._proxy)
        if problem.retryable:
            return Failure("server", f"It cannot be reached. {problem.message}")
        return network_failure("unreachable", f"It cannot be reached. {problem.message}")
