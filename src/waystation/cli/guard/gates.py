"""`waystation gates`."""

from pathlib import Path

import click

from waystation import control
from waystation.cli.derived import command
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.operations.guard.gates import JudgeRule, ListTallies, ShowPolicy, TallyView, UsePolicy


@click.group()
def gates() -> None:
    """Show the policy, and correct the gates' findings."""


@gates.command()
@click.option(
    "--use", type=click.Path(path_type=Path), help="Check this policy file, and use it from now on."
)
@click.option("--reset", is_flag=True, help="Go back to the file in `gates.policy`, or to the defaults.")
@json_option
def policy(use: Path | None, reset: bool, as_json: bool) -> None:
    """Show what happens to each type on its way to each destination."""
    if use and reset:
        raise click.UsageError("Give --use or --reset, not both.")
    report = control.run(UsePolicy(str(use.absolute()) if use else None) if use or reset else ShowPolicy())
    if as_json:
        print_json(report)
        return
    say(f"Policy file: {report['file'] or 'none, so these are the defaults'}")
    actions = report["actions"]
    print_table(["type", *actions["password"]], ([type_, *row.values()] for type_, row in actions.items()))


@gates.command()
@click.argument("rule")
@click.argument("judgement", type=click.Choice(["right", "wrong"]))
@json_option
def judge(rule: str, judgement: str, as_json: bool) -> None:
    """Say whether one of RULE's findings was right. After ten judgements, they adjust its confidence."""
    tally = control.run(JudgeRule(rule, wrong=judgement == "wrong"))
    if as_json:
        print_json(tally)
    else:
        _print_tallies([tally])


@command(ListTallies)
def calibration(tallies: list[TallyView], _: object) -> None:
    if tallies:
        _print_tallies(tallies)
    else:
        say("No rule has been judged. Mark a finding with `waystation gates judge RULE wrong`.")


gates.add_command(calibration)


def _print_tallies(tallies: list[TallyView]) -> None:
    rows = ([t["rule"], t["judged"], t["wrong"], f"{t['factor']:.0%}"] for t in tallies)
    print_table(["rule", "judged", "wrong", "confidence kept"], rows)
