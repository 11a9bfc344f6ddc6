"""Where a worker's process runs: a throwaway home, and an environment that holds no secret of ours."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from waystation.client_setup import gateway_variables, proxy_exemption
from waystation.federation.workers.job import Job

# What programs need in order to start. Everything else in the daemon's environment stays behind.
INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT")

TASK_VARIABLES = ("WAYSTATION_TASK_URL", "WAYSTATION_TASK_KEY", "WAYSTATION_TASK_TOOLS")
MCP_COMMAND = (sys.executable, "-I", "-m", "waystation", "mcp")


class Place(NamedTuple):
    directory: Path
    home: Path
    environment: dict[str, str]
    attached: Sequence[str] = ()  # the paths of the attachments in `directory`


def prepare(job: Job, scratch: Path) -> Place:
    home, temporary, empty = scratch / "home", scratch / "tmp", scratch / "empty"
    for folder in (home, temporary, empty):
        folder.mkdir()
    environment = {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary)),
        **(_for_windows(home) if sys.platform == "win32" else {}),
        **job.worker.env,
        **proxy_exemption(job.worker.env),
        **gateway_variables(job.url, job.key),
        **dict(zip(TASK_VARIABLES, (job.url, job.key, ",".join(job.tools)), strict=True)),
    }
    return Place(Path(job.worker.directory or empty), home, environment)


def _for_windows(home: Path) -> dict[str, str]:
    """Without PYTHONUTF8, a worker written in Python would use the ANSI code page on its pipes."""
    return {"APPDATA": str(home), "LOCALAPPDATA": str(home), "PYTHONUTF8": "1"}
