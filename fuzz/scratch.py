"""The folder in which the targets write their files. It is this process's own, and Waystation's home."""

import atexit
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

FOLDER = Path(tempfile.mkdtemp(prefix="waystation-fuzz-")).resolve()
ENVIRONMENT = {"WAYSTATION_LOCAL_SERVERS": "", "KEY": "a", "DEEPSEEK_API_KEY": "b"}
os.environ["WAYSTATION_HOME"] = str(FOLDER / "home")

remove = partial(shutil.rmtree, FOLDER, ignore_errors=True)
atexit.register(remove)


def emptied(name):
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    (FOLDER / name).mkdir()
    return FOLDER / name


def _forbid_network(event, arguments):
    """The inputs are full of addresses. A target that tried one has found a fault, and must not reach it."""
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise AssertionError(f"{event} {arguments}")


sys.addaudithook(_forbid_network)
