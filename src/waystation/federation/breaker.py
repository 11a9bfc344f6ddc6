"""The circuit breaker that stops work with a peer that costs too much or fails too often."""

from typing import Literal

from msgspec import Struct

from waystation.config.federation import BreakerSettings
from waystation.store.money import NANO

State = Literal["ACTIVE", "SUSPENDED", "EVICTED"]

SPEND_SECONDS = 24 * 3600
FAILURE_SECONDS = 3600


class Breaker(Struct):
    state: State = "ACTIVE"
    since: float = 0.0
    cause: str = ""
    # When each recent task ended, and whether it succeeded.
    outcomes: list[tuple[float, bool]] = []
    # Spend before the operator last reactivated the peer no longer counts against it.
    forgiven: float = 0.0

    def record(self, ok: bool, now: float) -> None:
        self.outcomes = [*self._recent(now), (now, ok)]

    def failures(self, now: float) -> tuple[int, int]:
        """The failed tasks of the last hour, and all of them."""
        recent = self._recent(now)
        return sum(not ok for _, ok in recent), len(recent)

    def spend_since(self, now: float) -> float:
        return max(now - SPEND_SECONDS, self.forgiven)

    def step(self, limits: BreakerSettings, spent_nano: int, probe_answered: bool, now: float) -> None:
        cause = self._cause(limits, spent_nano, now)
        if self.state == "ACTIVE" and cause:
            self._move("SUSPENDED", cause, now)
        elif self.state == "SUSPENDED":
            if now - self.since >= limits.cooldown and probe_answered and not cause:
                self._move("ACTIVE", "", now)
            elif now - self.since >= limits.evict_after:
                self._move("EVICTED", f"did not recover from {self.cause}", now)

    def evict(self, reason: str, now: float) -> None:
        self._move("EVICTED", reason, now)

    def reactivate(self, now: float) -> None:
        self.outcomes, self.forgiven = [], now
        self._move("ACTIVE", "", now)

    def _cause(self, limits: BreakerSettings, spent_nano: int, now: float) -> str:
        failed, samples = self.failures(now)
        if spent_nano > round(limits.max_usd * NANO):
            return "spend over the daily limit"
        if samples >= limits.min_samples and failed / samples > limits.max_failure_rate:
            return "too many failed tasks"
        return ""

    def _recent(self, now: float) -> list[tuple[float, bool]]:
        return [outcome for outcome in self.outcomes if now - outcome[0] < FAILURE_SECONDS]

    def _move(self, state: State, cause: str, now: float) -> None:
        self.state, self.cause, self.since = state, cause, now
