"""A short seeded run of every fuzz target, so that none falls behind the code that it calls."""

import subprocess
import sys
from pathlib import Path

FUZZ = Path(__file__).parents[1] / "fuzz"


def test_every_target_holds_and_is_in_the_readme():
    # In a process of its own, since the targets forbid the network for good.
    done = subprocess.run([sys.executable, FUZZ / "quick.py"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    targets = [line.removesuffix(": passed") for line in done.stdout.splitlines()]
    readme = (FUZZ / "README.md").read_text("utf-8")
    assert len(targets) > 10 and [name for name in targets if f"`{name}`" not in readme] == []
