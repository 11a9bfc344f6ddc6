"""What a configuration serves, as a report."""

import difflib
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TypedDict

from waystation.catalog.lookup import maker, model_names, public_list, vendors
from waystation.client_setup import USUAL_MODELS, provider_in
from waystation.config.config import Config
from waystation.config.names import mapped as mapping_key
from waystation.config.routes import Target
from waystation.errors import Refusal


class ServedModel(TypedDict):
    id: str
    target: str
    protocol: str
    contextWindow: int | None
    maxOutput: int | None
    vision: bool
    price: dict[str, float | None] | None
    fallbacks: list[str]


class ServedModels(TypedDict):
    catalogDate: str
    models: list[ServedModel]


class Choices(TypedDict):
    current: str | None  # what a new conversation gets
    models: list[ServedModel]


def overview(config: Config, reported: Callable[[Target], Target] = lambda target: target) -> ServedModels:
    """`reported` adds what a target's provider has said of it."""
    routes = {name: config.resolve(spec) for name, spec in config.settings.model_mapping.items()}
    if config.settings.default_model:
        routes |= {key: config.route(key)[0] for key in routes if config.route(key)[1] == "default_model"}
    with suppress(Refusal):  # nothing need serve a name that is not mapped
        routes.setdefault("default", config.route("default")[0])
    routes |= config.served(spare=True)
    models = [_entry(name, [reported(t) for step in route for t in step]) for name, route in routes.items()]
    return {"catalogDate": public_list().date.isoformat(), "models": models}


def choosable(
    config: Config, profile: str | None = None, owner: bool = True, more: Iterable[str] = ()
) -> list[Target]:
    """Every served model once: those that a request for `provider/model` would reach. `more` adds names."""
    targets = []
    for name in dict.fromkeys((*(target.name for target in config.targets()), *more)):
        with suppress(Refusal):
            if (target := config.route(name, profile, owner)[0][0][0]).name == name:
                targets.append(target)
    return targets


def choices(config: Config, targets: Iterable[Target]) -> Choices:
    return {"current": default_target(config), "models": [_entry(t.name, [t]) for t in targets]}


def default_target(config: Config) -> str | None:
    with suppress(Refusal):
        return config.route("default")[0][0][0].name
    return None


def lost_fallbacks(config: Config) -> list[str]:
    """A note, if `default_model` stands in the place of a route that has fallbacks."""
    mapping = config.settings.model_mapping
    keys = filter(None, (mapping_key(name, mapping, ()) for name in USUAL_MODELS))
    if config.settings.default_model and any(config.resolve(mapping[key])[1:] for key in keys):
        return ["It has no fallback. `waystation use --reset` returns to your route in `model_mapping`."]
    return []


def asked_unprompted(model_id: str) -> bool:
    vendor = maker(model_id)
    return bool(vendor and vendors()[vendor].clients_own)


def has_own_route(config: Config, asked: str, profile: str | None) -> bool:
    """Whether the name goes where it was meant to, rather than to the default for lack of a route."""
    if provider_in(asked) or asked in USUAL_MODELS or asked_unprompted(asked):
        return True
    settings = config.settings
    for section in (settings, settings.profiles[profile]) if profile else (settings,):
        has_rule = any(fnmatchcase(asked, rule.when.model or "") for rule in section.rules)
        if has_rule or mapping_key(asked, section.model_mapping, config.sources):
            return True
    with suppress(Refusal):
        return config.route(asked, profile, True)[0][0][0].model_id == asked
    return False


def find_model(config: Config, served: Iterable[Target], typed: str) -> tuple[str, bool]:
    """The `provider/model` that a person means, and whether that model is known to exist."""
    names = [target.name for target in served]
    sources = config.sources.items()
    listed = [f"{name}/{each}" for name, source in sources for each in sorted(model_names(source.vendor))]
    word = (typed := typed.strip()).lower()
    mapped = config.served().get(typed)
    readings = (
        [name for name in (*names, *listed) if name == typed],
        [f"{name}/{s.default_model}" for name, s in sources if name.lower() == word and s.default_model],
        [mapped[0][0].name] if mapped else [],
        [name for name in names if word in (name.lower(), name.lower().partition("/")[2])],
        [name for name in listed if word in (name.lower(), name.lower().partition("/")[2])],
    )
    parts = ([name for name in each if word and word in name.lower()] for each in (names, listed))
    is_whole = typed.partition("/")[0] in config.sources and "/" in typed
    found = list(dict.fromkeys(next(filter(None, readings if is_whole else (*readings, *parts)), [])))
    if len(found) > 1:
        raise Refusal("AMBIGUOUS_MODEL", f"{typed!r} could be any of: {', '.join(found[:10])}. Name one.")
    if found:
        return found[0], True
    if "/" in typed:
        return config.route(typed, None, True)[0][0][0].name, False
    ids = {name.partition("/")[2]: name for name in (*listed, *names)}
    advice = "".join(f"Did you mean {ids[close]}? " for close in difflib.get_close_matches(typed, ids, 1))
    advice += "`waystation use` lists them, and takes any provider/model."
    raise Refusal("UNKNOWN_MODEL", f"No served model is named {typed!r}. {advice}")


def _entry(name: str, targets: list[Target]) -> ServedModel:
    target, *fallbacks = targets
    model = target.model
    price = model.price and model.price.at(time.time())
    return {
        "id": name,
        "target": target.name,
        "protocol": target.provider.protocol,
        "contextWindow": model.context_window,
        "maxOutput": model.max_output,
        "vision": model.vision,
        "price": {"input": price.input, "cached": price.cached, "output": price.output} if price else None,
        "fallbacks": [fallback.name for fallback in fallbacks],
    }
