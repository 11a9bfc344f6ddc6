"""What may leave in a search query, and what the report says of it."""

import pytest
from support.rig import Rig
from support.search import SearchServer

SEARCH = {"type": "web_search_20250305", "name": "web_search"}
PASSWORD = "Winter@9xK2pq"


@pytest.fixture
def service():
    with SearchServer() as server:
        yield server


@pytest.fixture
def start(new_node, provider, service):
    search = {"search": {"service": "searxng", "base_url": service.url}}
    return lambda **gates: Rig(new_node(provider.config() | search | {"gates": gates}).start(), provider)


def search(rig, query):
    body = {"model": "any", "commands": {"search_query": [{"q": query}]}}
    return rig.node.request("/v1/alpha/search", body).json()["output"]


def test_the_report_says_what_a_query_took_along(start, service):
    rig = start(record_passed=True)
    search(rig, "ann.lee@corp-mail.com card 4111  1111\n1111  1111")
    assert "4111" not in repr(service.requests)
    [flow] = rig.node.json("report", "--since", "today")["flows"]
    assert (flow["masked"], flow["passed"], flow["notChecked"]) == ({"credit_card": 1}, {"email": 1}, 0)


def test_a_password_that_an_exempt_model_read_is_not_searched_for(start, service):
    rig = start(exempt_providers=["scripted"])
    assert rig.post("messages", f"DB_PASSWORD={PASSWORD}\nPGPASSWORD=postgres", "any").status == 200
    assert "holds a secret" in search(rig, f"{PASSWORD} refused")
    asked = rig.post("messages", f"Search for the query: {PASSWORD} refused", "any", tools=[SEARCH])
    assert "holds a secret" in asked.text and not service.requests
    search(rig, "postgres login refused")
    assert len(service.requests) == 1


def test_a_blank_query_is_not_sent(start, service):
    assert "A query takes 1 to" in search(start(), " \n")
    assert not service.requests
