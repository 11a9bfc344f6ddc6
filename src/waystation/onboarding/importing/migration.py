"""What is carried over from other tools, and what is not."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from waystation.catalog.lookup import replacement, vendors
from waystation.client_setup import KEY_PREFIX
from waystation.config.addresses import LOOPBACK, completed, vendor_at
from waystation.config.config import CREDENTIAL_WORDS, Config
from waystation.config.edit import Append, Changes, Key, literal
from waystation.config.overview import asked_unprompted
from waystation.config.sections.rules import RouteSpec
from waystation.conversation.request import DialectName
from waystation.errors import Refusal
from waystation.onboarding.addresses import Address, base_url, free_name, in_catalog, name_from, vendor_of

# The samples in the tools' own documentation, which people leave in their files.
_SAMPLE_KEY = re.compile(r"(sk-)?(x{3,}|your[-_ ].*|<.*>|\.{3})", re.IGNORECASE)
_LOGIN_PREFIX = "sk-ant-oat"


class Skipped(Exception):
    """One provider cannot be carried. The message says why."""


class Variable(NamedTuple):
    """A key that stays in the environment."""

    name: str


class Migration:
    def __init__(self, current: Config, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.not_carried: list[str] = []
        self.notes: list[str] = []
        self.providers: dict[str, dict[str, Any]] = {}
        self._current = current
        self._written: dict[str, Any] = current.document.value if current.document else {}
        self._top: dict[tuple[str, ...], Any] = {}
        self._rules: list[dict[str, Any]] = []
        self._names = {
            _identity(p.base_url, p.protocol, p.keys): name for name, p in current.providers.items()
        }
        self.found = 0  # providers that are carried, or were there already

    def skip(self, what: str, why: str) -> None:
        if (line := f"{what}: {why}") not in self.not_carried:
            self.not_carried.append(line)

    def skip_others(
        self,
        section: Mapping[str, Any],
        read: Collection[str],
        advice: Mapping[str, str] = {},
        prefix: str = "",
    ) -> None:
        """List each setting that was not read, by its name alone, as a value may be a key."""
        for name, value in section.items():
            if name not in read and value not in (None, "", [], {}):
                self.skip(f"{prefix}{name}", advice.get(name, "Waystation has no such setting."))

    def provider(
        self,
        title: str,
        url: str,
        protocol: DialectName | None,
        keys: Collection[str | Variable],
        auth: str | None = None,
    ) -> str:
        """Its name here. One with the same address and keys is used again. Raises Skipped."""
        if ":" not in url:  # it may be a key in the wrong field, which must not become a host's name
            raise Skipped("Its address does not begin with https:// or http://.")
        try:
            url, hinted = base_url(url)
        except Refusal as refusal:
            raise Skipped(refusal.message) from None
        protocol = protocol or hinted or "chat"
        keys = [key for key in keys if key]
        secrets = tuple(dict.fromkeys(map(self._secret, keys)))
        vendor = vendor_of(url)
        address = next(iter(in_catalog(url, protocol)), Address(url, protocol, vendor))
        if address.url.removesuffix("/v1") != url.removesuffix("/v1") and url.count("/") > 2:
            address = Address(url, protocol, vendor)  # a part of a path could mean a plan or not
        if vendor and not vendors()[vendor].local and not secrets:
            raise Skipped(f"It has no key. Run `waystation add {vendor}`.")
        self.found += 1
        identity = _identity(address.url, protocol, secrets)
        if identity in self._names:
            return self._names[identity]
        wanted = re.sub(r"[^\w.]+", "-", title.lower()).strip("-.")[:40] or name_from(url)
        if vendor and vendor not in (*self._current.sources, *self.providers):
            wanted = vendor
        elif wanted in vendors() and wanted != vendor and (vendors()[wanted].clients_own or not secrets):
            wanted = name_from(url)  # that name would bring the vendor's protocol, prices and key
        name = self._names[identity] = free_name(wanted, (*self._current.sources, *self.providers))
        entry = self.providers[name] = (address if vendor else address._replace(auth=auth)).entry(name)
        entry |= {setting: literal(text) for setting, text in entry.items()}
        if written := [f"${{{key.name}}}" if isinstance(key, Variable) else Key(key.strip()) for key in keys]:
            entry["api_key"] = written if written[1:] else written[0]
        return name

    def set(self, provider: str, **settings: Any) -> None:
        """A provider that config.yaml had already keeps its own settings."""
        entry = self.providers.get(provider)
        if entry and urlsplit(entry.get("base_url", "")).hostname in LOOPBACK:
            settings.pop("proxy", None)  # a tool's one proxy was never meant for this machine
        for setting, value in settings.items():
            if entry is not None and value not in (None, {}) and entry.setdefault(setting, value) != value:
                self.skip(f"A second `{setting}` for {provider}", "It holds for a whole provider here.")

    def add_to(self, provider: str, setting: str, amount: int) -> None:
        if provider in self.providers:
            self.providers[provider][setting] = self.providers[provider].get(setting, 0) + amount

    def target(self, provider: str, model_id: str, **facts: Any) -> str:
        """`provider/model`, with the model listed under its provider."""
        if not re.fullmatch(r"[^\s,${}]+", model_id):
            raise Skipped(f"{model_id!r} is no model's id.")
        if successor := provider in vendors() and replacement(provider, model_id):
            note = (
                f"{provider}/{model_id} is retired. It is carried as it is, but use {provider}/{successor}."
            )
            self.notes += [note] * (note not in self.notes)
        facts = {name: value for name, value in facts.items() if value not in (None, {})}
        # A listed model serves its bare name too, so Claude's and GPT's would take the clients' requests.
        is_listed = facts or not asked_unprompted(model_id)
        if provider in self.providers and "*" not in model_id and is_listed:
            self.providers[provider].setdefault("models", {}).setdefault(model_id, {}).update(facts)
        return f"{provider}/{model_id}"

    def route(self, asked: str, route: RouteSpec) -> bool:
        """Whether the name now leads there. A route that is set already stays."""
        return self.setting(("model_mapping", asked), route)

    def setting(self, place: tuple[str, ...], value: Any) -> bool:
        written: Any = self._written
        for name in place:
            written = written.get(name) if isinstance(written, dict) else None
        kept = self._top.setdefault(place, value) if written is None else written
        if kept != value:
            self.skip(f"`{'.'.join(place)}: {value}`", f"It is {kept} already.")
        return bool(kept == value)

    def rule(self, **rule: Any) -> None:
        if rule not in (*(self._written.get("rules") or ()), *self._rules):
            self._rules.append(rule)

    def changes(self) -> Changes:
        changes = {("providers", name): entry for name, entry in self.providers.items()} | self._top
        return changes | ({("rules",): Append(self._rules)} if self._rules else {})

    def _secret(self, key: str | Variable) -> str:
        if isinstance(key, Variable) and not (re.fullmatch(r"\w+", key.name) and self.environ.get(key.name)):
            raise Skipped(f"Its key is in {key.name}, which is not set here. Set it, and import again.")
        secret = (self.environ[key.name] if isinstance(key, Variable) else key).strip()
        if secret.startswith(KEY_PREFIX):
            raise Skipped("It points at Waystation itself.")
        if secret.startswith(_LOGIN_PREFIX):
            raise Skipped("It is a subscription's login, which Waystation never takes.")
        if _SAMPLE_KEY.fullmatch(secret) or not re.fullmatch(r"[!-~]+", secret):
            raise Skipped("Its key is only a sample, or holds a space or a letter outside ASCII.")
        return secret


def headers_of(given: Mapping[str, Any]) -> dict[str, str | Key]:
    """One that holds a credential goes to a key file."""

    def written(name: str, value: object) -> str | Key:
        if isinstance(value, Key):
            return value
        is_credential = any(word in name.lower() for word in CREDENTIAL_WORDS)
        return Key(str(value)) if is_credential else literal(str(value))

    return {name: written(name, value) for name, value in given.items() if value not in (None, "")}


def proxy_of(url: str | None) -> str | Key | None:
    url = url if not url or "://" in url else f"http://{url}"
    return None if not url else Key(url) if "@" in url else literal(url)


def number(value: object) -> float | None:
    """Tools take a number as text too."""
    if value in (None, ""):
        return None
    if not re.fullmatch(r"\d{1,15}(\.\d*)?(e-\d+)?", str(value).strip(), re.IGNORECASE):
        raise msgspec.ValidationError(f"{str(value)[:20]!r} stands where a number should")
    return float(str(value)) or None


def whole(value: object, per: int = 1) -> int | None:
    return round((number(value) or 0) / per) or None


def _identity(url: str, protocol: DialectName, keys: tuple[str, ...]) -> tuple[str, str, tuple[str, ...]]:
    url = completed(url, protocol, vendor_at(url, None))  # as it will be once the settings are loaded
    return url.rstrip("/").removesuffix("/v1"), protocol, keys
