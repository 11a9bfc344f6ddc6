"""What a report on the ledger is asked, and what it answers. Commands import this, so it stays light."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct

from waystation.store.moments import Zone

Group = Literal["day", "month", "model", "provider", "project", "key", "conversation", "outcome"]


class AttemptFilter(Struct, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    provider: Annotated[str | None, Meta(description="Only this provider.")] = None
    model: Annotated[str | None, Meta(description="Only this model, or `provider/model`.")] = None
    key: Annotated[
        str | None, Meta(description="Only this client key, by name or id; `owner` for requests with none.")
    ] = None
    project: Annotated[str | None, Meta(description="Only this project folder, such as `.`.")] = None
    conversation: Annotated[str | None, Meta(description="Only this conversation.")] = None
    outcome: Annotated[
        str | None, Meta(description="Only this outcome, such as ok or rate; `failed` for every failure.")
    ] = None


class DayFilter(AttemptFilter, kw_only=True):
    since: Annotated[
        str | None, Meta(description="From this day: 2027-01-31, today, yesterday, or 7d for the last seven.")
    ] = None
    until: Annotated[str | None, Meta(description="Up to and including this day.")] = None
    zone: Zone = None


class LogFilter(AttemptFilter, kw_only=True):
    since: Annotated[
        str | None, Meta(description="Start at: 2027-01-31, 2027-01-31T09:00+08:00, today or 12h.")
    ] = None
    zone: Zone = None
    masked: Annotated[bool, Meta(description="Only those in which something was masked.")] = False
    cache_miss: Annotated[bool, Meta(description="Only those that lost the provider's cache.")] = False
    request: Annotated[str | None, Meta(description="Only the request with this id.")] = None


class Names(TypedDict):
    provider: list[str]
    model: list[str]
    key: list[str]
    project: list[str]
    conversation: list[str]


class TotalsView(TypedDict):
    """What is not known is null, never zero."""

    requests: int
    attempts: int
    errors: int
    inputTokens: int
    outputTokens: int
    cachedTokens: int
    cacheHitRate: float | None
    usd: float | None
    unpricedAttempts: int
    estimatedAttempts: int
    savingUsd: float | None
    firstTokenMs: float | None


class GroupView(TotalsView, total=False):
    """It has the labels that the report was grouped by."""

    day: str
    month: str
    model: str | None
    provider: str | None
    project: str | None
    key: str | None
    keyId: str | None
    conversation: str | None
    outcome: str | None


class SpendReport(TotalsView):
    groups: list[GroupView]
    moreGroups: bool
    zone: str
    hasUtcDays: bool  # it may include attempts from 0.1.0, which count on their day in UTC
