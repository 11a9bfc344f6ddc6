"""Turns A2A's parts, messages and states into the federation's payloads and reports, and back."""

import base64
import mimetypes
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple, get_args

import msgspec
from msgspec import UNSET, Meta, Struct

from waystation.errors import Refusal
from waystation.federation.a2a import extension
from waystation.federation.branches.attachments import Attachment, unpack
from waystation.federation.handlers.tasks.task import Report, State, TaskFailure

Json = dict[str, Any]

# Files travel inside the JSON here, which is read whole, so their limit is lower than on a link.
MAX_FILE_BYTES = 16 << 20
MAX_BODY_BYTES = 24 << 20
LONGEST_PROGRESS = 2000
STEP = 3 << 16  # of base 64 or of its bytes, so that no one call holds up the other threads
# Python's own table, which is the same on every machine.
_media_types = cache(mimetypes.MimeTypes)


def state_name(state: State) -> str:
    return f"TASK_STATE_{state.upper().replace('-', '_')}"


STATES: dict[str, State] = {state_name(state): state for state in get_args(State)}


class Content(NamedTuple):
    """Parts, sorted by kind. A link is passed on as it is, and never fetched."""

    text: str
    data: list[Any]
    links: list[Json]
    files: list[Attachment]

    @property
    def beside_text(self) -> Json:
        return {name: value for name, value in (("data", self.data), ("links", self.links)) if value}

    @property
    def value(self) -> Any:
        """All but the files, as an answer or a result. Text alone stays text, and data alone stays data."""
        if len(self.data) == 1 and not (self.text or self.links):
            return self.data[0]
        return {"text": self.text, **self.beside_text} if self.beside_text else self.text

    def bundle(self) -> bytes:
        """The files as attachments. Refuses a name that would lead out of a folder."""
        if not self.files:
            return b""
        check_size(sum(len(file.data) for file in self.files))
        bundle = msgspec.msgpack.encode(self.files)
        unpack(bundle)
        return bundle


def read_parts(parts: Iterable[Json], separator: str = "\n") -> Content:
    texts, data = [], []
    links: list[Json] = []
    files: dict[str, Attachment] = {}
    for number, part in enumerate(parts, 1):
        if "raw" in part or ("text" in part and "filename" in part):
            name = part.get("filename") or f"file-{number}{_suffix(part)}"
            name = f"{number}/{name}" if name in files else name
            content = _from_base64(part["raw"]) if "raw" in part else part["text"].encode()
            files[name] = Attachment(name, False, memoryview(content))
        elif "text" in part:
            texts.append(part["text"])
        elif "data" in part:
            data.append(part["data"])
        elif "url" in part:
            links.append({name: part[name] for name in ("url", "filename", "mediaType") if name in part})
    return Content(separator.join(texts), data, links, list(files.values()))


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal("FILES_TOO_LARGE", "Over A2A, one message's files are at most 16 MiB. Send fewer.")


def part_of(value: Any) -> Json:
    return {"text": value} if isinstance(value, str) else {"data": value}


def file_part(name: str, content: bytes | memoryview, media_type: str = "") -> Json:
    guessed, packed = _media_types().guess_type(PurePosixPath(name).name)
    media_type = media_type or (not packed and guessed) or "application/octet-stream"
    return {"raw": _to_base64(content), "filename": name, "mediaType": media_type}


def request_parts(payload: Any, bundle: bytes) -> list[Json]:
    """A task's payload as a message's parts: its words, its other fields, and its attachments."""
    fields = dict(payload) if isinstance(payload, dict) else {"task": payload}
    fields.pop("worker", None)
    parts = [part_of(fields.pop("task"))] if "task" in fields else []
    if fields or not parts:
        parts.append({"data": fields})
    return parts + [file_part(file.path, file.data) for file in (unpack(bundle) if bundle else ())]


class WorkerPart(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """There is no `raw`, since the gates could not read it. Text with a file name becomes a file."""

    text: str | None = None
    data: Any = UNSET
    url: str | None = None
    filename: str = ""
    media_type: str = ""

    def __post_init__(self) -> None:
        if [self.text is not None, self.data is not UNSET, self.url is not None].count(True) != 1:
            raise ValueError("a part holds one of text, data and url")


class WorkerReply(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A result that names its parts. With `direct` they are a message, in place of an artifact."""

    parts: Annotated[list[WorkerPart], Meta(min_length=1, max_length=1000)]
    direct: bool = False


def read_reply(result: Any) -> WorkerReply | None:
    """None for any other result, which is then one part by itself."""
    try:
        if isinstance(result, str):
            return msgspec.json.decode(result, type=WorkerReply)
        return msgspec.convert(result, WorkerReply)
    except (ValueError, RecursionError):
        return None


def reply_parts(reply: WorkerReply) -> list[Json]:
    return [
        file_part(part.filename, part.text.encode(), part.media_type)
        if part.filename and part.text is not None
        else msgspec.to_builtins(part)
        for part in reply.parts
    ]


def read_task(task: Json) -> tuple[Report, bytes]:
    """An agent's task as a report, with the files among its artifacts."""
    status, account = task.get("status", {}), extension.read_account(task.get("metadata", {}))
    said = read_parts(status.get("message", {}).get("parts", ()))
    state = STATES.get(status.get("state", ""), "working")
    result, failure, bundle = said.value, None, b""
    if status.get("state") == "TASK_STATE_AUTH_REQUIRED":
        state, failure = "failed", _AUTH_REQUIRED
    elif state in ("submitted", "working"):
        state, result = "working", said.text if 0 < len(said.text) <= LONGEST_PROGRESS else None
    elif state != "input-required":
        content = _outcome(task, said, state)
        result, bundle = content.value, content.bundle()
        if state != "completed":
            failure = account.failure or _FAILURES[state]
    spend = {"spent": account.spent, "unpriced": account.unpriced, "unsettled": account.unsettled}
    return msgspec.structs.replace(Report(state, result, failure=failure), **spend), bundle


def _outcome(task: Json, said: Content, state: State) -> Content:
    """Agents put the answer in artifacts, in the last status, or only in the history."""
    artifacts: Sequence[list[Json]] = [artifact.get("parts", []) for artifact in task.get("artifacts", ())]
    if not artifacts and not any(said):
        last = task.get("history", [{}])[-1]
        return read_parts(last.get("parts", ()) if last.get("role") == "ROLE_AGENT" else ())
    # The parts of one artifact are often the chunks of a stream.
    texts = [read_parts((part for part in parts if "raw" not in part), "").text for parts in artifacts]
    if state != "completed" or not any(texts):
        texts.append(said.text)
    made = read_parts([*(part for parts in artifacts for part in parts), *_not_text(task)])
    return made._replace(text="\n\n".join(filter(None, texts)))


def _not_text(task: Json) -> list[Json]:
    parts = task.get("status", {}).get("message", {}).get("parts", ())
    return [part for part in parts if "text" not in part or "filename" in part]


def _from_base64(text: str) -> bytes:
    return b"".join([base64.b64decode(text[at : at + STEP]) for at in range(0, len(text), STEP)])


def _to_base64(data: bytes | memoryview) -> str:
    return "".join([base64.b64encode(data[at : at + STEP]).decode() for at in range(0, len(data), STEP)])


def _suffix(part: Json) -> str:
    return _media_types().guess_extension(part.get("mediaType", "")) or ""


_AUTH_REQUIRED = TaskFailure(
    "AGENT_AUTH_REQUIRED", "The agent asks for a further sign-in, which cannot be given from here."
)
_FAILURES = {
    "failed": TaskFailure("AGENT_FAILED", "The agent says that the task failed."),
    "rejected": TaskFailure("AGENT_REJECTED", "The agent turned the task down."),
    "canceled": TaskFailure("TASK_CANCELED", "The task was canceled."),
}
