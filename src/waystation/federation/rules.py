"""The checks that a message meets in both directions, before the gates."""

from typing import TYPE_CHECKING, cast

from waystation.errors import Refusal
from waystation.federation.message import LOWEST_LEVEL
from waystation.federation.peers import Peer
from waystation.gates.policy import Destination

if TYPE_CHECKING:
    from waystation.federation.node import Node

# What a peer's consent is asked for under GDPR. Any other type is context.
_PURPOSES = {
    "task-assignment": "tasks",
    "task-result": "tasks",
    "task-cancel": "tasks",
    "agent-handoff": "tasks",
    "agent-spawn": "tasks",
    "memory-query": "memory",
    "memory-response": "memory",
}


def check_state(peer: Peer, suspension_applies: bool) -> None:
    if peer.state == "EVICTED" or (peer.state == "SUSPENDED" and suspension_applies):
        raise Refusal(
            f"PEER_{peer.state}",
            f"{peer.name} is {peer.state.lower()}: {peer.breaker.cause}. "
            f"`waystation federation reactivate {peer.name}` takes it back.",
        )


def why_shut_out(peer: Peer) -> tuple[str, str]:
    """The cause, and the next step."""
    if peer.shut_out == "PEER_EVICTED":
        return (
            f"{peer.name} has evicted this node.",
            "Ask its operator to run `waystation federation reactivate`. The link then returns by itself.",
        )
    return (
        f"{peer.name} no longer knows this node.",
        f"Pair again with a new invite, or forget it with `waystation federation leave {peer.name}`.",
    )


def check_level(peer: Peer, type: str) -> None:
    needed = LOWEST_LEVEL.get(type)
    if needed is None:
        raise Refusal("UNKNOWN_TYPE", f"A message's type is one of {', '.join(LOWEST_LEVEL)}.")
    if peer.level < needed:
        raise Refusal(
            "TRUST_TOO_LOW",
            f"{type} needs {needed.name}, and {peer.name} is {peer.level.name}. "
            f"See `waystation federation trust {peer.name} --review`.",
        )


def check_compliance(node: "Node", peer: Peer, type: str) -> None:
    regions = node.settings.regions
    region = regions.get(peer.id) or regions.get(peer.name)
    purpose = _PURPOSES.get(type, "context")
    try:
        node.store.compliance.check("peer", peer.id, region, purpose)
    except Refusal:
        # Consent may be recorded under the id or the name.
        node.store.compliance.check("peer", peer.name, region, purpose)


def destination(peer: Peer) -> Destination:
    """The peer's column in the gates' policy."""
    return cast(Destination, peer.level.name.lower())
