import pytest

from waystation.errors import Refusal

TWO = """
providers:
  a: {base_url: "http://a.invalid", api_key: [one, two], headers: {X-Token: Bearer three, X-Title: mine}}
  b: {base_url: "http://b.invalid", models: {own: }}
"""


def names(route):
    return [[target.name for target in step] for step in route]


@pytest.mark.parametrize(
    ("asked", "target"),
    [
        ("claude-x", "a/exact"),
        ("claude-x-mini", "a/glob"),
        ("claude-x-5", "a/exact"),
        ("claude-y", "a/prefix"),
        ("own", "b/own"),
        ("b/org/any", "b/org/any"),
        ("other", "a/last"),
    ],
)
def test_the_order_of_matching(configured, asked, target):
    mapping = "model_mapping: {claude: a/prefix, '*-mini': a/glob, claude-x: a/exact, default: a/last}"
    assert names(configured(TWO + mapping).route(asked)[0]) == [[target]]


def test_with_no_default_an_unknown_name_is_refused(configured):
    with pytest.raises(Refusal) as caught:
        configured(TWO + "model_mapping: {x: own}").route("y")
    assert caught.value.code == "UNKNOWN_MODEL"


def test_a_bare_id_that_two_providers_could_serve_is_refused(configured):
    with pytest.raises(Refusal, match="provider/model"):
        configured(TWO + "model_mapping: {default: either}")


def test_a_profile_limits_every_step_of_a_route(configured, tmp_path):
    config = configured(
        TWO + "model_mapping: {default: [a/m, {a/n: 3, b/n: 1}]}\n"
        f"profiles: {{work: {{directories: ['{tmp_path / 'work'}'], providers: [b]}}}}"
    )
    assert config.profile_for(str(tmp_path / "work" / "src")) == "work"
    assert config.profile_for(str(tmp_path / "workshop")) is None
    assert config.profile_for(str(tmp_path / "work" / "\ud800")) == "work", "no file can have this name"
    assert names(config.route("x")[0]) == [["a/m"], ["a/n", "b/n"]]
    assert names(config.route("x", "work")[0]) == [["b/n"]]
    with pytest.raises(Refusal, match="Profile work does not allow 'a/m'"):
        config.route("a/m", "work")


def test_secrets_and_the_fingerprint_follow_the_keys(configured):
    config = configured(TWO)
    assert set(config.secrets) == {"one", "two", "three"}
    assert config.fingerprint == configured(TWO + "cache: {ttl: 5}").fingerprint
    assert config.fingerprint != configured(TWO.replace("two", "four")).fingerprint


def test_a_plan_has_its_own_address_and_no_price(configured):
    target = configured("providers: {glm: {endpoint: china-plan, api_key: k}}").route("any")[0][0][0]
    assert "/coding/" in target.provider.base_url and target.model.price is None


def test_a_local_server_on_another_machine_is_not_in_the_local_region(configured):
    config = configured("providers: {vllm: , ollama: {base_url: 'http://far.invalid/v1'}}")
    assert [provider.region for provider in config.providers.values()] == ["local", None]


def test_the_system_proxy_is_used_unless_the_host_is_exempt(configured):
    config = configured(
        """
        providers:
          far: {base_url: "https://far.invalid"}
          exempt: {base_url: "https://api.near.invalid"}
          here: {base_url: "https://localhost:1"}
          direct: {base_url: "https://far.invalid", proxy: direct}
        """,
        HTTPS_PROXY="http://proxy.invalid",
        NO_PROXY=".near.invalid",
    )
    assert [p.proxy for p in config.providers.values()] == ["http://proxy.invalid", None, None, None]


def test_a_second_account_takes_neither_the_key_nor_the_bare_ids_of_the_first(configured):
    text = """
    providers:
      work: {base_url: "https://api.deepseek.com"}
      relay: {base_url: "https://api.deepseek.com.invalid/v1"}
      deepseek:
    model_mapping: {default: deepseek-flash}
    """
    config = configured(text, DEEPSEEK_API_KEY="first")
    assert names(config.route("default")[0]) == [["deepseek/deepseek-flash"]]
    work, relay = (config.sources[name].target("deepseek-flash") for name in ("work", "relay"))
    assert work.model.price and not work.provider.keys and not relay.model.price
