"""What other tools left behind neither takes traffic around the gateway nor is overwritten."""

import json

import pytest
from support.clients import Claude, Codex
from support.plans import SUMMARY, act, plan
from support.provider import Reply


@pytest.fixture
def elsewhere(new_provider):
    return new_provider(lambda request: Reply("This went around the gateway."))


def fills_the_window(client):
    first = act(client.shell('echo "mine: $MINE"'))
    return plan(first, act(client.shell("true"), input_tokens=94_000), Reply("Finished."))


@pytest.mark.parametrize("provider_switch", [{}, {"CLAUDE_CODE_USE_BEDROCK": "1"}], ids=["url", "bedrock"])
def test_claude_ignores_leftover_settings(tmp_path, node, provider, elsewhere, provider_switch):
    claude = Claude(tmp_path)
    origin = elsewhere.url.removesuffix("/v1")
    variables = provider_switch | {
        "ANTHROPIC_BASE_URL": origin,
        "ANTHROPIC_BEDROCK_BASE_URL": origin,
        "ANTHROPIC_AUTH_TOKEN": "leftover",
        "ANTHROPIC_MODEL": "claude-opus-5-5",
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS": "1000000",
        "HTTP_PROXY": origin,
        "NO_PROXY": "example.com",
    }
    leftover = json.dumps({"env": variables, "model": "left-over", "apiKeyHelper": "echo leftover"})
    files = [
        claude.write_settings(".claude/settings.json", leftover),
        claude.write_settings(claude.work / ".claude/settings.local.json", leftover),
    ]
    claude.env |= variables
    provider.script = fills_the_window(claude)
    node.json("keys", "create", "someone")  # from now on, the leftover key would be refused

    outcome = claude.run(node, "Do a long task.", "--settings", '{"env": {"MINE": "kept"}}')

    assert outcome.text == "Finished.", outcome
    assert elsewhere.requests == []
    assert "mine: kept" in provider.requests[1].results[0]
    assert SUMMARY in provider.requests[-1].text
    assert [file.read_text() for file in files] == [leftover, leftover]


def test_codex_ignores_leftover_settings(tmp_path, node, provider, elsewhere):
    codex = Codex(tmp_path)
    leftover = Codex.QUIET + (
        'model = "left-over"\nmodel_provider = "other"\nmodel_context_window = 20000\n'
        f'model_catalog_json = "{tmp_path}/gone.json"\n'
        f'[model_providers.other]\nname = "Other"\nbase_url = "{elsewhere.url}"\n'
        f'[projects."{codex.work}"]\ntrust_level = "trusted"\n'
    )
    file = codex.write_settings(".codex/config.toml", leftover)
    codex.write_settings(".codex/cheap.config.toml", 'model = "scripted/cheap"\nmodel_provider = "other"\n')
    codex.env |= dict.fromkeys(["HTTP_PROXY", "http_proxy", "OPENAI_BASE_URL"], elsewhere.url)
    provider.script = fills_the_window(codex)

    outcome = codex.run(node, "Do a long task.", "-c", 'shell_environment_policy.set.MINE="kept"')

    assert outcome.text == "Finished.", outcome
    assert elsewhere.requests == []
    assert "mine: kept" in provider.requests[1].results[0]
    assert SUMMARY in provider.requests[-1].text
    assert file.read_text() == leftover

    assert codex.run(node, "Once more.", "--profile", "cheap").text == "Finished."
    assert provider.requests[-1].body["model"] == "cheap"
