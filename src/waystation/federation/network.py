"""Listening, dialling and keeping one link to each peer."""

import asyncio
import random
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import msgspec

from waystation.errors import Refusal
from waystation.federation.endpoints import Endpoint, parse_endpoint
from waystation.federation.link import Link
from waystation.federation.peers import Peer
from waystation.federation.trust import Level
from waystation.federation.wire import handshake
from waystation.federation.wire.handshake import Answer, Proven
from waystation.federation.wire.transport import Connection
from waystation.federation.wire.transports import Transports

if TYPE_CHECKING:
    from waystation.federation.node import Node

# Seconds between attempts to reach a peer: a tenth of the time that it has been away, within these.
REDIAL = (0.1, 30.0)
# How long a sender waits for an attempt that is under way.
DIAL_PATIENCE = 2.0
# Seconds after which the next address is tried beside one that has not answered.
NEXT_ADDRESS = 1.0
# Two links this close in time are both sides dialling at once.
CROSSING_SECONDS = 2.0
MAX_HANDSHAKES = 128


@dataclass
class Dialler:
    wanted: asyncio.Event = field(default_factory=asyncio.Event)
    resting: asyncio.Event = field(default_factory=asyncio.Event)
    started: float = field(default_factory=time.monotonic)
    failures: int = 0
    problem: str = ""


class Network:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self.transports = Transports(node.identity, self._serve)
        self.links: dict[str, Link] = {}
        self.diallers: dict[str, Dialler] = {}
        self._handshakes: dict[asyncio.Timeout, None] = {}

    def watch(self, peer: Peer) -> None:
        """Keep a link to the peer for as long as it is known."""
        if peer.id not in self.diallers:
            self.diallers[peer.id] = Dialler()
            self._node.spawn(self._keep_linked(peer.id))

    def hurry(self, peer: Peer) -> None:
        dialler = self.diallers.get(peer.id)
        if dialler and peer.id not in self.links and dialler.resting.is_set():
            dialler.resting.clear()
            dialler.started = time.monotonic()
            dialler.wanted.set()

    async def reach(self, peer_id: str) -> bool:
        """Whether there is a link, once the attempt that is under way has had its chance."""
        if peer_id not in self.links and (dialler := self.diallers.get(peer_id)):
            with suppress(TimeoutError):
                async with asyncio.timeout(dialler.started + DIAL_PATIENCE - time.monotonic()):
                    await dialler.resting.wait()
        return peer_id in self.links

    def disconnect(self, peer_id: str) -> None:
        if link := self.links.pop(peer_id, None):
            link.ended.set()

    def announce_manifest(self) -> None:
        for link in self.links.values():
            link.announce()

    async def connect(self, addresses: list[str]) -> tuple[Connection, str]:
        """A connection to the first address that takes one."""

        async def attempt(turn: int, endpoint: Endpoint) -> tuple[Connection, str]:
            await asyncio.sleep(turn * NEXT_ADDRESS)
            return await self.transports.dial(endpoint), str(endpoint)

        attempts = [asyncio.create_task(attempt(*pair)) for pair in enumerate(map(parse_endpoint, addresses))]
        failure: Exception = TimeoutError()
        winner = None
        try:
            for finished in asyncio.as_completed(attempts, timeout=handshake.SECONDS):
                try:
                    winner = await finished
                    return winner
                except (OSError, Refusal) as error:
                    failure = error
            raise failure
        finally:
            for task in attempts:
                if not task.cancel() and not task.exception() and task.result() is not winner:
                    self._node.spawn(task.result()[0].close())

    def attach(self, peer: Peer, connection: Connection, proven: Proven, dialled: bool) -> asyncio.Task[None]:
        """Make the connection the peer's link. A newer one wins, since the old may be dead without a sign."""
        link, old = Link(self._node, peer, connection, proven.framer, dialled), self.links.get(peer.id)
        crossed = old and old.dialled != dialled and link.opened - old.opened < CROSSING_SECONDS
        # When both dialled at once, both keep the link that the lower id opened.
        if crossed and dialled != (self._node.id < peer.id):
            return self._node.spawn(connection.close())
        self.disconnect(peer.id)
        self.links[peer.id] = link
        peer.last_seen = time.time()
        self._node.pairing.adopt(peer, proven.manifest)
        self.watch(peer)
        return self._node.spawn(self._carry(link, connection))

    async def _carry(self, link: Link, connection: Connection) -> None:
        peer, reason = link.peer, "closed"
        self._node.audit_rationed(peer, "link_opened", "handshake", "info", dialled=link.dialled)
        if peer.level > Level.UNTRUSTED:
            self._node.store.compliance.access(True, resource="link", peer=peer.id, level=peer.level.name)
        try:
            await link.run()
        except (OSError, Refusal) as error:
            reason = describe(error)
        finally:
            if self.links.get(peer.id) is link:
                del self.links[peer.id]
            self._node.audit_rationed(peer, "link_closed", "handshake", "info", reason=reason)
            await connection.close()

    async def _keep_linked(self, peer_id: str) -> None:
        dialler, away_since = self.diallers[peer_id], time.monotonic()
        while peer := self._node.peers.get(peer_id):
            # A stranger's word is no reason to contact an address.
            addresses = (
                peer.addresses if peer.level > Level.UNTRUSTED else list(filter(None, [peer.joined_at]))
            )
            if peer_id not in self.links and addresses and peer.state != "EVICTED":
                dialler.resting.clear()
                dialler.started = time.monotonic()
                # One address may lead to another node, as a loopback one does, so each has its turn first.
                first = dialler.failures % len(addresses)
                dialler.problem = await self._dial(peer, addresses[first:] + addresses[:first])
                dialler.failures += bool(dialler.problem)
            dialler.wanted.clear()
            dialler.resting.set()
            if link := self.links.get(peer_id):
                await link.ended.wait()
                if time.monotonic() - link.opened > CROSSING_SECONDS:
                    away_since = time.monotonic()
            pause = min(max(REDIAL[0], (time.monotonic() - away_since) / 10), REDIAL[1])
            with suppress(TimeoutError):
                async with asyncio.timeout(pause * random.uniform(0.5, 1)):
                    await dialler.wanted.wait()
        del self.diallers[peer_id]

    async def _dial(self, peer: Peer, addresses: list[str]) -> str:
        """What went wrong, if anything did."""
        connection = None
        try:
            connection, _ = await self.connect(addresses)
            async with asyncio.timeout(handshake.SECONDS):
                proven = await handshake.dial(
                    connection, self._node.identity, self._node.manifest(peer), peer.key
                )
            if self._node.peers.get(peer.id) is peer and peer.state != "EVICTED":
                self.attach(peer, connection, proven, dialled=True)
                connection = None
        except (OSError, Refusal) as error:
            if isinstance(error, Refusal) and describe(error) != self.diallers[peer.id].problem:
                self._node.rationed.record(
                    None, "dial_refused", "handshake", "warn", peer=peer.id, error=error.code
                )
            return describe(error)
        finally:
            if connection:
                await connection.close()
        return ""

    async def _serve(self, connection: Connection) -> None:
        try:
            peer, proven = await self._welcome(connection)
        except Refusal as refusal:
            details = {"code": refusal.code, "address": connection.remote}
            self._node.rationed.record(None, "handshake_refused", "handshake", "warn", **details)
            with suppress(OSError):
                await connection.send(msgspec.json.encode(Answer(refused=refusal.code)))
            await connection.close()
        except OSError:
            await connection.close()
        else:
            await asyncio.wait([self.attach(peer, connection, proven, dialled=False)])

    async def _welcome(self, connection: Connection) -> tuple[Peer, Proven]:
        # The oldest handshake makes room, so that idle connections cannot lock a real peer out.
        if len(self._handshakes) >= MAX_HANDSHAKES:
            oldest = next(iter(self._handshakes))
            del self._handshakes[oldest]
            if not oldest.expired():
                oldest.reschedule(0)
        async with asyncio.timeout(handshake.SECONDS) as limit:
            self._handshakes[limit] = None
            try:
                proven, proof = await handshake.listen(connection, self._node.identity)
            finally:
                self._handshakes.pop(limit, None)
        peer = await self._node.finish(self._node.pairing.admit(proven, proof))
        manifest = self._node.identity.sign_manifest(self._node.manifest(peer))
        await connection.send(msgspec.json.encode(Answer(manifest)))
        return peer, proven


def describe(error: OSError | Refusal) -> str:
    return error.code if isinstance(error, Refusal) else error.strerror or str(error) or "no answer"
