"""What a launcher says before a client could go wrong without a word."""

import pytest
import yaml
from support.provider import MODEL
from support.waiting import wait_until


def test_the_named_model_is_passed_on_for_side_requests(launch, gateway):
    named = launch(gateway, "claude", "--model", "scripted/mine")["environ"]
    assert "x-waystation-model: scripted/mine" in named["ANTHROPIC_CUSTOM_HEADERS"]
    assert "x-waystation-model" not in launch(gateway, "claude")["environ"]["ANTHROPIC_CUSTOM_HEADERS"]
    typo = launch(gateway, "claude", "--model", "scriptd/mine")
    assert typo["status"] == 1 and "Did you mean scripted?" in typo["said"]


@pytest.mark.parametrize("client", ["claude", "codex", "opencode"])
def test_a_local_window_that_the_first_request_would_overflow_is_refused(launch, new_node, provider, client):
    entry = provider.settings(models={MODEL: {"context_window": 4096}})
    launched = launch(new_node({"providers": {"ollama": entry}}).start(), client)
    assert (
        launched["status"] == 1
        and "4,096" in launched["said"]
        and "OLLAMA_CONTEXT_LENGTH" in launched["said"]
    )


def test_a_file_that_is_not_in_force_is_mentioned(launch, gateway):
    (gateway.home / "config.yaml").write_text("")
    wait_until(lambda: "cut short" in gateway.output)
    assert "cut short" in launch(gateway, "codex")["said"]


@pytest.fixture
def two_providers(new_node, provider):
    providers = {"deepseek": provider.settings(models={}), "lab": provider.settings(models={"own-7b": {}})}
    mapping = {"default": "deepseek/deepseek-flash", "cheap": "lab/own-7b"}
    rules = [{"when": {"model": "own"}, "use": "lab/own-7b"}]
    return new_node({"providers": providers, "model_mapping": mapping, "rules": rules}).start()


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("deepseek-v4-pro", "deepseek/deepseek-v4-pro"),
        ("lab", "lab/own-7b"),
        ("own-7b", "own-7b"),
        ("cheap", "cheap"),
        ("own", "own"),
        ("opus", "waystation-opus-5-5"),
    ],
)
def test_a_typed_name_gets_that_model_and_not_the_default(launch, two_providers, typed, asked):
    launched = launch(two_providers, "claude", "--model", typed)
    assert launched["environ"]["ANTHROPIC_MODEL"] == asked and "No model is named" not in launched["said"]


def test_every_launcher_reads_a_typed_name_alike(launch, two_providers):
    codex = launch(two_providers, "codex", "exec", "--model=lab", "Hi")
    assert codex["arguments"][-4:] == ["exec", "-m", "lab/own-7b", "Hi"]
    opencode = launch(two_providers, "opencode", "-m", "lab")
    assert "waystation/lab/own-7b" in opencode["environ"]["OPENCODE_CONFIG_CONTENT"]
    for client in ("claude", "codex", "opencode"):
        assert "No model is named 'lbb'" in launch(two_providers, client, "--model", "lbb")["said"]
    assert "AMBIGUOUS_MODEL" in launch(two_providers, "claude", "--model", "-")["said"]


@pytest.mark.parametrize(("window", "said"), [(16_384, "WINDOW_TOO_SMALL"), (32_768, "compacts at nearly")])
def test_claude_code_needs_room_beyond_its_own_prompt(launch, new_node, provider, window, said):
    entry = provider.settings(models={MODEL: {"context_window": window}})
    assert said in launch(new_node({"providers": {"ollama": entry}}).start(), "claude")["said"]


def test_settings_that_were_just_saved_apply_to_the_next_command(gateway):
    file = gateway.home / "config.yaml"
    settings = yaml.safe_load(file.read_text())
    file.write_text(yaml.safe_dump(settings | {"default_model": "scripted/other"}, sort_keys=False))
    gateway.call("launch.instance", environ={})
    assert gateway.call("models.choices")["current"] == "scripted/other"


def test_a_terminal_that_trusts_other_certificates_gets_its_own_daemon(new_node, provider, tmp_path):
    gateway = new_node(provider.config(), {"SSL_CERT_FILE": str(tmp_path / "old.pem")}).start()
    assert gateway.call("launch.instance", environ={})["instance"] is None
    assert gateway.call("launch.instance", environ={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})["instance"]
