"""LiteLLM's proxy configuration: deployments that share a `model_name` form a group."""

import math
import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from waystation.catalog.lookup import maker, read_data
from waystation.config.edit import Key, literal
from waystation.config.sections.rules import RouteSpec
from waystation.conversation.request import DialectName
from waystation.onboarding.addresses import name_from
from waystation.onboarding.importing.migration import Migration, Skipped, Variable, headers_of, number, whole

_VARIABLE = "os.environ/"
_KEY_VARIABLE = re.compile(rf"{_VARIABLE}\w*(KEY|TOKEN|SECRET|PASSWORD)", re.IGNORECASE)
_COSTS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cached": "cache_read_input_token_cost",
}
_READ_PARAMETERS = (
    *("model", "api_base", "base_url", "api_key", "custom_llm_provider", "litellm_credential_name", "order"),
    *("weight", "rpm", "timeout", "num_retries", "max_retries", "max_parallel_requests", "max_tokens"),
    *("temperature", "extra_headers", "headers", "extra_body", "additional_drop_params", *_COSTS.values()),
)
_READ_SETTINGS = (
    "fallbacks",
    "default_fallbacks",
    "model_group_alias",
    "num_retries",
    "timeout",
    "request_timeout",
)
_SECTIONS = ("litellm_settings", "router_settings", "general_settings")
_ADVICE = {
    "master_key": "Make client keys with `waystation keys create NAME`.",
    "max_budget": "Set a budget with `waystation keys create NAME --max-usd N`.",
    "database_url": "See `store.url`. Keys and spend are not moved.",
    "drop_params": "The catalog drops what a model refuses. To add to that, set `drop_fields`.",
    "routing_strategy": "Conversations are spread by weight, and each stays where its cache is.",
    "context_window_fallbacks": "Add the larger model to the route. One that is too small is passed over.",
    "cache": "See `cache.ttl`.",
    "api_version": "Azure is reached at /openai/v1, which takes none.",
    "tpm": "There is no limit on tokens a minute. It counts as a weight only.",
}


class _Prefix(Struct, forbid_unknown_fields=True):
    url: str = ""
    key: str = ""
    moved_by: tuple[str, ...] = ()
    protocol: DialectName = "chat"
    path: str = ""  # where a protocol that Waystation speaks is, below the root of LiteLLM's address


class _Deployment(Struct):
    model_name: str | int | float
    litellm_params: dict[str, Any]
    model_info: dict[str, Any] | None = None


class _Member(NamedTuple):
    target: str
    parameters: dict[str, Any]


def read(settings: dict[str, Any], migration: Migration) -> None:
    sections = {name: msgspec.convert(settings.get(name) or {}, dict[str, Any]) for name in _SECTIONS}
    options = sections["litellm_settings"] | sections["router_settings"]
    reader = _Reader(settings, options, migration)
    groups: dict[str, list[_Member]] = {}
    for deployment in msgspec.convert(settings.get("model_list") or [], list[_Deployment]):
        try:
            member = reader.member(deployment)
            groups.setdefault(str(deployment.model_name), []).append(member)
        except Skipped as skipped:
            migration.skip(
                f"{deployment.model_name} ({deployment.litellm_params.get('model')})", str(skipped)
            )
    routes = _routes(groups, options, migration)
    # Here the first glob wins, and there the most exact one.
    for asked in sorted(routes, key=lambda asked: -len(asked) if "*" in asked else -math.inf):
        migration.route(asked, routes[asked])
    named = [asked for asked in routes if "*" not in asked]
    if named and not routes.keys() & {"*", "default"}:
        first = next((asked for asked in named if "sonnet" in asked), named[0])
        if migration.route("default", routes[first]):
            migration.notes.append(
                f"LiteLLM has no default. Names that are not listed now go where {first} does."
            )
    for name, section in sections.items():
        migration.skip_others(section, _READ_SETTINGS, _ADVICE, f"{name}.")
    migration.skip_others(settings, ("model_list", "credential_list", "environment_variables", *_SECTIONS))


class _Reader:
    def __init__(self, settings: dict[str, Any], options: dict[str, Any], migration: Migration) -> None:
        self._options, self._migration = options, migration
        self._prefixes = msgspec.convert(read_data("litellm-prefixes"), dict[str, _Prefix])
        self._own = {
            name: str(value) for name, value in (settings.get("environment_variables") or {}).items()
        }
        listed = settings.get("credential_list") or ()
        self._credentials = {each["credential_name"]: each["credential_values"] for each in listed}

    def member(self, deployment: _Deployment) -> _Member:
        """Raises Skipped."""
        given, info, migration = deployment.litellm_params, deployment.model_info or {}, self._migration
        given = self._credentials.get(given.get("litellm_credential_name"), {}) | given
        if info.get("mode") not in (None, "chat", "responses") or "embed" in str(given.get("model")):
            raise Skipped("Only chat models are served.")
        if "*" in str(given.get("model")) and str(deployment.model_name).count("*") != 1:
            raise Skipped("Its wildcard needs exactly one in `model_name`.")
        name, model = self._provider(given)
        either = self._options | given
        retries = given.get("num_retries", given.get("max_retries", self._options.get("num_retries")))
        headers = given.get("extra_headers") or given.get("headers") or {}
        migration.set(
            name,
            timeout=whole(self._text(either.get("timeout") or either.get("request_timeout"))),
            max_retries=0 if retries == 0 else whole(retries),
            max_concurrency=whole(given.get("max_parallel_requests")),
            headers=headers_of({header: self._value(value) for header, value in headers.items()}),
        )
        if rate := whole(self._text(given.get("rpm"))):
            migration.add_to(name, "requests_per_minute", rate)
        costs = {kind: (info | given).get(field) for kind, field in _COSTS.items()}
        price = {
            kind: round((number(cost) or 0) * 1e6, 6) for kind, cost in costs.items() if cost is not None
        }
        target = migration.target(
            name,
            model,
            context_window=whole(info.get("max_input_tokens")),
            max_output=whole(info.get("max_output_tokens")),
            vision=info.get("supports_vision"),
            price=price if price.keys() >= {"input", "output"} else None,
            max_tokens=whole(given.get("max_tokens")),
            temperature=given.get("temperature"),
            extra_body=_literal(given.get("extra_body")),
            drop_fields=_literal(given.get("additional_drop_params")),
        )
        given |= {field: self._text(given.get(field)) for field in ("weight", "rpm", "tpm")}
        migration.skip_others(given, _READ_PARAMETERS, _ADVICE, f"{deployment.model_name}: ")
        return _Member(target, given)

    def _provider(self, given: dict[str, Any]) -> tuple[str, str]:
        """The provider's name here, and the model's id there."""
        whole_id = self._text(given.get("model"))
        kind, slash, model = whole_id.partition("/")
        if given.get("custom_llm_provider") not in (None, kind) or not slash:
            kind, model = given.get("custom_llm_provider") or maker(whole_id) or "openai", whole_id
        if kind not in self._prefixes:
            raise Skipped(
                f"Waystation does not speak to {kind}. If it has a compatible URL, run `waystation add`."
            )
        prefix, environ = self._prefixes[kind], {**self._migration.environ, **self._own}
        moved = next(filter(None, map(environ.get, prefix.moved_by)), None)
        url = (self._text(given.get("api_base") or given.get("base_url")) or moved or prefix.url).rstrip("/")
        if not url:
            raise Skipped("It has no `api_base`.")
        if prefix.path and not url.endswith(prefix.path):
            url = re.sub(r"/(openai|v1beta|api)(/.*)?$", "", url) + prefix.path
        key: str | Variable = str(given.get("api_key") or "")
        if str(key).startswith(_VARIABLE) or (not key and environ.get(prefix.key)):
            variable = str(key).removeprefix(_VARIABLE) or prefix.key
            key = self._own.get(variable) or Variable(variable)
        protocol = "responses" if model.startswith("responses/") else prefix.protocol
        title = kind if url == prefix.url or kind == "azure" else name_from(url) if "://" in url else kind
        auth = "header:api-key" if kind == "azure" else None
        name = self._migration.provider(title, url, protocol, [key], auth)
        return name, model.removeprefix("responses/")

    def _text(self, value: object) -> str:
        """For a setting that is shown and written in the clear."""
        if isinstance(found := self._value(value), Key):
            raise Skipped(f"It has {value} in a setting that takes no key.")
        return found

    def _value(self, value: object) -> str | Key:
        text = "" if value is None else str(value)
        if not text.startswith(_VARIABLE):
            return text
        name = text.removeprefix(_VARIABLE)
        if found := self._own.get(name) or self._migration.environ.get(name):
            return Key(found) if _KEY_VARIABLE.fullmatch(text) else found
        raise Skipped(f"It needs {name}, which is not set here. Set it, and import again.")


def _routes(
    groups: dict[str, list[_Member]], options: dict[str, Any], migration: Migration
) -> dict[str, RouteSpec]:
    steps = {name: _steps(members) for name, members in groups.items()}
    listed = msgspec.convert(options.get("fallbacks") or [], list[dict[str, list[str]]])
    fallbacks = {name: others for each in listed for name, others in each.items()}
    routes: dict[str, RouteSpec] = {}
    for name, own in steps.items():
        route = list(own)
        for other in fallbacks.get(name, fallbacks.get("*", options.get("default_fallbacks") or ())):
            if other in steps and "*" not in other:
                route += [step for step in steps[other] if step not in route]
            else:
                migration.skip(f"The fallback from {name} to {other}", "That model was not carried.")
        if route:
            routes[name] = route if route[1:] else route[0]
    for alias, meant in (options.get("model_group_alias") or {}).items():
        group = meant.get("model") if isinstance(meant, dict) else meant
        if group in routes and "*" not in group:
            routes[alias] = routes[group]
        else:
            migration.skip(f"The alias {alias}", "Its model was not carried.")
    return routes


def _steps(members: list[_Member]) -> list[str | dict[str, int]]:
    """A lower `order` is tried first. Within one, load is shared by `weight`, or else by `rpm` or `tpm`."""
    by_order: dict[float, list[_Member]] = {}
    for member in members:
        order = member.parameters.get("order")
        by_order.setdefault(math.inf if order is None else number(order) or 0, []).append(member)
    steps: list[str | dict[str, int]] = []
    for _, peers in sorted(by_order.items()):
        field = next(
            (f for f in ("weight", "rpm", "tpm") if any(number(p.parameters.get(f)) for p in peers)), ""
        )
        weights: dict[str, int] = {}
        for peer in peers:
            share = math.ceil(100 * (number(peer.parameters.get(field)) or 0)) if field else 1
            weights[peer.target] = weights.get(peer.target, 0) + share
        common = math.gcd(*weights.values())
        sharing = {target: weight // common for target, weight in weights.items() if weight}
        steps.append(sharing if len(sharing) > 1 else next(iter(sharing)))
        steps += [target for target in weights if target not in sharing]  # used only when the others fail
    return steps


def _literal(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _literal(inner) for key, inner in value.items()}
    return (
        list(map(_literal, value))
        if isinstance(value, list)
        else literal(value)
        if isinstance(value, str)
        else value
    )
