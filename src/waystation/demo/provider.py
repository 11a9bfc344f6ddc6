"""A stand-in for a model provider. There is no model in it: a function writes each reply."""

import asyncio
import json
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from aiohttp import web

from waystation.demo.script import Reply, Request, count_tokens
from waystation.demo.wire import WRITERS, frame

MODEL = "scripted-model"
_DIALECTS = {"completions": "chat", "messages": "messages", "responses": "responses"}


class ScriptedProvider:
    """Serves all three upstream dialects on a free loopback port, from a thread of its own."""

    def __init__(self, script: Callable[[Request], Reply]) -> None:
        self.script = script
        self.requests: list[Request] = []
        self.url = ""  # ends in /v1
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        app = web.Application(client_max_size=2**27)
        app.router.add_post("/v1/{endpoint:chat/completions|messages|responses}", self._receive)
        app.router.add_get("/v1/models", self._list_models)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def respond(self, request: Request, connection: web.Request) -> web.StreamResponse:
        content_type, chunks = render(request, metered(request, self.script(request)))
        return web.Response(body=b"".join(chunks), content_type=content_type)

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _receive(self, connection: web.Request) -> web.StreamResponse:
        dialect = _DIALECTS[connection.path.rpartition("/")[2]]
        request = Request(dialect, connection.path_qs, connection.headers, await connection.read())
        self.requests.append(request)
        return await self.respond(request, connection)

    async def _list_models(self, _: web.Request) -> web.Response:
        return web.json_response({"object": "list", "data": [{"id": MODEL, "object": "model"}]})


def metered(request: Request, reply: Reply) -> Reply:
    """The reply with its usage filled in, and cut short if it passes the request's output limit."""
    written = count_tokens(reply.reasoning + reply.text, reply.calls)
    reply = replace(
        reply,
        input_tokens=request.tokens if reply.input_tokens is None else reply.input_tokens,
        output_tokens=written if reply.output_tokens is None else reply.output_tokens,
    )
    limit = request.max_output
    if limit and limit < (reply.output_tokens or 0):
        return replace(reply, text=reply.text[: limit * 4], calls=(), cut_short=True, output_tokens=limit)
    return reply


def render(request: Request, reply: Reply) -> tuple[str, list[bytes]]:
    """The content type and the chunks of a metered reply, in the form that the request asked for."""
    writer = WRITERS[request.dialect]
    whole = writer.whole(reply, request.body["model"])
    if request.body.get("stream"):
        return "text/event-stream", [frame(event) for event in writer.events(whole)]
    return "application/json", [json.dumps(whole).encode()]
