"""Where a node is reached: `wss://HOST:PORT`, or `quic://KEY@HOST:PORT` with an optional `?relay=URL`."""

import ipaddress
import re
from collections.abc import Iterable
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from waystation.errors import Refusal, extra_missing
from waystation.federation.protocol.identity import MAX_ENDPOINTS

# In place of the URL of a relay: those that iroh's makers run.
PUBLIC_RELAYS = "public"
# The endpoint of a node that is reached through its relay alone.
RELAY_ONLY = "quic://0.0.0.0:0"

_PRIVATE_NAME = re.compile(r"[^.]+|.*\.(local|localhost|lan|internal|home\.arpa)")


class Endpoint(NamedTuple):
    scheme: str
    host: str
    port: int
    key: str = ""
    relay: str = ""

    def __str__(self) -> str:
        key = f"{self.key}@" if self.key else ""
        relay = f"?{urlencode({'relay': self.relay})}" if self.relay else ""
        return f"{self.scheme}://{key}{self.address}{relay}"

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None

    @property
    def is_loopback(self) -> bool:
        return self.ip.is_loopback if self.ip else self.host == "localhost"

    @property
    def is_private(self) -> bool:
        """Whether only nodes on the same machine, network or VPN can reach it."""
        if self.relay:
            return False
        return not self.ip.is_global if self.ip else bool(_PRIVATE_NAME.fullmatch(self.host))


def parse_endpoint(text: str) -> Endpoint:
    invalid = Refusal("INVALID_ENDPOINT", "An endpoint is written wss://HOST:PORT or quic://HOST:PORT.")
    try:
        url = urlsplit(text)
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError as error:
        raise invalid from error
    key = url.username or ""
    if (
        url.scheme not in ("wss", "quic")
        or port is None
        or (port == 0 and host != "0.0.0.0")
        or url.path not in ("", "/")
        or not re.fullmatch(r"[\w.:-]{1,253}", host)
        or not re.fullmatch("([0-9a-f]{64})?", key)
    ):
        raise invalid
    return Endpoint(url.scheme, host, port, key, parse_qs(url.query).get("relay", [""])[0])


def check_own_endpoints(texts: Iterable[str], relay: str) -> tuple[str, ...]:
    """The endpoints given to `init`, as they are kept."""
    endpoints = [parse_endpoint(text)._replace(key="", relay="") for text in texts]
    if len(endpoints) > MAX_ENDPOINTS:
        raise Refusal("INVALID_ARGUMENT", f"A node has at most {MAX_ENDPOINTS} endpoints.")
    quic = sum(endpoint.scheme == "quic" for endpoint in endpoints)
    if any(endpoint.ip and endpoint.ip.is_unspecified for endpoint in endpoints):
        raise Refusal(
            "INVALID_ENDPOINT",
            "An endpoint is the address that peers dial, so it cannot be a wildcard. Give this machine's "
            "name or address; the node listens on every interface anyway.",
        )
    if len({endpoint.port for endpoint in endpoints if endpoint.scheme == "quic"}) > 1:
        raise Refusal(
            "INVALID_ENDPOINT", "A node has one QUIC port. Give every quic:// endpoint the same one."
        )
    if relay not in ("", PUBLIC_RELAYS) and not re.fullmatch(r"https?://[!-~]{1,100}", relay):
        raise Refusal("INVALID_ARGUMENT", "A relay is an https:// URL. Without one, --relay uses iroh's own.")
    if quic or relay:
        require_quic()
    return tuple(dict.fromkeys(map(str, endpoints)))


def require_quic() -> None:
    if not find_spec("iroh"):
        raise extra_missing("quic:// needs iroh, which wss:// does not.", "quic")
