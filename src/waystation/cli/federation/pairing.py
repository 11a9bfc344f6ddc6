"""Becoming a node, pairing, leaving, and seeing how things stand."""

from pathlib import Path
from typing import Any

import click

from waystation.cli.federation.shared import next_step
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.control import call, running

_LEVELS = "VERIFIED, ATTESTED, TRUSTED or PRIVILEGED"
_SHUT_OUT = {"PEER_EVICTED": "it has evicted this node", "PEER_LEFT": "it no longer knows this node"}
_compliance_option = click.option(
    "--compliance", metavar="MODE", help="HIPAA, SOC2, GDPR, several with commas, or none."
)


@click.command()
@click.option(
    "--endpoint",
    "endpoints",
    multiple=True,
    metavar="URL",
    help="Where peers dial this node: wss://HOST:PORT or quic://HOST:PORT. May be repeated, or be `none`.",
)
@click.option("--name", help="What peers call this node. The host's name unless given.")
@click.option(
    "--relay",
    is_flag=False,
    flag_value="public",
    metavar="[URL]",
    help="Use a QUIC relay, for two nodes behind NAT: iroh's public ones, your own, or `none`.",
)
@_compliance_option
@json_option
def init(
    endpoints: tuple[str, ...], name: str | None, relay: str | None, compliance: str | None, as_json: bool
) -> None:
    """Make this installation a node, or change its name or address. The key is never replaced."""
    node = call(
        "federation.init",
        name=name,
        endpoints=[endpoint for endpoint in endpoints if endpoint != "none"] if endpoints else None,
        relay="" if relay == "none" else relay,
        compliance=compliance,
    )
    if as_json:
        return print_json(node)
    say(f"{'Made' if node['created'] else 'Kept'} the node {node['name']}, whose id is {node['nodeId']}.")
    if not node["endpoints"]:
        say("It has no endpoint, so it dials out and listens on nothing.")
        return next_step("Ask a peer for an invite, then", "join INVITE")
    say(f"Peers reach it at {', '.join(node['endpoints'])}.")
    for finding in call("federation.checkup") if running() else ():
        if not finding["ok"]:
            say(f"{finding['message']} {finding['fix']}", err=True)
    return next_step("To pair with another node", "invite")


@click.command()
@click.option(
    "--level", default="ATTESTED", help=f"What you grant whoever uses it: {_LEVELS}. Default ATTESTED."
)
@click.option(
    "--ttl", type=float, default=86_400, metavar="SECONDS", help="How long it lasts. Default one day."
)
@json_option
def invite(level: str, ttl: float, as_json: bool) -> None:
    """Make an invite that pairs one other node with this one."""
    made = call("federation.invite", level=level, ttl=ttl)
    if as_json:
        print_json(made)
    else:
        say(f"Send this line privately. It works once, until {made['expires']}, and grants {made['level']}.")
        say(f"\n  {made['command']}\n")
    if made["warning"]:
        say(f"Warning: {made['warning']}", err=True)


@click.command()
@click.argument("target", metavar="INVITE_OR_ENDPOINT")
@click.option(
    "--level", help=f"What you grant the other node: {_LEVELS}. With an invite, ATTESTED unless given."
)
@json_option
def join(target: str, level: str | None, as_json: bool) -> None:
    """Pair by an invite. A bare endpoint only asks, and its operator must approve."""
    peer = call("federation.join", target=target, level=level)
    if as_json:
        return print_json(peer)
    if "://" in target:
        own = call("federation.status")["nodeId"]
        say(f"Asked {peer['name']}, which is {peer['trustLevel']} here. Both sides must approve.")
        say(f"Compare ids with its operator: theirs is {peer['nodeId']} and yours is {own}.")
        return next_step("Then each of you runs", "trust OTHER_ID --level ATTESTED --reason TEXT")
    say(f"Paired with {peer['name']} ({peer['nodeId']}), which is {peer['trustLevel']} here.")
    return next_step("To send it something", f'send {peer["name"]} status-broadcast "Hello"')


@click.command()
@click.argument("node", required=False)
@json_option
def leave(node: str | None, as_json: bool) -> None:
    """Tell every peer, or just NODE, and forget them. The key and the audit log stay."""
    report = call("federation.leave", node=node)
    if as_json:
        return print_json(report)
    for peer in report["left"]:
        told = "which was told" if peer["told"] else "which could not be told"
        dropped = f" {peer['undelivered']} queued for it did not go." if peer["undelivered"] else ""
        say(f"Left {peer['name']}, {told}.{dropped}")
    if node is None:
        say("This node has no peers now, and has stopped listening.")
    return next_step("To pair again", "invite")


@click.command()
@json_option
def peers(as_json: bool) -> None:
    """List the peers, with their trust, breaker state and link."""
    found = call("federation.peers")
    if as_json:
        return print_json(found)
    if not found:
        say("There are no peers yet.")
        return next_step("To pair with one", "invite")
    print_table(
        ("NAME", "NODE", "TRUST", "STATE", "QUEUED", "WORKERS", "LINK"),
        (
            (
                peer["name"],
                peer["nodeId"],
                "asks to join" if peer["awaitingApproval"] else peer["trustLevel"],
                peer["state"],
                peer["queued"],
                ", ".join(peer["workers"]) or None,
                _link(peer),
            )
            for peer in found
        ),
    )
    return next_step("For one peer's record", "trust NAME --review")


@click.command()
@click.argument("node")
@click.argument("name")
@json_option
def rename(node: str, name: str, as_json: bool) -> None:
    """Give a peer the name by which this node's workers, groups and shares know it."""
    peer = call("federation.rename", node=node, name=name)
    if as_json:
        return print_json(peer)
    say(f"{peer['nodeId']} is now {peer['name']} here.")
    return next_step("To see the peers", "peers")


def _link(peer: dict[str, Any]) -> str:
    problem = _SHUT_OUT.get(peer["problem"], peer["problem"])
    return "up" if peer["connected"] else f"down ({problem})" if problem else "down"


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show this node, its queues, nodes found nearby, and what needs attention."""
    node = call("federation.status")
    if as_json:
        return print_json(node)
    if not node["initialised"]:
        say("This installation is not a node yet.")
        return next_step("To make it one", "init --endpoint wss://HOST:PORT")
    say(f"Node        {node['name']} ({node['nodeId']})")
    say(f"Endpoints   {', '.join(node['endpoints']) or 'none, so it only dials'}")
    say(f"Compliance  {', '.join(node['compliance']).upper() or 'none'}")
    say(f"Peers       {node['peers']}, of which {node['connected']} connected")
    say(f"Messages    {node['queued']} queued, {node['inbox']} waiting, {node['quarantined']} in quarantine")
    for seen in node["discovered"]:
        say(f"Nearby      {seen['name']} ({seen['nodeId']}) at {', '.join(seen['endpoints'])}")
    for problem in node["problems"]:
        say(f"\n{problem['message']} {problem['fix']}")
    if node["inbox"]:
        return next_step("To read what is waiting", "inbox")
    return (
        next_step("To see the peers", "peers")
        if node["peers"]
        else next_step("To pair with a node", "invite")
    )


@click.command()
@click.option(
    "--pii-policy", metavar="FILE", help="The gates' policy file, or `default` for the configuration's."
)
@_compliance_option
@json_option
def config(pii_policy: str | None, compliance: str | None, as_json: bool) -> None:
    """Show or change the PII policy and the compliance modes."""
    path = pii_policy and ("" if pii_policy == "default" else str(Path(pii_policy).expanduser().absolute()))
    now = call("federation.configure", piiPolicy=path, compliance=compliance)
    if as_json:
        return print_json(now)
    say(f"PII policy  {now['piiPolicy'] or 'the built-in one'}")
    say(f"Compliance  {', '.join(now['compliance']).upper() or 'none'}")
    return next_step("To see what they do to messages", "audit")


COMMANDS = (init, invite, join, leave, peers, rename, status, config)
