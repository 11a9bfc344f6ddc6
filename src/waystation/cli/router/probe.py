"""`waystation probe`."""

import json
import sys
from collections.abc import Callable

import click

from waystation import __version__
from waystation.cli.output import dollars, json_option, print_json, print_table, say
from waystation.control import require_own_gateway
from waystation.errors import Refusal
from waystation.launch.gateway import own_daemon
from waystation.operations.providers.probe import CheckView, ProbeLimit, ProbeModel, ProbeReport, QuoteProbe

_FIGURES: dict[str, Callable[[ProbeReport], str | None]] = {
    "first token": lambda each: None if each["firstTokenMs"] is None else f"{each['firstTokenMs']:,} ms",
    "speed": lambda each: (
        None if each["tokensPerSecond"] is None else f"{each['tokensPerSecond']:g} tokens/s"
    ),
    "tokens": lambda each: f"{each['inputTokens']:,} in, {each['outputTokens']:,} out",
    "cost": lambda each: dollars(each["usd"]),
}


@click.command()
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--yes", "-y", is_flag=True, help="Accept the cost limit without being asked.")
@json_option
def probe(models: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Try each MODEL, or the default one, with real calls, and save any setting that it needs.

    The exit status is 1 if a model lacks something that an agent needs.
    """
    require_own_gateway("probe its models")
    daemon = own_daemon()
    quotes = [daemon.run(QuoteProbe(model)) for model in models or ("default",)]
    limits = {
        limit["model"]: (limit, name) for limit, name in zip(quotes, models or ("default",), strict=True)
    }
    statement = "\n".join(_statement(limit) for limit, _ in limits.values())
    say(statement, err=True)
    if not (yes or _agrees(statement)):
        if as_json:
            raise Refusal("NOT_CONFIRMED", "The probe was declined, and nothing was spent.")
        return
    reports = []
    for limit, name in limits.values():
        say(f"Trying {limit['model']}...", err=True)
        reports.append(daemon.run(ProbeModel(name)))
    ok = all(report["ok"] for report in reports)
    if as_json:
        checks = [check for report in reports for check in report["checks"]]
        summaries = [{key: value for key, value in each.items() if key != "checks"} for each in reports]
        print_json({"ok": ok, "version": __version__, "checks": checks, "models": summaries})
    else:
        _print(reports)
    if not ok:
        raise click.exceptions.Exit(1)


def _statement(limit: ProbeLimit) -> str:
    tokens = f"{limit['maxInputTokens']:,} input and {limit['maxOutputTokens']:,} output tokens"
    if limit["maxUsd"] is None:
        return f"A probe of {limit['model']} uses at most {tokens}. Their price is not known."
    cost = f"at most ${limit['maxUsd']:.2f}" if limit["maxUsd"] else "nothing"
    return f"A probe of {limit['model']} costs {cost}, for at most {tokens}."


def _agrees(statement: str) -> bool:
    try:
        return click.confirm("Run it?", default=sys.stdin.isatty(), err=True)
    except click.Abort as abort:
        if sys.stdin.isatty() or not isinstance(abort.__context__, EOFError):
            raise
    say(err=True)
    raise Refusal("NOT_CONFIRMED", f"{statement} Add --yes to accept that.")


def _print(reports: list[ProbeReport]) -> None:
    by_check = zip(*(report["checks"] for report in reports), strict=True)
    rows: list[list[str | None]] = [[row[0]["name"], *map(_verdict, row)] for row in by_check]
    rows += [[name, *map(shown, reports)] for name, shown in _FIGURES.items()]
    print_table(["CHECK", *(report["model"] for report in reports)], rows)
    for report in reports:
        say(f"\n{report['model']} {'can' if report['ok'] else 'cannot'} serve an agent.")
        for check in report["checks"]:
            say(f"  {check['name']}: {check['detail']}")
        if changed := ", ".join(f"{name}: {json.dumps(value)}" for name, value in report["changed"].items()):
            problem = report["notSaved"]
            say(f"It needs {{{changed}}}. {problem}" if problem else f"Saved for this model: {changed}.")


def _verdict(check: CheckView) -> str:
    return "yes" if check["ok"] else "FAILED" if check["required"] else "no"
