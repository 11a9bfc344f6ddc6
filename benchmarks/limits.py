"""Tries the product at its limits, and on jobs of one size and of ten times that size.

    python benchmarks/limits.py [WORD...]

Each try has a new daemon or command, capped at 2 GB of memory and 60 s of CPU. A WORD picks the tries
with it in their name. It needs Linux, and exits 1 if a limit does not hold or a cost outgrows its job.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from oversize import GROWING, LIMITS, Command, Operation
from support.node import WAYSTATION, Node, free_port
from support.provider import StrictProvider
from support.rig import PATHS, body_for, rig_config

from waystation.errors import Refusal

CAPS = {resource.RLIMIT_DATA: 2 << 30, resource.RLIMIT_CPU: 60}
MOST_GROWTH = 20  # for ten times the job: a quadratic cost shows as about 100
LEAST_SECONDS, LEAST_MB = 0.05, 10  # below these, a ratio is noise


class Cost(NamedTuple):
    text: str
    status: int
    seconds: float
    mb: float

    def __str__(self):
        return f"{'served ' if served(self) else 'refused'} {self.seconds:6.2f} s {self.mb:5.0f} MB"


def used(pid):
    """The CPU seconds and the peak megabytes so far."""
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK"), int(peak[1]) / 1024


def cap(pid):
    for kind, most in CAPS.items():
        resource.prlimit(pid, kind, (most, most))


def attempt(job):
    with ExitStack() as stack:
        provider = stack.enter_context(StrictProvider())
        provider.strict = False
        config = rig_config(provider)
        config["providers"]["quirky"]["models"] |= {"inlined": {"plain_schemas": True}}

        def new_node():
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            return stack.enter_context(closing(Node(home, config, {"WAYSTATION_LOCAL_SERVERS": ""})))

        node = new_node()
        if isinstance(job, Command):
            return run_command(node, job)
        cap(node.start().process.pid)
        node.request(PATHS["chat"], body_for("chat"))
        if isinstance(job, Operation) and job.name.startswith("federation."):
            pair(node, new_node().start())
        provider.script = lambda request: job.answer
        before = used(node.process.pid)
        try:
            status, text = operate(node, job) if isinstance(job, Operation) else converse(node, job)
            node.call("usage.report")  # which waits for the ledger, so that its cost counts too
        except (OSError, HTTPException, AttributeError) as error:
            return Cost(f"the daemon did not survive: {error!r}", 0, 0, 0)
        seconds, mb = (new - old for new, old in zip(used(node.process.pid), before, strict=True))
        return Cost(text[-2000:], status, seconds, mb)


def converse(node, job):
    answer = node.request(PATHS[job.client], job.body, job.headers)
    return answer.status, answer.text


def operate(node, job):
    try:
        node.call(job.name, **job.parameters)
    except Refusal as refusal:
        return 400, refusal.message
    return 200, ""


def pair(node, peer):
    cap(peer.process.pid)
    peer.call("federation.init", name="peer", endpoints=[f"wss://127.0.0.1:{free_port()}"])
    node.call("federation.join", target=peer.call("federation.invite")["invite"])


def run_command(node, job):
    """The cost includes the command's start."""
    for name, text in job.files.items():
        (node.home / name).write_text(text, "utf-8")
    with subprocess.Popen(
        [*WAYSTATION, *job.arguments],
        env=os.environ | node.env,
        cwd=node.home,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        cap(process.pid)
        peak = 0
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            with suppress(TypeError):  # it has just ended
                peak = used(process.pid)[1]
            time.sleep(0.01)
        _, status, usage = os.wait4(process.pid, 0)
        return Cost(process.stderr.read(), 400 if status else 200, usage.ru_utime + usage.ru_stime, peak)


def served(cost):
    return cost.status == 200 and not re.search(r'"error":\{', cost.text)


def main():
    words, failures = sys.argv[1:] or [""], 0
    for name, (make, size) in GROWING.items():
        if any(word in name for word in words):
            small, large = attempt(make(size)), attempt(make(size * 10))
            growth = max(
                large.seconds / max(small.seconds, LEAST_SECONDS), large.mb / max(small.mb, LEAST_MB)
            )
            good = served(small) and served(large) and growth <= MOST_GROWTH
            failures += not good
            verdict = "" if good else f"FAILED {large.text[-200:]!r}"
            print(f"{name:36}{size:>10,}: {small} | x10: {large} | x{growth:.0f} {verdict}", flush=True)
    for name, (make, within, beyond, message) in LIMITS.items():
        if any(word in name for word in words):
            under, over = attempt(make(within)), attempt(make(beyond))
            good = served(under) and not served(over) and message in over.text
            failures += not good
            verdict = "" if good else f"FAILED {under.text[-150:]!r} {over.text[-200:]!r}"
            print(f"{name:36}{within:>10,}: {under} | {beyond:,}: {over} {verdict}", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
