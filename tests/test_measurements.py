"""The page of measurements says how to run every benchmark."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/measurements.md").read_text("utf-8")
SCRIPTS = sorted([*ROOT.glob("benchmarks/*.py"), *ROOT.glob("benchmarks/*/*.sh")])


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_each_benchmark_is_named(script):
    assert script.relative_to(ROOT).as_posix() in PAGE


def test_each_named_script_exists():
    named = set(re.findall(r"\b(?:benchmarks|scripts|tests)/[\w/]+\.(?:py|sh)", PAGE))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
