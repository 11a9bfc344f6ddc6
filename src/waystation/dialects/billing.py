"""What a request and its reply say about the bill, beyond the counts of tokens.

Resellers use one vendor's fields in another's dialect, so all of them are looked for in every dialect.
"""

from typing import Any

from waystation.catalog.price import NANO_PER_DOLLAR
from waystation.conversation.request import Json
from waystation.conversation.usage import Usage

_MOST_DOLLARS = 100_000  # no one request costs this, so a larger number is in some other unit
_LONGEST_NAME = 20
_RARE_COUNTS = frozenset({"cache_creation", "inference_geo", "server_tool_use", "cost", "cost_in_usd_ticks"})


def read_billing(usage: Usage, counts: Json, service_tier: Any = None, output: Any = None) -> None:
    """Complete `usage` from a reply's `usage` object, its service tier and its output items."""
    details = counts.get("prompt_tokens_details") or counts.get("input_tokens_details")
    usage.service_tier = _name(counts.get("speed") or service_tier or counts.get("service_tier"))
    usage.searches = sum(map(_is_search, output)) if isinstance(output, list) else 0
    if not details and _RARE_COUNTS.isdisjoint(counts):
        return
    usage.cache_write_long = int(
        _number(counts, "cache_creation", "ephemeral_1h_input_tokens")
        or _number(details, "cache_creation", "ephemeral_1h_input_tokens")
        or _number(details, "cache_write_tokens_details", "ttl_12h_tokens")
        or 0
    )
    usage.explicit_cache = _field(details, "cache_type") == "ephemeral"
    usage.region = _name(counts.get("inference_geo"))
    usage.searches = int(_number(counts, "server_tool_use", "web_search_requests") or usage.searches)
    if (dollars := _dollars(counts)) is not None and dollars < _MOST_DOLLARS:
        usage.cost = round(dollars * NANO_PER_DOLLAR)


def asked_tier(body: Json) -> str:
    return "fast" if body.get("speed") == "fast" else _name(body.get("service_tier"))


def as_asked(usage: Usage, body: Json) -> Usage:
    """Where the reply does not say how it was served, as when it was cut off, go by the request."""
    usage.service_tier = usage.service_tier or asked_tier(body)
    usage.region = usage.region or _name(body.get("inference_geo"))
    if not usage.cache_write_long and _field(body, "prompt_cache_options", "ttl") in ("1h", "12h"):
        usage.cache_write_long = usage.cache_write
    return usage


def _dollars(counts: Json) -> float | None:
    if (cost := _number(counts, "cost")) is not None:
        # With the user's own key at the host, `cost` is only OpenRouter's fee.
        hosts = _number(counts, "cost_details", "upstream_inference_cost") if counts.get("is_byok") else 0
        return cost + (hosts or 0)
    if (ticks := _number(counts, "cost_in_usd_ticks")) is not None:
        return ticks / 1e10
    return _number(counts, "cost", "total_cost")


def _is_search(item: Any) -> bool:
    """Opening a page that a search found is free."""
    return _field(item, "type") == "web_search_call" and _field(item, "action", "type") in ("search", None)


def _field(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(source: Any, *path: str) -> float | None:
    value = _field(source, *path)
    return value if type(value) in (int, float) and 0 <= value < 1e15 else None


def _name(value: Any) -> str:
    """The ledger keeps it, so it may be no more than a short word."""
    return value if isinstance(value, str) and value.isalpha() and len(value) <= _LONGEST_NAME else ""
