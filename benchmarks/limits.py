"""Tries every row of docs/limits.md: just within its limit, just past it, and at a tenth of its size.

    python benchmarks/limits.py [WORD...] [--jobs 4]

Each trial has new daemons and commands, capped at 2 GB of memory and 60 s of CPU. A WORD picks the trials
with it in their name. It needs Linux, git and the `a2a` extra, and exits 1 if a limit does not hold, a
refusal is slow or does not name the limit, or a cost outgrows its job.
"""

import argparse
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from oversize.bench import Bench, Refused
from oversize.table import TRIALS, rows

MOST_GROWTH = 20  # for ten times the job: a quadratic cost shows as about 100
LEAST_SECONDS, LEAST_MB = 0.05, 10  # below these, a ratio is noise
QUICK_SECONDS = 3  # of CPU for a refusal, unless the job within the limit costs about as much
HANG = 600  # seconds for one trial


class Cost(NamedTuple):
    size: float
    refusal: str | None
    seconds: float
    mb: float

    def __str__(self):
        return (
            f"{self.size:,} {'refused' if self.refusal else 'served'} {self.seconds:.2f} s {self.mb:.0f} MB"
        )


def measure(bench, trial, size):
    bench.reset_peak()
    before, refusal = bench.seconds, None
    try:
        trial.run(bench, size)
    except Refused as refused:
        refusal = str(refused)
    bench.check_daemons()
    return Cost(size, refusal, bench.seconds - before, bench.mb)


def faults(trial, small, large, over):
    for cost in filter(None, (small, large)):
        if cost.refusal:
            yield f"{cost.size:,} was refused: {cost.refusal[-300:]!r}"
    if small and large.seconds > MOST_GROWTH * max(small.seconds, LEAST_SECONDS):
        yield "the time outgrows the job"
    if small and large.mb > MOST_GROWTH * max(small.mb, LEAST_MB):
        yield "the memory outgrows the job"
    if trial.most_mb and large.mb > trial.most_mb:
        yield f"it kept over {trial.most_mb} MB"
    if over and not over.refusal:
        yield "it was served past the limit"
    elif over and trial.message not in over.refusal:
        yield f"the refusal does not say {trial.message!r}: {over.refusal[-300:]!r}"
    if over and over.seconds > max(QUICK_SECONDS, 2 * large.seconds):
        yield "the refusal is slow"


def hang(*_):
    raise AssertionError(f"no end in {HANG} s")


def attempt(number):
    """Returns the trial's line of the report, and whether it passed."""
    trial, began = TRIALS[number], time.monotonic()
    sizes = (trial.within // 10 if trial.grows else None, trial.within, trial.beyond)
    signal.signal(signal.SIGALRM, hang)
    signal.alarm(HANG)
    try:
        with Bench() as bench:
            trial.prepare(bench)
            bench.mark()
            costs = [size and measure(bench, trial, size) for size in sizes]
        found = list(faults(trial, *costs))
    except Exception as error:
        costs, found = [], [f"{error!r:.1000}"]
    signal.alarm(0)
    line = f"{title(trial)} ({time.monotonic() - began:.0f} s): {' | '.join(map(str, filter(None, costs)))}"
    return "\n    FAILED: ".join([line, *found]), not found


def title(trial):
    return f"{trial.row}, {trial.name}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    parser.add_argument("--jobs", type=int, default=4, help="trials at once, since many of them only wait")
    options, began, failed = parser.parse_args(), time.monotonic(), 0
    if untried := set(rows()) - {trial.row for trial in TRIALS}:
        sys.exit(f"These rows of the page have no trial: {sorted(untried)}")
    picked = [n for n, trial in enumerate(TRIALS) if any(word in title(trial) for word in options.words)]
    with ProcessPoolExecutor(options.jobs) as pool:
        for done in as_completed([pool.submit(attempt, number) for number in picked]):
            line, passed = done.result()
            failed += not passed
            print(line, flush=True)
    covered = len({TRIALS[number].row for number in picked})
    print(f"{len(picked)} trials of {covered} rows in {time.monotonic() - began:.0f} s, {failed} failed")
    return bool(failed or not picked)


if __name__ == "__main__":
    sys.exit(main())
