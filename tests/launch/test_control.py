import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from waystation import control
from waystation.errors import Refusal
from waystation.operations.launch import GetOwnerKey, ListLimitingProfiles


def test_commands_that_start_together_share_one_daemon(new_node, provider):
    node = new_node(provider.config())
    with ThreadPoolExecutor() as pool:
        urls = set(pool.map(lambda _: node.json("env")["ANTHROPIC_BASE_URL"], range(3)))

    assert urls == {node.url}
    assert node.daemon.token not in node.run("status", "--json").stdout


def test_a_store_operation_starts_no_daemon_and_needs_no_provider_key(new_node, provider):
    node = new_node(provider.config(api_key="${SCRIPTED_KEY}"), {"SCRIPTED_KEY": "only for the daemon"})

    alone = control.run(GetOwnerKey())

    assert control.running() is None
    assert node.start().call("launch.key") == alone


def test_a_crashed_daemons_record_is_not_trusted(gateway):
    port = int(gateway.url.rpartition(":")[2])
    gateway.kill()

    with socket.create_server(("127.0.0.1", port)) as newcomer:
        assert gateway.run("status").stdout.startswith("Not running")
        newcomer.setblocking(False)
        with pytest.raises(BlockingIOError):
            newcomer.accept()
    assert gateway.json("env")["ANTHROPIC_BASE_URL"] == gateway.url


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no Ctrl-Z")
def test_a_suspended_daemon_is_not_said_to_be_stopped(gateway, monkeypatch):
    monkeypatch.setattr(control, "TIMEOUT", 0.1)
    gateway.process.send_signal(signal.SIGSTOP)
    os.waitpid(gateway.process.pid, os.WUNTRACED)
    with pytest.raises(Refusal, match=f"process {gateway.process.pid}, does not answer"):
        control.running()


def test_a_port_in_use_is_reported_by_the_command_that_started_the_daemon(new_node):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = new_node({"server": {"port": port}}).run("env")

    assert done.returncode == 1
    assert str(port) in done.stderr and done.stderr.count("\n") == 1


def test_a_missing_variable_is_named(new_node, provider):
    refusal = new_node(provider.config(api_key="${SCRIPTED_KEY}")).json("env")
    assert refusal["error"] == "INVALID_CONFIG" and "SCRIPTED_KEY" in refusal["message"]


def test_an_operations_refusal_reaches_the_caller(gateway):
    with pytest.raises(Refusal) as raised:
        control.run(ListLimitingProfiles(directory=1))
    assert raised.value.code == "INVALID_ARGUMENT"


@pytest.mark.parametrize("url", ["gateway:8787", "ftp://gateway", "http://", "http://a b", "http://a:b"])
def test_a_malformed_team_address_is_refused(monkeypatch, url):
    monkeypatch.setenv("WAYSTATION_URL", url)
    monkeypatch.setenv("WAYSTATION_KEY", "key")
    with pytest.raises(Refusal, match="WAYSTATION_URL must look like"):
        control.team_gateway()


@pytest.mark.parametrize("command", ["masked", "dashboard", "keys list", "audit", "consent", "balance"])
def test_a_member_is_not_shown_an_empty_store_as_if_it_were_the_teams(new_node, command):
    member = new_node(env={"WAYSTATION_URL": "http://127.0.0.1:1", "WAYSTATION_KEY": "key"})
    assert member.run(*command.split()).stderr.startswith("TEAM_GATEWAY: ")
    assert member.daemon is None and not (member.home / "store.db").exists()


def test_a_member_with_a_bad_key_is_sent_to_the_operator(gateway, new_node):
    gateway.call("keys.create", name="ana")
    said = new_node(env={"WAYSTATION_URL": gateway.url, "WAYSTATION_KEY": "wrong"}).run("models").stderr
    assert said.startswith("UNAUTHORIZED: ") and "operator" in said
