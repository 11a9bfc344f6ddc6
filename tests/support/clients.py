"""The real coding agents, run through their launchers: an empty environment, a fresh HOME, no network."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from support.node import WAYSTATION
from support.provider import Call

PROGRAMS = Path(__file__).parents[2] / ".clients" / "node_modules" / ".bin"
_CLONE_NEWNET = 0x40000000


def require(present, advice):
    """Skip a test that this machine cannot run. CI has to be able to run them all."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


@contextmanager
def private_network():
    """Give this thread, and each thread and process that it starts, a network with only loopback."""
    require(sys.platform == "linux" and shutil.which("ip"), "real clients run only on Linux, with iproute2")
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open("rb") as outside:
        entered = libc.unshare(_CLONE_NEWNET) == 0
        require(
            entered, "real clients need a network namespace: run `unshare -rn scripts/test tests/clients`"
        )
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outside.fileno(), _CLONE_NEWNET) == 0


class Outcome(NamedTuple):
    ok: bool
    text: str  # the last answer, or the error
    stderr: str


class Client:
    """One agent with its own folders. Its methods build the tool calls that a model would make for it."""

    name = ""

    def __init__(self, folder):
        require(
            (PROGRAMS / self.name).exists(), "real clients are missing: run scripts/install-clients (npm)"
        )
        self.home, self.work, self.temporary = (folder / name for name in ("user", "project", "temporary"))
        for made in (self.home, self.work, self.temporary):
            made.mkdir(parents=True)
        self.env = {
            "PATH": os.pathsep.join([str(PROGRAMS), str(Path(shutil.which("node")).parent), os.defpath]),
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "LANG": "C.UTF-8",
            "WAYSTATION_LOCAL_SERVERS": "",
        }

    @contextmanager
    def started(self, node, arguments, **streams):
        process = subprocess.Popen(
            [*WAYSTATION, self.name, *arguments],
            env=self.env | node.env,
            cwd=self.work,
            start_new_session=True,
            **streams,
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, node, prompt, *options):
        """Do one task without a terminal. The launcher starts `node`'s daemon if it is not up."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self.started(node, self.headless(prompt, *options), encoding="utf-8", **streams) as process:
            stdout, stderr = process.communicate(timeout=150)
        events = [json.loads(line) for line in stdout.split("\n") if line.startswith("{")]
        assert events, stdout + stderr
        ok, text = self._read(events)
        return Outcome(ok and process.returncode == 0, text, stderr)

    def write_settings(self, path, text):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file


class Claude(Client):
    name = "claude"

    def __init__(self, folder):
        super().__init__(folder)
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
        self.env |= dict.fromkeys(quiet, "1")
        # A script has one chance to find its tool, and a loaded machine starts an MCP server slowly.
        self.env["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "60000"

    def headless(self, prompt, *options):
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__probe"]
        return ["-p", prompt, "--output-format", "json", *permissions, *options]

    def _read(self, events):
        return not events[-1]["is_error"], events[-1].get("result", "")

    def mcp_options(self, command):
        server = {"command": command[0], "args": command[1:]}
        return ["--mcp-config", json.dumps({"mcpServers": {"probe": server}})]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, name):
        return Call("Read", {"file_path": str(self.work / name)})

    view_image = read

    def edit(self, name, old, new):
        return Call("Edit", {"file_path": str(self.work / name), "old_string": old, "new_string": new})

    def write(self, name, text):
        return Call("Write", {"file_path": str(self.work / name), "content": text})


class Codex(Client):
    name = "codex"
    QUIET = (
        "check_for_update_on_startup = false\n"
        "analytics = {enabled = false}\n"
        "features = {plugins = false, remote_plugin = false, apps = false}\n"
    )

    def __init__(self, folder):
        super().__init__(folder)
        self.write_settings(".codex/config.toml", self.QUIET)

    def headless(self, prompt, *options):
        return ["exec", "--json", "--skip-git-repo-check", "-s", "workspace-write", *options, prompt]

    def _read(self, events):
        if events[-1]["type"] != "turn.completed":
            return False, events[-1]["error"]["message"]
        said = [
            event["item"]["text"] for event in events if event.get("item", {}).get("type") == "agent_message"
        ]
        return True, said[-1] if said else ""

    def mcp_options(self, command):
        server = f"command={json.dumps(command[0])}, args={json.dumps(command[1:])}"
        return ["-c", f'mcp_servers.probe={{{server}, required=true, default_tools_approval_mode="approve"}}']

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False})

    def read(self, name):
        return self.shell(f"cat {name}")

    def view_image(self, name):
        return Call("view_image", {"path": str(self.work / name)})

    def edit(self, name, old, new):
        return self._patch(f"*** Update File: {name}\n@@\n{_marked('-', old)}{_marked('+', new)}")

    def write(self, name, text):
        return self._patch(f"*** Add File: {name}\n{_marked('+', text)}")

    def _patch(self, change):
        return Call("apply_patch", {"input": f"*** Begin Patch\n{change}*** End Patch\n"})


class OpenCode(Client):
    name = "opencode"

    def __init__(self, folder):
        super().__init__(folder)
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in quiet}

    def headless(self, prompt, *options):
        return ["run", "--format", "json", *options, prompt]

    def _read(self, events):
        said = [event["part"]["text"] for event in events if event["type"] == "text"]
        return bool(said), said[-1] if said else json.dumps(events[-1])

    def write(self, name, text):
        return Call("write", {"filePath": str(self.work / name), "content": text})


def _marked(mark, text):
    return "".join(f"{mark}{line}\n" for line in text.splitlines())
