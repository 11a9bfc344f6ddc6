"""Which proxy a URL goes through, by the environment or else by the system's settings."""

import ipaddress
import re
import sys
from collections.abc import Mapping
from urllib.parse import SplitResult, urlsplit

from waystation.errors import Refusal

# The proxy always looks names up, as the `h` and the `a` ask, so that they do not leak around it.
_SCHEMES = {
    "http": "http",
    "https": "https",
    "socks": "socks5",
    "socks5": "socks5",
    "socks5h": "socks5",
    "socks4": "socks4",
    "socks4a": "socks4",
}
_WEB_SCHEMES = {"ws": "http", "wss": "https"}
_PORTS = {"http": 80, "https": 443}


def proxy_for(url: str, environ: Mapping[str, str]) -> str | None:
    """The proxy's URL, or None to go direct. Raises Refusal for one that is set and cannot be used."""
    parts = urlsplit(url)
    scheme, host = _WEB_SCHEMES.get(parts.scheme, parts.scheme), (parts.hostname or "").rstrip(".")
    exempt = re.split(r"[\s,;]+", f"{environ.get('no_proxy', '')},{environ.get('NO_PROXY', '')}".lower())
    port = parts.port or _PORTS.get(scheme)
    if _is_this_machine(host) or any(_exempts(entry, host, port) for entry in exempt if entry):
        return None
    for name in (f"{scheme}_proxy", f"{scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY"):
        if value := environ.get(name, "").strip():
            return normalized(value, name)
    system = _system_proxy(scheme, host)
    return normalized(system, "The system's proxy setting") if system else None


def normalized(proxy: str, source: str) -> str:
    """The proxy's URL with one of the schemes http, https, socks4 and socks5, and a port if it is SOCKS."""
    try:
        parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        scheme = _SCHEMES.get(parts.scheme)
        if scheme and _has_address(parts):
            port = ":1080" if scheme.startswith("socks") and not parts.port else ""
            address = parts.netloc.rstrip(":").replace("\\", "%5C")  # as in a Windows user, DOMAIN\name
            return f"{scheme}://{address}{port}"
    except ValueError:
        pass
    # The value is left out, as it may hold a password.
    advice = "Write it like http://host:7890 or socks5://user:password@host:1080, or unset it."
    raise Refusal("INVALID_CONFIG", f"{source} is not the URL of an HTTP or SOCKS proxy. {advice}")


def _has_address(parts: SplitResult) -> bool:
    host = parts.hostname or ""
    return bool(re.fullmatch(r"[\w.:%-]+", host) and host.encode("idna")) and parts.port != 0


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Whether an entry of NO_PROXY covers the host: `*`, a domain, an address or a range, with any port."""
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d{1,5})", entry):
        if int(with_port[2]) != port:
            return False
        entry = with_port[1]
    if entry == "*":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(f".{entry.strip('*.')}")
    try:
        return address in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return False


def _system_proxy(scheme: str, host: str) -> str | None:
    """From the settings of macOS or Windows. A Linux desktop passes its own on in the environment."""
    if sys.platform not in ("darwin", "win32"):
        return None
    import urllib.request

    # Its public functions skip the system's settings once any variable such as NO_PROXY is set.
    store = "macosx_sysconf" if sys.platform == "darwin" else "registry"
    proxies: dict[str, str] = getattr(urllib.request, f"getproxies_{store}")()
    socks = proxies.get("socks", "").replace("http://", "socks5://")  # macOS gives it as http://
    proxy = proxies.get(scheme) or socks
    return proxy if proxy and not getattr(urllib.request, f"proxy_bypass_{store}")(host) else None
