"""Trust and the breaker."""

from typing import Any

import click

from waystation.cli.federation.shared import next_step
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.control import call

_reason_option = click.option("--reason", help="Why, for the audit log.")


@click.command()
@click.argument("node")
@click.option("--review", is_flag=True, help="Show each term of the score, and the history.")
@click.option("--level", help="Set the level: UNTRUSTED, VERIFIED, ATTESTED, TRUSTED or PRIVILEGED.")
@click.option("--ceiling", help="How far it may rise by itself. Setting a level sets this too.")
@_reason_option
@json_option
def trust(
    node: str, review: bool, level: str | None, ceiling: str | None, reason: str | None, as_json: bool
) -> None:
    """Show a peer's trust, or set it. Setting a level also approves a node that asked, and lifts a drop."""
    peer = call("federation.trust", node=node, level=level, ceiling=ceiling, reason=reason)
    if as_json:
        return print_json(peer)
    name = peer["name"]
    say(f"{name} is {peer['trustLevel']}, with score {peer['score']:.3f} and ceiling {peer['ceiling']}.")
    say(f"It may use: {', '.join(peer['capabilities'])}.")
    if review:
        _print_review(peer)
    if peer["dropped"]:
        return next_step(
            f"It was dropped for {peer['dropped']}. To lift that",
            f"trust {name} --level ATTESTED --reason TEXT",
        )
    if eligible := peer["eligibleFor"]:
        return next_step(
            f"It is eligible for {eligible}. To grant that", f"trust {name} --level {eligible} --reason TEXT"
        )
    if review:
        return next_step("To change its level", f"trust {name} --level LEVEL --reason TEXT")
    return next_step("For each term of the score", f"trust {name} --review")


def _print_review(peer: dict[str, Any]) -> None:
    seen = peer["observed"]
    evidence = {
        "successRate": f"{seen['successes']} of {seen['interactions']} tasks and queries succeeded",
        "uptime": f"{seen['answered']} of {seen['heartbeats']} heartbeats answered",
        "threatFree": f"{seen['threats']} threats in {seen['messages']} messages",
        "dataIntegrity": f"{seen['corrupt']} corrupt in {seen['messages']} messages",
    }
    say()
    print_table(
        ("TERM", "WEIGHT", "VALUE", "OBSERVED"),
        (
            (term, peer["weights"][term], f"{value:.3f}", evidence[term])
            for term, value in peer["terms"].items()
        ),
    )
    say()
    print_table(
        ("TIME", "FROM", "TO", "SCORE", "BECAUSE OF"),
        ((c["time"], c["previous"], c["level"], f"{c['score']:.3f}", c["reason"]) for c in peer["history"]),
    )


@click.command()
@click.argument("node", required=False)
@json_option
def breaker(node: str | None, as_json: bool) -> None:
    """Show each peer's breaker, failures and spend."""
    peers = call("federation.breaker", node=node)
    if as_json:
        return print_json(peers)
    print_table(
        ("NAME", "STATE", "FAILED IN 1H", "USD 1H", "USD 24H", "USD 7D", "CAUSE"),
        (
            (
                peer["name"],
                peer["state"],
                "{failed} of {tasks}".format(**peer["lastHour"]),
                *(
                    f"{spend['measured']['usd']:.4f} + {spend['reported']['usd']:.4f}"
                    for spend in peer["spend"].values()
                ),
                peer["cause"],
            )
            for peer in peers
        ),
    )
    say(
        "\nSpend is what was measured here for the peer's tasks, plus what the peer reported for this node's."
    )
    return next_step("To take back one that is not ACTIVE", "reactivate NAME")


@click.command()
@click.argument("node")
@_reason_option
@json_option
def evict(node: str, reason: str | None, as_json: bool) -> None:
    """Cut a peer off. What is queued for it is reported as undelivered."""
    peer = call("federation.evict", node=node, reason=reason)
    if as_json:
        return print_json(peer)
    say(f"{peer['name']} is {peer['state']}.")
    return next_step("To take it back", f"reactivate {peer['name']}")


@click.command()
@click.argument("node")
@_reason_option
@json_option
def reactivate(node: str, reason: str | None, as_json: bool) -> None:
    """Take back a suspended or evicted peer. Its earlier spend and failures no longer count."""
    peer = call("federation.reactivate", node=node, reason=reason)
    if as_json:
        return print_json(peer)
    say(f"{peer['name']} is {peer['state']}.")
    return next_step("To check its link and trust", "peers")


COMMANDS = (trust, breaker, evict, reactivate)
