"""Making and taking connections, and keeping one link to each peer."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from waystation.errors import Refusal
from waystation.federation.dialler import CROSSING_SECONDS, Dialler, describe
from waystation.federation.endpoints import Endpoint, parse_endpoint
from waystation.federation.link import Link
from waystation.federation.peers import Peer
from waystation.federation.trust import Level
from waystation.federation.wire import handshake
from waystation.federation.wire.handshake import Answer, Declined, Proven
from waystation.federation.wire.lobby import Lobby
from waystation.federation.wire.transport import Connection
from waystation.federation.wire.transports import Transports

if TYPE_CHECKING:
    from waystation.federation.node import Node

# Seconds after which the next address is tried beside one that has not answered.
NEXT_ADDRESS = 1.0


class Network:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self.transports = Transports(node.identity, self._serve)
        self.links: dict[str, Link] = {}
        self.diallers: dict[str, Dialler] = {}
        self._handshakes = Lobby()

    def watch(self, peer: Peer) -> None:
        """Keep a link to the peer for as long as it is known."""
        if peer.id not in self.diallers:
            self.diallers[peer.id] = Dialler(self._node, peer.id)
            self._node.spawn(self.diallers[peer.id].run())

    def hurry(self, peer: Peer) -> None:
        if peer.id not in self.links and (dialler := self.diallers.get(peer.id)):
            dialler.hurry()

    async def reach(self, peer_id: str) -> bool:
        """Whether there is a link, once the attempt that is under way has had its chance."""
        if peer_id not in self.links and (dialler := self.diallers.get(peer_id)):
            await dialler.await_attempt()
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

    async def _serve(self, connection: Connection) -> None:
        try:
            peer, proven = await self._welcome(connection)
        except Refusal as refusal:
            details = {"code": refusal.code, "address": connection.remote}
            self._node.rationed.record(None, "handshake_refused", "handshake", "warn", **details)
            evicted = refusal.evicted if isinstance(refusal, Declined) else None
            with suppress(OSError):
                await connection.send(msgspec.json.encode(Answer(refused=refusal.code, evicted=evicted)))
            await connection.close()
        except OSError:
            await connection.close()
        else:
            await asyncio.wait([self.attach(peer, connection, proven, dialled=False)])

    async def _welcome(self, connection: Connection) -> tuple[Peer, Proven]:
        async with self._handshakes.wait():
            proven, proof = await handshake.listen(connection, self._node.identity)
        peer = await self._node.finish(self._node.pairing.admit(proven, proof))
        manifest = self._node.identity.sign_manifest(self._node.manifest(peer))
        await connection.send(msgspec.json.encode(Answer(manifest)))
        return peer, proven
