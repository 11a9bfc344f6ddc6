"""Times the commands around tasks and records on small and large inputs, and how long each stalls a daemon.

Usage: python benchmarks/commands.py [--megabytes N] [--requests N] [WORD...]

With words, it runs only the rows whose titles hold one. While a command runs, each daemon is asked for
`/health` every 5 ms. The stall is the longest wait for an answer, counted only while that daemon used the
CPU, so that other programs do not add to it. It needs Linux.
"""

import argparse
import asyncio
import http.client
import os
import random
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from branches import git
from ledger import fill
from mcp import Client, StdioServerParameters

from waystation.config.settings import Settings
from waystation.demo.federation import pair
from waystation.demo.stage import Stage
from waystation.store.store import Store

WORKER = {"harness": "command", "peers": ["*"]}
COPY = "cp -r new copies"


class Prober(threading.Thread):
    def __init__(self, daemon):
        super().__init__(daemon=True)
        self.clock = (~daemon.pid << 3) | 2  # as clock_getcpuclockid gives it
        self.connection = http.client.HTTPConnection(daemon.url.removeprefix("http://"))
        self.longest, self.running, self.began = 0.0, True, time.clock_gettime(self.clock)
        self.start()

    def run(self):
        while self.running:
            wall, cpu = time.perf_counter(), time.clock_gettime(self.clock)
            self.connection.request("GET", "/health")
            self.connection.getresponse().read()
            waited = min(time.perf_counter() - wall, time.clock_gettime(self.clock) - cpu)
            self.longest = max(self.longest, waited)
            time.sleep(0.005)

    def stop(self):
        self.running = False
        self.join()
        self.connection.close()
        return f"{time.clock_gettime(self.clock) - self.began:8.2f} s{self.longest * 1000:5.0f} ms"


def prose(size):
    """Text that holds nothing for the gates to stop: the words of Python's own source, shuffled."""
    source = (Path(sysconfig.get_path("stdlib")) / "argparse.py").read_text()
    words = [word for word in source.split() if word.isalpha() and word.islower()]
    rng = random.Random(size)
    lines = [" ".join(rng.choices(words, k=12)).encode() + b"\n" for _ in range(50_000)]
    return b"".join(rng.choices(lines, k=size // 50 + 1))[:size]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def use_tool(stage, name, arguments):
    """With the start of the server, which an agent pays once. `delegation.py` times a call by itself."""
    home = {"WAYSTATION_HOME": str(stage.folder / "gateway")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "waystation", "mcp"], env=home)

    async def call():
        async with Client(server) as client:
            return await client.call_tool(name, arguments)

    result = asyncio.run(call())
    assert not result.is_error, result


async def fill_store(home, requests):
    store = await Store.open(home, Settings())
    await fill(store, requests)
    await store.close()


def main(stage, asked):
    shop, ours, big = stage.folder / "shop", stage.folder / "ours", asked.megabytes * 10**6
    shop.mkdir()
    git(shop, "init", "--quiet")
    git(shop, "commit", "--quiet", "--allow-empty", "-m", "First")
    git(shop, "clone", "--quiet", ".", ours)
    workers = {
        "read": WORKER | {"command": ["sh", "-c", "echo Read."]},
        "write": WORKER | {"command": ["sh", "-c", COPY], "write": True, "directory": str(shop)},
    }
    a2a = {"listen": f"127.0.0.1:{free_port()}"}
    host = stage.start_daemon("host", federation={"workers": workers, "a2a": a2a})
    pair(stage.daemon, host, "host")
    host.call("federation.trust", node="laptop", level="TRUSTED", reason="Its worker writes.")
    invited = host.call("federation.a2a.invite", name="client", level="TRUSTED")

    def waystation(*arguments, home="gateway", given=None):
        command = [sys.executable, "-m", "waystation", *map(str, arguments)]
        environment = os.environ | {"WAYSTATION_HOME": str(stage.folder / home)}
        done = subprocess.run(command, cwd=ours, env=environment, input=given, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def row(title, work, *arguments, daemons=(stage.daemon, host), **options):
        if asked.words and not any(word in title for word in asked.words):
            return
        probers, start = [Prober(daemon) for daemon in daemons], time.perf_counter()
        work(*arguments, **options)
        seconds = time.perf_counter() - start
        print(f"{title:<46}{seconds:6.2f} s", *(prober.stop() for prober in probers), flush=True)

    def with_files(title, files, *arguments):
        (ours / "new").mkdir(exist_ok=True)
        for old in (ours / "new").iterdir():
            old.unlink()
        for number, data in enumerate(files):
            (ours / "new" / f"{number}.txt").write_bytes(data)
        row(title, waystation, "delegate", *arguments)

    adding = ("federation", "a2a", "add", "agent", invited["url"], "--token", invited["token"])
    print("The command's time, and then each daemon's CPU time and stall: the sender's, and the worker's.")
    waystation(*adding)
    attach = ("Read.", "--worker", "read", "--no-repo", "--attach", "new")
    for peer in ("host", "agent"):  # a daemon's first task imports the gates' rules
        (ours / "new").mkdir(exist_ok=True)
        (ours / "new" / "0.txt").write_bytes(prose(1000))
        waystation("delegate", peer, *attach)
    row("federation a2a add", waystation, *adding)
    row("federation a2a invite", waystation, "federation", "a2a", "invite", "other", home="host")
    for label, files in (
        ("1 kB", [prose(1000)]),
        (f"{asked.megabytes} MB of text", [prose(big)]),
        (f"{asked.megabytes} MB, binary", [random.Random(0).randbytes(big)]),
        ("5,000 files", [b"%d\n" % number * 100 for number in range(5000)]),
    ):
        with_files(f"delegate --attach, {label}", files, "host", *attach)
        with_files(f"delegate a branch both ways, {label}", files, "host", "Copy.", "--worker", "write")
    for label, size in (("1 kB", 1000), ("15 MB", 15 * 10**6)):
        with_files(f"delegate over A2A, {label}", [prose(size)], "agent", *attach)
    row("erase, among those files", waystation, "erase", "Mei Lindqvist")
    for label, size in (("1 kB", 1000), ("250 kB", 250_000)):
        row(f"memory store, {label}", waystation, "memory", "store", "a", "-", given=prose(size).decode())
        send = ("federation", "send", "host", "status-broadcast", "-")
        row(f"federation send, {label}", waystation, *send, given=prose(size).decode())
        for tool, arguments in (
            ("aidefence_scan", {"input": prose(size).decode()}),
            ("memory_search", {"query": "the option"}),
            (
                "federation_delegate",
                {"peer": "host", "task": prose(size).decode(), "worker": "read", "noRepo": True},
            ),
        ):
            row(f"MCP {tool}, {label}", use_tool, stage, tool, arguments)
    row("report, a small store", waystation, "report")
    row("store backup, with those files", waystation, "store", "backup", stage.folder / "files.backup")

    if asked.requests:
        large, backup = stage.start_daemon("large"), stage.folder / "large.backup"
        asyncio.run(fill_store(stage.folder / "large", asked.requests))
        for command in (
            ["report"],
            ["report", "--since", "30d", "--html", "left.html"],
            ["store", "backup", backup],
        ):
            title = f"{' '.join(map(str, command[:2]))}, {asked.requests:,} requests"
            row(title, waystation, *command, home="large", daemons=[large])
        (stage.folder / "restored").mkdir(mode=0o700)
        title = f"store restore, {asked.requests:,} requests"
        row(title, waystation, "store", "restore", backup, home="restored", daemons=[])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--megabytes", type=int, default=20, help="of the large files")
    parser.add_argument("--requests", type=int, default=200_000, help="in the large store; 0 skips it")
    with ExitStack() as cleanup:
        main(Stage(cleanup, print), parser.parse_args())
