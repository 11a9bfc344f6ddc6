"""Tries the model API at its limits, and on jobs of one size and of ten times that size.

    python benchmarks/limits.py [WORD...]

Each try has a new daemon, capped at 2 GB of memory and 60 s of CPU. A WORD picks the tries with it in
their name. It needs Linux, and exits 1 if a limit does not hold or a cost grows faster than its job.
"""

import json
import os
import re
import resource
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from oversize import GROWING, LIMITS
from support.node import Node
from support.provider import StrictProvider
from support.rig import PATHS, body_for, rig_config

CAPS = {resource.RLIMIT_DATA: 2 << 30, resource.RLIMIT_CPU: 60}
MOST_GROWTH = 20  # for ten times the job: a quadratic cost shows as about 100
LEAST_SECONDS, LEAST_MB = 0.05, 10  # below these, a ratio is noise


class Cost(NamedTuple):
    text: str
    status: int
    seconds: float
    mb: float

    def __str__(self):
        return f"{self.status} {self.seconds:6.2f} s {self.mb:5.0f} MB"


def used(pid):
    """The CPU seconds and the peak megabytes so far."""
    stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK"), int(peak[1]) / 1024


def attempt(job):
    with tempfile.TemporaryDirectory() as home, StrictProvider() as provider:
        provider.strict = False
        config = rig_config(provider)
        config["providers"]["quirky"]["models"] |= {"inlined": {"plain_schemas": True}}
        node = Node(Path(home), config, {"WAYSTATION_LOCAL_SERVERS": ""}).start()
        try:
            for kind, cap in CAPS.items():
                resource.prlimit(node.process.pid, kind, (cap, cap))
            node.request(PATHS["chat"], body_for("chat"))
            provider.script = lambda request: job.answer
            before = used(node.process.pid)
            body = job.body if isinstance(job.body, bytes) else json.dumps(job.body).encode()
            answer = node.request(PATHS[job.client], body, job.headers)
            node.call("usage.report")  # which waits for the ledger, so that its cost counts too
            seconds, mb = (new - old for new, old in zip(used(node.process.pid), before, strict=True))
            return Cost(answer.text[-2000:], answer.status, seconds, mb)
        except Exception as error:
            return Cost(f"the daemon did not survive: {error!r}", 0, 0, 0)
        finally:
            node.close()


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
