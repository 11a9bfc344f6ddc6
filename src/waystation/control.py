"""How a command reaches the daemon: finding it, starting it and calling its operations.

Imports stay light, because nearly every command passes through here.
"""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from waystation.errors import Refusal
from waystation.home import daemon_file, state_dir

if TYPE_CHECKING:
    from waystation.admin.operations import Operation

PATIENCE = 30.0  # seconds for the daemon to start, to stop, or to answer a simple question


class Daemon(NamedTuple):
    """A daemon, as its record in the state folder describes it."""

    record: Path
    pid: int
    url: str
    token: str
    version: str
    config: str | None

    @property
    def instance(self) -> str | None:
        return self.record.stem.partition("-")[2] or None

    def call(self, operation: str, /, **parameters: Any) -> Any:
        """Run an operation. It may take as long as it likes: some wait for a peer."""
        return _exchange(self.url, f"/admin/{operation}", self.token, body=json.dumps(parameters))

    def gateway(self) -> "Gateway":
        """Its model endpoints, with the owner's key."""
        return Gateway(self.url, self.call("launch.key")["key"])

    def stop(self) -> None:
        self.call("router.stop")
        deadline = time.monotonic() + PATIENCE
        while read_record(self.record) == self:
            if time.monotonic() > deadline:
                raise Refusal("STILL_RUNNING", f"Process {self.pid} is still finishing its requests. Wait.")
            time.sleep(0.02)


class Gateway(NamedTuple):
    """The model endpoints of a daemon, here or on a team's server, and a key that they take."""

    url: str
    key: str

    def get(self, path: str, headers: Mapping[str, str] = {}) -> Any:
        return _exchange(self.url, path, self.key, headers=headers, timeout=PATIENCE)

    def post(self, path: str, body: object) -> Any:
        return _exchange(self.url, path, self.key, body=json.dumps(body), timeout=PATIENCE)


def call(operation: str, /, **parameters: Any) -> Any:
    """Run an operation in the daemon. With none up, one that needs only the store runs in this process."""
    try:
        written = json.dumps(parameters, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise Refusal("INVALID_ARGUMENT", "A number is `nan` or infinite. Give a finite one.") from None
    # That is how Python keeps an argument's bytes that are not text in the terminal's encoding.
    if re.search("[\udc80-\udcff]", written):
        raise Refusal("INVALID_ARGUMENT", "An argument is not valid text. Check the terminal's encoding.")
    if task_key := os.environ.get("WAYSTATION_TASK_KEY"):
        # A worker acts as its task, and never with the owner's token.
        url = os.environ["WAYSTATION_TASK_URL"]
        return _exchange(url, f"/task/{operation}", task_key, body=json.dumps(parameters))
    if daemon := running():
        return daemon.call(operation, **parameters)

    import asyncio

    from waystation.admin.operations import find

    found = find(operation)
    if found.needs_daemon:
        return ensure_daemon().call(operation, **parameters)
    return asyncio.run(_run_on_store(found, parameters))


def running(instance: str | None = None) -> Daemon | None:
    daemon = read_record(daemon_file(instance))
    if daemon is None:
        return None
    try:
        _exchange(daemon.url, "/admin/router.status", daemon.token, body="{}", timeout=PATIENCE)
    except Refusal as refusal:
        if isinstance(refusal.__cause__, TimeoutError):
            raise Refusal(
                "NOT_ANSWERING",
                f"The daemon, process {daemon.pid}, does not answer. If it was suspended with Ctrl-Z, "
                "resume it; otherwise end that process.",
            ) from None
        return None
    return daemon


def all_running() -> list[Daemon]:
    """The main daemon, and then the extra ones that serve terminals with other keys."""
    extra = sorted(path.stem.removeprefix("daemon-") for path in state_dir().glob("daemon-*.json"))
    return [daemon for instance in (None, *extra) if (daemon := running(instance))]


def ensure_daemon(instance: str | None = None, config: str | None = None) -> Daemon:
    """The running daemon, which is started in the background if there is none."""
    if daemon := running(instance):
        return daemon

    from filelock import FileLock

    with FileLock(state_dir() / "start.lock"):
        return running(instance) or _start(instance, config)


def read_record(file: Path) -> Daemon | None:
    """The daemon that wrote this record, unless its process has gone."""
    try:
        record = json.loads(file.read_bytes())
        daemon = Daemon(file, *(record[field] for field in Daemon._fields[1:]))
        # A crash leaves the record behind, and whoever has the port by now must be sent nothing.
        if os.name == "posix":
            os.kill(daemon.pid, 0)
        elif not _is_locked(file.with_suffix(".lock")):
            return None
    except (OSError, ValueError, KeyError):
        return None
    return daemon


def _is_locked(file: Path) -> bool:
    """Windows has no signal that only asks, but a daemon holds this lock for as long as it lives."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(file, timeout=0):
            return False
    except Timeout:
        return True


def team_gateway() -> Gateway | None:
    """The gateway that `WAYSTATION_URL` and `WAYSTATION_KEY` name, if they are set."""
    url, key = (os.environ.get(name, "").strip() for name in ("WAYSTATION_URL", "WAYSTATION_KEY"))
    if not url:
        return None
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[\w./~-]*)?", url, re.ASCII):
        raise Refusal("INVALID_ARGUMENT", "WAYSTATION_URL must look like https://gateway.example:8787.")
    if not re.fullmatch(r"[!-~]+", key):
        raise Refusal("INVALID_ARGUMENT", "Set WAYSTATION_KEY to your client key for WAYSTATION_URL.")
    return Gateway(url.rstrip("/").removesuffix("/v1"), key)


async def _run_on_store(operation: "Operation", parameters: dict[str, Any]) -> Any:
    import msgspec

    from waystation.config.load import load_settings
    from waystation.store.store import Store

    store = await Store.open(state_dir(), load_settings(None, os.environ))
    try:
        # Through JSON both ways, so that the caller sees what it would from the daemon.
        result = await operation.run(store, json.loads(json.dumps(parameters)))
        return json.loads(msgspec.json.encode(result))
    finally:
        await store.close()


def _start(instance: str | None, config: str | None) -> Daemon:
    command = [sys.executable, "-P", "-m", "waystation", "serve", "--background"]
    if instance:
        command += ["--instance", instance, "--port", "0"]
    if config:
        command += ["--config", config]
    home = {"WAYSTATION_HOME": str(state_dir())} if os.environ.get("WAYSTATION_HOME") else {}
    output = daemon_file(instance).with_suffix(".out")
    with output.open("wb") as file:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            cwd=state_dir(),
            env=os.environ | home,
            # Neither Ctrl-C nor closing this terminal may end a daemon that others share.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    deadline = time.monotonic() + PATIENCE
    while not (daemon := running(instance)):
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise _start_failure(output)
        time.sleep(0.02)
    return daemon


def _start_failure(output: Path) -> Refusal:
    """The refusal that `serve` printed as it gave up."""
    if refusals := re.findall(r"^([A-Z_]+): (.+)$", output.read_text("utf-8", "replace"), re.MULTILINE):
        return Refusal(*refusals[-1])
    return Refusal("DAEMON_FAILED", f"The daemon did not start. Read {output}, or run `waystation serve`.")


def _exchange(
    url: str,
    path: str,
    key: str,
    *,
    body: str | None = None,
    headers: Mapping[str, str] = {},
    timeout: float | None = None,
) -> Any:
    """One JSON request. `http.client` knows no proxies, so a system proxy cannot capture it."""
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    connection = kind(parts.netloc, timeout=timeout)
    sent = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", **headers}
    try:
        connection.request("GET" if body is None else "POST", parts.path + path, body, sent)
        response = connection.getresponse()
        answer = json.loads(response.read())
    except (OSError, OverflowError, ValueError, http.client.HTTPException) as error:
        raise Refusal(
            "GATEWAY_UNREACHABLE", f"No Waystation answered at {url} ({error}). Check that it is running."
        ) from error
    finally:
        connection.close()
    match response.status, answer:
        case 200, _:
            return answer
        case _, {"error": str(code), "message": str(message)} | {
            "error": {"code": str(code), "message": str(message)}
        }:
            raise Refusal(code.upper(), message.removeprefix(f"{code}: "))
    raise Refusal("GATEWAY_ERROR", f"{url} answered HTTP {response.status}: {json.dumps(answer)[:300]}")
