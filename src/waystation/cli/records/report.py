"""`waystation report`."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from waystation import control
from waystation.cli.derived import command, parameters
from waystation.cli.output import json_option, print_csv, print_json, print_table, say
from waystation.cli.output import report as print_report
from waystation.cli.router.usage import as_recorded, own_zone
from waystation.errors import Refusal
from waystation.operations.records.report import MakeReport, ShowReportKey, SignReport
from waystation.reporting import tables

LARGEST_REPORT = 256 << 20


@click.group(invoke_without_command=True, help=MakeReport.__doc__)
@parameters(
    MakeReport,
    since={"metavar": "DAY"},
    until={"metavar": "DAY"},
    zone={"default": own_zone, "show_default": "yours"},
    key={"flags": ["--key", "--person"]},
    project={"callback": as_recorded},
)
@click.option("--each", is_flag=True, help="In a table or CSV, list each call and message, not the sums.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write one signed HTML file.")
@json_option
def report(asked: MakeReport, each: bool, as_csv: bool, html: Path | None, as_json: bool) -> None:
    if click.get_current_context().invoked_subcommand:
        return None
    control.require_own_gateway("report on it")
    if as_csv and (html or as_json):
        raise click.UsageError("--csv goes with neither --html nor --json.")
    if html:
        signed = control.run(SignReport(asked))
        html.write_bytes(signed["html"].encode())
        written = {"file": str(html), "publicKey": signed["publicKey"]}
        return print_report(written, as_json, f"Wrote {html}. Check it with `waystation report verify`.")
    made = control.run(asked)
    if as_json:
        return print_json(made)
    headings = tables.ITEM_HEADINGS if each else tables.FLOW_HEADINGS
    rows = tables.item_rows(made["items"]) if each else tables.flow_rows(made["flows"])
    if as_csv:
        print_csv(headings, rows)
    elif rows:
        print_table(
            [heading.upper() for heading in headings], ([cell or None for cell in row] for row in rows)
        )
    else:
        say("Nothing matches.")
    sys.stdout.flush()
    if any(flow["notChecked"] for flow in made["flows"]):
        say("Some calls or messages were not checked for what passed. See `gates.record_passed`.", err=True)
    return say(tables.chain_state(made["audit"]), err=as_csv)


@report.command()
@click.argument("file", type=click.File("rb"))
@click.option("--public-key", metavar="HEX", help="The signer's key, if it is not this machine's store.")
@json_option
def verify(file: BinaryIO, public_key: str | None, as_json: bool) -> None:
    """Check that a signed report is as it was made. Exits 1 if it is not."""
    from waystation.reporting.signature import check

    if len(data := file.read(LARGEST_REPORT + 1)) > LARGEST_REPORT:
        raise Refusal("INVALID_ARGUMENT", f"{file.name} is over 256 MB. Make a report of a shorter period.")
    check(data, trusted := public_key or control.run(ShowReportKey()))
    print_report({"ok": True, "publicKey": trusted}, as_json, f"It is unaltered, and signed by {trusted}.")


@command(ShowReportKey)
def key(public_key: str, _: object) -> None:
    say(public_key)


report.add_command(key)
