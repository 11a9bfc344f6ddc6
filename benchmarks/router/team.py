"""A team's load: many slow streams, and how long their tokens wait while heavy requests arrive among them.

Each token is the time at which the provider sent it, so its wait is how much later the client has it.
`direct` has no gateway, and shows how much of that is the benchmark's own.
"""

import argparse
import asyncio
import secrets
import socket
import time

import uvloop
import workloads
from rig import cpu_seconds, http, mock, mock_provider, rss_mb, running, until_it_answers
from targets import TARGETS, Target

LEAST_SECONDS = 2  # that each arrival is watched for, so that work after its reply counts too


class Stream(asyncio.Protocol):
    def __init__(self, waits: list[float]) -> None:
        self.waits, self.heard, self.closed = waits, False, False

    def data_received(self, data):
        if len(around := data.split(b"@", 2)) == 3 and around[1][-5:-4] == b".":  # a read's oldest token
            self.waits.append(time.monotonic() - float(around[1]))
            self.heard = True

    def connection_lost(self, exc):
        self.closed = True


def request_for(target: Target, body: dict) -> bytes:
    path = "/v1/messages" if target.translates else "/v1/chat/completions"
    return http(path, workloads.dumps(body | {"model": target.model}), {"anthropic-version": "2023-06-01"})


def short(text: str) -> dict:
    messages = [{"role": "user", "content": text}]
    return {
        "max_tokens": 64_000,
        "stream": True,
        "tools": workloads.agent()["tools"][1:2],
        "messages": messages,
    }


def arrivals(target: Target) -> dict[str, bytes | None]:
    long = request_for(target, workloads.lengthened(135))
    return {
        "nothing": None,
        "an agent's turn": request_for(target, workloads.agent()),
        "a new 4.7 MB conversation": request_for(target, workloads.lengthened(14)).replace(
            b"each-", b"new.-"
        ),
        "30 screenshots": request_for(target, workloads.with_images(30)),
        "a 2 MB tool call": request_for(target, short("LONGCALL")),
        "a new 45 MB conversation": long,
        "its next turn": long.replace(workloads.TAIL.encode(), b"tail-00000001"),
    }


def exchange(port: int, request: bytes) -> str:
    """On a thread with a blocking socket, so that the driver holds up none of its own streams."""
    began = time.monotonic()
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            connection.sendall(request)
            tail = connection.recv(1 << 16)
            if tail[9:12] != b"200":
                return f"HTTP {tail[9:12].decode()}"
            while not tail.endswith(b"\r\n0\r\n\r\n"):
                if not (data := connection.recv(1 << 20)):
                    return "cut off"
                tail = tail[-8:] + data
    except OSError as error:
        return type(error).__name__
    return f"{time.monotonic() - began:.2f} s"


async def measure(name: str, count: int, only: list[str], secret: bool) -> None:
    target, loop, waits = TARGETS[name], asyncio.get_running_loop(), []
    requests = {what: request for what, request in arrivals(target).items() if any(w in what for w in only)}
    with running(name, target.command, target.env) as process:
        pid = process and process.pid
        await until_it_answers(target.port, http("/"))
        streams = []
        for _ in range(count):
            transport, stream = await loop.create_connection(lambda: Stream(waits), "127.0.0.1", target.port)
            key = f" KEY=sk-{secrets.token_hex(16)}" if secret else ""
            transport.write(request_for(target, short("Tell the time." + key)))
            streams.append((transport, stream))
        async with asyncio.timeout(60):
            while not all(stream.heard for _, stream in streams):
                await asyncio.sleep(0.1)
        await asyncio.sleep(1)
        for what, request in requests.items():
            waits.clear()
            began, before = time.monotonic(), cpu_seconds(pid)
            answered = await asyncio.to_thread(exchange, target.port, request) if request else ""
            await asyncio.sleep(max(began + LEAST_SECONDS - time.monotonic(), 1))
            cores = (cpu_seconds(pid) - before) / (time.monotonic() - began)
            assert not any(stream.closed for _, stream in streams), "a stream was cut off"
            seen = sorted(waits)
            shown = " | ".join(f"{seen[int(share * (len(seen) - 1))] * 1000:.0f}" for share in (0.5, 0.99, 1))
            print(f"| {name} | {what} | {shown} | {answered} | {cores:.2f} | {rss_mb(pid):.0f} |", flush=True)
            await asyncio.sleep(0.2)  # the sorting has held up the driver
        for transport, _ in streams:
            transport.close()


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=TARGETS, metavar="TARGET")
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the names of the arrivals to send")
    parser.add_argument("--secret", action="store_true", help="give each stream a masked value to restore")
    args = parser.parse_args()
    print("| Gateway | Arrival | Median wait, ms | 99% | Longest | Answered in | Cores | MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    async with mock_provider():
        await mock("/_mode", "team")
        for name in args.targets:
            await measure(name, args.streams, args.only, args.secret)


if __name__ == "__main__":
    uvloop.run(main())
