import json
import subprocess
import tomllib

import pytest
from support.clients import PROGRAMS, Claude, Codex

from waystation.always_on import setup
from waystation.errors import Refusal

FILES = {"claude": ".claude/settings.json", "codex": ".codex/config.toml"}
WRITTEN = {
    "claude": '\ufeff{ "hooks":{},\r\n\t"env": {"ANTHROPIC_API_KEY":"old",  "名": "值"} }',
    "codex": '# 我的\r\nmodel_provider = "other"  # mine\r\n\r\n[model_providers.other]\r\nname = "x"\r\n',
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def saved(user, client, text=None):
    file = user / FILES[client]
    file.parent.mkdir()
    file.write_bytes((text or WRITTEN[client]).encode())
    return file


@pytest.mark.parametrize("client", FILES)
def test_undo_leaves_a_hand_edited_file_as_it_was(gateway, user, client):
    file = saved(user, client)
    before = file.read_bytes(), file.stat().st_mode
    for _ in range(2):
        assert gateway.json("setup", client)["file"] == str(file)
    assert gateway.url in file.read_text("utf-8") and file.stat().st_mode & 0o077 == 0
    gateway.json("setup", client, "--undo")
    assert (file.read_bytes(), file.stat().st_mode) == before
    assert gateway.json("setup", client, "--undo")["file"] is None


def test_edits_made_since_are_kept(gateway, user):
    claude, codex = saved(user, "claude"), saved(user, "codex")
    for client in FILES:
        setup.apply(client, {})
    settings = json.loads(claude.read_bytes())
    assert "ANTHROPIC_API_KEY" not in settings["env"]
    claude.write_text(json.dumps(settings | {"theme": "dark"}))
    codex.write_bytes(b"later = 1\r\n" + codex.read_bytes())
    for client in FILES:
        setup.undo(client)
    assert json.loads(claude.read_bytes()) == json.loads(WRITTEN["claude"].encode()) | {"theme": "dark"}
    assert tomllib.loads(codex.read_text("utf-8")) == tomllib.loads(WRITTEN["codex"]) | {"later": 1}
    assert "# mine" in codex.read_text("utf-8")


def test_a_missing_a_linked_and_a_broken_file(gateway, user):
    file = setup.apply("claude", {})
    setup.undo("claude")
    assert not file.exists()

    (user / "kept.json").write_text("{}")
    file.symlink_to(user / "kept.json")
    setup.apply("claude", {})
    assert file.is_symlink() and gateway.url in (user / "kept.json").read_text()

    broken = saved(user, "codex", "model = ")
    with pytest.raises(Refusal, match="Correct it first"):
        setup.apply("codex", {})
    assert broken.read_text() == "model = "


def test_no_key_goes_where_git_would_take_it(gateway, user):
    subprocess.run(["git", "init", "--quiet", user], check=True)
    with pytest.raises(Refusal, match="git repository"):
        setup.apply("claude", {})
    (user / ".gitignore").write_text(".claude/")
    assert gateway.url in setup.apply("claude", {}).read_text()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_real_client_then_needs_no_launcher(loopback_only, gateway, provider, tmp_path, kind):
    client = kind(tmp_path)
    gateway.json("keys", "create", "someone")  # from here on, a wrong key would be refused
    assert "file" in gateway.json("setup", client.name, env=client.env)
    done = subprocess.run(
        [PROGRAMS / client.name, *client.headless("Greet me.")],
        env=client.env,
        cwd=client.work,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=150,
    )
    assert done.returncode == 0 and "Hello." in done.stdout, done.stdout + done.stderr
    assert provider.requests


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_projects_way_around_the_gateway_is_named_with_its_fix(gateway, user, name):
    project = user / "project"
    file = project / ".claude" / name
    file.parent.mkdir(parents=True)

    def said(url, *command):
        file.write_text(json.dumps({"env": {"ANTHROPIC_BASE_URL": url}}))
        done = gateway.run(*command, cwd=project, env=dict.fromkeys(("HOME", "USERPROFILE"), str(user)))
        return " ".join((done.stdout + done.stderr).split())

    for command in (("setup", "claude"), ("doctor",)):
        warned = said("http://other.invalid", *command)
        assert f"env.ANTHROPIC_BASE_URL in {file}" in warned and "Remove it from that file" in warned
        assert "bypass" not in said(gateway.url, *command)
