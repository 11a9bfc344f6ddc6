"""Sums over attempts. They are kept up to date by day, so that a report never reads the ledger itself."""

from typing import Any

from msgspec import Struct

from waystation.store.attempt import NOT_FAILURES, Attempt
from waystation.store.money import NANO

LARGEST = 10**15  # a million dollars in one batch: only a provider's absurd count reaches it


class Tally(Struct, gc=False):
    requests: int = 0
    attempts: int = 0
    errors: int = 0
    input: int = 0
    output: int = 0
    cached: int = 0
    cost: int = 0
    unpriced: int = 0  # attempts whose cost is unknown
    estimated: int = 0
    saving: int = 0
    compared: int = 0  # attempts whose saving is known
    first_token_ms: float = 0.0
    timed: int = 0
    first_id: int = 0
    last_id: int = 0

    def add(self, id: int, attempt: Attempt) -> None:
        self.first_id, self.last_id = self.first_id or id, id
        self.attempts += 1
        self.requests += attempt.final
        self.errors += attempt.outcome not in NOT_FAILURES
        usage, cost = attempt.usage, attempt.cost
        if attempt.outcome == "cached":
            cost = 0
        else:
            self.input += usage.input
            self.output += usage.output
            self.cached += usage.cached
            self.estimated += usage.estimated
            if attempt.first_token_ms is not None:
                self.first_token_ms += attempt.first_token_ms
                self.timed += 1
        if cost is None:
            self.unpriced += bool(usage.input or usage.output)
            return
        self.cost += cost
        if attempt.asked_cost is not None and usage.input:
            self.saving += attempt.asked_cost - cost
            self.compared += 1

    def scale(self, sign: int) -> None:
        """Turn the sums by `sign`, and hold them within what the database can add up."""
        for column in SUMMED:
            setattr(self, column, sign * max(-LARGEST, min(getattr(self, column), LARGEST)))

    def view(self) -> dict[str, Any]:
        """What is not known is null, never zero."""
        return {
            "requests": self.requests,
            "attempts": self.attempts,
            "errors": self.errors,
            "inputTokens": self.input,
            "outputTokens": self.output,
            "cachedTokens": self.cached,
            "cacheHitRate": self.cached / self.input if self.input else None,
            "usd": None if self.unpriced and not self.cost else self.cost / NANO,
            "unpricedAttempts": self.unpriced,
            "estimatedAttempts": self.estimated,
            "savingUsd": self.saving / NANO if self.compared else None,
            "firstTokenMs": round(self.first_token_ms / self.timed, 1) if self.timed else None,
        }


COLUMNS = Tally.__struct_fields__
SUMMED = COLUMNS[:-2]
