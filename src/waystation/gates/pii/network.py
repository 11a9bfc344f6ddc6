"""Email and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from waystation.gates.engine import Rule, Span
from waystation.gates.pii.context import NUMBER_START

_FILE_ENDINGS = frozenset(b"png jpg jpeg gif svg webp js mjs ts css json service socket tgz patch".split())
_URL_USER = re.compile(rb"://[^\s/]*\Z")

# Unspecified, loopback, link-local, multicast, masks, documentation, and the well-known resolvers.
_NOBODY = re.compile(
    rb"0\.|127\.|169\.254\.|2(?:2[4-9]|[3-5]\d)\.|192\.0\.2\.|198\.51\.100\.|203\.0\.113\."
    rb"|(?:8\.8\.8\.8|8\.8\.4\.4|1\.1\.1\.1|\d+\.\d+\.0\.0|\d+\.0\.0\.0)\b"
)
_VERSION_LABEL = re.compile(rb"(?i:ver(?:sion)?\w{0,2}|\bv|section|rfc ?\d+|release|build|oid|\xc2\xa7)\W{0,5}\Z|[=~<>]= ?\Z")
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_DOCUMENTATION_V6 = ipaddress.IPv6Network("2001:db8::/32")


def _email(data: bytes, start: int, end: int) -> Iterator[Span]:
    if data[start - 1 : start] == b"\\" and data[start] in b"nrt":
        start += 1
    value = data[start:end]
    if value.rpartition(b".")[2] in _FILE_ENDINGS or value.startswith((b"git@", b"@")):
        return
    if not _URL_USER.search(data, max(start - 64, 0), start):
        yield start, end, 0.95


def _ipv4(data: bytes, start: int, end: int) -> tuple[Span, ...]:
    if data[start] == ord("\\"):
        start += 2
    if _NOBODY.match(data, start, end) or data[start - 1 : start] == b".":
        return ()
    if data[end : end + 1] == b"." and data[end + 1 : end + 2].isdigit():
        return ()
    # Versions and section numbers start small, or follow a product's name and a slash.
    if data[start + 1] == ord(".") or data[start - 1 : start] in (b"/", b"-", b'"', b"'"):
        lead = data[max(start - 16, 0) : start]
        if _VERSION_LABEL.search(lead) or re.search(rb"[A-Z][a-z]+/\Z|[a-z]-\Z", lead):
            return ()
        if end - start == 7 and not re.search(rb"(?i)ip|host|addr|from|server|//", lead):
            return ()
    return ((start, end, 0.9),)


def _is_ipv6(value: str) -> bool:
    try:
        address = ipaddress.IPv6Address(value)
    except ValueError:
        return False
    is_fingerprint = all(len(group) == 2 for group in value.split(":"))
    return not (is_fingerprint or address.is_multicast or address in _DOCUMENTATION_V6)


RULES = (
    Rule(
        "email", "email", r"[A-Za-z0-9_][A-Za-z0-9._%+-]*(?:'[A-Za-z0-9._]+)?@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b", 0.95,
        refine=_email, trigger=r"[\w+-]@[A-Za-z0-9.-]+\.[A-Za-z]",
    ),
    Rule(
        "ipv4", "ip_address", NUMBER_START + rf"(?:{_OCTET}\.){{3}}{_OCTET}\b", 0.9,
        refine=_ipv4, trigger=r"\d\.\d+\.\d+\.\d",
    ),
    Rule(
        "ipv6", "ip_address", r"(?i)\b[0-9a-f]{2,4}(?:::?[0-9a-f]{1,4}){2,}\b", 0.9,
        valid=_is_ipv6, trigger=r"(?i)[0-9a-f]::[0-9a-f]+:[0-9a-f]|:[0-9a-f]+::[0-9a-f]|(?::[0-9a-f]+){7}",
    ),
)  # fmt: skip
