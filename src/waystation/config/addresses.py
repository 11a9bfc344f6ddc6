"""A `base_url` as people copy it, completed from what the catalog knows of its host."""

from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from waystation.catalog.lookup import vendors
from waystation.catalog.vendor import Endpoint, Vendor
from waystation.conversation.request import DialectName

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def vendor_at(base_url: str, named: Vendor | None) -> Vendor | None:
    """The vendor that the provider is named after, or else the one whose address this plainly is."""
    url = urlsplit(base_url)

    def is_at(vendor: Vendor) -> bool:
        usual = [urlsplit(each) for endpoint in vendor.endpoints.values() for each in endpoint.urls.values()]
        if vendor.local:  # the other servers' ports are ones that any program may use
            return bool(vendor.window_paths) and url.port == usual[0].port
        globs = (*vendor.hosts, *(each.hostname or "" for each in usual))
        return any(fnmatchcase(url.hostname or "", glob) for glob in globs)

    return named or next(filter(is_at, vendors().values()), None)


def hosted_at(base_url: str) -> tuple[str, Endpoint] | None:
    """The vendor and the endpoint that have this very address. A local one may be any program's."""
    known = (
        (name, endpoint)
        for name, vendor in vendors().items()
        for endpoint in vendor.endpoints.values()
        if endpoint.region != "local" and base_url.rstrip("/") in endpoint.urls.values()
    )
    return next(known, None)


def protocol_at(base_url: str, vendor: Vendor | None) -> DialectName | None:
    """The protocol, if the vendor keeps a path for it alone, as in `/anthropic`."""
    for endpoint in vendor.endpoints.values() if vendor else ():
        protocols = [protocol for protocol, url in endpoint.urls.items() if url == base_url.rstrip("/")]
        if protocols == ["messages"] and urlsplit(base_url).path.strip("/"):
            return "messages"
    return None


def completed(base_url: str, protocol: DialectName, vendor: Vendor | None) -> str:
    """A server's root, or the root of its other API, with the path at which it speaks this protocol."""
    url = urlsplit(base_url)
    if vendor is None or url.path.rstrip("/") not in ("", *vendor.other_roots):
        return base_url
    paths = [
        usual.path
        for endpoint in vendor.endpoints.values()
        if (usual := urlsplit(endpoint.urls.get(protocol, ""))).netloc
        and (vendor.local or usual.netloc == url.netloc)
    ]
    path = next(iter(paths), vendor.paths.get(protocol))
    return base_url if path is None else url._replace(path=path).geturl()
