"""`waystation report`, and the filters and formats that an operator's questions need."""

import csv
import secrets
import time
from datetime import datetime, timedelta

import pytest
from support.ledger import PRICED, ask, attempt
from support.node import Node
from support.provider import StrictProvider

from waystation.operations.records.usage import ListAttempts, ReportUsage
from waystation.store.moments import zone_named

HOSTILE = "=<img src=x onerror=alert(1)>"
CUSTOMER = "Dear Maria Gonzalez, we have your address as 42 Baker Street, London. Write to maria@corp.io."


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """A gateway through which one person sent a customer's data twice, and another a greeting."""
    with StrictProvider() as provider:
        node = Node(tmp_path_factory.mktemp("home"), provider.config(**PRICED)).start()
        keys = [node.call("keys.create", name=name)["key"] for name in (HOSTILE, "bo")]
        text = f"{CUSTOMER}\npassword = 'Zq7{secrets.token_hex(6)}!x'"
        for key, said in (
            (keys[0], text),
            (keys[0], text),
            (keys[1], "Hello."),
            (node.call("launch.key")["key"], text),
        ):
            assert ask(node, key, text=said).status == 200
        node.sizes = [len(request.raw) for request in provider.requests if request.body]
        yield node
        node.close()


def test_it_says_what_was_masked_and_what_passed_for_each_person(used):
    report = used.json("report", "--since", "today")
    flows = {flow["person"]: flow for flow in report["flows"]}
    assert (flows[HOSTILE]["masked"], flows[HOSTILE]["notChecked"]) == ({"password": 2}, 0)
    assert flows[HOSTILE]["passed"] == {"name": 2, "address": 2, "email": 2}
    assert flows[HOSTILE]["bytes"] == sum(used.sizes[:2])
    assert (flows["bo"]["count"], flows["bo"]["masked"], flows["bo"]["passed"]) == (1, {}, {})
    assert (flows["owner"]["masked"], flows["owner"]["notChecked"]) == ({"password": 1}, 1)
    first, second, third = (item["digest"] for item in report["items"])
    assert first == second != third and report["audit"]["ok"]
    assert "Gonzalez" not in str(report) and b"Gonzalez" not in (used.home / "store.db").read_bytes()


def test_a_providers_own_ids_and_signatures_are_not_data_in_the_clear(new_node):
    id, signature = f"toolu_{secrets.token_urlsafe(30)}", secrets.token_urlsafe(300)
    turn = [
        {"type": "thinking", "thinking": "Write to maria@corp.io.", "signature": signature},
        {"type": "tool_use", "id": id, "name": "look", "input": {}},
    ]
    messages = [
        {"role": "user", "content": "Look."},
        {"role": "assistant", "content": turn},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": "Nothing."}]},
    ]
    with StrictProvider() as provider:
        node = new_node(provider.config(protocol="messages") | {"gates": {"record_passed": True}}).start()
        node.request("/v1/messages", {"model": "any", "max_tokens": 100, "messages": messages})
        assert signature.encode() in provider.requests[0].raw
        assert node.json("report")["items"][0]["passed"] == ["email"]


def test_filters(used):
    assert [flow["person"] for flow in used.json("report", "--person", "bo")["flows"]] == ["bo"]
    assert used.json("report", "--until", "yesterday")["flows"] == []
    assert (
        used.call("report.make", provider="other")["flows"]
        == used.call("report.make", peer="x")["flows"]
        == []
    )


def test_text_stays_text(used, tmp_path):
    rows = list(csv.reader(used.run("report", "--csv").stdout.splitlines()))
    assert rows[1][0] == f"'{HOSTILE}"
    used.run("report", "--html", str(tmp_path / "left.html"))
    page = (tmp_path / "left.html").read_text()
    assert "<img" not in page and "&lt;img src=x" in page


def test_an_altered_or_foreign_report_is_detected(used, new_node, tmp_path):
    file, elsewhere = tmp_path / "left.html", new_node()
    key = used.json("report", "--html", str(file))["publicKey"]
    assert used.json("report", "verify", str(file))["ok"]
    assert elsewhere.json("report", "verify", str(file))["error"] == "REPORT_ALTERED"
    assert elsewhere.json("report", "verify", str(file), "--public-key", key)["ok"]
    whole = file.read_bytes()
    for altered in (whole.replace(b"email (2)", b"email (1)"), whole + b"<p>All is well.", whole[:-200]):
        file.write_bytes(altered)
        assert used.json("report", "verify", str(file))["error"] == "REPORT_ALTERED"


def test_the_audit_log_is_filtered_by_key_and_provider(used):
    events = used.json("audit", "--key", HOSTILE, "--provider", "scripted")
    assert {event["type"] for event in events} == {"model_request", "pii_detected"}
    assert len({event["details"]["requestId"] for event in events}) == 2
    assert used.call("audit.events", provider="other") == []


def test_usage_as_csv(used):
    [row] = csv.DictReader(used.run("usage", "--by", "month", "--csv").stdout.splitlines())
    assert (row["month"], row["requests"]) == (time.strftime("%Y-%m", time.gmtime()), "4")


async def test_months_and_since_on_both_databases(store):
    january, february = 1_801_439_999, 1_801_440_000  # a second apart
    for at in (january - 86_400, january, february, february + 60):
        store.recorder.record(attempt(at=at))
    groups = (await ReportUsage(by=("month",)).run(store))["groups"]
    assert [(group["month"], group["attempts"]) for group in groups] == [("2027-01", 2), ("2027-02", 2)]
    assert len(await ListAttempts(since="2027-01-31T23:59:59").run(store)) == 3
    assert len(await ListAttempts(since="2027-02-01T00:00:30").run(store)) == 1


@pytest.mark.parametrize("zone", ["+14:00", "-12:00", "+05:45"])
def test_days_are_those_of_the_zone(used, zone):
    def counts(**period):
        flows = used.call("report.make", zone=zone, **period)["flows"]
        return sum(flow["count"] for flow in flows), sum(flow["bytes"] for flow in flows)

    day = datetime.fromisoformat(used.call("report.make")["items"][0]["time"]).astimezone(zone_named(zone))
    assert counts(since=str(day.date())) == (4, sum(used.sizes))
    assert (
        counts(until=str(day.date() - timedelta(1))) == counts(since=str(day.date() + timedelta(1))) == (0, 0)
    )
