"""Runs the checks that apply here."""

import asyncio
import os
import socket
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from waystation import __version__, control
from waystation.always_on.service import saved_variables
from waystation.config.config import Config
from waystation.config.load import load
from waystation.doctor.check import Check
from waystation.doctor.clients import check_clients, check_proxy, check_stranded
from waystation.doctor.federation import check_federation
from waystation.doctor.member import check_member
from waystation.doctor.providers import check_certificates, check_providers, check_search
from waystation.doctor.state import check_policy, check_profiles, check_store
from waystation.errors import Refusal
from waystation.home import state_dir
from waystation.operations.models import CheckSettings
from waystation.operations.router import ListProviders

COMPONENTS = ("settings", "store", "providers", "clients", "federation")

_UNCHECKED = Check(
    "warning",
    "providers",
    "They were not checked, since only the daemon has their keys.",
    "Set the keys in this terminal too.",
)


def examine(components: Collection[str] = ()) -> list[Check]:
    """`components` are some of `COMPONENTS`. With none, all that are in use are checked."""
    wanted = components or COMPONENTS
    if team := control.team_gateway():
        found = check_member(team, "federation" in wanted)
        return [*found, *(check_clients(team.url, os.environ) if "clients" in wanted else ())]
    daemon = control.running()
    checks = []
    url = daemon and daemon.url
    config = None
    try:
        path = Path(daemon.config) if daemon and daemon.config else None
        config = load(path, saved_variables() | dict(os.environ))
    except Refusal as refusal:
        checks += _unloaded(refusal, daemon, "providers" in wanted)
    else:
        url = url or f"http://127.0.0.1:{config.settings.server.port}"
        if "settings" in wanted:
            checks.append(
                Check("ok", "settings", str(config.path or "There is no file, and none is needed."))
            )
            checks.append(_running(daemon) if daemon else _startable(config))
            checks += [*check_policy(config), *check_profiles(config)]
        if "store" in wanted:
            checks += asyncio.run(check_store(config))
        if "providers" in wanted:
            only_daemon_has_keys = daemon and not config.providers and daemon.run(ListProviders())
            checks += [_UNCHECKED] if only_daemon_has_keys else asyncio.run(check_providers(config))
            checks += [*asyncio.run(check_search(config.search)), *check_certificates(os.environ)]
    if "clients" in wanted:
        checks += [check_proxy(os.environ), *check_clients(url, os.environ)]
        checks += () if daemon else check_stranded()
    if "federation" in wanted:
        checks += check_federation(daemon, config, was_asked_for=bool(components))
    return checks


def _unloaded(refusal: Refusal, daemon: control.Daemon | None, with_providers: bool) -> list[Check]:
    """Settings that this terminal cannot load are still sound if they load with the daemon's variables."""
    if daemon:
        with suppress(Refusal):
            daemon.run(CheckSettings())
            return [
                Check("ok", "settings", str(daemon.config)),
                _running(daemon),
                *[_UNCHECKED] * with_providers,
            ]
    return [Check("problem", "settings", refusal.message)]


def _running(daemon: control.Daemon) -> Check:
    if daemon.outdated or daemon.version != __version__:
        message = f"Version {daemon.version} is running, and another copy, {__version__}, is installed."
        return Check("warning", "daemon", message, "Run `waystation stop`, then start it again.")
    return Check("ok", "daemon", f"Running at {daemon.url}.")


def _startable(config: Config) -> Check:
    if not os.access(state_dir(), os.W_OK):
        message = f"It cannot write to {state_dir()}."
        return Check("problem", "daemon", message, "Change its permissions, or set WAYSTATION_HOME.")
    host, port = config.settings.server.host, config.settings.server.port
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        message = f"It cannot listen on {host}:{port} ({error.strerror})."
        return Check("problem", "daemon", message, "Free that port, or set `server.port`.")
    return Check("ok", "daemon", "Not running. A launcher starts it.")
