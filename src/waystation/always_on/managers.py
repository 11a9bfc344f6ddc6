"""What each system's service manager is given, and told, to run a command from login."""

import plistlib
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

NAME = "waystation"


class Service(NamedTuple):
    file: Path
    definition: bytes
    start: list[list[str]]
    stop: list[list[str]]


def systemd(command: Sequence[str], config_home: Path) -> Service:
    unit = (
        "[Unit]\nDescription=Waystation\n\n"
        f"[Service]\nExecStart={' '.join(map(_systemd_word, command))}\nRestart=on-failure\nRestartSec=5\n\n"
        "[Install]\nWantedBy=default.target\n"
    )
    control = ["systemctl", "--user"]
    return Service(
        config_home / "systemd" / "user" / f"{NAME}.service",
        unit.encode(),
        start=[[*control, "daemon-reload"], [*control, "enable", "--now", NAME]],
        stop=[[*control, "disable", "--now", NAME]],
    )


def launchd(command: Sequence[str], home: Path, user_id: int, output: Path) -> Service:
    job = {
        "Label": NAME,
        "ProgramArguments": list(command),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": 30,
        "StandardErrorPath": str(output),
    }
    file = home / "Library" / "LaunchAgents" / f"{NAME}.plist"
    return Service(
        file,
        plistlib.dumps(job),
        start=[["launchctl", "bootstrap", f"gui/{user_id}", str(file)]],
        stop=[["launchctl", "bootout", f"gui/{user_id}/{NAME}"]],
    )


def task_scheduler(command: Sequence[str], folder: Path, user: str) -> Service:
    """A task for one user's own logon needs no administrator, but can only be stated in XML."""
    task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{escape(user)}</UserId></LogonTrigger></Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>99</Count></RestartOnFailure>
  </Settings>
  <Actions><Exec>
    <Command>{escape(command[0])}</Command>
    <Arguments>{escape(subprocess.list2cmdline(command[1:]))}</Arguments>
  </Exec></Actions>
</Task>
"""
    file = folder / "service.xml"
    return Service(
        file,
        task.encode("utf-16"),
        start=[
            ["schtasks", "/Create", "/F", "/TN", NAME, "/XML", str(file)],
            ["schtasks", "/Run", "/TN", NAME],
        ],
        stop=[["schtasks", "/Delete", "/F", "/TN", NAME]],
    )


def _systemd_word(word: str) -> str:
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(special, escaped)
    return f'"{word}"'
