"""`waystation models`."""

import os
from typing import Any

import click

from waystation import control
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.config.load import load
from waystation.config.overview import overview
from waystation.launch.gateway import own_daemon

_HEADINGS = ("NAME", "TARGET", "WINDOW", "OUTPUT", "USD/M IN", "CACHED", "OUT", "THEN")


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the names that clients can ask for, with each one's target, limits and price."""
    report = _report()
    if as_json:
        print_json(report)
    elif report["models"]:
        rows = [_row(entry) for entry in report["models"]]
        print_table(_HEADINGS[: len(rows[0])], rows)
    else:
        say("Nothing is served. Set a provider's key, such as DEEPSEEK_API_KEY, or run `waystation doctor`.")


def _report() -> Any:
    if team := control.team_gateway():
        names = {"id": "id", "target": "target", "contextWindow": "context_window", "maxOutput": "max_output"}
        entries = team.get("/v1/models")["data"]
        return {"models": [{ours: entry[theirs] for ours, theirs in names.items()} for entry in entries]}
    if control.running():
        return own_daemon().call("models.served")
    return overview(load(None, os.environ))


def _row(entry: dict[str, Any]) -> list[object]:
    limits = [f"{entry[field]:,}" if entry[field] else "unknown" for field in ("contextWindow", "maxOutput")]
    row = [entry["id"], entry["target"], *limits]
    if "price" not in entry:  # a team's gateway tells no more
        return row
    rates = entry["price"].values() if entry["price"] else ["unknown"] * 3
    return [*row, *rates, ", ".join(entry["fallbacks"]) or None]
