"""`waystation consent` and `waystation erase`."""

import click
from msgspec.structs import replace

from waystation import control
from waystation.cli.derived import command, listing_group, parameters
from waystation.cli.output import json_option, local_time, options, print_json, print_table, say
from waystation.operations.records import privacy
from waystation.operations.records.privacy import ConsentView, ErasureReport, ProcessingRecord, SetConsent

_party = options(
    parameters(SetConsent, "kind", "name", granted=None, purposes={"flags": ["--purpose"]}), json_option
)


@command(privacy.ListConsents)
def consents(held: list[ConsentView], _: object) -> None:
    if not held:
        return say("No consent is recorded. Record one with `waystation consent grant provider NAME`.")
    rows = ((one["kind"], one["name"], one["purpose"], local_time(one["granted"])) for one in held)
    return print_table(["KIND", "NAME", "PURPOSE", "SINCE"], rows)


@click.command()
@_party
def grant(asked: SetConsent, as_json: bool) -> None:
    """Allow data to go to a provider or a peer."""
    _change(asked, as_json)


@click.command()
@_party
def revoke(asked: SetConsent, as_json: bool) -> None:
    """Withdraw a consent. It takes effect with the next request."""
    _change(replace(asked, granted=False), as_json)


@command(privacy.ListProcessing)
def records(found: list[ProcessingRecord], _: object) -> None:
    if not found:
        return say("Nothing has been sent to anyone yet.")
    fields = ("kind", "name", "data", "times", "first", "last")
    rows = ([*map(one.get, fields), ", ".join(one["consent"]) or None] for one in found)
    return print_table([*map(str.upper, fields), "CONSENT"], rows)


consent = listing_group(
    "consent",
    "Record which providers and peers may be sent data under GDPR. By itself, list the consents.",
    consents,
    grant,
    revoke,
    records,
)


@command(privacy.Erase, "subject", confirmed={"flags": ["--yes"]})
def erase(found: ErasureReport, _: object) -> None:
    if rows := [(place, count) for place, count in found["counts"].items() if count]:
        print_table(["PLACE", "RECORDS"], rows)
        say(
            "These are erased."
            if found["erased"]
            else "Nothing is erased yet. Add --yes to erase these for good."
        )
    else:
        say("There is nothing to erase.")
    if found["note"]:
        say(f"{found['note']} Events kept: {found['retained']:,}.")
    if found["unopened"]:
        say(
            f"Tasks' files that hold an archive which could not be searched: {found['unopened']:,}. "
            "They are deleted after 30 days, or now if you erase the name of their peer."
        )
    for id in found["sharedVaultIds"]:
        say(f"Other records use the vaulted value {id} too. To delete it: `waystation vault delete {id}`.")


def _change(asked: SetConsent, as_json: bool) -> None:
    change = control.run(asked)
    if as_json:
        print_json(change)
        return
    may = "may" if change["granted"] else "may no longer"
    say(f"The {change['kind']} {change['name']} {may} be sent data for: {', '.join(change['purposes'])}.")
    if not change["enforced"]:
        say("Consent is enforced only under GDPR. Turn it on with `compliance: gdpr`.")
