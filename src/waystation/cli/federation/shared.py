"""What the federation's commands have in common: payloads, budgets and the next step."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click
import msgspec

from waystation.cli.output import say
from waystation.errors import Refusal

Command = TypeVar("Command", bound=Callable[..., None])

# Read no further than this: the daemon refuses anything over 1 MiB.
_MOST_INPUT = 8 << 20

_BUDGET_OPTIONS = {
    "--max-hops": "How many hops it may travel, 0 to 64. Default 8.",
    "--max-tokens": "The most tokens for the whole chain.",
    "--max-usd": "The most dollars for the whole chain.",
    "--hop-count": "When forwarding: the hops that it has travelled.",
    "--spent-tokens": "When forwarding: the tokens that earlier legs used.",
    "--spent-usd": "When forwarding: the dollars that earlier legs used.",
}


def budget_options(command: Command) -> Command:
    """They stay text, so that the daemon alone judges them."""
    for name, help in reversed(_BUDGET_OPTIONS.items()):
        command = click.option(name, metavar="N", help=help)(command)
    return command


def budget_parameters(options: dict[str, str | None]) -> dict[str, Any]:
    return {
        "maxHops": options["max_hops"],
        "hopCount": options["hop_count"],
        "budget": {"maxTokens": options["max_tokens"], "maxUsd": options["max_usd"]},
        "spent": {"tokens": options["spent_tokens"], "usd": options["spent_usd"]},
    }


def read_payload(argument: str) -> Any:
    """JSON, or else plain text. `-` reads either from standard input."""
    try:
        if argument == "-":
            data = sys.stdin.buffer.read(_MOST_INPUT)
            if len(data) == _MOST_INPUT:
                raise Refusal("MESSAGE_TOO_LARGE", "A message is at most 1 MiB. Send it in parts.")
            argument = data.decode("utf-8-sig")
        value = msgspec.json.decode(argument.encode())
    except UnicodeError as error:
        raise Refusal("INVALID_ARGUMENT", "The payload is not UTF-8 text. Save it as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        if argument.lstrip().startswith("{"):
            raise Refusal(
                "INVALID_ARGUMENT", f"The payload is not valid JSON ({error}). Check its quoting."
            ) from error
        return argument
    # 3.10 is a version and 12e34 a commit: as numbers they would arrive changed.
    return argument if isinstance(value, float) and str(value) != argument.strip() else value


def brief(payload: Any, width: int = 80) -> str:
    text = payload if isinstance(payload, str) else msgspec.json.encode(payload).decode()
    return text if len(text) <= width else text[: width - 1] + "…"


def next_step(purpose: str, command: str) -> None:
    say(f"\n{purpose}:\n  waystation federation {command}")
