"""Tasks in the store, and what each message does to its task inside the commit that stores the message."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from waystation.errors import Refusal
from waystation.federation.delivery.inbox import Inbox
from waystation.federation.handlers.tasks import charges
from waystation.federation.handlers.tasks.task import (
    EXPIRED,
    State,
    Task,
    TaskFailure,
    TaskSpend,
    answer_refused,
    read_report,
)
from waystation.federation.peers.offers import PERSON, asked_worker
from waystation.federation.protocol.frames import Refused
from waystation.federation.protocol.message import Message
from waystation.store.db.database import Transaction
from waystation.store.federation import tasks as table
from waystation.store.federation.tasks import TaskRow
from waystation.store.store import Store

Change = Callable[[Task], None]

_NOT_ACCEPTED = {
    "FILES_MISSING": "Its files did not all arrive, as when the peer's level falls. Delegate it anew.",
    "FILES_TOO_LARGE": "Unpacked, its files pass the peer's limit. Leave large files out.",
    "UNSAFE_FILES": "The peer cannot store a file under the name that it has. Rename it, or leave it out.",
}

# After these, no other answer to a task's question could arrive either.
_PAST_ANSWERING = ("PEER_EVICTED", "PEER_LEFT", "UNKNOWN_TASK", "WRONG_TASK_STATE")

_decoder = msgspec.json.Decoder(Task)


class TaskRecords:
    def __init__(self, store: Store, inbox: Inbox) -> None:
        self._store = store
        self._inbox = inbox
        # No task is due before this. It lets an idle node leave the database alone.
        self.soonest = 0.0

    def save(self, tx: Transaction, task: Task) -> None:
        if task.owner and task.direction == "out":
            charges.settle(tx, task.owner, task)
        sealed = self._store.seal(msgspec.json.encode(task))
        owed = task.owed() if task.parent and not task.is_open else TaskSpend()
        table.save(
            tx,
            TaskRow(
                task.id,
                task.direction,
                task.peer,
                task.parent,
                task.created,
                task.due,
                sealed,
                owed.tokens,
                owed.nano,
                task.owner,
            ),
        )
        self.soonest = min(self.soonest, task.due or math.inf)

    def get(self, tx: Transaction, id: str) -> Task | None:
        return next(iter(self.unseal(table.by_id(tx, id))), None)

    def unseal(self, rows: list[TaskRow]) -> list[Task]:
        return [_decoder.decode(self._store.unseal(row.sealed)) for row in rows]

    async def select(self, query: Callable[[Transaction], list[TaskRow]]) -> list[Task]:
        return await self._store.db.read(lambda tx: self.unseal(query(tx)))

    def require(self, tx: Transaction, id: str) -> Task:
        if task := self.get(tx, id):
            return task
        raise unknown_task()

    async def load(self, id: str) -> Task:
        return await self._store.db.read(lambda tx: self.require(tx, id))

    def edit(self, tx: Transaction, id: str, change: Change) -> Task:
        task = self.require(tx, id)
        change(task)
        self.save(tx, task)
        return task

    async def newest(
        self, limit: int, owner: str | None = None, offset: int = 0
    ) -> list[tuple[Task, list[Task]]]:
        """The newest tasks that are nobody's subtask, each with its own subtasks."""

        def read(tx: Transaction) -> list[tuple[Task, list[Task]]]:
            roots = self.unseal(table.newest_roots(tx, limit, owner, offset))
            return [(task, self.unseal(table.children(tx, task.id))) for task in roots]

        return await self._store.db.read(read)

    def overdue(self, tx: Transaction, now: float, limit: int) -> list[Task]:
        soonest = table.soonest(tx)
        self.soonest = math.inf if soonest is None else soonest
        return self.unseal(table.overdue(tx, now, limit))

    def open(self, tx: Transaction, message: Message, has_workers: bool, for_person: bool) -> Task:
        """A new task from a peer: for a worker if it names one or any is on offer, else for a person."""
        task = Task.opened_by(message, "in")
        if for_person:
            task.worker, task.inbox = PERSON, message.id
        elif not task.owner and (has_workers or asked_worker(message.payload) is not None):
            task.automatic, task.payload = True, message.payload
        else:
            task.inbox = message.id
        self.save(tx, task)
        return task

    def rename(self, tx: Transaction, old_id: str, message: Message) -> None:
        """Its message was signed again before it left. The old id still finds the task."""
        task = self.require(tx, old_id)
        if not task.is_open:  # a cancellation behind it names the old id
            raise Refusal("TASK_CANCELED", "The task ended before it left.")
        table.rename(tx, old_id, message.id)
        self.save(tx, msgspec.structs.replace(task, id=message.id))

    def sent(self, tx: Transaction, message: Message) -> None:
        if message.reply_to is None:
            if asks_for_work(message):
                if message.owner:
                    charges.check(tx, message.owner, message.budget)
                self.save(tx, Task.opened_by(message, "out"))
            return
        if message.type == "task-cancel":
            return
        direction = "in" if message.type == "task-result" else "out"
        task = self._addressed(tx, message.reply_to, direction, message.recipient)
        if direction == "in":
            task.apply(read_report(message.payload), message.sent)
            task.changes, task.returned = message.changes, message.files
        else:
            task.take_answer(message.payload, message.sent)
        self._save_moved(tx, task)

    def received(self, tx: Transaction, message: Message, awaited: bool) -> Task | None:
        """The task, if the message changed it. Its `inbox` names the message if a person should see it."""
        direction = "out" if message.type == "task-result" else "in"
        task = self._addressed(tx, message.reply_to or "", direction, message.sender)
        if message.type == "task-cancel":
            task.called_off = True
            self.save(tx, task)
            return task if task.is_open else None
        if direction == "out":
            report = read_report(message.payload)
            # The peer's gates hold the result, which replaces this if its operator releases it.
            held = report.state == "working" and report.failure is not None
            if held:
                report = msgspec.structs.replace(report, state="failed", result=None)
            if not task.can_become(report.state):
                return None
            task.apply(report, time.time())
            task.presumed = held
            task.changes, task.returned = message.changes, message.files
            shown = report.state != "working" and not awaited and task.parent is None
        else:
            task.take_answer(message.payload, time.time())
            shown = not task.automatic
            self._replace_held_answer(tx, task, None)
        self.collect(tx, task)
        task.inbox = message.id if shown else None
        self.save(tx, task)
        return task

    def give_up(
        self, tx: Transaction, id: str, state: State, failure: TaskFailure, sure: bool = False
    ) -> None:
        """End one of our own tasks without the peer's report. Unless `sure`, that may still come."""
        task = self.get(tx, id)
        if task and task.is_open:
            task.apply(task.moved(state, failure=failure), time.time())
            task.presumed = not sure
            self._save_moved(tx, task)

    def undelivered(self, tx: Transaction, message: Message, refused: Refused) -> None:
        """A task of ours, or our answer to its question, will not arrive."""
        id, answer, code = message.reply_to or message.id, bool(message.reply_to), refused.code
        if code == "MESSAGE_EXPIRED":
            self.give_up(tx, id, "failed", EXPIRED)
        elif refused.held:
            what = "The answer to its question" if answer else "The task"
            advice = "Its operator can release it" + (", or you can answer again." if answer else ".")
            failure = TaskFailure(code, f"{what} is in the peer's quarantine. {advice}")
            if (task := self.get(tx, id)) and task.state == "submitted":
                task.report = task.moved("submitted", failure=failure)
                self.save(tx, task)
        elif answer and code not in _PAST_ANSWERING:
            if (task := self.get(tx, id)) and task.state == "submitted" and task.history:
                task.ask_again(answer_refused(code))
                self.save(tx, task)
        elif answer:
            self.give_up(tx, id, "failed", TaskFailure(code, "The answer to its question was not accepted."))
        else:
            # A peer that left or was evicted may have taken the task without our hearing of it.
            sure = code not in ("PEER_EVICTED", "PEER_LEFT")
            self.give_up(
                tx,
                id,
                "rejected",
                TaskFailure(code, _NOT_ACCEPTED.get(code, "The task was not accepted.")),
                sure,
            )

    def withheld(self, tx: Transaction, message: Message, refused: Refused) -> Task | None:
        """A report on a task of ours was not let in. Returns the task, if that has ended it."""
        task = self.get(tx, message.reply_to or "")
        is_progress = isinstance(message.payload, dict) and message.payload.get("state") == "working"
        if not task or (task.direction, task.peer) != ("out", message.sender) or is_progress:
            return None
        if not task.can_become("failed"):
            return None
        advice = "The peer's answer was not let in. See `waystation federation audit`."
        report = task.moved("failed")
        if refused.held:
            advice = (
                "The peer's answer is in quarantine. `waystation federation inbox --quarantined` shows why, "
                f"and `waystation federation release {message.id}` lets it in."
            )
            with suppress(Refusal):  # what it cost counts even so
                report = msgspec.structs.replace(report, spent=read_report(message.payload).spent)
        task.apply(msgspec.structs.replace(report, failure=TaskFailure(refused.code, advice)), time.time())
        task.presumed = True
        self._save_moved(tx, task)
        return task

    def answer_quarantined(self, tx: Transaction, answer: Message) -> None:
        task = self.get(tx, answer.reply_to or "")
        if task and (task.direction, task.peer, task.state) == ("in", answer.sender, "input-required"):
            self._replace_held_answer(tx, task, answer.id)
            self.save(tx, task)

    def _replace_held_answer(self, tx: Transaction, task: Task, id: str | None) -> None:
        """Only the latest answer counts. If an earlier one were released, it could meet another question."""
        if task.held_answer:
            self._inbox.remove(tx, task.held_answer)
        task.held_answer = id

    def collect(self, tx: Transaction, task: Task) -> None:
        """Take the task's message out of the inbox."""
        if task.inbox:
            self._inbox.remove(tx, task.inbox)
            task.inbox = None

    def _addressed(self, tx: Transaction, id: str, direction: str, peer: str) -> Task:
        task = self.require(tx, id)
        if (task.direction, task.peer) != (direction, peer):
            raise unknown_task()
        return task

    def _save_moved(self, tx: Transaction, task: Task) -> None:
        if task.state != "working":
            self.collect(tx, task)
        self.save(tx, task)


def is_held(task: Task) -> bool:
    """A task of ours that waits in the peer's quarantine."""
    return task.state == "submitted" and task.report.failure is not None


def asks_for_work(message: Message) -> bool:
    """It opens a task, or answers a task's question."""
    return message.type not in ("task-result", "task-cancel")


def unknown_task() -> Refusal:
    return Refusal("UNKNOWN_TASK", "No such task. `waystation federation tasks` lists them.")
