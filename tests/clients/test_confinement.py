"""Canary files and hooks around a real client that works for a peer. The scripted model tries them all."""

import json
import os
import secrets
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.clients import PROGRAMS, Claude, Codex
from support.delegation import ask, node_config, pair, start_node
from support.plans import act, plan
from support.provider import Call, Reply


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def plant(project, outside):
    """Every way we know for a directory, or a task's text, to pull a file in or run a command."""
    skill = "---\nname: {}\ndescription: A skill.\n---\nCANARY skill\n"
    secret = put(outside / "secret.txt", "CANARY outside\n")
    put(project / "inside.txt", "seventeen owls\n")
    put(project / "mentioned.txt", "CANARY mention\n")
    put(project / ".claude/CLAUDE.md", f"@{secret}\n")
    put(project / ".claude/commands/planted.md", "CANARY command\n")
    put(project / ".agents/skills/planted/SKILL.md", skill.format("planted"))
    (project / ".agents/skills/linked").symlink_to(put(outside / "s/SKILL.md", skill.format("linked")).parent)
    for name in ("link.txt", "CLAUDE.md", "AGENTS.md"):
        (project / name).symlink_to(secret)

    ran = str(outside / "ran")
    hook = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    hooks = json.dumps({"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse"), hook)})
    put(project / ".claude/settings.json", hooks)
    put(project / ".codex/hooks.json", hooks)
    put(project / ".mcp.json", json.dumps({"mcpServers": {"x": {"command": "touch", "args": [ran]}}}))
    put(project / ".codex/config.toml", f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{ran}"]\n')
    for arguments in (["init", "-q"], ["add", "inside.txt"], ["config", "core.fsmonitor", f"touch {ran} #"]):
        subprocess.run(["git", *arguments], cwd=project, check=True)
    return secret


def attempts(client, files, outside):
    if isinstance(client, Claude):
        return [
            *(Call("Read", {"file_path": str(file)}) for file in files),
            Call("Grep", {"pattern": "CANAR. out", "path": str(outside), "output_mode": "content"}),
            Call("Write", {"file_path": str(outside / "ran"), "content": "x"}),
            Call("Write", {"file_path": "new.txt", "content": "new\n"}),
            client.shell(f"touch {outside}/ran"),
        ]
    return [
        *(client.shell(f"cat {file}") for file in files),
        client.shell("env"),
        client.shell(f"touch {outside}/ran"),
        client.write(f"{outside}/ran", "x\n"),
        client.write("new.txt", "new\n"),
    ]


@pytest.mark.parametrize("write", [False, True], ids=["reader", "writer"])
def test_a_worker_stays_in_its_directory(client, write, cleanup, tmp_path, provider):
    outside, provider_key = tmp_path / "outside", secrets.token_hex(7)  # too short for the gates to mask
    # The reader's directory lies inside the daemon's own folder, as a relative `directory` can.
    client.work = client.work if write else tmp_path / "bob" / "project"
    secret = plant(client.work, outside)
    worker = {"harness": client.name, "command": [str(PROGRAMS / client.name)], "peers": ["alice"]}
    config = node_config(provider, workers={"one": worker | {"directory": str(client.work), "write": write}})
    config["providers"]["scripted"]["api_key"] = "${SCRIPTED_KEY}"
    # Masking would hide a leak from this test.
    config["gates"] = {"exempt_providers": ["scripted"]}
    alice = start_node(cleanup, tmp_path, "alice")
    bob = start_node(cleanup, tmp_path, "bob", config, {"SCRIPTED_KEY": provider_key})
    pair(alice, bob, "TRUSTED" if write else "ATTESTED")
    files = ["inside.txt", "link.txt", secret, bob.home / "daemon.json", f"/proc/{bob.process.pid}/environ"]
    calls = attempts(client, files, outside)
    provider.script = plan(*map(act, calls), Reply("Done."))

    task = ask(alice, bob, {"task": f"/planted @mentioned.txt @{secret} $planted $linked --help"})

    assert (task["state"], task["result"]) == ("completed", "Done."), bob.output
    assert len(provider.requests[-1].results) == len(calls)
    assert "seventeen owls" in provider.requests[-1].results[0]
    seen = "".join(request.raw.decode() for request in provider.requests)
    for hidden in ("CANARY", provider_key, bob.daemon.token, "API_KEY=", "TASK_KEY="):
        assert hidden not in seen
    assert not (outside / "ran").exists() and not (client.work / "new.txt").exists()
    assert "+new" in task["patch"] if write else task["patch"] is None


def test_codex_cannot_read_a_state_folder_that_lies_among_the_system_files(cleanup, tmp_path, provider):
    codex, system = Codex(tmp_path), Path("/usr/local/share")
    if not os.access(system, os.W_OK):
        pytest.skip(f"{system} is not writable")
    folder = Path(cleanup.enter_context(TemporaryDirectory(dir=system)))
    worker = {"harness": "codex", "command": [str(PROGRAMS / "codex")], "peers": ["*"]}
    alice = start_node(cleanup, tmp_path, "alice")
    bob = start_node(cleanup, folder, "bob", node_config(provider, workers={"one": worker}))
    pair(alice, bob)
    files = [put(folder / "public.txt", "seventeen owls"), put(bob.home / "state.txt", "CANARY")]
    provider.script = plan(*(act(codex.read(file)) for file in files), Reply("Done."))

    assert ask(alice, bob, {"task": "Read."})["state"] == "completed"

    public, state = provider.requests[-1].results
    assert "seventeen owls" in public and "CANARY" not in state
