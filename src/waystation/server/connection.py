"""One client's HTTP/1.1 connection. httptools does the parsing.

A server framework costs a third of a small request, and half of each chunk of a stream.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import cast
from urllib.parse import unquote

import httptools

from waystation.conversation.failure import Failure
from waystation.dialects.wire import invalid
from waystation.server.http import Request, Response, head_of

# It gives None for a response that it has streamed itself.
Application = Callable[[Request], Awaitable[Response | None]]

MOST_REPEATS = 100
MAX_HEAD_BYTES = 512 << 10  # agents put paths and JSON in their headers
MAX_BODY_BYTES = 64 << 20
MAX_HELD_BYTES = 1 << 30  # of all the large bodies that are being served
# In ticks, which are `server.keep_alive` apart.
STALLED_TICKS = 6
IDLE_TICKS = 360  # long, since a request that meets a closing connection fails


class Connections:
    """All that are open."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.open: set[Connection] = set()
        self.held = 0

    def accept(self) -> "Connection":
        return Connection(self)

    @property
    def flushed(self) -> bool:
        return not any(connection.transport.get_write_buffer_size() for connection in self.open)

    async def time_out(self, tick: Callable[[], float]) -> None:
        while True:
            await asyncio.sleep(tick())
            for connection in list(self.open):
                connection.tick()

    async def close(self) -> None:
        tasks = [connection.task for connection in self.open]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Connection(asyncio.Protocol):
    """Answers requests in turn. A hang-up cancels the handler, whatever it is waiting for."""

    transport: asyncio.Transport

    def __init__(self, connections: Connections) -> None:
        self.drained: asyncio.Future[None] | None = None  # there while the client is slow to read
        self.streaming = False  # the head of the current response is out
        self._all = connections
        self._loop = asyncio.get_running_loop()
        self._requests: deque[Request] = deque()  # the first is being answered
        self._arriving: Request | None = None  # its head is here, and its body is not
        self._target = b""
        self._headers: dict[str, str] = {}
        self._received = self._held = self._ticks = 0
        self._pieces: list[bytes] = []
        self.on_body = self._pieces.append  # the parser calls it for each chunk without entering Python
        self._parser: httptools.HttpRequestParser | None = httptools.HttpRequestParser(self)
        self._waiter: asyncio.Future[None] | None = None

    async def body_of(self, request: Request) -> bytes:
        if request.body is None and request.headers.get("expect", "").lower() == "100-continue":
            self._write(b"HTTP/1.1 100 Continue\r\n\r\n")
        while request.body is None:
            if request.problem:
                raise request.problem
            await self._change()
        body, request.body = request.body, b""  # a long answer need not keep it
        return body

    def hold(self, size: int) -> None:
        """Count a large body's bytes towards the memory of all, until it is answered."""
        self._held += size
        self._all.held += size
        if self._all.held > MAX_HELD_BYTES:
            raise Failure("unavailable", "Requests of over 1 GB in all are being served.", retry_after=2)

    def stream(self, request: Request, response: Response, data: bytes, last: bool = False) -> None:
        """Send the next part of a body of unknown length."""
        if request.reads_chunks and data:
            data = b"%x\r\n%b\r\n" % (len(data), data)
        if not self.streaming:
            self.streaming = True
            request.keep_alive &= request.reads_chunks
            framing = "transfer-encoding: chunked\r\n" if request.reads_chunks else ""
            data = head_of(response, request.keep_alive, framing) + data
        self._write(data + b"0\r\n\r\n" if last and request.reads_chunks else data)

    def tick(self) -> None:
        self._ticks += 1
        if self._ticks <= STALLED_TICKS:
            return
        if self._arriving and len(self._requests) == 1:
            self._refuse(Failure("stalled", "The rest of the request did not come. Send it again."))
        elif not self._requests and (self._received or not self._parser or self._ticks > IDLE_TICKS):
            self.transport.abort()

    async def _serve(self) -> None:
        requests = self._requests
        try:
            while True:
                while not requests:
                    await self._change()
                request = requests[0]
                response = await self._all.application(request)
                request.keep_alive &= request.body is not None
                if response:
                    head = head_of(response, request.keep_alive, f"content-length: {len(response.body)}\r\n")
                    self._write(head if request.method == "HEAD" else head + response.body)
                self._all.held -= self._held
                self.streaming, self._held, self._ticks = False, 0, 0
                if not request.keep_alive:
                    return self._end(request)
                requests.popleft()
                del request, response  # or an idle connection would hold them
                if requests:
                    await (self.drained or asyncio.sleep(0))
                    self.transport.resume_reading()
        except BaseException:
            self.transport.abort()
            raise

    def _end(self, request: Request) -> None:
        self._stop_parsing()
        self._requests.clear()
        if request.body is None:
            # Closing on a client that is still sending would reset the connection, and lose the answer.
            self.transport.resume_reading()
        else:
            self.transport.close()

    def _write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)

    def _change(self) -> asyncio.Future[None]:
        self._waiter = self._loop.create_future()
        return self._waiter

    def _wake(self) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter is not None and not waiter.done():
            waiter.set_result(None)

    def _refuse(self, problem: Failure) -> None:
        if self._arriving:
            self._arriving.problem = problem
        else:
            self._requests.append(Request(self, problem=problem))
        self._stop_parsing()
        self._wake()

    def _stop_parsing(self) -> None:
        self._parser = self._arriving = None
        self._pieces.clear()

    def _feed(self, parser: httptools.HttpRequestParser, data: bytes) -> None:
        try:
            parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            # Java's client and curl offer HTTP/2 so, and the parser then skips the body.
            request = self._requests.pop()
            if request.method == "CONNECT" or not request.headers.pop("upgrade", None):
                raise invalid("This is not a proxy. Give the client its address as the base URL.") from None
            if len(self._requests) > MOST_REPEATS:
                raise invalid("Too many requests offer another protocol. Wait for their answers.") from None
            fields = "".join([f"{name}: {value}\r\n" for name, value in request.headers.items()])
            head = f"{request.method} ".encode() + self._target + f" HTTP/1.1\r\n{fields}\r\n".encode()
            self._parser = httptools.HttpRequestParser(self)
            self._feed(self._parser, head + data[upgrade.args[0] :])
        except httptools.HttpParserError as error:
            if isinstance(error.__context__, Failure):
                raise error.__context__ from None
            raise invalid(f"The request is not valid HTTP/1.1 ({error}). Check the URL's scheme.") from None

    # What asyncio and the parser call.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.remote: str = (transport.get_extra_info("peername") or ("",))[0]
        self._all.open.add(self)
        self.task = self._loop.create_task(self._serve())

    def connection_lost(self, exc: Exception | None) -> None:
        self._all.open.discard(self)
        self._all.held -= self._held
        self._held = 0
        self._stop_parsing()
        self._requests.clear()
        self.task.cancel()
        del self.task  # its traceback leads back here, and that cycle would hold the whole exchange

    def data_received(self, data: bytes) -> None:
        if self._parser is None:
            return
        self._received += len(data)
        try:
            self._feed(self._parser, data)
            if self._arriving:
                self._ticks = 0
                if self._received > MAX_BODY_BYTES + MAX_HEAD_BYTES:
                    raise body_too_large()
                self.hold(len(data))
            elif self._received > MAX_HEAD_BYTES:
                raise invalid("The headers are over 512 KB. Send fewer or shorter ones.")
        except Failure as problem:
            self._refuse(problem)
        if len(self._requests) > 1:
            self.transport.pause_reading()
        self._wake()

    def pause_writing(self) -> None:
        self.drained = self._loop.create_future()

    def resume_writing(self) -> None:
        drained, self.drained = self.drained, None
        if drained is not None and not drained.done():
            drained.set_result(None)

    def on_message_begin(self) -> None:
        self._target, self._headers, self._ticks = b"", {}, 0

    def on_url(self, piece: bytes) -> None:
        self._target += piece

    def on_header(self, raw_name: bytes, raw_value: bytes) -> None:
        name, value = raw_name.decode().lower(), raw_value.rstrip().decode("utf-8", "replace")
        if name in self._headers:  # as Anthropic's Go client sends its betas
            value = f"{self._headers[name]},{value}"
            if value.count(",") > MOST_REPEATS:
                raise invalid(f"A header that is repeated holds at most {MOST_REPEATS} values.")
        self._headers[name] = value

    def on_headers_complete(self) -> None:
        parser, headers = self._parser, self._headers
        assert parser
        self._headers = {}  # a trailer must not pass for a header
        path, _, query = self._target.decode("utf-8", "replace").partition("?")
        if path.startswith("http"):  # a whole URL, whose host then stands in place of the header
            headers["host"], _, rest = path.partition("://")[2].partition("/")
            path = f"/{rest}"
        method, is_modern = parser.get_method().decode(), parser.get_http_version() == "1.1"
        path = unquote(path) if "%" in path else path
        self._arriving = Request(self, method, path, query, headers, parser.should_keep_alive(), is_modern)
        self._requests.append(self._arriving)
        if int(headers.get("content-length", "0")) > MAX_BODY_BYTES:
            raise body_too_large()

    def on_message_complete(self) -> None:
        assert self._arriving
        self._arriving.body, self._arriving, self._received = b"".join(self._pieces), None, 0
        self._pieces.clear()


def body_too_large() -> Failure:
    return Failure("too_large", "The body is over 64 MB. Send fewer or smaller files.")
