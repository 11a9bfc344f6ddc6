"""Questions to the catalog. A file in `data/` is read when it is first needed."""

from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from waystation.catalog.model import Model
from waystation.catalog.price import Price
from waystation.catalog.vendor import Fields, Listing, Vendor
from waystation.conversation.request import DialectName

# The day on which the facts in `data/` were collected.
DATED = "2027-01-02"


@cache
def vendors() -> dict[str, Vendor]:
    """Every known provider, in the order in which one is preferred when several keys are found."""
    return msgspec.convert(_read("providers"), dict[str, Vendor])


@cache
def listing(vendor: str | None) -> Listing:
    if vendor is None:
        return Listing()
    found = msgspec.convert(_read(vendor), Listing)
    return listing(found.same_as) if found.same_as else found


def describe(vendor: str | None, model_id: str, protocol: DialectName, overrides: Fields) -> Model:
    """A model's facts: its weights' habits on any host, then the vendor's, then the user's."""
    listed = listing(vendor)
    name = listed.aliases.get(model_id, model_id)
    fields: Fields = {}
    for family in (*_open_weights().families, *listed.families):
        if any(fnmatchcase(name.lower(), glob) for glob in family.match):
            fields |= family.all | getattr(family, protocol)
    return msgspec.convert(fields | listed.models.get(name, {}) | overrides, Model)


def replacement(vendor: str | None, model_id: str) -> str | None:
    """The model to use instead, if this one is retired."""
    retired = listing(vendor).retired
    return next((retired[glob] for glob in retired if fnmatchcase(model_id, glob)), None)


@lru_cache(maxsize=256)
def listed_price(model_name: str) -> Price | None:
    """The list price of a model that a client asked for, at the first vendor that sells it."""
    for vendor in vendors():
        listed = listing(vendor)
        if model_name in listed.models or model_name in listed.aliases:
            return describe(vendor, model_name, "chat", {}).price
    return None


@cache
def _open_weights() -> Listing:
    return msgspec.convert(_read("open-weights"), Listing)


def _read(name: str) -> Any:
    return yaml.load((Path(__file__).parent / "data" / f"{name}.yaml").read_bytes(), yaml.CSafeLoader)
