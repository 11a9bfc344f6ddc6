"""Quorum voting."""

from typing import Any

import click

from waystation.cli.federation.shared import brief, budget_options, budget_parameters, next_step, read_payload
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.control import call


@click.command()
@click.argument("node")
@click.argument(
    "message_type", type=click.Choice(["agent-handoff", "agent-spawn", "trust-change", "topology-change"])
)
@click.argument("payload")
@click.option("--group", help="The group under `federation.groups` that votes. Needed if there are several.")
@click.option(
    "--ttl", type=float, default=3600, metavar="SECONDS", help="How long voting lasts. Default one hour."
)
@budget_options
@json_option
def propose(
    node: str,
    message_type: str,
    payload: str,
    group: str | None,
    ttl: float,
    as_json: bool,
    **budget: str | None,
) -> None:
    """Ask a group to let this node send NODE a message. It goes out when two thirds agree."""
    motion = call(
        "federation.propose",
        group=group,
        node=node,
        messageType=message_type,
        payload=read_payload(payload),
        ttl=ttl,
        **budget_parameters(budget),
    )
    if as_json:
        return print_json(motion)
    say(f"It is {motion['state']}, with {len(motion['yes'])} of the {motion['needed']} votes that it needs.")
    if motion["changes"]:
        say(f"The gates altered {', '.join(motion['changes'])}, and the group is told so.")
    return next_step(
        f"Until {motion['expires']} the other members can run", f"vote {motion['proposalId']} yes"
    )


@click.command()
@click.argument("proposal")
@click.argument("choice", type=click.Choice(["yes", "no"]))
@json_option
def vote(proposal: str, choice: str, as_json: bool) -> None:
    """Vote on a proposal, once."""
    cast = call("federation.vote", proposalId=proposal, approve=choice == "yes")
    if as_json:
        return print_json(cast)
    say(f"Voted {choice} on {cast['messageType']} for {cast['target']}.")
    return next_step("For any others", "proposals")


@click.command()
@json_option
def proposals(as_json: bool) -> None:
    """List the proposals that await this node's vote, and its own."""
    found = call("federation.proposals")
    if as_json:
        return print_json(found)
    if not found:
        say("There are no proposals.")
        return next_step("To make one", "propose NODE TYPE PAYLOAD")
    print_table(
        ("PROPOSAL", "STATE", "GROUP", "TYPE", "TARGET", "BUDGET", "EXPIRES", "PAYLOAD"),
        (
            (
                p["proposalId"],
                p["state"],
                p["group"],
                p["messageType"],
                p["target"],
                _caps(p["budget"]),
                p["expires"],
                brief(p["payload"]),
            )
            for p in found
        ),
    )
    return next_step("Read one whole with `inbox --full`, then", "vote PROPOSAL yes")


def _caps(budget: dict[str, Any]) -> str:
    usd = "no dollar cap" if budget["maxUsd"] is None else f"${budget['maxUsd']}"
    tokens = "no token cap" if budget["maxTokens"] is None else f"{budget['maxTokens']:,} tokens"
    return f"{usd}, {tokens}, {budget['maxHops']} hops"


COMMANDS = (propose, vote, proposals)
