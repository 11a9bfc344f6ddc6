"""What tokens cost. Rates are USD per million tokens; amounts are whole nano-dollars."""

import math
from datetime import date, datetime, timedelta, timezone
from typing import Annotated

from msgspec import Meta, Struct

from waystation.conversation.usage import Usage

Rate = Annotated[float, Meta(ge=0, le=1_000_000)]
Hour = Annotated[float, Meta(ge=0, le=24)]

# One dollar per million tokens is this many nano-dollars per token.
_NANO = 1000


class Rates(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    input: Annotated[Rate, Meta(description="Input that missed the cache.")]
    output: Annotated[Rate, Meta(description="Output, reasoning included.")]
    cached: Annotated[Rate | None, Meta(description="Input read from the cache. Unset: as `input`.")] = None
    cache_write: Annotated[Rate | None, Meta(description="Input written to it. Unset: as `input`.")] = None


class Tier(Rates, frozen=True, kw_only=True):
    above: Annotated[int, Meta(ge=0, description="The rates apply to a request with more input than this.")]


class OffPeak(Struct, frozen=True, forbid_unknown_fields=True):
    factor: Annotated[float, Meta(ge=0, le=1, description="Multiplies the rates outside peak hours.")]
    peak_hours: Annotated[
        tuple[tuple[Hour, Hour], ...], Meta(description="Pairs of start and end hours, Monday to Friday.")
    ]
    utc_offset: Annotated[float, Meta(gt=-24, lt=24, description="The hours' time zone.")] = 0
    holidays: Annotated[frozenset[date], Meta(description="Dates with no peak hours.")] = frozenset()

    def applies(self, at: float) -> bool:
        moment = datetime.fromtimestamp(at, timezone(timedelta(hours=self.utc_offset)))
        if moment.weekday() >= 5 or moment.date() in self.holidays:
            return True
        hour = moment.hour + moment.minute / 60
        return not any(start <= hour < end for start, end in self.peak_hours)


class Price(Rates, frozen=True, kw_only=True):
    tiers: Annotated[tuple[Tier, ...], Meta(description="Other rates for long requests.")] = ()
    off_peak: Annotated[OffPeak | None, Meta(description="A discount outside peak hours.")] = None

    def cost(self, usage: Usage, at: float) -> int:
        """The nano-dollars billed for a request made at Unix time `at`."""
        rates = self._rates(usage.input)
        fresh = max(0, usage.input - usage.cached - usage.cache_write)
        amount = (
            fresh * rates.input
            + usage.cached * (rates.input if rates.cached is None else rates.cached)
            + usage.cache_write * (rates.input if rates.cache_write is None else rates.cache_write)
            + usage.output * rates.output
        )
        if self.off_peak and self.off_peak.applies(at):
            amount *= self.off_peak.factor
        return round(amount * _NANO)

    def ceiling(self) -> tuple[int, int]:
        """The most nano-dollars that one input token and one output token can cost."""
        every = (self, *self.tiers)
        dearest_input = max(max(rates.input, rates.cached or 0, rates.cache_write or 0) for rates in every)
        return _per_token(dearest_input), _per_token(max(rates.output for rates in every))

    def _rates(self, input_tokens: int) -> Rates:
        reached = [tier for tier in self.tiers if input_tokens > tier.above]
        return max(reached, key=lambda tier: tier.above) if reached else self


def _per_token(rate: float) -> int:
    # Rounded first, so that a float's last digit does not add a nano-dollar.
    return math.ceil(round(rate * _NANO, 6))
