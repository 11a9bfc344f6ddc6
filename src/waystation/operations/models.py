"""What the daemon serves, and which model is the default."""

import asyncio
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, TypedDict

from waystation.client_setup import USUAL_MODELS
from waystation.config.config import Config
from waystation.config.load import load
from waystation.config.overview import (
    Choices,
    ServedModels,
    choices,
    choosable,
    default_target,
    find_model,
    lost_fallbacks,
    overview,
)
from waystation.config.routes import Target
from waystation.errors import Refusal
from waystation.home import default_model_marker
from waystation.operations.operation import OnStation, about

if TYPE_CHECKING:
    from waystation.router.reported import Reported
    from waystation.station import Station

LONGEST_NAME = 300
_DEFAULT = ("default_model",)


class ListServed(OnStation[ServedModels]):
    """List the names that clients can ask for, with each one's target, limits and price."""

    operation = "models.served"

    async def run(self, station: "Station") -> ServedModels:
        return await _served(station.config, station.router.reported)

    def offline(self, environ: Mapping[str, str]) -> ServedModels:
        """The same, from the settings file, for when no daemon runs."""
        config = load(None, environ)
        has_local = any(provider.local_server for provider in config.providers.values())
        return asyncio.run(_served_alone(config)) if has_local else overview(config)


async def _served(config: Config, reported: "Reported") -> ServedModels:
    await asyncio.gather(*map(reported.look, config.targets()))
    return overview(config, reported.applied)


async def _served_alone(config: Config) -> ServedModels:
    from waystation.router.reported import Reported  # these load the HTTP client
    from waystation.router.upstream.client import Upstream

    upstream = Upstream()
    try:
        return await _served(config, Reported(config, upstream))
    finally:
        await upstream.close()


class ListChoices(OnStation[Choices]):
    """List each served model once, under its real name, and say which one new conversations get."""

    operation = "models.choices"

    async def run(self, station: "Station") -> Choices:
        return choices(station.config, await served_targets(station))

    def offline(self, environ: Mapping[str, str]) -> Choices:
        """The same, from the settings file, for when no daemon runs."""
        config = load(None, environ)
        return choices(config, choosable(config))


class Used(TypedDict):
    model: str | None  # what new conversations now get
    notes: list[str]


class UseModel(OnStation[Used]):
    """Set the model that new conversations get. Those under way keep theirs."""

    operation = "models.use"

    model: Annotated[str | None, about("`provider/model`, or a name that means one.")] = None
    reset: Annotated[bool, about("Forget the choice instead.")] = False

    async def run(self, station: "Station") -> Used:
        from waystation.config.edit import REMOVE, literal
        from waystation.operations.settings.saving import save_settings

        name, known = self._meant(station.config, [] if self.reset else await served_targets(station))
        await save_settings(station, {_DEFAULT: literal(name) if name else REMOVE})
        return _used(station.config, known)

    def offline(self, environ: Mapping[str, str]) -> Used:
        """The same, for when no daemon runs. It also works when the last choice's provider is gone."""
        from waystation.config.edit import REMOVE, draft, edit, literal

        config = draft({_DEFAULT: REMOVE}, environ).config
        name, known = self._meant(config, choosable(config))
        return _used(edit({_DEFAULT: literal(name) if name else REMOVE}, environ), known)

    def _meant(self, config: Config, served: list[Target]) -> tuple[str, bool]:
        if self.reset == (self.model is not None):
            raise Refusal("INVALID_ARGUMENT", "Give either `model` or `reset`.")
        if len(self.model or "") > LONGEST_NAME:
            raise Refusal("INVALID_ARGUMENT", f"A model's name has at most {LONGEST_NAME} characters.")
        return ("", True) if self.model is None else find_model(config, served, self.model)


async def served_targets(station: "Station", profile: str | None = None, owner: bool = True) -> list[Target]:
    """With the models that local servers have just now, and the windows that providers have reported."""
    config, reported = station.config, station.router.reported
    local = [provider for provider in config.providers.values() if provider.local_server]
    lists = await asyncio.gather(*map(reported.models, local))
    more = [f"{p.name}/{model_id}" for p, ids in zip(local, lists, strict=True) for model_id in ids or ()]
    return list(map(reported.applied, choosable(config, profile, owner, more)))


def _used(config: Config, known: bool) -> Used:
    default_model_marker().touch()
    settings, notes = config.settings, lost_fallbacks(config)
    if not known:
        notes.append("Its provider is not known to have that model. `waystation probe` tries it.")
    if settings.default_model and settings.rules:
        notes.append("Your `rules` still come first.")
    for name in settings.profiles if settings.default_model else ():
        if not all(_gets_default(config, asked, name) for asked in USUAL_MODELS):
            notes.append(f"The profile {name} keeps its own models.")
    return {"model": default_target(config), "notes": notes}


def _gets_default(config: Config, asked: str, profile: str) -> bool:
    try:
        return config.route(asked, profile)[0][0][0].name == default_target(config)
    except Refusal:
        return False


class CheckSettings(OnStation[None]):
    """Refuse unless the settings file, as it now is, loads with the daemon's own variables."""

    operation = "models.check_settings"

    async def run(self, station: "Station") -> None:
        await asyncio.to_thread(load, station.config.path, os.environ)
