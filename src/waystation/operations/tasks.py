"""Waiting for, answering, canceling and listing tasks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

import msgspec
from msgspec import Meta

from waystation.errors import Refusal
from waystation.operations.operation import OnNode, about

if TYPE_CHECKING:
    from waystation.federation.handlers.tasks.task import Subtask, Task
    from waystation.federation.node import Node

Answered = Literal["completed", "failed", "rejected", "input-required", "working"]
Text = Annotated[Any, Meta(extra_json_schema={"type": "string"})]  # any JSON is taken


class SpendView(TypedDict):
    tokens: int
    usd: float | None  # None if no model that it used has a price


class TaskOutline(TypedDict):
    messageId: str
    direction: str
    peer: str
    nodeId: str
    peerMember: str | None  # the person at a team's node that it is from or for
    type: str
    worker: str | None
    state: str
    failure: dict[str, str] | None
    held: bool  # it waits in the peer's quarantine
    spent: SpendView
    unpriced: bool  # `spent.usd` leaves out a model
    unsettled: SpendView


class TaskView(TaskOutline):
    result: Any
    progress: Any
    patch: str | None
    patchAltered: bool
    changes: Sequence[str]


class RepliedTask(TaskView):
    delivery: str


class ReportedSubtask(TypedDict):
    """A peer's subtask, of which it does not say who did the work."""

    state: str
    spent: SpendView
    subtasks: "Sequence[ReportedSubtask]"


class TaskTree(TaskOutline):
    member: str | None  # the name of the key whose task it is here
    summary: str
    budget: dict[str, Any]
    created: float
    ended: float | None
    subtasks: "Sequence[TaskTree | ReportedSubtask]"


class Wait(OnNode[TaskView]):
    """Wait for a task to end or ask a question. Gives its state, result and spend. Repeat while open."""

    operation = "tasks.wait"

    message_id: str
    timeout: Annotated[float, Meta(ge=0, le=10**7)] | None = None

    async def run(self, node: "Node", owner: str | None = None) -> TaskView:
        from waystation.federation.handlers.tasks.records import is_held

        task = await node.tasks.find(self.message_id)
        was_held = is_held(task)

        def has_news(now: "Task") -> bool:
            return now.is_at_rest or (is_held(now) and not was_held)

        if not task.is_at_rest:
            task = await node.tasks.reports.wait(task.id, has_news, self.timeout)
        if task.owner == owner:
            await node.tasks.seen(task)
        return _task_view(node, task)


class Reply(OnNode[RepliedTask]):
    """Answer a task in the inbox, or a peer's question about one of yours."""

    operation = "tasks.reply"

    message_id: str
    result: Text
    state: Annotated[Answered | None, about("For a peer's task. Completed unless set.")] = None

    async def run(self, node: "Node", owner: str | None = None) -> RepliedTask:
        task, reports = await node.tasks.find(self.message_id), node.tasks.reports
        is_blank = isinstance(self.result, str) and not self.result.strip()
        if (is_blank or self.result is None) and self.state in (None, "input-required"):
            raise Refusal("INVALID_ARGUMENT", "The reply is empty. Write the answer, or cancel the task.")
        if task.direction == "out":
            if not task.takes_answer or self.state:
                raise Refusal("WRONG_TASK_STATE", "This task is your own. Only its question can be answered.")
            message = await reports.answer(task, self.result)
        elif task.automatic:
            raise Refusal(
                "WRONG_TASK_STATE", "A worker has this task. `waystation federation cancel` stops it."
            )
        else:
            message = await reports.report(task, task.moved(self.state or "completed", self.result))
        node.local.audit_operator("reply", task.id, task.owner, owner)
        delivery = await node.outbound.delivery(message)
        view = _task_view(node, await node.tasks.records.load(task.id))
        return {**view, "delivery": delivery, "changes": sorted({*view["changes"], *message.changes})}


class Cancel(OnNode[TaskView]):
    """Stop a task, whether this node sent it or is doing it, and give what it has spent."""

    operation = "tasks.cancel"

    message_id: str

    async def run(self, node: "Node", owner: str | None = None) -> TaskView:
        task = await node.tasks.find(self.message_id)
        if task.is_open:
            node.local.audit_operator("cancel", task.id, task.owner, owner)
            await node.tasks.cancel(task)
        return _task_view(node, await node.tasks.records.load(task.id))


class ListTasks(OnNode[list[TaskTree]]):
    """The newest tasks, each with its tree of subtasks."""

    operation = "tasks.list"

    limit: Annotated[int, about("How many of the newest tasks to list.", ge=1, le=1000)] = 50
    offset: Annotated[int, about("How many of the newest to skip.", ge=0, le=10**9)] = 0

    async def run(self, node: "Node", owner: str | None = None) -> list[TaskTree]:
        from waystation.store.keys.client_keys import of_clients

        names = {key.id: key.name for key in await node.local.store.db.read(of_clients)}
        found = await node.tasks.records.newest(self.limit, owner, self.offset)
        return [_tree(node, task, children, names.get(task.owner or "")) for task, children in found]


class TaskDetails(TaskTree):
    progress: Any
    changes: Sequence[str]
    deadline: float
    parent: str | None
    peerHasLeft: bool
    awaitsReply: bool  # from a person here


class ShowTask(OnNode[TaskDetails]):
    """One task as it stands. Unlike `tasks.wait`, this leaves its result in the inbox."""

    operation = "tasks.show"

    message_id: str

    async def run(self, node: "Node") -> TaskDetails:
        from waystation.store.federation.tasks import children
        from waystation.store.keys.client_keys import of_clients

        task = await node.tasks.find(self.message_id)
        names = {key.id: key.name for key in await node.local.store.db.read(of_clients)}
        subtasks = await node.tasks.records.select(lambda tx: children(tx, task.id))
        is_ours_to_do = task.direction == "in" and not task.automatic and not task.is_at_rest
        return {
            **_tree(node, task, subtasks, names.get(task.owner or "")),
            "progress": _task_view(node, task)["progress"],
            "changes": task.changes,
            "deadline": task.deadline,
            "parent": task.parent,
            "peerHasLeft": node.peers.get(task.peer) is None,
            "awaitsReply": is_ours_to_do or (task.direction == "out" and task.takes_answer),
        }


def _outline(node: "Node", task: "Task") -> TaskOutline:
    from waystation.federation.handlers.tasks.records import is_held

    peer, report = node.peers.get(task.peer), task.report
    return {
        "messageId": task.id,
        "direction": task.direction,
        "peer": peer.name if peer else task.peer,
        "nodeId": task.peer,
        "peerMember": task.peer_member,
        "type": task.type,
        "worker": task.worker,
        "state": task.state,
        "failure": msgspec.to_builtins(report.failure),
        "held": is_held(task),
        "spent": {
            "tokens": report.spent.tokens,
            "usd": report.spent.usd or (None if report.unpriced else 0.0),
        },
        "unpriced": report.unpriced,
        "unsettled": msgspec.to_builtins(report.unsettled),
    }


def _task_view(node: "Node", task: "Task") -> TaskView:
    report = task.report
    return {
        **_outline(node, task),
        "result": report.result if task.is_at_rest else None,
        "progress": None if task.is_at_rest else report.result,
        "patch": report.patch,
        "patchAltered": any(_has_placeholder(type, report.patch or "") for type in task.changes),
        "changes": task.changes,
    }


def _tree(node: "Node", task: "Task", children: Sequence["Task"], member: str | None = None) -> TaskTree:
    """The subtasks that this node sent, and below them those that peers reported."""
    known = [_tree(node, child, ()) for child in children]
    return {
        **_outline(node, task),
        "member": member,
        "summary": task.summary,
        "budget": task.budget.describe(),
        "created": task.created,
        "ended": task.ended,
        "subtasks": known or _nested(task.report.subtasks),
    }


def _has_placeholder(type: str, text: str) -> bool:
    return any(mark in text for mark in (f"[REDACTED:{type}]", f"[HASH:{type}:", f"[VAULT:{type}:"))


def _nested(lines: Sequence["Subtask"]) -> list[ReportedSubtask]:
    path: list[list[ReportedSubtask]] = [[]]
    for line in lines:
        del path[line.depth :]
        below: list[ReportedSubtask] = []
        path[-1].append({"state": line.state, "spent": msgspec.to_builtins(line.spent), "subtasks": below})
        path.append(below)
    return path[0]
