"""Finds the address that takes a key, and works out the settings for it."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from waystation.catalog.lookup import describe, vendors
from waystation.client_setup import CLAUDE_MODELS, CODEX_MODEL
from waystation.config.config import Config
from waystation.config.document import Misplaced
from waystation.config.edit import REMOVE, Changes, Key, draft, literal
from waystation.config.load import document_at, load
from waystation.config.overview import asked_unprompted
from waystation.config.providers import Source
from waystation.config.settings import ProviderSettings, Retry
from waystation.errors import Refusal
from waystation.onboarding.addresses import Address, Destination, free_name
from waystation.onboarding.trial import Trial, Verdict, greet, list_models, try_key
from waystation.router.upstream.client import Upstream

MAX_WRITTEN_MODELS = 20  # a longer list would bury the settings, and any model can be asked for by name
CLIENT_MODELS = (*CLAUDE_MODELS.values(), CODEX_MODEL)  # what clients ask for when left to themselves

_TAKES_KEY: tuple[Verdict, ...] = ("works", "busy", "used_up", "no_model", "failing", "no_credit")
_BEST_FIRST: tuple[Verdict, ...] = (*_TAKES_KEY, "refused", "unreachable", "not_an_api")
_NOT_FOR_CHAT = re.compile(r"image|audio|tts|speech|whisper|video|rerank|moderation|dall-e|bge-|flux", re.I)
_ADDRESS_SETTINGS = ("base_url", "endpoint", "protocol", "auth", "api_key")


class Answer(NamedTuple):
    """What one address made of the key."""

    address: Address
    trial: Trial
    models: dict[str, int | None]  # those that it lists, with their windows
    model: str | None  # the one to suggest

    @property
    def takes_key(self) -> bool:
        return self.trial.verdict in _TAKES_KEY


@dataclass
class Addition:
    """One provider on its way into the settings file at `path`, which is None for the usual one."""

    destination: Destination
    key: str
    name: str | None
    path: Path | None
    environ: Mapping[str, str]

    def __post_init__(self) -> None:
        self.key = re.sub(r"(?i)^bearer\s+", "", self.key.strip("\ufeff \t\r\n").strip("\"'"))
        if not re.fullmatch(r"[!-~]{0,8192}", self.key):
            message = "The key holds a space, a line break or a letter outside ASCII. Copy it again."
            raise Refusal("INVALID_ARGUMENT", message)
        if not self.key and self.destination.needs_key:
            where = f"set {self.destination.variables[0]}, or " if self.destination.variables else ""
            raise Refusal("NO_KEY", f"No key was given. Paste it at the prompt, {where}pipe it in.")
        if self.name is not None and not re.fullmatch(r"\w[\w.-]{0,63}", self.name):
            raise Refusal("INVALID_ARGUMENT", "A provider's name is letters, digits, dots and hyphens.")
        document = document_at(self.path)
        section = document.value.get("providers") if document and isinstance(document.value, dict) else None
        written = section if isinstance(section, dict) else {}
        entries = {name: entry if isinstance(entry, dict) else {} for name, entry in written.items()}
        # An entry for another host is another provider, whose headers and models must not be inherited.
        elsewhere = [name for name, entry in entries.items() if not self._is_same(name, entry)]
        self.provider = self.name or free_name(self.destination.name, elsewhere)
        self.replaces = self.provider in entries
        self._old = {} if self.provider in elsewhere else entries.get(self.provider, {})
        self.before: Config | None = None
        try:
            self.before = load(self.path, self.environ)
        except Refusal as refusal:
            if f"`providers.{self.provider}" not in refusal.message:  # adding it again may mend that one
                raise
        if self.before and (found := self.before.providers.get(self.provider)):
            self.replaces |= bool(found.keys) and self.key not in found.keys  # one from the environment

    @property
    def default(self) -> str | None:
        """The model that is the default now, if another provider serves it."""
        name = _first_target(self.before, "default")
        return name if name and not name.startswith(f"{self.provider}/") else None

    async def answers(self, model: str | None = None) -> list[Answer]:
        """One for each of a vendor's endpoints, or the best protocol at a URL. Refuses if none will do."""
        wanted = self.destination.addresses
        if self.destination.vendor and vendors()[self.destination.vendor].local:
            wanted = [each for each in wanted if bool(self.key) == each[0].url.startswith("https:")] or wanted
        answers = await asyncio.gather(*(self._ask_spellings(each, model) for each in wanted))
        if not answers[0].address.endpoint:
            # Claude's caching and thinking survive only its own protocol.
            native = model and "claude" in model
            answers = [
                min(answers, key=lambda a: (_rank(a), bool(native) and a.address.protocol != "messages"))
            ]
        if not any(answer.takes_key for answer in answers):
            raise _refusal(answers)
        return answers

    async def prove(self, answer: Answer, model: str) -> list[str]:
        """Try the model with a real request. Returns warnings, or refuses."""
        source = self._source(answer.address)
        if source.provider.local_server:  # it would load the model
            return []
        upstream = Upstream()
        try:
            trial = await greet(upstream.client(source.provider), source.target(model), self.key)
        finally:
            await upstream.close()
        if trial.verdict in ("no_model", "failing"):
            listed = f" It lists {', '.join(list(answer.models)[:8])}." if answer.models else ""
            code = "UNKNOWN_MODEL" if trial.verdict == "no_model" else "PROVIDER_FAILING"
            later = "Try later, or name" if trial.verdict == "failing" else "Name"
            raise Refusal(code, f"{trial.message} {later} another model with --model.{listed}")
        if trial.verdict not in _TAKES_KEY:
            raise _refusal([answer._replace(trial=trial)])
        return [] if trial.verdict == "works" else [trial.message]

    def changes(self, answer: Answer, model: str, make_default: bool) -> Changes:
        name, place = self.provider, ("providers", self.provider)
        entry = answer.address.entry(name)
        if self.key:
            entry["api_key"] = Key(self.key)
        elif name in vendors() and "base_url" in entry:
            entry["api_key"] = ""  # or the vendor's variable would be sent there
        changes: dict[tuple[str, ...], Any] = {place: entry}
        if self._old:  # its other settings, and their comments, stay
            changes = {(*place, setting): entry.get(setting, REMOVE) for setting in _ADDRESS_SETTINGS}
        written = self._old.get("models") or {}
        new = {each: facts for each, facts in self._models(answer, model).items() if each not in written}
        if self._old:
            changes |= {(*place, "models", each): facts for each, facts in new.items()}
        elif new:
            entry["models"] = new
        return {**changes, **self._routes(changes, f"{name}/{model}", make_default)}

    def _is_same(self, name: str, entry: Mapping[str, Any]) -> bool:
        hosts = {urlsplit(each[0].url).netloc for each in self.destination.addresses}
        if url := entry.get("base_url"):
            return any(f"//{host}/" in f"{url}/" for host in hosts)
        return name == self.destination.vendor

    def _models(self, answer: Answer, model: str) -> dict[str, dict[str, int]]:
        """The models to write, of which the first is the provider's default."""
        source = self._source(answer.address)
        if source.vendor and source.default_model and not source.provider.local_server:
            return {} if model == source.default_model else {model: {}}
        # A written model serves its bare name too, so Claude's and GPT's would take the clients' requests.
        others = [each for each in answer.models if not asked_unprompted(each)]
        chosen = [model, *(others if len(others) <= MAX_WRITTEN_MODELS else ())]
        stated = {} if source.provider.local_server else answer.models  # it may load another window next time
        return {each: {"context_window": window} if (window := stated.get(each)) else {} for each in chosen}

    def _routes(self, changes: Changes, target: str, make_default: bool) -> Changes:
        """The default becomes the new model, or else whatever clients reached before stays as it was."""
        after = draft(changes, self.environ, self.path).config
        mapping, vendor = after.settings.model_mapping, vendors().get(self.provider)
        if self.default and not make_default:
            was = {name: _first_target(self.before, name) for name in ("default", *CLIENT_MODELS)}
            moved = [name for name in was if was[name] and _first_target(after, name) != was[name]]
            # A server that was only found would stop being the default whenever it is not running.
            is_unwritten = not mapping and not after.settings.default_model and self._is_found(self.default)
            pinned = ["default", *moved] if is_unwritten or (moved and not mapping) else moved
            if pinned and "default" not in mapping:  # which takes in the names that are not written models
                again = {**changes, ("model_mapping", "default"): was["default"]}
                after = draft(again, self.environ, self.path).config
                pinned = ["default", *(n for n in was if was[n] and _first_target(after, n) != was[n])]
            return {("model_mapping", name): literal(was[name] or "") for name in pinned}
        is_served = _first_target(after, "default") == target
        if is_served and (mapping or (vendor and vendor.clients_own)):  # its own names should pass as typed
            return {}
        if after.settings.default_model or (make_default and mapping):
            return {("default_model",): literal(target)}  # as `use` does, so that no route is lost
        is_replaceable = self.before and isinstance(mapping.get("default"), str)  # unlike a fallback order
        if "default" in mapping and not is_replaceable:
            return {}
        return {("model_mapping", "default"): literal(target)}

    def _is_found(self, target: str) -> bool:
        """Whether it is at a local server that the settings do not name."""
        source = self.before.sources.get(target.partition("/")[0]) if self.before else None
        return bool(source and source.found and source.provider.local_server)

    async def _ask_spellings(self, spellings: list[Address], model: str | None) -> Answer:
        answers = []
        for address in spellings:
            answers.append(answer := await self._ask(address, model))
            if answer.takes_key or answer.trial.verdict == "unreachable":
                break
        return min(answers, key=_rank)

    async def _ask(self, address: Address, model: str | None) -> Answer:
        source, upstream = self._source(address), Upstream()
        provider, client = source.provider, upstream.client(source.provider)
        try:
            listed, _ = await list_models(client, provider, self.key)
            models = {each: listed[each] for each in listed if _is_chat_model(each)}
            model = model or self._model_in_use(provider.base_url) or _suggested(source, address, models)
            trial = await try_key(client, provider, self.key, model or "default")
            if address.is_plan and trial.verdict == "works" and model:
                # A vendor's keys often pass at its plan's address whether or not they have a plan.
                trial = await greet(client, source.target(model), self.key)
            return Answer(address, trial, models, model)
        finally:
            await upstream.close()

    def _model_in_use(self, base_url: str) -> str | None:
        """A new key for the same address leaves the default model as it is."""
        name, _, model = (_first_target(self.before, "default") or "").partition("/")
        is_same = self.before and name == self.provider and self.before.providers[name].base_url == base_url
        return model if is_same else None

    def _source(self, address: Address) -> Source:
        """Under the vendor's own name, so that the catalog's facts and error codes apply."""
        name = address.vendor or "new"
        old = self.before.settings.providers.get(self.provider) if self.before and self._old else None
        kept: dict[str, Any] = {"proxy": old.proxy, "headers": old.headers} if old else {}
        settings = ProviderSettings(**address.entry(name), api_key=self.key, **kept)
        try:
            return Source(name, settings, Retry(), self.environ, False)
        except Misplaced as misplaced:
            raise Refusal("INVALID_ARGUMENT", misplaced.problem) from None


def recommended(answers: list[Answer]) -> Answer:
    """A plan that the key has comes before paying per token, even while it is used up or failing."""
    return min(answers, key=lambda a: (not (a.address.is_plan and _is_live(a)), _rank(a), a.address.is_plan))


def _is_live(answer: Answer) -> bool:
    return answer.takes_key and answer.trial.verdict != "no_credit"


def _rank(answer: Answer) -> int:
    return _BEST_FIRST.index(answer.trial.verdict)


def _is_chat_model(model_id: str) -> bool:
    """One that could also stand in a route."""
    return bool(re.fullmatch(r"[\w.:/@+\[\]-]{1,200}", model_id)) and not _NOT_FOR_CHAT.search(model_id)


def _suggested(source: Source, address: Address, models: Mapping[str, object]) -> str | None:
    """The vendor's default, or at a reseller any vendor's, or else the first model that the catalog knows."""
    if source.default_model and (source.default_model in models or not models or address.is_plan):
        return source.default_model
    defaults = (m for v in vendors().values() for m in models if m.rpartition("/")[2] == v.default_model)
    known = (each for each in models if describe(None, each, "chat", {}).context_window)
    return next(defaults, None) or next(known, None) or next(iter(models), None)


def _first_target(config: Config | None, asked: str) -> str | None:
    with suppress(Refusal):
        return config.route(asked)[0][0][0].name if config else None
    return None


def _refusal(answers: list[Answer]) -> Refusal:
    code, fix = {
        "refused": ("KEY_REFUSED", "Copy the key again, and check who issued it."),
        "unreachable": ("UNREACHABLE", ""),
        "not_an_api": ("NOT_AN_API", "Check the URL against the provider's documentation."),
    }[min(answers, key=_rank).trial.verdict]
    said = dict.fromkeys(answer.trial.message for answer in answers)
    return Refusal(code, " ".join(filter(None, (*said, fix, "Nothing was changed."))))
