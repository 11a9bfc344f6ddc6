import json
import os

import pytest
from support.node import free_port
from support.provider import Raw
from support.vendors import RESELLER

from waystation.config.load import load
from waystation.errors import Refusal

PAID, PLAN = "open.bigmodel.cn/api/paas/v4", "open.bigmodel.cn/api/coding/paas/v4"
NO_BALANCE = Raw(429, {"error": {"code": "1113", "message": "Insufficient balance."}})
NO_PLAN = Raw(429, {"error": {"code": "1309", "message": "Your package has expired."}})
USED_UP = Raw(429, {"error": {"code": "1308", "message": "Usage limit reached for 5 hour."}})


def target(asked="default"):
    return load(None, os.environ).route(asked)[0][0][0]


def test_a_mainland_key_is_found_among_that_vendors_addresses_alone(run, vendors, key, home):
    vendors.accounts["api.moonshot.cn/v1"] = {key: None}
    with pytest.raises(Refusal, match="add --yes"):
        run("add", "moonshot", input=key)
    assert not vendors.seen

    assert run("add", "moonshot", "--yes", input=f"\ufeff{key}\r\n")["endpoint"] == "china"
    assert {each.partition("/")[0] for each in vendors.seen} == {
        "api.moonshot.cn",
        "api.moonshot.ai",
        "api.kimi.com",
    }
    assert (target().provider.base_url, target().provider.keys) == ("https://api.moonshot.cn/v1", (key,))
    assert key not in (home / "config.yaml").read_text("utf-8")


@pytest.mark.parametrize(
    ("paid", "plan", "chosen"),
    [
        (None, None, "china-plan"),
        (NO_BALANCE, None, "china-plan"),
        (None, USED_UP, "china-plan"),
        (None, Raw(503, {}), None),
        (None, NO_PLAN, "china"),
    ],
)
def test_paying_per_token_is_chosen_only_without_a_plan(run, vendors, key, paid, plan, chosen):
    vendors.accounts = {PAID: {key: paid}, PLAN: {key: plan}}
    if chosen is None:
        with pytest.raises(Refusal, match="HTTP 503"):
            run("add", "glm", "--yes", input=key)
    else:
        added = run("add", "glm", "--yes", input=key)
        assert added["endpoint"] == chosen and f"Choosing {chosen} (" in added["stderr"]
    assert (PAID in dict(vendors.served)) == (chosen == "china")


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions", "/v1/models"])
def test_a_resellers_url_is_mended(run, vendors, key, path):
    vendors.accounts[f"{RESELLER}/v1"] = {key: None}
    vendors.models = ["text-embedding-3", "claude-sonnet-5-5", "odd", "${HOME}", "glm-5.4"]
    added = run("add", RESELLER + path, input=key)
    assert (added["name"], added["url"], added["protocol"]) == ("relay", f"https://{RESELLER}/v1", "chat")
    assert target("claude-sonnet-5-5").name == "relay/glm-5.4" and target("odd").name == "relay/odd"


@pytest.mark.parametrize("protocol", ["messages", "responses"])
def test_the_protocol_is_detected(run, vendors, key, protocol):
    vendors.accounts[f"{RESELLER}/team/v1"] = {key: None}
    vendors.protocols = {protocol}
    with pytest.raises(Refusal, match="--model"):
        run("add", f"https://{RESELLER}/team", input=key)
    run("add", f"https://{RESELLER}/team", "--model", "own", input=key)
    assert target().provider.protocol == protocol and vendors.requests[-1].dialect == protocol


@pytest.mark.parametrize("model", ["claude-sonnet-5-5", "glm-5.4"])
def test_what_worked_before_still_works(run, vendors, key, monkeypatch, model):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "other")
    vendors.accounts[f"{RESELLER}/v1"] = vendors.accounts["api.openai.com/v1"] = {key: None}
    run("add", RESELLER, "--model", model, input=key)
    run("add", "openai", "--endpoint", "global", input=key)
    assert {target(asked).name for asked in ("x", "claude-sonnet-5-5", "gpt-6.2-sol")} == {
        "deepseek/deepseek-flash"
    }
    assert target(f"relay/{model}").provider.protocol == ("messages" if "claude" in model else "chat")


def test_adding_again_renews_the_key_and_keeps_the_rest(run, vendors, key, home):
    file = home / "config.yaml"
    file.write_text("providers:\n  kimi:\n    api_key: ${key:lost}\n    timeout: 99  # slow\n", "utf-8")
    vendors.accounts["api.kimi.com/coding"] = {key: None}
    with pytest.raises(Refusal, match="Replace"):
        run("add", "kimi", "--endpoint", "plan", input=key)
    run("add", "kimi", "--yes", input=key)
    assert (target().name, target().provider.keys) == ("kimi/kimi-for-coding", (key,))
    assert "timeout: 99  # slow" in file.read_text("utf-8")


def test_the_default_model_follows_a_move_to_a_plan_but_not_a_new_key(run, vendors, key):
    vendors.accounts = {"api.moonshot.cn/v1": {"old": None, "new": None}, "api.kimi.com/coding": {key: None}}
    run("add", "kimi", "--yes", "--model", "kimi-k3", input="old")
    assert run("add", "kimi", "--yes", input="new")["default"] == "kimi/kimi-k3"
    assert run("add", "kimi", "--yes", input=key)["default"] == "kimi/kimi-for-coding"


def test_a_variables_key_goes_only_to_its_own_address(run, vendors, key, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    vendors.accounts[f"{RESELLER}/v1"], vendors.models = {key: None}, ["one"]
    with pytest.raises(Refusal, match="wants a key"):
        run("add", RESELLER)
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://{RESELLER}/v1")
    with pytest.raises(Refusal, match="No key"):
        run("add", "openai", "--yes")
    assert "OPENAI_API_KEY" in run("add", RESELLER)["stderr"]


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        (["kimi"], "wrong", "refused the key"),
        ([RESELLER], "wrong", "refused the key"),
        ([f"{RESELLER}/docs"], "KEY", "web page"),
        ([RESELLER, "--model", "two"], "KEY", "no model two.*It lists one"),
        (["127.0.0.1:PORT"], "KEY", "Connecting failed"),
        (["kimi"], "密钥", "outside ASCII"),
        (["kimmi"], "KEY", "Did you mean kimi"),
        (["KEY"], "", "no vendor of that name"),
        (["azure"], "KEY", "add URL"),
        (["kimi", "--endpoint", "mars"], "KEY", "It has: international, china, plan"),
        ([f"https://me:KEY@{RESELLER}"], "", "holds a key"),
        (["ftp://["], "", "no address"),
        ([RESELLER, "--name", "a/b"], "KEY", "name is letters"),
    ],
)
def test_bad_input_changes_nothing(run, vendors, key, home, arguments, typed, cause):
    vendors.accounts[f"{RESELLER}/v1"], vendors.models = {key: None}, ["one"]
    (home / "config.yaml").write_text("# mine\n", "utf-8")
    arguments = [each.replace("KEY", key).replace("PORT", str(free_port())) for each in arguments]
    with pytest.raises(Refusal, match=cause):
        run("add", *arguments, "--yes", input=typed.replace("KEY", key))
    assert (home / "config.yaml").read_text("utf-8") == "# mine\n" and not list(home.glob("api-keys/*"))


def test_the_daemons_operations_add_a_provider_and_return_no_key(vendors, new_node, key):
    vendors.accounts["api.minimax.cn/v1"] = {key: None}
    node = new_node().start()
    answers = [node.call("settings.vendors")]
    answers += [node.call(f"settings.{name}_provider", target="minimax", key=key) for name in ("try", "add")]
    asked = {"model": "any", "messages": [{"role": "user", "content": "Hi"}]}
    assert node.request("/v1/chat/completions", asked).status == 200
    with pytest.raises(Refusal, match="There is a provider"):
        node.call("settings.add_provider", target="minimax", key=key)
    node.stop()
    assert key not in json.dumps(answers)
    holders = [file for file in node.home.rglob("*") if file.is_file() and key.encode() in file.read_bytes()]
    assert holders == [node.home / "api-keys" / "minimax"]


@pytest.mark.parametrize("chosen", ["", "default_model: deepseek/two\n"])
def test_a_new_default_takes_effect_and_keeps_the_routes(run, vendors, key, home, monkeypatch, chosen):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "other")
    routes = "model_mapping:\n  claude-sonnet: deepseek/one\n  default: [deepseek/one, deepseek/two]\n"
    (home / "config.yaml").write_text(routes + chosen, "utf-8")
    vendors.accounts["api.moonshot.cn/v1"] = {key: None}
    added = run("add", "kimi", "--yes", "--default", input=key)
    assert added["default"] == added["model"] == target("claude-sonnet-5-5").name
    assert "no fallback" in added["warnings"][0] and routes in (home / "config.yaml").read_text("utf-8")


def test_a_local_default_that_is_kept_does_not_pass_to_a_vendor_when_it_stops(
    run, vendors, key, provider, monkeypatch
):
    monkeypatch.setenv("WAYSTATION_LOCAL_SERVERS", "ollama")
    monkeypatch.setenv("OLLAMA_HOST", provider.url.removesuffix("/v1"))
    vendors.accounts["api.moonshot.cn/v1"] = {key: None}
    assert run("add", "kimi", "--yes", input=key)["default"].startswith("ollama/")
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    assert target("claude-sonnet-5-5").provider.name == "ollama"


def test_the_vendors_are_listed_outside_a_terminal_too(run):
    with pytest.raises(Refusal, match="deepseek, qwen"):
        run("add")


@pytest.mark.parametrize(
    ("vendor", "endpoint", "address"),
    [
        ("kimi", "china", "api.moonshot.cn/v1"),
        ("glm", "china-plan", PLAN),
        ("openai", "global", "api.openai.com/v1"),
    ],
)
def test_a_second_account_is_known_as_well_as_the_first(run, vendors, key, vendor, endpoint, address):
    vendors.accounts[address] = {"first": None, key: None}
    model = run("add", vendor, "--endpoint", endpoint, input="first")["model"].partition("/")[2]
    run("add", vendor, "--endpoint", endpoint, "--name", "other", input=key)
    first, second = target(f"{vendor}/{model}"), target(f"other/{model}")
    assert second.model == first.model and second.model.context_window
    assert (second.model.price is None) == ("plan" in endpoint)
    assert (second.provider.protocol, second.provider.keys) == (first.provider.protocol, (key,))
    assert second.name in [entry["id"] for entry in run("models")["models"]]
    assert target().name == target(model).name == first.name
