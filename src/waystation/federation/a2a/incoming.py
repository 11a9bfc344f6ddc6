"""What one A2A client can ask of this node. Requests and replies are the protocol's JSON."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from waystation.errors import Refusal
from waystation.federation.a2a import extension
from waystation.federation.a2a.bridge import Bridge
from waystation.federation.a2a.card import ANY_SKILL
from waystation.federation.a2a.parts import (
    STATES,
    Content,
    Json,
    WorkerReply,
    file_part,
    part_of,
    read_parts,
    read_reply,
    reply_parts,
)
from waystation.federation.a2a.records import Record, Records
from waystation.federation.delivery.screening import Screening
from waystation.federation.handlers.tasks.service import Tasks
from waystation.federation.handlers.tasks.task import EXPIRED, Report, TaskFailure, read_report
from waystation.federation.peers.local import Local
from waystation.federation.peers.offers import PERSON
from waystation.federation.peers.trust import Level
from waystation.federation.protocol import envelope
from waystation.federation.protocol.files import Files
from waystation.federation.protocol.frames import Refused
from waystation.federation.protocol.identity import is_id
from waystation.federation.protocol.message import Message

CANCEL_SECONDS = 10.0
# Past a deadline, the node's own report of the end has this long to come first.
LATE_SECONDS = 60.0
PAGE, LARGEST_PAGE = 50, 100
LONGEST_ID = 256

_HELD = "The gates put it in quarantine. This node's operator can release it."
_WITHHELD = "The gates did not let the result's parts go. This node's operator can still read it."
_ADVICE = {
    "TRUST_TOO_LOW": "This node does not trust your token enough for that. Ask its operator.",
    "PEER_SUSPENDED": "This node takes no new work from you for now. Wait, or ask its operator.",
    "HOP_LIMIT_EXCEEDED": "The task may not travel another hop.",
    "BUDGET_EXCEEDED": "The budget is spent.",
}


class Incoming:
    def __init__(self, local: Local, tasks: Tasks, bridge: Bridge) -> None:
        self.peer = bridge.peer
        self._tasks = tasks
        self._bridge = bridge
        self._screening = Screening(local.guard)
        self._records = Records(local.store, self.peer.id, "in")

    async def send(self, request: Json) -> Json:
        settings = request.get("configuration", {})
        length, record = _history_length(settings), await self._accept(request)
        if not settings.get("returnImmediately") and not record.held:
            async with aclosing(self._versions(record)) as versions:
                async for record in versions:
                    if record.held:
                        break
        if record.direct and record.status_message:
            return {"message": record.status_message}
        return {"task": record.as_task(length)}

    async def stream(self, request: Json) -> AsyncGenerator[Json]:
        length = _history_length(request.get("configuration", {}))
        return self._events(await self._accept(request), length)

    async def subscribe(self, request: Json) -> AsyncGenerator[Json]:
        record = await self._load(request["id"])
        if not record.is_open:
            raise Refusal("WRONG_TASK_STATE", "The task has ended. Read it with GetTask.")
        return self._events(record, None)

    async def get(self, request: Json) -> Json:
        length = _history_length(request)
        return (await self._load(request["id"])).as_task(length)

    async def cancel(self, request: Json) -> Json:
        record = await self._load(request["id"])
        if not record.is_open:
            raise Refusal("NOT_CANCELABLE", "The task has ended already.")
        if refused := await self._bridge.submit("task-cancel", {}, reply_to=record.id):
            raise Refusal("NOT_CANCELABLE", _failure(refused).message)
        with suppress(TimeoutError):
            async with asyncio.timeout(CANCEL_SECONDS), aclosing(self._versions(record)) as versions:
                async for record in versions:  # noqa: B007
                    pass
        return record.as_task()

    async def list(self, request: Json) -> Json:
        size, length = request.get("pageSize", PAGE), _history_length(request)
        token = re.fullmatch(r"([0-9]{1,17})-([0-9a-f]{32})|", request.get("pageToken", ""))
        if not token or not 1 <= size <= LARGEST_PAGE:
            raise Refusal("INVALID_ARGUMENT", f"pageSize is 1 to {LARGEST_PAGE}, and pageToken a page's own.")
        after, state = request.get("statusTimestampAfter"), request.get("status", "")
        records, total = await self._records.page(
            request.get("contextId", ""),
            STATES.get(state, str(state)),
            int(datetime.fromisoformat(after).timestamp() * 1e6) if after else 0,
            (int(token[1]), token[2]) if token[0] else None,
            size + 1,
        )
        shown = records[:size]
        return {
            "tasks": [one.as_task(length, request.get("includeArtifacts", False)) for one in shown],
            "nextPageToken": f"{shown[-1].updated}-{shown[-1].id}" if len(records) > size else "",
            "pageSize": size,
            "totalSize": total,
        }

    async def take_result(self, message: Message) -> None:
        """A report has left the node's outbox, so the client may see it."""
        report = read_report(message.payload)
        try:
            reply = await self._gated_reply(report.result) if report.state == "completed" else None
        except Refusal as refusal:
            if refusal.code.startswith("STORE_"):
                raise
            failure = TaskFailure(refusal.code, _WITHHELD)
            reply, report = (
                None,
                msgspec.structs.replace(report, state="failed", result=None, failure=failure),
            )

        def apply(record: Record) -> None:
            if record.last_message != message.id:
                _move(record, message.id, report, reply)

        await self._records.edit(message.reply_to or "", apply)

    async def end_abandoned(self) -> None:
        """End the tasks whose report cannot come, so that no client waits for ever."""
        distrusted = self.peer.level < Level.ATTESTED
        failure = _failure(Refused(0, "TRUST_TOO_LOW")) if distrusted else EXPIRED
        for id in await self._records.open_ids(2**53 if distrusted else time.time() - LATE_SECONDS):
            if not (await self._records.load(id)).held:
                await self._records.edit(id, partial(_note, report=Report("failed", failure=failure)))

    async def _accept(self, request: Json) -> Record:
        message = request["message"]
        if "taskPushNotificationConfig" in request.get("configuration", {}):
            raise no_push()
        if message["role"] != "ROLE_USER" or not all(map(_has_content, message["parts"])):
            raise Refusal("INVALID_ARGUMENT", "A message has ROLE_USER, and each part has content.")
        if max(len(message["messageId"]), len(message.get("contextId", ""))) > LONGEST_ID:
            raise Refusal("INVALID_ARGUMENT", f"An id is at most {LONGEST_ID} characters.")
        content = await asyncio.to_thread(read_parts, message["parts"])
        if "taskId" in message:
            return await self._answer(message, content)
        return await self._open(message, content, request.get("metadata", {}) | message.get("metadata", {}))

    async def _open(self, message: Json, content: Content, metadata: Json) -> Record:
        budget = extension.read_budget(metadata)
        record = Record(
            id="", direction="in", deadline=0, context=message.get("contextId", str(uuid.uuid4()))
        )
        continues, worker = await self._earlier(record.context) if "contextId" in message else (None, None)
        if metadata.get("skill", ANY_SKILL) != ANY_SKILL:
            worker = metadata["skill"]
        payload = {"task": content.text, **content.beside_text, "a2a": {"messageId": message["messageId"]}}
        payload |= {} if worker is None else {"worker": worker}
        envelope.check_payload(payload)
        attachments = await self._bridge.upload(await asyncio.to_thread(content.bundle))
        files = Files(attachments=attachments, continues=continues) if attachments or continues else None

        async def keep(signed: Message) -> None:
            record.id, record.deadline = signed.id, signed.expires
            await self._records.add(record)

        refused = await self._bridge.submit(
            "task-assignment", payload, budget=budget, files=files, before=keep
        )
        if refused:
            report = Report("submitted" if refused.held else "rejected", failure=_failure(refused))
            record = await self._records.edit(record.id, partial(_note, report=report))
            if self.peer.level < Level.ATTESTED and not refused.held:  # it may not fill the store
                await self._records.remove(record.id)
            return record
        # The history has the words as the gates let them in.
        asked = (await self._tasks.records.load(record.id)).asked
        await self._records.insert(
            record, record.message(message["messageId"], "ROLE_USER", [{"text": asked}])
        )
        return record

    async def _answer(self, message: Json, content: Content) -> Record:
        record = await self._load(message["taskId"])
        if message.get("contextId", record.context) != record.context:
            raise Refusal("INVALID_ARGUMENT", "That task belongs to another context. Leave contextId out.")
        is_held = record.held and record.state == "submitted"  # an earlier answer, which this one replaces
        if record.state != "input-required" and not is_held:
            raise Refusal("WRONG_TASK_STATE", f"The task is {record.state}, and waits for no answer.")
        if content.files:
            raise Refusal("UNSUPPORTED_CONTENT", "An answer holds no files. Send them with a new task.")
        if isinstance(content.value, str) and not content.value.strip():
            raise Refusal("INVALID_ARGUMENT", "The answer is empty. Write one, or cancel the task.")
        state, question = record.state, record.status_message

        async def begin(_: Message) -> None:
            nonlocal record

            def resume(stored: Record) -> None:
                if stored.status_message != question:
                    raise Refusal("WRONG_TASK_STATE", "The question has been answered already.")
                stored.state, stored.status_message, stored.held = "submitted", None, False

            record = await self._records.edit(record.id, resume)

        def ask_again(stored: Record) -> None:
            stored.state, stored.status_message, stored.held = state, question, is_held

        payload = {"answer": content.value}
        refused = await self._bridge.submit("task-assignment", payload, reply_to=record.id, before=begin)
        if refused and refused.held:
            report = Report("submitted", failure=_failure(refused))
            return await self._records.edit(record.id, partial(_note, report=report))
        if refused:
            await self._records.edit(record.id, ask_again)
            raise Refusal("WRONG_TASK_STATE", f"{refused.code}: {_failure(refused).message}")
        answer = (await self._tasks.records.load(record.id)).history[-1].answer
        await self._records.insert(
            record, record.message(message["messageId"], "ROLE_USER", [part_of(answer)])
        )
        return record

    async def _earlier(self, context: str) -> tuple[str | None, str | None]:
        """The task that a new one in this context goes on from, and the person if they did that one."""
        for last in (await self._records.page(context, "completed", 0, None, 1))[0]:
            with suppress(Refusal):  # then the conversation starts anew
                line = await self._tasks.delegated.earlier(self.peer.id, "in", Files(continues=last.id))
                return last.id, PERSON if line[-1].worker == PERSON else None
        return None, None

    async def _gated_reply(self, result: Any) -> WorkerReply | None:
        """JSON's escapes could have hidden a value from the gates, so the parts pass them once more."""
        if (reply := await asyncio.to_thread(read_reply, result)) is None or not isinstance(result, str):
            return reply
        parts = msgspec.to_builtins(reply)
        screened = await self._screening.payload(self.peer, parts, "out", block=False, injection=False)
        if screened.in_code:  # a diff is never rewritten
            raise Refusal("PII_BLOCKED", _WITHHELD)
        return read_reply(screened.prose.payload)

    async def _load(self, id: str) -> Record:
        return await self._records.load(id if is_id(id) else "")

    async def _versions(self, last: Record) -> AsyncGenerator[Record]:
        """Each version after this one, until the task ends or asks a question."""
        if not last.is_open:
            return
        with self._records.watching(last.id) as changes:
            record = await self._records.load(last.id)
            while True:
                if record.updated > last.updated:
                    yield (last := record)
                    if record.is_at_rest:
                        return
                record = await changes.get()

    async def _events(self, record: Record, length: int | None) -> AsyncGenerator[Json]:
        yield {"task": record.as_task(length)}
        ids = {"taskId": record.id, "contextId": record.context}
        async with aclosing(self._versions(record)) as versions:
            async for version in versions:
                for artifact in version.artifacts:
                    yield {"artifactUpdate": ids | {"artifact": artifact, "lastChunk": True}}
                yield {"statusUpdate": ids | {"status": version.status(), "metadata": version.metadata}}


def no_push() -> Refusal:
    return Refusal("NO_PUSH", "This node calls no URL that a client supplies. Stream the task, or poll it.")


def _move(record: Record, message_id: str, report: Report, reply: WorkerReply | None = None) -> None:
    result = [] if report.result in (None, "") else reply_parts(reply) if reply else [part_of(report.result)]
    record.state, record.last_message = report.state, message_id
    record.held = not record.is_at_rest and report.failure is not None
    record.direct = bool(reply and reply.direct)
    record.metadata = extension.write_account(report)
    said = result if record.is_open or record.direct else []
    if report.failure:
        question = said if report.state == "input-required" else []
        said = [{"text": f"{report.failure.code}: {report.failure.message}"}, *question]
    record.status_message = record.message(message_id, "ROLE_AGENT", said) if said else None
    if record.status_message and record.is_at_rest:
        record.remember(record.status_message)
    if not record.is_open:
        patch = [file_part("changes.patch", report.patch.encode(), "text/x-diff")] if report.patch else []
        made = {"result": [] if record.direct else result, "patch": patch}
        record.artifacts = [
            {"artifactId": id, "name": id, "parts": parts} for id, parts in made.items() if parts
        ]


def _note(record: Record, report: Report) -> None:
    """A move that no report of the node's brings."""
    _move(record, uuid.uuid4().hex, report)


def _failure(refused: Refused) -> TaskFailure:
    advice = _ADVICE.get(refused.code, "This node did not accept it. Its operator's audit log says why.")
    return TaskFailure(refused.code, _HELD if refused.held else advice)


def _has_content(part: Json) -> bool:
    return bool(part.keys() & {"text", "raw", "url", "data"})


def _history_length(request: Json) -> int | None:
    length: int | None = request.get("historyLength")
    if length is not None and length < 0:
        raise Refusal("INVALID_ARGUMENT", "historyLength is 0 or more.")
    return length
