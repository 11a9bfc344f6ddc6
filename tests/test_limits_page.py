"""Every row of the limits page has a trial in benchmarks/limits.py, and the trials can be run."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the trials read /proc")


def test_the_rows_and_the_trials_are_the_same(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    from oversize.table import TRIALS, rows

    assert sorted(rows()) == sorted({trial.row for trial in TRIALS})
    assert all(trial.message for trial in TRIALS if trial.beyond)


def test_a_trial_of_a_daemon_and_one_of_a_command_pass():
    picked = ["Stop sequences, count", "A voting group"]
    done = subprocess.run([sys.executable, BENCHMARKS / "limits.py", *picked], capture_output=True, text=True)
    assert done.returncode == 0 and "2 trials of 2 rows" in done.stdout, done.stdout + done.stderr
