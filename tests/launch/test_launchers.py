import json
import os
import time
import tomllib
from pathlib import Path

import pytest
from support.node import is_private
from support.provider import MODEL

from waystation.control import Gateway
from waystation.launch.command import KEPT_SECONDS, private_file

HELLO = {"model": "any", "messages": [{"role": "user", "content": "Hello."}]}


def settings_of(launched):
    assert launched["arguments"][0] == "--settings"
    return json.loads(Path(launched["arguments"][1]).read_text())


def codex_settings_of(launched):
    pairs = zip(launched["arguments"], launched["arguments"][1:], strict=False)
    return tomllib.loads("\n".join(value for option, value in pairs if option == "-c"))


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_arguments_and_exit_status_pass_through(launch, gateway, client):
    arguments = ["--help", "-p", "two words", "--", "--model", "$(not run)"]
    launched = launch(gateway, client, *arguments, env={"no_proxy": "intranet"})

    assert launched["arguments"][-len(arguments) :] == arguments
    assert launched["status"] == 7
    assert launched["environ"]["NO_PROXY"] == "intranet,127.0.0.1,localhost,::1"
    assert f"scripted/{MODEL}" in launched["said"]
    assert gateway.call("launch.key")["key"] not in " ".join(launched["arguments"]), "`ps` would show it"


def test_a_missing_client_is_one_line_with_the_fix(new_node, tmp_path):
    node = new_node()
    done = node.run("codex", env={"PATH": str(tmp_path)})

    assert done.returncode == 1
    assert (
        done.stderr == "CLIENT_NOT_FOUND: `codex` is not on PATH. Install it: npm install -g @openai/codex\n"
    )
    assert node.daemon is None


def test_help_is_given_even_when_the_client_cannot_start(new_node, tmp_path):
    done = new_node().run("codex", "--help", env={"PATH": str(tmp_path)})

    assert done.returncode == 0
    assert done.stdout.startswith("Usage: waystation codex") and "npm install" in done.stderr


def test_it_says_what_to_set_and_then_one_variable_is_enough(launch, new_node):
    node = new_node()
    launched = launch(node, "claude")
    assert launched["status"] == 1
    assert launched["said"].startswith("NO_PROVIDER: No provider") and "DEEPSEEK_API_KEY" in launched["said"]

    launched = launch(node, "claude", env={"DEEPSEEK_API_KEY": "never sent"})
    assert launched["said"].startswith("waystation: deepseek/")
    assert launched["environ"]["ANTHROPIC_BASE_URL"] == node.url


def test_models_and_explain_see_a_key_that_the_running_daemon_lacks(new_node):
    node = new_node()
    explain = {"input": json.dumps(HELLO)}
    assert node.json("explain", "-", **explain)["error"] == "NO_PROVIDER"

    key = {"DEEPSEEK_API_KEY": "never sent"}
    assert node.json("explain", "-", env=key, **explain)["provider"] == "deepseek"
    assert node.json("models", env=key)["models"][0]["target"].startswith("deepseek/")


def test_what_env_printed_is_not_taken_for_another_key(launch, new_node):
    node = new_node()
    printed = node.json("env", env={"OPENAI_API_KEY": "never sent"})

    launched = launch(node, "codex", env=printed)

    assert launched["said"].startswith("waystation: openai/") and node.url in launched["said"]


def test_each_client_gets_the_window_of_the_model_that_it_will_reach(launch, new_node, provider):
    models = {"small": {"context_window": 50_000, "max_output": 4000}, "large": {"context_window": 900_000}}
    mapping = {"claude-sonnet": "scripted/small", "claude-opus": "scripted/large", "gpt": "scripted/large"}
    node = new_node(provider.config(models=models) | {"model_mapping": mapping})

    usual = launch(node, "claude")["environ"]
    assert usual["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] == "50000"
    assert usual["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] == "4000"
    assert "claude" not in usual["ANTHROPIC_MODEL"]
    node.request("/v1/chat/completions", HELLO | {"model": usual["ANTHROPIC_MODEL"]})
    assert provider.requests[-1].body["model"] == "small"

    chosen = launch(node, "claude", "--model=opus")
    assert chosen["environ"]["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] == "900000"
    assert "scripted/large" in chosen["said"] and len(chosen["arguments"]) == 2

    assert "scripted/large" in launch(node, "claude", "--model", "Best")["said"]
    assert launch(node, "claude", "--model", "opusplan")["environ"]["ANTHROPIC_MODEL"] == "opusplan"
    assert usual["ANTHROPIC_DEFAULT_FABLE_MODEL"] == usual["ANTHROPIC_MODEL"]

    catalog = codex_settings_of(launch(node, "codex", "exec", "-mgpt-next"))["model_catalog_json"]
    entry = json.loads(Path(catalog).read_text())["models"][0]
    assert (entry["slug"], entry["context_window"]) == ("gpt-next", 900_000)

    opencode = launch(node, "opencode", "-m", "scripted/small")["environ"]["OPENCODE_CONFIG_CONTENT"]
    limit = json.loads(opencode)["provider"]["waystation"]["models"]["scripted/small"]["limit"]
    assert limit == {"context": 50_000, "output": 4000}


def test_claude_is_not_handed_a_real_key_or_login(launch, gateway):
    own = {"ANTHROPIC_API_KEY": "mine", "CLAUDE_CODE_OAUTH_TOKEN": "mine", "CLAUDE_CODE_USE_VERTEX": "1"}
    assert not own.keys() & launch(gateway, "claude", env=own)["environ"].keys()


def test_the_users_own_settings_are_merged_into_a_private_file(launch, gateway, tmp_path):
    own = {"env": {"NOTE": "你好", "ANTHROPIC_BASE_URL": "elsewhere"}, "permissions": {"deny": ["WebFetch"]}}
    file = tmp_path / "own.json"
    file.write_text(json.dumps(own, ensure_ascii=False, indent=1), encoding="utf-8-sig", newline="\r\n")

    launched = launch(gateway, "claude", "--settings", file)

    merged = settings_of(launched)
    assert (merged["env"]["NOTE"], merged["env"]["ANTHROPIC_BASE_URL"]) == ("你好", gateway.url)
    assert merged["permissions"]["deny"] == ["WebFetch"]
    assert is_private(Path(launched["arguments"][1]))


def test_launch_files_go_a_month_after_their_last_use():
    unused, used = (Path(private_file({"launch": number})) for number in range(2))
    for file in (unused, used):
        os.utime(file, (0, time.time() - KEPT_SECONDS - 1))
    private_file({"launch": 1})
    assert list(used.parent.iterdir()) == [used]


def test_a_profiles_limit_is_not_bypassed_unasked(new_node, provider, tmp_path):
    private = {"directories": [str(tmp_path)], "providers": ["ollama"]}
    node = new_node(provider.config() | {"profiles": {"private": private}}, {"HOME": str(tmp_path)})
    assert "OPENAI_BASE_URL" in node.json("env")
    assert (
        node.json("env", cwd=tmp_path)["error"] == node.json("setup", "codex")["error"] == "PROFILE_BYPASSED"
    )
    assert f"scripted/{MODEL}" in node.run("env", "--ignore-profiles", cwd=tmp_path).stderr
    assert "file" in node.json("setup", "codex", "--ignore-profiles")
    assert "does not hold for codex" in node.run("doctor").stdout


def test_auto_mode_gives_way_and_any_other_choice_stands(launch, gateway, tmp_path):
    for options in ([], ["--permission-mode", "auto"]):
        launched = launch(gateway, "claude", *options)
        assert settings_of(launched)["permissions"] == {"defaultMode": "default"}
        assert "Auto mode" in launched["said"] and "auto" not in launched["arguments"]

    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text('{"permissions": {"defaultMode": "plan"}}')
    launched = launch(gateway, "claude")
    assert "permissions" not in settings_of(launched) and "Auto mode" not in launched["said"]


def test_a_route_to_claude_itself_keeps_the_name_and_auto_mode(launch, new_node, provider):
    mapping = {"claude-sonnet": "scripted/claude-sonnet-5-5"}
    launched = launch(new_node(provider.config(protocol="messages") | {"model_mapping": mapping}), "claude")

    assert launched["environ"]["ANTHROPIC_MODEL"] == "claude-sonnet-5-5"
    assert launched["environ"]["ANTHROPIC_DEFAULT_HAIKU_MODEL"] == "claude-sonnet-5-5", "it has no route"
    assert "permissions" not in settings_of(launched)


def test_bad_arguments_are_refused_in_one_line(launch, gateway):
    for arguments in (
        ["claude", "--settings", "missing.json"],
        ["claude", "--settings", '{"env": 3}'],
        ["claude", "--model"],
        ["codex", "-c", 'model_provider="openai"'],
    ):
        launched = launch(gateway, *arguments)
        assert launched["status"] == 1
        assert launched["said"].startswith("INVALID_ARGUMENT") and launched["said"].count("\n") == 1


def test_a_member_uses_the_teams_gateway_and_starts_nothing(launch, new_node, gateway):
    member = new_node(env={"WAYSTATION_URL": f"{gateway.url}/v1/"})
    key = gateway.json("keys", "create", "member")["key"]

    environ = launch(member, "claude", env={"WAYSTATION_KEY": key})["environ"]

    assert (environ["ANTHROPIC_BASE_URL"], environ["ANTHROPIC_AUTH_TOKEN"]) == (gateway.url, key)
    assert member.json("env", env={"WAYSTATION_KEY": key})["OPENAI_API_KEY"] == key
    assert "WAYSTATION_KEY" in launch(member, "claude")["said"]
    assert launch(member, "claude", env={"WAYSTATION_KEY": "wrong"})["status"] == 1
    member.env["WAYSTATION_KEY"] = key
    assert gateway.url in member.run("status").stdout
    assert member.run("models").stdout.split()[:5] == ["NAME", "TARGET", "WINDOW", "OUTPUT", "default"]
    assert "operator" in member.json("explain", "-", input=json.dumps(HELLO))["message"]
    assert member.daemon is None


def test_a_terminal_never_spends_another_terminals_key(new_node, provider):
    node = new_node(provider.config(api_key="${SCRIPTED_KEY}"))

    def key_spent_by(env):
        variables = node.json("env", env=env)
        Gateway(variables["OPENAI_BASE_URL"], variables["OPENAI_API_KEY"]).post("/chat/completions", HELLO)
        return provider.requests[-1].headers["Authorization"].removeprefix("Bearer ")

    terminals = [{"SCRIPTED_KEY": key} for key in ("first", "second", "second\r", "first")]
    assert [key_spent_by(env) for env in terminals] == ["first", "second", "second", "first"]
    assert key_spent_by({}) == "first", "a terminal with no key of its own shares the daemon"

    assert len(node.json("status")["daemons"]) == 2
    assert len(node.json("stop")["stopped"]) == 2
    assert node.json("status") == {"running": False, "daemons": []}
