"""How a command reaches the daemon: finding, starting and replacing it, and calling its operations.

Imports stay light, because nearly every command passes through here.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from waystation import __version__
from waystation.errors import Refusal
from waystation.home import daemon_file, state_dir, state_path
from waystation.installation import build_id
from waystation.net.proxies import proxy_for

if TYPE_CHECKING:
    from waystation.operations.operation import OnStore, Operation

R = TypeVar("R")

TIMEOUT = 30.0  # seconds for the daemon to start, to stop, or to answer a simple question
TEAM_TIMEOUT = 300.0  # for the team's node, whose gates may have a large change to read
HINT_TIMEOUT = 3.0  # for what a prompt hook or the status line waits for

_OPERATORS_GROUPS = ("audit", "dashboard", "keys", "masked", "privacy", "vault")


class Daemon(NamedTuple):
    """A daemon, as its record in the state folder describes it."""

    record: Path
    pid: int
    url: str
    token: str
    version: str
    config: str | None
    build: str | None  # version 0.1.0 recorded none

    @property
    def instance(self) -> str | None:
        return self.record.stem.partition("-")[2] or None

    @property
    def outdated(self) -> bool:
        """Whether it runs other code than is installed now. A later version is left alone."""
        return self.build != build_id() and _numbers(self.version) <= _numbers(__version__)

    def run(self, operation: "Operation[R]") -> R:
        """It may take as long as it likes: some operations wait for a peer."""
        result: R = self.call(operation.operation, **operation.as_json())
        return result

    def call(self, operation: str, /, **parameters: Any) -> Any:
        """Run an operation by name."""
        return _exchange(self.url, f"/admin/{operation}", self.token, body=json.dumps(parameters))

    def gateway(self) -> "Gateway":
        """Its model endpoints, with the owner's key."""
        from waystation.operations.launch import GetOwnerKey  # the status line cannot wait for msgspec

        return Gateway(self.url, self.run(GetOwnerKey())["key"])

    def stop(self) -> None:
        if _answers(self):
            try:
                _exchange(self.url, "/admin/router.stop", self.token, body="{}", timeout=TIMEOUT)
            except Refusal:
                # Once the package has been reinstalled, a daemon may be unable to load that operation.
                if read_record(self.record) == self:
                    os.kill(self.pid, signal.SIGTERM)
        self.wait_until_gone()

    def wait_until_gone(self) -> None:
        if not _wait_for(lambda: read_record(self.record) != self):
            raise Refusal("STILL_RUNNING", f"Process {self.pid} is still finishing its requests. Wait.")


class Gateway(NamedTuple):
    """The model endpoints of a daemon, here or on a team's server, and a key that they take."""

    url: str
    key: str

    def get(self, path: str, headers: Mapping[str, str] = {}) -> Any:
        return _exchange(self.url, path, self.key, headers=headers, timeout=TIMEOUT)

    def post(self, path: str, body: object) -> Any:
        return _exchange(self.url, path, self.key, body=json.dumps(body), timeout=TIMEOUT)

    def run(self, operation: "Operation[R]") -> R:
        """Run an operation on the team's node, as the member who holds the key."""
        name, body = operation.operation, json.dumps(operation.as_json())
        timeout = HINT_TIMEOUT if name == "federation.waiting" else TEAM_TIMEOUT
        result: R = _exchange(self.url, f"/v1/node/{name}", self.key, body=body, timeout=timeout)
        return result


def run(operation: "Operation[R]") -> R:
    """Run an operation in the daemon. With none up, one that needs only the store runs in this process.

    For a team's member, the federation's operations run on the gateway.
    """
    try:
        written = json.dumps(operation.as_json(), ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise Refusal("INVALID_ARGUMENT", "A number is `nan` or infinite. Give a finite one.") from None
    # That is how Python keeps an argument's bytes that are not text in the terminal's encoding.
    if re.search("[\udc80-\udcff]", written):
        raise Refusal("INVALID_ARGUMENT", "An argument is not valid text. Check the terminal's encoding.")
    if task_key := os.environ.get("WAYSTATION_TASK_KEY"):
        # A worker acts as its task, and never with the owner's token.
        url = os.environ["WAYSTATION_TASK_URL"]
        result: R = _exchange(
            url, f"/task/{operation.operation}", task_key, body=json.dumps(operation.as_json())
        )
        return result
    if _is_for_node(operation) and (team := team_node()):
        if operation.operation != "federation.init" or not _has_workers():
            return team.run(operation)
        has_own_node.cache_clear()  # a worker on this machine needs a node here
    elif operation.operation.partition(".")[0] in _OPERATORS_GROUPS and team_node():
        require_own_gateway("do that")  # the store here would answer as if it were the gateway's
    return _run_here(operation)


def _run_here(operation: "Operation[R]") -> R:
    if daemon := running():
        return daemon.run(operation)

    import asyncio

    from waystation.operations.operation import OnStore

    if not isinstance(operation, OnStore):
        return ensure_daemon().run(operation)
    # Parsed again, since only parsing checks the values.
    checked: OnStore[R] = operation.parse(json.loads(json.dumps(operation.as_json())))
    return asyncio.run(_run_on_store(checked))


def running(instance: str | None = None) -> Daemon | None:
    """The daemon, if it takes requests."""
    daemon = read_record(daemon_file(instance))
    return daemon if daemon and _answers(daemon) else None


def all_running() -> list[Daemon]:
    """The main daemon, and then the extra ones that serve terminals with other keys. None is contacted."""
    extra = sorted(path.stem.removeprefix("daemon-") for path in state_dir().glob("daemon-*.json"))
    return [daemon for instance in (None, *extra) if (daemon := read_record(daemon_file(instance)))]


def ensure_daemon(instance: str | None = None, config: str | None = None) -> Daemon:
    """The running daemon. One is started if there is none, and an outdated one is replaced if it is idle."""
    if (daemon := running(instance)) and not daemon.outdated:
        return daemon

    from filelock import FileLock

    with FileLock(state_dir() / "start.lock"):
        if daemon := running(instance):
            return _replace(daemon) if daemon.outdated else daemon
        if stopping := read_record(daemon_file(instance)):
            stopping.wait_until_gone()
        return _start(instance, config)


def read_record(file: Path) -> Daemon | None:
    """The daemon that wrote this record, unless its process has gone."""
    try:
        record = {"build": None} | json.loads(file.read_bytes())
        daemon = Daemon(file, *(record[field] for field in Daemon._fields[1:]))
        # A crash leaves the record behind, and whoever has the port or the pid by now must be sent nothing.
        return daemon if _may_exist(daemon.pid) and _is_locked(file.with_suffix(".lock")) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_locked(file: Path) -> bool:
    """A daemon holds this lock for as long as it lives."""
    if sys.platform == "win32":
        from filelock import FileLock, Timeout

        with suppress(Timeout), FileLock(file, timeout=0):
            return False
    else:
        import fcntl  # filelock takes longer to import than all the rest of `status`

        with file.open("rb") as opened, suppress(BlockingIOError):
            fcntl.flock(opened, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return False
    return True


def _answers(daemon: Daemon) -> bool:
    try:
        _exchange(daemon.url, "/health", "", timeout=TIMEOUT)
    except Refusal as refusal:
        if refusal.__cause__ and isinstance(refusal.__cause__.__cause__, TimeoutError):
            raise Refusal(
                "NOT_ANSWERING",
                f"The daemon, process {daemon.pid}, does not answer. If it was suspended with Ctrl-Z, "
                "resume it; otherwise end that process.",
            ) from None
        return False
    return True


def _replace(old: Daemon) -> Daemon:
    """The daemon that runs the installed code in its place, or the old one while it is busy."""
    if old.build is None:
        if not _can_take_over(old):
            return old
        old.stop()
        return _start(old.instance, old.config, urlsplit(old.url).port or 0)
    # It restarts itself, so it keeps the keys in its environment, its port and its place in a service.
    asked = json.dumps({"python": sys.executable})
    if not _exchange(old.url, "/restart", old.token, body=asked, timeout=TIMEOUT)["restarting"]:
        return old
    old.wait_until_gone()
    _wait_for(lambda: running(old.instance) or not _may_exist(old.pid))
    return running(old.instance) or _start(old.instance, old.config)  # which says why it cannot start


def _can_take_over(old: Daemon) -> bool:
    """Whether a daemon that cannot restart itself is idle, and this terminal has all of its providers.

    Operations go by name here, as that daemon knows them.
    """
    from waystation.config.load import load

    try:
        providers = old.call("router.providers")
        from waystation.operations.launch import ChooseInstance

        other_keys = old.run(ChooseInstance(printable_variables()))["instance"]
    except Refusal:
        return True  # the reinstall has broken it, and it still finishes its requests as it stops
    if other_keys or any(provider["active"] or provider["waiting"] for provider in providers):
        return False
    try:
        own = load(Path(old.config) if old.config else None, os.environ)
        tasks = old.call("tasks.list") if own.settings.federation.workers else []
    except Refusal:
        return False
    is_working = any(task["state"] in ("submitted", "working") for task in tasks)
    return not is_working and all(provider["name"] in own.providers for provider in providers)


def printable_variables() -> dict[str, str]:
    """A variable may hold any bytes, and JSON may not. A key is always printable."""
    return {
        name: value for name, value in os.environ.items() if value and (name + value.strip()).isprintable()
    }


def _may_exist(pid: int) -> bool:
    with suppress(OSError):
        if os.name == "posix":  # Windows has no signal that only asks
            os.kill(pid, 0)
        return True
    return False


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _wait_for(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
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


def require_own_gateway(action: str) -> None:
    if team_gateway():
        message = f"Only the operator of a team's gateway can {action}. For your own, unset WAYSTATION_URL."
        raise Refusal("TEAM_GATEWAY", message)


def team_node() -> Gateway | None:
    """The team's gateway, unless this installation has a node of its own, which is then used instead."""
    team, choice = team_gateway(), os.environ.get("WAYSTATION_NODE", "").strip()
    if team and choice not in ("", "team", "private"):
        raise Refusal("INVALID_ARGUMENT", "WAYSTATION_NODE is `team` or `private`. Correct it, or unset it.")
    return None if not team or choice == "private" or (not choice and has_own_node()) else team


@cache
def has_own_node() -> bool:
    from waystation.operations.federation.membership import Identify

    # Most members have no store, and must not get one by asking.
    node = _run_here(Identify()) if (state_path() / "store.db").exists() or _has_daemon() else {}
    return bool(node) and not node.get("left")


def private_node_notice() -> str | None:
    """For a member whose commands pass the team's gateway by."""
    if "WAYSTATION_TASK_KEY" in os.environ or not team_gateway() or team_node():
        return None
    return (
        "This uses your private node. The team's gateway, with its peers, policy and audit log, does not "
        "see it. To use the team's node instead, set WAYSTATION_NODE=team."
    )


def _has_workers() -> bool:
    from waystation.config.load import document_at

    match (document := document_at(None)) and document.value:
        case {"federation": {"workers": workers}}:
            return bool(workers)
    return False


def _has_daemon() -> bool:
    return read_record(state_path() / "daemon.json") is not None


def _is_for_node(operation: "Operation[Any]") -> bool:
    """The federation's part of the audit log is the node's too."""
    group = operation.operation.partition(".")[0]
    if group == "audit":
        return bool(getattr(operation, "federation", False))
    return group in ("federation", "tasks", "delegation", "screening")


async def _run_on_store(operation: "OnStore[R]") -> R:
    import msgspec

    from waystation.config.load import load_settings
    from waystation.store.store import Store

    store = await Store.open(state_dir(), load_settings(None, os.environ))
    try:
        # Through JSON, so that the caller sees what it would from the daemon.
        result: R = json.loads(msgspec.json.encode(await operation.run(store)))
        return result
    finally:
        await store.close()


def _start(instance: str | None, config: str | None, port: int = 0) -> Daemon:
    """Only an extra daemon uses `port`."""
    command = [sys.executable, "-P", "-m", "waystation", "serve", "--background"]
    if instance:
        command += ["--instance", instance, "--port", str(port)]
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
    _wait_for(lambda: process.poll() is not None or running(instance))
    if daemon := running(instance):
        return daemon
    process.kill()
    raise _start_failure(output)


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
    """One JSON request. Only a team's gateway is reached through a proxy, as loopback never is."""
    from waystation.net.local import Unreachable, fetch_local, is_local

    proxy, data = proxy_for(url, os.environ), None if body is None else body.encode()
    sent = {"Authorization": f"Bearer {key}".strip(), "Content-Type": "application/json", **headers}
    try:
        if is_local(url):
            response = fetch_local(url + path, data, sent, timeout)
        else:
            from waystation.net.client import fetch

            response = fetch(url + path, proxy, body=data, headers=sent, timeout=timeout)
        answer = json.loads(response.body)
    except Unreachable as error:
        message = f"No Waystation answered at {url}, so check that it is running. {error.message}"
        raise Refusal("GATEWAY_UNREACHABLE", message) from error
    except ValueError:
        message = (
            f"No Waystation answered at {url}: HTTP {response.status} came with no JSON. Check the address."
        )
        raise Refusal("GATEWAY_UNREACHABLE", message) from None
    match response.status, answer:
        case 200, _:
            return answer
        case _, {"error": str(code), "message": str(message), **details}:
            raise Refusal(
                code.upper(), message.removeprefix(f"{code}: "), {str(k): v for k, v in details.items()}
            )
        case 401, {"error": dict()}:
            message = f"At {url} that key is unknown, expired or revoked. Ask the operator for a new one."
            raise Refusal("UNAUTHORIZED", message)
        case _, {"error": {"code": str(code), "message": str(message)}}:
            raise Refusal(code.upper(), message.removeprefix(f"{code}: "))
    raise Refusal("GATEWAY_ERROR", f"{url} answered HTTP {response.status}: {json.dumps(answer)[:300]}")
