"""`waystation add`."""

import asyncio
import os
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import click

from waystation import control
from waystation.catalog.lookup import vendors
from waystation.cli.onboarding import prompts
from waystation.cli.output import json_option, report
from waystation.client_setup import KEY_PREFIX
from waystation.config.load import load
from waystation.errors import Refusal
from waystation.onboarding.addresses import Destination, destination
from waystation.operations.operation import Result
from waystation.operations.settings.providers import (
    AddedView,
    AddProvider,
    AnswerView,
    OnProvider,
    TryProvider,
    list_vendors,
)


@click.command()
@click.argument("target", metavar="[VENDOR or URL]", required=False)
@click.option("--name", help="The provider's name in the settings. Default: the vendor's, or the host's.")
@click.option("--endpoint", help="Try only this region or plan of the vendor's, such as china-plan.")
@click.option("--model", help="The model to use. Default: the vendor's usual one, or one that it lists.")
@click.option("--default", "make_default", is_flag=True, help="Make it the default, even if there is one.")
@click.option(
    "--yes", "-y", is_flag=True, help="Ask only for the key, and prefer a plan to paying per token."
)
@json_option
@click.pass_context
def add(context: click.Context, /, target: str | None, as_json: bool, **options: Any) -> None:
    """Set a provider up: find the address that accepts your key, test the key, and save it.

    The key comes from a hidden prompt, standard input, or the vendor's usual variable. It is kept in an
    owner-only file, and not in config.yaml. The test is a real request for 16 tokens.
    """
    added = set_up(target, **options)
    billed = ", on your plan" if added["plan"] else ", paid per token" if _has_plans(added) else ""
    usage = "" if added["default"] == added["model"] else f" --model {added['model']}"
    report(
        added,
        as_json,
        f"Added {added['name']} to {added['config']}: {added['url']} over {added['protocol']}{billed}.",
        *(f"Warning: {warning}" for warning in added["warnings"]),
        f"The default model is {added['default']}. Next: waystation claude{usage}",
    )
    if prompts.in_terminal() and not options["yes"] and not as_json:
        _offer_probe(context, added["model"])


def offer_instead(refusal: Refusal) -> bool:
    """For a launcher that found no provider. Whether one has been added since."""
    if refusal.code != "NO_PROVIDER" or not prompts.in_terminal() or control.team_gateway():
        return False
    prompts.tell("No provider is set up yet. To take over another tool's, run `waystation import`.")
    if not click.confirm("Add one now?", True, err=True):
        return False
    added = set_up(None)
    prompts.tell(f"Added {added['name']} to {added['config']}.", *added["warnings"])
    return True


def set_up(
    target: str | None,
    name: str | None = None,
    endpoint: str | None = None,
    model: str | None = None,
    make_default: bool = False,
    yes: bool = False,
) -> AddedView:
    prompts.settings_in_use()  # which may refuse, and should before any question
    asks = prompts.in_terminal() and not yes
    with prompts.unchanged_if_cancelled():
        target = target or _pick_vendor()
        wanted = destination(target, endpoint)
        given = {"target": target, "key": _key(wanted, asks), "name": name}
        _ask_before_sending(wanted, yes)
        tried = _run(TryProvider.parse(given | {"endpoint": endpoint, "model": model}))
        answer = _choose(tried["answers"], asks)
        if asks and not model:
            model = _pick_model(answer, given["key"])
        elif answer["models"]:
            more = len(answer["models"]) - 12
            prompts.tell(f"It lists {', '.join(answer['models'][:12])}{f' and {more} more' * (more > 0)}.")
        if tried["replaces"]:
            question = f"Replace the address and key of {tried['name']}? (--name keeps both.)"
            prompts.confirm(question, yes, default=False)
        if asks and tried["default"] and not make_default:
            make_default = click.confirm(f"Make it the default, in place of {tried['default']}?", err=True)
    chosen = {"endpoint": answer["endpoint"], "model": model or answer["model"], "makeDefault": make_default}
    added = _run(AddProvider.parse(given | chosen | {"replace": tried["replaces"]}))
    added["warnings"] += prompts.await_daemon()
    return added


def _run(operation: OnProvider[Result]) -> Result:
    """Here, with this terminal's proxy, unless the settings name variables that only the daemon has."""
    path, environ = prompts.settings_in_use()
    try:
        load(path, environ)
    except Refusal as refusal:
        if "is not set" in refusal.message and control.running():
            return control.ensure_daemon().run(operation)
    return asyncio.run(operation.run(path, environ))


def _pick_vendor() -> str:
    names = [vendor["name"] for vendor in list_vendors()]
    if not prompts.in_terminal():
        message = f"Name a vendor or a URL, as in `waystation add kimi`. The vendors are: {', '.join(names)}."
        raise Refusal("INVALID_ARGUMENT", message)
    return prompts.pick("A vendor, or a URL", names, None)


def _pick_model(answer: AnswerView, key: str | None) -> str:
    """A hidden prompt shows nothing, so people paste their key twice. It must not become a model's name."""
    while True:
        model = prompts.pick("Model", answer["models"], answer["model"])
        if model != (key or "").strip() or model in answer["models"]:
            return model
        prompts.tell("That is your key, which is already entered. Name a model.")


def _key(wanted: Destination, asks: bool) -> str:
    is_piped = not (sys.stdin and sys.stdin.isatty())
    if sys.stdin and is_piped and (piped := sys.stdin.buffer.read(1 << 16).strip()):
        return piped.decode("utf-8-sig", "replace")
    variable = _variable_with_key(wanted)
    if variable and (not asks or click.confirm(f"Use the key in {variable}?", True, err=True)):
        prompts.tell(f"Using the key in {variable}.")
        return os.environ[variable]
    if is_piped:
        return ""
    question = "Key (hidden)" if wanted.needs_key else "Key (hidden; Enter for none)"
    empty = None if wanted.needs_key else ""
    return str(click.prompt(question, empty, hide_input=True, show_default=False, err=True))


def _variable_with_key(wanted: Destination) -> str | None:
    """A key beside a variable such as OPENAI_BASE_URL belongs to that address, and to no other."""
    host, names = urlsplit(wanted.addresses[0][0].url).netloc, list(wanted.variables)
    for name, vendor in vendors().items():
        if not vendor.local and (url := os.environ.get(vendor.url_variable or "")):
            own = next(iter(vendor.endpoints.values())).variables
            if f"//{host}/" in f"{url.lower()}/":
                names += [*vendor.relay_variables, *own]
            elif name == wanted.vendor:
                names = []
    values = {name: os.environ.get(name, "").strip() for name in names}
    return next((name for name, value in values.items() if value and not value.startswith(KEY_PREFIX)), None)


def _ask_before_sending(wanted: Destination, yes: bool) -> None:
    addresses = [each[0] for each in wanted.addresses if each[0].endpoint]
    if len(addresses) > 1 and wanted.needs_key:
        prompts.tell(f"A key for {wanted.vendor} works in one region or plan. Its addresses are:")
        prompts.tell(*(f"  {address.endpoint:20}{address.url}" for address in addresses))
        prompts.confirm("Send the key to these, to find the one that takes it? (--endpoint names one.)", yes)


def _choose(answers: list[AnswerView], asks: bool) -> AnswerView:
    best = next(answer for answer in answers if answer["recommended"])
    prompts.tell(*("  " + ": ".join(filter(None, (a["endpoint"], a["message"]))) for a in answers))
    usable = {
        f"{answer['endpoint']} ({'plan' if answer['plan'] else 'paid per token'})": answer
        for answer in answers
        if answer["takesKey"]
    }
    label = next(label for label, answer in usable.items() if answer is best)
    if len(usable) > 1 and not asks:
        prompts.tell(f"Choosing {label}. For another, add --endpoint NAME.")
    by_text = usable | {answer["endpoint"] or "": answer for answer in usable.values()}
    while len(usable) > 1 and asks:
        if (typed := prompts.pick("Which one", list(usable), label)) in by_text:
            return by_text[typed]
    return best


def _has_plans(added: AddedView) -> bool:
    listed = [vendor["endpoints"] for vendor in list_vendors()]
    own = (each for each in listed if added["endpoint"] and any(e["url"] == added["url"] for e in each))
    return any(endpoint["plan"] for endpoints in own for endpoint in endpoints)


def _offer_probe(context: click.Context, model: str) -> None:
    from waystation.cli.router.probe import probe

    prompts.tell("", "It is saved. `waystation probe` can now test what an agent needs of the model.")
    with suppress(click.exceptions.Exit):  # it states its cost and asks first, and reports a failed check
        try:
            context.invoke(probe, models=(model,), yes=False, as_json=False)
        except Refusal as refusal:
            if refusal.code != "NOT_CONFIRMED":
                prompts.tell(f"`waystation probe` could not run. {refusal.message}")
