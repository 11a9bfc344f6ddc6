"""Starts Codex."""

import re
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from waystation import programs
from waystation.client_setup import (
    CODEX_MODEL,
    KEY_VARIABLE,
    PROVIDER_ID,
    codex_arguments,
    codex_settings,
    provider_in,
    proxy_exemption,
)
from waystation.errors import Refusal
from waystation.home import default_model_marker, stamp, write_private
from waystation.launch.command import Launch, find_program, private_file, set_option, take_option
from waystation.launch.gateway import Entrance, FirstTarget
from waystation.launch.settings_file import SettingsFile

_LEAST_WINDOW = 8192
_HELP_SECONDS = 10
_USAGE_ERROR = 2  # Codex's exit status
_WITH_VALUE = ("-m", "--model", "-c", "--config", "-s", "--sandbox", "-a", "--ask-for-approval", "-C", "--cd")


def prepare(entrance: Entrance, arguments: Sequence[str], environ: Mapping[str, str]) -> Launch:
    overrides = dict(_key_and_value(word) for word in take_option(arguments, "-c", "--config")[0])
    if "--oss" in arguments or "model_provider" in overrides:
        raise Refusal(
            "INVALID_ARGUMENT",
            "--oss and model_provider would go around the gateway. Choose with -m PROVIDER/MODEL instead.",
        )
    saved = settings_file(environ)
    profiles = take_option(arguments, "-p", "--profile")[0]
    models = take_option(arguments, "-m", "--model")[0]
    named, notes = entrance.meant(models[0]) if models else (None, [])
    if named and named != models[0]:
        arguments = set_option(arguments, named, "-m", "--model")
    choices = [
        named,
        overrides.get("model"),
        *(_saved_model(saved.parent / f"{name}.config.toml") for name in profiles),
    ]
    picks = saved.parent / f"{PROVIDER_ID}.config.toml"
    choices += [None if profiles or any(choices) else _picked(entrance, picks), _saved_model(saved)]
    asked = next(filter(None, choices), CODEX_MODEL)
    destination = entrance.destination(asked)
    destination.require_window("Codex", _LEAST_WINDOW)
    entrance = entrance.starting(destination)
    if any(choices[:-1]) or provider_in(asked):  # a bare name in config.toml may be from before the gateway
        entrance = entrance.choosing(asked, destination)

    settings = codex_settings(entrance.gateway.url, asked, entrance.headers, bool(destination.searches))
    # Given here as well as in the catalog, so that the values another tool left in config.toml lose.
    settings["model_context_window"] = destination.window
    settings["model_catalog_json"] = private_file(catalog_for(entrance, asked, destination))
    if environ.get("WAYSTATION_URL"):
        settings |= _team_for_mcp(saved)
    variables = {KEY_VARIABLE: entrance.gateway.key, **proxy_exemption(environ)}
    # `/model` saves to the profile in use. With none it saves to config.toml, which plain `codex` reads.
    profile = ["-p", PROVIDER_ID] if not profiles and _is_interactive(arguments, environ) else []
    command = [*codex_arguments(settings), *profile, *arguments]
    return Launch(command, {**environ, **variables}, destination, notes)


def settings_file(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"


def catalog_for(entrance: Entrance, asked: str, destination: FirstTarget) -> dict[str, Any]:
    """The gateway's catalog, with an entry under the very name that Codex will ask for."""
    served = entrance.get("/v1/models")["models"]
    own = [model for model in served if model["slug"] == destination.name]
    entry = (own or served)[0] | {
        "slug": asked,
        "display_name": destination.name,
        "description": own[0]["description"] if own else "Through Waystation",
        "visibility": "list",
        "priority": 0,
        "max_context_window": destination.window,
        "context_window": destination.window,
        "input_modalities": ["text", "image"],  # the router finds a way for a model that reads none
    }
    others = [model | {"visibility": "hide"} if model in own else model for model in served]
    return {"models": [entry, *(model for model in others if model["slug"] != asked)]}


def _is_interactive(arguments: Sequence[str], environ: Mapping[str, str]) -> bool:
    """Whether Codex will open its screen. Many subcommands refuse a profile, so in doubt it will not."""
    words = (word for word in take_option(arguments, *_WITH_VALUE)[1] if not word.startswith("-"))
    first = next(words, "")
    if first in ("resume", "fork") or not re.fullmatch(r"[a-z][a-z0-9-]*", first):
        return True
    return next(words, None) is None and _is_prompt(first, environ)


def _is_prompt(word: str, environ: Mapping[str, str]) -> bool:
    """Codex is asked, since its subcommands change with each release. It has help for every one."""
    command = programs.direct([find_program("codex"), "help", word], environ)
    try:
        asked = subprocess.run(
            command, env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=_HELP_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return asked.returncode == _USAGE_ERROR


def _picked(entrance: Entrance, profile: Path) -> str | None:
    """The model that `/model` saved. A later `waystation use` ends that choice."""
    if (model := _saved_model(profile)) is None:
        return None
    used, saved = stamp(default_model_marker()), stamp(profile)
    if used and saved and used.modified > saved.modified:
        file = SettingsFile(profile)
        for key in ("model", "model_reasoning_effort"):
            file.set([key], None)
        write_private(profile, file.encode())
        return None
    entrance.require_served(model, "Or choose another, with `waystation use`.")
    return model


def _key_and_value(override: str) -> tuple[str, str]:
    key, _, value = override.partition("=")
    return key.strip(), value.strip().strip("\"'")


def _team_for_mcp(file: Path) -> dict[str, Any]:
    """Codex strips an MCP server's environment, and ours would then miss the team's node."""
    try:
        passed = tomllib.loads(file.read_text("utf-8-sig"))["mcp_servers"]["waystation"].get("env_vars", [])
    except (OSError, ValueError, KeyError):
        return {}
    return {
        "mcp_servers.waystation.env_vars": [*passed, "WAYSTATION_URL", "WAYSTATION_KEY", "WAYSTATION_NODE"]
    }


def _saved_model(file: Path) -> str | None:
    try:
        model = tomllib.loads(file.read_text("utf-8-sig")).get("model")
    except (OSError, ValueError):  # a missing file is usual, and Codex reports a broken one
        return None
    return model if isinstance(model, str) else None
