"""This node's own side of every exchange: who it is, its settings, and the daemon's services."""

import asyncio
import logging
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

import msgspec

from waystation.config.config import Config
from waystation.config.sections.federation import FederationSettings
from waystation.errors import Refusal
from waystation.federation.peers.offers import offered
from waystation.federation.peers.rations import RationedAudit
from waystation.federation.peers.record import NodeRecord
from waystation.federation.peers.registry import Peer
from waystation.federation.protocol.files import Part
from waystation.federation.protocol.identity import Identity, Manifest
from waystation.federation.protocol.message import Message
from waystation.federation.transport.transports import Transports
from waystation.guard.guard import Guard
from waystation.store.store import Store

T = TypeVar("T")

log = logging.getLogger(__name__)


def log_unforeseen(job: asyncio.Future[Any]) -> None:
    """For a job whose caller may be gone. A refusal is no bug, and the store logs its own outages."""
    if not job.cancelled() and (error := job.exception()) and not isinstance(error, Refusal | OSError):
        log.error("A job of the federation failed.", exc_info=error)


def by_key(owner: str | None) -> dict[str, str]:
    """For the audit event of something that a member did or was sent."""
    return {"key": owner} if owner else {}


class Jobs:
    """Background work that belongs to the node, and ends with it."""

    def __init__(self) -> None:
        self._stopping = False
        self._background: set[asyncio.Task[Any]] = set()
        self._finishing: set[asyncio.Task[Any]] = set()

    def spawn(self, job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run a job until it ends or the node stops."""
        task = asyncio.create_task(job)
        if self._stopping:
            task.cancel()
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(log_unforeseen)
        return task

    def finish(self, job: Coroutine[Any, Any, T]) -> Awaitable[T]:
        """Run a job to its end even if the caller is cancelled, so that what follows a commit is done."""
        task = asyncio.create_task(job)
        self._finishing.add(task)
        task.add_done_callback(self._finishing.discard)
        task.add_done_callback(log_unforeseen)
        return asyncio.shield(task)

    async def stop(self) -> None:
        self._stopping = True
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        await asyncio.gather(*self._finishing, return_exceptions=True)


class Local:
    def __init__(self, store: Store, guard: Guard, config: Config, url: str, record: NodeRecord) -> None:
        self.store = store
        self.guard = guard
        self.config = config
        self.url = url  # of the model endpoints, for workers
        self.record = record
        self.identity = Identity(record.seed)
        self.id = self.identity.id
        self.transports = Transports(self.identity)
        self.rationed = RationedAudit(store.audit)
        self.jobs = Jobs()

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def settings(self) -> FederationSettings:
        return self.config.settings.federation

    @property
    def endpoints(self) -> tuple[str, ...]:
        return self.record.advertised(self.transports.relay_url)

    def manifest(self, peer: Peer | None) -> Manifest:
        """A peer learns only of the workers that it may use."""
        offers = offered(self.settings.workers, peer) if peer else []
        return Manifest(self.name, self.endpoints, tuple(offers[:64]), members=True)

    def audit_operator(self, action: str, id: str, owner: str | None, actor: str | None) -> None:
        """What the operator does to a member's task is logged under the member's key, so say who did it."""
        if owner and not actor:
            self.store.audit.record("operator_acted", "message", action=action, messageId=id, key=owner)

    def audit_details(self, message: Message, content: bool = False) -> dict[str, Any]:
        """Who a message is between and, with `content`, what it held. No value of it is among these."""
        is_ours = message.sender == self.id
        details: dict[str, Any] = {
            "peer": message.recipient if is_ours else message.sender,
            "messageId": message.id,
            "messageType": message.type,
            **by_key(message.owner),
        }
        if member := message.to_member if is_ours else message.from_member:
            details["peerMember"] = member
        if content:
            if message.type == "file-part":
                part = msgspec.convert(message.payload, Part)
                data, details["bundle"] = part.data, part.bundle
            else:
                data = msgspec.json.encode(message.payload)
            if message.files and message.files.bundles:
                details["bundles"] = [bundle.id for bundle in message.files.bundles]
            details |= {"size": len(data), "digest": self.store.digest(data)}
            details |= {"masked": sorted(set(message.changes)), "passed": message.passed}
        return details
