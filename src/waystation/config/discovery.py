"""The providers to use when none is configured: keys in the environment, or else a local server."""

import json
import re
from collections.abc import Mapping
from contextlib import closing
from urllib.parse import urlsplit

from waystation.catalog.lookup import vendors
from waystation.config.providers import key_in
from waystation.config.settings import ProviderSettings

PROBE_SECONDS = 0.25


def discover(environ: Mapping[str, str]) -> dict[str, ProviderSettings | None]:
    found: dict[str, ProviderSettings | None] = {}
    for name, vendor in vendors().items():
        # A key beside another address belongs to that address, and must not go to this vendor.
        redirected = not vendor.local and vendor.url_variable and environ.get(vendor.url_variable)
        endpoints = (title for title, e in vendor.endpoints.items() if e.urls and key_in(e, environ))
        if not redirected and (endpoint := next(endpoints, None)):
            found[name] = ProviderSettings(endpoint=endpoint, protocol=vendor.found_protocol)
    return found or _local_servers(environ)


def _local_servers(environ: Mapping[str, str]) -> dict[str, ProviderSettings | None]:
    wanted = environ.get("WAYSTATION_LOCAL_SERVERS", ",".join(vendors())).split(",")
    for name, vendor in vendors().items():
        if not vendor.local or name not in wanted:
            continue
        url = vendor.endpoints["local"].urls["chat"]
        if address := environ.get(vendor.url_variable or ""):
            url = _moved(url, address)
        if models := _models_at(url):
            window = environ.get(vendor.window_variable or "", "").lstrip("0")
            defaults = {"context_window": window} if window.isdecimal() else {}
            return {name: ProviderSettings(base_url=url, models=dict(models), defaults=defaults)}
    return {}


def _moved(usual: str, address: str) -> str:
    """The address at which a server was told to listen may lack a scheme, a host or a port."""
    address = address.rstrip("/").replace("0.0.0.0", "127.0.0.1")
    if "://" in address:
        return f"{address}/v1"
    host, _, port = address.rpartition(":") if re.search(r":\d+$", address) else (address, "", "")
    return f"http://{host or '127.0.0.1'}:{port or urlsplit(usual).port}/v1"


def _models_at(base_url: str) -> dict[str, dict[str, int]]:
    import http.client  # it brings ssl and email, and most set-ups never look for a local server

    try:
        url = urlsplit(base_url)
        with closing(http.client.HTTPConnection(url.netloc, timeout=PROBE_SECONDS)) as connection:
            connection.request("GET", f"{url.path}/models")
            listing = json.loads(connection.getresponse().read(1 << 20))
        # An entry with a `target` is Waystation's own.
        entries = [entry for entry in listing["data"] if "target" not in entry and "embed" not in entry["id"]]
        return {
            e["id"]: {"context_window": e["max_model_len"]} if e.get("max_model_len") else {} for e in entries
        }
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
        return {}
