"""Counts since the daemon started. They are plain numbers until somebody asks for `/metrics`."""

from bisect import bisect_left
from collections import Counter, defaultdict

from waystation.store.attempt import Attempt
from waystation.store.tally import Tally

BOUNDS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0)  # seconds
MOST_TARGETS = 200  # a client can choose the model's name, and each name is a time series


class Timings:
    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS) + 1)
        self.seconds = 0.0

    def add(self, milliseconds: float) -> None:
        seconds = milliseconds / 1000
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.seconds += seconds


class Counts:
    """Of one model at one provider."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.outcomes: defaultdict[str, int] = defaultdict(int)
        self.first_token = Timings()
        self.duration = Timings()


class Metrics:
    def __init__(self) -> None:
        self.targets: defaultdict[tuple[str, str], Counts] = defaultdict(Counts)
        self.masked: Counter[str] = Counter()

    def add(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            target = attempt.provider, attempt.model
            if len(self.targets) >= MOST_TARGETS and target not in self.targets:
                target = attempt.provider, "other"
            counts = self.targets[target]
            counts.tally.add(0, attempt)
            counts.outcomes[attempt.outcome] += 1
            if attempt.outcome == "ok":
                counts.duration.add(attempt.duration_ms)
                if attempt.first_token_ms is not None:
                    counts.first_token.add(attempt.first_token_ms)
            if attempt.masked:
                self.masked.update(attempt.masked)
