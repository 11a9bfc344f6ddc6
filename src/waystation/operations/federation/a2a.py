"""Letting A2A clients in, and adding A2A agents."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from waystation.federation.peers.trust import Level, parse_level
from waystation.operations.federation.membership import Init, rejoined
from waystation.operations.federation.shared import LevelName, PeerName, moment
from waystation.operations.operation import OnNode, OnStation, about

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.station import Station

DAY = 86_400

NewName = Annotated[str, about("What to call it here. Workers are offered to it by this name.")]
Granted = Annotated[
    LevelName | None, about("The trust that you grant it. A new peer is ATTESTED unless this is given.")
]


class A2APeerView(TypedDict):
    name: str
    nodeId: str
    level: str
    url: str
    workers: Sequence[str]  # those that a client may use here, or an agent's skills


class TokenView(A2APeerView):
    token: str
    expires: str | None


class AgentView(A2APeerView):
    binding: str
    enforcesBudgets: bool


class InviteClient(OnStation[TokenView]):
    """Let an A2A client in with a bearer token. Run it again to replace the token."""

    operation = "federation.a2a.invite"

    name: NewName
    level: Granted = None
    ttl: Annotated[float, about("How many seconds the token lasts.", gt=0, le=3650 * DAY)] = 90 * DAY

    async def run(self, station: "Station") -> TokenView:
        from waystation.federation.peers.offers import offered

        level, node = _level(self.level), await _node(station)
        peer, url, token = await node.local.jobs.finish(node.a2a.invite(self.name, level, self.ttl))
        return {
            "name": peer.name,
            "nodeId": peer.id,
            "level": peer.level.name,
            "url": url,
            "workers": offered(node.local.settings.workers, peer),
            "token": token,
            "expires": moment(peer.a2a.token_expires if peer.a2a else None),
        }


class RevokeClient(OnNode[dict[str, str]]):
    """End an A2A client's token. The peer, its trust and its tasks stay."""

    operation = "federation.a2a.revoke"

    name: PeerName

    async def run(self, node: "Node") -> dict[str, str]:
        return {"revoked": (await node.a2a.revoke(self.name)).name}


class AddAgent(OnStation[AgentView]):
    """Make an A2A agent a peer that `delegate` can use. Run it again to reread the card."""

    operation = "federation.a2a.add"

    name: NewName
    url: Annotated[str, about("The agent's address, or that of its card.", max_length=2000)]
    token: Annotated[
        str,
        about("The bearer token that it gave you. `-` reads it from standard input.", pattern=r"^[!-~]*\Z"),
    ] = ""
    endpoint: Annotated[str | None, about("Where to send tasks, if its card names another server.")] = None
    level: Granted = None

    async def run(self, station: "Station") -> AgentView:
        level, node = _level(self.level), await _node(station)
        peer = await node.local.jobs.finish(
            node.a2a.add(self.name, self.url, self.token, self.endpoint, level)
        )
        assert peer.a2a
        assert peer.a2a.agent
        return {
            "name": peer.name,
            "nodeId": peer.id,
            "level": peer.level.name,
            "url": peer.a2a.agent.url,
            "workers": peer.offers,
            "binding": peer.a2a.agent.binding,
            "enforcesBudgets": peer.a2a.agent.takes_budgets,
        }


def _level(given: LevelName | None) -> Level | None:
    return None if given is None else parse_level(given)


async def _node(station: "Station") -> "Node":
    """These commands work on a fresh installation."""
    if not station.federation:
        await Init().run(station.store)
    return await rejoined(station)
