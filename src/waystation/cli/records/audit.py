"""`waystation audit`, and the federation's view of it."""

import json
import sys
from collections.abc import Iterator
from typing import get_args

import click
from msgspec.structs import replace

from waystation import control
from waystation.cli.derived import Tweak, parameters
from waystation.cli.output import json_option, local_time, options, print_json, say
from waystation.cli.router.usage import own_zone
from waystation.config.sections.compliance import MODES
from waystation.operations.records.audit import ListEvents, VerifyLog
from waystation.store.audit.export import Format, render
from waystation.store.audit.query import Category, EventView, Severity

PAGE = 5000
IN_MESSAGE = 20  # breaks; `problems` has them all


def _any_case(choices: tuple[str, ...]) -> Tweak:
    return {"type": click.Choice(choices, case_sensitive=False)}


_options = options(
    parameters(
        ListEvents,
        since={"metavar": "TIME"},
        until={"metavar": "TIME"},
        zone={"default": own_zone, "show_default": "yours"},
        severity=_any_case(get_args(Severity)),
        category=_any_case(get_args(Category)),
        compliance=_any_case(MODES),
        **dict.fromkeys(["federation", "after", "before", "limit"]),
    ),
    click.option(
        "--limit", type=int, help="How many of the latest events to show. Default: 100, or all to export."
    ),
    click.option("--export", type=click.Choice(get_args(Format)), help="Print in this format."),
    json_option,
)


@click.group(invoke_without_command=True)
@_options
def audit(asked: ListEvents, limit: int | None, export: Format | None, as_json: bool) -> None:
    """Read or export the audit log, oldest first."""
    if not click.get_current_context().invoked_subcommand:
        _list(asked, limit, export, as_json)


@click.command("audit")
@_options
def listing_command(asked: ListEvents, limit: int | None, export: Format | None, as_json: bool) -> None:
    """Read or export the audit log, without model traffic."""
    _list(replace(asked, federation=True), limit, export, as_json)


@audit.command(help=VerifyLog.__doc__)
@parameters(VerifyLog, newest={"metavar": "N"})
@json_option
def verify(asked: VerifyLog, as_json: bool) -> None:
    found = control.run(asked)
    problems, advice = found["problems"], "Keep a copy of the store, and compare it with a backup."
    if as_json:
        more = [f"There are {len(problems) - IN_MESSAGE:,} more."] if len(problems) > IN_MESSAGE else []
        message = " ".join([*problems[:IN_MESSAGE], *more, advice])
        print_json(found if found["ok"] else {**found, "error": "AUDIT_BROKEN", "message": message})
    elif found["ok"]:
        part = "The log" if found["whole"] else "The end of the log"
        counts = "events: {events:,}; erased: {erased:,}; expired: {expired:,}".format_map(found)
        say(f"{part} is intact ({counts}).")
        if known := found["knownProblem"]:
            say(f"An earlier check found a break: {known} Run `waystation audit verify` to check it all.")
        for id in found["restores"]:
            say(f"Event {id} records a restore from a backup, which undid everything since that backup.")
        if found["events"] and not found["headKeptOutside"]:
            say("This machine keeps no head of the log, so a return to an older backup would not show.")
    else:
        say("AUDIT_BROKEN: " + "\n".join([*problems, advice]), err=True)
    sys.exit(0 if found["ok"] else 1)


def _list(asked: ListEvents, limit: int | None, export: Format | None, as_json: bool) -> None:
    if as_json and export not in (None, "json"):
        raise click.UsageError(f"Give --json or --export {export}, not both.")
    if limit is not None:
        asked = replace(asked, limit=limit)
    elif export:
        asked = replace(asked, after=0, limit=PAGE)
    events = control.run(asked)
    if export:
        pieces = render(export, _and_following(events, asked) if limit is None else events)
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        sys.stdout.buffer.flush()  # here, where Click ends quietly if the reader has left
    elif as_json:
        print_json(events)
    else:
        say("\n".join(map(_line, events)) or "No events match.")


def _and_following(events: list[EventView], asked: ListEvents) -> Iterator[EventView]:
    yield from events
    while len(events) == PAGE:
        events = control.run(replace(asked, after=events[-1]["id"]))
        yield from events


def _line(event: EventView) -> str:
    details = event["details"]
    pairs = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in (details or {}).items())
    said = "(erased)" if details is None else " ".join(pairs)
    when = local_time(event["time"]) if event["time"] else "(unreadable time)".ljust(19)
    return f"{event['id']:>6}  {when}  {event['severity']:<8} {event['type']}  {said}"
