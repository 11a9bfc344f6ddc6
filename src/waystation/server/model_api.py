"""The model endpoints of the three dialects."""

import asyncio

from aiohttp.web import StreamResponse

from waystation.client_profiles import CONVERSATION_HEADERS, SUBAGENT_HEADERS
from waystation.conversation.failure import Failure
from waystation.conversation.request import DialectName
from waystation.dialects.search import MOST_QUERIES, read_web_run, web_run_reply
from waystation.dialects.table import DIALECTS, PROTOCOLS
from waystation.router.context import RequestContext
from waystation.server.access import client_key
from waystation.server.bodies import read_json, read_turn
from waystation.server.http import HttpRequest, Response, json_response
from waystation.server.replies import ClientStream, failure_response
from waystation.slices import in_slices
from waystation.station import Station


async def converse(dialect: DialectName, station: Station, request: HttpRequest) -> StreamResponse:
    context = await _read_context(dialect, station, request)
    writer = DIALECTS[dialect].writer(context.request, context.client)
    if not context.request.stream:
        return json_response(
            writer.whole(await station.router.answer(context)), headers={"x-request-id": context.id}
        )
    stream = ClientStream(request, writer, station.config.settings.server.keep_alive, context.id)
    try:
        events = await station.router.answer(context, stream)
    except Failure as failure:
        # Codex knows an overflow only as an event. Claude Code knows it only as a status.
        if not stream.opened and not (dialect == "responses" and failure.cause == "overflow"):
            return failure_response(failure, dialect, context.client)
        events = [failure]
    except asyncio.CancelledError:
        if stream.opened and station.stopping.is_set() and not stream.unread:
            await stream.end(
                [Failure("unavailable", "The daemon stopped before the answer ended. Ask again.")]
            )
        raise
    finally:
        stream.stop_keeping_alive()
    return await stream.end(events)


async def count_tokens(dialect: DialectName, station: Station, request: HttpRequest) -> Response:
    """An estimate, made here, so that it costs nothing and sends nothing."""
    count = {"input_tokens": (await _read_context(dialect, station, request)).tokens}
    return json_response(count | {"object": "response.input_tokens"} if dialect == "responses" else count)


async def compact(station: Station, request: HttpRequest) -> Response:
    context = await _read_context("responses", station, request)
    context.request.compact, context.request.stream, context.kind = True, False, "compaction"
    reply = DIALECTS["responses"].writer(context.request).whole(await station.router.answer(context))
    return json_response(reply | {"object": "response.compaction"})


async def search(station: Station, request: HttpRequest) -> Response:
    """Codex's search tool. Whatever goes wrong with a search is in the text, for the model to read."""
    key = await client_key(station, request)
    body, size = await read_json(request)
    run = read_web_run(body)
    context = RequestContext(run.request, request.headers, size, key)
    return json_response(web_run_reply(run, await station.router.search(context, run.queries[:MOST_QUERIES])))


async def decline_websocket(station: Station, request: HttpRequest) -> Response:
    """On this status Codex falls back to HTTP at once."""
    failure = Failure("invalid", "WebSocket is not served. Use POST /v1/responses.")
    return json_response(DIALECTS["responses"].error_body(failure), 426)


async def _read_context(dialect: DialectName, station: Station, request: HttpRequest) -> RequestContext:
    key = await client_key(station, request)
    name = (key and key.id, dialect, *map(request.headers.get, (*CONVERSATION_HEADERS, *SUBAGENT_HEADERS)))
    decoded, size = await read_turn(request, PROTOCOLS[dialect].history_field, name)
    read = await in_slices(lambda: DIALECTS[dialect].read_request(decoded.body, decoded.memo), size)
    context = RequestContext(read, request.headers, size, key)
    request.routed = True
    return context
