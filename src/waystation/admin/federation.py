"""The node, its peers and their messages."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct

from waystation.admin.operations import Nothing, on_station, on_store
from waystation.config.compliance import parse_modes
from waystation.config.federation import MAX_TTL
from waystation.errors import Refusal
from waystation.federation import views
from waystation.federation.budget import Budget, parse_budget
from waystation.federation.checkup import address_warning, findings
from waystation.federation.endpoints import check_own_endpoints
from waystation.federation.identity import MAX_ENDPOINTS, Identity, check_name
from waystation.federation.quorum import QuorumType
from waystation.federation.record import NodeRecord, edit_record, load_record
from waystation.federation.trust import Level, parse_level
from waystation.federation.views import Json
from waystation.store.store import Store

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.station import Station

Seconds = Annotated[float, Meta(gt=0, le=MAX_TTL)]
Reason = Annotated[str, Meta(max_length=500)]


class Parameters(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


def running_node(station: "Station") -> "Node":
    if station.federation:
        return station.federation
    if station.federating:
        raise station.federating.failure or Refusal(
            "FEDERATION_STANDBY", "Another replica runs the federation just now. Try again in a moment."
        )
    raise Refusal("NOT_INITIALISED", "This installation is not a node yet. Run `waystation federation init`.")


class Init(Parameters):
    name: str | None = None
    endpoints: Annotated[list[str], Meta(max_length=MAX_ENDPOINTS)] | None = None
    relay: str | None = None
    compliance: str | None = None


@on_store
async def init(store: Store, asked: Init) -> Json:
    """Make the node if there is none, and change only what is given."""
    name = None if asked.name is None else check_name(asked.name)

    def edit(record: NodeRecord) -> None:
        record.name, record.left = name or record.name, False
        record.relay = record.relay if asked.relay is None else asked.relay
        given = record.endpoints if asked.endpoints is None else asked.endpoints
        record.endpoints = check_own_endpoints(given, record.relay)

    parse_modes(asked.compliance or "none")
    existed = await load_record(store) is not None
    record = await edit_record(store, edit)
    store.audit.node = Identity(record.seed).id
    if asked.compliance is not None:
        await store.compliance.set_modes(asked.compliance)
    store.audit.record("node_changed" if existed else "node_created", "admin", endpoints=record.endpoints)
    await store.node_changed()
    return views.identity(record, store.compliance.modes) | {"created": not existed}


@on_store
async def identity(store: Store, _: Nothing) -> Json:
    """What `init` has decided, which is empty before the first one."""
    record = await load_record(store)
    return views.identity(record, store.compliance.modes) if record else {}


class Invite(Parameters):
    level: str | int = Level.ATTESTED.name
    ttl: Seconds = 86_400


@on_station
async def invite(station: "Station", asked: Invite) -> Json:
    node, level = await _rejoined(station), parse_level(asked.level)
    for problem in node.network.transports.problems:
        raise Refusal("CANNOT_LISTEN", f"{problem}. Free the port, or give `init` another endpoint.")
    made = await node.pairing.invite(level, asked.ttl)
    return {
        "invite": str(made),
        "command": f"waystation federation join {made}",
        "level": level.name,
        "expires": views.moment(made.expires),
        "warning": address_warning(made.endpoints),
    }


class Join(Parameters):
    target: Annotated[str, Meta(max_length=8192)]
    level: str | int | None = None


@on_station
async def join(station: "Station", asked: Join) -> Json:
    """The line that `invite` prints works on a fresh installation, so this makes the node if need be."""
    level = None if asked.level is None else parse_level(asked.level)
    if not station.federating:
        await init(station.store, Init())
    node = await _rejoined(station)
    return await views.peer(node, await node.finish(node.pairing.join(asked.target, level)))


class OnePeerOrAll(Parameters):
    node: str | None = None


@on_station
async def leave(station: "Station", asked: OnePeerOrAll) -> Json:
    node = running_node(station)
    parted = await node.finish(
        node.pairing.leave(None if asked.node is None else node.peers.find(asked.node))
    )
    left = [
        {"nodeId": peer.id, "name": peer.name, "told": told, "undelivered": lost}
        for peer, told, lost in parted
    ]
    return {"left": left}


@on_station
async def peers(station: "Station", _: Nothing) -> list[Json]:
    node = running_node(station)
    return [await views.peer(node, peer) for peer in node.peers]


class Rename(Parameters):
    node: str
    name: str


@on_station
async def rename(station: "Station", asked: Rename) -> Json:
    node = running_node(station)
    peer = node.peers.find(asked.node)
    await node.pairing.rename(peer, check_name(asked.name))
    return await views.peer(node, peer)


@on_station
async def status(station: "Station", _: Nothing) -> Json:
    if not station.federating:
        return {"initialised": False}
    node = running_node(station)
    trays = await node.inbox.counts()
    return {
        "initialised": True,
        "nodeId": node.id,
        "name": node.name,
        "endpoints": node.endpoints,
        "compliance": sorted(node.store.compliance.modes),
        "peers": len(list(node.peers)),
        "connected": len(node.network.links),
        "queued": sum(lane.count for lane in node.outbox.lanes.values()),
        "inbox": trays.get("waiting", 0),
        "quarantined": trays.get("quarantined", 0),
        "discovered": [
            {"nodeId": seen.node_id, "name": seen.name, "endpoints": seen.endpoints}
            for seen in node.discovery.sightings.values()
        ],
        "problems": [finding for finding in await findings(node) if not finding["ok"]],
    }


@on_station
async def checkup(station: "Station", _: Nothing) -> list[Json]:
    return await findings(station.federation) if station.federation else []


class Caps(Parameters):
    # Any, so that every unusable number is refused in the one way, as INVALID_BUDGET.
    max_tokens: Any = None
    max_usd: Any = None


class Spent(Parameters):
    tokens: Any = None
    usd: Any = None


class Budgeted(Parameters, kw_only=True):
    max_hops: Any = None
    hop_count: Any = None
    budget: Caps | None = None
    spent: Spent | None = None

    def parsed(self) -> Budget:
        caps, spent = self.budget or Caps(), self.spent or Spent()
        return parse_budget(
            max_hops=self.max_hops,
            max_tokens=caps.max_tokens,
            max_usd=caps.max_usd,
            hop_count=self.hop_count,
            spent_tokens=spent.tokens,
            spent_usd=spent.usd,
        )


class Send(Budgeted, kw_only=True):
    target_node_id: str
    message_type: str
    payload: Any
    ttl: Seconds | None = None


@on_station
async def send(station: "Station", asked: Send) -> Json:
    node = running_node(station)
    message = await node.send(
        asked.target_node_id, asked.message_type, asked.payload, budget=asked.parsed(), ttl=asked.ttl
    )
    return {"messageId": message.id, "delivery": await node.delivery(message), "changes": message.changes}


class Query(Budgeted, kw_only=True):
    node: str
    query: str
    namespace: str | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 10
    ttl: Seconds | None = None
    timeout: Annotated[float, Meta(ge=0, le=MAX_TTL)] = 30


@on_station
async def query(station: "Station", asked: Query) -> Json:
    node = running_node(station)
    payload = {"query": asked.query, "namespace": asked.namespace, "limit": asked.limit}
    message, delivery, answer = await node.queries.ask(
        node.peers.find(asked.node), payload, asked.parsed(), asked.ttl, asked.timeout
    )
    said = answer if isinstance(answer, dict) else {}
    return {
        "messageId": message.id,
        "delivery": delivery,
        "state": "submitted" if answer is None else "failed" if "error" in said else "completed",
        "results": said.get("results", []),
        "result": answer,
        "spent": {"tokens": 0, "usd": 0},
    }


class Inbox(Parameters):
    quarantined: bool = False
    limit: Annotated[int, Meta(ge=1, le=10**9)] | None = None


@on_station
async def inbox(station: "Station", asked: Inbox) -> list[Json]:
    node = running_node(station)
    entries = await node.inbox.entries("quarantined" if asked.quarantined else "waiting", asked.limit)
    return [views.entry(node, entry) for entry in entries]


@on_store
async def waiting(store: Store, _: Nothing) -> list[Json]:
    """Counts and senders only, so that a hook can show them without carrying a peer's text."""
    return await store.db.read(views.waiting)


class Dismiss(Parameters):
    message_ids: list[str]
    # The quarantine is the operator's to judge, so an agent's tool turns this off.
    quarantined_too: bool = True


@on_station
async def dismiss(station: "Station", asked: Dismiss) -> Json:
    node = running_node(station)
    removed = await node.tasks.turn_down(set(asked.message_ids))
    removed += await node.inbox.dismiss(asked.message_ids, asked.quarantined_too)
    if asked.message_ids and not removed:
        raise Refusal("UNKNOWN_MESSAGE", "No such message is waiting. See `waystation federation inbox`.")
    return {"dismissed": removed}


class Release(Parameters):
    message_id: str


@on_station
async def release(station: "Station", asked: Release) -> Json:
    node = running_node(station)
    peer = await node.release(asked.message_id)
    return {"messageId": asked.message_id, "from": peer.id, "name": peer.name, "trustLevel": peer.level.name}


class Trust(Parameters):
    node: str
    level: str | int | None = None
    ceiling: str | int | None = None
    reason: Reason | None = None


@on_station
async def trust(station: "Station", asked: Trust) -> Json:
    """Sets the level or the ceiling if either is given. Always returns the review."""
    node = running_node(station)
    peer = node.peers.find(asked.node)
    if asked.level is not None or asked.ceiling is not None:
        if not (asked.reason or "").strip():
            raise Refusal(
                "INVALID_ARGUMENT", "A change of trust needs a reason for the audit log. Add --reason."
            )
        level, ceiling = (
            None if given is None else parse_level(given) for given in (asked.level, asked.ceiling)
        )
        await node.standing.grant(peer, level, ceiling, f"the operator: {asked.reason}")
    return await views.review(node, peer)


@on_station
async def breaker(station: "Station", asked: OnePeerOrAll) -> list[Json]:
    node = running_node(station)
    chosen = node.peers if asked.node is None else [node.peers.find(asked.node)]
    return [await views.breaker(node, peer) for peer in chosen]


class Decision(Parameters):
    node: str
    reason: Reason | None = None


@on_station
async def evict(station: "Station", asked: Decision) -> Json:
    node = running_node(station)
    peer = node.peers.find(asked.node)
    await node.standing.evict(peer, asked.reason or "the operator's decision")
    return await views.breaker(node, peer)


@on_station
async def reactivate(station: "Station", asked: Decision) -> Json:
    node = running_node(station)
    peer = node.peers.find(asked.node)
    await node.standing.reactivate(peer, asked.reason or "the operator's decision")
    return await views.breaker(node, peer)


class ReportSpend(Spent, kw_only=True):
    node: str


@on_station
async def report_spend(station: "Station", asked: ReportSpend) -> Json:
    node = running_node(station)
    peer, spent = node.peers.find(asked.node), parse_budget(spent_tokens=asked.tokens, spent_usd=asked.usd)
    await node.report_spend(peer.id, spent.spent_tokens, spent.spent_nano, None)
    return await views.breaker(node, peer)


class Propose(Budgeted, kw_only=True):
    group: str | None = None
    node: str
    message_type: QuorumType
    payload: Any
    ttl: Seconds = 3600


@on_station
async def propose(station: "Station", asked: Propose) -> Json:
    node = running_node(station)
    target = node.peers.find(asked.node)
    proposing = node.voting.propose(
        asked.group, target, asked.message_type, asked.payload, asked.parsed(), asked.ttl
    )
    return views.motion(await node.finish(proposing))


class Vote(Parameters):
    proposal_id: str
    approve: bool


@on_station
async def vote(station: "Station", asked: Vote) -> Json:
    proposal = await running_node(station).voting.vote(asked.proposal_id, asked.approve)
    return views.proposal(proposal) | {"approve": asked.approve}


@on_station
async def proposals(station: "Station", _: Nothing) -> list[Json]:
    """Those that await this node's vote, then its own."""
    node = running_node(station)
    asked = [
        views.ballot(message.proposal, message.payload)
        for message in await node.inbox.of_type("quorum-proposal")
        if message.proposal
    ]
    return asked + [views.motion(motion) for motion in await node.voting.motions()]


class Configure(Parameters):
    pii_policy: str | None = None
    compliance: str | None = None


@on_station
async def configure(station: "Station", asked: Configure) -> Json:
    from waystation.guard import policy_source

    if asked.pii_policy is not None:
        policy_source.choose(Path(asked.pii_policy) if asked.pii_policy else None)
        station.store.audit.record("policy_chosen", "admin", path=asked.pii_policy)
    if asked.compliance is not None:
        await station.store.compliance.set_modes(asked.compliance)
    path = policy_source.policy_path(station.config.settings)
    return {"piiPolicy": path and str(path), "compliance": sorted(station.store.compliance.modes)}


async def _rejoined(station: "Station") -> "Node":
    """Pairing undoes `leave`."""
    if running_node(station).record.left:
        await init(station.store, Init())
    return running_node(station)
