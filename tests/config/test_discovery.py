from urllib.parse import urlsplit

import pytest
from support.provider import MODEL

from waystation.client_setup import KEY_PREFIX, gateway_variables
from waystation.config.load import load
from waystation.errors import Refusal


def found(**environ):
    return load(None, {"WAYSTATION_LOCAL_SERVERS": "", **environ})


def test_with_nothing_set_a_request_is_told_what_to_set():
    with pytest.raises(Refusal, match="DEEPSEEK_API_KEY"):
        found().route("any")


def test_a_stray_key_does_not_draw_the_names_that_clients_ask_for():
    config = found(DEEPSEEK_API_KEY="a", OPENAI_API_KEY="b", ANTHROPIC_API_KEY="c", MOONSHOT_API_KEY="d")
    asked = ("gpt-6.2-sol", "claude-sonnet-5-5", "kimi-k3", "openai/gpt-6-luna")
    providers = [config.route(name)[0][0][0].provider.name for name in asked]
    assert providers == ["deepseek", "deepseek", "kimi", "openai"]


def test_the_variable_picks_the_endpoint():
    assert "api.z.ai" in found(ZAI_API_KEY="a").providers["glm"].base_url
    assert "bigmodel.cn" in found(ZHIPU_API_KEY="a").providers["glm"].base_url


def test_a_key_that_is_meant_for_another_address_is_left_alone():
    assert not found(**gateway_variables("http://gateway.invalid", f"{KEY_PREFIX}own")).providers
    assert not found(OPENAI_API_KEY=f"{KEY_PREFIX}own").providers
    assert not found(OPENAI_API_KEY="a", OPENAI_BASE_URL="http://reseller.invalid").providers


def test_a_local_server_is_found(provider):
    address = f"0.0.0.0:{urlsplit(provider.url).port}"
    config = found(WAYSTATION_LOCAL_SERVERS="ollama", OLLAMA_HOST=address, OLLAMA_CONTEXT_LENGTH="65536")
    target = config.route("any")[0][0][0]
    assert (target.name, target.model.context_window) == (f"ollama/{MODEL}", 65536)


def test_a_gateway_is_not_taken_for_a_local_server(gateway, tmp_path, monkeypatch):
    url = gateway.url
    monkeypatch.setenv("WAYSTATION_HOME", str(tmp_path))
    assert not found(WAYSTATION_LOCAL_SERVERS="ollama", OLLAMA_HOST=url).providers
