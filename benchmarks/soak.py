"""Mixed traffic with faults through a real daemon, checking every reply, the process and the ledger.

    python benchmarks/soak.py [--minutes 20] [--rate 20] [--seed 1] [--postgres] [--no-outages]

Beside the model requests run long conversations, web searches, a peer's tasks with branches and attachments,
A2A tasks in both directions, and changes to the settings. It needs Linux, git and the `a2a` extra. It
exits 1 if anything went wrong.
"""

import argparse
import asyncio
import itertools
import math
import os
import random
import re
import secrets
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import aiohttp

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from soaking import edits, replies, searches
from soaking.cases import LATE_FAULTS, TIMEOUT, TRIES, Case, Unserved, last_note
from soaking.conversations import conversations
from soaking.outages import Outages
from soaking.tasks import Tasks
from support.a2a_agent import serving
from support.delegation import node_config, pair, start_node
from support.ledger import PRICED
from support.node import Node, free_port
from support.provider import MODEL, StrictProvider
from support.rig import DIALECTS, PATHS
from support.team import PostgresServer

from waystation.errors import Refusal

HANG = 60  # seconds for one request
TASK_HANG = 150  # and for one task, search or edit
EXPECTED = (
    *("right reply", "turns of long conversations", "right search", "right import and use", "right task"),
    *("right branch", "right A2A task", "A2A result kept its secret", "right task at an A2A agent"),
)
NO_FILES = "open files"  # in the error of a call for which no socket could be opened
MOST_GROWTH = 1.05  # of memory, from the third quarter of the run to the last
CACHES_FILLING = 20_000  # requests, during which memory grows faster than that
OPENED_LATER = 10  # descriptors that are opened on first use, such as two for each of the store's readers
KEPT_CONNECTIONS = 95  # seconds until idle connections to the provider are closed: two of aiohttp's sweeps


class Soak:
    def __init__(self, options, provider, agent, folder, postgres):
        self.options = options
        self.provider = provider
        self.cases = {}
        self.outcomes = Counter()
        self.problems = []
        self.samples = []
        self.imported_keys = []
        self.reloads = 0
        self.running = True
        self.search_port, self.a2a_port = free_port(), free_port()
        self.store = {"url": postgres.new_database(), "secret": secrets.token_hex()} if postgres else {}
        provider.strict, provider.script = False, self.script
        self.tasks = Tasks(self, folder, agent)
        self.node = Node(folder / "soaked", self.settings(), {"WAYSTATION_LOCAL_SERVERS": ""})
        self.outages = Outages(self.node, postgres)
        # The tight key runs out about halfway.
        self.tight_cap = int(options.minutes * 60 * options.rate * 30)

    def settings(self):
        entry = {"timeout": TIMEOUT, "max_concurrency": 64, **PRICED}
        names = {dialect: [f"{dialect}-a", f"{dialect}-b"] for dialect in DIALECTS}
        order = -1 if self.reloads % 2 else 1
        service = f"http://127.0.0.1:{self.search_port}"
        return {
            "server": {"keep_alive": 2},
            "providers": {
                name: self.provider.settings(protocol=dialect, **entry)
                for dialect, pair in names.items()
                for name in pair
            },
            "model_mapping": {d: [f"{name}/{MODEL}" for name in pair[::order]] for d, pair in names.items()},
            "search": {"service": "searxng", "base_url": service, "price": searches.PRICE},
            "store": self.store,
            **node_config(workers=self.tasks.workers(), a2a={"listen": f"127.0.0.1:{self.a2a_port}"}),
            "retry": {"max_attempts": TRIES, "first_delay": 0.05},
        }

    def script(self, request):
        self.provider.requests.clear()
        return self.cases[last_note(request).split()[0]].answer(request)

    def federate(self, peer):
        self.peer, self.node.name = peer, "soaked"
        self.node.call("federation.init", name="soaked", endpoints=[f"wss://127.0.0.1:{free_port()}"])
        pair(peer, self.node, "TRUSTED")
        self.tasks.connect(peer)

    async def run(self):
        caps = {"open": {}, "capped": {"maxUsd": 10_000}, "tight": {"maxTokens": self.tight_cap}}
        self.keys = {
            name: self.node.call("keys.create", name=name, **cap)["key"] for name, cap in caps.items()
        }
        self.session = aiohttp.ClientSession(self.node.url, connector=aiohttp.TCPConnector(limit=0))
        for dialect in DIALECTS:  # a first request loads code, which must not eat up the others' timeouts
            await self.send(Case(f"first-{dialect}", dialect, dialect))
        self.before = self.measure()
        chores = [asyncio.create_task(self.watch())]
        if self.options.outages:
            chores.append(asyncio.create_task(self.outages.run(self.expect)))
        pauses = {  # seconds between one job and the next of its kind
            partial(searches.search, self): 0.5,
            partial(edits.edit, self): 8,
            self.tasks.echo: 1,
            self.tasks.branch: 4,
            self.tasks.from_client: 1,
            self.tasks.to_agent: 8,
        }
        async with self.session, searches.serving(self, self.search_port), asyncio.TaskGroup() as group:
            for chore in (*itertools.starmap(self.repeat, pauses.items()), *conversations(self)):
                group.create_task(chore)
            for number in range(int(self.options.minutes * 60 * self.options.rate)):
                group.create_task(self.send(Case.draw(number, self.options.seed)))
                # Bursts of twenty and then a rest, so that requests overlap.
                await asyncio.sleep(0 if (number + 1) % 20 else 20 / self.options.rate)
            self.running = False
        for chore in chores:
            self.expect(chore.cancel(), f"a part of the soak ended early: {chore}")
        await asyncio.sleep(KEPT_CONNECTIONS)
        self.after = self.measure()
        self.left_open = [
            str(each.readlink()) for each in Path(f"/proc/{self.node.process.pid}/fd").iterdir()
        ]

    async def repeat(self, job, pause):
        name = getattr(job, "func", job).__name__
        for number in itertools.takewhile(lambda _: self.running, itertools.count()):
            began = time.monotonic()
            try:
                self.outcomes[await asyncio.wait_for(job(number), TASK_HANG)] += 1
            except (Unserved, Refusal, aiohttp.ClientConnectionError) as error:
                self.outcomes[f"{name} failed in an outage"] += 1
                self.expect(self.outages.struck(began), f"{name} {number}: {error!r}")
            except Exception as error:
                self.expect(False, f"{name} {number}: {error!r}")
            await asyncio.sleep(pause)

    async def watch(self):
        while True:
            await asyncio.sleep(1)
            self.samples.append(self.measure())
            if len(self.samples) % 60 == 0:
                print(f"{len(self.cases)} sent, {len(self.problems)} problems,", self.samples[-1], flush=True)

    def measure(self):
        process = Path(f"/proc/{self.node.process.pid}")
        stat = (process / "stat").read_text().rpartition(")")[2].split()
        return {
            "MB": round(int(stat[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20, 1),
            "descriptors": len(list((process / "fd").iterdir())),
            "threads": int(stat[17]),
            "cpuSeconds": (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK"),
        }

    async def send(self, case):
        self.cases[case.name] = case
        patience = random.uniform(0, 0.25) if case.reader == "hangs up" else HANG
        began = time.monotonic()
        try:
            async with asyncio.timeout(patience):
                status, body = await self.exchange(case)
            self.outcomes[judge(case, status, body, self.outages.struck(began))] += 1
        except TimeoutError:
            self.outcomes["hung up"] += 1
            self.expect(case.reader == "hangs up", f"no end in {HANG} s: {case}")
        except aiohttp.ClientConnectionError as error:
            self.outcomes["not let in during an outage"] += 1
            self.expect(self.outages.struck(began) and not case.answers, f"{error!r}: {case}")
        except Exception as error:
            self.expect(False, f"{error!r:.500}: {case}")

    def headers(self, case):
        return {"x-api-key": self.keys[case.key], "x-session-id": case.session or case.name}

    async def exchange(self, case):
        async with self.session.post(
            PATHS[case.client], json=case.body(), headers=self.headers(case)
        ) as response:
            start = b""
            if case.reader == "blocked":  # for longer than the provider's timeout, which must not count it
                await asyncio.sleep(TIMEOUT * 2)
            while case.reader == "slow" and (piece := await response.content.read(200)):
                start += piece
                await asyncio.sleep(0.05)
            return response.status, start + await response.content.read()

    def expect(self, holds, problem):
        if not holds:
            self.problems.append(problem)
            print("PROBLEM:", problem[:1500], flush=True)

    def check_ledger(self):
        rows, after = defaultdict(list), 0
        while page := self.node.call("usage.attempts", after=after, limit=5000):
            after = page[-1]["id"]
            for row in page:
                rows[row["conversation"]].append(row)
        unsent, sessions = 0, defaultdict(list)
        for case in self.cases.values():
            sessions[case.session or case.name].append(case)
            self.expect(not case.leaked, f"the provider or the search service saw a secret: {case}")
            self.expect(not case.wrong_history, f"the provider got another history than was sent: {case}")
        for name, cases in sessions.items():
            made = [row for row in rows[name] if not refusal_of(row)]
            answers = [answer for case in cases for answer in case.answers]
            left = cases[0].reader == "hangs up"
            self.expect(matches(answers, made, left), f"the ledger has {made} for {cases}")
            unsent += len(made) - len(answers)
        calls = sum(len(case.answers) for case in self.cases.values())
        every = [row for some in rows.values() for row in some]
        refused = Counter(filter(None, map(refusal_of, every)))
        print(
            f"ledger: {len(every)} attempts = {calls} calls that the provider and the search service counted"
        )
        print(f"        + not sent: {dict(refused)} + {unsent} hung up before the provider had read them")
        self.expect(
            len(every) == calls + refused.total() + unsent, "the ledger has attempts that nobody made"
        )
        totals = self.node.call("usage.report")
        for name in ("inputTokens", "outputTokens"):
            self.expect(totals[name] == sum(row[name] for row in every), f"{name} is not the sum of the rows")
        for row in (row for row in every if row["outcome"] == "ok" and row["askedModel"] != "unlisted"):
            self.expect(math.isclose(row["usd"], cost_of(row), abs_tol=1e-10), f"the cost is wrong: {row}")
        dollars = sum(row["usd"] or 0 for row in every)
        self.expect(math.isclose(totals["usd"], dollars), f"{totals['usd']} is not the rows' sum, {dollars}")
        spent = sum(row["inputTokens"] + row["outputTokens"] for row in every if row["key"] == "tight")
        print(f"the tight key spent {spent} of {self.tight_cap} tokens")
        self.expect(spent <= self.tight_cap, "the tight key went past its cap")
        for key in self.node.call("keys.listing"):
            charged = sum(
                row["inputTokens"] + row["outputTokens"] for row in every if row["key"] == key["name"]
            )
            self.expect(key["spent"]["tokens"] == charged, f"{key} is not the sum of its rows, {charged}")
            self.expect(not key["reserved"]["tokens"], f"a reservation stays open: {key}")
        verified = self.node.run("audit", "verify")
        self.expect(verified.returncode == 0, f"the audit log: {verified.stdout}{verified.stderr}")

    def check_process(self):
        size = len(self.samples) // 4
        quarters = [self.samples[n * size : (n + 1) * size] for n in range(4)]
        medians = {
            name: [statistics.median(sample[name] for sample in quarter) for quarter in quarters]
            for name in ("MB", "descriptors")
        }
        print("medians by quarter:", medians, "peak MB:", max(sample["MB"] for sample in self.samples))
        print("before:", self.before, "after:", self.after)
        if len(self.cases) < CACHES_FILLING:
            print("the run is too short to tell a leak of memory from caches that fill")
        else:
            self.expect(medians["MB"][3] <= medians["MB"][2] * MOST_GROWTH, "memory is still growing")
        self.expect(
            self.after["descriptors"] <= self.before["descriptors"] + OPENED_LATER,
            f"descriptors stay open: {self.left_open}",
        )
        log = self.node.output
        print(f"reloads: {log.count('Reloaded the')} taken, {log.count('The last good settings')} refused")
        self.expect(
            "Traceback" not in log, f"the log has {log[max(0, log.find('Traceback') - 600) :][:1400]}"
        )

    def check_secrets(self):
        """None may lie in the clear in either node's files, but for an imported key in its own file."""
        secret = re.compile("|".join(["ghp_[A-Za-z0-9]{36}", *self.imported_keys]).encode())
        for path in (path for node in (self.node, self.peer) for path in node.home.rglob("*")):
            if path.is_file() and path.name != "config.yaml" and path.parent.name != "api-keys":
                with suppress(FileNotFoundError):
                    self.expect(not secret.search(path.read_bytes()), f"{path} holds a secret")
        self.expect("Traceback" not in self.peer.output, f"the peer's log has {self.peer.output[-1400:]}")

    def check_coverage(self):
        for outcome in EXPECTED:
            self.expect(self.outcomes[outcome], f"nothing ended as {outcome!r}, so run for longer")


def cost_of(row):
    if row["model"] == "web_search":
        return searches.PRICE
    price = PRICED["models"][MODEL]["price"]
    return (row["inputTokens"] * price["input"] + row["outputTokens"] * price["output"]) / 1e6


def refusal_of(row):
    """Why the attempt never left the daemon, if it did not."""
    if row["outcome"] in ("BUDGET_EXCEEDED", "STORE_UNAVAILABLE"):
        return row["outcome"]
    if "no answer in time" in (row["error"] or ""):  # on an overloaded machine
        return "not connected in time"
    return "no file to spare" if NO_FILES in (row["error"] or "") else None


def judge(case, status, body, in_outage):
    """How the request ended. Raises AssertionError if it may not end that way."""
    if case.key == "tight" and b"budget_exceeded" in body.lower():
        return "refused by the cap"
    if in_outage and (b"STORE_UNAVAILABLE" in body or NO_FILES.encode() in body):
        return "refused during an outage"
    if case.key == "tight" and case.answers[-1] and case.answers[-1].cut_short:
        return "cut short by the cap"
    if in_outage and case.fault and status != 200:  # its retries found no file to spare
        return "the provider's error"
    if status != 200:
        wanted = {"400": (400,), "outage": (503, 529)}.get(case.fault, ())
        assert status in wanted, f"HTTP {status} {body[:300]}"
        return "the provider's error"
    got, (text, calls) = replies.read(case.client, case.stream, body), case.expected()
    unretried = case.fault in ("400", "outage") or (in_outage and case.fault and not got.text)
    if not got.finished and unretried:  # a ping had opened the stream by then
        assert not got.text and not got.calls, got
        return "the provider's error"
    if not got.finished:
        assert case.fault in LATE_FAULTS and text.startswith(got.text) and not got.calls, body[-400:]
        return "error event after a true start"
    assert case.answers[-1] and (got.text, got.calls) == (text, calls), got
    return "right reply after a fault" if case.fault else "right reply"


def matches(answers, rows, left):
    """One row for each call that the provider saw, with its very token counts where it was answered."""
    unsent = left and len(rows) == len(answers) + 1 and rows[-1]["outcome"] == "cancelled"
    if len(rows) - unsent != len(answers):
        return False
    for row, reply in zip(rows, answers, strict=False):
        if left and row["outcome"] == "cancelled":
            continue
        counted = (row["inputTokens"], row["outputTokens"]) if row["outcome"] == "ok" else None
        if counted != (reply and (reply.input_tokens, reply.output_tokens)):
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rate", type=float, default=20, help="requests a second")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgres", action="store_true", help="keep the store in a new PostgreSQL server")
    parser.add_argument("--outages", action=argparse.BooleanOptionalAction, default=True)
    options, began = parser.parse_args(), time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(closing(PostgresServer())) if options.postgres else None
        agent = stack.enter_context(serving("JSONRPC", secrets.token_hex()))
        soak = Soak(options, stack.enter_context(StrictProvider()), agent, folder, postgres)
        stack.callback(soak.node.close)
        soak.node.start()
        soak.federate(start_node(stack, folder, "peer"))
        asyncio.run(soak.run())
        print(f"{len(soak.cases)} requests in {time.monotonic() - began:.0f} s")
        print(*(f"{count:8} {outcome}" for outcome, count in soak.outcomes.most_common()), sep="\n")
        print("outages:", dict(soak.outages.counts))
        soak.check_ledger()
        soak.check_process()
        soak.check_secrets()
        soak.check_coverage()
    print(f"{len(soak.problems)} problems")
    return bool(soak.problems)


if __name__ == "__main__":
    sys.exit(main())
