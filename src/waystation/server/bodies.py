"""From a request's bytes to its JSON."""

import sys
import zlib

from waystation.conversation.request import Json
from waystation.dialects.wire import decode, invalid
from waystation.server.connection import MAX_BODY_BYTES, body_too_large
from waystation.server.http import Request

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TOO_DEEP = "The body is nested too deeply. Keep it within a few hundred levels."
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


async def read_json(request: Request) -> tuple[Json, int]:
    """The body, and its size once decompressed."""
    data = await request.connection.body_of(request)
    if encoding := request.headers.get("content-encoding"):
        data = _decompressed(data, encoding.lower())
        request.connection.hold(len(data))
    if len(data) > MAX_BODY_BYTES:
        raise body_too_large()
    try:
        body = decode(data.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise invalid(f"The body is not valid JSON in UTF-8: {error}") from error
    except RecursionError:
        raise invalid(TOO_DEEP) from None
    if type(body) is not dict:
        raise invalid("The body must be a JSON object.")
    return body, len(data)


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
