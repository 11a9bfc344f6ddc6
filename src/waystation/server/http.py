"""A request as a handler sees it, and the bytes of a response."""

import time
from collections.abc import Mapping
from email.utils import formatdate
from functools import lru_cache
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from msgspec import Struct

from waystation.conversation.failure import Failure
from waystation.dialects.wire import encode

if TYPE_CHECKING:
    from waystation.server.connection import Connection

_REASONS = {status.value: status.phrase for status in HTTPStatus}


class Request(Struct):
    connection: "Connection"
    method: str = ""
    path: str = ""
    raw_query: str = ""
    headers: dict[str, str] = {}  # under lower-case names
    keep_alive: bool = False
    reads_chunks: bool = False  # HTTP/1.0 does not, and it is what nginx speaks unless told otherwise
    body: bytes | None = None  # once all of it has come
    problem: Failure | None = None  # why no more of it will be read

    @property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(self.raw_query, keep_blank_values=True)


class Response(Struct, gc=False):
    body: bytes = b""
    content_type: str = "text/plain"
    status: int = 200
    headers: Mapping[str, str] | None = None  # never a client's text


def json_response(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(body), "application/json", status, headers)


def head_of(response: Response, keep_alive: bool, framing: str) -> bytes:
    """`framing` is the header line that says where the body ends."""
    head = _opening(response.status, response.content_type, keep_alive, int(time.time()))
    for name, value in response.headers.items() if response.headers else ():
        head += f"{name}: {value}\r\n"
    return f"{head}{framing}\r\n".encode()


@lru_cache(maxsize=16)
def _opening(status: int, content_type: str, keep_alive: bool, second: int) -> str:
    return (
        f"HTTP/1.1 {status} {_REASONS.get(status, 'Error')}\r\n"
        f"date: {formatdate(second, usegmt=True)}\r\n"
        f"content-type: {content_type}\r\n"
        f"connection: {'keep-alive' if keep_alive else 'close'}\r\n"
    )
