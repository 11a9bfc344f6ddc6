"""Reads a provider's response, and tells an API's answer from an error or somebody's web page."""

import html
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from waystation.conversation.failure import Failure
from waystation.dialects.reader import provider_failure
from waystation.net.body import Body, Take
from waystation.net.client import aiohttp

MAX_REPLY_BYTES = 64 << 20
HEARTBEAT_TIMEOUTS = 10  # heartbeats alone keep a call alive for this many times its `timeout`
NETWORK_CODES = ("unreachable", "blocked", "not_an_api")

_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")
_TITLE = re.compile(rb"<title[^<>]{0,100}>([^<]{1,300})<", re.IGNORECASE)
_ABOUT_A_KEY = re.compile(rb"key|token|credential|auth", re.IGNORECASE)
_CHECK_URL = "Check its `base_url`, which often ends in /v1."
_CHECK_NETWORK = "A firewall, a proxy or a regional block is in the way. Check the network and its `proxy`."


class ProviderResponse:
    """Its methods raise Failure."""

    def __init__(self, raw: aiohttp.ClientResponse, timeout: float) -> None:
        self.status = raw.status
        self.content_type = raw.headers.get("content-type", "").lower()
        self.timeout = timeout
        self.broke = False  # the connection failed, so the others to this provider are suspect
        self._raw = raw
        self._body = Body(raw, timeout)
        self._begun = self.status >= 300

    async def read(self) -> bytes:
        """All of the body that has arrived, decompressed, or nothing at its end."""
        arrived: list[bytes] = []
        await self._follow(lambda data: bool(arrived.append(data)))  # type: ignore[func-returns-value]
        [data] = arrived
        if not self._begun and not data.isspace():
            self._begun = True
            if _MARKUP.match(data):  # the content type is no guide, as some relays call their JSON text/html
                advice = f"{_CHECK_URL} If that is right, the network may want you to sign in."
                raise network_failure("not_an_api", f"It answered with {_page(data)}, not an API. {advice}")
        return data

    async def follow(self, take: Take) -> None:
        """Give `take` one or more reads, as they arrive, for as long as it wants them."""
        if self._begun:
            await self._follow(take)
        else:
            take(await self.read())

    async def _follow(self, take: Take) -> None:
        if error := await self._body.follow(take):
            self.broke = True
            raise broken(error, self.timeout) from error

    async def read_all(self, most: int = MAX_REPLY_BYTES) -> bytes:
        pieces, size, began = [], 0, time.monotonic()
        while not self._body.content.at_eof() and (piece := await self.read()):
            if piece.isspace():
                self.check_heartbeats(began)
            pieces.append(piece)
            if (size := size + len(piece)) > most:
                raise Failure("server", f"The reply is over {most >> 20} MB.")
        return b"".join(pieces)

    def check_heartbeats(self, since: float) -> None:
        if time.monotonic() - since > self.timeout * HEARTBEAT_TIMEOUTS:
            raise Failure("timeout", "It sent nothing but heartbeats for ten times its `timeout`.")

    async def refusal(self, vendor: str | None = None) -> Failure:
        """What a status of 300 or more means."""
        status = self.status
        if status < 400:
            return network_failure("not_an_api", f"It answered with a redirect, HTTP {status}. {_CHECK_URL}")
        if status == 407:
            return network_failure("blocked", "The proxy wants a user and password. Put them in its URL.")
        body = await self.read_all()
        is_json = bool(_JSON.match(body))
        is_page = bool(_MARKUP.match(body)) or (not is_json and "html" in self.content_type)
        said = _page(body) if is_page else repr(body[:100].decode(errors="replace").strip())
        if status in (403, 451, 511) and not is_json and (is_page or not _ABOUT_A_KEY.search(body)):
            return network_failure("blocked", f"HTTP {status} came with {said}. {_CHECK_NETWORK}")
        if status in (404, 405, 501) and is_page:
            return network_failure("not_an_api", f"HTTP {status} came with {said}. {_CHECK_URL}")
        if is_page:  # such as a load balancer's, whose status says all that there is to know
            body = f"HTTP {status} came with {said}.".encode()
        failure = provider_failure(status, body, _retry_after(self._raw.headers), vendor)
        if status in (504, 524):  # a proxy gave up waiting, and the model may go on
            failure.reported = False
        return failure


def network_failure(code: str, message: str) -> Failure:
    """The request never reached the API, and would not next time. The key is not at fault: no cooldown."""
    assert code in NETWORK_CODES
    return Failure("forbidden", message, code=code)


def broken(error: BaseException, timeout: float) -> Failure:
    """What an error means once the request has been sent."""
    if isinstance(error, TimeoutError):
        return Failure("timeout", f"It was silent for {timeout:g} s, which is its `timeout`.")
    if "content-encoding" in str(error).lower():
        return Failure("server", "Its reply cannot be decompressed. Have it use gzip, deflate, zstd or none.")
    if isinstance(error, aiohttp.ClientResponseError):
        problem = "Its answer is not valid HTTP, or has over 128 headers or one of over 64 KB."
        return Failure("server", f"{problem} Check the scheme and port of its `base_url`.")
    return Failure("server", "The connection broke before the answer ended.")


def _page(body: bytes) -> str:
    found = _TITLE.search(body, 0, 1 << 16)
    title = " ".join(html.unescape(found[1].decode(errors="replace")).split()) if found else ""
    return f"a web page ({title[:100]!r})" if title else "a web page"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif value[:1].isdigit():
            seconds = float(value)
        else:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return min(seconds, 86_400) if seconds > 0 else None
