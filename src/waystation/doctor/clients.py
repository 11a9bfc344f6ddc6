"""Checks on this machine that would keep a client's requests from the gateway."""

import urllib.request
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from waystation import programs
from waystation.always_on.setup import set_up_clients
from waystation.client_setup import PROVIDER_ID
from waystation.doctor.check import Check
from waystation.errors import Refusal
from waystation.launch import claude, codex
from waystation.launch.command import PACKAGES
from waystation.launch.settings_file import SettingsFile, claude_settings


def check_proxy(environ: Mapping[str, str]) -> Check:
    proxies = urllib.request.getproxies()
    if proxies.keys() & {"http", "https", "all"} and not urllib.request.proxy_bypass("127.0.0.1"):
        source = (
            "HTTP_PROXY or the like" if any(n.lower().endswith("_proxy") for n in environ) else "the system"
        )
        message = f"A proxy set by {source} captures loopback for clients that no launcher starts."
        return Check("warning", "proxy", message, "Add 127.0.0.1 and localhost to NO_PROXY and no_proxy.")
    return Check("ok", "proxy", "None captures loopback.")


def check_clients(url: str | None, environ: Mapping[str, str]) -> Iterator[Check]:
    for name in ("claude", "codex"):
        if program := programs.find(name):
            yield Check("ok", name, f"Installed at {program}.")
        else:
            yield Check("warning", name, "It is not on PATH.", f"To use it: npm install -g {PACKAGES[name]}")
    for name, path in (("claude", claude_settings(environ)), ("codex", codex.settings_file(environ))):
        yield from _check_file(name, path, url, f"Remove it, or run `waystation setup {name}`.")
    yield from check_project(url, environ)


def check_project(url: str | None, environ: Mapping[str, str]) -> Iterator[Check]:
    """Claude Code's settings in the working directory, which win over those that `setup` writes."""
    fix = "Remove it from that file, which wins over the one that `waystation setup` writes."
    for name in ("settings.json", "settings.local.json"):
        if (path := Path.cwd() / ".claude" / name).resolve() != claude_settings(environ).resolve():
            yield from _check_file("claude", path, url, fix)


def check_stranded() -> Iterator[Check]:
    """For when no daemon runs. A client that was set up does not start one."""
    for name in set_up_clients():
        message = (
            f"`waystation setup` points it at the daemon, which is not running, so plain `{name}` fails."
        )
        fix = f"Run `waystation service install`, or `waystation setup {name} --undo`."
        yield Check("problem", name, message, fix)


def _check_file(client: str, path: Path, url: str | None, fix: str) -> Iterator[Check]:
    try:
        settings = SettingsFile(path).document
    except Refusal as refusal:
        yield Check("warning", client, refusal.message)
        return
    if key := _claude_bypass(settings, url) if client == "claude" else _codex_bypass(settings):
        message = f"{key} in {path} makes it bypass the gateway, unless `waystation {client}` starts it."
        yield Check("warning", client, message, fix)


def _claude_bypass(settings: Mapping[str, Any], url: str | None) -> str | None:
    variables = settings.get("env")
    for name, value in variables.items() if isinstance(variables, dict) else ():
        if name == "ANTHROPIC_BASE_URL" and str(value).rstrip("/").replace("localhost", "127.0.0.1") != url:
            return f"env.{name}"
        if name.startswith("CLAUDE_CODE_USE_") and claude.LEFTOVERS.match(name) and value not in ("", "0"):
            return f"env.{name}"
    return None


def _codex_bypass(settings: Mapping[str, Any]) -> str | None:
    return "model_provider" if settings.get("model_provider", PROVIDER_ID) != PROVIDER_ID else None
