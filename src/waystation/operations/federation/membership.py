"""Making a node, pairing it, and seeing how it stands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, TypedDict

from waystation.errors import Refusal
from waystation.federation.peers.trust import parse_level
from waystation.operations.federation.shared import LevelName, PeerName, Seconds, moment
from waystation.operations.operation import OnNode, OnStation, OnStore, about

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.federation.peers.record import NodeRecord
    from waystation.federation.peers.registry import Peer
    from waystation.station import Station
    from waystation.store.store import Store

Modes = Annotated[str | None, about("HIPAA, SOC2, GDPR, several with commas, or none.")]
GivenName = Annotated[
    str | None, about("What to call the other node here. Needed if your settings list that name.")
]


class NodeView(TypedDict, total=False):
    nodeId: str
    name: str
    endpoints: Sequence[str]
    compliance: Sequence[str]
    created: bool
    left: bool  # only if it has left all its peers


class PeerView(TypedDict):
    nodeId: str
    name: str
    trustLevel: str
    state: str
    score: float
    connected: bool
    problem: str | None
    awaitingApproval: bool
    endpoints: Sequence[str]
    workers: Sequence[str]
    queued: int
    paired: str | None
    lastSeen: str | None
    spend: dict[str, Any]


class Init(OnStore[NodeView]):
    """Make this installation a node, or change its name or address. The key is never replaced."""

    operation = "federation.init"

    endpoints: Annotated[
        list[str] | None,
        about(
            "Where peers dial this node: wss://HOST:PORT or quic://HOST:PORT. May be repeated, or be `none`."
        ),
    ] = None
    name: Annotated[str | None, about("What peers call this node. The host's name unless given.")] = None
    relay: Annotated[
        str | None,
        about("Use a QUIC relay, for two nodes behind NAT: iroh's public ones, your own, or `none`."),
    ] = None
    compliance: Modes = None

    async def run(self, store: "Store") -> NodeView:
        from waystation.config.sections.compliance import parse_modes
        from waystation.federation.peers.record import edit_record, load_record

        parse_modes(self.compliance or "none")
        existed = await load_record(store) is not None
        record = await edit_record(store, lambda record: record.change(self.name, self.endpoints, self.relay))
        store.audit.node = record.id
        if self.compliance is not None:
            await store.compliance.set_modes(self.compliance)
        store.audit.record("node_changed" if existed else "node_created", "admin", endpoints=record.endpoints)
        await store.node_changed()
        return _node_view(record, store) | {"created": not existed}


class Identify(OnStore[NodeView]):
    """What `init` has decided, which is empty before the first one."""

    operation = "federation.identity"

    async def run(self, store: "Store") -> NodeView:
        from waystation.federation.peers.record import load_record

        record = await load_record(store)
        view = _node_view(record, store) if record else {}
        return {**view, "left": True} if record and record.left else view


class InviteView(TypedDict):
    invite: str
    command: str
    level: str
    expires: str | None
    warning: str | None


class MakeInvite(OnStation[InviteView]):
    """Make an invite that pairs one other node with this one."""

    operation = "federation.invite"

    level: Annotated[
        LevelName, about("What you grant whoever uses it: VERIFIED, ATTESTED, TRUSTED or PRIVILEGED.")
    ] = "ATTESTED"
    ttl: Annotated[Seconds, about("How many seconds it lasts.")] = 86_400
    name: GivenName = None

    async def run(self, station: "Station") -> InviteView:
        from waystation.federation.checkup import address_warning

        node, level = await rejoined(station), parse_level(self.level)
        for problem in node.local.transports.problems:
            raise Refusal("CANNOT_LISTEN", f"{problem}. Free the port, or give `init` another endpoint.")
        made = await node.pairing.invite(level, self.ttl, self.name)
        return {
            "invite": str(made),
            "command": f"waystation federation join {made}",
            "level": level.name,
            "expires": moment(made.expires),
            "warning": address_warning(made.endpoints),
        }


class Join(OnStation[PeerView]):
    """Pair by an invite. A bare endpoint only asks, and its operator must approve."""

    operation = "federation.join"

    target: Annotated[str, about("An invite, or wss://HOST:PORT.", max_length=8192)]
    level: Annotated[
        LevelName | None,
        about("The trust that you grant the other node. With an invite, ATTESTED unless given."),
    ] = None
    name: GivenName = None

    async def run(self, station: "Station") -> PeerView:
        level = None if self.level is None else parse_level(self.level)
        if not station.federation:  # so that the line which `invite` prints works on a fresh installation
            await Init().run(station.store)
        node = await rejoined(station)
        return await peer_view(
            node, await node.local.jobs.finish(node.pairing.join(self.target, level, self.name))
        )


class Parted(TypedDict):
    nodeId: str
    name: str
    told: bool
    undelivered: int


class Leave(OnNode[dict[str, list[Parted]]]):
    """Tell every peer, or just NODE, and forget them. The key and the audit log stay."""

    operation = "federation.leave"

    node: PeerName | None = None

    async def run(self, node: "Node") -> dict[str, list[Parted]]:
        if self.node is None:
            parted = await node.local.jobs.finish(node.leave())
        else:
            parted = [await node.local.jobs.finish(node.membership.part(node.peers.find(self.node)))]
        return {
            "left": [
                Parted(nodeId=peer.id, name=peer.name, told=told, undelivered=lost)
                for peer, told, lost in parted
            ]
        }


class ListPeers(OnNode[list[PeerView]]):
    """List the peers, with their trust, their state, their link and the workers that they offer."""

    operation = "federation.peers"

    async def run(self, node: "Node") -> list[PeerView]:
        return [await peer_view(node, peer) for peer in node.peers]


class Rename(OnNode[PeerView]):
    """Give a peer the name by which this node's workers, groups and shares know it."""

    operation = "federation.rename"

    node: PeerName
    name: str

    async def run(self, node: "Node") -> PeerView:
        peer = node.peers.find(self.node)
        await node.membership.rename(peer, self.name)
        return await peer_view(node, peer)


class Observation(TypedDict):
    ok: bool
    message: str
    fix: str


class CheckUp(OnStation[list[Observation]]):
    """For `doctor`: what is in order, and what needs the operator."""

    operation = "federation.checkup"

    async def run(self, station: "Station") -> list[Observation]:
        if (node := station.node) is None:
            return []
        links, peers = len(node.presence.links), len(list(node.peers))
        linked = f"Node {node.local.name} has links to {links} of its {peers} peers."
        return [Observation(ok=True, message=linked, fix=""), *await _problems(node)]


class NodeStatus(NodeView):
    initialised: bool
    address: NotRequired[str]  # a member's own: NODE/MEMBER
    peers: NotRequired[int]
    connected: NotRequired[int]
    queued: NotRequired[int]
    inbox: NotRequired[int]
    quarantined: NotRequired[int]
    discovered: NotRequired[list[NodeView]]
    problems: NotRequired[list[Observation]]


class Describe(OnStation[NodeStatus]):
    """Show this node: its id, its queues, nodes found nearby, and what needs attention."""

    operation = "federation.status"

    async def run(self, station: "Station") -> NodeStatus:
        if not station.federation:
            return {"initialised": False}
        node = station.running_node()
        status = await node_status(node)
        status["discovered"] = [
            {"nodeId": seen.node_id, "name": seen.name, "endpoints": seen.endpoints}
            for seen in node.discovery.sightings.values()
        ]
        return {**status, "problems": await _problems(node)}


async def node_status(node: "Node", owner: str | None = None) -> NodeStatus:
    """What a member may know too."""
    local, trays = node.local, await node.inbox.counts(owner)
    return {
        "initialised": True,
        "nodeId": local.id,
        "name": local.name,
        "endpoints": local.endpoints,
        "compliance": sorted(local.store.compliance.modes),
        "peers": len(list(node.peers)),
        "connected": len(node.presence.links),
        "queued": node.outbox.count,
        "inbox": trays.get("waiting", 0),
        "quarantined": trays.get("quarantined", 0) + trays.get("held", 0),
        "discovered": [],
        "problems": [],
    }


class Policies(TypedDict):
    piiPolicy: str | None
    compliance: Sequence[str]


class Configure(OnStation[Policies]):
    """Show or change the PII policy and the compliance modes."""

    operation = "federation.configure"

    pii_policy: Annotated[
        str | None, about("The gates' policy file, or `default` for the configuration's.")
    ] = None
    compliance: Modes = None

    async def run(self, station: "Station") -> Policies:
        from waystation.guard import policy_source

        if self.pii_policy is not None:
            policy_source.choose(Path(self.pii_policy) if self.pii_policy else None)
            station.store.audit.record("policy_chosen", "admin", path=self.pii_policy)
        if self.compliance is not None:
            await station.store.compliance.set_modes(self.compliance)
        path = policy_source.policy_path(station.config.settings)
        return {
            "piiPolicy": str(path) if path else None,
            "compliance": sorted(station.store.compliance.modes),
        }


async def peer_view(node: "Node", peer: "Peer") -> PeerView:
    connected, dialling = peer.id in node.presence.links, node.presence.dialling.get(peer.id)
    queue = node.outbox.queues.get(peer.id)
    return {
        "nodeId": peer.id,
        "name": peer.name,
        "trustLevel": peer.level.name,
        "state": peer.state,
        "score": peer.trust.conduct.score(),
        "connected": connected,
        "problem": None if connected else peer.shut_out or (dialling and dialling.problem) or None,
        "awaitingApproval": peer.asking,
        "endpoints": [peer.a2a.agent.url] if peer.a2a and peer.a2a.agent else peer.addresses,
        "workers": peer.offers,
        "queued": queue.count if queue else 0,
        "paired": moment(peer.paired),
        "lastSeen": moment(peer.last_seen),
        "spend": await node.local.store.peer_spend.view(peer.id),
    }


def _node_view(record: "NodeRecord", store: "Store") -> NodeView:
    modes = sorted(store.compliance.modes)
    return {"nodeId": record.id, "name": record.name, "endpoints": record.advertised(), "compliance": modes}


async def _problems(node: "Node") -> list[Observation]:
    from waystation.federation.checkup import problems

    return [Observation(ok=False, message=message, fix=fix) for message, fix in await problems(node)]


async def rejoined(station: "Station") -> "Node":
    """Pairing undoes `leave`."""
    if station.running_node().local.record.left:
        await Init().run(station.store)
    return station.running_node()
