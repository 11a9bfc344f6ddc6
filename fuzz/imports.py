"""The targets for `waystation import`, one for each tool whose settings it reads."""

import json
import secrets
from contextlib import suppress
from functools import cache, reduce
from operator import getitem

import yaml
from scratch import ENVIRONMENT, emptied
from support.imports import SAMPLES

from waystation.config.edit import draft
from waystation.config.load import load
from waystation.errors import Refusal
from waystation.onboarding.importing.files import carry
from waystation.onboarding.importing.migration import Migration

TOOLS = {path.stem: path for path in sorted(SAMPLES.iterdir())}
KEY, UNRELATED = f"sk-{secrets.token_hex(20)}", secrets.token_hex(20)
_ENVIRONMENT = ENVIRONMENT | {"RELAY_KEY": KEY, "UNRELATED": UNRELATED}
_MINE = "providers:\n  relay:  # mine\n    base_url: http://a.test\nmodel_mapping:\n  own: relay/own\n"
_FOLDER = emptied("import")
_CONFIG, _FILE = _FOLDER / "config.yaml", _FOLDER / "theirs"
_CONFIG.write_text(_MINE)
_CURRENT = load(_CONFIG, _ENVIRONMENT)


def check(tool, data):
    """A file is refused, or it adds settings that load. No key is shown, and nothing is overwritten."""
    _FILE.write_bytes(_with_keys(tool, data))
    migration = Migration(_CURRENT, _ENVIRONMENT)
    try:
        carry(_FILE, migration)
        new = draft(migration.changes(), _ENVIRONMENT, _CONFIG)
    except Refusal as refusal:
        assert KEY not in refusal.message
        return
    assert KEY not in "".join([new.after, new.summary, *migration.not_carried, *migration.notes])
    assert "relay:  # mine" in new.after
    assert new.config.settings.providers["relay"] == _CURRENT.settings.providers["relay"]
    assert new.config.route("own")[0][0][0].name == "relay/own"
    if b"UNRELATED" not in data:
        assert UNRELATED not in str(
            [(each.keys, each.headers, each.base_url) for each in new.config.providers.values()]
        )
    again = Migration(new.config, _ENVIRONMENT)
    carry(_FILE, again)
    assert not again.providers, "a second import adds the provider again"


def _with_keys(tool, data):
    """The key goes only where the sample has one, so that a mutation cannot copy it into a name."""
    try:
        settings = json.loads(data)
    except (ValueError, RecursionError):
        return data
    for *path, last in _key_places(tool):
        with suppress(LookupError, TypeError):
            if (holder := reduce(getitem, path, settings))[last] == "KEY":
                holder[last] = KEY
    return json.dumps(settings).encode()


@cache
def _key_places(tool):
    def places(value, path):
        if value == "KEY":
            yield path
        elif isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from places(value[key], (*path, key))

    return list(places(json.loads(seeds(tool)[0]), ()))


def seeds(tool):
    written = TOOLS[tool].read_bytes()
    more = [json.dumps(value).encode() for value in _MORE[tool]]
    return [json.dumps(yaml.safe_load(written), default=str).encode(), written, *more]


_LAB = {"name": "Lab", "baseUrl": "https://lab.test", "type": "anthropic_messages", "models": ["a", "b/c"]}
_ENV = {
    "ANTHROPIC_BASE_URL": "https://lab.test/api",
    "ANTHROPIC_API_KEY": "a",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Key: b\nX-Team: c",
    "ANTHROPIC_DEFAULT_OPUS_MODEL": "m[1m]",
    "HTTPS_PROXY": "u:p@proxy.test:1",
}
_PARAMETERS = {"model": "openai/*", "litellm_credential_name": "lab", "order": 1, "weight": 2}
_PARAMETERS |= {"extra_headers": {"x-a": "b"}, "extra_body": {"a": ["${B}"]}, "temperature": 0.5}
_CODEX = (
    'model = "m"\nmodel_provider = "p"\n[model_providers.p]\nbase_url = "http://p.test"\nenv_key = "KEY"\n'
)
# What the samples do not use.
_MORE = {
    "claude-code-router": [
        {
            "Providers": [_LAB | {"credentials": [{"apiKey": "a"}, {"apiKey": "$KEY", "enabled": False}]}],
            "Router": {"fallback": {"mode": "model-chain", "models": ["Lab/a"]}},
            "profile": {"profiles": [{"agent": "claude-code", "enabled": True, "model": "Lab/b/c"}]},
            "PROXY_URL": "http://proxy.test:1",
        }
    ],
    "litellm": [
        {
            "model_list": [{"model_name": "lab/*", "litellm_params": _PARAMETERS}],
            "credential_list": [
                {
                    "credential_name": "lab",
                    "credential_values": {"api_base": "http://lab.test/v1", "api_key": "os.environ/K"},
                }
            ],
            "environment_variables": {"K": "own"},
        }
    ],
    "cc-switch": [
        {"providers": {"a": {"settingsConfig": {"env": _ENV}}}, "current": "a", "failover": ["a"]},
        {"codex": {"providers": {"a": {"settingsConfig": {"config": _CODEX}}}}},
    ],
    "claude-code": [{"env": _ENV, "model": "opus"}, {"apiKeyHelper": "a"}],
}
