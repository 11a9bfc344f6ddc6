"""A provider's settings, completed from the catalog and the environment."""

import difflib
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec.structs import replace
from yarl import URL

from waystation.catalog.lookup import describe, listing, vendors
from waystation.catalog.model import Model
from waystation.catalog.vendor import Endpoint, Fields, Vendor
from waystation.client_setup import KEY_PREFIX
from waystation.config.addresses import LOOPBACK, completed, hosted_at, protocol_at, vendor_at
from waystation.config.document import Misplaced, Place, typed
from waystation.config.routes import Provider, Target
from waystation.config.settings import ProviderSettings, Retry
from waystation.errors import Refusal
from waystation.net.proxies import normalized, proxy_for

# As shells, claude-code-router, LiteLLM and OpenCode write it.
_NAMES_A_VARIABLE = re.compile(r"(?:\$|%|os\.environ/|[${]?env:)([A-Z_]+[A-Z0-9_]*)[%}]?")


class Source:
    """A provider, and the facts about its models."""

    def __init__(
        self,
        name: str,
        settings: ProviderSettings,
        retry: Retry,
        environ: Mapping[str, str],
        found: bool,
        written_keys: object = None,
    ) -> None:
        """`written_keys` is `api_key` as the file has it, with the names of its variables."""
        self.settings = settings
        self.found = found  # in the environment, and not written in the file
        self.vendor = name if name in vendors() else None
        vendor = vendors().get(name, Vendor({"": Endpoint()}))
        place = ("providers", name)
        endpoint = _endpoint(name, vendor, settings, environ)
        # An address that names a deployment serves only Chat.
        self._protocol_is_fixed = bool(settings.protocol) or "/deployments/" in (settings.base_url or "")
        usual = None if self._protocol_is_fixed else vendor.default_protocol
        protocol = settings.protocol or usual or next(iter(endpoint.urls), "chat")
        base_url, server = endpoint.urls.get(protocol), vendors().get(name)
        if settings.base_url:
            host_of(settings.base_url, (*place, "base_url"))
            server = vendor_at(settings.base_url, server)
            protocol = settings.protocol or protocol_at(settings.base_url, server) or protocol
            base_url = completed(settings.base_url, protocol, server)
        if base_url is None:
            close = [] if self.vendor else difflib.get_close_matches(name.lower(), vendors(), 1)
            advice = f"Did you mean `{close[0]}`? Otherwise set" if close else "Set"
            raise Misplaced(
                place, f"The catalog has no {protocol} address for this name. {advice} `base_url`."
            )
        elsewhere = host_of(base_url, (*place, "base_url")) not in LOOPBACK
        is_usual = any(base_url.startswith(url) for url in endpoint.urls.values())
        if settings.proxy not in (None, "direct"):
            _check_proxy(str(settings.proxy), (*place, "proxy"))
        keys = _keys(settings, endpoint, environ)
        if not keys and endpoint.variables and not settings.base_url:
            raise Misplaced(place, f"It has no key. Set {endpoint.variables[0]}, or `api_key`.")
        _check(name, base_url, keys, settings.headers)
        auth = settings.auth or (vendor.auth if self.vendor else "")
        origins = _origins(written_keys, settings, endpoint, environ)
        # A second account gets what the catalog knows of its address, but never the first one's key.
        if not self.vendor and (account := hosted_at(base_url)):
            self.vendor, endpoint = account
            vendor = vendors()[self.vendor]
        hosted = self.vendor and endpoint.region != "local"
        self.default_model = (
            next(iter(settings.models), None) or endpoint.default_model or vendor.default_model
        )
        self.provider = Provider(
            name=name,
            base_url=base_url,
            protocol=protocol,
            keys=keys,
            auth=auth,
            headers=settings.headers,
            proxy=None if settings.proxy == "direct" else settings.proxy or proxy_for(base_url, environ),
            timeout=settings.timeout,
            attempts=retry.max_attempts if settings.max_retries is None else settings.max_retries + 1,
            max_concurrency=settings.max_concurrency,
            requests_per_minute=settings.requests_per_minute,
            region=settings.region or (None if vendor.local and elsewhere else endpoint.region),
            local_server=server if server and server.local and not hosted else None,
            endpoint=next((t for t, e in vendor.endpoints.items() if e is endpoint and is_usual), None),
            key_origins=origins,
        )
        if self.provider.auth == "bearer" and any(key.lower().startswith("bearer ") for key in keys):
            raise Misplaced((*place, "api_key"), "Leave out `Bearer`, which is added to it.")
        if glob := next((model_id for model_id in settings.models if "*" in model_id), None):
            raise Misplaced((*place, "models", glob), "An id takes no wildcard. `defaults` sets all models.")
        self.endpoint = endpoint
        self._defaults = _model_fields(settings.defaults, (*place, "defaults"))
        self._overrides = {
            model_id: _model_fields(fields or {}, (*place, "models", model_id))
            for model_id, fields in settings.models.items()
        }
        self._by_protocol = {protocol: self.provider}

    def _provider_of(self, model_id: str) -> Provider:
        """Unless the user chose a protocol, a model is reached over the one on which it takes tools."""
        needed = None if self._protocol_is_fixed else listing(self.vendor).protocol_for_tools(model_id)
        protocol = needed or self.provider.protocol
        if protocol not in self._by_protocol:
            self._by_protocol[protocol] = replace(self.provider, protocol=protocol)
        return self._by_protocol[protocol]

    def target(self, model_id: str, weight: int = 1) -> Target:
        overrides = self._defaults | self._overrides.get(model_id, {})
        provider = self._provider_of(model_id)
        model = describe(self.vendor, model_id, provider.protocol, overrides, self.endpoint)
        stated = not self.found and bool(overrides.get("context_window"))
        return Target(provider, model_id, model, weight, stated)


def key_in(endpoint: Endpoint, environ: Mapping[str, str]) -> str | None:
    """After `waystation env` the usual variables hold the gateway's own key, which is no provider's."""
    values = (environ.get(variable, "").strip() for variable in endpoint.variables)
    return next((value for value in values if value and not value.startswith(KEY_PREFIX)), None)


def _check(name: str, base_url: str, keys: tuple[str, ...], headers: Mapping[str, str]) -> None:
    """Mistakes that would otherwise show only as a provider's 401 or 404."""
    place = ("providers", name)
    if "/" in name:
        raise Misplaced(place, "A provider's name has no /, which stands between it and a model.")
    if ending := re.search(r"/(chat/completions|messages|responses)/?$", urlsplit(base_url).path):
        raise Misplaced((*place, "base_url"), f"Leave out {ending[0]}, which is added to it.")
    if named := next(filter(None, map(_NAMES_A_VARIABLE.fullmatch, keys)), None):
        raise Misplaced((*place, "api_key"), f"To read a variable, write ${{{named[1]}}}.")
    if odd := [header for header in headers if not re.fullmatch(r"[\w.-]+", header, re.ASCII)]:
        raise Misplaced((*place, "headers", odd[0]), "A header's name is letters, digits and hyphens.")
    if not all(text.isascii() and text.isprintable() for text in (*keys, *headers.values())):
        raise Misplaced(place, "A key or header holds a line break or a letter outside ASCII. Copy it again.")


def _check_proxy(proxy: str, place: Place) -> None:
    try:
        normalized(proxy, "This")
    except Refusal as refusal:
        raise Misplaced(place, refusal.message) from None


def _endpoint(name: str, vendor: Vendor, settings: ProviderSettings, environ: Mapping[str, str]) -> Endpoint:
    endpoints = vendor.endpoints
    if settings.endpoint:
        if settings.endpoint not in endpoints:
            known = ", ".join(filter(None, endpoints)) or "none; use `base_url`"
            raise Misplaced(("providers", name, "endpoint"), f"There is no such endpoint. It has: {known}.")
        return endpoints[settings.endpoint]
    url = (settings.base_url or "").rstrip("/")
    by_url = [endpoint for endpoint in endpoints.values() if url in endpoint.urls.values()]
    by_key = [
        endpoint for endpoint in endpoints.values() if not settings.api_key and key_in(endpoint, environ)
    ]
    return (by_url or ([] if vendor.local else by_key) or list(endpoints.values()))[0]


def _keys(settings: ProviderSettings, endpoint: Endpoint, environ: Mapping[str, str]) -> tuple[str, ...]:
    given = key_in(endpoint, environ) if settings.api_key is None else settings.api_key
    keys = (given,) if isinstance(given, str) else given or ()
    return tuple(dict.fromkeys(key.strip() for key in keys if key.strip()))


def _origins(
    written: object, settings: ProviderSettings, endpoint: Endpoint, environ: Mapping[str, str]
) -> dict[str, str]:
    if settings.api_key is None:
        return {environ[v].strip(): f"the variable {v}" for v in reversed(endpoint.variables) if v in environ}
    keys = (settings.api_key,) if isinstance(settings.api_key, str) else settings.api_key
    texts = written if isinstance(written, list) else [written]
    origins = {}
    for key, text in zip(keys, texts, strict=False):
        if named := re.search(r"\$\{(key:)?([\w-]+)", str(text)):
            origins[key.strip()] = f"the stored key `{named[2]}`" if named[1] else f"the variable {named[2]}"
    return origins


def _model_fields(written: Fields, place: Place) -> Fields:
    checked = typed(written, Model, place)
    return {field: getattr(checked, field) for field in written}


def host_of(url: str, place: Place) -> str:
    try:
        parts = urlsplit(url)
        URL(url)  # the HTTP client's own parser, which refuses more
        if parts.hostname and parts.hostname.encode("idna") and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise Misplaced(place, "This is no address. Write it like https://host:8000/v1.")
