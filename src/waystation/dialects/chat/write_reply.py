"""Events, to a Chat Completions reply for the client."""

import time

from waystation.client_profiles import ANY_CLIENT, ClientProfile
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Annotation, Event, Finish
from waystation.conversation.request import Json, Reasoning, Request, Text, ToolCall
from waystation.dialects.openai import error_body
from waystation.dialects.wire import encode, merged, new_id, put, without
from waystation.dialects.writer import ReplyWriter

_REASONS = {"stop_sequence": "stop", "tool_use": "tool_calls", "filter": "content_filter"}


class ChatWriter(ReplyWriter):
    def __init__(self, request: Request, client: ClientProfile = ANY_CLIENT) -> None:
        super().__init__(request, client)
        self._head = {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": request.model}
        self._older_form = request.single_call
        self._started = False
        self._around_text: tuple[bytes, ...] = ()  # the bytes of a chunk before and after its text
        self._calls = 0
        self._signatures: list[Json | None] = []

    def whole(self, events: list[Event]) -> Json:
        *parts, finish = events
        assert isinstance(finish, Finish)
        text = "".join([event.text for event in parts if type(event) is Text])
        message: Json = {"role": "assistant", "content": text}
        choice: Json = {
            "index": 0,
            "message": message,
            "logprobs": None,
            "finish_reason": self._reason(finish),
        }
        put(message, reasoning_content="".join([e.text for e in parts if type(e) is Reasoning]) or None)
        for event in parts:
            if isinstance(event, Reasoning):
                message |= self._state(event)
            elif isinstance(event, Annotation):
                (choice if "logprobs" in event.wire else message).update(event.wire)
            elif isinstance(event, ToolCall):
                message["content"] = text or None
                call = self._call(event)
                if self._older_form:
                    message["function_call"] = call["function"]
                else:
                    message.setdefault("tool_calls", []).append(call)
        body = {**self._head, "object": "chat.completion", "choices": [choice], "usage": _usage(finish)}
        return (finish.wire or {}) | body

    def keep_alive(self) -> bytes:
        return self.stream([]) + self._chunk({})

    def stream(self, events: list[Event]) -> bytes:
        if self._around_text and len(events) == 1 and type(events[0]) is Text:  # nearly every call
            return encode(events[0].text).join(self._around_text)
        if not self._started:
            before, _, after = self._chunk({"content": 0}).rpartition(b"0")
            self._around_text = before, after
        opening = b"" if self._started else self._chunk({"role": "assistant", "content": ""})
        self._started = True
        return opening + b"".join([self._event(event) for event in events])

    def _event(self, event: Event) -> bytes:
        match event:
            case Text():
                return self._chunk({"content": event.text})
            case Reasoning():
                delta = self._state(event)
                put(delta, reasoning_content=event.text or None)
                return self._chunk(delta) if delta else b""
            case ToolCall():
                call = {"index": self._calls, **self._call(event)}
                return self._chunk(
                    {"function_call": call["function"]} if self._older_form else {"tool_calls": [call]}
                )
            case Annotation():
                return self._chunk({}, **event.wire) if "logprobs" in event.wire else self._chunk(event.wire)
            case Finish():
                return self._ending(event) + b"data: [DONE]\n\n"
            case Failure():
                return _data(error_body(event))
        return b""

    def _ending(self, finish: Finish) -> bytes:
        counts = {**(finish.wire or {}), "usage": _usage(finish)}
        choices = [{"index": 0, "delta": {}, "finish_reason": self._reason(finish)}]
        if (self._request.wire.get("stream_options") or {}).get("include_usage"):
            return self._frame(choices) + self._frame([], counts)
        return self._frame(choices, counts)  # a client that did not ask may not expect empty choices

    def _chunk(self, delta: Json, **fields: object) -> bytes:
        return self._frame([{"index": 0, "delta": delta, "finish_reason": None, **fields}])

    def _frame(self, choices: list[Json], fields: Json | None = None) -> bytes:
        return _data({**(fields or {}), **self._head, "object": "chat.completion.chunk", "choices": choices})

    def _state(self, reasoning: Reasoning) -> Json:
        """Only a Chat provider's state has a place here. The router recalls the others' by call id."""
        if reasoning.dialect != "chat" or not reasoning.state:
            return {}
        self._signatures = reasoning.state.get("calls", [])
        return without(reasoning.state, ["calls", "ids"])

    def _call(self, call: ToolCall) -> Json:
        written: Json
        if call.kind == "custom":
            written = {
                "id": call.id,
                "type": "custom",
                "custom": {"name": call.name, "input": call.arguments},
            }
        else:
            function = {"name": call.name, "arguments": call.arguments}
            written = {"id": call.id, "type": "function", "function": function}
        if self._calls < len(self._signatures):
            put(written, extra_content=self._signatures[self._calls])
        self._calls += 1
        return written

    def _reason(self, finish: Finish) -> str:
        if finish.reason == "tool_use" and self._older_form:
            return "function_call"
        return _REASONS.get(finish.reason, finish.reason)


def _data(event: Json) -> bytes:
    return b"data: %b\n\n" % encode(event)


def _usage(finish: Finish) -> Json:
    usage = finish.usage
    counts = {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }
    return merged((finish.wire or {}).get("usage") or {}, counts)
