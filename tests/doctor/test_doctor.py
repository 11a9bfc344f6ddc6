import json
import socket

import pytest
from support.provider import MODEL, Raw
from support.search import SearchServer


@pytest.fixture
def refusing(new_provider):
    """`refusing(status, **error)` starts a provider that answers every request so."""

    def start(status, **error):
        provider = new_provider(lambda _: Raw(status, {"error": error}))
        provider.strict = False
        return provider

    return start


@pytest.fixture
def provider(refusing):
    return refusing(400, message="messages must not be empty")


@pytest.fixture
def examine(new_node, tmp_path):
    """Runs `doctor` for a user whose HOME is `tmp_path`, and gives all that is not ok."""

    def run(config, **env):
        node = new_node(config, {"HOME": str(tmp_path), "PATH": str(tmp_path), **env})
        done = node.run("doctor", "--json")
        report = json.loads(done.stdout)
        assert (done.returncode, report.get("error")) == (
            (0, None) if report["ok"] else (1, "PROBLEMS_FOUND")
        )
        faults = (check for check in report["checks"] if check["status"] != "ok")
        return "\n".join("{status} {subject}: {message} {fix}".format(**check) for check in faults)

    return run


def test_a_sound_set_up_has_no_problem(examine, provider):
    said = examine(provider.config(models={MODEL: {"context_window": 9000}}))
    assert [line.partition(":")[0] for line in said.splitlines()] == ["warning claude", "warning codex"]
    assert "npm install" in said


def test_each_providers_fault_is_named(examine, refusing, provider):
    pool = {"api_key": ["first-one", "second-one"]}
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        providers = {
            "locked": refusing(401, message="bad key first-one").settings(**pool),
            "broke": refusing(429, code="1113").settings(**pool),
            "lost": refusing(404, message="Not Found").settings(**pool),
            "down": {"base_url": f"http://127.0.0.1:{unlistened.getsockname()[1]}"},
            "deepseek": provider.settings(),
            "typo": provider.settings(models={"nonesuch": {}}),
        }
        said = examine({"providers": providers, "model_mapping": {"default": "deepseek/deepseek-chat"}})
    lines = dict(line.split(": ", 1) for line in said.splitlines())
    assert "refused the key" in lines["problem locked, key 2"] and "first-one" not in said
    assert "balance" in lines["problem broke, key 1"]
    assert "base_url" in lines["problem lost, key 1"]
    assert "cannot be reached" in lines["problem down"]
    assert "retired. Use deepseek-flash" in lines["problem deepseek/deepseek-chat"]
    assert "typo/nonesuch: The provider does not list it" in said


def test_what_takes_clients_around_the_gateway_is_found(examine, provider, tmp_path):
    for path, text in {
        ".claude/settings.json": '{"env": {"ANTHROPIC_BASE_URL": "http://other.invalid"}}',
        ".codex/config.toml": 'model_provider = "other"',
    }.items():
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(text)
    said = examine(provider.config(), HTTP_PROXY=provider.url)
    assert "captures loopback" in said and "env.ANTHROPIC_BASE_URL" in said and "model_provider" in said
    assert "captures" not in examine(provider.config(), HTTP_PROXY=provider.url, NO_PROXY="127.0.0.1")


def test_bad_settings_and_a_taken_port_are_problems(examine):
    assert "Did you mean `providers`" in examine({"provider": {}})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = examine({"server": {"port": taken.getsockname()[1]}})
    assert "problem daemon" in said and "DEEPSEEK_API_KEY" in said


def test_what_would_keep_the_daemon_from_starting_is_found(examine, home):
    (home / "store.db").write_bytes(b"not a database" * 100)
    said = examine({"gates": {"policy": "absent.yaml"}, "profiles": {"work": {"directories": ["~/wrok"]}}})
    assert "problem store" in said and "problem gates" in said and "wrok is no directory" in said
    assert "keys create" in examine({"server": {"host": "0.0.0.0"}})


def test_a_running_daemon_and_a_teams_gateway_are_checked(gateway, tmp_path):
    env = {"HOME": str(tmp_path)}
    report = gateway.json("doctor", env=env)
    assert report["ok"] and gateway.url in str(report)
    team = {"WAYSTATION_URL": gateway.url, "WAYSTATION_KEY": gateway.call("launch.key")["key"]}
    first = gateway.json("doctor", env=env | team)["checks"][0]
    assert (first["subject"], first["status"]) == ("gateway", "ok")


def test_keys_that_only_the_daemon_has_are_no_problem(new_node, tmp_path):
    node = new_node(env={"HOME": str(tmp_path), "DEEPSEEK_API_KEY": "unused"}).start()
    report = node.json("doctor", env={"DEEPSEEK_API_KEY": ""})
    assert report["ok"] and "only the daemon" in str(report)


def test_a_variable_that_only_the_daemon_has_is_no_problem_but_a_bad_file_is(new_node, provider, tmp_path):
    config = provider.config(api_key="${SCRIPTED_KEY}")
    node = new_node(config, {"HOME": str(tmp_path), "SCRIPTED_KEY": "unused"}).start()
    report = node.json("doctor", env={"SCRIPTED_KEY": ""})
    assert report["ok"] and "only the daemon" in str(report)

    node.configure(config | {"provider": {}})
    assert not node.json("doctor", env={"SCRIPTED_KEY": ""})["ok"]


def test_a_free_search_service_is_tried(examine, provider):
    with SearchServer() as server:
        search = {"service": "searxng", "base_url": server.url}
        assert "problem" not in examine(provider.config() | {"search": search})
        server.status = 403
        said = examine(provider.config() | {"search": search})
        assert "problem search" in said and "`search.formats`" in said
        examine(provider.config() | {"search": search | {"price": 0.01}})
        assert len(server.requests) == 2


def test_a_missing_file_of_certificates_is_named(examine, provider, tmp_path):
    assert "ca.pem, which is no file" in examine(provider.config(), SSL_CERT_FILE=str(tmp_path / "ca.pem"))
