"""Asks each configured provider whether it knows the address, the keys and the models."""

import asyncio
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce

from waystation.catalog.lookup import listing, replacement
from waystation.client_setup import CLAUDE_MODELS, CODEX_MODEL
from waystation.config.config import Config
from waystation.config.providers import Source
from waystation.config.routes import Provider, Target
from waystation.config.search import SearchTarget
from waystation.conversation.failure import Failure
from waystation.conversation.search import Query
from waystation.doctor.check import Check
from waystation.errors import Refusal
from waystation.onboarding.trial import TIMEOUT, list_models, try_key
from waystation.router.reported import Reported
from waystation.router.search import exchange
from waystation.router.search.call import call
from waystation.router.upstream.client import ProviderClient, Upstream
from waystation.router.wording import for_empty_balance, for_refused_key

AGENT_WINDOW = 32_768


async def check_providers(config: Config) -> list[Check]:
    unread = [Check("warning", "providers", message) for message in config.unread_addresses.values()]
    if not config.sources:
        fix = "Run `waystation add` or `waystation import`, or set a key such as DEEPSEEK_API_KEY."
        return [Check("problem", "providers", "None is set up.", fix), *unread]
    targets, upstream = config.targets(), Upstream()
    reported = Reported(config, upstream)
    try:
        targets = await asyncio.gather(*(_with_window(reported, target, targets) for target in targets))
        found = await asyncio.gather(
            *(
                _check(
                    upstream.client(s.provider), s, [t for t in targets if t.provider.name == s.provider.name]
                )
                for s in config.sources.values()
            )
        )
    finally:
        reported.close()
        await upstream.close()
    return [*(check for checks in found for check in checks), *_check_routes(config), *unread]


async def _with_window(reported: Reported, target: Target, targets: list[Target]) -> Target:
    """A local server may load a model to answer, so it is asked about its first one only."""
    provider = target.provider
    first = next(each for each in targets if each.provider.name == provider.name)
    if target is first if provider.local_server else target.model.context_window is None:
        with suppress(TimeoutError):
            return await asyncio.wait_for(reported.ask(target), TIMEOUT)
    return target


async def _check(client: ProviderClient, source: Source, targets: list[Target]) -> list[Check]:
    provider = source.provider
    keys = provider.keys or ("",)
    model_id = targets[0].model_id if targets else "default"
    answers = await asyncio.gather(*(_try_key(client, provider, key, model_id) for key in keys))
    subjects = [f"{provider.name}, key {n}" for n in range(1, len(keys) + 1)] if keys[1:] else [provider.name]
    checks = [
        Check(a.status, subject, a.message, a.fix) for subject, a in zip(subjects, answers, strict=True)
    ]
    good = [key for key, answer in zip(keys, answers, strict=True) if answer.status != "problem"]
    listed, is_whole = await list_models(client, provider, good[0]) if good else ({}, False)
    offered = list(listed) if is_whole else []
    return checks + [check for target in targets for check in _check_model(source, target, offered)]


async def _try_key(client: ProviderClient, provider: Provider, key: str, model_id: str) -> Check:
    verdict, message = await try_key(client, provider, key, model_id)
    if verdict == "works":
        return Check("ok", provider.name, message)
    if verdict in ("busy", "failing"):
        return Check("warning", provider.name, message, "Try again in a while.")
    fixes = {
        "not_an_api": "Correct `base_url`, which often ends in /v1, or `protocol`.",
        "refused": for_refused_key(provider, key),
        "no_credit": for_empty_balance(provider),
        "used_up": for_empty_balance(provider),
        "no_model": "Correct the model's id.",
    }
    return Check("problem", provider.name, message, fixes.get(verdict, ""))


async def check_search(target: SearchTarget | None) -> list[Check]:
    """Only a real query shows that it works, so one that costs money is not tried."""
    if target is None or target.price != 0:
        return []
    fields = exchange.parameters(target.service, "weather", Query("weather"))
    try:
        exchange.read_pages(target.service, await call(target, next(iter(target.keys), ""), fields))
    except Failure as failure:
        message = reduce(lambda text, key: text.replace(key, "[key]"), target.keys, failure.message)
        return [Check("problem", "search", f"{target.name}: {message}")]
    return [Check("ok", "search", f"{target.name} answers.")]


def check_certificates(environ: Mapping[str, str]) -> Iterator[Check]:
    if (file := environ.get("SSL_CERT_FILE")) and not os.path.isfile(file):  # noqa: PTH113 (it never raises)
        yield Check("warning", "certificates", f"SSL_CERT_FILE is {file}, which is no file.", "Correct it.")


def _check_routes(config: Config) -> Iterator[Check]:
    """A provider can answer well, and still get none of the names that clients ask for."""
    unserved = []
    for client, asked in (("claude", CLAUDE_MODELS["sonnet"]), ("codex", CODEX_MODEL)):
        try:
            config.route(asked)
        except Refusal:
            unserved.append(f"{asked}, which {client} asks for")
    if unserved:
        message = f"Nothing serves {', or '.join(unserved)}."
        fix = "Run `waystation use PROVIDER/MODEL`, or set `model_mapping.default`."
        settings = config.settings
        has_routes = settings.model_mapping or settings.rules or settings.profiles or config.served()
        yield Check("warning" if has_routes else "problem", "routes", message, fix)


def _check_model(source: Source, target: Target, offered: list[str]) -> Iterator[Check]:
    model_id, name = target.model_id, target.name
    listed = listing(source.vendor)
    if successor := replacement(source.vendor, model_id):
        yield Check(
            "warning" if model_id in offered else "problem", name, "It is retired.", f"Use {successor}."
        )
        return
    if offered and not {model_id, f"{model_id}:latest", listed.aliases.get(model_id)} & set(offered):
        yield Check("warning", name, "The provider does not list it.", f"It lists {', '.join(offered[:8])}.")
    if (needed := listed.protocol_for_tools(model_id)) and needed != target.provider.protocol:
        yield Check("problem", name, f"It takes tools only over {needed}.", f"Set `protocol: {needed}`.")
    window, server = target.model.context_window, target.provider.local_server
    if window is None and not (server and server.window_paths):  # that one is read as the model loads
        fix = f"Set `context_window` under `providers.{target.provider.name}.models`."
        yield Check("warning", name, "Its window is unknown, so clients may compact too late.", fix)
    elif window and window < AGENT_WINDOW and server:
        message = f"Its window is {window:,} tokens, which is little for a coding agent."
        yield Check("warning", name, message, server.advice or "")
