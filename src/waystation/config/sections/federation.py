"""The `federation` section. The node's key, name, endpoints and peers live in the store instead."""

from collections.abc import Collection
from typing import Annotated

from msgspec import Meta, Struct

from waystation.config.sections.workers import TaskLimits, Worker

MAX_TTL = 30 * 86_400
USUAL_TASK_USD, USUAL_DAILY_USD = 2, 10

HostPort = Annotated[str, Meta(pattern=r"^(\[[0-9a-fA-F:]+\]|[\w.-]+):[0-9]{1,5}\Z")]
GroupName = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,30}\Z")]


class BreakerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    max_usd: Annotated[
        Annotated[float, Meta(ge=0, le=1_000_000)] | None,
        Meta(
            description="Suspend a peer whose spend in 24 hours, both ways together, is above this. "
            "Unless set, twice `federation.tasks.peer_daily_usd`: 20."
        ),
    ] = None
    max_failure_rate: Annotated[
        float,
        Meta(ge=0, le=1, description="Suspend a peer that failed more than this share of an hour's tasks."),
    ] = 0.5
    min_samples: Annotated[
        int, Meta(ge=1, description="The fewest tasks in an hour for `max_failure_rate` to apply.")
    ] = 10
    cooldown: Annotated[float, Meta(ge=0, description="Seconds before a suspended peer can come back.")] = (
        1800
    )
    evict_after: Annotated[
        float, Meta(gt=0, description="Seconds of suspension after which a peer is evicted.")
    ] = 86_400


class A2ASettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    listen: Annotated[
        HostPort | None,
        Meta(description="HOST:PORT for A2A clients. Off unless set. Beyond loopback it needs TLS."),
    ] = None
    url: Annotated[
        Annotated[str, Meta(pattern=r"^https://[!-~]+\Z")] | None,
        Meta(description="The https:// address that clients use, where that differs from `listen`."),
    ] = None
    tls_cert: Annotated[
        str | None,
        Meta(description="A PEM certificate chain. Beyond loopback, `server.tls_cert` unless set."),
    ] = None
    tls_key: Annotated[str | None, Meta(description="A PEM file with its private key.")] = None

    def __post_init__(self) -> None:
        if self.tls_key and not self.tls_cert:
            raise ValueError("`tls_key` needs `tls_cert`")


class FederationSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    listen: Annotated[
        HostPort | None,
        Meta(description="HOST:PORT to bind, where that differs from the endpoint, as behind a tunnel."),
    ] = None
    mdns: Annotated[
        bool,
        Meta(description="Announce this node on the local network, and list others. They get no access."),
    ] = False
    heartbeat: Annotated[
        float, Meta(ge=0.05, le=60, description="Seconds between heartbeats. Three missed ones end a link.")
    ] = 5.0
    message_ttl: Annotated[
        float, Meta(gt=0, le=MAX_TTL, description="Seconds for which a message waits for an offline peer.")
    ] = 7 * 86_400
    rate: Annotated[
        float,
        Meta(
            ge=0.1,
            le=1e6,
            description="Messages accepted from one peer each second. A faster peer is slowed down.",
        ),
    ] = 5000
    max_queue_bytes: Annotated[
        int, Meta(gt=0, description="The size limit of the outbox, and of the inbox, for each peer.")
    ] = 256 << 20
    members_release: Annotated[
        bool, Meta(description="Whether a team's member may send their own held message anyway.")
    ] = True
    notify: Annotated[
        bool, Meta(description="Show a desktop notification when something starts to wait for you.")
    ] = True
    breaker: BreakerSettings = BreakerSettings()
    groups: Annotated[
        dict[GroupName, Annotated[tuple[str, ...], Meta(min_length=1, max_length=64)]],
        Meta(description="Voting groups: each lists its members' names or node ids, this node's too."),
    ] = {}
    regions: Annotated[
        dict[str, str], Meta(description="Where each peer is, by name or node id, for GDPR residency.")
    ] = {}
    workers: Annotated[dict[str, Worker], Meta(description="What peers may run here, by name.")] = {}
    tasks: TaskLimits = TaskLimits()
    a2a: A2ASettings = A2ASettings()

    def mentions(self, name: str) -> bool:
        """Whether a peer would be granted something just by having this name."""
        lists: list[Collection[str]] = [*self.groups.values(), self.regions]
        lists += [(*worker.peers, *worker.delegates) for worker in self.workers.values()]
        return any(name in names for names in lists)

    @property
    def daily_usd(self) -> float:
        """What one peer's tasks may cost here in 24 hours."""
        return USUAL_DAILY_USD if self.tasks.peer_daily_usd is None else self.tasks.peer_daily_usd

    @property
    def breaker_usd(self) -> float:
        """By default there is room for a full allowance each way, so that allowed work never trips it."""
        return (
            2 * max(self.daily_usd, USUAL_DAILY_USD) if self.breaker.max_usd is None else self.breaker.max_usd
        )
