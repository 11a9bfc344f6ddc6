"""Amounts, and the days that they are counted in."""

from datetime import date, timedelta
from typing import NamedTuple

NANO = 10**9
DAY = 86400

_EPOCH = date(1970, 1, 1)


class Spend(NamedTuple):
    tokens: int = 0
    cost: int = 0  # nano-dollars

    def plus(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)

    def view(self) -> dict[str, float]:
        return {"tokens": self.tokens, "usd": self.cost / NANO}


def usd(nano: int | None) -> float | None:
    return None if nano is None else nano / NANO


def day_of(at: float) -> int:
    return int(at // DAY)


def date_of(day: int) -> date:
    return _EPOCH + timedelta(day)
