"""Someone who follows a guide: their machines, each with a terminal, on a network of their own."""

import os
import re
import select
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml

from support import repositories
from support.clients import PROGRAMS, Claude, Codex, OpenCode
from support.node import free_port
from waystation.control import read_record

_QUESTION = re.compile(r"(?m)^(.*:) \Z")
_UNSEEN = re.compile(r"(?m)\x1b\[[0-?]*[ -/]*[@-~]|^.*\r")  # colours, and text that was overwritten
_DECLINED = "Run it? [Y/n]: n"  # a scripted model would fail the probe that `add` offers


class Machine:
    """A user's home folder, with the project ~/src/shop as the working directory."""

    def __init__(self, folder, name, hosts, first):
        client = Codex(folder)
        self.name, self.home, self._folder, self._hosts = name, client.home, folder, hosts
        self.cwd = self.project = self.home / "src" / "shop"
        self.config = self.home / ".config" / "waystation" / "config.yaml"
        self.state = self.home / ".local" / "share" / "waystation"
        self.tools = folder / "bin"  # first on PATH
        self.tools.mkdir()
        self.secret = ""  # what the user pastes at a hidden prompt
        self.env = Claude(folder / "claude").env | OpenCode(folder / "opencode").env | client.env
        self.env |= repositories.ENV | {"TZ": "UTC", "COLUMNS": "200", "TERM": "dumb", "PAGER": "cat"}
        self.env["BROWSER"] = "true"
        programs = [self.tools, PROGRAMS, Path(sys.executable).parent, client.env["PATH"]]
        self.env["PATH"] = os.pathsep.join(map(str, programs))
        del self.env["WAYSTATION_LOCAL_SERVERS"]
        if not first:  # the machines share one network, and so the usual port
            self.configure(f"server: {{port: {free_port()}}}")

    def configure(self, text):
        """Add these settings to config.yaml."""
        self.config.parent.mkdir(parents=True, exist_ok=True)
        old = yaml.safe_load(self.config.read_text()) if self.config.exists() else {}
        self.config.write_text(yaml.safe_dump(_merged(old, yaml.safe_load(text)), sort_keys=False))
        if daemon := read_record(self.state / "daemon.json"):  # a person is slower than the reload
            daemon.call("settings.await_reload")

    def type(self, command, shown=""):
        """Run a command in a terminal, answering as in `shown`. Gives its status and its output."""
        kept = shlex.quote(str(self._folder / "variables"))
        script = (
            f"mount --bind {self._hosts} /etc/hosts || exit\n{command}\nended=$?; env -0 >{kept}; exit $ended"
        )
        ours, theirs = os.openpty()
        with subprocess.Popen(
            [shutil.which("unshare"), "--mount", "setsid", "--ctty", "bash", "-c", script],
            env=self.env,
            cwd=self.cwd,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        ) as shell:
            try:
                printed = self._converse(shell, ours, shown)
            finally:
                shell.kill()
                os.close(ours)
                os.close(theirs)
        variables = (self._folder / "variables").read_text().split("\0")[:-1]
        self.env = dict(variable.split("=", 1) for variable in variables)
        self.cwd = self.env["PWD"]
        printed = printed.replace(str(self.home), f"/home/{self.name}")
        return shell.returncode, printed.replace(str(PROGRAMS), "/usr/local/bin")

    def _converse(self, shell, terminal, shown):
        data, answered, deadline = b"", 0, time.monotonic() + 60
        while True:
            ended = shell.poll() is not None
            while select.select([terminal], [], [], 0 if ended else 0.02)[0]:
                data += os.read(terminal, 65536)
            printed = _UNSEEN.sub("", re.sub("\r+\n", "\n", data.decode(errors="replace")))
            if ended:
                return printed
            assert time.monotonic() < deadline, f"the command did not end:\n{printed}"
            if len(data) > answered and (question := _QUESTION.search(printed)):
                answered = len(data)
                os.write(terminal, f"{self._answer(question[1], shown)}\n".encode())

    def _answer(self, question, shown):
        if "hidden" in question or "passphrase" in question:
            return self.secret
        lines = [*shown.split("\n"), _DECLINED]
        return next((line.removeprefix(question).strip() for line in lines if line.startswith(question)), "")

    def close(self):
        for daemon in filter(None, map(read_record, list(self._folder.rglob("daemon*.json")))):
            with suppress(ProcessLookupError):
                os.kill(daemon.pid, 9)


def _merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
