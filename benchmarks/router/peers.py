"""Start each gateway, check that it translates, load it, and append the figures to a JSONL file.

Run through run.sh, which makes the network namespace. All traffic goes to 127.0.0.1, and
every loop is bounded in count and time.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import statistics
import time

import uvloop
import workloads
from rig import connect, cpu_seconds, http, mock, mock_provider, once, rss_mb, running
from targets import ROOT, TARGETS, Target

# name: (streamed, mock mode, connections, most requests, most seconds)
LOADS = {
    "S1": (False, "burst", 1, 3000, 1.5),
    "S32": (False, "burst", 32, 10000, 2),
    "Aburst": (True, "burst", 1, 200, 2),
    "Acold": (True, "cold", 1, 200, 2),
    "Apaced": (True, "paced", 1, 4, 4),
    "Apaced16": (True, "paced", 16, 17, 2),
    "Aslow": (True, "slow", 1, 1, 1),
}
SERIAL = itertools.count(1)


def request_for(target: Target, streamed: bool) -> bytes:
    body = {**(workloads.agent() if streamed else workloads.small()), "model": target.model}
    headers = {"authorization": "Bearer sk-bench-local-only"}
    if target.translates:
        return http("/v1/messages", workloads.dumps(body), {"anthropic-version": "2023-06-01", **headers})
    return http("/v1/chat/completions", workloads.dumps(workloads.as_chat(body)), headers)


async def verify(target: Target):
    """Fail unless the whole request reached the mock and the whole reply came back."""
    await mock("/_mode", "burst")
    reply = await once(target.port, request_for(target, True))
    assert reply.status == 200, (reply.status, reply.body[:400])
    events = [
        json.loads(line[5:]) for line in reply.body.splitlines() if line.startswith(b"data:") and b"{" in line
    ]
    if target.translates:
        deltas = [e["delta"] for e in events if e["type"] == "content_block_delta"]
        text, args = ("".join(d.get(key, "") for d in deltas) for key in ("text", "partial_json"))
        assert events[-1]["type"] == "message_stop", events[-1]
    else:
        deltas = [choice["delta"] for e in events for choice in e["choices"]]
        text = "".join(d.get("content") or "" for d in deltas)
        args = "".join(
            c["function"].get("arguments") or "" for d in deltas for c in d.get("tool_calls") or []
        )
    assert text == "".join(workloads.TEXT_PIECES), f"reply text differs: {text[:80]!r}"
    assert json.loads(args) == json.loads("".join(workloads.ARG_PIECES)), "tool arguments differ"

    def essentials(chat):
        results = [m["content"] for m in chat["messages"] if m["role"] == "tool"]
        calls = [
            json.loads(c["function"]["arguments"])
            for m in chat["messages"]
            for c in m.get("tool_calls") or []
        ]
        schemas = [t["function"]["parameters"]["properties"] for t in chat["tools"]]
        return [r if isinstance(r, str) else r[0]["text"] for r in results], calls, schemas

    received = await mock("/_last")
    assert essentials(received) == essentials(workloads.as_chat(workloads.agent())), "request differs"


async def load(target: Target, pid: int | None, streamed, mode, connections, count, seconds) -> dict:
    await mock("/_mode", "burst" if mode == "cold" else mode)
    marker = (workloads.EVERY if mode == "cold" else workloads.TAIL).encode()
    request, replies = request_for(target, streamed), []
    expected = workloads.TEXT_PIECES[-1].encode() if streamed else workloads.SMALL_REPLY.encode()
    pool = [await connect(target.port) for _ in range(connections)]

    async def worker(connection):
        while len(replies) < count and time.perf_counter() - start < seconds:
            reply = await connection.send(request.replace(marker, b"turn-%08d" % next(SERIAL)))
            assert reply.status == 200 and expected in reply.body, (reply.status, reply.body[:300])
            reply.parts = []
            replies.append(reply)
        connection.transport.close()

    opened = (await mock("/_stats"))["connections"]
    before, start = cpu_seconds(pid), time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*map(worker, pool)), seconds + 60)
    wall = time.perf_counter() - start
    await asyncio.sleep(0.15)  # count work that a gateway does after replying
    cpu = (cpu_seconds(pid) - before) * 1000 / len(replies)
    figures = {
        "n": len(replies),
        "cpu_ms": cpu,
        "rps": len(replies) / wall,
        "p50_ms": statistics.median(r.total for r in replies) * 1000,
        "upstream_connections": (await mock("/_stats"))["connections"] - opened - 1,
    }
    if streamed:
        figures["ttft_ms"] = statistics.median(r.first_token for r in replies) * 1000
        figures["reads"] = statistics.median(r.reads for r in replies)
    return {name: round(value, 3) for name, value in figures.items()}


async def behaviour(target: Target, pid: int | None) -> dict:
    """How soon a hang-up reaches the provider, and how much is read from it for a client that does not."""
    figures = {}
    for mode in ("paced", "stall", "flood"):
        await mock("/_mode", mode)
        connection, rss = await connect(target.port), rss_mb(pid)
        connection.send(request_for(target, True)).add_done_callback(lambda future: future.exception())
        for _ in range(1000):
            if connection.reply.first_token:
                break
            await asyncio.sleep(0.005)
        if mode == "flood":
            connection.transport.pause_reading()
            await asyncio.sleep(2)
            figures["unread_mb"] = round((await mock("/_stats"))["flooded"] / 2**20, 1)
            figures["unread_rss_growth_mb"] = round(rss_mb(pid) - rss, 1)
        connection.transport.close()
        closed = time.monotonic()
        await asyncio.sleep(0.1)
        if mode != "flood":
            for _ in range(20):
                if seen := (await mock("/_stats"))["hung_up_at"]:
                    break
                await asyncio.sleep(0.1)
            figures[f"cancel_{mode}_ms"] = seen and round((seen - closed) * 1000, 1)  # None: not within 2 s
    return figures


async def measure(name: str, loads: list[str]) -> dict:
    target, start = TARGETS[name], time.perf_counter()
    with running(name, target.command, target.env) as process:
        pid, reply = process and process.pid, None
        while not (reply and reply.status == 200):  # ready means: answers a real request
            assert not process or process.poll() is None, f"exited; see run/{name}/log"
            assert time.perf_counter() - start < target.start_limit_s, reply and (
                reply.status,
                reply.body[:400],
            )
            await asyncio.sleep(0.1 if reply else 0.01)
            with contextlib.suppress(OSError):
                reply = await once(target.port, request_for(target, False))
        row = {"ready_s": round(time.perf_counter() - start, 2), "ready_cpu_s": round(cpu_seconds(pid), 2)}
        await asyncio.sleep(0.3)
        row["idle_rss_mb"] = rss_mb(pid)
        await verify(target)
        for load_name in loads:
            if load_name == "behaviour":
                row[load_name] = await behaviour(target, pid)
                continue
            streamed, mode, connections, *_ = LOADS[load_name]
            if mode == "burst":  # warm up JITs and pools
                await load(
                    target, pid, streamed, mode, connections, 30 if streamed else 1500, target.warm_up_s
                )
            row[load_name] = await load(target, pid, *LOADS[load_name])
        return {**row, "end_rss_mb": rss_mb(pid)}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=TARGETS, metavar="TARGET")
    parser.add_argument(
        "--loads", default="S1,S32,Aburst,Acold,Apaced", help=f"any of {','.join(LOADS)},behaviour"
    )
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--out", default="results/scratch.jsonl")
    args = parser.parse_args()
    async with mock_provider():
        for name in args.targets * args.rounds:
            try:
                row = await measure(name, [n for n in args.loads.split(",") if n])
            except Exception as error:
                row = {"error": repr(error)[:600]}
            line = json.dumps({"target": name, "loadavg": round(os.getloadavg()[0], 1), **row})
            print(line, flush=True)
            with (ROOT / args.out).open("a") as out:
                print(line, file=out)


if __name__ == "__main__":
    uvloop.run(main())
