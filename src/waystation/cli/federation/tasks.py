"""How tasks are printed, and `waystation federation tasks`."""

import json
import math
import sys
import time
from collections.abc import Iterator, Mapping
from typing import Any

import click

from waystation import control
from waystation.cli.derived import parameters
from waystation.cli.federation.shared import address, task_is
from waystation.cli.output import json_option, print_json, print_table, say
from waystation.errors import Refusal
from waystation.operations.tasks import ListTasks, SpendView, TaskView, Wait

_NEXT_STEP = {
    "submitted": "Follow it with: waystation federation tasks {id} --wait",
    "working": "Follow it with: waystation federation tasks {id} --wait",
    "input-required": "Answer with: waystation federation reply {id} ANSWER",
}


@click.command()
@click.argument("message_id", required=False)
@click.option("--wait", is_flag=True, help="Wait until that task ends or asks a question.")
@click.option("--patch", is_flag=True, help="Print only that task's patch, for `git apply`.")
@click.option(
    "--altered", is_flag=True, help="With --patch: print it even if the gates replaced values in it."
)
@parameters(ListTasks)
@json_option
def tasks(
    listing: ListTasks, message_id: str | None, wait: bool, patch: bool, altered: bool, as_json: bool
) -> None:
    """List tasks with their subtasks and spend, or show one."""
    if message_id:
        task = wait_for(message_id, None if wait else 0)
        print_json(task) if as_json else _print_patch(task, altered) if patch else print_task(task)
        return exit_if_failed(task) if wait else None
    if wait or patch:
        raise click.UsageError("--wait and --patch need a task's MESSAGE_ID.")
    found = control.run(listing)
    if as_json:
        return print_json(found)
    if not found:
        return say("No tasks yet. Send one with `waystation federation send PEER task-assignment PAYLOAD`.")
    headings = ["TASK", "PEER", "STATE", "TOKENS", "USD", "ASKED"]
    return print_table(headings, (row for task in found for row in _rows(task, 0)))


def wait_for(id: str, timeout: float | None) -> TaskView:
    """A team's gateway ends each wait early, so this asks again until there is news."""
    if not control.team_node():
        return control.run(Wait(id, timeout))
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    task = first = control.run(Wait(id, min(timeout or 0, 0)))
    while task["state"] in ("submitted", "working") and (left := deadline - time.monotonic()) > 0:
        task = control.run(Wait(id, min(left, 60)))
        if task["held"] and not first["held"]:
            break
    return task


def exit_if_failed(task: TaskView) -> None:
    if task["held"] or task["state"] in ("failed", "rejected", "canceled"):
        sys.exit(1)


def print_task(task: TaskView) -> None:
    id = task["messageId"]
    if (text := task["result"] if task["progress"] is None else task["progress"]) is not None:
        say(text if isinstance(text, str) else json.dumps(text, ensure_ascii=False, indent=2))
    partly = ", and a model that has no price" if task["unpriced"] and task["spent"]["usd"] else ""
    say(f"{task_is(_state(task))}. Spent: {_amount(task['spent'])}{partly}.")
    if any(task["unsettled"].values()):
        say(f"Subtasks that did not report may have spent up to {_amount(task['unsettled'])} more.")
    if failure := task["failure"]:
        say(f"{failure['code']}: {failure['message']}")
    if task["changes"]:
        say(_altered(task))
    if task["patch"]:
        say(f"It has a patch. Read it with: waystation federation tasks {id} --patch")
    if task["direction"] == "out" and task["state"] in _NEXT_STEP:
        say(_NEXT_STEP[task["state"]].format(id=id))


def _print_patch(task: TaskView, even_altered: bool) -> None:
    if task["patch"] is None:
        raise Refusal("NO_PATCH", f"{task_is(task['state'])}, and has no patch.")
    if task["patchAltered"] and not even_altered:
        raise Refusal(
            "PATCH_ALTERED",
            f"{_altered(task)} Applying the patch would put their placeholders in your files. "
            "Add --altered to print it even so.",
        )
    if sys.stdout.isatty():
        say(task["patch"])
    else:
        click.echo(task["patch"].encode(), nl=False)  # byte for byte, carriage returns included


def _altered(task: TaskView) -> str:
    return f"The gates altered these types of value: {', '.join(task['changes'])}."


def _amount(spend: SpendView) -> str:
    cost = "price unknown" if spend["usd"] is None else f"${spend['usd']:.4f}"
    return f"{spend['tokens']:,} tokens, {cost}"


def _state(task: Mapping[str, Any]) -> str:
    return "held" if task.get("held") else str(task["state"])


def _rows(task: Mapping[str, Any], depth: int) -> Iterator[list[object]]:
    peer = (
        task.get("peer")
        and f"{'to' if task['direction'] == 'out' else 'from'} {address(task['peer'], task['peerMember'])}"
    )
    if member := task.get("member"):
        peer = f"{member}: {peer}"
    yield [
        ">" * depth + task.get("messageId", ""),
        peer,
        _state(task),
        f"{task['spent']['tokens']:,}",
        "unknown" if task["spent"]["usd"] is None else f"{task['spent']['usd']:.4f}",
        task.get("summary", "")[:50],
    ]
    for subtask in task["subtasks"]:
        yield from _rows(subtask, depth + 1)
