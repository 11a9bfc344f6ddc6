"""Works through the messages that the node deals with itself. Each stays in the store until it is done."""

import asyncio
import logging
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from waystation.errors import Refusal
from waystation.federation.endpoints import parse_endpoint
from waystation.federation.identity import Endpoints, Id
from waystation.federation.message import Message
from waystation.federation.trust import Level, parse_level

if TYPE_CHECKING:
    from waystation.federation.node import Node

_ID = "Give the node's id, not its name: `waystation federation peers` shows it."

log = logging.getLogger(__name__)


class TrustChange(Struct, rename="camel"):
    node_id: Id
    level: str | int


class TopologyChange(Struct, rename="camel"):
    node_id: Id
    endpoints: Endpoints


def read_trust_change(payload: Any) -> tuple[str, Level]:
    try:
        change = msgspec.convert(payload, TrustChange)
    except msgspec.ValidationError as error:
        raise Refusal("INVALID_ARGUMENT", f'A trust-change is {{"nodeId": ID, "level": L}}. {_ID}') from error
    return change.node_id, parse_level(change.level)


def read_topology_change(payload: Any) -> tuple[str, tuple[str, ...]]:
    try:
        change = msgspec.convert(payload, TopologyChange)
    except msgspec.ValidationError as error:
        raise Refusal(
            "INVALID_ARGUMENT", f'A topology-change is {{"nodeId": ID, "endpoints": [URL]}}. {_ID}'
        ) from error
    return change.node_id, tuple(str(parse_endpoint(text)) for text in change.endpoints)


class Clerk:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._work = asyncio.Event()

    def wake(self) -> None:
        self._work.set()

    async def run(self) -> None:
        while True:
            self._work.clear()
            try:
                entries = await self._node.inbox.entries("pending", limit=16)
                for entry in entries:
                    await self._handle(entry.message)
            except Refusal as outage:
                log.warning("Peers' messages wait for the store. %s", outage)
                await asyncio.sleep(1)
                continue
            if not entries:
                await self._work.wait()

    async def _handle(self, message: Message) -> None:
        node = self._node
        try:
            match message.type:
                case "memory-query":
                    return await node.queries.answer(node.peers.find(message.sender), message)
                case "memory-response":
                    return await node.queries.take_answer(node.peers.find(message.sender), message)
                case "quorum-vote":
                    return await node.voting.take_vote(message)
                case "trust-change":
                    await self._change_trust(message)
                case "topology-change":
                    await self._change_topology(message)
        except Exception as error:
            # One message that cannot be handled must not hold up those behind it.
            code = error.code if isinstance(error, Refusal) else type(error).__name__
            if code.startswith("STORE_"):
                raise
            details = {"peer": message.sender, "messageId": message.id, "code": code}
            node.store.audit.record("message_not_acted_on", "message", "warn", **details)
        # The operator sees what a group decided, and whatever the node could not do.
        await node.store.db.run(lambda tx: node.inbox.move(tx, message.id, "waiting"))
        return None

    async def _change_trust(self, message: Message) -> None:
        node_id, level = read_trust_change(message.payload)
        group = message.proposal.group if message.proposal else ""
        await self._node.standing.vote_level(self._node.peers.find(node_id), level, group)

    async def _change_topology(self, message: Message) -> None:
        """A known peer has moved. Its key stays pinned, and no new peer is made."""
        node_id, endpoints = read_topology_change(message.payload)
        peer = self._node.peers.find(node_id)
        peer.endpoints = endpoints
        await self._node.peers.save(peer)
        self._node.store.audit.record("peer_moved", "consensus", peer=peer.id, messageId=message.id)
        self._node.network.hurry(peer)
