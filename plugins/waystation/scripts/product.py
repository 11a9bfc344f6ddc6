"""The installed product as the plugin meets it: the `waystation` command and its MCP server."""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path


class Broken(Exception):
    """A promise does not hold."""


def expect(found, promised, what):
    if found != promised:
        raise Broken(f"{what}: promised {promised!r}, found {found!r}")


def wait_for(what, condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Broken(f"waited in vain for {what}")
        time.sleep(0.05)
    return value


class Node:
    """An installation in a folder of its own. Its processes start when needed and end with `cleanup`."""

    def __init__(self, cleanup: ExitStack, home: Path, server: list[str]):
        self._cleanup, self._server, self.home = cleanup, server, home
        home.mkdir()
        # Not the caller's environment: it may hold provider keys, or belong to a worker.
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SYSTEMROOT") if name in os.environ}
        self._env = kept | {"HOME": str(home), "WAYSTATION_HOME": str(home), "WAYSTATION_LOCAL_SERVERS": ""}

    def run(self, *arguments):
        return subprocess.run(
            ["waystation", *arguments], env=self._env, capture_output=True, encoding="utf-8"
        )

    def command(self, *arguments):
        done = self.run(*arguments, "--json")
        expect(done.returncode, 0, f"the status of `waystation {' '.join(arguments)}` {done.stdout}")
        return json.loads(done.stdout)

    def start(self, name):
        self._spawn(["waystation", "serve", "--port", "0"], stdout=subprocess.DEVNULL)
        wait_for("the daemon", (self.home / "daemon.json").exists)
        with socket.create_server(("127.0.0.1", 0)) as free:
            endpoint = f"wss://127.0.0.1:{free.getsockname()[1]}"
        self.command("federation", "init", "--name", name, "--endpoint", endpoint)
        return self

    def tools(self):
        return {tool["name"]: tool for tool in self._ask(self._mcp, "tools/list", {})["tools"]}

    def use(self, tool, **arguments):
        result = self._ask(self._mcp, "tools/call", {"name": tool, "arguments": arguments})
        return json.loads(result["content"][0]["text"])

    @cached_property
    def _mcp(self):
        server = self._spawn(self._server, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        client = {"name": "smoke", "version": "1"}
        self._ask(
            server, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        )
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        return server

    def _ask(self, server, method, parameters):
        request = {
            "jsonrpc": "2.0",
            "id": time.monotonic_ns() % 10**9,
            "method": method,
            "params": parameters,
        }
        print(json.dumps(request), file=server.stdin, flush=True)
        answer = json.loads(server.stdout.readline() or '{"error": "the server has exited"}')
        expect(answer.get("error"), None, f"the error of {method}")
        return answer["result"]

    def _spawn(self, command, **streams):
        process = subprocess.Popen(command, env=self._env, stderr=subprocess.DEVNULL, **streams)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.terminate)
        return process
