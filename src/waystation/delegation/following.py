"""Waits for a delegated task, and makes a branch of what comes back."""

import base64
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from waystation import control
from waystation.delegation.progress import Progress, Watcher
from waystation.delegation.sending import HandedOver
from waystation.errors import Refusal
from waystation.federation.branches import attachments
from waystation.federation.branches.repository import Commit, Repository
from waystation.federation.protocol.files import Files
from waystation.operations.delegation import CheckView, Content, DelegationView, Download, Follow, StepView
from waystation.operations.tasks import SpendView

# Short, since a result skips the inbox while anyone waits for it, and the caller may have given up.
WAIT_STEP = 0.5
LONGEST_SUBJECT = 72


class Outcome(TypedDict):
    id: str
    peer: str
    state: str
    result: Any
    branch: str | None
    spent: SpendView
    failure: dict[str, str] | None
    checks: Sequence[CheckView]
    patch: str | None  # in place of a branch, outside a repository
    unscanned: Sequence[str]  # files that the gates could not read, in either direction
    notes: Sequence[str]
    merge: str | None  # the command that takes the branch in


def follow(task: HandedOver, folder: Path, watch: Watcher, timeout: float = math.inf) -> Outcome:
    """Returns when the task has ended or asks a question, or as it stands once the time is up."""
    deadline = time.monotonic() + timeout
    while True:
        left = max(deadline - time.monotonic(), 0)
        view = control.run(Follow(task.id, min(left, WAIT_STEP)))
        if left <= WAIT_STEP or view["held"] or view["state"] not in ("submitted", "working"):
            break
        watch(_progress(view))
    branch, merge = _make_branch(view, folder) or (None, None)
    altered = [f"In the result, the gates altered: {', '.join(view['changes'])}."] if view["changes"] else []
    saving = (
        f"Files came back. Save them with: waystation delegate --resume {view['messageId']} --save FOLDER"
    )
    artifacts = [saving] if view["steps"][-1]["returned"].get("attachments") else []
    return {
        "id": view["messageId"],
        "peer": view["peer"],
        "state": view["state"],
        "result": view["result"],
        "branch": branch,
        "spent": view["spent"],
        "failure": view["failure"],
        "checks": view["checks"],
        "patch": view["patch"],
        "unscanned": list(dict.fromkeys([*task.unscanned, *view["unscanned"]])),
        "notes": [*task.notes, *altered, *artifacts],
        "merge": merge,
    }


def save_files(id: str, folder: Path) -> list[str]:
    """Write a task's attachments and patches into a folder, and return their paths there."""
    step = control.run(Follow(id))["steps"][-1]
    bundles = (_download(step, "attachments"), _download(step, "artifacts"))
    files = [file for bundle in bundles if bundle for file in attachments.unpack(bundle)]
    patches: tuple[Content, ...] = ("sent", "returned")
    for content in patches:
        if patch := _download(step, content):
            files.append(attachments.Attachment(f"{content}.patch", False, memoryview(patch)))
    return [attachments.place(file, folder) for file in files]


def _progress(view: DelegationView) -> Progress:
    if view["unsent"]:
        return Progress(f"Sending to {view['peer']}", view["size"] - view["unsent"], view["size"])
    if view["state"] == "submitted":
        return Progress(f"Waiting for {view['peer']}")
    said, spent = view["progress"], view["spent"]
    doing = " ".join(said.split())[:200] if isinstance(said, str) else "Working"
    return Progress(
        f"{doing} ({spent['tokens']:,} tokens" + (f", ${spent['usd']:.4f})" if spent["usd"] else ")")
    )


def _make_branch(view: DelegationView, folder: Path) -> tuple[str, str] | None:
    """Its name, and the command that merges it."""
    steps, first = view["steps"], msgspec.convert(view["steps"][0]["files"], Files)
    changed = [step for step in steps if step["returned"].get("patch")]
    is_ours = view["direction"] == "out" and view["state"] not in ("submitted", "working")
    if not (changed and is_ours and first.base and first.head):
        return None
    name = f"waystation/{changed[-1]['id'][:12]}"
    try:
        if first.continues:
            raise Refusal("CANNOT_CONTINUE", "The tasks that it follows up are no longer kept.")
        if not (repository := Repository.around(folder)):
            raise Refusal("NO_REPOSITORY", "The branch belongs in the task's repository. Run this there.")
        own = Commit(
            _download(steps[0], "sent"), first.tree, "Waystation", "Uncommitted work", steps[0]["created"]
        )
        tip, uncommitted = repository.build(
            first.base, first.head, own, [_commit(view, step) for step in changed]
        )
        repository.create_branch(name, tip)
    except Refusal as refusal:
        id = view["messageId"]
        kept = (
            f"The result is kept: `waystation delegate --resume {id}` tries again, and with "
            "`--save FOLDER` it writes the patch out."
        )
        details = {"id": id, "result": view["result"], "spent": view["spent"]}
        raise Refusal(refusal.code, f"{refusal.message} {kept}", details) from refusal
    return name, repository.merge_command(name, uncommitted)


def _commit(view: DelegationView, step: StepView) -> Commit:
    subject = " ".join(step["summary"].split())[:LONGEST_SUBJECT]
    message = f"{subject}\n\nDone by {view['peer']} as task {step['id']}.\n"
    return Commit(
        _download(step, "returned"), step["returned"].get("tree"), view["peer"], message, step["created"]
    )


def _download(step: StepView, content: Content) -> bytes:
    files = msgspec.convert(
        step["returned"] if content in ("returned", "artifacts") else step["files"], Files
    )
    bundle = files.attachments if content in ("attachments", "artifacts") else files.patch
    parts = (control.run(Download(step["id"], content, n)) for n in range(bundle.parts if bundle else 0))
    return b"".join(base64.b64decode(part["data"]) for part in parts)
