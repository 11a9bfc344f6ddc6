"""Two replicas on PostgreSQL, behind the nginx example of docs/team.md."""

import asyncio
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.ledger import PRICED, ask, post
from support.provider import Reply
from support.team import Nginx, program
from support.waiting import wait_until


@pytest.fixture
def team(postgres, new_node, provider):
    pool = provider.config(api_key=["first-of-two", "second-of-two"], **PRICED)
    config = pool | {"store": {"url": postgres.new_database(), "secret": "a passphrase"}}
    one, two = (new_node(config).start() for _ in range(2))
    return SimpleNamespace(
        one=one, two=two, key=lambda name, **caps: one.call("keys.create", name=name, **caps)["key"]
    )


@pytest.fixture
def new_nginx(team, tmp_path_factory, cleanup):
    def start(certificate=None):
        nginx = Nginx(tmp_path_factory.mktemp("nginx"), [team.one.url, team.two.url], certificate)
        return cleanup.enter_context(closing(nginx))

    return start


def billed(provider):
    return provider.input_tokens + provider.output_tokens


def recorded(node, **filters):
    report = node.call("usage.report", **filters)
    return report["inputTokens"] + report["outputTokens"]


def test_fifty_parallel_clients_never_pass_a_shared_cap(team, new_nginx, provider):
    async def spend_it_all(request):
        await asyncio.sleep(0.05)
        return Reply("Done.", output_tokens=request.body["max_tokens"])

    def until_refused(_):
        while (answer := post(url, key)).status == 200:
            pass
        return answer.text

    provider.script, url, key = spend_it_all, new_nginx().url, team.key("ana", maxTokens=12_000)
    with ThreadPoolExecutor(50) as clients:
        assert all("BUDGET_EXCEEDED" in text for text in clients.map(until_refused, range(50)))
    assert 11_500 < billed(provider) <= 12_000
    wait_until(lambda: recorded(team.one) == recorded(team.two) == billed(provider))
    wait_until(lambda: all(" ok " in node.output for node in (team.one, team.two)))
    assert team.two.call("audit.verify")["ok"]


def test_a_killed_replica_loses_no_settled_spend_and_its_open_call_is_charged(team, new_nginx, provider):
    url, key = new_nginx().url, team.key("ana", maxTokens=100_000)
    assert {post(url, key).status for _ in range(10)} == {200}
    settled, usual = billed(provider), provider.script
    wait_until(lambda: recorded(team.two) == settled)  # an answer waits only so long for a slow database
    provider.script = lambda request: asyncio.sleep(600)
    with ThreadPoolExecutor() as background:
        background.submit(ask, team.one, key)
        wait_until(lambda: len(provider.requests) == 11)
        team.one.kill()
    provider.script = usual

    assert recorded(team.two, outcome="ok") == settled
    assert {post(url, key).status for _ in range(4)} == {200}
    orphaned = wait_until(lambda: recorded(team.two, outcome="orphaned"))
    assert orphaned > 100 and recorded(team.two) == billed(provider) + orphaned
    assert team.two.call("keys.listing")[0]["reserved"]["tokens"] == 0
    assert team.two.call("audit.verify")["ok"]


def test_a_database_crash_is_survived(team, postgres, provider):
    capped, free = team.key("ana", maxTokens=100_000), team.key("bo")
    assert ask(team.two, capped).status == 200

    def crash_in_mid_call(request):
        provider.script = lambda request: Reply("Hello.")
        postgres.stop()
        return Reply("Hello.")

    provider.script = crash_in_mid_call
    assert ask(team.one, capped).status == 200
    refused = ask(team.one, capped)
    assert (refused.status, refused.headers.get("x-should-retry", "true")) == (503, "true")
    assert "STORE_UNAVAILABLE" in refused.text
    assert ask(team.one, free).status == 200
    wait_until(lambda: team.one.request("/ready").status == 503)

    postgres.start()
    wait_until(lambda: all(node.request("/ready").status == 200 for node in (team.one, team.two)))
    assert ask(team.two, capped).status == 200
    wait_until(lambda: recorded(team.two) == billed(provider))
    assert team.two.call("usage.report", outcome="ok")["attempts"] == len(provider.requests)
    assert all(node.call("audit.verify")["ok"] for node in (team.one, team.two))


def test_a_conversation_keeps_its_provider_key_across_replicas(team, provider):
    key = team.key("ana")
    for number in range(12):
        for node in (team.one, team.two, team.two):
            ask(node, key, text=f"Conversation {number}")
    used = [request.headers["Authorization"] for request in provider.requests]
    assert used[0::3] == used[1::3] == used[2::3] and len(set(used)) == 2


def test_another_replica_takes_over_the_federation(team):
    node_id = team.one.json("federation", "init")["nodeId"]
    assert team.one.call("federation.status")["nodeId"] == node_id
    team.one.kill()
    wait_until(lambda: team.two.json("federation", "invite").get("invite"))
    assert team.two.call("federation.status")["nodeId"] == node_id


def test_a_member_works_through_tls_and_sees_only_their_own_spend(
    team, new_nginx, new_node, provider, tmp_path
):
    certificate = tmp_path / "gateway.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *options.split(), "-keyout", certificate, "-out", certificate], check=True
    )
    gateway = {"WAYSTATION_URL": new_nginx(certificate).url, "WAYSTATION_KEY": team.key("ana", maxUsd=5)}
    member = new_node(env=gateway | {"SSL_CERT_FILE": str(certificate)})
    ask(team.one, team.key("bo"))
    before = billed(provider)
    assert post(gateway["WAYSTATION_URL"], gateway["WAYSTATION_KEY"], trust=certificate).status == 200

    wait_until(lambda: recorded(team.one) == recorded(team.two) == billed(provider))
    report = member.json("usage", "--by", "key", "--key", "bo")
    assert [group["key"] for group in report["groups"]] == ["ana"]
    assert report["inputTokens"] + report["outputTokens"] == billed(provider) - before
    assert report["budget"]["left"]["usd"] == pytest.approx(5 - report["usd"])
    assert "Left of your budget" in member.run("usage").stdout
    assert member.run("usage", env={"WAYSTATION_KEY": "wrong"}).returncode == 1
    assert member.daemon is None


def test_a_copied_store_carries_on_in_postgresql(postgres, new_node, provider):
    config = provider.config(**PRICED)
    node = new_node(config).start()
    key = node.call("keys.create", name="ana", maxUsd=1)["key"]
    ask(node, key)
    node.call("memory.store", key="first", value="Releases go out on Fridays.")
    node_id, usage = node.json("federation", "init")["nodeId"], node.json("usage")
    node.configure(config | {"store": {"url": postgres.new_database(), "secret": "a passphrase"}})
    assert node.json("store", "copy")["error"] == "STILL_RUNNING"
    node.stop()
    assert node.json("usage")["requests"] == 0

    assert node.json("store", "copy")["copied"]["ledger"] == 1
    assert node.json("store", "copy")["error"] == "STORE_NOT_EMPTY"
    assert node.json("usage") == usage
    node.start()
    assert ask(node, key).status == 200 and recorded(node) == billed(provider)
    node.call("memory.store", key="second", value="Fridays are quiet.")
    assert len(node.call("memory.search", query="Fridays")["results"]) == 2
    assert node.call("federation.status")["nodeId"] == node_id
    assert node.call("audit.verify")["ok"]


@pytest.mark.parametrize("own", [{}, {"secret": "a passphrase"}])
def test_a_copy_leaves_the_old_store_as_it_was(postgres, new_node, provider, own):
    config = provider.config(**PRICED)
    node = new_node(config | {"store": own}).start()
    ask(node, node.call("keys.create", name="ana")["key"])
    node.stop()

    def contents():
        with closing(sqlite3.connect(node.home / "store.db")) as connection:
            return (node.home / "store.key").read_bytes(), list(connection.iterdump())

    before = contents()
    node.configure(config | {"store": {"url": postgres.new_database(), "secret": "a passphrase"}})
    assert node.json("store", "copy")["copied"]["ledger"] == 1
    assert contents() == before
    node.configure(config | {"store": own})
    assert node.json("usage")["requests"] == 1
