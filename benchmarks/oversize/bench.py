"""What a trial is, and the daemons, commands and servers that it runs with. All of them are on loopback."""

import os
import re
import resource
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from support.delegation import node_config, pair
from support.node import WAYSTATION, Node, free_port
from support.provider import Reply, StrictProvider
from support.repositories import write
from support.rig import PATHS, body_for, rig_config
from support.search import SearchServer

from waystation.errors import Refusal

MB = 1 << 20
CAPS = {resource.RLIMIT_DATA: 2 << 30, resource.RLIMIT_CPU: 60}


class Trial(NamedTuple):
    row: str
    name: str
    run: Callable  # takes a `Bench` and a size, and raises `Refused` if the product refused or cut that job
    within: float
    beyond: float | None = None  # None where only another limit bounds the size
    message: str = ""  # what the refusal must say
    grows: bool = False  # also run a tenth of `within`, and compare the costs
    prepare: Callable = lambda bench: bench.start()  # not measured
    most_mb: int | None = None  # for what is meant to stay small however much comes


class Refused(Exception):
    """With the words that the user would see."""


def nothing(bench):
    """For a trial that needs no daemon."""


def configured(**settings):
    return lambda bench: bench.start(**settings)


def paired(**federation):
    return lambda bench: bench.pair(**federation)


class Service(SearchServer):
    """Answers each connection after `pause` seconds, over TLS if it has a `context`."""

    pause, context = 0, None

    def finish_request(self, request, address):
        time.sleep(self.pause)
        with suppress(OSError):  # the caller has given up
            connection = self.context.wrap_socket(request, server_side=True) if self.context else request
            super().finish_request(connection, address)


class Bench(ExitStack):
    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.node = self.new_node("node")
        self.daemons = []
        self._commands_mb = self._commands_seconds = 0

    @cached_property
    def provider(self):
        provider = self.enter_context(StrictProvider())
        provider.strict = False
        return provider

    @cached_property
    def service(self):
        return self.enter_context(Service())

    def new_node(self, name):
        node = self.enter_context(closing(Node(self.folder / name, {}, {"WAYSTATION_LOCAL_SERVERS": ""})))
        node.name = name
        return node

    def start(self, providers=None, **settings):
        config = rig_config(self.provider) | settings
        config["providers"] |= providers or {}
        config["providers"]["quirky"]["models"] |= {"inlined": {"plain_schemas": True}}
        self.launch(self.node, config)
        self.node.request(
            PATHS["chat"], body_for("chat")
        )  # so that what a first request loads is not counted

    def launch(self, node, config):
        node.configure(config)
        cap(node.start().process.pid)
        self.daemons.append(node)

    def federate(self, node, **federation):
        self.launch(node, node_config(self.provider, **federation))
        node.endpoint = f"wss://127.0.0.1:{free_port()}"
        node.id = node.call("federation.init", name=node.name, endpoints=[node.endpoint])["nodeId"]

    def pair(self, **federation):
        """Both nodes get these settings."""
        self.peer = self.new_node("peer")
        for node in (self.node, self.peer):
            self.federate(node, **federation)
        pair(self.node, self.peer, "TRUSTED")

    def connect(self, url=None):
        """A bare connection to the daemon."""
        port = int((url or self.node.url).rstrip("/").rpartition(":")[2])
        return self.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))

    def post(self, body, answer=None, path=PATHS["messages"], headers=None):
        """`answer` is the provider's."""
        self.provider.script = lambda request: answer or Reply("Hello.", input_tokens=1)
        self.provider.requests.clear()
        got = self.node.request(path, body, headers)
        if got.status != 200 or re.search(r'"error":\{', got.text[-2000:]):
            raise Refused(f"HTTP {got.status} {got.text[-2000:]}")
        return got

    def call(self, operation, /, **parameters):
        try:
            return self.node.call(operation, **parameters)
        except Refusal as refusal:
            raise Refused(f"{refusal.code} {refusal.message}") from None

    def command(self, *arguments, files=None, cwd=None):
        """Runs it under the caps, with `files` in its folder, and returns what it printed."""
        write(cwd := cwd or self.node.home, files or {})
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
            process = subprocess.Popen(
                [*WAYSTATION, *map(str, arguments)],
                env=os.environ | self.node.env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            self.callback(process.kill)
            cap(process.pid)
            # The peak that `wait4` gives would include this process's own memory at the fork.
            while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                self._commands_mb = max(self._commands_mb, _status(process.pid, "VmHWM"))
                time.sleep(0.01)
            self._commands_seconds += _cpu_seconds(process.pid)
            status = process.wait()
            output.seek(0)
            printed = output.read()
        assert status >= 0 and "Traceback" not in printed, f"the command did not survive: {printed[-500:]}"
        if status:
            raise Refused(printed[-2000:])
        return printed

    def mark(self):
        """From here on, `mb` counts. A command's includes its start."""
        self._resident = sum(_status(node.process.pid, "VmRSS") for node in self.daemons)
        self.reset_peak()

    def reset_peak(self):
        self._commands_mb = 0
        for node in self.daemons:
            Path(f"/proc/{node.process.pid}/clear_refs").write_text("5")

    @property
    def mb(self):
        peaks = sum(_status(node.process.pid, "VmHWM") for node in self.daemons)
        return max(0, peaks - self._resident) + self._commands_mb

    @property
    def seconds(self):
        return sum(_cpu_seconds(node.process.pid) for node in self.daemons) + self._commands_seconds

    def check_daemons(self):
        for node in self.daemons:
            node.call("usage.report")  # which waits for the ledger, so that its cost counts too
            assert "Traceback" not in node.output, node.output[-1000:]


def cap(pid):
    for kind, most in CAPS.items():
        resource.prlimit(pid, kind, (most, most))


def _cpu_seconds(pid):
    """With those of its children that have ended, such as git."""
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, stat[11:15])) / os.sysconf("SC_CLK_TCK")


def _status(pid, field):
    """In megabytes. A process that has just ended has none."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0
