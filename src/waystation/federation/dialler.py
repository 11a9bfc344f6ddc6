"""Dials one peer whenever there is no link to it, less often the longer it stays away."""

import asyncio
import random
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from waystation.errors import Refusal
from waystation.federation.identity import Manifest
from waystation.federation.peers import Peer, ShutOut
from waystation.federation.trust import Level
from waystation.federation.wire import handshake
from waystation.federation.wire.handshake import Declined
from waystation.federation.wire.transport import Connection

if TYPE_CHECKING:
    from waystation.federation.node import Node

# Seconds between attempts to reach a peer: a tenth of the time that it has been away, within these.
REDIAL = (0.1, 30.0)
# How long a sender waits for an attempt that is under way.
DIAL_PATIENCE = 2.0
# Two links this close in time are both sides dialling at once.
CROSSING_SECONDS = 2.0


class Dialler:
    def __init__(self, node: "Node", peer_id: str) -> None:
        self._node = node
        self._peer_id = peer_id
        self._wanted = asyncio.Event()
        self._resting = asyncio.Event()
        self._started = time.monotonic()
        self._failures = 0
        self.problem = ""  # what went wrong with the latest attempt

    def hurry(self) -> None:
        if self._resting.is_set():
            self._begin()
            self._wanted.set()

    async def await_attempt(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._started + DIAL_PATIENCE - time.monotonic()):
                await self._resting.wait()

    async def run(self) -> None:
        """For as long as the peer is known."""
        network, away_since = self._node.network, time.monotonic()
        while peer := self._node.peers.get(self._peer_id):
            if peer.id not in network.links and (addresses := self._addresses(peer)):
                self._begin()
                self.problem = await self._attempt(peer, addresses)
                self._failures += bool(self.problem)
            self._wanted.clear()
            self._resting.set()
            if link := network.links.get(peer.id):
                await link.ended.wait()
                self.problem = ""
                if time.monotonic() - link.opened > CROSSING_SECONDS:
                    away_since = time.monotonic()
            pause = min(max(REDIAL[0], (time.monotonic() - away_since) / 10), REDIAL[1])
            with suppress(TimeoutError):
                async with asyncio.timeout(pause * random.uniform(0.5, 1)):
                    await self._wanted.wait()
        del network.diallers[self._peer_id]

    def _begin(self) -> None:
        self._resting.clear()
        self._started = time.monotonic()

    def _addresses(self, peer: Peer) -> list[str]:
        if peer.state == "EVICTED" and peer.breaker.told:
            return []
        # A stranger's word is no reason to contact an address.
        addresses = peer.addresses if peer.level > Level.UNTRUSTED else list(filter(None, [peer.joined_at]))
        # One address may lead to another node, as a loopback one does, so each has its turn first.
        first = self._failures % max(len(addresses), 1)
        return addresses[first:] + addresses[:first]

    async def _attempt(self, peer: Peer, addresses: list[str]) -> str:
        """What went wrong, if anything did."""
        node, connection = self._node, None
        try:
            connection, _ = await node.network.connect(addresses)
            async with asyncio.timeout(handshake.SECONDS):
                if await (self._tell_of_eviction if peer.state == "EVICTED" else self._link)(
                    peer, connection
                ):
                    connection = None
        except (OSError, Refusal) as error:
            if isinstance(error, Refusal) and error.code != self.problem:
                node.rationed.record(
                    None, "dial_refused", "handshake", "warn", peer=peer.id, error=error.code
                )
            return describe(error)
        finally:
            if connection:
                await connection.close()
        return ""

    async def _link(self, peer: Peer, connection: Connection) -> bool:
        """Whether the connection has become the peer's link."""
        node = self._node
        try:
            proven = await handshake.dial(connection, node.identity, node.manifest(peer), peer.key)
        except Declined as declined:
            if declined.code in ("PEER_EVICTED", "UNKNOWN_PEER") and peer.id not in node.network.links:
                why: ShutOut = "PEER_LEFT" if declined.code == "UNKNOWN_PEER" else "PEER_EVICTED"
                await node.finish(node.pairing.turned_away(peer, why, declined.evicted))
            raise
        if node.peers.get(peer.id) is not peer or peer.state == "EVICTED":
            return False
        node.network.attach(peer, connection, proven, dialled=True)
        return True

    async def _tell_of_eviction(self, peer: Peer, connection: Connection) -> bool:
        """The peer may be unable to dial this node, and would then never learn why the link is gone."""
        node = self._node
        stored = await node.pairing.stored_from(peer)
        with suppress(Declined):
            await handshake.dial(connection, node.identity, Manifest(node.name), peer.key, evicted=stored)
        peer.breaker.told = True
        await node.peers.save(peer)
        return False


def describe(error: OSError | Refusal) -> str:
    return error.code if isinstance(error, Refusal) else error.strerror or str(error) or "no answer"
