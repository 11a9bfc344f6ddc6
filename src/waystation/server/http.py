"""Bodies in and out."""

from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json
from waystation.dialects.wire import decode, encode, invalid
from waystation.station import Station

Handler = Callable[[Station, web.BaseRequest], Awaitable[web.StreamResponse]]

MAX_BODY_BYTES = 64 << 20
TOO_DEEP = "The body is nested too deeply. Keep it within a few hundred levels."


async def read_json(request: web.BaseRequest) -> tuple[Json, int]:
    """The body, which aiohttp has decompressed, and its size."""
    pieces, size = [], request.content_length or 0
    if size <= MAX_BODY_BYTES:
        if request.headers.get("expect") == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        size = 0
    try:
        while size <= MAX_BODY_BYTES and not request.content.at_eof():
            pieces.append(await request.content.readany())
            size += len(pieces[-1])
    except (web.RequestPayloadError, HttpProcessingError) as error:
        raise invalid("The body does not match its `Content-Encoding` or length.") from error
    if size > MAX_BODY_BYTES:
        raise Failure("too_large", "The body is over 64 MB. Send fewer or smaller files.")
    try:
        body = decode(b"".join(pieces).removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise invalid(f"The body is not valid JSON in UTF-8: {error}") from error
    except RecursionError:
        raise invalid(TOO_DEEP) from None
    if type(body) is not dict:
        raise invalid("The body must be a JSON object.")
    return body, size


def json_response(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.Response(body=encode(body), status=status, headers=headers, content_type="application/json")
