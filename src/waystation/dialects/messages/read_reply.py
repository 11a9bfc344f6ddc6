"""A provider's Messages reply, to events."""

from waystation.conversation.reply import Annotation, BlockStart
from waystation.conversation.request import Json, Native, Reasoning, Text, ToolCall
from waystation.conversation.usage import Usage
from waystation.dialects.arguments import assembled
from waystation.dialects.billing import read_billing
from waystation.dialects.reader import ReplyReader, count, provider_failure
from waystation.dialects.sse import delta_pattern
from waystation.dialects.wire import decode, dumps, put, without

_OURS = ("id", "type", "role", "model", "content", "stop_sequence", "usage")
_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")


class MessagesReader(ReplyReader):
    deltas = delta_pattern(
        before=rb'"delta":\{"type":'
        rb'"(?:text_delta","text|thinking_delta","thinking|input_json_delta","partial_json)":',
        after=rb"\}\}",
    )

    def __init__(self, notes: list[str], keeps_wire: bool = True) -> None:
        super().__init__(notes, keeps_wire)
        # By index: each open block, and the pieces of its JSON, signature or other content.
        self._open: dict[int, tuple[Json, list[str]]] = {}
        self._calls: list[tuple[Json, list[str]]] = []  # held until it is known how the reply ends
        self._message: Json = {}
        self._counts: Json = {}

    def _read(self, payload: bytes) -> None:
        event = decode(payload, halves=self._halves)
        match event.get("type"):
            case "content_block_delta":
                self._delta(event.get("index") or 0, event["delta"])
            case "content_block_start":
                self._start(event.get("index") or 0, event["content_block"])
            case "content_block_stop":
                self._stop(event.get("index") or 0)
            case "message_start":
                self._update(event["message"])
            case "message_delta":
                self._update({**without(event, ["delta"]), **(event.get("delta") or {})})
            case "message_stop":
                self._conclude()
            case "ping":
                self.heard -= 1
            case _ if event.get("error"):
                raise provider_failure(200, payload)

    def _read_whole(self, body: bytes) -> None:
        message = decode(body)
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if type(content) is str else content or []
        for index, block in enumerate(blocks):
            self._start(index, block)
            self._stop(index)
        self._update(message)
        self._conclude()

    def _start(self, index: int, block: Json) -> None:
        kind = block["type"]  # first, so that a block without one is never opened
        if kind == "tool_use":
            block |= {key: "" + (block.get(key) or "") for key in ("id", "name")}
        if index in self._open:  # some servers number every block alike, and stop only the last
            self._stop(index)
        self._open[index] = (block, [])
        if kind == "text":
            self._events.append(BlockStart(without(block, ["text", "citations"])))
            self._text(block.get("text"))
            self._events += [Annotation(citation) for citation in block.get("citations") or []]
        elif kind == "thinking":
            self._thought(block.get("thinking"))

    def _delta(self, index: int, delta: Json) -> None:
        match delta["type"]:
            case "text_delta":
                self._text(delta["text"])
            case "thinking_delta":
                self._thought(delta["thinking"])
            case "citations_delta":
                self._events.append(Annotation(delta["citation"]))
            case _:
                piece = delta.get("partial_json") or delta.get("signature") or delta.get("content") or ""
                block, pieces = self._open[index]
                pieces.append("" + piece)
                self._arguments_so_far = pieces
                put(block, encrypted_content=delta.get("encrypted_content"))

    def _text(self, text: str | None) -> None:
        if not text:
            return
        if self._events and type(last := self._events[-1]) is Text:
            last.text += text
        else:
            self._events.append(Text("" + text))

    def _thought(self, text: str | None) -> None:
        if text:
            self._events.append(Reasoning("" + text))

    def _stop(self, index: int) -> None:
        block, pieces = self._open.pop(index)
        gathered = "".join(pieces)
        match block["type"]:
            case "text":
                pass
            case "thinking":
                self._events.append(Reasoning("", {"signature": gathered or block.get("signature") or ""}))
            case "redacted_thinking":
                self._events.append(Reasoning("", {"data": block["data"]}))
            case "tool_use":
                given = block.get("input") or ""
                whole = given if type(given) is str else dumps(given)
                self._calls.append((block, [whole] if whole and gathered.strip() in ("", "{}") else pieces))
            case _ if not gathered:
                self._events.append(Native(block))
            case _:
                field: Json = {"input": decode(gathered)} if "input" in block else {"content": gathered}
                self._events.append(Native(block | field))

    def _update(self, message: Json) -> None:
        self._message |= without(message, _OURS)
        # A second `message_delta` may carry only counts.
        self.reason = self._message["stop_reason"] = message.get("stop_reason") or self.reason
        put(self._message, stop_sequence=message.get("stop_sequence"))
        # A later zero or null does not take back a count that was given.
        told = message.get("usage") or {}
        self._counts |= {key: value for key, value in told.items() if value}
        cache_unknown = told.get("cache_read_input_tokens") is None and (
            self.usage is None or self.usage.cache_unknown
        )
        if self._counts:
            # The totals leave out a compaction, which is billed all the same.
            steps = self._counts.get("iterations") or ()
            billed = [self._counts, *(step for step in steps if step["type"] == "compaction")]
            fresh, cached, written, output = (sum(count(each, name) for each in billed) for name in _COUNTS)
            thought = count(self._counts.get("output_tokens_details"), "thinking_tokens")
            self.usage = Usage(
                fresh + cached + written, output, cached, written, thought, cache_unknown=cache_unknown
            )
            read_billing(self.usage, self._counts)

    def _conclude(self) -> None:
        for index in list(self._open):
            self._stop(index)
        matched = self._message.pop("stop_sequence", None)
        finish = self._finish_for(
            self.reason or "end_turn", matched, {**self._message, "usage": self._counts}
        )
        finish.paused = self.reason in ("pause_turn", "compaction")
        for block, pieces in self._calls:
            arguments = assembled(pieces, self._at_limit())
            if self._is_new(call := ToolCall(block["id"], block["name"], arguments, wire=block)):
                self._events.append(call)
        self._calls.clear()
        self._end(finish)

    def open_arguments(self) -> str:
        return "".join([piece for _, pieces in (*self._calls, *self._open.values()) for piece in pieces])

    def _in_call(self) -> bool:
        return any(block["type"] == "tool_use" for block, _ in self._open.values())
