"""Starts OpenCode."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from waystation.client_setup import KEY_VARIABLE, PROVIDER_ID, proxy_exemption
from waystation.errors import Refusal
from waystation.launch.command import Launch, take_option
from waystation.launch.gateway import Entrance

_SETTINGS = "OPENCODE_CONFIG_CONTENT"  # it beats every settings file of the user's
_LEAST_WINDOW = 8192
_USUAL_OUTPUT = 8192


def prepare(entrance: Entrance, arguments: Sequence[str], environ: Mapping[str, str]) -> Launch:
    models, arguments = take_option(arguments, "-m", "--model")
    asked, notes = entrance.meant(models[-1].removeprefix(f"{PROVIDER_ID}/")) if models else ("default", [])
    destination = entrance.destination(asked)
    destination.require_window("OpenCode", _LEAST_WINDOW)
    entrance = entrance.choosing(asked, destination)
    model = {
        "name": destination.name,
        "limit": {"context": destination.window, "output": destination.max_output or _USUAL_OUTPUT},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
    }
    options = {
        "baseURL": f"{entrance.gateway.url}/v1",
        "apiKey": f"{{env:{KEY_VARIABLE}}}",
        "headers": entrance.headers,
    }
    provider = {"npm": "@ai-sdk/openai-compatible", "name": "Waystation", "options": options}
    settings = _own_settings(environ) | {
        "provider": {PROVIDER_ID: provider | {"models": {asked: model}}},
        "enabled_providers": [PROVIDER_ID],
        "model": f"{PROVIDER_ID}/{asked}",
        "small_model": f"{PROVIDER_ID}/{asked}",
    }
    variables = {_SETTINGS: json.dumps(settings), KEY_VARIABLE: entrance.gateway.key}
    return Launch(arguments, {**environ, **variables, **proxy_exemption(environ)}, destination, notes)


def _own_settings(environ: Mapping[str, str]) -> dict[str, Any]:
    try:
        return {**json.loads(environ.get(_SETTINGS) or "{}")}
    except (ValueError, TypeError) as error:
        raise Refusal("INVALID_ARGUMENT", f"{_SETTINGS} is not a JSON object. Fix it or unset it.") from error
