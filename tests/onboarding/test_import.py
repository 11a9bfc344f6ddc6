import json
import os
import sqlite3
from contextlib import closing

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.imports import USUAL_PLACES, install, sample

from waystation.config.edit import draft
from waystation.config.load import load
from waystation.dialects.table import DIALECTS
from waystation.errors import Refusal
from waystation.onboarding.importing.files import carry
from waystation.onboarding.importing.migration import Migration
from waystation.router.context import RequestContext
from waystation.router.routing.choice import choose_route
from waystation.router.routing.conversations import Conversation


@pytest.fixture(autouse=True)
def _relay_key(monkeypatch, key):
    monkeypatch.setenv("RELAY_KEY", key)


def route(asked):
    return [{t.name: t.weight for t in step} for step in load(None, os.environ).route(asked)[0]]


def test_claude_code_routers_scenarios_keep_their_meaning(run, key, user):
    install("claude-code-router.json", key, user)
    left = "\n".join(run("import", "--yes")["notCarried"])
    assert all(name in left for name in ("APIKEY", "enhancetool", "provider gemini", "route webSearch"))
    config, conversation = load(None, os.environ), Conversation()

    def model(*texts, asked="claude-sonnet-5-5", **fields):
        turns = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
        usual = {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}
        body = {"model": asked, "max_tokens": 9000, "messages": turns} | usual | fields
        context = RequestContext(DIALECTS["messages"].read_request(body), {}, len(json.dumps(body)), None)
        chosen = choose_route(config, context, conversation)[0][0][0].model_id
        conversation.sent = object()  # it is under way from now on
        return chosen

    assert model("Hi") == "main"
    assert model("Hi", asked="claude-haiku-5-5") == "small"
    assert model("Hi", thinking={"type": "enabled", "budget_tokens": 2000}) == "deep"
    assert model("Hi", output_config={"effort": "max"}) == "deep"
    assert model("Plan mode is active.", "Yes.", "Go on.") == "deep"
    assert model("Plan mode is active.", "Yes.", "## Exited Plan Mode") == "main"
    assert model("Hi", "Yes.", "some words " * 40_000) == "long"
    assert model("A summary.") == "main"
    kimi = config.providers["kimi"]
    assert (kimi.base_url, kimi.protocol, kimi.timeout) == (
        "https://api.moonshot.cn/anthropic",
        "messages",
        600,
    )
    assert config.settings.vision_model == "kimi/kimi-k3"
    assert config.route("claude-haiku-5-5")[0][0][0].model.max_output == 4096


def test_claude_code_routers_database(run, key, user):
    provider = {
        "name": "Lab",
        "baseUrl": "https://lab.test",
        "type": "anthropic_messages",
        "models": ["a", "b/c"],
    }
    provider["credentials"] = [{"apiKey": key}, {"apiKey": "second"}, {"apiKey": "off", "enabled": False}]
    profile = {"agent": "claude-code", "enabled": True, "model": "Lab/b/c"}
    router = {"fallback": {"mode": "model-chain", "models": ["Lab/a"]}, "rules": [{"type": "script"}]}
    settings = {"Providers": [provider], "Router": router, "profile": {"profiles": [profile]}}
    (user / ".claude-code-router").mkdir()
    with closing(sqlite3.connect(user / ".claude-code-router" / "config.sqlite")) as database, database:
        database.execute("CREATE TABLE app_config (key, value_json)")
        database.execute("INSERT INTO app_config VALUES ('default', ?)", [json.dumps(settings)])
    assert "Router.rules" in run("import", "--yes")["notCarried"][0]
    assert route("x") == [{"lab/b/c": 1}, {"lab/a": 1}]
    assert load(None, os.environ).providers["lab"].keys == (key, "second")


def test_a_proxy_is_not_set_for_this_machine_and_a_retired_model_is_named(run, key, user):
    urls = {"ollama": "http://localhost:11434/v1", "deepseek": "https://api.deepseek.com"}
    listed = [{"name": n, "api_base_url": urls[n], "api_key": key, "models": ["deepseek-chat"]} for n in urls]
    (user / "file").write_text(json.dumps({"Providers": listed, "PROXY_URL": "http://proxy.test:1"}), "utf-8")
    assert "deepseek/deepseek-chat is retired" in run("import", "file", "--yes")["notes"][0]
    assert [p.proxy for p in load(None, os.environ).providers.values()] == [None, "http://proxy.test:1"]


def test_litellms_groups_fallbacks_and_prices(run, key, user):
    left = "\n".join(run("import", install("litellm.yaml", key, user), "--yes")["notCarried"])
    assert all(
        name in left for name in ("bedrock", "fallback from coder to big", "master_key", "api_version")
    )
    spare = {"deepseek/deepseek-flash": 1}
    assert route("coder") == route("claude-opus-5-5") == [{"relay/main": 3, "relay/org/small": 1}, spare]
    assert route("gpt-6") == [spare] and route("cloud/mine") == [{"azure/mine": 1}]
    config = load(None, os.environ)
    main = config.route("coder")[0][0][0]
    assert (main.model.price.input, main.model.price.output, main.model.context_window) == (0.3, 1.2, 200_000)
    assert main.provider.attempts == 2 and config.settings.providers["deepseek"].requests_per_minute == 30
    assert config.providers["azure"].base_url == "https://mine.openai.azure.com/openai/v1"


def test_litellms_includes_orders_and_unset_variables(run, user):
    def deployment(model, **more):
        given = {"model": f"openai/{model}", "litellm_credential_name": "lab", **more}
        return {"model_name": "*", "litellm_params": given}

    listed = [
        deployment("late", order=2),
        deployment("early", order=1),
        deployment("x", api_key="os.environ/NO"),
    ]
    lab = {
        "credential_name": "lab",
        "credential_values": {"api_base": "http://lab.test/v1", "api_key": "os.environ/K"},
    }
    top = {"include": ["more.yaml"], "credential_list": [lab], "environment_variables": {"K": "own"}}
    (user / "more.yaml").write_text(yaml.safe_dump({"model_list": listed}), "utf-8")
    (user / "top.yaml").write_text(yaml.safe_dump(top), "utf-8")
    assert "NO, which is not set" in run("import", "top.yaml", "--yes")["notCarried"][0]
    assert route("any") == [{"lab/early": 1}, {"lab/late": 1}]


@pytest.mark.parametrize(
    ("field", "variable", "why"),
    [
        ("api_base", "RELAY", "does not begin with https://"),
        ("api_base", "RELAY_KEY", "takes no key"),
        ("model", "RELAY_KEY", "takes no key"),
        ("timeout", "RELAY_KEY", "takes no key"),
    ],
)
def test_a_key_in_the_wrong_field_is_not_shown(run, key, user, monkeypatch, field, variable, why):
    monkeypatch.setenv(variable, key)
    right = {"model": "openai/m", "api_base": "http://lab.test/v1", "api_key": "k"}
    listed = [
        {"model_name": "swapped", "litellm_params": right | {field: f"os.environ/{variable}"}},
        {"model_name": "right", "litellm_params": right},
    ]
    (user / "top.yaml").write_text(yaml.safe_dump({"model_list": listed}), "utf-8")
    said = run("import", "top.yaml", "--yes")
    assert why in said["notCarried"][0] and key.lower() not in str(said).lower()
    assert list(load(None, os.environ).settings.providers) == ["lab"]


def test_a_key_in_a_header_of_any_name_goes_to_a_key_file(run, key, user):
    given = {"model": "openai/m", "api_base": "http://lab.test/v1"}
    given["extra_headers"] = {"X-Subscription": "os.environ/RELAY_KEY"}
    listed = [{"model_name": "coder", "litellm_params": given}]
    (user / "top.yaml").write_text(yaml.safe_dump({"model_list": listed}), "utf-8")
    assert key not in str(run("import", "top.yaml", "--yes"))
    config = load(None, os.environ)
    assert key not in str(config.document.value) and key in str(config.providers["lab"].headers)


@pytest.mark.parametrize("failover", [(), ("b", "c")])
def test_cc_switchs_current_providers(run, key, user, failover):
    install("cc-switch.json", key, user, failover)
    left = "\n".join(run("import", "--yes")["notCarried"])
    assert "Claude Official" in left and "limitDailyUsd" in left
    assert route("claude-sonnet-5-5") == [{"relay/main": 1}] * bool(failover) + [{"kimi/kimi-for-coding": 1}]
    assert route("gpt-6.2-sol") == [{"relay-2/gpt-6-luna": 1}]
    providers = load(None, os.environ).providers
    assert [(p.endpoint, p.protocol) for p in providers.values()] == [
        (None, "chat"),
        ("plan", "messages"),
        (None, "responses"),
    ]


def test_claude_codes_main_model_wins_and_loses_its_window_suffix(run, key, user):
    install("claude-code.json", key, user)
    run("import", "--yes")
    assert route("claude-sonnet-5-5") == route("claude-opus-5-5") == [{"deepseek/deepseek-v4-pro": 1}]
    assert route("claude-haiku-5-5") == [{"deepseek/deepseek-flash": 1}]


def test_a_seller_of_claude_gets_the_names_as_they_are(run, key, user):
    env = {"ANTHROPIC_BASE_URL": "https://lab.test/api", "ANTHROPIC_AUTH_TOKEN": key}
    (user / "s.json").write_text(
        json.dumps({"env": env | {"ANTHROPIC_CUSTOM_HEADERS": f"X-Key: {key}"}}), "utf-8"
    )
    run("import", "s.json", "--yes")
    assert all(route(name) == [{f"lab/{name}": 1}] for name in ("claude-sonnet-5-5", "claude-haiku-5-5"))
    lab = load(None, os.environ).providers["lab"]
    assert (lab.auth, lab.headers) == ("bearer", {"X-Key": key})


@pytest.mark.parametrize("name", USUAL_PLACES)
def test_it_overwrites_nothing_and_a_second_run_adds_nothing(run, key, user, home, name):
    mine = "model_mapping: {default: relay/own}\nproviders:\n  relay:  # mine\n    base_url: http://a.test\n"
    (home / "config.yaml").write_text(mine, "utf-8")
    file = install(name, key, user)
    with pytest.raises(Refusal, match="add --yes"):
        run("import", file)
    assert (
        not run("import", file, "--dry-run")["written"] and (home / "config.yaml").read_text("utf-8") == mine
    )
    assert "relay/own already" in str(run("import", file, "--yes")["notCarried"])
    written = (home / "config.yaml").read_text("utf-8")
    assert route("x") == [{"relay/own": 1}] and "relay:  # mine" in written and key not in written
    assert not run("import", file, "--yes")["written"]


@pytest.mark.parametrize("name", USUAL_PLACES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_bom_crlf_and_comments_reads_the_same(run, key, user, name, encoding):
    text = sample(name, key)
    (user / "clean").write_text(text, "utf-8")
    odd = f"# 注释\n{text}" if name.endswith("yaml") else f"// 注释\n{text.rstrip()[:-1]}, /* end */}}"
    (user / "odd").write_bytes(odd.replace("\n", "\r\n").encode(encoding))
    assert (
        run("import", "odd", "--dry-run")["settings"] == run("import", "clean", "--dry-run")["settings"] != ""
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"name": "a package"}', "holds no settings"),
        (b"\x89PNG\r\n\x1a\n\xff", "not text"),
        (b"", "holds no settings"),
        (b'{\n"Providers": [}', "not valid JSON.*line 2"),
        (b"SQLite format 3\0" + bytes(200), "cannot be read"),
        (b'{"env": {"ANTHROPIC_API_KEY": "k", "API_TIMEOUT_MS": "10min"}}', "'10min' stands where a number"),
        (b"model_list: [3]", "not as LiteLLM writes it"),
        (b'{"a":' * 9000, "not as another tool"),
        (b'{"env": {"ANTHROPIC_AUTH_TOKEN": "wsk_own"}}', "Waystation itself"),
        (b'{"env": {"ANTHROPIC_AUTH_TOKEN": "sk-ant-oat01-a"}}', "subscription"),
        (b'{"env": {"ANTHROPIC_AUTH_TOKEN": "PROXY_MANAGED"}}', "another local router"),
    ],
    ids=range(11),
)
def test_a_file_of_another_kind_changes_nothing(run, user, home, data, cause):
    (user / "file").write_bytes(data)
    with pytest.raises(Refusal, match=cause):
        run("import", "file", "--yes")
    assert not (home / "config.yaml").exists()


def test_a_repositorys_file_is_not_taken_unseen(run, key, user, monkeypatch):
    (user / "repository").mkdir()
    monkeypatch.chdir(user / "repository")
    install("litellm.yaml", key, user / "repository")
    with pytest.raises(Refusal, match="must be named"):
        run("import", "--yes")
    assert run("import", "--dry-run")["sources"][0]["tool"] == "LiteLLM"


@given(
    st.sampled_from(list(USUAL_PLACES)),
    st.sampled_from([None, 0, True, "", "a b", "${X}", [], [1], {"a": []}]),
    st.data(),
)
def test_any_odd_value_is_carried_or_refused(user, key, name, odd, data):
    inner = settings = yaml.safe_load(sample(name, key).replace("2024-10-21", "v"))
    while True:
        place = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not (inner[place] and isinstance(inner[place], dict | list) and data.draw(st.integers(0, 5))):
            break
        inner = inner[place]
    inner[place] = odd
    (user / "file").write_text(json.dumps(settings), "utf-8")
    migration = Migration(load(None, os.environ), os.environ)
    try:
        carry(user / "file", migration)
        said = draft(migration.changes(), os.environ).summary
    except Refusal as refusal:
        said = refusal.message
    assert key not in said + str(migration.not_carried)
