"""Events, to a Responses reply for the client."""

import time

from msgspec.structs import replace

from waystation.client_profiles import ANY_CLIENT, ClientProfile
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Annotation, BlockStart, Event, Finish
from waystation.conversation.request import Json, Native, Reasoning, Request, Text, ToolCall
from waystation.dialects import carried
from waystation.dialects.responses.write_request import call_item
from waystation.dialects.sse import named_event
from waystation.dialects.wire import encode, merged, new_id
from waystation.dialects.writer import ReplyWriter

_CUT_SHORT = {"length": "max_output_tokens", "filter": "content_filter"}
# Codex compacts after the first, gives up on the second, and tries again after `server_error`.
_ERROR_CODES = {"overflow": "context_length_exceeded", "rate": "rate_limit_exceeded"}
# A provider that is later sent the item checks the start of its id.
_CALL_PREFIXES = {"function": "fc_", "custom": "ctc_", "search": "tsc_"}

_TEXT_DELTA = (
    b'event: response.output_text.delta\ndata: {"type":"response.output_text.delta","sequence_number":%d,'
    b'"item_id":%b,"output_index":%d,"content_index":0,"delta":%b,"logprobs":[]}\n\n'
)


class ResponsesWriter(ReplyWriter):
    def __init__(self, request: Request, client: ClientProfile = ANY_CLIENT) -> None:
        super().__init__(request, client)
        self._output: list[Json] = []
        self._response: Json = {
            "id": new_id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "model": request.model,
            "status": "in_progress",
            "output": [],
            "error": None,
            "incomplete_details": None,
            "parallel_tool_calls": request.parallel_calls is not False,
            "tool_choice": request.wire.get("tool_choice") or "auto",
            "tools": [],
        }
        self._sequence = 0
        self._out: list[Json] = []
        # The open item: its fields, its latest piece, and what has been sent of it.
        self._item: Json = {}
        self._piece: Text | Reasoning | None = None
        self._pieces: list[str] = []
        self._annotations: list[Json] = []

    def whole(self, events: list[Event]) -> Json:
        for event in events:
            self._event(event)
        return self._response

    def keep_alive(self) -> bytes:
        opening = self.stream([])
        self._emit("in_progress", response=self._response)
        return opening + self.stream([])

    def stream(self, events: list[Event]) -> bytes:
        if (
            len(events) == 1 and type(text := events[0]) is Text and type(self._piece) is Text
        ):  # nearly always
            self._pieces.append(text.text)
            self._sequence += 1
            return _TEXT_DELTA % (
                self._sequence - 1,
                encode(self._item["id"]),
                len(self._output),
                encode(text.text),
            )
        if self._sequence == 0:
            self._emit("created", response=self._response)
            self._emit("in_progress", response=self._response)
        for event in events:
            self._event(event)
        out, self._out = self._out, []
        return b"".join([named_event(event) for event in out])

    def _event(self, event: Event) -> None:
        if self._request.compact and not isinstance(event, Finish | Failure):
            self._pieces += [event.text] if isinstance(event, Text) else []
            self._emit("in_progress", response=self._response)  # or a long summary would be a long silence
            return
        match event:
            case Text() | Reasoning():
                self._write_piece(event)
            case ToolCall():
                self._call(event)
            case Native():
                self._whole_item(event.wire)
            case BlockStart():
                self._close()
                self._item = dict(event.wire)
            case Annotation():
                self._annotations.append(event.wire)
            case Finish():
                self._finish(event)
            case Failure():
                code = _ERROR_CODES.get(event.cause, "server_error" if event.retryable else "invalid_prompt")
                self._end("failed", error={"code": code, "message": event.message})

    def _write_piece(self, piece: Text | Reasoning) -> None:
        if type(piece) is not type(self._piece):
            self._open(piece)
        self._piece = piece
        self._pieces.append(piece.text)
        if isinstance(piece, Text):
            self._emit_in_item("output_text.delta", content_index=0, delta=piece.text, logprobs=[])
            return
        if piece.text:
            self._emit_in_item("reasoning_summary_text.delta", summary_index=0, delta=piece.text)
        if piece.state is not None:
            self._close()

    def _open(self, piece: Text | Reasoning) -> None:
        self._close()
        if isinstance(piece, Text):
            message = {"type": "message", "role": "assistant", "status": "in_progress", "content": []}
            self._add({"id": new_id("msg_"), **self._item, **message})
            self._emit_in_item("content_part.added", content_index=0, part=_output_text("", []))
        else:
            self._add({"id": new_id("rs_"), **self._item, "type": "reasoning", "summary": []})
            self._emit_in_item("reasoning_summary_part.added", summary_index=0, part=_summary_text(""))

    def _close(self, status: str = "completed") -> None:
        if self._piece is None:
            return
        piece, text = self._piece, "".join(self._pieces)
        if isinstance(piece, Text):
            part = _output_text(text, self._annotations)
            self._emit_in_item("output_text.done", content_index=0, text=text, logprobs=[])
            self._emit_in_item("content_part.done", content_index=0, part=part)
            self._done({"status": status, "content": [part]})
        else:
            self._emit_in_item("reasoning_summary_text.done", summary_index=0, text=text)
            self._emit_in_item("reasoning_summary_part.done", summary_index=0, part=_summary_text(text))
            if piece.dialect == "responses" and piece.state:
                self._done(piece.state)
            else:
                state = carried.pack(replace(piece, text=text))
                self._done({"summary": [_summary_text(text)] if text else [], "encrypted_content": state})
        self._piece, self._pieces, self._annotations = None, [], []

    def _call(self, call: ToolCall) -> None:
        item_id = new_id(_CALL_PREFIXES[call.kind])
        item = {"id": item_id, **call_item(call, call.wire or {}), "status": "completed"}
        if call.kind == "search":
            self._whole_item(item)
            return
        custom = call.kind == "custom"
        field, name = (
            ("input", "custom_tool_call_input") if custom else ("arguments", "function_call_arguments")
        )
        self._close()
        self._add({**item, field: "", "status": "in_progress"})
        self._emit_in_item(f"{name}.delta", delta=call.arguments)
        self._emit_in_item(f"{name}.done", name=call.name, **{field: call.arguments})
        self._done(item)

    def _whole_item(self, item: Json) -> None:
        self._close()
        self._add(item)
        self._done({})

    def _finish(self, finish: Finish) -> None:
        if self._request.compact:
            summary = carried.pack(Reasoning("".join(self._pieces)))
            self._whole_item({"id": new_id("cmp_"), "type": "compaction", "encrypted_content": summary})
        self._response = (finish.wire or {}) | self._response | {"usage": _usage(finish)}
        cut = None if self._request.warms_cache else _CUT_SHORT.get(finish.reason)
        self._close("incomplete" if cut else "completed")
        if cut is None:
            self._end("completed")
        elif self._client.refuses_incomplete and finish.reason == "length" and not self._request.compact:
            self._end("completed", end_turn=False)  # it carries on from this
        elif self._client.refuses_incomplete and finish.reason == "filter":
            self._event(Failure("moderation", "The provider's content filter stopped the answer."))
        else:
            self._end("incomplete", incomplete_details={"reason": cut})

    def _end(self, status: str, **fields: object) -> None:
        self._response = {**self._response, "status": status, "output": self._output, **fields}
        self._emit(status, response=self._response)

    def _add(self, item: Json) -> None:
        self._item = item
        self._emit("output_item.added", output_index=len(self._output), item=item)

    def _done(self, fields: Json) -> None:
        item, self._item = self._item | fields, {}
        self._emit("output_item.done", output_index=len(self._output), item=item)
        self._output.append(item)

    def _emit_in_item(self, kind: str, **fields: object) -> None:
        self._emit(kind, item_id=self._item["id"], output_index=len(self._output), **fields)

    def _emit(self, kind: str, **fields: object) -> None:
        self._out.append({"type": f"response.{kind}", "sequence_number": self._sequence, **fields})
        self._sequence += 1


def _output_text(text: str, annotations: list[Json]) -> Json:
    return {"type": "output_text", "text": text, "annotations": annotations}


def _summary_text(text: str) -> Json:
    return {"type": "summary_text", "text": text}


def _usage(finish: Finish) -> Json:
    usage = finish.usage
    counts = {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }
    return merged((finish.wire or {}).get("usage") or {}, counts)
