"""`waystation usage` and `waystation logs`."""

import json
import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click
from msgspec.structs import replace

from waystation.cli.derived import parameters
from waystation.cli.output import dollars, json_option, local_time, print_csv, print_json, print_table, say
from waystation.control import run, team_gateway
from waystation.operations.records.usage import ListAttempts, ReportUsage, ShowRequest
from waystation.store.keys.view import KeyView
from waystation.store.ledger.query import DayFilter, Group, LogFilter, SpendReport, TotalsView
from waystation.store.ledger.row import AttemptView

FOLLOW_SECONDS = 0.5

_NO_MATCH = "No request matches. A filter takes a whole name, as `waystation usage --by` shows it."


def as_recorded(_: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """A launcher records its folder in full, so `--project .` must become that."""
    return str(Path(value).resolve()) if value and value.startswith((".", os.sep)) else value


def own_zone() -> str:
    """The daemon may run in another. A zone that has no name, such as TZ=CST-8, goes by its offset."""
    from zoneinfo import ZoneInfo

    import tzlocal

    with suppress(LookupError, ValueError):
        # tzlocal passes over a TZ that it cannot name, and gives the system's zone instead.
        name = tzlocal.get_localzone_name()
        if name and datetime.now(ZoneInfo(name)).strftime("%z") == time.strftime("%z"):
            return name
    return time.strftime("%z")


@click.command(help=ReportUsage.__doc__)
@parameters(
    ReportUsage,
    by={"default": ["model"], "show_default": True},
    since={"metavar": "DAY"},
    until={"metavar": "DAY"},
    zone={"default": own_zone, "show_default": "yours"},
    project={"callback": as_recorded},
    limit={"default": 100},
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the groups as CSV.")
@json_option
def usage(asked: ReportUsage, as_csv: bool, as_json: bool) -> None:
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, not both.")
    team = team_gateway()
    query = urlencode(
        {name: value for name, value in asked.as_json().items() if value is not None}, doseq=True
    )
    report: Any = team.get(f"/v1/usage?{query}") if team else run(asked)
    if as_json:
        print_json(report)
    elif as_csv:
        columns = [*dict.fromkeys(asked.by), *TotalsView.__annotations__]
        print_csv(columns, ([group[name] for name in columns] for group in report["groups"]))
        if report["moreGroups"]:
            say("There are more groups than these. Raise --limit to get them.", err=True)
    elif report["attempts"]:
        _print_report(report, asked.by, report.get("budget"))
    elif _is_filtered(asked):
        say(_NO_MATCH)
    else:
        say("No requests to report. `waystation claude` or `waystation codex` will make some.")


@click.command()
@click.argument("request_id", required=False)
@click.option("--follow", "-f", is_flag=True, help="Keep printing new ones. With --json, one on each line.")
@parameters(
    ListAttempts,
    project={"callback": as_recorded},
    zone={"default": own_zone, "show_default": "yours"},
    request=None,
    after=None,
    before=None,
    limit={"flags": ["--limit", "-n"], "default": 20},
)
@json_option
def logs(asked: ListAttempts, request_id: str | None, follow: bool, as_json: bool) -> None:
    """List the latest attempts at providers, or with REQUEST_ID explain one request."""
    found = run(ShowRequest(request_id) if request_id else asked)
    if follow and not request_id:
        _follow(found, asked, as_json)
    elif as_json:
        print_json(found)
    elif not found and team_gateway():
        say("Your requests are in the team's ledger, not on this machine. `waystation usage` sums them.")
    elif not found:
        say(_NO_MATCH if _is_filtered(asked) else "No requests to show. `--follow` waits for some.")
    else:
        for attempt in found:
            say(_details(attempt) if request_id else _line(attempt))


def _is_filtered(asked: ReportUsage | ListAttempts) -> bool:
    filters = {*DayFilter.__struct_fields__, *LogFilter.__struct_fields__} - {"zone"}
    return any(getattr(asked, name, None) for name in filters)


def _print_report(report: SpendReport, by: tuple[Group, ...], budget: KeyView | None) -> None:
    rows = [[*(group[name] for name in by), *_figures(group)] for group in report["groups"]]
    total = ["Total", *[""] * (len(by) - 1), *_figures(report)]
    headings = ["REQUESTS", "ERRORS", "INPUT", "OUTPUT", "CACHE HITS", "COST", "SAVING"]
    print_table([*map(str.upper, by), *headings], [*rows, total])
    if "day" in by or "month" in by:
        say(f"Days are in {report['zone']}.")
    if report["hasUtcDays"]:
        say("Requests that Waystation 0.1.0 recorded count on their day in UTC.")
    if report["moreGroups"]:
        say("The total includes groups that are not shown. Raise --limit to see them.")
    if count := report["unpricedAttempts"]:
        say(f"Attempts left out of the cost, as their model has no `price`: {count:,}.")
    if count := report["estimatedAttempts"]:
        say(f"Attempts whose tokens are estimated, as the provider gave no count: {count:,}.")
    if budget:
        left = budget["left"]
        amounts = [dollars(left["usd"])] if left["usd"] is not None else []
        amounts += [f"{left['tokens']:,} tokens"] if left["tokens"] is not None else []
        if amounts:
            say(f"Left of your budget ({budget['period']}): {' and '.join(amounts)}.")
        if warning := budget.get("warning"):
            say(warning)


def _figures(sums: TotalsView) -> list[str | None]:
    return [
        *(
            f"{count:,}"
            for count in (sums["requests"], sums["errors"], sums["inputTokens"], sums["outputTokens"])
        ),
        None if sums["cacheHitRate"] is None else f"{sums['cacheHitRate']:.0%}",
        dollars(sums["usd"]),
        None if sums["savingUsd"] is None else dollars(sums["savingUsd"]),
    ]


def _follow(found: list[AttemptView], asked: ListAttempts, as_json: bool) -> None:
    last = 0
    while True:
        for attempt in found:
            say(json.dumps(attempt) if as_json else _line(attempt))
            last = attempt["id"]
        time.sleep(FOLLOW_SECONDS)
        found = run(replace(asked, after=last, limit=1000))


def _line(attempt: AttemptView) -> str:
    about = "~" if attempt["estimated"] else ""
    target = f"{attempt['provider']}/{attempt['model']}"
    unknown = attempt["inputTokens"] and attempt["cacheHitRate"] is None
    cached = "?" if unknown else f"{attempt['cachedTokens']:,}"
    parts = [
        local_time(attempt["time"]),
        attempt["requestId"],
        f"{attempt['askedModel'] or '?'} -> {target if attempt['provider'] else 'no provider'}",
        attempt["outcome"],
        f"{about}{attempt['inputTokens']:,} in ({cached} cached)",
        f"{about}{attempt['outputTokens']:,} out",
        dollars(attempt["usd"]),
        f"{attempt['durationMs']:,.0f} ms",
    ]
    return "  ".join(parts).replace("\n", " ")


def _details(attempt: AttemptView) -> str:
    facts = {
        "Route": attempt["reason"],
        "Key": attempt["key"],
        "Project": attempt["project"],
        "Conversation": attempt["conversation"],
        "First token": f"{attempt['firstTokenMs']:,.0f} ms" if attempt["firstTokenMs"] else None,
        "Masked": ", ".join(attempt["masked"]),
        "Masked ids": ", ".join(attempt["maskedIds"]),
        "Adjusted": "; ".join(attempt["notes"]),
        "Cache miss": attempt["cacheMiss"],
        "Error": attempt["error"],
    }
    lines = (f"  {name + ':':<14}{' '.join(text.split())}" for name, text in facts.items() if text)
    return "\n".join([_line(attempt), *lines])
