"""`waystation memory`."""

import sys

import click

from waystation.cli.output import json_option, print_json, print_table, report, say
from waystation.control import call
from waystation.errors import Refusal

namespace_option = click.option(
    "--namespace", "-n", help="Kebab-case <owner>-<intent>, such as shop-decisions."
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def memory(context: click.Context, as_json: bool) -> None:
    """Keep and search notes. By itself, list the namespaces."""
    if context.invoked_subcommand:
        return
    namespaces = call("memory.namespaces")
    if as_json:
        print_json(namespaces)
    elif namespaces:
        rows = ((one["namespace"], one["notes"], ", ".join(one["sharedWith"]) or None) for one in namespaces)
        print_table(["NAMESPACE", "NOTES", "SHARED WITH"], rows)
    else:
        say("No notes yet. Write one with `waystation memory store KEY TEXT`.")


@memory.command()
@click.argument("key")
@click.argument("text")
@namespace_option
@json_option
def store(key: str, text: str, namespace: str | None, as_json: bool) -> None:
    """Write a note, or replace the one with that key. With - as TEXT, read standard input."""
    try:
        value = sys.stdin.buffer.read().decode("utf-8-sig") if text == "-" else text
    except UnicodeDecodeError as error:
        raise Refusal("INVALID_ARGUMENT", "A note is UTF-8 text. Convert the input and try again.") from error
    note = call("memory.store", key=key, value=value, namespace=namespace)
    altered = ", ".join(change["type"] for change in note["changes"])
    report(
        note,
        as_json,
        f"Stored {key} in {note['namespace']}." + (altered and f" The gates altered: {altered}."),
    )


@memory.command()
@click.argument("query", nargs=-1)
@namespace_option
@click.option("--limit", default=10, show_default=True, help="The most notes to show.")
@json_option
def search(query: tuple[str, ...], namespace: str | None, limit: int, as_json: bool) -> None:
    """Find notes by their words, best first. With no query, list the newest."""
    found = call("memory.search", query=" ".join(query), namespace=namespace, limit=limit)
    if as_json:
        print_json(found)
        return
    if found["results"]:
        rows = ((note["namespace"], note["key"], note["value"][:200]) for note in found["results"])
        print_table(["NAMESPACE", "KEY", "TEXT"], rows)
    else:
        say("No note matches.")
    for note in found["withheld"]:
        say(f"Withheld as a prompt injection: {note['namespace']} {note['key'] or ''}")


@memory.command()
@click.argument("key")
@namespace_option
@json_option
def get(key: str, namespace: str | None, as_json: bool) -> None:
    """Print one note, even one that a search withholds."""
    note = call("memory.get", key=key, namespace=namespace)
    report(note, as_json, note["value"])


@memory.command()
@click.argument("key")
@namespace_option
@json_option
def delete(key: str, namespace: str | None, as_json: bool) -> None:
    """Delete one note."""
    report(call("memory.delete", key=key, namespace=namespace), as_json, f"Deleted {key}.")


@memory.command()
@click.argument("namespace")
@click.option("--peer", "peers", multiple=True, help="Only with this peer. Repeat it for more.")
@json_option
def share(namespace: str, peers: tuple[str, ...], as_json: bool) -> None:
    """Let peers of level ATTESTED or higher query a namespace."""
    shared = call("memory.share", namespace=namespace, peers=peers or ["*"])
    who = f"{', '.join(peers)} and PRIVILEGED peers" if peers else "Every peer that is ATTESTED or higher"
    report(
        shared, as_json, f"{who} can query {namespace}. Undo it with `waystation memory unshare {namespace}`."
    )


@memory.command()
@click.argument("namespace")
@json_option
def unshare(namespace: str, as_json: bool) -> None:
    """Make a namespace private again."""
    report(call("memory.share", namespace=namespace, peers=[]), as_json, f"{namespace} is private.")
