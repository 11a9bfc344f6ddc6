"""Providers and routes in the form that the router uses, with the catalog's defaults filled in."""

from collections.abc import Collection
from functools import cached_property

from msgspec import Struct

from waystation.catalog.model import Model
from waystation.catalog.vendor import Vendor
from waystation.conversation.request import DialectName


class Provider(Struct, frozen=True, eq=False):
    name: str
    base_url: str
    protocol: DialectName
    keys: tuple[str, ...]  # empty for a server that needs none
    auth: str  # "bearer", "header:NAME", "query:NAME", or empty for the dialect's usual one
    headers: dict[str, str]
    proxy: str | None
    timeout: float
    attempts: int
    max_concurrency: int | None
    region: str | None
    local_server: Vendor | None = None  # its kind, if it is a server that the user runs
    requests_per_minute: int | None = None
    endpoint: str | None = None  # the catalog's name for the address, if it is the vendor's own
    key_origins: dict[str, str] = {}  # where a key came from, in words, unless it is written in the file


class Target(Struct, frozen=True, eq=False, dict=True):
    provider: Provider
    model_id: str
    model: Model
    weight: int = 1
    window_is_stated: bool = False  # in the settings, so that it wins over what the provider reports
    runs_here: bool = False  # a server on this machine has just said that it holds the model's weights

    @cached_property
    def name(self) -> str:
        return f"{self.provider.name}/{self.model_id}"


# A fallback order. Each step holds the targets that share its load.
Route = tuple[tuple[Target, ...], ...]
Candidate = tuple[Target, str]  # a target, and one of its provider's keys


def within(route: Route, providers: Collection[str]) -> Route:
    """The part of a route that is at these providers. It may be empty."""
    return tuple(filter(None, (tuple(t for t in step if t.provider.name in providers) for step in route)))
