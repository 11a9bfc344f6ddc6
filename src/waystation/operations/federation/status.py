"""A peer's trust, breaker and spend."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from msgspec.structs import asdict

from waystation.errors import Refusal
from waystation.federation.peers.trust import THRESHOLDS, WEIGHTS, capabilities, parse_level
from waystation.federation.protocol.budget import parse_budget
from waystation.operations.federation.shared import LevelName, Number, PeerName, Reason, moment
from waystation.operations.operation import OnNode, about

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.federation.peers.registry import Peer

HISTORY = 100


class TrustReview(TypedDict):
    nodeId: str
    name: str
    trustLevel: str
    ceiling: str
    eligibleFor: str | None
    dropped: str | None
    capabilities: Sequence[str]
    score: float
    terms: dict[str, float]
    weights: dict[str, float]
    observed: dict[str, int]
    lostBelow: float | None
    history: list[dict[str, Any]]


class ReviewTrust(OnNode[TrustReview]):
    """Show or set a peer's trust. A level also approves a request to join, and undoes a demotion."""

    operation = "federation.trust"

    node: PeerName
    level: Annotated[
        LevelName | None, about("Set the level: UNTRUSTED, VERIFIED, ATTESTED, TRUSTED or PRIVILEGED.")
    ] = None
    ceiling: Annotated[
        LevelName | None, about("How far it may rise by itself. Setting a level sets this too.")
    ] = None
    reason: Reason = None

    async def run(self, node: "Node") -> TrustReview:
        peer = node.peers.find(self.node)
        if self.level is not None or self.ceiling is not None:
            if not (self.reason or "").strip():
                raise Refusal(
                    "INVALID_ARGUMENT", "A change of trust needs a reason for the audit log. Add --reason."
                )
            level, ceiling = (
                None if given is None else parse_level(given) for given in (self.level, self.ceiling)
            )
            await node.status.grant(peer, level, ceiling, f"the operator: {self.reason}")
        trust, conduct = peer.trust, peer.trust.conduct
        return {
            "nodeId": peer.id,
            "name": peer.name,
            "trustLevel": peer.level.name,
            "ceiling": trust.ceiling.name,
            "eligibleFor": trust.eligible().name if trust.eligible() > max(peer.level, 1) else None,
            "dropped": trust.dropped or None,
            "capabilities": capabilities(peer.level),
            "score": conduct.score(),
            "terms": conduct.terms(),
            "weights": WEIGHTS,
            "observed": asdict(conduct),
            "lostBelow": THRESHOLDS[peer.level].lost_below if peer.level in THRESHOLDS else None,
            "history": [
                {"time": moment(at), "previous": previous, "level": to, "score": score, "reason": reason}
                for _, at, previous, to, score, reason in reversed(await node.status.history(peer, HISTORY))
            ],
        }


class BreakerView(TypedDict):
    nodeId: str
    name: str
    state: str
    since: str | None
    cause: str | None
    lastHour: dict[str, int]
    spend: dict[str, Any]


class ShowBreakers(OnNode[list[BreakerView]]):
    """Show the breaker, the recent failures and the spend of one peer, or of all."""

    operation = "federation.breaker"

    node: PeerName | None = None

    async def run(self, node: "Node") -> list[BreakerView]:
        chosen = node.peers if self.node is None else [node.peers.find(self.node)]
        return [await _breaker_view(node, peer) for peer in chosen]


class Evict(OnNode[BreakerView]):
    """Cut a peer off. What is queued for it is reported as undelivered."""

    operation = "federation.evict"

    node: PeerName
    reason: Reason = None

    async def run(self, node: "Node") -> BreakerView:
        peer = node.peers.find(self.node)
        await node.status.evict(peer, self.reason or "the operator's decision")
        return await _breaker_view(node, peer)


class Reactivate(OnNode[BreakerView]):
    """Take back a suspended or evicted peer. Its earlier spend and failures no longer count."""

    operation = "federation.reactivate"

    node: PeerName
    reason: Reason = None

    async def run(self, node: "Node") -> BreakerView:
        peer = node.peers.find(self.node)
        await node.status.reactivate(peer, self.reason or "the operator's decision")
        return await _breaker_view(node, peer)


class ReportSpend(OnNode[BreakerView]):
    """Record spend that a peer reported outside a task. Tasks record their own."""

    operation = "federation.report_spend"

    node: PeerName
    tokens: Number = None
    usd: Number = None

    async def run(self, node: "Node") -> BreakerView:
        peer, spent = node.peers.find(self.node), parse_budget(spent_tokens=self.tokens, spent_usd=self.usd)
        await node.status.report_spend(peer.id, spent.spent_tokens, spent.spent_nano, None)
        return await _breaker_view(node, peer)


async def _breaker_view(node: "Node", peer: "Peer") -> BreakerView:
    failed, tasks = peer.breaker.failures(time.time())
    return {
        "nodeId": peer.id,
        "name": peer.name,
        "state": peer.state,
        "since": moment(peer.breaker.since),
        "cause": peer.breaker.cause or None,
        "lastHour": {"tasks": tasks, "failed": failed},
        "spend": await node.local.store.peer_spend.view(peer.id),
    }
