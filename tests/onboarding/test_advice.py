"""Errors that name the fix."""

import pytest
from support.node import free_port
from support.provider import MODEL, Raw

from waystation.config.load import load
from waystation.doctor.checkup import examine
from waystation.errors import Refusal

ASKED = {"messages": [{"role": "user", "content": "Hi"}]}


def faults(*components):
    return "\n".join(
        f"{c.status} {c.subject}: {c.message} {c.fix}" for c in examine(components) if c.status != "ok"
    )


def test_a_refused_key_names_its_variable_and_a_plans_key_is_not_told_to_top_up(vendors, new_node, key):
    vendors.accounts["open.bigmodel.cn/api/paas/v4"] = {key: Raw(429, {"error": {"code": "1113"}})}
    config = {"providers": {"deepseek": {"api_key": "${MINE}"}}, "providers_from_environment": True}
    node = new_node(config, {"ZHIPU_API_KEY": key, "MOONSHOT_API_KEY": key, "MINE": key}).start()
    said = {
        name: node.request("/v1/chat/completions", ASKED | {"model": f"{name}/m"}).text
        for name in ("glm", "kimi", "deepseek")
    }
    assert "If the key is for a plan, run `waystation add glm`" in said["glm"]
    assert "MOONSHOT_API_KEY" in said["kimi"] and "`waystation add kimi` finds the right one" in said["kimi"]
    assert "the variable MINE" in said["deepseek"] and key not in str(said)
    assert "MOONSHOT_API_KEY" in str(node.json("doctor")["checks"])


@pytest.mark.parametrize("asked", ["any", "openai/gpt-6-luna"])
def test_an_ignored_base_url_is_mentioned(monkeypatch, asked):
    environ = {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://lab.test/v1"}
    with pytest.raises(Refusal, match=r"OPENAI_BASE_URL is set but ignored.*waystation add"):
        load(None, environ | {"WAYSTATION_LOCAL_SERVERS": ""}).route(asked)
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    assert "OPENAI_BASE_URL is set but ignored" in faults("providers")
    monkeypatch.setenv("OPENAI_API_KEY", "wsk_own")
    assert "OPENAI_BASE_URL" not in faults("providers")


def test_doctor_sees_a_reseller_with_no_mapping(new_node, provider):
    new_node({"providers": {"lab": provider.settings()}})
    assert faults("providers").startswith("problem routes: Nothing serves claude-sonnet")


def test_doctor_sees_a_client_that_was_set_up_while_nothing_runs(gateway):
    assert gateway.run("setup", "claude").returncode == 0
    assert "problem" not in faults("clients")
    gateway.stop()
    assert "problem claude: `waystation setup` points it at the daemon" in faults("clients")


def test_doctor_checks_the_federation_alone(gateway, provider):
    report = gateway.json("doctor", "--component", "federation")
    assert not report["ok"] and "federation init" in report["checks"][0]["fix"]
    gateway.run("federation", "init", "--name", "me", "--endpoint", f"wss://127.0.0.1:{free_port()}")
    assert [(c.status, c.subject) for c in examine(["federation"])] == [("ok", "federation")]
    gateway.stop()
    assert "peers cannot reach" in faults("federation") and not provider.requests


def test_explain_takes_a_model_or_a_request_id(gateway, provider):
    assert f"Goes to    scripted/{MODEL}" in gateway.run("explain", "claude-opus-5-5").stdout
    assert gateway.json("explain", "scripted/x")["model"] == "x" and not provider.requests
    id = gateway.request("/v1/chat/completions", ASKED | {"model": "m"}).headers["x-request-id"]
    assert gateway.json("explain", id)[0]["reason"] == "model_mapping has default"
    assert "cannot be read" in gateway.json("explain", "missing.json")["message"]


def test_explain_says_why_the_first_model_of_a_route_is_passed_over(new_node, new_provider, provider):
    broke = new_provider(lambda _: Raw(402, {"error": {"message": "Insufficient Balance"}}))
    providers = {"plan": broke.settings(), "paid": provider.settings()}
    node = new_node({"providers": providers, "model_mapping": {"default": ["plan/a", "paid/b"]}}).start()
    node.request(
        "/v1/chat/completions", {"model": "default", "messages": [{"role": "user", "content": "Hi"}]}
    )
    said = node.run("explain", "default").stdout
    assert "Goes to    paid/b" in said and "Cooldown   a, key 1: billing" in said
