"""The scripted provider, made as strict as the strictest real ones, and able to misbehave.

provider.script = lambda request: Reply("Done.") if request.results else Reply(calls=[Call("ls")])
provider.script = in_turn(Raw(503, {"error": {"message": "busy"}}), Reply("Hello."))
provider.script = in_turn(Raw(chunks=[delta(content="Hel"), 0.5, b": comment\\n\\n", CUT]))
"""

import asyncio
import inspect
import json
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web

from waystation.demo.provider import MODEL, ScriptedProvider, metered, render
from waystation.demo.script import Call, Reply, Request
from waystation.demo.wire import SIGNATURE, frame

__all__ = ["CUT", "MODEL", "Call", "Raw", "Reply", "Request", "StrictProvider", "delta", "in_turn"]

CUT = object()  # as a chunk: drop the connection here


@dataclass
class Raw:
    """An answer sent as it is, and not counted.

    `body` is JSON or bytes. Each of `chunks` is bytes, an event (a dict, or a string such as "[DONE]"),
    a pause in seconds, or `CUT`. `delay` passes before the status line.
    """

    status: int = 200
    body: object = b""
    chunks: list | None = None
    headers: dict = field(default_factory=dict)
    delay: float = 0


def delta(finish=None, **fields):
    """One Chat chunk."""
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def in_turn(*answers):
    """A script that gives these answers in order, and then the last one for ever."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class StrictProvider(ScriptedProvider):
    """`script` takes a `Request` and returns a `Reply` or a `Raw`. It may be a coroutine function."""

    def __init__(self, script=lambda request: Reply("Hello.")):
        super().__init__(script)
        self.strict = True
        self.refusals = []  # why each refused request was refused
        self.hang_ups = 0  # requests that the caller left before their end
        self.input_tokens = self.cached_tokens = self.output_tokens = 0  # input includes cached
        self._thinks = False

    def settings(self, **more):
        """This provider's entry under `providers`."""
        return {"base_url": self.url, "api_key": "none", **more}

    def config(self, **more):
        """A whole configuration that sends every model here. `more` goes into the provider's entry."""
        return {
            "providers": {"scripted": self.settings(**more)},
            "model_mapping": {"default": f"scripted/{MODEL}"},
        }

    async def respond(self, request, connection):
        try:
            return await _send(await self._answer(request), connection)
        except (asyncio.CancelledError, ConnectionError):
            self.hang_ups += 1
            raise asyncio.CancelledError from None

    async def _answer(self, request):
        if self.strict and (reason := next(self._objections(request), None)):
            self.refusals.append(reason)
            return Raw(400, {"type": "error", "error": {"type": "invalid_request_error", "message": reason}})
        answer = self.script(request)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, Raw):
            return answer
        reply = metered(request, answer)
        self._thinks |= bool(reply.reasoning and reply.calls)
        self.input_tokens += reply.input_tokens
        self.cached_tokens += reply.cached_tokens
        self.output_tokens += reply.output_tokens
        content_type, chunks = render(request, reply)
        return Raw(chunks=chunks, headers={"Content-Type": content_type})

    def _objections(self, request):
        try:
            turns = request.turns
        except (KeyError, TypeError, ValueError) as error:
            yield f"malformed request: {error!r}"
            return
        unanswered = Counter()
        for turn in turns:
            if turn.role == "developer" and request.dialect != "responses":
                yield "unknown role: developer"
            if turn.role == "tool":
                if not unanswered[turn.answers]:
                    yield f"the result for {turn.answers} follows no such tool call"
                unanswered[turn.answers] -= 1
                continue
            if +unanswered:
                break
            unanswered = Counter(call.id for call in turn.calls)
            # Once it has reasoned before a call, it wants the reasoning back with every call.
            if self._thinks and turn.calls and not turn.reasoning:
                yield "reasoning_content is missing from an assistant message with tool calls"
        if +unanswered:
            yield f"tool calls have no result: {', '.join(+unanswered)}"
        if any(signature != SIGNATURE for signature in _signatures(request)):
            yield "invalid signature on a thinking block"


def _signatures(request):
    for item in request.body["input" if request.dialect == "responses" else "messages"]:
        if isinstance(item, dict) and item.get("encrypted_content"):
            yield item["encrypted_content"]
        if request.dialect == "messages" and isinstance(item["content"], list):
            yield from (block.get("signature") for block in item["content"] if block["type"] == "thinking")


async def _send(raw, connection):
    await asyncio.sleep(raw.delay)
    if raw.chunks is None:
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        headers = {"Content-Type": "application/json", **raw.headers}
        return web.Response(status=raw.status, body=body, headers=headers)
    headers = {"Content-Type": "text/event-stream", **raw.headers}
    response = web.StreamResponse(status=raw.status, headers=headers)
    await response.prepare(connection)
    for chunk in raw.chunks:
        if chunk is CUT:
            connection.transport.close()
            break
        if isinstance(chunk, int | float):
            await asyncio.sleep(chunk)
        else:
            await response.write(chunk if isinstance(chunk, bytes) else frame(chunk))
    return response
