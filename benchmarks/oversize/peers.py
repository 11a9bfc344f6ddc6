"""Messages between nodes, and the links that carry them."""

import asyncio
import json
import time
from contextlib import AsyncExitStack, suppress

from support.node import free_port
from support.rogue import Rogue
from support.waiting import wait_until

from oversize.bench import MB, Refused, Trial, nothing, paired
from oversize.files import settings
from oversize.jobs import text
from waystation.errors import Refusal
from waystation.federation.protocol.frames import Kind
from waystation.federation.protocol.invite import read_invite

DAY = 86_400


def send(bench, payload="Hello.", **options):
    return bench.call(
        "federation.send", targetNodeId="peer", messageType="status-broadcast", payload=payload, **options
    )


def sending(make):
    return lambda bench, n: send(bench, **make(n))


def burst(bench, count):
    """At a rate of one a second, a burst is slowed, and nothing is lost."""
    time.sleep(2)
    before = len(bench.peer.call("federation.inbox"))
    for _ in range(count):
        send(bench)
    wait_until(lambda: len(bench.peer.call("federation.inbox")) == before + count)
    if "peer_slowed" in bench.peer.run("audit", "--json").stdout:
        raise Refused("slowed")


def offline(bench):
    bench.pair(max_queue_bytes=MB)
    bench.peer.stop()
    bench.daemons.remove(bench.peer)


def queue(bench, count):
    """Each message has 100 KB, and expires before the next run."""
    time.sleep(6)
    for _ in range(count):
        send(bench, text(100_000), ttl=3)


def alone(bench):
    bench.federate(bench.node, listen=f"127.0.0.1:{(port := free_port())}")
    bench.node.endpoint = f"wss://127.0.0.1:{port}"


def endpoints(bench, count):
    bench.call("federation.init", endpoints=[f"wss://127.0.0.1:{free_port()}" for _ in range(count)])


def by_hand(speak):
    """`speak` gets a function that makes a peer which speaks the protocol by hand."""

    async def run(bench, size):
        async with AsyncExitStack() as stack:

            def new_peer():
                stack.push_async_callback((rogue := Rogue(bench.node)).close)
                return rogue

            try:
                await speak(bench, new_peer, size)
            except Refusal as refusal:
                raise Refused(refusal.code) from None
            except OSError:
                raise Refused("the connection was closed") from None

    return lambda bench, size: asyncio.run(run(bench, size))


async def frame(bench, new_peer, size):
    invite = read_invite(bench.call("federation.invite")["invite"])
    await (peer := new_peer()).connect(invite=bytes(invite))
    await peer.connection.send(peer.framer.wrap(Kind.PONG, bytes(size - 41)))  # its number, kind and MAC
    assert await peer.send() is None


async def noise(connection, size=5):
    """A handshake that is still open reads it, and says that it is malformed."""
    await connection.send(b" " * size)
    if b"MALFORMED" not in (answer := await connection.receive()):
        raise Refused(str(answer))


async def step(_, new_peer, size):
    await noise(await new_peer().dial(), size)


async def pause(_, new_peer, seconds):
    connection = await new_peer().dial()
    with suppress(TimeoutError):
        await asyncio.wait_for(connection.receive(), seconds)
    await noise(connection)


async def handshakes(_, new_peer, count):
    oldest, *_ = [await new_peer().dial() for _ in range(count)]
    await asyncio.sleep(0.3)
    await noise(oldest)


async def strangers(bench, new_peer, count):
    asking = [new_peer() for _ in range(count)]
    for peer in asking:
        await peer.connect(asking=True)
    if asking[0].id not in json.dumps(bench.call("federation.peers")):
        raise Refused("the oldest was forgotten")


def group(count):
    return f"federation:\n groups:\n  core: {[f'{number:032x}' for number in range(count)]}\n"


TRIALS = [
    *(
        Trial(*row, prepare=paired())
        for row in (
            (
                "A message",
                "bytes",
                lambda bench, n: send(bench, text(n)),
                MB - 1000,
                MB + 1000,
                "1 MiB",
                True,
            ),
            (
                "A message",
                "values",
                lambda bench, n: send(bench, [*map(str, range(n))]),
                10**5,
                None,
                "",
                True,
            ),
            (
                "A message",
                "levels",
                lambda bench, n: send(bench, json.loads("[" * n + "]" * n)),
                100,
                101,
                "100 levels",
            ),
            ("A message's life", "seconds", sending(lambda n: {"ttl": n}), 30 * DAY, 30 * DAY + 1, "2592000"),
            ("A budget", "hops", sending(lambda n: {"maxHops": n}), 64, 65, "64"),
            (
                "A budget",
                "tokens",
                sending(lambda n: {"budget": {"maxTokens": n}}),
                10**9,
                10**9 + 1,
                "maxTokens",
            ),
            ("A budget", "dollars", sending(lambda n: {"budget": {"maxUsd": n}}), 10**6, 10**6 + 1, "maxUsd"),
        )
    ),
    Trial("A peer's rate", "messages", burst, 1, 5, "slowed", prepare=paired(rate=1)),
    Trial("A peer's queue", "messages", queue, 10, 12, "OUTBOX_FULL", prepare=offline),
    *(
        Trial(*row, prepare=alone)
        for row in (
            ("A node's endpoints", "count", endpoints, 8, 9, "at most 8"),
            ("A frame", "bytes", by_hand(frame), MB + (64 << 10), MB + (64 << 10) + 1, "closed"),
            ("A handshake", "bytes", by_hand(step), 32 << 10, (32 << 10) + 1, "MESSAGE_TOO_LARGE"),
            ("A handshake", "seconds", by_hand(pause), 7, 12, "closed"),
            ("Strangers", "handshakes", by_hand(handshakes), 128, 129, "closed"),
            ("Strangers", "waiting", by_hand(strangers), 32, 33, "forgotten"),
        )
    ),
    Trial("A voting group", "members", settings(group), 64, 65, "64", prepare=nothing),
]
