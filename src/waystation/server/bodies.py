"""From a request's bytes to its JSON."""

import asyncio
import sys
import zlib
from collections.abc import Callable, Hashable
from functools import partial

from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError

from waystation.conversation.failure import Failure
from waystation.conversation.request import Json
from waystation.dialects.history import Decoded, Histories
from waystation.dialects.wire import decode, invalid
from waystation.server.http import HttpRequest
from waystation.slices import in_slices, joined

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BODY_BYTES = 64 << 20
MAX_HELD_BYTES = 1 << 30  # of all the large bodies that are being served
SMALL_BODY_BYTES = 256 << 10  # these are served even past that
TOO_DEEP = "The body is nested too deeply. Keep it within a few hundred levels."
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS

_held = 0  # bytes, in the whole process
_histories = Histories()


async def read_json(request: HttpRequest) -> tuple[Json, int]:
    """The body, and its size once decompressed."""
    data = await _read_plain(request)
    return (await _checked(lambda: Decoded(decode(data)), len(data))).body, len(data)


async def read_turn(request: HttpRequest, field: str, name: Hashable) -> tuple[Decoded, int]:
    """Likewise for a model request, whose history in `field` may repeat the last one of this `name`."""
    data = await _read_plain(request)
    place, decoding = _histories.find(data, field, name)
    decoded = await _checked(decoding, len(data))
    if place:
        _histories.keep(place, decoded, len(data))
    return decoded, len(data)


def forget_idle_histories() -> bool:
    return _histories.forget_idle()


async def _read_plain(request: HttpRequest) -> bytes:
    pieces = await _read(request)
    data = pieces[0] if len(pieces) == 1 else await joined(pieces)
    if encoding := request.headers.get("content-encoding"):
        data = await in_slices(partial(_decompressed, data, encoding.lower()), 8 * len(data))
        _hold(request, len(data))
    if len(data) > MAX_BODY_BYTES:
        raise _too_large()
    return data.removeprefix(b"\xef\xbb\xbf")


async def _checked(decoding: Callable[[], Decoded], size: int) -> Decoded:
    try:
        decoded = await in_slices(decoding, size)
    except ValueError as error:
        raise invalid(f"The body is not valid JSON in UTF-8: {error}") from error
    except RecursionError:
        raise invalid(TOO_DEEP) from None
    if type(decoded.body) is not dict:
        raise invalid("The body must be a JSON object.")
    return decoded


def release(request: HttpRequest) -> None:
    """The request has been answered, so its body no longer counts towards the limit for all."""
    global _held
    _held -= request.held


async def _read(request: HttpRequest) -> list[bytes]:
    raw, content = request.raw, request.raw.content
    if (raw.content_length or 0) > MAX_BODY_BYTES:
        raise _too_large()
    if request.headers.get("expect", "").lower() == "100-continue" and raw.version == HttpVersion11:
        await raw.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")  # aiohttp's low-level server leaves it to us
        raw.writer.output_size = 0
    pieces = []
    try:
        while not content.at_eof():
            if not (piece := content.read_nowait()):
                async with asyncio.timeout(request.stall_timeout):
                    piece = await content.readany()
            pieces.append(piece)
            if content.total_bytes > MAX_BODY_BYTES:
                raise _too_large()
            _hold(request, len(piece))
    except TimeoutError:
        raise Failure("stalled", "The rest of the request did not come. Send it again.") from None
    except (web.RequestPayloadError, HttpProcessingError):
        raise invalid("The request's body is not valid HTTP/1.1. Check its chunks.") from None
    except ConnectionError:
        raise asyncio.CancelledError from None  # the client has hung up
    return pieces


def _hold(request: HttpRequest, size: int) -> None:
    global _held
    _held += size
    request.held += size
    if _held > MAX_HELD_BYTES and request.held > SMALL_BODY_BYTES:
        raise Failure("unavailable", "Requests of over 1 GB in all are being served.", retry_after=2)


def _too_large() -> Failure:
    return Failure("too_large", "The body is over 64 MB. Send fewer or smaller files.")


def _decompressed(data: bytes, encoding: str) -> bytes:
    """It stops one byte past the limit."""
    if encoding == "identity":
        return data
    if encoding not in ("gzip", "deflate", "zstd"):
        raise invalid("That `Content-Encoding` is not read. Use gzip, deflate, zstd or none.")
    mismatch = "The body does not match its `Content-Encoding`."
    decompressor = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        plain = decompressor.decompress(data, MAX_BODY_BYTES + 1)
    except (zlib.error, zstd.ZstdError) as error:
        raise invalid(mismatch) from error
    if len(plain) <= MAX_BODY_BYTES and (not decompressor.eof or decompressor.unused_data):
        raise invalid(mismatch)
    return plain
