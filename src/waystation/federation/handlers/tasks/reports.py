"""Tells a task's other end of a change, and wakes whoever waits for one."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from waystation.errors import Refusal
from waystation.federation.delivery.inbox import Place
from waystation.federation.delivery.outbound import Draft, Outbound, Stopped
from waystation.federation.delivery.screening import listed
from waystation.federation.handlers.tasks.records import Change, TaskRecords
from waystation.federation.handlers.tasks.task import (
    CANCELED,
    EXPIRED,
    GRACE,
    Report,
    State,
    Task,
    TaskFailure,
)
from waystation.federation.protocol.files import Files
from waystation.federation.protocol.message import Message
from waystation.store.db.database import Database, Transaction
from waystation.store.federation import tasks as table
from waystation.store.ledger import peer_spend

TOO_LARGE = "The result does not fit in a message of 1 MiB. Ask for less at a time."
UNSENT = "The result could not be sent. The peer's operator can still read it."


class Reports:
    def __init__(self, db: Database, records: TaskRecords, outbound: Outbound) -> None:
        self._db = db
        self._records = records
        self._outbound = outbound
        self._watchers: dict[str, set[asyncio.Event]] = {}

    def is_awaited(self, id: str) -> bool:
        return id in self._watchers

    def wake(self, id: str | None) -> None:
        for watcher in self._watchers.get(id or "", ()):
            watcher.set()

    async def wait(self, id: str, until: Callable[[Task], bool], timeout: float | None) -> Task:
        """The task once `until` holds, or as it stands when the time is up."""
        changed, ids = asyncio.Event(), {id}
        self._watchers.setdefault(id, set()).add(changed)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    while not until(task := await self._records.load(id)):
                        if task.id in ids:
                            await changed.wait()
                            changed.clear()
                        else:  # it was renamed
                            ids.add(task.id)
                            self._watchers.setdefault(task.id, set()).add(changed)
                    return task
            return await self._records.load(id)
        finally:
            for each in ids:
                self._watchers[each].remove(changed)
                if not self._watchers[each]:
                    del self._watchers[each]

    async def report(
        self,
        task: Task,
        report: Report,
        change: Change | None = None,
        findings: tuple[Place, ...] = (),
        files: Files | None = None,
    ) -> Message:
        """Move a task that was given to this node, and tell its sender, in one commit.

        If the gates hold a result, the task moves here all the same, and its sender hears that it is held.
        """

        def also(tx: Transaction, _: Message) -> None:
            if change:
                self._records.edit(tx, task.id, change)

        try:
            draft = _draft(task.id, report)._replace(findings=findings, files=files)
            message = await self._outbound.send(task.peer, draft, also)
        except Stopped as stopped:
            if stopped.draft is None or report.state == "working":
                raise
            raise await self._hold(task, report, change, stopped) from None
        self.wake(task.id)
        return message

    async def tell(self, peer_id: str, task_id: str, report: Report) -> None:
        """Tell a sender of a task that has no open record here, if the sender can be told."""
        with suppress(Refusal):
            await self._outbound.send(peer_id, _draft(task_id, report)._replace(recorded=True))

    async def answer(self, task: Task, answer: object) -> Message:
        """Answer a peer's question about a task that this node sent."""
        return await self._outbound.send(
            task.peer, Draft("task-assignment", {"answer": answer}, reply_to=task.id)
        )

    async def finish(
        self,
        task: Task,
        report: Report,
        change: Change | None = None,
        findings: tuple[Place, ...] = (),
        files: Files | None = None,
    ) -> None:
        """`report`, for a final report that must be recorded even if it cannot go out as it is."""
        unpriced = task.report.unpriced
        if key := task.key:
            unpriced |= await self._db.read(lambda tx: peer_spend.has_unpriced(tx, key, task.created))
        report = replace(report, unpriced=unpriced)
        try:
            await self.report(task, report, change, findings, files)
        except Refusal as refusal:
            if refusal.code == "STORE_UNAVAILABLE":
                raise
            if "id" in refusal.details:  # it is held
                return
            state: State = "failed" if report.failure is None else report.state
            failure = TaskFailure(refusal.code, TOO_LARGE if refusal.code == "MESSAGE_TOO_LARGE" else UNSENT)
            kept = replace(report, state=state, failure=failure)
            if await self._db.run(lambda tx: self._conclude(tx, task.id, kept, change)):
                await self.tell(task.peer, task.id, _without_content(kept))
            self.wake(task.id)

    async def _hold(self, task: Task, report: Report, change: Change | None, stopped: Stopped) -> Refusal:
        draft = stopped.draft
        assert draft

        def conclude(tx: Transaction) -> None:
            if not self._conclude(tx, task.id, report, change):
                raise Refusal("WRONG_TASK_STATE", "The task has ended already.")
            self._records.edit(tx, task.id, lambda held: setattr(held, "returned", draft.files))

        refusal = await self._outbound.hold(task.peer, stopped, conclude)
        why = (
            f"The peer's gates hold the result, for {listed(stopped.findings)}. Its operator can release it."
        )
        # As progress, since a released peer would take no result after a report that ends the task.
        notice = replace(
            _without_content(report), state="working", result=why, failure=TaskFailure(stopped.code, why)
        )
        await self.tell(task.peer, task.id, notice)
        self.wake(task.id)
        return refusal

    def _conclude(self, tx: Transaction, id: str, report: Report, change: Change | None) -> bool:
        """Move a task here alone. False if it had ended."""
        task = self._records.require(tx, id)
        if was_open := task.is_open:
            task.apply(report, time.time())
            task.result_held = True
            self._records.collect(tx, task)
        if change:
            change(task)
        self._records.save(tx, task)
        return was_open

    async def call_off(self, task: Task, state: State, failure: TaskFailure) -> None:
        """End a task that this node sent."""
        if failure is not EXPIRED:  # the peer knows the deadline
            with suppress(Refusal):
                await self._outbound.send(task.peer, Draft("task-cancel", {}, reply_to=task.id))
                await self.wait(task.id, lambda now: not now.is_open, GRACE)
        await self._db.run(lambda tx: self._records.give_up(tx, task.id, state, failure))
        self.wake(task.id)

    async def end_children(self, id: str) -> list[Task]:
        """A task's subtasks, with those that were still open canceled."""
        children = await self._records.select(lambda tx: table.children(tx, id))
        if unfinished := [child for child in children if child.is_open]:
            await asyncio.gather(*(self.call_off(child, "canceled", CANCELED) for child in unfinished))
            children = await self._records.select(lambda tx: table.children(tx, id))
        return children


def _draft(task_id: str, report: Report) -> Draft:
    return Draft("task-result", msgspec.to_builtins(report), reply_to=task_id, holdable=False)


def _without_content(report: Report) -> Report:
    return Report(
        report.state,
        failure=report.failure,
        spent=report.spent,
        unpriced=report.unpriced,
        unsettled=report.unsettled,
    )
