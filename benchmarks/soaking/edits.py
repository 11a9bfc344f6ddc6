"""Changes to the settings while the daemon serves: by hand, by `import` and by `use`."""

import asyncio
import json
import secrets
import time

from support.provider import MODEL

from soaking.cases import Case, Unserved
from waystation.config.watch import GROWING_SECONDS

NOTICED = 2  # seconds in which the daemon reads a new file


def their_settings(url, key):
    """One file of each tool, each with the scripted provider as its default."""
    env = {
        "ANTHROPIC_BASE_URL": url.removesuffix("/v1"),
        "ANTHROPIC_AUTH_TOKEN": key,
        "ANTHROPIC_MODEL": MODEL,
    }
    deployment = {"model": f"openai/{MODEL}", "api_base": url, "api_key": key}
    return [
        {"Providers": [{"name": "lab", "api_base_url": url, "api_key": key, "models": [MODEL]}]},
        {"model_list": [{"model_name": "coder", "litellm_params": deployment}]},
        {"claude": {"current": "a", "providers": {"a": {"name": "Lab", "settingsConfig": {"env": env}}}}},
        {"env": env},
    ]


async def edit(soak, number):
    """Every third file is a bad one, which must change nothing. A good one is imported into."""
    node = soak.node
    if number % 3 == 2:
        node.configure({"providers": "broken"})
        await asyncio.sleep(NOTICED)
        return "bad settings written"
    soak.reloads += 1
    node.configure(soak.settings())
    key, file = f"sk-{secrets.token_hex(20)}", node.home.parent / "theirs.json"
    soak.imported_keys.append(key)
    file.write_text(json.dumps(their_settings(soak.provider.url, key)[soak.reloads % 4]))
    done = await asyncio.to_thread(node.json, "import", file, "--yes")
    assert done.get("written") and key not in f"{done}{(node.home / 'config.yaml').read_text()}", done
    await _expect_key(soak, f"imported-{number}", key)
    if "error" in (used := await asyncio.to_thread(node.json, "use", f"chat-a/{MODEL}")):
        raise Unserved(used)
    await _expect_key(soak, f"used-{number}", "none")
    return "right import and use"


async def _expect_key(soak, name, key):
    """A name with no route of its own goes to the default, which its provider's key tells apart."""
    if soak.outages.struck(time.monotonic()):  # the command may not have reached the daemon, to wait for it
        await asyncio.sleep(NOTICED + GROWING_SECONDS)
    await soak.send(case := Case(name, upstream="unlisted"))
    if not case.answers:
        raise Unserved(case)
    assert case.provider_key == key, f"{name} went to another provider"
