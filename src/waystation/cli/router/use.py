"""`waystation use`."""

import os
import sys

import click

from waystation import control
from waystation.cli.output import json_option, print_json, print_table, report, say
from waystation.config.overview import Choices
from waystation.errors import Refusal
from waystation.launch.gateway import own_daemon
from waystation.operations.models import ListChoices, UseModel

_HEADINGS = ("", "MODEL", "WINDOW", "USD/M IN", "CACHED", "OUT")


@click.command()
@click.argument("model", required=False)
@click.option("--reset", is_flag=True, help="Forget the choice, so that `model_mapping` decides again.")
@json_option
def use(model: str | None, reset: bool, as_json: bool) -> None:
    """Set the model that new conversations get. With no MODEL, pick one from a list.

    MODEL is provider/model, a model's id, a provider's name, or a part of a name that only one model has.
    """
    if control.team_gateway():
        raise Refusal("TEAM_GATEWAY", "A team's default is its owner's to set. Give a launcher --model.")
    if reset and model is not None:
        raise Refusal("INVALID_ARGUMENT", "Give a model or --reset, and not both.")
    daemon = own_daemon() if control.running() else None
    if model is None and not reset:
        choices = daemon.run(ListChoices()) if daemon else ListChoices().offline(os.environ)
        if as_json:
            print_json(choices)
            return
        if (model := _pick(choices)) is None:
            return
    operation = UseModel(model, reset)
    used = daemon.run(operation) if daemon else operation.offline(os.environ)
    done = f"New conversations use {used['model']}." if used["model"] else "No default model is set."
    report(used, as_json, done, *used["notes"])


def _pick(choices: Choices) -> str | None:
    """Prints the list. In a terminal it then asks for one."""
    if not (models := choices["models"]):
        raise Refusal("NO_PROVIDER", "No model is served. Set one up with `waystation add`.")
    rows = [
        [
            f"{number} *" if entry["id"] == choices["current"] else number,
            entry["id"],
            f"{entry['contextWindow']:,}" if entry["contextWindow"] else "unknown",
            *(entry["price"].values() if entry["price"] else ["unknown"] * 3),
        ]
        for number, entry in enumerate(models, 1)
    ]
    print_table(_HEADINGS, rows)
    if not sys.stdin.isatty():
        say("Choose with `waystation use MODEL`.")
        return None
    numbered = {str(number): entry["id"] for number, entry in enumerate(models, 1)}
    while True:
        typed: str = click.prompt(
            "A number or a name (Enter changes nothing)", "", show_default=False
        ).strip()
        if not typed.isdecimal() or typed in numbered:
            return numbered.get(typed, typed) or None
        say(f"The numbers go from 1 to {len(models)}.")
