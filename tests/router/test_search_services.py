"""The search services' data, their replies and domain filters, with no daemon."""

import json
import random

import pytest
from support.search import SAMPLES, SNIPPET, TITLE, URL

from waystation.catalog.lookup import vendors
from waystation.catalog.search import search_services
from waystation.config.load import load
from waystation.config.search import own_search
from waystation.conversation.failure import Failure
from waystation.conversation.search import Page, Query
from waystation.errors import Refusal
from waystation.router.search.exchange import chosen, read_pages


def read(name, reply):
    return read_pages(search_services()[name], json.dumps(reply).encode())


@pytest.fixture
def configured(tmp_path):
    def configured(settings, **environ):
        (tmp_path / "config.yaml").write_text(json.dumps(settings))
        return load(tmp_path / "config.yaml", {"WAYSTATION_LOCAL_SERVERS": "", **environ})

    return configured


@pytest.mark.parametrize("name", search_services())
def test_each_services_reply_is_read(name):
    (page,) = read(name, SAMPLES[name])
    assert (page.title, page.url, page.snippet) == (TITLE, URL, SNIPPET)
    service = search_services()[name]
    assert all(endpoint in vendors()[service.vendor].endpoints for endpoint in service.endpoints)


def test_a_tools_result_may_come_as_an_event():
    body = f"id:1\nevent:message\ndata:{json.dumps(SAMPLES['glm-plan'])}\n\n".encode()
    assert read_pages(search_services()["glm-plan"], body)[0].url == URL


@pytest.mark.parametrize(
    ("name", "reply", "said"),
    [
        ("minimax", {"base_resp": {"status_code": 1004, "status_msg": "login fail"}}, "login fail"),
        ("glm-plan", {"result": {"isError": True, "content": [{"text": "quota"}]}}, "quota"),
        ("glm-plan", {"error": {"message": "no such tool"}}, "no such tool"),
        ("bocha", {"code": 403, "msg": "余额不足"}, "余额不足"),
        ("brave", [], "no list"),
        ("searxng", {"results": [{"url": None}, {"url": "javascript:a"}, 1]}, "web address"),
    ],
)
def test_an_error_under_status_200_is_no_empty_result(name, reply, said):
    with pytest.raises(Failure, match=said):
        read(name, reply)


def test_nothing_found_is_no_failure():
    assert read("brave", {"type": "search"}) == read("searxng", {"results": []}) == []


def test_a_page_stays_on_its_own_lines():
    entry = {"title": "a\n2. b\x1b[2J\u202e", "url": URL, "content": "c" * 9000 + "\ud800"}
    assert read("tavily", {"results": [entry]}) == [Page("a 2. b[2J", URL, "c" * 700)]


@pytest.mark.parametrize(
    ("domain", "url", "within"),
    [
        ("a.example", "https://docs.A.example./x", True),
        ("a.example", "https://w%77w.%41.EXAMPLE/", True),
        ("a.example/水獭", "https://a.example/%E6%B0%B4%E7%8D%AD/1", True),
        ("a.example", "https://www.a。example。/", True),
        ("a.example..", "https://a.example/", True),
        ("a.example", "https://nota.example/", False),
        ("a.example", "https://a.example.b.example/", False),
        ("a.example", "https://a.example@b.example/a.example", False),
        ("https://a.example/", "http://a.example:8080", True),
        ("*.a.example", "https://b.a.example", True),
        ("a.example/blog", "https://a.example/blog/1", True),
        ("a.example/blog", "https://a.example/blogs", False),
        ("水獭.example", "https://" + "水獭.example".encode("idna").decode(), True),
        ("", "https://a.example", False),
    ],
)
def test_domain_filters(domain, url, within):
    pages = [Page("", url)]
    assert bool(chosen(pages, Query("q", allowed=((domain,),)))) == within
    assert bool(chosen(pages, Query("q", blocked=(domain,)))) != within


def test_a_querys_domains_cannot_widen_the_users():
    pages = [Page("", "https://a.example"), Page("", "https://b.example")]
    assert chosen(pages, Query("q", allowed=(("a.example", "b.example"), ("b.example",)))) == pages[1:]


def test_a_damaged_reply_gives_pages_or_a_failure():
    chance, outcomes = random.Random(1), set()
    for name, sample in [*SAMPLES.items()] * 150:
        data = bytearray(json.dumps(sample).encode())
        data[chance.randrange(len(data))] = chance.choice(b'"[]{}:\\/ 0a\xff')
        try:
            outcomes.add(len(chosen(read_pages(search_services()[name], bytes(data)), Query("q"))))
        except Failure:
            outcomes.add("failure")
    assert outcomes >= {1, "failure"}


@pytest.mark.parametrize(
    ("name", "entry", "url"),
    [
        ("deepseek", {"protocol": "messages"}, "https://api.deepseek.com/v1/tools/search"),
        ("kimi", {"endpoint": "china"}, "https://api.moonshot.cn/v1/tools/search"),
        ("kimi", {"endpoint": "plan"}, "https://api.kimi.com/coding/v1/search"),
        ("glm", {"endpoint": "international"}, "https://api.z.ai/api/paas/v4/web_search"),
        ("glm", {"endpoint": "china-plan"}, "https://open.bigmodel.cn/api/mcp/web_search_prime/mcp"),
        ("work", {"base_url": "https://api.minimax.cn/v1"}, "https://api.minimax.cn/v1/coding_plan/search"),
        ("ollama", {"endpoint": "cloud"}, "https://ollama.com/api/web_search"),
        ("ollama", {}, None),
        ("qwen", {}, None),
        ("reseller", {"base_url": "https://reseller.example/v1"}, None),
    ],
)
def test_the_search_that_a_model_key_buys(configured, name, entry, url):
    found = own_search(configured({"providers": {name: {"api_key": "k", **entry}}}).sources[name])
    assert (found and found.url) == url


def test_a_services_key_is_a_secret_and_its_name_is_no_providers(configured):
    config = configured({"search": {"service": "Ollama"}}, OLLAMA_API_KEY="k")
    assert config.search.name == "ollama-search"
    assert "t" in configured({"search": {"service": "tavily"}}, TAVILY_API_KEY="t").secrets


@pytest.mark.parametrize(
    ("search", "fix"),
    [
        ({"service": "bing"}, "There are: searxng"),
        ({"service": "searxng"}, "Set `base_url`"),
        ({"service": "brave"}, "BRAVE_API_KEY"),
        ({"base_url": "http://localhost:8888"}, "which `service`"),
        ({"service": "exa", "api_key": "a\nb"}, "line break"),
    ],
)
def test_a_mistake_in_the_settings_names_its_fix(configured, search, fix):
    with pytest.raises(Refusal, match=fix):
        configured({"search": search})
