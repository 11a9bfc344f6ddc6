"""One run of a worker on a task: its slot, its key, its end and its account."""

import asyncio
import logging
import re
import time
from contextlib import AsyncExitStack, suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from waystation.config.sections.workers import Worker
from waystation.errors import Refusal
from waystation.federation.branches.checkout import Patch
from waystation.federation.delivery.outbound import Outbound
from waystation.federation.handlers.tasks.allowance import Caps
from waystation.federation.handlers.tasks.delegated import Cleared, Delegated
from waystation.federation.handlers.tasks.records import TaskRecords
from waystation.federation.handlers.tasks.reports import Reports
from waystation.federation.handlers.tasks.slots import Slots
from waystation.federation.handlers.tasks.subtasks import Subtasks
from waystation.federation.handlers.tasks.task import (
    CANCELED,
    DROPPED,
    EXPIRED,
    INTERRUPTED,
    MOST_UNSCANNED,
    Report,
    State,
    Task,
    TaskFailure,
    TaskSpend,
    account,
)
from waystation.federation.peers import offers
from waystation.federation.peers.local import Local
from waystation.federation.peers.registry import Peers
from waystation.federation.peers.status import PeerStatus
from waystation.federation.peers.trust import Level
from waystation.federation.protocol.budget import Budget
from waystation.federation.protocol.files import Files
from waystation.federation.workers import setup
from waystation.federation.workers.checks import CheckResult, run_check, run_checks
from waystation.federation.workers.job import QUESTION_MARK, Job, WorkerFailure, failed, too_much_output
from waystation.federation.workers.run import work
from waystation.federation.workers.workspace import Workspace, discard_scratch, open_workspace
from waystation.store.keys import key_spend

# Seconds that a worker has to give its answer after a call was refused for the budget.
ANSWER_GRACE = 2.0
FIRST_PROGRESS, NEXT_PROGRESS, OFFLINE_PROGRESS = 0.3, 2.0, 60.0
LONGEST_PROGRESS = 2000

TIMED_OUT = TaskFailure("TASK_TIMEOUT", "The worker ran out of time.")
DISTRUSTED = TaskFailure("TRUST_TOO_LOW", "The sender may no longer use this worker.")
CRASHED = TaskFailure("WORKER_FAILED", "The node failed while it ran the task. Its operator's log says why.")
_SPENT = {
    "BUDGET_EXCEEDED": "What is left of the budget does not cover the worker's next model call.",
    "PRICE_UNKNOWN": "The worker's model has no price, so a dollar cap cannot be kept. Cap tokens instead.",
}
# A worker that is stopped for any other reason still hands in what it has changed.
_UNWANTED = (CANCELED.code, DISTRUSTED.code, DROPPED.code)
# Models like to say what they have done first, and to put the mark in bold.
_QUESTION = re.compile(rf"^\**{QUESTION_MARK}\** *", re.MULTILINE)

log = logging.getLogger(__name__)


class Run:
    def __init__(
        self,
        local: Local,
        peers: Peers,
        status: PeerStatus,
        outbound: Outbound,
        records: TaskRecords,
        reports: Reports,
        delegated: Delegated,
        slots: Slots,
        id: str,
    ) -> None:
        self.id = id
        self.done = asyncio.Event()
        self.subtasks: Subtasks | None = None  # while the worker is at work
        self._local, self._peers, self._status, self._outbound = local, peers, status, outbound
        self._records, self._reports, self._slots = records, reports, slots
        self._delegated = delegated
        self._at_work: tuple[Job, Workspace] | None = None
        self._change: Patch | None = None  # once the worker has finished
        self._checking = asyncio.Lock()
        self._using: tuple[str, Worker] | None = None  # the peer and the worker, once it has a slot
        self._ending: Report | None = None
        self._refused: TaskFailure | None = None
        self._shutting_down = False
        self._leaving = False  # the shutdown is all that stopped it
        self._key: str | None = None
        self._progress: str | None = None
        self._slot = AsyncExitStack()
        self._attempting = asyncio.create_task(self._attempt())

    def stop(self, state: State, failure: TaskFailure) -> None:
        if self._ending is None:
            self._ending = Report(state, failure=failure)
            self._attempting.cancel()

    def shut_down(self) -> None:
        self._shutting_down, self._leaving = True, self._ending is None
        self.stop("failed", INTERRUPTED)

    def stop_if_distrusted(self) -> None:
        if self._using:
            peer, needed = self._peers.get(self._using[0]), offers.level_needed(self._using[1])
            if not peer or peer.state == "EVICTED" or peer.level < needed:
                self.stop("failed", DISTRUSTED)

    async def carry_out(self) -> None:
        try:
            async with self._slot:  # held until all that the run spent is on the books
                await asyncio.wait([self._attempting])
                if self._key or not self._leaving:
                    await self._close_with_retries(self._outcome())
        finally:
            self.done.set()

    async def check(self, name: str) -> CheckResult:
        """One of the operator's checks, at the worker's own request."""
        if self._at_work is None or name not in self._at_work[0].worker.checks:
            raise Refusal("UNKNOWN_CHECK", "The worker has no such check. Its briefing names them.")
        job, workspace = self._at_work
        async with self._checking:
            return await run_check(job, workspace.place, name)

    async def _attempt(self) -> Report:
        task = await self._records.load(self.id)
        try:
            if task.files and task.files.continues and not offers.asked_worker(task.payload):
                task.worker = (await self._delegated.earlier(task.peer, "in", task.files))[-1].worker
            name, worker = self._chosen(task)
            task.worker, task.payload, task.asked = name, None, ""  # a long queue keeps these on disk
            taking = self._slots.take(task, name, worker, lambda: bool(self.subtasks and self.subtasks.out))
            slot = await self._slot.enter_async_context(taking)
            self._using = task.peer, worker
            self._chosen(task)  # its sender may have lost trust while it waited
            if time.time() >= task.deadline:
                return Report("failed", failure=EXPIRED)
            return await self._work(task, name, worker, slot.caps)
        except WorkerFailure as failure:
            self._log(failure)
            why = self._refused or TaskFailure(failure.code, failure.message)
            return Report("failed", failure.partial, failure=why)
        except Refusal as refusal:
            return Report("failed" if self._key else "rejected", failure=_for_peer(refusal))

    def _chosen(self, task: Task) -> tuple[str, Worker]:
        peer, workers = self._peers.get(task.peer), self._local.settings.workers
        if peer is None or peer.state != "ACTIVE":
            raise Refusal("PEER_SUSPENDED", "This node takes no new work from the sender for now.")
        name = offers.choose(workers, peer, task.worker or offers.asked_worker(task.payload))
        return name, workers[name]

    async def _work(self, task: Task, name: str, worker: Worker, caps: Caps) -> Report:
        store = self._local.store
        worker = setup.located(worker, self._local.config.path, store.folder)
        earlier = await self._delegated.earlier(task.peer, "in", task.files)
        steps = await self._delegated.steps([*earlier, task])
        first = (earlier[0] if earlier else task).files
        base = first.base if first else None
        if base or any(step.attachments for step in steps):
            worker = setup.among_peers_files(worker, self._peers.find(task.peer).level >= Level.TRUSTED)
        key, secret = await store.keys.create(
            f"task-{task.id[:12]}", max_tokens=caps.tokens, max_usd=caps.nano, task=task.id, peer=task.peer
        )
        self._key = key.id

        def begin(stored: Task) -> None:
            stored.apply(stored.moved("working"), time.time())
            stored.worker, stored.key = name, key.id

        # On disk before the worker starts, so that a crash can never lead to a second run.
        task = await store.db.run(lambda tx: self._records.edit(tx, self.id, begin))
        store.audit.record("task_started", "message", peer=task.peer, messageId=task.id, worker=name)
        job = Job(
            worker=worker,
            message=_as_given(task, earlier, caps),
            own_files=setup.own_files(self._local.config.path, store.folder),
            url=self._local.url,
            key=secret,
            context_window=setup.context_window(self._local.config, worker),
            progress=self._note_progress,
            base=base,
            steps=steps,
        )
        self.subtasks = Subtasks(
            store, self._peers, self._outbound, self._records, self._reports, task, worker, key.id
        )
        telling = asyncio.create_task(self._tell_progress(task, key.id))
        timer = asyncio.get_running_loop().call_later(worker.timeout, self.stop, "failed", TIMED_OUT)
        try:
            workspace = await self._slot.enter_async_context(open_workspace(job))
            self._at_work = job, workspace
            with store.budgets.watching(key.id, self._on_refused):
                report = _report_of(await work(job, workspace))
            timer.cancel()
            if worker.write and report.state == "completed":
                await self._read_change(workspace)  # first, so that what the checks leave stays here
                report = replace(report, checks=await run_checks(job, workspace.place))
            await self.subtasks.linger()
        finally:
            timer.cancel()
            telling.cancel()
        return report

    async def _read_change(self, workspace: Workspace) -> None:
        async with self._checking:  # a check that the worker started could still be writing
            self._change = await workspace.changes()

    async def _with_changes(self, task: Task, report: Report) -> tuple[Report, Cleared, Files | None]:
        """A branch's changes go as files. Without a base they are a patch in the report itself.

        After a question they stay here, as the edits that the next run starts from.
        """
        job, workspace = self._at_work if self._at_work and self._at_work[0].worker.write else (None, None)
        if not (job or task.edits) or (report.failure and report.failure.code in _UNWANTED):
            return report, Cleared(), None
        base = job.base if job else task.edits and task.edits.base
        try:
            if workspace and self._change is None:
                await self._read_change(workspace)
            change = self._change or await self._delegated.edits(task)
            if report.state == "input-required":
                kept = await self._delegated.keep(task.peer, change) if change.data else None
                return report, Cleared(), kept and replace(kept, base=base)
            if not base:
                patch = _as_text(change.data, report, job.worker if job else None)
                return replace(report, patch=patch), Cleared(), None
            if not change.data:
                return report, Cleared(), None
            look_up = workspace.already_given if workspace else None
            cleared = await self._delegated.clear_result(task.peer, change, look_up)
            return replace(report, unscanned=tuple(cleared.unscanned[:MOST_UNSCANNED])), cleared, None
        except Refusal as refusal:
            if refusal.code == "STORE_UNAVAILABLE":
                raise
            self._log(refusal)
            failure = report.failure or _for_peer(refusal)
            return replace(report, state="failed", failure=failure), Cleared(), None

    def _log(self, refusal: Refusal) -> None:
        detail = refusal.detail if isinstance(refusal, WorkerFailure) else refusal.message
        log.warning("Task %s: %s %s", self.id, refusal.code, self._local.guard.scrub(detail))

    def _outcome(self) -> Report:
        if self._attempting.cancelled():
            return self._ending or Report("failed", failure=INTERRUPTED)
        if error := self._attempting.exception():
            log.error("Task %s failed inside the node.", self.id, exc_info=error)
            return Report("failed", failure=CRASHED)
        return self._attempting.result()

    async def _close_with_retries(self, report: Report) -> None:
        """An answer that is paid for outlasts an outage of the store."""
        while True:
            try:
                return await self._close(report)
            except Refusal as refusal:
                if refusal.code != "STORE_UNAVAILABLE" or self._shutting_down:
                    raise
            await asyncio.sleep(1)

    async def _close(self, report: Report) -> None:
        store = self._local.store
        if subtasks := self.subtasks:
            self.subtasks = None
            await subtasks.close()
        if self._key:
            await store.keys.revoke(self._key)
        task = await self._records.load(self.id)
        if task.key and not self._key:  # left by a crash
            await asyncio.gather(store.keys.revoke(task.key), asyncio.to_thread(discard_scratch, task.id))
        measured = task.measured
        if key := self._key or task.key:
            billed = await store.keys.billed(key)
            measured += TaskSpend.of(billed.tokens, billed.cost)
        report, cleared, edits = await self._with_changes(task, report)
        report = account(report, measured, await self._reports.end_children(self.id))

        def release_key(stored: Task) -> None:
            stored.key, stored.measured, stored.edits = None, measured, edits

        await self._reports.finish(task, report, release_key, cleared.findings, cleared.files)
        await self._delegated.bundles.discard(task.peer, task.edits)
        code = report.failure and report.failure.code
        details = {"peer": task.peer, "messageId": task.id, "state": report.state, "code": code}
        store.audit.record("task_ended", "message", tokens=measured.tokens, usd=measured.usd, **details)
        if measured.nano:
            await self._status.review(task.peer)

    def _on_refused(self, refusal: Refusal) -> None:
        if self._refused is None and refusal.code in _SPENT:
            self._refused = TaskFailure(refusal.code, _SPENT[refusal.code])
            asyncio.get_running_loop().call_later(ANSWER_GRACE, self.stop, "failed", self._refused)

    def _note_progress(self, text: str) -> None:
        # Never cut short: the gates would not know the first half of a secret.
        if len(text) <= LONGEST_PROGRESS:
            self._progress = text

    async def _tell_progress(self, task: Task, key: str) -> None:
        """Only the latest line goes out, and seldom, so that a talkative worker cannot fill the outbox."""
        await asyncio.sleep(FIRST_PROGRESS)
        told = None
        while True:
            pause = NEXT_PROGRESS
            with suppress(Refusal):
                billed = await self._local.store.db.read(lambda tx: key_spend.total(tx, key))
                spent = task.report.spent + TaskSpend.of(billed.tokens, billed.cost)
                if told != (report := replace(task.moved("working", self._progress), spent=spent)):
                    told = report
                    message = await self._reports.report(task, report)
                    if await self._outbound.delivery(message) == "queued":
                        pause = OFFLINE_PROGRESS
            await asyncio.sleep(pause)


def _as_given(task: Task, earlier: list[Task], caps: Caps) -> dict[str, Any]:
    budget = Budget(task.budget.max_hops, task.budget.hop_count, caps.tokens, caps.nano)
    return {
        "messageId": task.id,
        "from": task.peer,
        "type": task.type,
        "payload": task.payload,
        "budget": budget.describe(),
        "history": msgspec.to_builtins(task.history),
        "conversation": [{"task": one.asked or one.summary, "result": one.report.result} for one in earlier],
    }


def _report_of(answer: str) -> Report:
    question, marked = _QUESTION.subn("", answer.strip(), count=1)
    return Report("input-required", question.strip()) if marked else Report("completed", answer)


def _as_text(patch: bytes, report: Report, worker: Worker | None) -> str:
    if worker and len(patch) + len(str(report.result).encode()) > worker.max_output:
        raise too_much_output()
    try:
        return patch.decode()
    except UnicodeDecodeError as error:
        raise failed("The worker changed text that is not UTF-8, which only a branch can hold.") from error


def _for_peer(refusal: Refusal) -> TaskFailure:
    """The store's refusals name local paths."""
    return TaskFailure(
        refusal.code, CRASHED.message if refusal.code.startswith("STORE_") else refusal.message
    )
