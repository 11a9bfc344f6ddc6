"""`waystation balance`."""

import math
from collections.abc import Iterator

import click

from waystation.cli.output import json_option, local_time, print_json, print_table, say
from waystation.control import require_own_gateway
from waystation.launch.gateway import own_daemon
from waystation.operations.providers.balance import BalanceView, ListBalances


@click.command()
@click.argument("provider", required=False)
@json_option
def balance(provider: str | None, as_json: bool) -> None:
    """Show the money that each key has left, and each plan's quota with its reset time."""
    require_own_gateway("see its balances")
    report = own_daemon().run(ListBalances(provider))
    if as_json:
        print_json(report)
        return
    if not (views := report["balances"]):
        say("No provider is set up. Run `waystation add`.")
        return
    pools = {view["provider"] for view in views if view["key"] > 1}
    named = [(v["provider"] + (f" #{v['key']}" if v["provider"] in pools else ""), v) for v in views]
    print_table(
        ["PROVIDER", "WHAT", "LEFT", "RESETS"], [[name, *row] for name, v in named for row in _rows(v)]
    )
    for name, view in named:
        if view["unknown"]:
            say(f"{name}: {view['unknown']}")


def _rows(view: BalanceView) -> Iterator[tuple[str | None, ...]]:
    for money in view["money"]:
        yield money["name"], f"{money['amount']:,.2f} {money['currency']}", _time(money["resetsAt"])
    for quota in view["quotas"]:
        left = quota["leftPercent"]
        shown = f"{math.floor(left)}%" if left >= 1 else "under 1%" if left else "used up"
        yield quota["name"], shown, _time(quota["resetsAt"])
    if view["unknown"]:
        yield "quota" if view["money"] else None, "unknown", None


def _time(moment: str | None) -> str | None:
    return local_time(moment) if moment else None
