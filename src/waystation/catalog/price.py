"""What a request costs. TokenRates are USD per million tokens; amounts are whole nano-dollars."""

import math
from datetime import date, datetime, timedelta, timezone
from typing import Annotated

from msgspec import Meta, Struct

from waystation.conversation.usage import Usage

Rate = Annotated[float, Meta(ge=0, le=1_000_000)]
Hour = Annotated[float, Meta(ge=0, le=24)]

# One dollar per million tokens is this many nano-dollars per token.
_NANO_PER_TOKEN = 1000
NANO_PER_DOLLAR = 10**9


class TokenRates(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    input: Annotated[Rate, Meta(description="Input that missed the cache.")]
    output: Annotated[Rate, Meta(description="Output, reasoning included.")]
    cached: Annotated[Rate | None, Meta(description="Input read from the cache. Default: `input`.")] = None
    cached_explicit: Annotated[
        Rate | None, Meta(description="Input read from a cache that the client marked. Default: `cached`.")
    ] = None
    cache_write: Annotated[Rate | None, Meta(description="Input written to the cache. Default: `input`.")] = (
        None
    )
    cache_write_long: Annotated[
        Rate | None, Meta(description="Input cached for an hour or more. Default: `cache_write`.")
    ] = None
    output_thinking: Annotated[
        Rate | None, Meta(description="All output of a reply that has reasoning. Default: `output`.")
    ] = None

    def amount(self, usage: Usage) -> float:
        """Millionths of a dollar."""
        # Where a provider has both kinds of cache, only the explicit kind reports writes.
        explicit = self.cached_explicit if usage.explicit_cache or usage.cache_write else None
        long_writes = min(usage.cache_write_long, usage.cache_write)
        return (
            max(0, usage.input - usage.cached - usage.cache_write) * self.input
            + usage.cached * _first(explicit, self.cached, self.input)
            + (usage.cache_write - long_writes) * _first(self.cache_write, self.input)
            + long_writes * _first(self.cache_write_long, self.cache_write, self.input)
            + usage.output * _first(self.output_thinking if usage.reasoning else None, self.output)
        )

    def dearest_input(self) -> float:
        rates = (self.input, self.cached, self.cached_explicit, self.cache_write, self.cache_write_long)
        return max(rate or 0 for rate in rates)

    def dearest_output(self) -> float:
        return max(self.output, self.output_thinking or 0)


class Tier(TokenRates, frozen=True, kw_only=True):
    above: Annotated[int, Meta(ge=0, description="These rates apply to a request with more input tokens.")]


class TieredRates(TokenRates, frozen=True, kw_only=True):
    tiers: Annotated[tuple[Tier, ...], Meta(description="Other rates for long requests.")] = ()

    def reached(self, input_tokens: float) -> list[TokenRates]:
        """The base rates and every tier that so much input passes. The last one applies."""
        passed = [tier for tier in self.tiers if input_tokens > tier.above]
        return [self, *sorted(passed, key=lambda tier: tier.above)]


class OffPeak(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    factor: Annotated[float, Meta(ge=0, le=1, description="Multiplies the rates outside peak hours.")]
    peak_hours: Annotated[tuple[tuple[Hour, Hour], ...], Meta(description="Pairs of start and end hours.")]
    peak_days: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=7)], ...], Meta(description="Days with peak hours. Monday is 1.")
    ] = (1, 2, 3, 4, 5)
    utc_offset: Annotated[float, Meta(gt=-24, lt=24, description="The hours' offset from UTC.")] = 0
    holidays: Annotated[frozenset[date], Meta(description="Dates with no peak hours.")] = frozenset()

    def applies(self, at: float) -> bool:
        moment = datetime.fromtimestamp(at, timezone(timedelta(hours=self.utc_offset)))
        if moment.isoweekday() not in self.peak_days or moment.date() in self.holidays:
            return True
        hour = moment.hour + moment.minute / 60
        return not any(start <= hour < end for start, end in self.peak_hours)


class Tariff(TieredRates, frozen=True, kw_only=True):
    """Everything that a model is billed by, at one time."""

    service_tiers: Annotated[
        dict[str, TieredRates], Meta(description="The rates of `fast`, `priority`, `flex` and the like.")
    ] = {}
    regions: Annotated[
        dict[str, Rate], Meta(description="Multiplies the rates when the reply names this region.")
    ] = {}
    off_peak: Annotated[OffPeak | None, Meta(description="A discount outside peak hours.")] = None
    web_search: Annotated[Rate, Meta(description="USD for each search that the provider runs.")] = 0

    def served_as(self, service_tier: str) -> TieredRates:
        if service_tier == "fast" and "fast" not in self.service_tiers:
            service_tier = "priority"  # its older name
        return self.service_tiers.get(service_tier, self)


class PriceChange(Tariff, frozen=True, kw_only=True):
    since: Annotated[datetime, Meta(tz=True, description="When it takes effect, with a time zone.")]


class Price(Tariff, frozen=True, kw_only=True):
    changes: Annotated[
        tuple[PriceChange, ...], Meta(description="Future prices. Each replaces this one from its date on.")
    ] = ()

    def at(self, time: float) -> Tariff:
        """What is in effect at a Unix time."""
        if not self.changes:
            return self
        begun = [change for change in self.changes if change.since.timestamp() <= time]
        return max(begun, key=lambda change: change.since) if begun else self

    def cost(self, usage: Usage, at: float) -> int:
        """The nano-dollars billed for a request made at Unix time `at`."""
        tariff = self.at(at)
        rates = tariff.served_as(usage.service_tier).reached(usage.input)[-1]
        amount = rates.amount(usage) * tariff.regions.get(usage.region, 1)
        if tariff.off_peak and tariff.off_peak.applies(at):
            amount *= tariff.off_peak.factor
        return round(amount * _NANO_PER_TOKEN + usage.searches * tariff.web_search * NANO_PER_DOLLAR)

    def ceiling(self, at: float, service_tier: str = "", most_input: float = math.inf) -> tuple[int, int]:
        """The most nano-dollars that one input token and one output token of such a request can cost.

        The provider may fall back to its standard tier. Where the request names no tier, an account's
        settings may choose `priority`, and they may always choose the region.
        """
        tariff = self.at(at)
        asked = tariff.served_as("priority" if service_tier in ("", "auto") else service_tier)
        possible = [*tariff.reached(most_input), *asked.reached(most_input)]
        factor = max([1, *tariff.regions.values()])
        return (
            _per_token(factor * max(rates.dearest_input() for rates in possible)),
            _per_token(factor * max(rates.dearest_output() for rates in possible)),
        )


def _first(*rates: float | None) -> float:
    return next(rate for rate in rates if rate is not None)


def _per_token(rate: float) -> int:
    # Rounded first, so that a float's last digit does not add a nano-dollar.
    return math.ceil(round(rate * _NANO_PER_TOKEN, 6))
