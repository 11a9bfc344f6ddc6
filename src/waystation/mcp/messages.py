"""The tools that exchange messages and tasks with peers."""

import time
from typing import Annotated, Any, Literal

import anyio.from_thread
from msgspec import UNSET, Meta, Struct

from waystation.control import call
from waystation.mcp.tool import Tool

PeerName = Annotated[str, Meta(description="A peer's name or node id.")]
# Any JSON is taken. But with no type in the schema, models send an object as a string of JSON.
Payload = Annotated[
    Any,
    Meta(
        description='For a task: {"task": TEXT, "worker": optional NAME}.',
        extra_json_schema={"type": "object"},
    ),
]
# Codex gives up on a tool after 60 seconds.
Seconds = Annotated[float, Meta(ge=0, le=600, description="Seconds to wait.")]
USUAL_WAIT = 50
WAIT_STEP = 1
# The daemon alone judges a budget, so that every unusable number is INVALID_BUDGET.
Number = Annotated[Any, Meta(extra_json_schema={"type": "number"})]


def _restore_nan(numbers: Struct, *fields: str) -> None:
    """Clients write NaN and infinity as null, and a cap that was miscalculated must not become no cap."""
    for field in fields:
        if getattr(numbers, field) is None:
            setattr(numbers, field, "NaN")


class Numbers(Struct, rename="camel", forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        _restore_nan(self, *self.__struct_fields__)


class Caps(Numbers):
    max_tokens: Number = UNSET
    max_usd: Number = UNSET


class Spent(Numbers):
    tokens: Number = UNSET
    usd: Number = UNSET


class Send(Tool):
    """Send a peer a message. To delegate, send a task-assignment with a budget, then call federation_wait."""

    tool_name = "federation_send"
    effect = "adds"
    reaches_peers = for_workers = True

    target_node_id: PeerName
    message_type: Annotated[str, Meta(description="task-assignment, context-share, status-broadcast, ...")]
    payload: Payload
    max_hops: Annotated[Number, Meta(description="0 to 64; 8 unless set. 1 forbids passing it on.")] = UNSET
    budget: Annotated[Caps | None, Meta(description="Caps on the whole chain of delegation.")] = None
    hop_count: Annotated[Number, Meta(description="Hops so far, when forwarding.")] = UNSET
    spent: Annotated[Spent | None, Meta(description="What earlier legs used, when forwarding.")] = None
    ttl: Annotated[float | None, Meta(description="Seconds until the deadline.")] = None

    def __post_init__(self) -> None:
        _restore_nan(self, "max_hops", "hop_count")

    def run(self) -> dict[str, Any]:
        return dict(call("federation.send", **self.given() | {"payload": self.payload}))


class Wait(Tool):
    """Wait for a task to end or ask a question. Gives its state, result and spend. Repeat while open."""

    tool_name = "federation_wait"
    reaches_peers = shows_peer_text = for_workers = True

    message_id: str
    timeout: Seconds = USUAL_WAIT

    def run(self) -> dict[str, Any]:
        # In short steps: while anyone waits, a result skips the inbox, and the client may have given up.
        deadline = time.monotonic() + self.timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            task = dict(call("tasks.wait", messageId=self.message_id, timeout=min(left, WAIT_STEP)))
            if left <= WAIT_STEP or task["state"] not in ("submitted", "working"):
                return task
            anyio.from_thread.check_cancelled()


class Reply(Tool):
    """Answer a task in the inbox, or a peer's question about ours. With no result, dismiss a message."""

    tool_name = "federation_reply"
    effect = "changes"
    reaches_peers = shows_peer_text = for_workers = True

    message_id: str
    result: Annotated[Any, Meta(extra_json_schema={"type": "string"})] = None
    state: Annotated[
        Literal["completed", "failed", "rejected", "input-required", "working"] | None,
        Meta(description="For a peer's task. Completed unless set."),
    ] = None

    def run(self) -> dict[str, Any]:
        if self.result is None and self.state is None:
            return dict(call("federation.dismiss", messageIds=[self.message_id], quarantinedToo=False))
        return dict(call("tasks.reply", messageId=self.message_id, result=self.result, state=self.state))


class Cancel(Tool):
    """Stop a task, and get what it has spent."""

    tool_name = "federation_cancel"
    effect = "changes"
    reaches_peers = shows_peer_text = for_workers = True

    message_id: str

    def run(self) -> dict[str, Any]:
        return dict(call("tasks.cancel", **self.given()))


class Inbox(Tool):
    """List the tasks, late answers and other messages that wait, oldest first."""

    tool_name = "federation_inbox"
    shows_peer_text = True

    limit: Annotated[int, Meta(ge=1, le=200)] = 20

    def run(self) -> dict[str, Any]:
        return {"messages": call("federation.inbox", limit=self.limit)}


class Query(Tool):
    """Search the notes that a peer shares."""

    tool_name = "federation_query"
    reaches_peers = shows_peer_text = True

    target_node_id: PeerName
    query: str
    namespace: str | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 10
    timeout: Seconds = USUAL_WAIT

    def run(self) -> dict[str, Any]:
        given = self.given()
        return dict(call("federation.query", node=given.pop("targetNodeId"), **given))


TOOLS = (Send, Wait, Reply, Cancel, Inbox, Query)
