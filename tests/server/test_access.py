"""Who gets in."""

import pytest
from support.rig import PATHS, body_for


def status(node, headers=None):
    return node.request(PATHS["chat"], body_for("chat"), headers).status


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def test_any_key_is_taken_only_until_there_is_a_client_key(gateway):
    assert status(gateway) == status(gateway, bearer("anything")) == 200
    key = gateway.json("keys", "create", "ana")["key"]
    assert status(gateway) == status(gateway, bearer("anything")) == 401
    owner = gateway.call("launch.key")["key"]
    assert (
        status(gateway, bearer(key))
        == status(gateway, {"x-api-key": key})
        == status(gateway, bearer(owner))
        == 200
    )
    gateway.json("keys", "revoke", "ana")
    assert status(gateway, bearer(key)) == 401


def test_a_forwarded_request_needs_a_key(gateway):
    for header in ("X-Forwarded-For", "Forwarded", "X-Real-IP"):
        assert status(gateway, {header: "192.0.2.1"}) == 401


def test_a_web_page_cannot_spend(gateway, provider):
    for origin in ("https://example.com", "http://localhost:3000", "null"):
        assert status(gateway, {"origin": origin}) == 403
    assert status(gateway, {"host": "rebound.example"}) == 403
    assert not provider.requests
    assert status(gateway, {"origin": gateway.url}) == status(gateway, {"host": "localhost:1"}) == 200


def test_allowed_hosts_add_a_name_and_require_keys(new_node, provider):
    node = new_node(provider.config() | {"server": {"allowed_hosts": ["gateway.example"]}}).start()
    assert status(node) == status(node, {"host": "gateway.example"}) == 401
    assert status(node, {"host": "Gateway.example:443"} | bearer(node.call("launch.key")["key"])) == 200


def test_listening_beyond_loopback_needs_a_client_key(new_node):
    done = new_node({"server": {"host": "0.0.0.0"}}).run("serve")
    assert done.returncode == 1 and "waystation keys create" in done.stderr


@pytest.mark.parametrize("key", ["", "guess", "owner"])
def test_the_admin_api_takes_only_the_owners_token(gateway, key):
    key = gateway.call("launch.key")["key"] if key == "owner" else key
    assert gateway.request("/admin/router.status", {}, bearer(key)).status == 401
    assert (gateway.home / "daemon.json").stat().st_mode & 0o077 == 0
