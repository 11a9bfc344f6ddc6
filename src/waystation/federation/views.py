"""The node as JSON, for the command line, the MCP server and the dashboard."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import msgspec

from waystation.federation.endpoints import parse_endpoint
from waystation.federation.identity import Identity
from waystation.federation.inbox import Entry
from waystation.federation.peers import Peer
from waystation.federation.quorum import Proposal
from waystation.federation.record import NodeRecord
from waystation.federation.tasks import offers
from waystation.federation.trust import THRESHOLDS, WEIGHTS, capabilities
from waystation.store.database import Transaction

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.federation.voting import Motion

Json = dict[str, Any]

HISTORY = 100
_SET_ENDPOINT = "`waystation federation init --endpoint wss://HOST:PORT`"


def moment(at: float | None) -> str | None:
    # Peers choose some of these times, and `fromtimestamp` fails on far ones on some systems.
    return f"{datetime(1970, 1, 1) + timedelta(seconds=at):%Y-%m-%dT%H:%M:%SZ}" if at else None


def identity(record: NodeRecord, modes: Iterable[str]) -> Json:
    return {
        "nodeId": Identity(record.seed).id,
        "name": record.name,
        "endpoints": record.advertised(),
        "compliance": sorted(modes),
    }


async def peer(node: "Node", peer: Peer) -> Json:
    connected, dialler = peer.id in node.network.links, node.network.diallers.get(peer.id)
    lane = node.outbox.lanes.get(peer.id)
    return {
        "nodeId": peer.id,
        "name": peer.name,
        "trustLevel": peer.level.name,
        "state": peer.state,
        "score": peer.trust.conduct.score(),
        "connected": connected,
        "problem": dialler.problem if dialler and dialler.problem and not connected else None,
        "awaitingApproval": peer.asking,
        "endpoints": peer.addresses,
        "workers": peer.offers,
        "queued": lane.count if lane else 0,
        "paired": moment(peer.paired),
        "lastSeen": moment(peer.last_seen),
        "spend": await node.store.peer_spend.view(peer.id),
    }


async def review(node: "Node", peer: Peer) -> Json:
    trust, conduct = peer.trust, peer.trust.conduct
    changes = (
        "SELECT at, previous, level, score, reason FROM trust_history WHERE peer = ? ORDER BY at DESC LIMIT ?"
    )
    history = await node.store.db.read(lambda tx: tx.query(changes, [peer.id, HISTORY]))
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
        "observed": conduct,
        "lostBelow": THRESHOLDS[peer.level].lost_below if peer.level in THRESHOLDS else None,
        "history": [
            {"time": moment(at), "previous": previous, "level": level, "score": score, "reason": reason}
            for at, previous, level, score, reason in reversed(history)
        ],
    }


async def breaker(node: "Node", peer: Peer) -> Json:
    failed, tasks = peer.breaker.failures(time.time())
    return {
        "nodeId": peer.id,
        "name": peer.name,
        "state": peer.state,
        "since": moment(peer.breaker.since),
        "cause": peer.breaker.cause or None,
        "lastHour": {"tasks": tasks, "failed": failed},
        "spend": await node.store.peer_spend.view(peer.id),
    }


def entry(node: "Node", entry: Entry) -> Json:
    message, sender = entry.message, node.peers.get(entry.message.sender)
    view = {
        "messageId": message.id,
        "from": message.sender,
        "fromName": sender.name if sender else None,
        "type": message.type,
        "payload": message.payload,
        "replyTo": message.reply_to,
        "budget": message.budget.describe(),
        "changes": message.changes,
        "sent": moment(message.sent),
        "expires": moment(message.expires),
    }
    if message.proposal:
        view["proposal"] = proposal(message.proposal)
    if entry.hold:
        view |= {"reason": entry.hold.code, "types": entry.hold.types, "strike": entry.hold.strike}
    return view


def waiting(tx: Transaction) -> list[Json]:
    names = {
        id: msgspec.json.decode(record, type=Peer).name for id, record in tx.query("SELECT * FROM peers")
    }
    rows = tx.query(
        "SELECT peer, type, COUNT(*) FROM inbox WHERE tray = 'waiting' GROUP BY 1, 2 ORDER BY 1, 2"
    )
    return [{"from": id, "name": names.get(id, id), "type": type, "count": count} for id, type, count in rows]


def proposal(proposal: Proposal) -> Json:
    return {
        "proposalId": proposal.id,
        "group": proposal.group,
        "proposer": proposal.proposer,
        "target": proposal.target,
        "messageType": proposal.type,
        "members": proposal.members,
        "needed": proposal.needed,
        "expires": moment(proposal.expires / 1000),
    }


def ballot(asked: Proposal, payload: Any) -> Json:
    state = "expired" if asked.expires <= time.time() * 1000 else "awaiting-vote"
    return proposal(asked) | {"state": state, "payload": payload}


def motion(motion: "Motion") -> Json:
    return proposal(motion.proposal) | {
        "state": motion.state,
        "payload": motion.payload,
        "yes": [voter for voter, vote in motion.votes.items() if vote.approve],
        "no": [voter for voter, vote in motion.votes.items() if not vote.approve],
        "messageId": motion.message_id,
        "error": motion.error,
    }


def address_warning(endpoints: tuple[str, ...]) -> str | None:
    """Why somebody elsewhere might not reach this node, and what to do about it."""
    parsed = list(map(parse_endpoint, endpoints))
    otherwise = "or let the other side make the invite: only one of you need be reachable."
    if not parsed:
        return (
            f"This node has no address, so nobody can dial it. Give it one with {_SET_ENDPOINT}, {otherwise}"
        )
    if not all(endpoint.is_private for endpoint in parsed):
        return None
    reach = "this machine" if all(endpoint.is_loopback for endpoint in parsed) else "the same network or VPN"
    return (
        f"This node's address is private, so it is reached only from {reach}. For a peer elsewhere, give the "
        f"address of a VPN, a tunnel or a forwarded port to {_SET_ENDPOINT}, {otherwise}"
    )


async def checkup(node: "Node") -> list[Json]:
    """For `doctor`: what is in order, and what needs the operator."""
    peers, held = list(node.peers), (await node.inbox.counts()).get("quarantined")
    found = [
        (problem, "Free the port, or change the endpoint or `federation.listen`.")
        for problem in node.network.transports.problems
    ]
    if node.discovery.problem:
        found.append((node.discovery.problem, "Install the extra, or turn `federation.mdns` off."))
    if held:
        found.append(
            (f"{held} in quarantine.", "Read them with `waystation federation inbox --quarantined`.")
        )
    found += offers.problems(node.config, node.store.folder)
    found += filter(None, (_peer_problem(node, peer) for peer in peers))
    summary = f"Node {node.name} has links to {len(node.network.links)} of its {len(peers)} peers."
    return [
        {"ok": True, "message": summary, "fix": ""},
        *({"ok": False, "message": m, "fix": f} for m, f in found),
    ]


def _peer_problem(node: "Node", peer: Peer) -> tuple[str, str] | None:
    approve = f"`waystation federation trust {peer.name} --level ATTESTED --reason TEXT`"
    if peer.state == "SUSPENDED":
        return (
            f"{peer.name} is suspended: {peer.breaker.cause}.",
            f"Wait for it to recover, or run `waystation federation reactivate {peer.name}`.",
        )
    if peer.state == "EVICTED":
        return None
    if peer.trust.dropped:
        return (
            f"{peer.name} was dropped to UNTRUSTED: {peer.trust.dropped}.",
            f"If it is sound, run {approve}.",
        )
    if peer.asking:
        return f"{peer.name} asks to join.", f"Check its id with its owner, then run {approve}."
    if peer.id not in node.network.links and (queued := node.outbox.lanes[peer.id].count):
        return (
            f"{peer.name} is offline with {queued} queued for it.",
            "They go out when either side reaches the other.",
        )
    return None
