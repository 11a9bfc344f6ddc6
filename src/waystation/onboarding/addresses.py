"""Where a vendor's name or a URL may lead. Nothing here is contacted."""

import difflib
import ipaddress
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from waystation.catalog.lookup import vendors
from waystation.config.addresses import LOOPBACK, vendor_at
from waystation.conversation.request import DialectName
from waystation.errors import Refusal

_PROTOCOL_PATHS: dict[str, DialectName | None] = {
    "/chat/completions": "chat",
    "/messages": "messages",
    "/responses": "responses",
    "/models": None,
}


class Address(NamedTuple):
    """One way to reach a provider."""

    url: str
    protocol: DialectName
    vendor: str | None = None
    endpoint: str | None = None  # the catalog's name for it
    auth: str | None = None  # unless it is the usual one

    @property
    def is_plan(self) -> bool:
        return bool(self.vendor and self.endpoint and vendors()[self.vendor].endpoints[self.endpoint].plan)

    def entry(self, name: str) -> dict[str, Any]:
        """Its settings under this provider's name, less what the catalog would say anyway."""
        vendor = vendors().get(self.vendor or "")
        if vendor and self.endpoint and name == self.vendor:
            usual = next(iter(vendor.endpoints[self.endpoint].urls))
            protocol = self.protocol if self.protocol != usual else None
            entry = {"endpoint": self.endpoint, "protocol": protocol, "auth": self.auth}
        else:
            auth = self.auth or (vendor.auth if vendor and name != self.vendor else None)
            auth = None if auth == "bearer" and self.protocol != "messages" else auth
            # A written protocol would also bind the vendor's models that need another.
            protocol = None if self.endpoint and self.protocol == "chat" else self.protocol
            entry = {"base_url": self.url, "protocol": protocol, "auth": auth}
        return {setting: value for setting, value in entry.items() if value}


class Destination(NamedTuple):
    """What the user asked to add."""

    name: str  # for the provider, unless they give one
    vendor: str | None
    # Each list holds the spellings of one address, of which the first that answers counts.
    addresses: list[list[Address]]
    variables: tuple[str, ...]  # where its key usually is

    @property
    def needs_key(self) -> bool:
        return bool(self.vendor and not vendors()[self.vendor].local)


def destination(typed: str, endpoint: str | None = None) -> Destination:
    """`endpoint` narrows a vendor to one of its regions or plans."""
    typed = typed.strip()
    if name := _vendor_named(typed):
        found = _catalog_addresses(name)
        if not found:
            raise Refusal(
                "INVALID_ARGUMENT", f"Each {name} customer has an address. Run `waystation add URL`."
            )
    elif re.search("[.:/]", typed):
        url, hinted = base_url(typed)
        name, found = vendor_of(url), in_catalog(url, hinted)
        if not found and not endpoint:
            return Destination(name or name_from(url), name, _spellings(url, hinted, name), _variables(name))
    else:
        close = difflib.get_close_matches(typed.lower(), vendors(), 1)
        hint = f"Did you mean {close[0]}?" if close else f"Give a URL, or one of: {', '.join(vendors())}."
        # What was typed is not repeated, as it may be the key.
        raise Refusal("UNKNOWN_VENDOR", f"The catalog has no vendor of that name. {hint}")
    chosen = [address for address in found if endpoint in (None, address.endpoint)]
    if not chosen:
        known = ", ".join(address.endpoint or "" for address in found) or "none"
        raise Refusal("INVALID_ARGUMENT", f"There is no endpoint {endpoint!r} there. It has: {known}.")
    variables = _variables(name, [address.endpoint for address in chosen])
    return Destination(name or "", name, [[address] for address in chosen], variables)


def base_url(typed: str) -> tuple[str, DialectName | None]:
    """A URL as people copy it, less the path of a call, and the protocol that such a path shows."""
    typed = typed.strip()
    try:
        url = urlsplit(typed if "://" in typed else f"//{typed}")
        host = url.hostname or ""
        usable = re.fullmatch(r"[\w.:-]+", host) and host.encode("idna") and url.port != 0
    except ValueError:
        usable = False
    if not usable or url.scheme not in ("", "http", "https") or re.search(r"[\s{}\x00-\x1f]", typed):
        raise Refusal("INVALID_ARGUMENT", "That is no address. Write it like https://host/v1.")
    if "@" in url.netloc or re.search("key|token|secret", url.query, re.IGNORECASE):
        raise Refusal("INVALID_ARGUMENT", "The URL holds a key or a password. Give the URL without it.")
    path = url.path.rstrip("/")
    ending = next((ending for ending in _PROTOCOL_PATHS if path.endswith(ending)), "")
    scheme = url.scheme or ("http" if _is_private(host) else "https")
    url = url._replace(scheme=scheme, netloc=url.netloc.lower(), path=path.removesuffix(ending), fragment="")
    return url.geturl(), _PROTOCOL_PATHS.get(ending)


def vendor_of(url: str) -> str | None:
    """The vendor whose host this is, or whose port, for a local server."""
    found = vendor_at(url, None)
    for name, vendor in vendors().items():
        hosted = {_host(address.url) for address in _catalog_addresses(name)} - set(LOOPBACK)
        if vendor is found or _host(url) in hosted:
            return name
    return None


def in_catalog(url: str, protocol: DialectName | None) -> list[Address]:
    """The catalog's endpoints that have this URL. A bare host stands for all that are on it."""
    name = vendor_of(url)
    known = [
        Address(usual, spoken, name, title)
        for title, endpoint in (vendors()[name].endpoints.items() if name else ())
        for spoken, usual in endpoint.urls.items()
        if protocol in (None, spoken)
    ]
    same = [address for address in known if address.url.removesuffix("/v1") == url.removesuffix("/v1")]
    found = same or [address for address in known if address.url.startswith(f"{url}/")]
    return [
        next(a for a in found if a.endpoint == title) for title in dict.fromkeys(a.endpoint for a in found)
    ]


def name_from(url: str) -> str:
    """`https://api.example.com/v1` is `example`."""
    host = _host(url)
    if host in LOOPBACK or not re.search(r"[^\d.]", host) or ":" in host:
        return "local" if host in LOOPBACK else "server"
    labels = host.split(".")
    labels = [label for label in labels[:-1] if label not in ("api", "www", "com", "co")] or labels
    return f"{labels[-1]}-relay" if labels[-1] in vendors() else labels[-1]


def free_name(wanted: str, taken: Collection[str]) -> str:
    return next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name not in taken)


def _vendor_named(typed: str) -> str | None:
    plain = re.sub(r"[ ._-]", "", typed.lower())
    return next((name for name, vendor in vendors().items() if plain in (name, *vendor.other_names)), None)


def _catalog_addresses(name: str | None) -> list[Address]:
    endpoints = vendors()[name].endpoints if name else {}
    first = {title: next(iter(e.urls.items())) for title, e in endpoints.items() if e.urls}
    return [Address(url, protocol, name, title) for title, (protocol, url) in first.items()]


def _variables(name: str | None, titles: Collection[str | None] = ()) -> tuple[str, ...]:
    """A plan with no variable of its own is usually kept in the vendor's."""
    endpoints = vendors()[name].endpoints if name else {}
    own = [variable for title in endpoints if title in titles for variable in endpoints[title].variables]
    hosted = name and not vendors()[name].local
    return tuple(dict.fromkeys(own or (v for e in endpoints.values() for v in e.variables if hosted)))


def _spellings(url: str, hinted: DialectName | None, vendor: str | None) -> list[list[Address]]:
    """For each protocol, the paths and the ways of sending a key that are worth a try."""
    parts = urlsplit(url)
    if re.search(r"/v\d+\w*$", parts.path):
        paths = [parts.path]
    else:
        paths = [parts.path, f"{parts.path}/v1"] if parts.path else ["/v1", "", "/api/v1"]

    def spelt(protocol: DialectName) -> Iterator[Address]:
        for path in paths:
            address = Address(parts._replace(path=path).geturl(), protocol, vendor)
            yield address
            if protocol == "messages":  # resellers differ on the header
                yield address._replace(auth="bearer")

    named: DialectName | None = "messages" if re.search("anthropic|claude", parts.path) else None
    usual = vendors()[vendor].default_protocol if vendor else None
    order: list[DialectName | None] = [hinted] if hinted else [named, usual, "chat", "messages", "responses"]
    return [list(spelt(protocol)) for protocol in dict.fromkeys(order) if protocol]


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _is_private(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_private
    return host == "localhost"
