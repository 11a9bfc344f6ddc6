"""What `waystation report` is asked, and what it answers. Commands import this, so it stays light."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from waystation.store.moments import Zone


class ReportFilter(Struct, kw_only=True, forbid_unknown_fields=True):
    since: Annotated[str | None, Meta(description="From this day: 2027-01-31, today, yesterday or 7d.")] = (
        None
    )
    until: Annotated[str | None, Meta(description="Up to and including this day.")] = None
    zone: Zone = None
    key: Annotated[
        str | None, Meta(description="Only this person, by their key's name or id, or `owner`.")
    ] = None
    project: Annotated[str | None, Meta(description="Only calls from this project folder.")] = None
    provider: Annotated[str | None, Meta(description="Only calls to this provider.")] = None
    peer: Annotated[str | None, Meta(description="Only messages to this peer, by name or node id.")] = None
    items: Annotated[
        int,
        Meta(description="How many of the newest calls and messages to list.", ge=0, le=100_000),
    ] = 1000


class Flow(TypedDict):
    """All that one person sent to one recipient."""

    person: str
    keyId: str | None
    project: str | None
    kind: str  # "provider" or "peer"
    to: str
    count: int
    bytes: int
    tokens: int | None
    masked: dict[str, int]  # for each type, the number of calls or messages in which it was
    passed: dict[str, int]
    notChecked: int  # those of which it is not known what passed


class SentItem(TypedDict):
    time: str
    id: str  # of the request or the message
    person: str
    keyId: str | None
    kind: str
    to: str
    bytes: int
    masked: list[str]
    passed: list[str] | None
    digest: str | None
