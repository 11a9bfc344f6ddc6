"""Hands a task over, with the repository's changes and any attachments."""

import secrets
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec.structs import replace

from waystation import control
from waystation.delegation.progress import Progress, Watcher
from waystation.errors import Refusal
from waystation.federation.branches import attachments
from waystation.federation.branches.patch import only_pointers
from waystation.federation.branches.repository import Repository
from waystation.federation.protocol.files import Bundle, Files, parts_of
from waystation.operations.delegation import FindBase, Submit, Upload
from waystation.operations.federation.messages import Deadline
from waystation.operations.federation.shared import Address, Caps
from waystation.operations.operation import Parameters, about
from waystation.operations.tasks import Reply, Wait

MOST_PAGES = 12  # of history: about 100,000 commits
_POINTERS = "a submodule or a Git LFS file travels only as a pointer. Use --attach for what the worker needs."


class Handover(Parameters, kw_only=True):
    peer: Address = ""
    task: Annotated[str, about("What to do, in words.")] = ""
    worker: Annotated[str | None, about("The peer's worker, if it offers several.")] = None
    base: Annotated[
        str | None, about("Send the changes since this commit. Default: the newest that both have.")
    ] = None
    attach: Annotated[tuple[str, ...], about("A file or folder to send too.")] = ()
    continues: Annotated[str | None, about("Follow up this task, or answer its question.")] = None
    no_repo: Annotated[bool, about("Send nothing of the git repository.")] = False
    budget: Caps | None = None
    ttl: Deadline = None


class HandedOver(NamedTuple):
    id: str
    unscanned: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def hand_over(asked: Handover, folder: Path, watch: Watcher) -> HandedOver:
    """`folder` is the caller's working directory. Raises HELD if the gates find anything."""
    _check(asked)
    if asked.continues and _answer_question(asked, asked.continues):
        return HandedOver(asked.continues)
    notes: list[str] = []
    repository = None if asked.no_repo or asked.continues else Repository.around(folder)
    if asked.base and not repository:
        raise Refusal("NO_REPOSITORY", "--base needs a git repository. Run this inside one.")
    attached = b""
    if asked.attach:
        paths = [folder / Path(path).expanduser() for path in asked.attach]
        attached, left_out = attachments.pack(paths, repository.root if repository else folder)
        notes += [f"{name} was left out, since it is no plain file." for name in left_out]

    files = Files(continues=asked.continues)
    if repository and (found := _find_base(asked, repository)):
        watch(Progress("Reading the changes"))
        (base, head), tree = found, repository.snapshot()
        patch = repository.patch(base, tree)
        files = Files(base=base, head=head, patch=_upload(asked.peer, patch, watch), tree=tree)
        for path in sorted({*only_pointers(patch), *repository.edited_submodules()}):
            notes.append(f"Your changes in {path} were not sent, since {_POINTERS}")
            watch(Progress(notes[-1]))
    elif repository:
        notes.append(
            f"The repository was not sent, since {asked.peer} has no worker with a directory for it."
        )
    elif attached or asked.continues:
        control.run(FindBase(asked.peer, asked.worker))  # an older peer would run the task without them
    files = replace(files, attachments=_upload(asked.peer, attached, watch))

    watch(Progress("Checking what is sent"))
    submit = Submit(
        asked.peer,
        asked.task,
        asked.worker,
        None if files == Files() else files,
        ttl=asked.ttl,
        budget=asked.budget,
    )
    sent = control.run(submit)
    if sent["id"] is None and repository and files.base:
        sent = control.run(replace(submit, in_base=repository.already_in(files.base, sent["lookUp"])))
    assert sent["id"]
    if sent["changes"]:
        notes.append(f"In the task's words, the gates altered: {', '.join(sent['changes'])}.")
    if sent["warning"]:
        watch(Progress(sent["warning"]))
        notes.append(sent["warning"])
    return HandedOver(sent["id"], tuple(sent["unscanned"]), tuple(notes))


def _check(asked: Handover) -> None:
    if not asked.peer or not asked.task.strip():
        raise Refusal("INVALID_ARGUMENT", "Give the peer, and say what the task is.")
    if asked.base and (asked.continues or asked.no_repo):
        raise Refusal("INVALID_ARGUMENT", "--base goes with neither --continue nor --no-repo. Leave one out.")
    Submit(asked.peer, asked.task, budget=asked.budget).parsed_budget()  # before any upload


def _answer_question(asked: Handover, id: str) -> bool:
    task = control.run(Wait(id, 0))
    if task["direction"] != "out" or not (task["state"] == "input-required" or task["held"]):
        return False
    if asked.attach or asked.budget or asked.peer.partition("/")[0] not in (task["peer"], task["nodeId"]):
        raise Refusal(
            "INVALID_ARGUMENT", f"That task waits for an answer to {task['peer']}, which can only be words."
        )
    control.run(Reply(id, asked.task))
    return True


def _find_base(asked: Handover, repository: Repository) -> tuple[str, str] | None:
    """The base and the head. None if the worker takes no repository."""
    head = repository.commit("HEAD")
    named = repository.commit(asked.base) if asked.base else None
    if asked.base and not named:
        raise Refusal("UNKNOWN_REF", f"This repository has no commit {asked.base!r}. Check the name.")
    if head is None:
        raise Refusal(
            "NO_COMMON_BASE", "This repository has no commit yet. Use --no-repo, and --attach the files."
        )
    pages = iter([[named]]) if named else repository.history(head)
    for _, commits in zip(range(MOST_PAGES), pages, strict=False):
        found = control.run(FindBase(asked.peer, asked.worker, tuple(commits)))
        if found["commit"] in commits and found["commit"]:
            return found["commit"], head
        if not found["repository"] and not named:
            return None
    if named:
        raise Refusal(
            "NO_COMMON_BASE",
            f"{asked.peer}'s worker lacks {asked.base}. Leave --base out, or ask its operator to fetch.",
        )
    raise Refusal(
        "NO_COMMON_BASE",
        f"{asked.peer}'s worker has no commit of this branch. Check that it is the same project, and in a "
        "shallow clone run `git fetch --unshallow`. Or use --no-repo, and --attach the files.",
    )


def _upload(peer: str, data: bytes, watch: Watcher) -> Bundle | None:
    if not data:
        return None
    bundle, done = Bundle(secrets.token_hex(16), len(data)), 0
    for part in parts_of(bundle, data):
        done += control.run(Upload(peer, part))["stored"]
        watch(Progress("Storing", done, len(data)))
    return bundle
