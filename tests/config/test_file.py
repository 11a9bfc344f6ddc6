import re
from pathlib import Path

import pytest

from waystation.config.load import load_settings
from waystation.errors import Refusal

ROOT = Path(__file__).parents[2]
LAB = "providers:\n  lab:\n    base_url: http://lab.invalid/v1\n"
SAMPLE = """\
# 配置
model_mapping:
  claude-sonnet: deepseek-chat
  default: deepseek-chat
providers:
  deepseek:
    base_url: https://api.deepseek.com/v1
    api_key: ${DEEPSEEK_API_KEY}
    timeout: 120
    max_retries: 1
logging:
  file: ./logs/router.log
"""


@pytest.mark.parametrize(
    "data",
    [SAMPLE.encode(), SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"), SAMPLE.encode("utf-16")],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_a_file_is_read_as_editors_save_it(configured, home, data):
    config = configured(data, DEEPSEEK_API_KEY="one\n")
    provider = config.providers["deepseek"]
    assert (provider.keys, provider.timeout, provider.attempts) == (("one",), 120, 2)
    assert config.route("claude-sonnet-5-5")[0][0][0].name == "deepseek/deepseek-chat"
    assert Path(config.settings.logging.file) == home / "logs" / "router.log"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LAB + "    timeuot: 5", "line 4, `providers.lab.timeuot`.*Did you mean `timeout`"),
        (LAB + "    timeout: soon", "line 4, `providers.lab.timeout`"),
        (LAB + "    timeout: .nan", "line 4, `providers.lab.timeout`"),
        (LAB + '    api_key: "\\U00110000"', "line 4.*no character"),
        (LAB + '    api_key: "\\UFFFFFFFF"', "line 4.*no character"),
        (LAB + "    timeout: 1:30", "line 4, `providers.lab.timeout`"),
        (LAB + "    timeout: !!int soon", "line 4, `providers.lab.timeout`"),
        (LAB + "    base_url: http://other.invalid", "line 4.*twice"),
        (LAB + "    api_key: ${ABSENT}", "line 4.*ABSENT is not set"),
        (LAB + "    models:\n      m: {price: {input: -1, output: 1}}", "line 5.*m.price.input"),
        ("model_mapping:\n  default: kimi/m", "line 2.*no provider 'kimi'.*set its key"),
        (LAB + "model_mapping:\n  default: lba/m", "line 5.*no provider 'lba'"),
        (LAB + "model_mapping:\n  default: []", "line 5.*at least one"),
        (LAB + "rules:\n- use: {lab/m: 0}", "line 5, `rules.0.use`"),
        (LAB + "profiles:\n  work: {providers: [lba]}", "line 5.*no provider 'lba'"),
        (LAB.replace("invalid", "invalid:port"), "line 3, `providers.lab.base_url`"),
        (LAB.replace("lab.invalid", "lab..invalid"), "line 3.*no address"),
        (LAB.replace("invalid/", "invalid\\"), "line 3, `providers.lab.base_url`"),
        (LAB + "    proxy: http://proxy.invalid:port", "line 4, `providers.lab.proxy`"),
        ("providers:\n  lab:", "line 2.*base_url"),
        ("providers:\n  deepseek:", "line 2.*DEEPSEEK_API_KEY"),
        ("providers:\n  qwen: {endpoint: mars}", "line 2.*china, international"),
        ("server:\n\tport: 1", "line 2.*spaces"),
        ("server:\n  port:\xa01", "line 1.*plain space"),
        ("logging: {file: ~no-such-user/log}", "line 1, `logging.file`.*no path"),
        ('gates: {policy: "a\\0"}', "line 1, `gates.policy`.*no path"),
        (LAB + "profiles:\n  work: {directories: [~no-such-user]}", "line 5.*no path"),
        (LAB + "profiles:\n  work: {directories: [src/work]}", "line 5.*in full"),
        (LAB + "profiles:\n  work: {directories: [~/work/*]}", "line 5.*no wildcard"),
        (LAB + "    api_key: $LAB_KEY", r"line 4.*write \$\{LAB_KEY\}"),
        (LAB + "    api_key: os.environ/LAB_KEY", r"line 4.*write \$\{LAB_KEY\}"),
        (LAB + "    api_key: ${LAB-KEY}", r"line 4.*as \$\{NAME\}"),
        (LAB + "    protocol: anthropic", "line 4.*one of: .*messages"),
        (LAB + "    timeout: 2m", "line 4.*no unit"),
        (LAB + "    headers: {x-version: 1.5}", "line 4.*in quotes"),
        (LAB + "    headers: {x team: a}", "line 4.*header's name"),
        (LAB + "    models: [a, b]", "line 4.*as a key"),
        (LAB.replace("http://", ""), "line 3.*like https://host"),
        (LAB.replace("/v1", "/v1/chat/completions"), "line 3.*Leave out /chat/completions"),
        (LAB.replace("lab:", "my/lab:"), "line 2.*has no /"),
        ("providers:\n  DeepSeek: {api_key: k}", "line 2.*Did you mean `deepseek`"),
        ("server: {allowed_hosts: a.example}", "line 1.*a list as"),
        ("compliance: hipaa, gdpr", r"line 1.*\[soc2, gdpr\]"),
        ("retry:\n  backoff_factor:", "line 2.*Give it a value"),
        ("server: {host: '0.0.0.0:8787'}", "line 1.*goes in `port`"),
        ("server: {tls_key: key.pem}", "line 1.*without TLS"),
        ("- a list", "line 1"),
        ("a: &a [*a]", "nests"),
        pytest.param("[" * 5000, "nested", id="deep"),
        pytest.param("#" * (2 << 20), "1 MB", id="large"),
    ],
)
def test_a_mistake_is_named_by_line_and_key(configured, text, said):
    with pytest.raises(Refusal, match=said) as caught:
        configured(text)
    assert caught.value.code == "INVALID_CONFIG"


def test_a_value_is_read_as_its_key_expects(configured):
    config = configured(
        LAB + "    api_key: [123456, 0123]\n    models:\n      4.10:\n        vision: no\n"
        "        context_window: ${WINDOW}\n        thinking: {on: {think: true}, off: {think: false}}\n"
        "gates:\n  injection: off\ncache:\nlogging: {level: INFO}",
        WINDOW="8192",
    )
    model = config.resolve("lab/4.10")[0][0].model
    assert (model.vision, model.context_window, model.thinking.off) == (False, 8192, {"think": False})
    assert config.providers["lab"].keys == ("123456", "0123")
    assert (config.settings.gates.injection, config.settings.logging.level) == ("off", "info")


def test_a_variable_is_only_ever_text_inside_a_value(configured):
    headers = "    headers:\n      a: x-${A}-y\n      b: ${B:-else}\n      c: $${A}\n"
    config = configured(LAB + headers, A="1, d: ${B}")
    assert config.providers["lab"].headers == {"a": "x-1, d: ${B}-y", "b": "else", "c": "${A}"}


def test_the_store_opens_without_a_providers_key(home):
    (home / "config.yaml").write_text(SAMPLE + "compliance: gdpr\n", "utf-8")
    assert load_settings(None, {}).compliance == "gdpr"


@pytest.mark.parametrize(
    ("name", "said"), [("config.yaml", "Did you mean `store`"), ("config.yml", "Rename")]
)
def test_a_slip_in_a_name_never_opens_another_store(home, name, said):
    (home / name).write_text("stor: {url: 'postgresql://team.invalid/db'}")
    with pytest.raises(Refusal, match=said):
        load_settings(None, {})


@pytest.mark.parametrize(
    "page", ["docs/configuration.md", "docs/providers.md", "examples/cheap-or-strong.yaml"]
)
def test_the_examples_load(configured, page):
    text = (ROOT / page).read_text("utf-8")
    for example in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL) or [text]:
        keys = dict.fromkeys([*re.findall(r"\$\{(\w+)", example), "DEEPSEEK_API_KEY"], "key")
        assert configured(example, **keys).route("default")


def test_characters_that_json_wrote_as_two_escapes_are_joined(configured):
    config = configured(LAB + r'model_mapping: {"\ud83d\ude82": "lab/\ud83d\ude82", "\ud83d": lab/a}')
    assert config.settings.model_mapping == {"🚂": "lab/🚂", "\ufffd": "lab/a"}


def test_a_section_that_was_pasted_in_again_is_to_be_merged(configured):
    with pytest.raises(Refusal, match=r"line 3.*Merge it into the one on line 1"):
        configured("providers:\n  ollama:\nproviders:\n  vllm:\n")
