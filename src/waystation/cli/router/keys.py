"""`waystation keys`."""

from typing import Any, BinaryIO

import click
from msgspec import structs

from waystation import control
from waystation.cli.derived import command, listing_group, parameters
from waystation.cli.output import dollars, json_option, print_csv, print_json, print_table, say
from waystation.cli.router.key_list import LARGEST, read_key_list
from waystation.errors import Refusal
from waystation.operations import keys as operations
from waystation.operations.keys import CreateKey, KeyChanges, NewKeyView
from waystation.store.keys.view import CapView, KeyView

_CAPS: dict[str, Any] = {"max_usd": {"metavar": "N"}, "max_tokens": {"metavar": "N"}}


@command(CreateKey, "name", **_CAPS)
def create(key: NewKeyView, _: object) -> None:
    say(key["key"])
    say(f"That is the key of {key['name']} ({_limits(key)}). Keep it now: it is not shown again.", err=True)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@parameters(KeyChanges, **_CAPS)
@json_option
def import_(usual: KeyChanges, file: BinaryIO, as_json: bool) -> None:
    """Make a key for each line of FILE, and print them as CSV. They are shown only once.

    FILE has one name on each line, or is a table with a `name` column and columns named like these options.
    An option applies wherever the table's cell is empty.
    """
    names = {field.name: field.encode_name for field in structs.fields(CreateKey)}
    asked = []
    for line, cells in read_key_list(file.read(LARGEST + 1), names):
        given = {
            names[name]: cell.lower() if name in ("period", "delegate") else cell
            for name, cell in cells.items()
        }
        try:
            asked.append(CreateKey.parse(usual.as_json() | given))
            asked[-1].drafted()
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Line {line}: {refusal.message} No key was made.") from refusal
    made = control.run(operations.CreateKeys(asked))
    if as_json:
        return print_json(made)
    print_csv(("name", "key"), ((key["name"], key["key"]) for key in made))
    return say(f"Made {len(made)}. Keep them now: they are not shown again.", err=True)


@command(operations.ListKeys)
def list_(found: list[KeyView], _: object) -> None:
    if not found:
        return say("No keys yet. Make one with `waystation keys create NAME`.")
    rows = ([key["name"], key["id"], key["state"], _limits(key), *_spent(key)] for key in found)
    return print_table(["NAME", "ID", "STATE", "BUDGET", "TOKENS", "COST"], rows)


@command(operations.UpdateKey, "name", **_CAPS)
def update(key: KeyView, _: object) -> None:
    say(_state(key))


@command(operations.RotateKey, "name")
def rotate(key: NewKeyView, asked: operations.RotateKey) -> None:
    say(key["key"])
    old = f"works for another {asked.grace}" if asked.grace else "no longer works"
    say(f"That is the new key of {key['name']}, and it is not shown again. The old one {old}.", err=True)


@command(operations.RevokeKey, "name")
def revoke(key: KeyView, _: object) -> None:
    say(_state(key))


@command(operations.SetGroup, "name", **_CAPS)
def group(shared: CapView, _: object) -> None:
    say(f"The keys in {shared['name']} share {_caps(shared)}. A key joins with --group.")


@command(operations.ListGroups)
def groups(found: list[CapView], _: object) -> None:
    if not found:
        return say("No groups yet. Make one with `waystation keys group NAME --max-usd N`.")
    return print_table(
        ["NAME", "BUDGET", "TOKENS", "COST"], ([one["name"], _caps(one), *_spent(one)] for one in found)
    )


keys = listing_group(
    "keys",
    "Manage client keys and their limits, or list them. Once there is one, every request needs a key.",
    list_,
    *(create, import_, list_, update, rotate, revoke, group, groups),
)


def _spent(capped: CapView) -> list[str]:
    return [f"{capped['spent']['tokens']:,}", dollars(capped["spent"]["usd"])]


def _state(key: KeyView) -> str:
    return f"The key of {key['name']} is {key['state']} ({_limits(key)})."


def _limits(key: KeyView) -> str:
    only = [*(key["providers"] or ()), *(key["models"] or ())]
    limits = [
        _caps(key),
        key["group"] and f"in {key['group']['name']}",
        only and f"only {', '.join(only)}",
        key["expires"] and f"until {key['expires'][:10]}",
        key["delegates"] and "may delegate",
    ]
    return "; ".join(str(limit) for limit in limits if limit)


def _caps(key: CapView) -> str:
    caps = [dollars(key["maxUsd"])] if key["maxUsd"] is not None else []
    caps += [f"{key['maxTokens']:,} tokens"] if key["maxTokens"] is not None else []
    period = "in total" if key["period"] == "total" else f"a {key['period']}"
    return f"{' and '.join(caps)} {period}" if caps else "no cap"
