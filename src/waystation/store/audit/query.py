"""What can be asked of the audit log, and what comes back. It imports no database, so commands start fast."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct

from waystation.config.sections.compliance import ModeName
from waystation.store.moments import Zone

Category = Literal["discovery", "handshake", "message", "pii", "security", "consensus", "model", "admin"]
Severity = Literal["info", "warn", "error", "critical"]
EventId = Annotated[int, Meta(ge=0, le=2**62)]


class EventFilter(Struct, kw_only=True, forbid_unknown_fields=True):
    since: Annotated[
        str | None, Meta(description="Start at this time: 2027-01-31, 2027-01-31T09:00+08:00, today or 12h.")
    ] = None
    until: Annotated[str | None, Meta(description="End at this time.")] = None
    zone: Zone = None
    severity: Annotated[Severity | None, Meta(description="This severity or higher.")] = None
    category: Annotated[Category | None, Meta(description="Only this category.")] = None
    type: Annotated[str | None, Meta(description="Only this type of event, such as pii_blocked.")] = None
    peer: Annotated[str | None, Meta(description="Only events about this peer, by name or node id.")] = None
    provider: Annotated[str | None, Meta(description="Only events about this provider.")] = None
    key: Annotated[str | None, Meta(description="Only events of this client key, by name or id.")] = None
    compliance: Annotated[ModeName | None, Meta(description="Only events relevant to this mode.")] = None
    federation: bool = False  # leave out model traffic
    after: EventId | None = None
    before: EventId | None = None
    limit: Annotated[int, Meta(ge=1, le=100_000)] = 100


class EventView(TypedDict):
    id: int
    time: str | None  # None if it was altered to something that is no time
    node: str | None
    type: str
    category: str
    severity: str
    details: dict[str, Any] | None  # None once erased


class KnownPeer(TypedDict):
    id: str
    name: str
    left: bool


class Verification(TypedDict):
    ok: bool
    problem: str | None  # the first of them
    problems: list[str]
    whole: bool  # False if only the newest events were checked
    events: int
    erased: int
    expired: int
    restores: list[int]  # the ids of the events that record one
    headKeptOutside: bool
    knownProblem: str | None  # found by this check or an earlier one, and not cleared by a whole one since
