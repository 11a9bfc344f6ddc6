"""`waystation store`."""

import os

import click

from waystation.cli.output import json_option, print_json, print_table, say
from waystation.control import all_running
from waystation.errors import Refusal
from waystation.home import state_dir


@click.group()
def store() -> None:
    """Move the store."""


@store.command()
@json_option
def copy(as_json: bool) -> None:
    """Copy this machine's SQLite store into the empty PostgreSQL database at `store.url`."""
    import asyncio

    from waystation.config.load import load_settings
    from waystation.store.copy import copy_to_team

    settings = load_settings(None, os.environ)
    if settings.store.url is None:
        raise Refusal("INVALID_CONFIG", "There is nowhere to copy to. Set `store.url` in the configuration.")
    if all_running():
        raise Refusal(
            "STILL_RUNNING", "The daemon would go on writing to SQLite. Run `waystation stop` first."
        )
    counts = asyncio.run(copy_to_team(state_dir(), settings, settings.store.url))
    if as_json:
        print_json({"copied": counts})
    else:
        print_table(["TABLE", "ROWS"], ((table, f"{count:,}") for table, count in counts.items() if count))
        say("Copied. Start the daemon, and check the copy with `waystation audit verify`.")
