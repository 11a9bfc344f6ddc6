"""`waystation explain`."""

import json
import os
import re
from pathlib import Path

import click

from waystation.cli.output import json_option, print_json, say
from waystation.cli.router.usage import logs
from waystation.control import require_own_gateway
from waystation.errors import Refusal
from waystation.launch.gateway import own_daemon
from waystation.operations.router import ExplainRequest

_PATH = re.compile(r"^(-$|[.~]*[/\\]|\w:[/\\])|\.(json|jsonl|txt)$")
_REQUEST_ID = re.compile(r"#?[0-9a-f]{20,32}")

_LARGEST_BODY = 64 << 20  # as at the daemon, whose module is slow to import


@click.command()
@click.argument("subject", metavar="MODEL|REQUEST_ID|FILE")
@click.option("--dialect", type=click.Choice(["messages", "responses", "chat"]), help="Guessed unless given.")
@click.option("--header", "-H", "headers", multiple=True, metavar="NAME:VALUE", help="A header, for rules.")
@json_option
def explain(subject: str, dialect: str | None, headers: tuple[str, ...], as_json: bool) -> None:
    """Show where a model's name leads and why, or what happened to a request in `waystation logs`.

    Given a FILE with a request's body, or - for standard input, it also shows the exact body that the
    provider would get. Nothing is sent.
    """
    require_own_gateway("explain its routes")
    is_file = bool(_PATH.search(subject)) or os.path.isfile(subject)  # noqa: PTH113 (it never raises)
    if not is_file and _REQUEST_ID.fullmatch(subject):
        logs.main([subject.removeprefix("#"), *["--json"] * as_json], standalone_mode=False)
        return
    body = _read(subject) if is_file else _greeting(subject, dialect)
    pairs = {name.strip(): value.strip() for name, _, value in (header.partition(":") for header in headers)}
    answer = own_daemon().run(
        ExplainRequest.parse({"body": body, "dialect": dialect, "headers": pairs, "project": str(Path.cwd())})
    )
    if as_json:
        print_json(answer)
        return
    asked = answer["askedModel"]
    if is_file:
        say(f"Request    {answer['dialect']}, {asked}, about {answer['estimatedTokens']} tokens")
    else:
        say(f"Model      {asked}, in a short request with no tools")
    say(f"Goes to    {answer['provider']}/{answer['model']} at {answer['url']}")
    say(f"Because    {answer['reason']}")
    cooldowns = [
        f"{c['model']}, key {c['key']}: {c['cause']}, {c['seconds']:,} s left"
        for c in answer.get("cooldowns", ())
    ]
    lists = {
        "Then": answer["fallbacks"],
        "Cooldown": cooldowns,
        "Masked": answer["masked"],
        "Changed": answer["notes"],
    }
    for heading, items in lists.items():
        if items:
            say(f"{heading:<11}{'; '.join(items)}")
    if is_file:
        say("\n" + json.dumps(answer["body"], indent=2, ensure_ascii=False))


def _read(name: str) -> object:
    try:
        with click.open_file(name, "rb") as file:
            data = file.read(_LARGEST_BODY + 1)
        if len(data) > _LARGEST_BODY:
            raise Refusal(
                "INVALID_REQUEST", f"{name} is over 64 MB, which no request can be. Check the path."
            )
        return json.loads(data)
    except OSError as error:
        raise Refusal(
            "INVALID_ARGUMENT", f"{name} cannot be read ({error.strerror}). Check the path."
        ) from error
    except (ValueError, RecursionError) as error:
        raise Refusal("INVALID_REQUEST", f"{name} must hold a request's JSON body ({error}).") from error


def _greeting(model: str, dialect: str | None) -> object:
    history = "input" if dialect == "responses" else "messages"
    limit = {"max_tokens": 1024} if dialect == "messages" else {}
    return {"model": model, history: [{"role": "user", "content": "Hello"}], **limit}
