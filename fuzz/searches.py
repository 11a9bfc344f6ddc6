"""The targets for web search: what each service answers, and a whole search from the client and back."""

import json
import re
from functools import partial
from urllib.parse import unquote

import msgspec
from support.rig import body_for, gather_message, text_in
from support.search import SAMPLES, SNIPPET, TITLE, URL

from waystation.catalog.search import search_services
from waystation.conversation.failure import Failure
from waystation.conversation.search import Query, Searched
from waystation.dialects.search import query_in, read_web_run, search_reply, web_run_reply
from waystation.dialects.table import DIALECTS
from waystation.dialects.wire import decode, encode
from waystation.router.search import exchange

_MESSAGES = DIALECTS["messages"]
_REQUEST = _MESSAGES.read_request(body_for("messages"))
_PLAIN_DOMAIN = re.compile(r"[a-z]+(\.[a-z]+)+")


def host_of(url):
    """As a browser reads it, and with none of the product's code."""
    authority = re.split(r"[/\\?#]", url.partition("://")[2])[0]
    return unquote(authority.rpartition("@")[2].partition(":")[0]).lower().replace("。", ".").strip(".")


def is_below(url, domain):
    return f".{host_of(url)}".endswith(f".{domain}")


def check_pages(pages, query):
    assert len({page.url for page in pages}) == len(pages) <= exchange.MOST_PAGES
    for page in pages:
        assert re.fullmatch(r"(?i)https?://[^\s\\]+", page.url) and len(page.url) <= exchange.LONGEST_URL
        assert "".join(msgspec.structs.astuple(page)).isprintable()
        assert page.title and len(page.snippet) <= exchange.LONGEST_SNIPPET
        assert not any(is_below(page.url, each) for each in query.blocked if _PLAIN_DOMAIN.fullmatch(each))
        for domains in query.allowed:
            if all(map(_PLAIN_DOMAIN.fullmatch, domains)):
                assert any(is_below(page.url, domain) for domain in domains)


def check_answer(searched):
    """Claude Code gets these very pages, and no page's text can pose as another result."""
    stream = _MESSAGES.writer(_REQUEST).stream(search_reply(searched))
    message = gather_message([json.loads(line) for line in re.findall(rb"(?m)^data: (\{.*)", stream)])
    call, found, _ = message["content"]
    assert call["input"] == {"query": searched.query} and found["tool_use_id"] == call["id"]
    if searched.error:
        assert found["content"]["type"] == "web_search_tool_result_error"
    else:
        assert [page["url"] for page in found["content"]] == [page.url for page in searched.pages]
    assert text_in(message).count("\n\n") == len(searched.pages)


def results(data):
    """Read as each service's reply, it is a failure of one short line, or pages within the filters."""
    for service in search_services().values():
        try:
            pages = exchange.read_pages(service, data)
        except Failure as failure:
            assert failure.message.isprintable() and len(failure.message) < exchange.LONGEST_QUOTE + 100
            continue
        for query in (Query("q", blocked=("b.example",)), Query("q", allowed=(("otters.example",),))):
            chosen = exchange.chosen(pages, query)
            check_pages(chosen, query)
            check_answer(Searched("q", tuple(chosen)))


def result_seeds():
    hosts = ("https://b.example/a", "HTTP://u:p@www.B.example.:8/", "https://otters.example@c.example/?a#b")
    mixed = {"results": [{"title": "A\nB", "url": url, "content": "<b>C</b>"} for url in (URL, *hosts, URL)]}
    failed = {"base_resp": {"status_code": 1004, "status_msg": "login"}, "result": {"isError": True}}
    seeds = [json.dumps(value).encode() for value in (*SAMPLES.values(), mixed, failed)]
    return [*seeds, b"event: message\ndata: %b\n\n" % json.dumps(SAMPLES["glm-plan"]).encode()]


def exchanges(data):
    """A client's search is refused as invalid, or each service can be asked it and the client answered."""
    try:
        body = decode(data)
    except (ValueError, RecursionError):
        return
    for ask in (_as_codex, _as_claude_code) if type(body) is dict else ():
        try:
            ask(body)
        except Failure as failure:
            assert failure.cause == "invalid"


def _as_codex(body):
    run = read_web_run(body)
    searches = [_search(query) for query in run.queries[:2]]
    output = json.loads(encode(web_run_reply(run, searches)))["output"]
    assert output and all(page.url in output for searched in searches for page in searched.pages)


def _as_claude_code(body):
    request = _MESSAGES.read_request(body)
    if request.tools and (query := query_in(request)):
        check_answer(_search(query))


def _search(query):
    if not query.text.strip():  # the router sends none
        return Searched(query.text, error="It is blank.")
    text = exchange.text_to_send(query)
    assert " ".join(text.split()).endswith(" ".join(query.text.split()))
    for name, service in search_services().items():
        sent = json.loads(encode(exchange.parameters(service, text, query)))
        assert len(sent[service.query]) <= service.longest_query and "\n" not in sent[service.query]
        assert " ".join(text.split()).startswith(sent[service.query])
        pages = exchange.chosen(_PAGES[name](), query)
        check_pages(pages, query)
        if not (query.allowed or query.blocked):
            assert [(page.title, page.url, page.snippet) for page in pages] == [(TITLE, URL, SNIPPET)]
    return Searched(query.text, tuple(pages))


_PAGES = {
    name: partial(exchange.read_pages, service, json.dumps(SAMPLES[name]).encode())
    for name, service in search_services().items()
}


def exchange_seeds():
    seeds = []
    for filters in (
        {},
        {"allowed_domains": ["otters.example"]},
        {"blocked_domains": ["otters.example", "*.c.example"], "allowed_domains": ["a.example/b"]},
    ):
        commands = {"search_query": [{"q": "水獭 & co", "domains": ["docs.otters.example"]}], "open": [{}]}
        tool = {"type": "web_search_20250305", "name": "web_search", **filters}
        seeds += [
            {"model": "any", "commands": commands, "settings": {"filters": filters}},
            body_for("messages", "Search for the query: river\notters", tools=[tool]),
        ]
    return [json.dumps(seed).encode() for seed in seeds]
