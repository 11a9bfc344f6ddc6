"""What a launcher asks the daemon."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from waystation.errors import Refusal
from waystation.operations.operation import OnStation, OnStore

if TYPE_CHECKING:
    from waystation.station import Station
    from waystation.store.store import Store


class OwnerKeyView(TypedDict):
    key: str


class GetOwnerKey(OnStore[OwnerKeyView]):
    """The owner's key for the model endpoints."""

    operation = "launch.key"

    async def run(self, store: "Store") -> OwnerKeyView:
        return {"key": store.owner_key}


class InstanceView(TypedDict):
    instance: str | None


class ChooseInstance(OnStation[InstanceView]):
    """The name of the extra daemon that a terminal needs, or none if this one spends the right keys.

    It answers once a change to the settings file is in force, so that what the terminal does next follows it.
    """

    operation = "launch.instance"

    environ: dict[str, str]

    async def run(self, station: "Station") -> InstanceView:
        import asyncio

        if station.watcher:
            await station.watcher.catch_up()
        return {"instance": await asyncio.to_thread(_instance, station.config.path, self.environ)}


class FindNamedModel(OnStation[str | None]):
    """The name to ask for, so as to get the model that a person named. None if they named no model.

    A request for a name that has no route of its own gets the default model. That suits the names which
    clients ask for unprompted, but not one that a person typed.
    """

    operation = "launch.model"

    typed: str
    directory: str

    async def run(self, station: "Station") -> str | None:
        from waystation.config.overview import find_model, has_own_route
        from waystation.operations.models import served_targets

        config = station.config
        if has_own_route(config, self.typed, config.profile_for(self.directory)):
            return self.typed
        try:
            return find_model(config, await served_targets(station), self.typed)[0]
        except Refusal as refusal:
            if refusal.code != "UNKNOWN_MODEL":
                raise
        return None


class ListLimitingProfiles(OnStation[list[str]]):
    """The profiles that limit providers in a directory or, with none, anywhere."""

    operation = "launch.limits"

    directory: str | None

    async def run(self, station: "Station") -> list[str]:
        config = station.config
        limiting = [
            name for name, profile in config.settings.profiles.items() if profile.providers is not None
        ]
        return [name for name in limiting if not self.directory or name == config.profile_for(self.directory)]


def _instance(path: Path | None, environ: dict[str, str]) -> str | None:
    from waystation.config.config import CERTIFICATE_VARIABLES
    from waystation.config.load import load

    # A terminal that names no authorities of its own has no use for a daemon that trusts fewer.
    environ = {name: os.environ.get(name, "") for name in CERTIFICATE_VARIABLES} | environ
    wanted = None
    with suppress(Refusal):
        wanted = load(path, environ)
    if wanted is None or not any(provider.keys for provider in wanted.providers.values()):
        # A terminal that lacks keys may use the daemon's, as long as none that it does have differs.
        wanted = load(path, {**os.environ, **environ})
    return None if wanted.fingerprint == load(path, os.environ).fingerprint else wanted.fingerprint[:12]
