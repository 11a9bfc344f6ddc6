"""Checked settings, and the routes that they give."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from waystation.catalog.lookup import listing, maker, model_names, vendors
from waystation.catalog.search import recipient, search_services
from waystation.catalog.vendor import Vendor
from waystation.client_setup import USUAL_MODELS, provider_in
from waystation.config import names
from waystation.config.discovery import Discovered, unread_addresses
from waystation.config.document import Document, Misplaced, Place, as_path
from waystation.config.providers import Source
from waystation.config.routes import Route, Target, within
from waystation.config.search import configured_search
from waystation.config.sections.rules import Profile, RouteSpec
from waystation.config.settings import ProviderSettings, Settings
from waystation.errors import Refusal

CREDENTIAL_WORDS = ("key", "token", "auth", "secret", "cookie")
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_NONE = Discovered({}, {})


class Config:
    """Raises Misplaced if the settings do not hold together."""

    def __init__(
        self,
        settings: Settings,
        document: Document | None,
        environ: Mapping[str, str],
        found: Discovered = _NONE,
    ) -> None:
        def source(name: str, entry: ProviderSettings | None) -> Source:
            is_found = name not in settings.providers
            written = document.value["providers"][name] if document and not is_found else None
            keys = written and written.get("api_key")
            return Source(name, entry or ProviderSettings(), settings.retry, environ, is_found, keys)

        self.settings = replace(settings, providers={**found.defaults, **settings.providers})
        self.document = document
        self.path = document.path if document else None
        # The providers that serve any name. The spare ones serve only a `provider/model` that names them.
        self._defaults = {name: source(name, entry) for name, entry in self.settings.providers.items()}
        self._spare = {}
        for name in [name for name in found.by_name if name not in self._defaults]:
            with suppress(Misplaced, Refusal):  # a stray variable must not stop the daemon
                self._spare[name] = source(name, found.by_name[name])
        self._has_section = bool(settings.providers) and not settings.providers_from_environment
        self.sources = dict(self._defaults)  # and the spare ones that run, or that the file's routes name
        self._usual_keys = {names.mapped(name, settings.model_mapping, ()) for name in USUAL_MODELS}
        self.route = lru_cache(1024)(self._route)
        self.profile_for = lru_cache(256)(self._profile_for)
        self._target = lru_cache(1024)(self._find_target)
        self.roots = [
            (_root(written, ("profiles", name, "directories")), name)
            for name, profile in settings.profiles.items()
            for written in profile.directories
        ]
        self._authorities = [environ.get(name) or None for name in CERTIFICATE_VARIABLES]
        self.search = configured_search(settings.search, environ)
        self._check()
        named = {t.provider.name for _, spec in self._specs() for step in self.resolve(spec) for t in step}
        self.sources |= {name: s for name, s in self._spare.items() if name in named or s.settings.models}
        self.providers = {name: source.provider for name, source in self.sources.items()}
        self.unread_addresses = dict(unread_addresses(environ, self.providers))

    @property
    def secrets(self) -> tuple[str, ...]:
        providers = self.providers.values()
        headers = (item for provider in providers for item in provider.headers.items())
        in_headers = (value for name, value in headers if any(w in name.lower() for w in CREDENTIAL_WORDS))
        keys = (*(key for p in providers for key in p.keys), *(self.search.keys if self.search else ()))
        return (*keys, *(value.rpartition(" ")[2] for value in in_headers))

    @property
    def fingerprint(self) -> str:
        """The same for two configurations that spend the same keys at the same addresses, in the same way."""
        spent = sorted(
            (p.name, p.base_url, p.keys, sorted(p.headers.items()), p.proxy) for p in self.providers.values()
        )
        search = [(self.search.url, self.search.keys)] if self.search else []
        return hashlib.sha256(repr([*spent, *search, self._authorities]).encode()).hexdigest()

    def resolve(self, spec: RouteSpec) -> Route:
        return tuple(tuple(self._target(*item) for item in step.items()) for step in names.steps_of(spec))

    def allowed(self, route: Route, profile: str | None) -> Route:
        """The route, less the providers that the profile does not allow. It may be empty."""
        providers = self.settings.profiles[profile].providers if profile else None
        return route if providers is None else within(route, providers)

    def targets(self) -> list[Target]:
        """Every model that a route or a provider's settings name."""
        specs = (spec for _, spec in self._specs() if not names.has_wildcard(spec))
        routes = (*map(self.resolve, specs), *self.served(spare=True).values())
        return list({target.name: target for route in routes for step in route for target in step}.values())

    def served(self, spare: bool = False) -> dict[str, Route]:
        """The names that a client can ask for, globs aside. Without `spare`, the router may choose any."""
        mapping = self.settings.model_mapping
        served = {name: self.resolve(spec) for name, spec in mapping.items() if not names.is_glob(name)}
        if default := self._default_route(None):
            served |= {name: default for name in served if name in self._usual_keys}
            served.setdefault(default[0][0].name, default)
        for name, source in (self.sources if spare else self._defaults).items():
            for model_id in filter(None, (*source.settings.models, source.default_model)):
                served.setdefault(f"{name}/{model_id}", self._only(name, model_id))
        return served

    def _route(
        self, asked: str, profile: str | None = None, owner: bool = False, default: str | None = None
    ) -> tuple[Route, str]:
        """The route and the reason for it. Only the `owner` may name a local server that is not set up.

        `default` is the `default_model` that a session began under, or "" if there was none.
        """
        barred = False
        for whole, reason in self._routes(asked, profile, owner, self._default_route(default)):
            if route := self.allowed(whole, profile):
                return route, reason if route == whole else f"{reason}, within profile {profile}"
            barred = True
        provider = provider_in(asked)
        if barred and provider:
            allowed = ", ".join(self.settings.profiles[profile or ""].providers or ()) or "none"
            message = f"Profile {profile} does not allow {asked!r} here. Its providers are: {allowed}."
            raise Refusal("PROVIDER_NOT_ALLOWED", message)
        if provider in self.sources:
            raise Refusal("UNKNOWN_MODEL", f"{asked!r} names no model. Write {provider}/MODEL.")
        if provider:
            fix = names.how_to_add(provider, asked, self.sources, self._has_section)
            fix = self.unread_addresses.get(provider, fix)
            raise Refusal("UNKNOWN_MODEL", f"Nothing serves {asked!r}. {fix}")
        if not self.providers:
            message = (
                "No provider is set up. Run `waystation add`, or `waystation import` to take over another "
                "tool's. Or set a key such as DEEPSEEK_API_KEY or start a local model server, and then run "
                "`waystation stop` and start again."
            )
            raise Refusal("NO_PROVIDER", " ".join((message, *self.unread_addresses.values())))
        where = f" within the providers of profile {profile}" if profile else ""
        raise Refusal(
            "UNKNOWN_MODEL",
            f"Nothing serves {asked!r}{where}. Run `waystation use PROVIDER/MODEL`, "
            "or add it, or `default`, to `model_mapping`.",
        )

    def _default_route(self, earlier: str | None) -> Route:
        if earlier is not None:
            with suppress(Refusal):  # its provider may be gone
                return self.resolve(earlier) if earlier else ()
        return self.resolve(self.settings.default_model) if self.settings.default_model else ()

    def _routes(
        self, asked: str, profile: str | None, owner: bool, default: Route
    ) -> Iterator[tuple[Route, str]]:
        """Each route that could serve a name, best first. A `provider/model` never gets a default."""
        provider, mapping = provider_in(asked), self.settings.model_mapping
        own = self.settings.profiles[profile].model_mapping if profile else {}
        fallback = "default" if "default" in own and not provider else None
        if key := names.mapped(asked, own, self.sources) or fallback:
            yield self.resolve(names.filled(own[key], key, asked)), f"profile {profile} maps {key}"
        key = names.mapped(asked, mapping, self.sources)
        if default and not provider and (asked in USUAL_MODELS or (key and key in self._usual_keys)):
            yield default, "default_model"
        if key:
            yield self.resolve(names.filled(mapping[key], key, asked)), f"model_mapping has {key}"
        for name, model_id in self._by_name(asked, owner, bool(default)):
            yield self._only(name, model_id), "asked for by name"
        if provider:
            return
        if "," in asked and asked.partition(",")[0] in (*self.sources, *vendors()):
            raise Refusal("UNKNOWN_MODEL", f"Write {asked!r} with a slash, as provider/model.")
        if default:
            yield default, "default_model"
        if "default" in mapping:
            yield self.resolve(mapping["default"]), "model_mapping has default"
        elif not mapping:
            self._refuse_substitute(asked)
            for name, source in self._defaults.items():
                if source.default_model:
                    yield self._only(name, source.default_model), f"the default model of {name}"

    def _by_name(self, asked: str, owner: bool, has_default: bool) -> Iterator[tuple[str, str]]:
        """The providers that have a model of this very name, each with the id to send it."""
        provider, _, model_id = asked.partition("/")
        if provider in self._defaults and model_id:
            yield provider, model_id
            return
        mapping = self.settings.model_mapping
        yield from ((name, asked) for name, source in self.sources.items() if asked in source.settings.models)
        for number, (name, source) in enumerate(self._defaults.items() if "default" not in mapping else ()):
            vendor = vendors().get(name)
            # Clients ask for some names unprompted, and a stray key for those must not draw their traffic.
            unchosen = has_default or (source.found and number > 0 and not mapping)
            stray = vendor and vendor.clients_own and unchosen
            if vendor and not stray and (_is_made_by(vendor, asked) or asked in model_names(name)):
                yield name, asked
        for target in (t for spec in mapping.values() for step in self.resolve(spec) for t in step):
            if target.model_id == asked:
                yield target.provider.name, asked
        spare = self._spare.get(provider)
        if spare and model_id and (provider in self.sources or (owner and spare.provider.local_server)):
            yield provider, model_id

    def _refuse_substitute(self, asked: str) -> None:
        """With no settings to say so, one vendor's default does not stand in for another's model."""
        name = maker(asked)
        if name is None or name in self.sources or not _is_made_by(vendors()[name], asked):
            return
        if self.sources and not self._has_section and not vendors()[name].clients_own:
            fix = names.how_to_add(name, asked, self.sources, False)
            raise Refusal("UNKNOWN_MODEL", f"Nothing serves {asked!r}. {fix}")

    def _source(self, name: str) -> Source:
        return self._defaults.get(name) or self._spare[name]

    def _only(self, provider: str, model_id: str) -> Route:
        return ((self._source(provider).target(model_id),),)

    def _profile_for(self, directory: str) -> str | None:
        """The profile of the nearest directory at or above this one."""
        path = _real(Path(directory))
        roots = ((_real(root), name) for root, name in self.roots)
        matches = [(len(root.parts), name) for root, name in roots if path.is_relative_to(root)]
        return max(matches)[1] if matches else None

    def _find_target(self, name: str, weight: int) -> Target:
        provider, _, model_id = name.partition("/")
        spare = self._spare.get(provider) if model_id else None
        if provider_in(name) not in self._defaults and not (spare and spare.provider.local_server):
            try:
                provider, model_id = self._provider_of(name), name  # a reseller's ids hold a slash
            except Refusal:
                if spare is None:
                    raise
        return self._source(provider).target(model_id, weight)

    def _provider_of(self, model_id: str) -> str:
        """For a bare id: the one provider that lists it, or else the only provider."""
        listed = [name for name, source in self._defaults.items() if model_id in source.settings.models]
        # A second account of a vendor does not make the ids of the first ambiguous.
        known = [name for name in self._defaults if name in vendors() and _in_catalog(name, model_id)]
        able = listed or known or list(self._defaults)
        if len(able) != 1 and "/" in model_id and not (listed or known):
            provider = model_id.partition("/")[0]
            raise Refusal("INVALID_CONFIG", f"There is no provider {provider!r}. Add it, or set its key.")
        if len(able) != 1:
            choices = ", ".join(able) or "none is configured"
            raise Refusal("INVALID_CONFIG", f"Write {model_id!r} as provider/model (providers: {choices}).")
        vendor = vendors().get(able[0])
        if "/" in model_id and not listed and not (vendor and vendor.slashed_ids):
            message = (
                f"There is no provider {model_id.partition('/')[0]!r}. Add it, or write {able[0]}/{model_id}."
            )
            raise Refusal("INVALID_CONFIG", message)
        return able[0]

    def _check(self) -> None:
        listed_ids = {model_id for source in self._defaults.values() for model_id in source.settings.models}
        for place, spec in self._specs():
            key = str(place[-1]) if place[-2:-1] == ("model_mapping",) else ""
            if mistake := names.mistake_in(
                key, spec, self.settings.model_mapping, self._defaults, listed_ids
            ):
                raise Misplaced(place, mistake)
            try:
                route = self.resolve(spec)
            except Refusal as refusal:
                raise Misplaced(place, refusal.message) from None
            if (
                not route
                or not all(route)
                or any(t.weight < 1 or not t.model_id for step in route for t in step)
            ):
                raise Misplaced(place, "A route needs at least one provider/model, and weights of 1 or more.")
        lists: dict[Place, tuple[str, ...] | None] = {
            ("gates", "exempt_providers"): self.settings.gates.exempt_providers
        }
        lists |= {("profiles", name, "providers"): p.providers for name, p in self.settings.profiles.items()}
        for place, listed in lists.items():
            unknown = [name for name in listed or () if name not in self.sources and name not in vendors()]
            if unknown := [name for name in unknown if name not in map(recipient, search_services())]:
                raise Misplaced(place, f"There is no provider {unknown[0]!r}. Check its spelling.")

    def _specs(self) -> Iterator[tuple[Place, RouteSpec]]:
        settings = self.settings
        if settings.default_model is not None:
            yield ("default_model",), settings.default_model
        if settings.vision_model is not None:
            yield ("vision_model",), settings.vision_model
        sections: dict[Place, Settings | Profile] = {(): settings}
        sections |= {("profiles", name): profile for name, profile in settings.profiles.items()}
        for place, section in sections.items():
            yield from (
                ((*place, "model_mapping", name), spec) for name, spec in section.model_mapping.items()
            )
            yield from (((*place, "rules", n, "use"), rule.use) for n, rule in enumerate(section.rules))


def _root(written: str, place: Place) -> Path:
    """A profile's directory. A relative path would depend on where the daemon was started."""
    if not (path := as_path(written, place)).is_absolute():
        raise Misplaced(place, "Write a directory in full, or begin it with `~/`.")
    if set(written) & set("*?"):
        raise Misplaced(place, "A directory takes no wildcard. The profile applies in and below it.")
    return path


def _real(path: Path) -> Path:
    try:
        return path.resolve()
    except (ValueError, RuntimeError):  # a name that this locale cannot spell, or a loop of links
        return path


def _is_made_by(vendor: Vendor, model_id: str) -> bool:
    """A name with a tag or a slash is that of a copy which somebody else hosts."""
    return vendor.makes(model_id) and set(model_id).isdisjoint(":/")


def _in_catalog(vendor: str, model_id: str) -> bool:
    listed = listing(vendor)
    return any(model_id in names for names in (model_names(vendor), listed.aliases, listed.retired))
