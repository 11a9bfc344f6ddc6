"""The web search services that the settings and the providers' keys give."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec import Struct

from waystation.catalog.lookup import vendors
from waystation.catalog.search import SearchService, recipient, search_services
from waystation.config.document import Misplaced
from waystation.config.providers import Source, host_of
from waystation.config.settings import SearchSettings
from waystation.net.proxies import proxy_for


class SearchTarget(Struct, frozen=True):
    name: str  # the provider's, or else the service's: what profiles, consent and the ledger go by
    service: SearchService
    url: str
    keys: tuple[str, ...]
    proxy: str | None
    region: str | None
    price: float | None
    headers: dict[str, str] = {}


def configured_search(settings: SearchSettings, environ: Mapping[str, str]) -> SearchTarget | None:
    """What the `search` section names. Raises Misplaced."""
    if settings.service is None:
        if settings.base_url or settings.api_key:
            raise Misplaced(("search",), "Say which `service` this is, such as `searxng`.")
        return None
    name = settings.service.lower()
    if (service := search_services().get(name)) is None:
        known = ", ".join(search_services())
        raise Misplaced(("search", "service"), f"There is no such service. There are: {known}.")
    if not (base_url := settings.base_url or service.base_url):
        raise Misplaced(("search",), f"Set `base_url` to the address of your {name} server.")
    host_of(base_url, ("search", "base_url"))
    key = (settings.api_key or environ.get(service.variable or "", "")).strip()
    if service.variable and not key and not settings.base_url:
        raise Misplaced(("search",), f"It has no key. Set {service.variable}, or `api_key`.")
    if not (key.isascii() and key.isprintable()):
        raise Misplaced(("search",), "The key holds a line break or a letter outside ASCII. Copy it again.")
    url = _with_path(base_url, service.path)
    price = service.price if settings.price is None else settings.price
    region = settings.region or (None if settings.base_url else service.region)
    return SearchTarget(
        recipient(name), service, url, (key,) if key else (), proxy_for(url, environ), region, price
    )


def own_search(source: Source) -> SearchTarget | None:
    """The search that a provider's model key buys, at the provider's own host."""
    provider = source.provider
    for service in search_services().values() if provider.keys else ():
        endpoints = [vendors()[service.vendor or ""].endpoints[name] for name in service.endpoints]
        if any(endpoint is source.endpoint for endpoint in endpoints):
            url = urlsplit(provider.base_url)._replace(path=service.path, query="").geturl()
            keys, proxy, region = provider.keys, provider.proxy, provider.region
            return SearchTarget(
                provider.name, service, url, keys, proxy, region, service.price, provider.headers
            )
    return None


def _with_path(base_url: str, path: str) -> str:
    """People also copy an address that has the path already, or the first part of it."""
    url = urlsplit(base_url)
    given, parts = url.path.rstrip("/"), path.split("/")
    starts = ("/".join(parts[:length]) for length in range(len(parts), 0, -1))
    root = given.removesuffix(next(start for start in starts if given.endswith(start)))
    return url._replace(path=root + path, query="", fragment="").geturl()
