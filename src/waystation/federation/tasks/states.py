"""The states of a task, which are A2A's, and the moves between them."""

from typing import Literal

State = Literal["submitted", "working", "input-required", "completed", "failed", "canceled", "rejected"]

FINAL: frozenset[State] = frozenset({"completed", "failed", "canceled", "rejected"})

# Any open task can end. A task that has ended never moves again.
NEXT: dict[State, frozenset[State]] = {
    "submitted": FINAL | {"working", "input-required"},
    "working": FINAL | {"working", "input-required"},
    "input-required": FINAL | {"submitted"},
    **dict.fromkeys(FINAL, frozenset()),
}
