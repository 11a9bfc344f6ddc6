"""Every trial, and the rows of the page that they must cover."""

import re
from pathlib import Path

from oversize import a2a, files, kept, peers, providers, records, requests, searches, tasks

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
TRIALS = [
    trial
    for area in (requests, providers, searches, files, peers, tasks, a2a, records, kept)
    for trial in area.TRIALS
]


def rows():
    """The first cell of each row of each table, less the tables' headings."""
    return re.findall(r"(?m)^\| (.+?) \|.*\n(?!\|-)", PAGE.read_text("utf-8"))
