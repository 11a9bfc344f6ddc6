"""Nodes on the local network, when `federation.mdns` is on. Being found grants nothing."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from waystation.federation.endpoints import Endpoint, parse_endpoint

if TYPE_CHECKING:
    from waystation.federation.node import Node
    from waystation.federation.wire.mdns import Mdns

MAX_SIGHTINGS = 256


class Sighting(NamedTuple):
    """What somebody claims. Only a handshake proves it."""

    node_id: str
    name: str
    endpoints: tuple[str, ...]


class Discovery:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._mdns: Mdns | None = None
        self._announced: tuple[str, Endpoint | None] | None = None
        self.sightings: dict[str, Sighting] = {}
        self.problem = ""

    async def follow(self, wanted: bool) -> None:
        node = self._node
        endpoints = [parse_endpoint(text) for text in node.endpoints]
        announced = (node.name, endpoints[0] if endpoints else None) if wanted else None
        if announced == self._announced:
            return
        await self.close()
        self._announced, self.problem = announced, ""
        if announced is None:
            return
        if not find_spec("zeroconf"):
            self.problem = "`federation.mdns` needs Waystation's `mdns` extra."
            return
        from waystation.federation.wire.mdns import Mdns

        try:
            self._mdns = Mdns(self._seen, self._gone)
            await self._mdns.announce(node.id, *announced)
        except OSError as error:
            self._announced, self.problem = None, f"mDNS is not available: {error}"

    async def close(self) -> None:
        mdns, self._mdns, self.sightings = self._mdns, None, {}
        if mdns:
            await mdns.close()

    def _seen(self, node_id: str, name: str, endpoints: tuple[str, ...]) -> None:
        known = node_id in self.sightings
        if node_id == self._node.id or (not known and len(self.sightings) >= MAX_SIGHTINGS):
            return
        self.sightings[node_id] = Sighting(node_id, name, endpoints)
        if not known:
            self._node.rationed.record(None, "node_discovered", "discovery", "info", claimedId=node_id)

    def _gone(self, node_id: str) -> None:
        self.sightings.pop(node_id, None)
