import json
import plistlib
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from waystation.always_on import managers

# Stands in for systemctl, and like it starts the unit's command with none of the terminal's variables.
SYSTEMCTL = f"""#!{sys.executable}
import os, pathlib, re, shlex, subprocess, sys
if "enable" in sys.argv:
    unit = pathlib.Path(os.environ["XDG_CONFIG_HOME"], "systemd/user/waystation.service").read_text()
    command = shlex.split(re.search("ExecStart=(.*)", unit)[1])
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen(command, env=dict(HOME=os.environ["HOME"]), start_new_session=True, **quiet)
"""
COMMAND = ["/my <tools>/100%/$python", "service", "run"]

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is for systemd")


@pytest.fixture
def node(new_node, provider, tmp_path):
    """PATH holds nothing, so the machine's own service manager is out of reach."""
    env = dict.fromkeys(("HOME", "PATH", "XDG_CONFIG_HOME"), str(tmp_path))
    return new_node(provider.config(api_key="${LAB_KEY}"), env)


@on_linux
def test_the_service_has_the_keys_of_the_terminal_that_installed_it(node, provider, tmp_path):
    (tmp_path / "systemctl").write_text(SYSTEMCTL)
    (tmp_path / "systemctl").chmod(0o755)
    report = node.json("service", "install", env={"LAB_KEY": "lab-value", "UNRELATED": "other"})
    unit, variables = Path(report["file"]), node.home / "service-variables.json"
    assert "lab-value" not in unit.read_text() and variables.stat().st_mode & 0o077 == 0
    assert "UNRELATED" not in json.loads(variables.read_text())

    node.json("service", "install")  # again, from a terminal without the key
    chat = {"model": "any", "messages": [{"role": "user", "content": "Hi"}]}
    assert node.request("/v1/chat/completions", chat).status == 200
    assert "Bearer lab-value" in provider.requests[-1].headers.values()

    (tmp_path / "systemctl").write_text("#!/bin/sh\nexit 1\n")
    assert node.json("service", "install")["error"] == "SERVICE_FAILED"
    assert "lab-value" in variables.read_text()

    assert node.json("service", "uninstall") == {"removed": True}
    assert not unit.exists() and not variables.exists() and node.daemon is None


@on_linux
def test_a_failed_install_leaves_nothing(node, tmp_path):
    assert node.json("service", "install")["error"] == "INVALID_CONFIG"
    assert node.json("service", "install", env={"LAB_KEY": "lab-value"})["error"] == "SERVICE_FAILED"
    assert not [*tmp_path.rglob("*.service"), *node.home.glob("service*")]


def test_odd_paths_survive_each_managers_format(tmp_path):
    assert (
        b'ExecStart="/my <tools>/100%%/$$python" "service"' in managers.systemd(COMMAND, tmp_path).definition
    )
    job = plistlib.loads(managers.launchd(COMMAND, tmp_path, 501, tmp_path / "out").definition)
    assert job["ProgramArguments"] == COMMAND
    task = ElementTree.fromstring(managers.task_scheduler(COMMAND, tmp_path, "me").definition)
    assert [task.findtext(f".//{{*}}{tag}") for tag in ("Command", "Arguments")] == [
        COMMAND[0],
        "service run",
    ]
