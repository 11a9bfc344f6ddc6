"""`waystation delegate`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from waystation import control
from waystation.cli.derived import parameters
from waystation.cli.federation.shared import BUDGET, ID, SECONDS, say_if_private, task_is
from waystation.cli.output import dollars, json_option, print_json, progress_bar, report, say
from waystation.delegation.following import Outcome, follow, save_files
from waystation.delegation.progress import Progress, Watcher
from waystation.delegation.sending import HandedOver, Handover, hand_over
from waystation.errors import Refusal
from waystation.operations.federation.messages import Release
from waystation.terminal import printable

_UNSCANNED = "These files are not text, so the gates could not scan them:"


@click.command()
@parameters(
    Handover,
    "peer",
    "task",
    worker={"metavar": "NAME"},
    base={"metavar": "REF"},
    attach={"metavar": "PATH"},
    continues={"flags": ["--continue"], **ID},
    ttl=SECONDS,
    **BUDGET,
)
@click.option("--resume", metavar="ID", help="Wait for a task that was sent before, and make its branch.")
@click.option("--send-anyway", metavar="ID", help="Send what the gates held, and wait for it.")
@click.option(
    "--save", type=Path, metavar="FOLDER", help="With --resume: only write its attachments and patches there."
)
@json_option
def delegate(
    asked: Handover, resume: str | None, send_anyway: str | None, save: Path | None, as_json: bool
) -> None:
    """Hand TASK to PEER with this repository's changes, wait, and get a branch back."""
    if sum(map(bool, (asked.task or asked.attach, resume, send_anyway))) != 1 or (save and not resume):
        raise click.UsageError("Give PEER and TASK, or else --resume ID or --send-anyway ID.")
    say_if_private()
    if save and resume:
        saved = [str(save / path) for path in save_files(resume, save)]
        return report({"saved": saved}, as_json, *saved or ["The task has no files."])
    with _shown() as watch:
        if send_anyway:
            task = HandedOver(_release(send_anyway))
        else:
            task = HandedOver(resume) if resume else _hand_over(asked, watch)
        try:
            outcome = follow(task, Path.cwd(), watch)
        except KeyboardInterrupt:
            say(f"\nThe task goes on. Wait again with: waystation delegate --resume {task.id}", err=True)
            say(f"Or stop it with: waystation federation cancel {task.id}", err=True)
            raise
    if as_json:
        print_json(outcome)
    else:
        _print(outcome)
    sys.exit(outcome["state"] not in ("completed", "input-required"))


def _release(id: str) -> str:
    released = control.run(Release(id))
    return released["sent"]["messageId"] if "sent" in released else id


def _hand_over(asked: Handover, watch: Watcher) -> HandedOver:
    try:
        return hand_over(asked, Path.cwd(), watch)
    except Refusal as refusal:
        if refusal.code != "HELD":
            raise
        held = refusal.details
        lines = [
            "Nothing was sent, since the gates found:",
            *(f"  {one['path']}:{one['line']}  {one['type']}" for one in held["findings"]),
            *([_UNSCANNED, *(f"  {name}" for name in held["unscanned"])] if held.get("unscanned") else []),
            f"Send it as it is with: waystation delegate --send-anyway {held['id']}",
            f"Or drop it with: waystation federation dismiss {held['id']}",
        ]
        raise Refusal("HELD", "\n".join(lines), held) from refusal


@contextmanager
def _shown() -> Iterator[Watcher]:
    """Progress on standard error: one live line in a terminal, and otherwise a line for each change."""
    if not sys.stderr.isatty():
        last = [""]

        def log(progress: Progress) -> None:
            tenths = f" ({progress.done * 10 // progress.total * 10}%)" if progress.total > 1 << 20 else ""
            if last[0] != (line := progress.text + tenths):
                last[0] = line
                say(line, err=True)

        yield log
        return

    with progress_bar("{desc}", desc="Asking the peer") as bar:

        def draw(progress: Progress) -> None:
            bar.total, bar.n = progress.total or None, progress.done
            bar.bar_format = "{desc} {bar:20} {percentage:.0f}%" if progress.total else "{desc}"
            bar.set_description_str(printable(progress.text))

        yield draw


def _print(outcome: Outcome) -> None:
    id, result, spent = outcome["id"], outcome["result"], outcome["spent"]
    if result:
        say(
            result.rstrip("\n")
            if isinstance(result, str)
            else json.dumps(result, ensure_ascii=False, indent=2)
        )
        say()
    for check in outcome["checks"]:
        say(f"Check {check['name']}: {check['state']}")
        if check["state"] != "passed":
            say("".join(f"    {line}\n" for line in check["output"].splitlines()))
    say(f"{task_is(outcome['state'])}. Spent: {spent['tokens']:,} tokens, {dollars(spent['usd'])}.")
    if failure := outcome["failure"]:
        say(f"{failure['code']}: {failure['message']}")
        if failure["code"] in ("HELD", "PII_BLOCKED", "THREAT_DETECTED"):
            say(f"Once it is released, get it with: waystation delegate --resume {id}")
    for note in outcome["notes"]:
        say(note)
    if outcome["unscanned"]:
        say("\n  ".join([_UNSCANNED, *outcome["unscanned"]]))
    if outcome["branch"]:
        say(f"The changes are on the branch {outcome['branch']}. Take them with: {outcome['merge']}")
    if outcome["patch"]:
        say(f"It has a patch. Read it with: waystation federation tasks {id} --patch")
    if outcome["state"] == "input-required":
        say(f"Answer with: waystation delegate {outcome['peer']} ANSWER --continue {id}")
    elif outcome["state"] == "completed" or outcome["branch"]:
        say(f"Follow up with: waystation delegate {outcome['peer']} TASK --continue {id}")
