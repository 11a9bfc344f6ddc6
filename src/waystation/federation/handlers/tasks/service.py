"""The handler of task messages. It starts runs, keeps deadlines, and recovers after a restart."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Collection, Coroutine
from functools import partial
from typing import Any

import msgspec

from waystation.background import repeat
from waystation.errors import Refusal
from waystation.federation.delivery.inbox import Inbox, Place
from waystation.federation.delivery.kinds import AfterCommit, Handler
from waystation.federation.delivery.outbound import Draft, Outbound
from waystation.federation.handlers.files.bundles import Bundles
from waystation.federation.handlers.tasks import charges
from waystation.federation.handlers.tasks.delegated import Delegated
from waystation.federation.handlers.tasks.records import TaskRecords, asks_for_work
from waystation.federation.handlers.tasks.reports import Reports
from waystation.federation.handlers.tasks.run import Run
from waystation.federation.handlers.tasks.slots import Slots
from waystation.federation.handlers.tasks.task import (
    CANCELED,
    DROPPED,
    EXPIRED,
    HELD_CODES,
    INTERRUPTED,
    Report,
    State,
    Task,
    TaskFailure,
    answer_refused,
)
from waystation.federation.peers.local import Local
from waystation.federation.peers.offers import PERSON, asked_worker, is_for_person, offered
from waystation.federation.peers.registry import Peers
from waystation.federation.peers.status import PeerStatus
from waystation.federation.protocol.files import Files
from waystation.federation.protocol.frames import Refused
from waystation.federation.protocol.message import Message
from waystation.store.db.database import Transaction
from waystation.store.federation import inbox as inbox_table
from waystation.store.federation import tasks as table
from waystation.store.federation.inbox import QUESTION

RUN_BYTES = 16_000  # about what a waiting run takes in memory
DISMISSED = TaskFailure("TASK_DISMISSED", "The peer dismissed the task without an answer.")
# A task that ends so says nothing of the peer: a cap, a deadline, a cancellation or the gates stopped it.
_BLAMELESS = {
    *("BUDGET_EXCEEDED", "ANSWER_CUT_SHORT", "PRICE_UNKNOWN", "HOP_LIMIT_EXCEEDED"),
    *(EXPIRED.code, CANCELED.code, DROPPED.code, *HELD_CODES),
}

log = logging.getLogger(__name__)


class Tasks(Handler):
    def __init__(
        self,
        inbox: Inbox,
        local: Local,
        peers: Peers,
        status: PeerStatus,
        outbound: Outbound,
        bundles: Bundles,
    ) -> None:
        super().__init__(inbox)
        self._local = local
        self._db = local.store.db
        self._peers = peers
        self._status = status
        self.records = TaskRecords(local.store, inbox)
        self.reports = Reports(self._db, self.records, outbound)
        self.delegated = Delegated(local, peers, outbound.screening, bundles, self.records)
        self.runs: dict[str, Run] = {}  # waiting for a worker, or at work
        self._new_run = partial(
            Run, local, peers, status, outbound, self.records, self.reports, self.delegated, Slots(local)
        )
        self._queued: Counter[str] = Counter()  # bytes of those runs, by peer
        self._errands: set[asyncio.Task[None]] = set()
        self._stopping = False

    async def start(self) -> None:
        for task in await self.records.select(table.open_incoming):
            if task.called_off and task.state != "working":
                self._errand(self.cancel(task))
            elif task.automatic and task.state == "submitted":
                self._launch(task)
            elif task.automatic and task.state == "working":
                self._launch(task).stop("failed", INTERRUPTED)
        self._local.jobs.spawn(repeat("Keeping tasks' deadlines", self._keep_deadlines))

    async def stop(self) -> None:
        """Tasks at work end as failed. Those still waiting for a worker start with the node."""
        self._stopping = True
        for run in self.runs.values():
            run.shut_down()
        await asyncio.gather(*self._errands)

    def sent(self, tx: Transaction, message: Message) -> None:
        self.records.sent(tx, message)

    def signed_again(self, tx: Transaction, old_id: str, message: Message) -> AfterCommit:
        if message.reply_to or not asks_for_work(message):
            return None
        self.records.rename(tx, old_id, message)
        return partial(self.reports.wake, old_id)

    async def send_files(
        self, peer_id: str, files: Files, reply_to: str | None, ttl: float | None, owner: str | None
    ) -> tuple[str, ...]:
        unread = await self.delegated.unread(peer_id, files)
        await self.delegated.bundles.send_ahead(peer_id, files, reply_to, ttl, owner)
        return unread

    async def inspect(self, message: Message) -> tuple[Place, ...]:
        return await self.delegated.inspect(message)

    async def releasing(self, message: Message) -> None:
        await self.delegated.releasing(message)

    async def dropped(self, message: Message) -> None:
        await self.delegated.bundles.discard(message.recipient, message.files)
        if message.type == "task-result":
            task = await self._db.read(lambda tx: self.records.get(tx, message.reply_to or ""))
            if task and task.is_open:
                await self.end(task, "failed", DROPPED)
            elif task:
                await self.reports.tell(
                    task.peer, task.id, Report("failed", failure=DROPPED, spent=task.report.spent)
                )

    async def let_in(self, message: Message) -> None:
        """A worker reports when it starts. A task for a person would seem to be held until it is answered."""
        if asks_for_work(message):
            task = await self.records.load(message.reply_to or message.id)
            if task.is_open and not task.automatic:
                await self.reports.tell(
                    task.peer, task.id, task.moved("working", "Released from quarantine.")
                )

    async def discarded(self, message: Message, code: str) -> None:
        if not asks_for_work(message):
            return
        report = (
            Report("failed", failure=EXPIRED)
            if code == EXPIRED.code
            else Report("rejected", failure=DISMISSED)
        )
        if message.reply_to is None:
            await self.reports.tell(message.sender, message.id, report)
            return
        task = await self._db.read(lambda tx: self.records.get(tx, message.reply_to or ""))
        if task and (task.direction, task.peer, task.state) == ("in", message.sender, "input-required"):
            failure = answer_refused("the gates held it, and it was dropped")
            await self.reports.tell(task.peer, task.id, task.moved(task.state, task.report.result, failure))

    def undelivered(self, tx: Transaction, message: Message, refused: Refused) -> AfterCommit:
        if not asks_for_work(message):
            return None
        self.records.undelivered(tx, message, refused)
        return partial(self.reports.wake, message.reply_to or message.id)

    def received(self, tx: Transaction, message: Message) -> AfterCommit:
        task: Task | None
        if message.type == "task-cancel" and (after := self._cancel_quarantined(tx, message)):
            return after
        if message.reply_to:
            task = self.records.received(tx, message, self.reports.is_awaited(message.reply_to))
        elif asks_for_work(message):
            workers = self._local.settings.workers
            on_offer = offered(workers, self._peers.find(message.sender))
            task = self.records.open(tx, message, bool(on_offer), is_for_person(workers, message.payload))
        else:  # it names no task, so only a person can make sense of it
            return super().received(tx, message)
        if task is None:
            return None
        if task.inbox == message.id:
            self.inbox.put(tx, message, label=QUESTION if task.state == "input-required" else "")
        return partial(self._follow_up, task, message)

    def withheld(self, tx: Transaction, message: Message, refused: Refused) -> AfterCommit:
        if message.type == "task-cancel" and refused.code == "TRUST_TOO_LOW":
            # The task's own strike may have cost its sender the level, which a release would give back.
            return self._cancel_quarantined(tx, message)
        if message.type == "task-result" and (task := self.records.withheld(tx, message, refused)):
            return partial(self._follow_up, task, message)
        if refused.held and message.reply_to and asks_for_work(message):
            self.records.answer_quarantined(tx, message)
        return None

    def _cancel_quarantined(self, tx: Transaction, cancel: Message) -> AfterCommit:
        id, peer = cancel.reply_to or "", cancel.sender
        if not any(row.peer == peer for row in inbox_table.by_id(tx, "quarantined", id)):
            return None
        self.inbox.remove(tx, id)

        def confirm() -> None:
            self._local.store.audit.record("message_withdrawn", "security", peer=peer, messageId=id)
            self._errand(self.reports.tell(peer, id, Report("canceled", failure=CANCELED)))

        return confirm

    async def peer_gone(self, peer_id: str, code: str) -> None:
        parted = "evicted" if code == "PEER_EVICTED" else "left"
        failure = TaskFailure(
            code, f"One node {parted} the other before the answer came. See `waystation federation status`."
        )

        def give_up(tx: Transaction) -> list[Task]:
            tasks = self.records.unseal(table.open_outgoing(tx, peer_id))
            for task in tasks:
                self.records.give_up(tx, task.id, "failed", failure)
            return tasks

        for task in await self._db.run(give_up):
            self.reports.wake(task.id)

    async def within_budget(self, to: str, draft: Draft) -> Draft:
        """A new task, capped by what the member who sends it has left."""
        if not (owner := draft.owner):
            return draft
        for_person = "/" in to or asked_worker(draft.payload) == PERSON
        budget = await self._db.read(lambda tx: charges.within_key(tx, owner, draft.budget, for_person))
        return draft._replace(budget=budget)

    async def find(self, id: str) -> Task:
        """A task, by its own id or by that of its message in the inbox."""
        if task := await self._db.read(lambda tx: self.records.get(tx, id)):
            return task
        entry = await self.inbox.entry(id)
        return await self.records.load((entry and entry.message.reply_to) or id)

    async def seen(self, task: Task) -> None:
        """Whoever sent the task has its result, which need not wait in the inbox any more."""
        if task.direction == "out" and task.inbox and not task.is_open:
            records = self.records
            await self._db.run(lambda tx: records.edit(tx, task.id, partial(records.collect, tx)))

    async def cancel(self, task: Task) -> None:
        await self.end(task, "canceled", CANCELED)

    async def turn_down(self, message_ids: Collection[str]) -> int:
        """Reject the tasks that these messages in the inbox bring, so that their senders stop waiting."""
        waiting = await self.records.select(table.open_incoming)
        tasks = [task for task in waiting if task.inbox in message_ids and task.state == "submitted"]
        await asyncio.gather(*(self.end(task, "rejected", DISMISSED) for task in tasks))
        return len(tasks)

    async def end(self, task: Task, state: State, failure: TaskFailure) -> None:
        """Stop a task of either direction, and return once it has ended."""
        if task.direction == "out":
            return await self.reports.call_off(task, state, failure)
        # A run is also what hands in the edits of a worker that waits for an answer.
        if run := self.runs.get(task.id) or (self._launch(task) if task.edits else None):
            run.stop(state, failure)
            await run.done.wait()
        if (task := await self.records.load(task.id)).is_open:
            await self.reports.finish(task, task.moved(state, failure=failure))
        return None

    def _follow_up(self, task: Task, message: Message) -> None:
        if task.direction == "out":
            self._errand(self._take_note(task))
        elif message.type == "task-cancel":
            self._errand(self.cancel(task))
        elif task.automatic:
            self._launch(task)

    def _launch(self, task: Task) -> Run:
        run = self.runs[task.id] = self._new_run(task.id)
        if self._stopping:
            run.shut_down()
        peer, size = task.peer, len(msgspec.json.encode(task.payload)) + RUN_BYTES
        self._queued[peer] += size
        if self._queued[peer] > self._local.settings.max_queue_bytes:
            run.stop(
                "rejected", TaskFailure("WORKER_BUSY", "Too many of the sender's tasks wait here already.")
            )

        async def carry_out() -> None:
            try:
                await run.carry_out()
            finally:
                self._queued[peer] -= size
                if self.runs.get(task.id) is run:
                    del self.runs[task.id]

        self._errand(carry_out())
        return run

    async def _take_note(self, task: Task) -> None:
        """Feed a peer's report to the breaker and to trust, before anyone who waits for it goes on."""
        report, notes = task.report, []
        if not task.is_open and (report.spent.tokens or report.spent.nano):
            notes.append(
                self._status.report_spend(task.peer, report.spent.tokens, report.spent.nano, task.id)
            )
        blameless = task.presumed or (report.failure is not None and report.failure.code in _BLAMELESS)
        if task.state in ("completed", "failed") and not blameless:
            notes.append(self._status.interaction(task.peer, task.state == "completed"))
        try:
            await asyncio.gather(*notes)
        finally:
            self.reports.wake(task.id)

    async def _keep_deadlines(self) -> None:
        for run in self.runs.values():
            run.stop_if_distrusted()
        while self.records.soonest <= time.time():
            overdue = await self._db.run(lambda tx: self.records.overdue(tx, time.time(), 200))
            await asyncio.gather(*(self.end(task, "failed", EXPIRED) for task in overdue))

    def _errand(self, work: Coroutine[Any, Any, None]) -> None:
        async def logged() -> None:
            try:
                await work
            except Refusal as refusal:
                log.error("A task could not be carried through. %s", refusal)
            except Exception:
                log.exception("A task could not be carried through.")

        errand = asyncio.create_task(logged())
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)
