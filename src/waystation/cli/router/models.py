"""`waystation models`."""

import os
from typing import Any

import click

from waystation import control
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.launch.gateway import own_daemon
from waystation.operations.models import ListServed

_HEADINGS = ("NAME", "TARGET", "WINDOW", "OUTPUT", "USD/M IN", "CACHED", "OUT", "THEN")


@click.command()
@click.option("--update", is_flag=True, help="Download the public list of models' limits and prices.")
@click.option(
    "--from", "source", metavar="URL|FILE", help="Update from a mirror, or a saved copy of the list."
)
@json_option
def models(update: bool, source: str | None, as_json: bool) -> None:
    """List the names that clients can ask for, with each one's target, limits and price."""
    if update or source:
        _update(source, as_json)
        return
    report = _report()
    if as_json:
        print_json(report)
    elif report["models"]:
        rows = [_row(entry) for entry in report["models"]]
        print_table(_HEADINGS[: len(rows[0])], rows)
        if "catalogDate" in report:
            say(f"Limits and prices are as of {report['catalogDate']}. Refresh them with --update.")
    else:
        say("Nothing is served. Set a provider's key, such as DEEPSEEK_API_KEY, or run `waystation doctor`.")


def _update(source: str | None, as_json: bool) -> None:
    from waystation.catalog.update import update  # it loads the HTTP client

    report = update(source, os.environ)
    if as_json:
        print_json(report)
        return
    say(f"Saved the limits and prices of {report['listed']:,} models. A running daemon uses them now.")
    if skipped := report["skipped"]:
        say(f"Entries that could not be read keep their earlier figures: {', '.join(skipped[:10])}.")


def _report() -> Any:
    if team := control.team_gateway():
        names = {"id": "id", "target": "target", "contextWindow": "context_window", "maxOutput": "max_output"}
        entries = team.get("/v1/models")["data"]
        return {"models": [{ours: entry[theirs] for ours, theirs in names.items()} for entry in entries]}
    if control.running():
        return own_daemon().run(ListServed())
    return ListServed().offline(os.environ)


def _row(entry: dict[str, Any]) -> list[object]:
    limits = [f"{entry[field]:,}" if entry[field] else "unknown" for field in ("contextWindow", "maxOutput")]
    row = [entry["id"], entry["target"], *limits]
    if "price" not in entry:  # a team's gateway tells no more
        return row
    rates = entry["price"].values() if entry["price"] else ["unknown"] * 3
    return [*row, *rates, ", ".join(entry["fallbacks"]) or None]
