"""What a client sends."""

import gzip
import json
import resource
import select
import time
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

from support.provider import Raw, Reply, delta
from support.rig import PATHS, body_for

from oversize.bench import MB, Refused, Trial, configured
from oversize.jobs import LARGE_REQUESTS, asking, doubling, nested, posting, text, with_schemas

HEAD = b"POST /v1/messages HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
BODY = json.dumps(body_for("messages")).encode()
REQUEST = b"%bContent-Length: %d\r\n\r\n%b" % (HEAD, len(BODY), BODY)


def expect_answer(connection, rest):
    """Sends the rest of a request on a bare connection."""
    with suppress(OSError):  # the answer may be there all the same
        connection.sendall(rest)
    try:
        (response := HTTPResponse(connection)).begin()
        said = response.read()
    except OSError:
        raise Refused("the connection was closed") from None
    if response.status != 200:
        raise Refused(f"HTTP {response.status} {said[-300:]}")


def compressed(bench, mb):
    packed = gzip.compress(BODY[:-1] + b" " * (mb * MB) + b"}", 1)
    bench.post(packed, headers={"Content-Encoding": "gzip"})


def headers(bench, count):
    more = b"".join(b"x-%d: a\r\n" % number for number in range(count - 3))
    expect_answer(bench.connect(), REQUEST.replace(HEAD, HEAD + more))


def bodies_at_once(bench, count):
    """So many bodies of 63 MB are still arriving when one of 20 MB comes."""
    with ExitStack() as stack:
        for _ in range(count):
            connection = stack.enter_context(bench.connect())
            connection.sendall(b"%bContent-Length: %d\r\n\r\n%b" % (HEAD, 64 * MB, bytes(63 * MB)))
        bench.post(BODY)  # a small one is always served
        bench.post(BODY[:-1] + b" " * (20 * MB) + b"}")


def pausing(at):
    def run(bench, seconds):
        (connection := bench.connect()).sendall(REQUEST[:at])
        select.select([connection], [], [], seconds)
        expect_answer(connection, REQUEST[at:])

    return run


def idle(bench, seconds):
    expect_answer(connection := bench.connect(), REQUEST)
    select.select([connection], [], [], seconds)
    expect_answer(connection, REQUEST)


def not_reading(bench, seconds):
    chunks = [delta(content=text(MB))] * 20
    bench.provider.script = lambda request: Raw(chunks=[*chunks, delta("stop"), "[DONE]"])
    body = json.dumps(body_for("messages", stream=True)).encode()
    (connection := bench.connect()).sendall(b"%bContent-Length: %d\r\n\r\n%b" % (HEAD, len(body), body))
    time.sleep(seconds)
    last = b""
    with suppress(ConnectionError):
        while b"message_stop" not in last and (piece := connection.recv(MB)):
            last = last[-100:] + piece
    if b"message_stop" not in last:
        raise Refused("the connection was closed")


def connections(bench, count):
    """With 256 open files, there is room for 100."""
    resource.prlimit(bench.node.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    bench.provider.script = lambda request: Reply("Hello.")
    with ExitStack() as stack:
        stack.callback(time.sleep, 1)  # for the daemon to see them close
        for _ in range(count):
            expect_answer(stack.enter_context(bench.connect()), REQUEST)


def stops(count, length):
    return asking(stop_sequences=["a" * length] * count)


def keep_alive(seconds):
    return configured(server={"keep_alive": seconds})


def dialect(name):
    return lambda bench, mb: bench.post(body_for(name, text(int(mb * MB))), path=PATHS[name])


TRIALS = [
    Trial("A request's body", "bytes", dialect("messages"), 63, 65, "64 MB", grows=True),
    Trial("A request's body", "compressed", compressed, 63, 300, "64 MB"),
    Trial("A request's nesting", "levels", posting(nested), 300, 100_000, "nested too deep"),
    Trial(
        "A request's headers",
        "bytes",
        posting(lambda n: asking()._replace(headers={"x-session-id": "a" * n})),
        511 << 10,
        513 << 10,
        "512 KB",
    ),
    Trial("A request's headers", "count", headers, 120, 129, "Too many headers"),
    Trial("All large bodies together", "bodies of 63 MB", bodies_at_once, 15, 16, "1 GB"),
    Trial("A slow client", "head", pausing(20), 2, 5, "closed", prepare=keep_alive(0.6)),
    Trial("A slow client", "body", pausing(-5), 2, 5, "did not come", prepare=keep_alive(0.6)),
    Trial("A slow client", "reading", not_reading, 2, 7, "closed", prepare=keep_alive(0.12)),
    Trial("An idle connection", "seconds", idle, 2, 6, "closed", prepare=keep_alive(0.01)),
    Trial("Connections at once", "count", connections, 99, 101, "closed"),
    Trial("Stop sequences", "count", posting(lambda n: stops(n, 1)), 100, 101, "<= 100"),
    Trial("Stop sequences", "length", posting(lambda n: stops(1, n)), 1000, 1001, "<= 1000"),
    Trial("Tool schemas", "levels", posting(lambda n: with_schemas(doubling(n))), 11, 40, "$ref"),
    Trial("Tool schemas", "text", posting(lambda n: with_schemas(doubling(11, "a" * n))), 100, MB, "$ref"),
    Trial("Tool schemas", "together", posting(lambda n: with_schemas(doubling(11), n)), 2, 2000, "$ref"),
    *(
        Trial("Messages, images, tools and calls", name, posting(make), size * 10, grows=True)
        for name, (make, size) in LARGE_REQUESTS.items()
    ),
]
