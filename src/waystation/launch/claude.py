"""Starts Claude Code."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from waystation.client_setup import (
    CLAUDE_MANAGED,
    CLAUDE_MODELS,
    claude_alias,
    claude_variables,
    proxy_exemption,
    without_alias,
)
from waystation.errors import Refusal
from waystation.launch import claude_picks
from waystation.launch.command import Launch, private_file, take_option
from waystation.launch.gateway import Entrance, FirstTarget
from waystation.launch.settings_file import claude_settings

# Variables that choose another endpoint, or would have a real key or login sent here.
LEFTOVERS = re.compile(
    r"ANTHROPIC_|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC))"
)
_FAMILIES = CLAUDE_MODELS | {"fable": "claude-fable-5-2"}
_NICKNAMES = _FAMILIES | {"default": CLAUDE_MODELS["sonnet"], "best": CLAUDE_MODELS["opus"]}
_OWN_OUTPUT_LIMIT = 32_000  # what it asks of a model that it does not know
_LEAST_WINDOW = 28_672  # below this it refuses its own first request
_ROOMY_WINDOW = 49_152  # below this it compacts after every tool call
SKIP_PREFLIGHT = "skipWebFetchPreflight"
_NO_AUTO_MODE = "Auto mode needs a check by Anthropic's server, so Claude Code will ask before it acts."


def prepare(entrance: Entrance, arguments: Sequence[str], environ: Mapping[str, str]) -> Launch:
    models, arguments = take_option(arguments, "--model")
    passed, arguments = take_option(arguments, "--settings")
    settings = read_settings(passed[-1]) if passed else {}
    picked = _resumed_pick(entrance, arguments, overridden=bool(models))
    typed = models[-1] if models else picked or environ.get("ANTHROPIC_MODEL")
    asked = _full_name(typed or "sonnet")
    notes: list[str] = []
    if models and asked != "opusplan":
        asked, notes = entrance.meant(asked)
    # Under `opusplan` it asks for Opus while it plans, and for Sonnet otherwise.
    destination = entrance.destination(CLAUDE_MODELS["sonnet"] if asked == "opusplan" else asked)
    destination.require_window("Claude Code", _LEAST_WINDOW)
    entrance = entrance.starting(destination)
    if typed and typed.lower() not in _NICKNAMES:
        entrance = entrance.choosing(asked, destination)

    variables = route_variables(entrance, asked, destination) | proxy_exemption(environ)
    # The `env` of a settings file beats the environment, and only `--settings` beats those files.
    settings["env"] = settings.get("env", {}) | variables
    layers = _layers(settings, environ)
    if skips_preflight(destination) and not any(SKIP_PREFLIGHT in layer for layer in layers):
        settings[SKIP_PREFLIGHT] = True
    settings.setdefault("modelPicker", picker(entrance, asked, destination))
    model, own = variables["ANTHROPIC_MODEL"], layers[-1].get("model")
    settings["hooks"] = claude_picks.hooks(settings.get("hooks", {}), model, own, claude_settings(environ))
    if destination.window_advice and destination.window < _ROOMY_WINDOW:
        notes.append(f"In this window Claude Code compacts at nearly every step. {destination.window_advice}")
    if isinstance(own, str) and own != without_alias(own):
        notes.append(
            f"Your Claude Code settings have the model {own}. Remove it: plain `claude` needs another."
        )
    if not is_claude(destination):
        modes, others = take_option(arguments, "--permission-mode")
        mode = modes[-1] if modes else _saved_mode(layers)
        if mode in (None, "auto") and "--dangerously-skip-permissions" not in arguments:
            arguments = others
            settings["permissions"] = settings.get("permissions", {}) | {"defaultMode": "default"}
            notes.append(_NO_AUTO_MODE)
    kept = {name: value for name, value in environ.items() if not LEFTOVERS.match(name)}
    command = ["--settings", private_file(settings), *arguments]
    return Launch(command, kept | variables | CLAUDE_MANAGED, destination, notes)


def _resumed_pick(entrance: Entrance, arguments: Sequence[str], overridden: bool) -> str | None:
    """The model that was chosen with `/model` in the session that is being resumed."""
    file = claude_picks.resumed(arguments)
    if file and overridden:
        file.unlink(missing_ok=True)
    pick = claude_picks.read(file) if file else None
    if pick and pick.model:
        entrance.require_served(_full_name(pick.model), "Or go on with another, with --model.")
    return pick.model if pick else None


def picker(entrance: Entrance, asked: str, destination: FirstTarget) -> dict[str, Any]:
    """The rows of `/model`. The present model's row has the name in use, which keeps its fallbacks."""
    served = [entry for entry in entrance.get("/v1/models?ask=0")["models"] if entry["visibility"] == "list"]
    about = {entry["slug"]: entry["description"] for entry in served}
    names = {destination.name: _name_for(asked, destination)}
    rows = [
        {"model": names.get(name, name), "label": name, "description": about.get(name, "Through Waystation")}
        for name in names | about
    ]
    return {"options": rows, "replaceBuiltInOptions": True}


def route_variables(entrance: Entrance, asked: str, destination: FirstTarget) -> dict[str, str]:
    model = _name_for(asked, destination)
    variables = claude_variables(*entrance.gateway, model, destination.context_window, entrance.headers)
    variables["ANTHROPIC_DEFAULT_MODEL"] = model  # the picker's first row, which is otherwise Opus
    # Subagents and side requests choose by family. One with no route gets the main model.
    for family, name in _FAMILIES.items():
        variable = f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"
        try:
            variables[variable] = _name_for(name, entrance.destination(name, ask=False))
        except Refusal:
            variables[variable] = model
    if destination.max_output and destination.max_output < _OWN_OUTPUT_LIMIT:
        # It holds this much of the window back, so a small model would otherwise compact too early.
        variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(destination.max_output)
    return variables


def _full_name(model: str) -> str:
    """The suffix `[1m]` would claim a window, which is the route's to say."""
    model = without_alias(model.removesuffix("[1m]"))
    return _NICKNAMES.get(model.lower(), model)


def _name_for(asked: str, destination: FirstTarget) -> str:
    return asked if is_claude(destination) else claude_alias(asked)


def is_claude(destination: FirstTarget) -> bool:
    return destination.protocol == "messages" and destination.model.startswith("claude-")


def skips_preflight(destination: FirstTarget) -> bool:
    """Before each fetch Claude Code sends the host's name to Anthropic, and fails if no answer comes."""
    return not (is_claude(destination) and destination.first_party)


def _layers(passed: dict[str, Any], environ: Mapping[str, str]) -> list[dict[str, Any]]:
    """The user's settings, in Claude Code's own order of precedence."""
    layers = [passed]
    for file in (".claude/settings.local.json", ".claude/settings.json", str(claude_settings(environ))):
        try:
            layers.append(read_settings(file))
        except Refusal:  # a missing file is usual, and Claude Code reports a broken one
            layers.append({})
    return layers


def _saved_mode(layers: list[dict[str, Any]]) -> Any:
    return next(filter(None, (layer.get("permissions", {}).get("defaultMode") for layer in layers)), None)


def read_settings(source: str) -> dict[str, Any]:
    """What `--settings` takes: a file, or the JSON itself."""
    try:
        settings = json.loads(source if source.lstrip().startswith("{") else Path(source).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(
            "INVALID_ARGUMENT", f"--settings cannot be read: {error}. Fix it or drop it."
        ) from error
    if isinstance(settings, dict) and all(
        isinstance(settings.get(section, {}), dict) for section in ("env", "permissions", "hooks")
    ):
        return settings
    raise Refusal(
        "INVALID_ARGUMENT", "--settings, and its `env`, `permissions` and `hooks`, must be JSON objects."
    )
