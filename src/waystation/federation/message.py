"""The types of message, and a message as the rest of the node sees it once it is checked."""

from typing import Any, get_args

from msgspec import Struct

from waystation.federation.budget import Budget
from waystation.federation.quorum import Proposal, QuorumType
from waystation.federation.trust import Level

LOWEST_LEVEL = {
    "heartbeat": Level.VERIFIED,
    "status-broadcast": Level.VERIFIED,
    "task-assignment": Level.ATTESTED,
    "task-result": Level.ATTESTED,
    "task-cancel": Level.ATTESTED,
    "memory-query": Level.ATTESTED,
    "memory-response": Level.ATTESTED,
    "context-share": Level.TRUSTED,
    "agent-handoff": Level.TRUSTED,
    "trust-change": Level.TRUSTED,
    "topology-change": Level.TRUSTED,
    "agent-spawn": Level.PRIVILEGED,
    "quorum-proposal": Level.ATTESTED,
    "quorum-vote": Level.ATTESTED,
}
QUORUM_TYPES: tuple[str, ...] = get_args(QuorumType)
VOTING_TYPES = ("quorum-proposal", "quorum-vote")
WORK_TYPES = ("task-assignment", "agent-handoff", "agent-spawn")
TASK_TYPES = (*WORK_TYPES, "task-result", "task-cancel")
# An answer is already paid for, so the gates redact in it what they would otherwise block.
ANSWER_TYPES = ("task-result", "memory-response")


class Message(Struct, frozen=True, kw_only=True):
    id: str
    sender: str
    recipient: str
    type: str
    payload: Any
    budget: Budget = Budget()
    reply_to: str | None = None
    sent: float
    expires: float
    # The types of value that the gates on either side altered.
    changes: tuple[str, ...] = ()
    proposal: Proposal | None = None
