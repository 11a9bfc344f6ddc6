"""What a search service is sent, and the pages in what it sends back."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from waystation.catalog.search import ReplyShape, SearchService
from waystation.conversation.failure import Failure
from waystation.conversation.request import Json
from waystation.conversation.search import Page, Query
from waystation.dialects.sse import Framer
from waystation.dialects.wire import decode, dumps

MOST_PAGES = 8  # that a model is given
MOST_READ = 100  # entries of a reply
LONGEST_TITLE, LONGEST_SNIPPET, LONGEST_URL, LONGEST_QUOTE = 200, 700, 1000, 300

_TAG = re.compile(r"</?[a-z]+>")
_PLAIN_DOMAIN = re.compile(r"[\w.-]+")


def text_to_send(query: Query) -> str:
    """With one allowed domain, the service is asked to search only there."""
    domains = query.allowed[0] if query.allowed else ()
    hinted = len(domains) == 1 and _PLAIN_DOMAIN.fullmatch(domains[0]) and "site:" not in query.text
    text = " ".join(query.text.split())  # before the gates, so that they see what is sent
    return f"site:{domains[0]} {text}" if hinted else text


def parameters(service: SearchService, text: str, query: Query) -> Json:
    """Services ignore domain filters, so with any, more pages are asked for and filtered here."""
    count = service.most_pages if query.allowed or query.blocked else MOST_PAGES
    sent = {service.query: text[: service.longest_query], **service.fixed}
    return sent | {service.count: count} if service.count else sent


def read_pages(service: SearchService, body: bytes) -> list[Page]:
    """Raises Failure if the reply is an error, or is not this service's."""
    shape = service.reply
    try:
        reply = _tool_result(body) if service.mcp_tool else decode(body)
    except (ValueError, RecursionError):
        raise Failure("server", "Its answer is not JSON. Check the address.") from None
    entries = _at(reply, shape.results)
    if not entries and shape.error and _at(reply, shape.error):
        raise Failure("server", f"It reported an error: {quote(_at(reply, shape.error.split('.')[0]))}")
    if entries is None and shape.omits_empty and type(reply) is dict:
        return []
    if type(entries) is not list:
        raise Failure("server", f"Its answer has no list of results: {quote(reply)}")
    pages = [page for entry in entries[:MOST_READ] if (page := _page(entry, shape))]
    if entries and not pages:
        raise Failure("server", "None of its results has a web address.")
    return pages


def chosen(pages: Iterable[Page], query: Query) -> list[Page]:
    """The first pages that the query's domain filters let through, each once."""
    allowed = [list(map(_place, domains)) for domains in query.allowed]
    blocked = list(map(_place, query.blocked))
    kept: dict[str, Page] = {}
    for page in pages:
        place = _place(page.url)
        if all(_is_in(place, places) for places in allowed) and not _is_in(place, blocked):
            kept.setdefault(page.url, page)
    return list(kept.values())[:MOST_PAGES]


def quote(value: Any) -> str:
    """The start of what a service said, for an error message."""
    with suppress(RecursionError):
        return _line(value if type(value) is str else dumps(value), LONGEST_QUOTE)
    return ""


def _tool_result(body: bytes) -> Any:
    """An MCP server answers in JSON or in events. The tool's text is JSON, sometimes encoded twice."""
    framer = Framer()
    answer = decode([body, *framer.feed(body), *framer.end()][-1])
    blocks = _at(answer, "result.content")
    text = _at(blocks[0], "text") if type(blocks) is list and blocks else None
    if type(text) is not str or _at(answer, "result.isError"):
        raise Failure("server", f"It reported an error: {quote(text or answer)}")
    value = decode(text)
    return decode(value) if type(value) is str else value


def _at(value: Any, path: str) -> Any:
    for name in filter(None, path.split(".")):
        value = value.get(name) if type(value) is dict else None
    return value


def _page(entry: Any, shape: ReplyShape) -> Page | None:
    def text(path: str, longest: int) -> str:
        if not path or type(value := _at(entry, path)) is not str:
            return ""
        value = value[: 4 * longest]
        return _line(html.unescape(_TAG.sub("", value)) if shape.html else value, longest)

    url = text(shape.url, LONGEST_URL + 1).replace(" ", "%20")
    # A browser reads a backslash as a slash, and so finds another host than the filters would.
    is_web = url.lower().startswith(("http://", "https://")) and "\\" not in url and _place(url)[0]
    if not is_web or len(url) > LONGEST_URL:
        return None
    snippet = next(filter(None, (text(path, LONGEST_SNIPPET) for path in shape.snippets)), "")
    return Page(text(shape.title, LONGEST_TITLE) or url, url, snippet, text(shape.date, 40))


def _line(text: str, longest: int) -> str:
    """One line with no control characters, so that a page cannot pose as another result."""
    return "".join(filter(str.isprintable, " ".join(text[: 4 * longest].split())))[:longest]


def _place(address: str) -> tuple[str, str]:
    """The host and the path of a URL, or of a domain as people write it. The host is empty if it has none."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address.strip()}")
        # A browser decodes `%61` in a host, and `hostname` leaves capitals after a `%`.
        host = unquote(parts.hostname or "").lower().removeprefix("*").strip(".").encode("idna").decode()
    except ValueError:
        return "", ""
    return host.rstrip("."), unquote(parts.path).rstrip("/*")  # IDNA turns a final `。` into a dot


def _is_in(place: tuple[str, str], places: list[tuple[str, str]]) -> bool:
    host, path = f".{place[0]}", f"{place[1]}/"
    return any(host.endswith(f".{domain}") and path.startswith(f"{start}/") for domain, start in places)
