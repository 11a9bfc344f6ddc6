"""A task as both its ends record it, and the report by which one end moves the other."""

import json
import time
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from waystation.errors import Refusal
from waystation.federation.protocol.budget import MAX_HOPS, Budget
from waystation.federation.protocol.files import Files
from waystation.federation.protocol.message import Message
from waystation.federation.workers.checks import CheckResult
from waystation.store.money import NANO

# The states are A2A's.
State = Literal["submitted", "working", "input-required", "completed", "failed", "canceled", "rejected"]

FINAL: frozenset[State] = frozenset({"completed", "failed", "canceled", "rejected"})

# Any open task can end. A task that has ended never moves again.
NEXT: dict[State, frozenset[State]] = {
    "submitted": FINAL | {"working", "input-required"},
    "working": FINAL | {"working", "input-required"},
    "input-required": FINAL | {"submitted"},
    **dict.fromkeys(FINAL, frozenset()),
}

# The sender waits this long past a deadline, so that the peer's own account of the end comes first.
GRACE = 5.0
MOST_SUBTASKS = 200
SUMMARY = 200
LONGEST_KEPT_TASK = 50_000
MOST_UNSCANNED = 200
HELD_CODES = ("PII_BLOCKED", "THREAT_DETECTED", "HELD")


class TaskSpend(Struct, frozen=True):
    tokens: Annotated[int, Meta(ge=0, le=10**12)] = 0
    usd: Annotated[float, Meta(ge=0, le=10**9)] = 0.0

    @classmethod
    def of(cls, tokens: int | None, nano: int | None) -> "TaskSpend":
        return cls(min(tokens or 0, 10**12), min((nano or 0) / NANO, 10**9))

    @property
    def nano(self) -> int:
        return round(self.usd * NANO)

    def __add__(self, other: "TaskSpend") -> "TaskSpend":
        return TaskSpend.of(self.tokens + other.tokens, self.nano + other.nano)


class TaskFailure(Struct, frozen=True):
    code: Annotated[str, Meta(pattern=r"^[A-Z_]{1,40}\Z")]
    message: Annotated[str, Meta(max_length=2000)]


class Subtask(Struct, frozen=True):
    """One line of a delegation tree, in depth-first order. It does not say who did the work."""

    depth: Annotated[int, Meta(ge=1, le=MAX_HOPS)]
    state: State
    spent: TaskSpend


class Report(Struct, frozen=True, omit_defaults=True):
    """The payload of a `task-result`."""

    state: State
    result: Any = None  # the answer, the question, or a line of progress
    patch: str | None = None
    failure: TaskFailure | None = None
    spent: TaskSpend = TaskSpend()  # all so far, subtasks included
    unpriced: bool = False  # `spent.usd` leaves out a model that has no price
    unsettled: TaskSpend = TaskSpend()  # the most that subtasks which never reported can have added
    subtasks: Annotated[tuple[Subtask, ...], Meta(max_length=MOST_SUBTASKS)] = ()
    checks: tuple[CheckResult, ...] = ()
    unscanned: tuple[str, ...] = ()  # the changed files that are not text


class Exchange(Struct, frozen=True):
    question: Any
    answer: Any


class Task(Struct, kw_only=True, omit_defaults=True):
    id: str
    direction: Literal["in", "out"]
    peer: str
    type: str
    summary: str
    budget: Budget
    created: float
    deadline: float
    report: Report = Report("submitted")
    changes: tuple[str, ...] = ()  # what the gates altered in the report
    ended: float | None = None
    # It was ended here without the peer's word, which may still come and then replaces ours.
    presumed: bool = False
    inbox: str | None = None  # its message that waits in the inbox
    called_off: bool = False  # its sender has asked to cancel it
    parent: str | None = None
    asked: str = ""  # the task in words, for follow-ups
    history: tuple[Exchange, ...] = ()
    files: Files | None = None  # what came with the task
    returned: Files | None = None  # what came with its result
    owner: str | None = None  # the key of the member who sent it from here, or to whom it is addressed
    peer_member: str | None = None  # the member at the other end
    charged: TaskSpend = TaskSpend()  # to the owner's budget, so far
    # The rest is for a task that a worker does here.
    automatic: bool = False
    worker: str | None = None
    payload: Any = None
    result_held: bool = False  # its sender has not got the result, so no follow-up may build on it
    edits: Files | None = None  # what the worker had changed when it asked its question. It has not left
    held_answer: str | None = None  # the message in quarantine that answers its question
    key: str | None = None
    measured: TaskSpend = TaskSpend()  # by its earlier runs on this node

    @classmethod
    def opened_by(cls, message: Message, direction: Literal["in", "out"]) -> "Task":
        asked = message.payload
        task = asked.get("task", asked) if isinstance(asked, dict) else asked
        text = task if isinstance(task, str) else json.dumps(task, ensure_ascii=False)
        return cls(
            id=message.id,
            direction=direction,
            peer=message.sender if direction == "in" else message.recipient,
            type=message.type,
            summary=text[:SUMMARY],
            asked=text[:LONGEST_KEPT_TASK],
            budget=message.budget,
            # By this node's clock, so that a peer cannot choose its task's place in the list.
            created=time.time(),
            deadline=message.expires,
            files=message.files,
            owner=message.owner,
            peer_member=message.from_member if direction == "in" else message.to_member,
        )

    @property
    def state(self) -> State:
        return self.report.state

    @property
    def is_open(self) -> bool:
        return self.state not in FINAL

    @property
    def is_at_rest(self) -> bool:
        """Nothing more will happen unless its sender acts."""
        return not self.is_open or self.state == "input-required"

    @property
    def due(self) -> float | None:
        """When it is ended for want of an answer."""
        return self.deadline + (GRACE if self.direction == "out" else 0) if self.is_open else None

    def can_become(self, state: State) -> bool:
        if not self.presumed:
            return state in NEXT[self.state]
        # Once it is out of quarantine, the exchange goes on, and the peer may have a question.
        held = self.report.failure is not None and self.report.failure.code in HELD_CODES
        return state in FINAL or (held and state == "input-required")

    def apply(self, report: Report, now: float) -> None:
        if not self.can_become(report.state):
            raise Refusal("WRONG_TASK_STATE", f"The task is {self.state}, and cannot become {report.state}.")
        self.report, self.presumed, self.ended = report, False, None
        if not self.is_open:
            self.ended, self.payload = now, None

    def moved(self, state: State, result: Any = None, failure: TaskFailure | None = None) -> Report:
        """The report of a move that spends nothing more."""
        return msgspec.structs.replace(self.report, state=state, result=result, patch=None, failure=failure)

    @property
    def takes_answer(self) -> bool:
        """It asks a question, or the last answer to that is in the peer's quarantine."""
        is_held = self.state == "submitted" and self.report.failure is not None
        return self.state == "input-required" or (is_held and bool(self.history))

    def ask_again(self, failure: TaskFailure | None = None) -> None:
        """Undo the last answer, which has not reached the worker."""
        self.report = self.moved("input-required", self.history[-1].question, failure)
        self.history = self.history[:-1]

    def take_answer(self, payload: Any, now: float) -> None:
        if self.takes_answer and self.state == "submitted":
            self.ask_again()
        turn = Exchange(self.report.result, payload.get("answer") if isinstance(payload, dict) else payload)
        self.apply(self.moved("submitted"), now)
        self.history += (turn,)

    def owed(self) -> TaskSpend:
        """For a subtask: what may have been spent from its share beyond what was reported."""
        if not self.is_open and not self.presumed:
            return self.report.unsettled
        share, spent = self.budget, self.report.spent
        return TaskSpend.of(
            max((share.tokens_left or 0) - spent.tokens, 0), max((share.nano_left or 0) - spent.nano, 0)
        )


def read_report(payload: Any) -> Report:
    try:
        report = msgspec.convert(payload, Report)
    except msgspec.ValidationError as error:
        raise Refusal("INVALID_MESSAGE", "That is not the payload of a task-result.") from error
    if report.state == "submitted":
        raise Refusal("INVALID_MESSAGE", "A task-result cannot put a task back to submitted.")
    return report


def account(report: Report, measured: TaskSpend, children: list[Task]) -> Report:
    """The report with the whole tree's spend in it."""
    lines = []
    for child in children:
        lines.append(Subtask(1, child.state, child.report.spent))
        lines += [Subtask(min(s.depth + 1, MAX_HOPS), s.state, s.spent) for s in child.report.subtasks]
    return msgspec.structs.replace(
        report,
        spent=sum((child.report.spent for child in children), measured),
        unsettled=sum((child.owed() for child in children), TaskSpend()),
        subtasks=tuple(lines[:MOST_SUBTASKS]),
    )


def answer_refused(why: str) -> TaskFailure:
    return TaskFailure("ANSWER_REFUSED", f"The answer did not reach the worker ({why}). Answer again.")


EXPIRED = TaskFailure("TASK_EXPIRED", "The task was not finished by its deadline.")
CANCELED = TaskFailure("TASK_CANCELED", "The task was canceled.")
DROPPED = TaskFailure("RESULT_DROPPED", "The peer's gates held the result, and its operator dropped it.")
INTERRUPTED = TaskFailure("TASK_INTERRUPTED", "The node stopped while the task ran. It was not run again.")
