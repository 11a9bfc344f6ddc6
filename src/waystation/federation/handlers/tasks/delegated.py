"""What files and follow-ups add to a task: at its sender, on its arrival, and for the worker's run."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from waystation.errors import Refusal
from waystation.federation.branches.attachments import unpack
from waystation.federation.branches.checkout import Patch, Step
from waystation.federation.delivery.inbox import Place
from waystation.federation.delivery.screening import Screening
from waystation.federation.handlers.files.bundles import Bundles
from waystation.federation.handlers.files.gate import FileGate, Scan, has_binary
from waystation.federation.handlers.tasks.records import TaskRecords
from waystation.federation.handlers.tasks.task import HELD_CODES, Task
from waystation.federation.peers.local import Local
from waystation.federation.peers.registry import Peer, Peers
from waystation.federation.protocol.files import MAX_BUNDLE_BYTES, Files
from waystation.federation.protocol.message import Message
from waystation.slices import in_slices
from waystation.store.db.database import Transaction
from waystation.store.ledger.disclosures import ATTACHMENT

MOST_FOLLOW_UPS = 50
_BAD_FILES = ("FILES_MISSING", "FILES_TOO_LARGE", "UNSAFE_FILES")

# Given lines, it returns the pieces of them that the base holds.
LookUp = Callable[[Sequence[str]], Awaitable[list[str]]]


class Cleared(NamedTuple):
    """Files on their way out, and what the gates said of them."""

    files: Files | None = None
    findings: tuple[Place, ...] = ()
    unscanned: Sequence[str] = ()


class Delegated:
    def __init__(
        self, local: Local, peers: Peers, screening: Screening, bundles: Bundles, records: TaskRecords
    ) -> None:
        self.bundles = bundles
        self._local = local
        self._peers = peers
        self._screening = screening
        self._records = records

    async def scan_patch(self, peer: Peer, files: Files, in_base: Sequence[str] = ()) -> Scan:
        patch = await self.bundles.load(peer.id, "out", files.patch)
        return await FileGate(self._screening, peer, "out").patch(patch, in_base)

    async def clear(self, peer: Peer, files: Files, patch: Scan, excused: bool) -> Cleared:
        """Adds the attachments to the patch's scan. `excused` says that the base held some findings."""
        bundle = await self.bundles.load(peer.id, "out", files.attachments)
        attached = await FileGate(self._screening, peer, "out").attachments(bundle)
        findings = patch.findings + attached.findings
        return Cleared(replace(files, repeats_base=excused), findings, patch.unscanned + attached.unscanned)

    async def keep(self, peer_id: str, change: Patch) -> Files:
        return Files(patch=await self.bundles.save(peer_id, change.data), tree=change.tree)

    async def edits(self, task: Task) -> Patch:
        """What the task's worker had changed when it asked its question."""
        edits = task.edits or Files()
        return Patch(await self.bundles.load(task.peer, "out", edits.patch), edits.tree)

    async def clear_result(self, peer_id: str, change: Patch, look_up: LookUp | None) -> Cleared:
        peer, files = self._peers.find(peer_id), await self.keep(peer_id, change)
        first = scan = await self.scan_patch(peer, files)
        if first.findings and look_up and (in_base := await look_up(first.lines)):
            scan = await self.scan_patch(peer, files, in_base)
        return await self.clear(peer, files, scan, bool(first.findings))

    async def unread(self, peer_id: str, files: Files) -> tuple[str, ...]:
        """`attachment`, if any outgoing file is not text. A report must not pass that off as clean."""
        patch = await self.bundles.load(peer_id, "out", files.patch)
        attached = await self.bundles.load(peer_id, "out", files.attachments)
        return (ATTACHMENT,) if await has_binary(patch, attached) else ()

    async def inspect(self, message: Message) -> tuple[Place, ...]:
        """The findings in an arriving message's files. Refuses those that are missing or unsafe."""
        if (files := message.files) is None:
            return ()
        peer = self._peers.find(message.sender)
        # Values in code are their owner's to disclose, unless this node may not hold them.
        values = not (message.sent_anyway or files.repeats_base) or self._local.guard.policy.hipaa
        gate = FileGate(self._screening, peer, "in", values)
        try:
            patch = await gate.patch(await self.bundles.load(peer.id, "in", files.patch))
            attached = await gate.attachments(await self.bundles.load(peer.id, "in", files.attachments))
        except Refusal as refusal:
            if message.type != "task-result" or refusal.code not in _BAD_FILES:
                raise
            return (Place("files", 0, refusal.code.lower()),)  # the rest of a result is still worth having
        return patch.findings + attached.findings

    async def releasing(self, message: Message) -> None:
        """A held result goes out after all, so its task can be followed up."""

        def note(tx: Transaction) -> None:
            if task := self._records.get(tx, message.reply_to or ""):
                task.returned, task.result_held = message.files, False
                self._records.save(tx, task)

        if message.type == "task-result":
            await self._local.store.db.run(note)

    async def earlier(self, peer: str, direction: str, files: Files | None) -> list[Task]:
        """The tasks that a follow-up goes on from, oldest first."""
        line: list[Task] = []
        while files and files.continues:
            try:
                task = await self._records.load(files.continues)
            except Refusal as refusal:
                raise (_unknown() if refusal.code == "UNKNOWN_TASK" else refusal) from None
            if (task.peer, task.direction) != (peer, direction):
                raise _unknown()
            if task.is_open or (task.report.failure and task.report.failure.code in HELD_CODES):
                raise _cannot_continue("has not ended, or its result is held. Wait for it")
            if len(line) == MOST_FOLLOW_UPS:
                raise _cannot_continue(f"is the last of {MOST_FOLLOW_UPS} follow-ups. Delegate anew")
            line.insert(0, task)
            files = task.files
        return line

    async def steps(self, line: Sequence[Task]) -> list[Step]:
        """What a worker's checkout is built from, for a task that was given here and those before it."""
        if any(task.result_held for task in line):
            raise _cannot_continue("has a result that was held. Ask the peer's operator to release it")
        size = sum(bundle.size for task in line if task.files for bundle in task.files.bundles)
        if size > 4 * MAX_BUNDLE_BYTES:
            raise _cannot_continue("has too many attachments behind it. Delegate anew")
        return [await self._step(task) for task in line]

    async def _step(self, task: Task) -> Step:
        files, returned, load = task.files or Files(), task.returned or Files(), self.bundles.load
        attachments = await load(task.peer, "in", files.attachments)
        changed = await load(task.peer, "out", returned.patch) or (task.report.patch or "").encode()
        return Step(
            Patch(await load(task.peer, "in", files.patch), files.tree),
            await in_slices(partial(unpack, attachments)) if attachments else (),
            Patch(changed, returned.tree),
            (await self.edits(task)).data,
        )


def _unknown() -> Refusal:
    return _cannot_continue("is not one that this peer did, or is no longer kept. Check its id")


def _cannot_continue(why: str) -> Refusal:
    return Refusal("CANNOT_CONTINUE", f"The task to continue {why}.")
