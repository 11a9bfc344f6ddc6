"""What the federation's commands have in common: payloads, budgets and the next step."""

import sys
from typing import Any

import msgspec

from waystation import control
from waystation.cli.derived import Tweak
from waystation.cli.output import say
from waystation.errors import Refusal

# Read no further than this: the daemon refuses anything over 1 MiB.
_MOST_INPUT = 8 << 20

# A budget's numbers stay text, so that the daemon alone judges them.
BUDGET: dict[str, Tweak] = {
    **{name: {"metavar": "N"} for name in ("max_hops", "hop_count", "max_tokens", "max_usd")},
    "tokens": {"metavar": "N", "flags": ["--spent-tokens"]},
    "usd": {"metavar": "N", "flags": ["--spent-usd"]},
}
SECONDS = {"metavar": "SECONDS"}
ID = {"metavar": "ID"}
PAYLOAD = {"callback": lambda _, __, argument: read_payload(argument)}

_STATE_WORDS = {
    "failed": "failed",
    "rejected": "was rejected",
    "canceled": "was canceled",
    "input-required": "needs an answer",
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


def address(node: str, member: str | None) -> str:
    return f"{node}/{member}" if member else node


def task_is(state: str) -> str:
    """The start of a sentence that gives a task's state."""
    return f"The task {_STATE_WORDS.get(state, f'is {state}')}"


def say_if_private() -> None:
    if notice := control.private_node_notice():
        say(notice, err=True)


def next_step(purpose: str, command: str) -> None:
    say(f"\n{purpose}:\n  waystation federation {command}")
