"""Adding a provider. A key goes in, and none ever comes out."""

import asyncio
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict

from waystation.errors import Refusal
from waystation.operations.operation import OnStation, Operation, Result, about
from waystation.operations.settings.saving import AwaitReload

if TYPE_CHECKING:
    from waystation.onboarding.adding import Addition
    from waystation.station import Station


class EndpointView(TypedDict):
    endpoint: str | None  # the catalog's name for it
    url: str
    plan: bool


class VendorView(TypedDict):
    name: str
    needsKey: bool
    endpoints: list[EndpointView]  # all that a key would be sent to


class ListVendors(OnStation[list[VendorView]]):
    """The vendors that can be added by name."""

    operation = "settings.vendors"

    async def run(self, station: "Station") -> list[VendorView]:
        return list_vendors()


def list_vendors() -> list[VendorView]:
    from waystation.catalog.lookup import vendors

    listed: list[VendorView] = []
    for name, vendor in vendors().items():
        endpoints: list[EndpointView] = [
            {"endpoint": title, "url": next(iter(endpoint.urls.values())), "plan": endpoint.plan}
            for title, endpoint in vendor.endpoints.items()
            if endpoint.urls
        ]
        if endpoints:
            listed.append({"name": name, "needsKey": not vendor.local, "endpoints": endpoints})
    return listed


class OnProvider(Operation[Result]):
    """It needs only the settings file, so a command can run it with no daemon, by `run`."""

    target: Annotated[str, about("A vendor's name, or a URL.", max_length=2000)]
    key: Annotated[str, about("The key, or nothing for a server that needs none.")] = ""
    name: Annotated[str | None, about("The provider's name in the settings.")] = None
    endpoint: Annotated[str | None, about("Try only this region or plan of the vendor's.")] = None
    model: Annotated[str | None, about("The model to try and to use.")] = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"

    async def perform(self, station: "Station") -> Result:
        return await self.run(station.config.path, os.environ)

    async def run(self, path: Path | None, environ: Mapping[str, str]) -> Result:
        raise NotImplementedError

    async def _addition(self, path: Path | None, environ: Mapping[str, str]) -> "Addition":
        from waystation.onboarding.adding import Addition
        from waystation.onboarding.addresses import destination

        if self.model is not None and not re.fullmatch(r"[^\s*,$]{1,200}", self.model):
            raise Refusal("INVALID_ARGUMENT", "That is no model's id. Write it as the provider lists it.")
        wanted = destination(self.target, self.endpoint)
        return await asyncio.to_thread(Addition, wanted, self.key, self.name, path, environ)


class AnswerView(EndpointView):
    protocol: str
    takesKey: bool
    recommended: bool
    message: str
    models: list[str]
    model: str | None  # the one to suggest


class TrialView(TypedDict):
    name: str
    replaces: bool  # the settings have a provider of that name
    default: str | None  # the default model, if another provider serves it
    answers: list[AnswerView]


class TryProvider(OnProvider[TrialView]):
    """Send the key to each of a vendor's addresses, or to a URL, and say which take it. Nothing is saved."""

    operation = "settings.try_provider"

    async def run(self, path: Path | None, environ: Mapping[str, str]) -> TrialView:
        from waystation.onboarding.adding import recommended

        addition = await self._addition(path, environ)
        answers = await addition.answers(self.model)
        views: list[AnswerView] = [
            {
                "endpoint": answer.address.endpoint,
                "url": answer.address.url,
                "plan": answer.address.is_plan,
                "protocol": answer.address.protocol,
                "takesKey": answer.takes_key,
                "recommended": answer is recommended(answers),
                "message": answer.trial.message,
                "models": list(answer.models),
                "model": answer.model,
            }
            for answer in answers
        ]
        name, replaces = addition.provider, addition.replaces
        return {"name": name, "replaces": replaces, "default": addition.default, "answers": views}


class AddedView(EndpointView):
    name: str
    protocol: str
    model: str  # as provider/model
    models: list[str]  # all that it lists
    default: str
    config: str
    warnings: list[str]


class AddProvider(OnProvider[AddedView]):
    """Prove the key with one small request, and save the provider. The key goes to an owner-only file."""

    operation = "settings.add_provider"

    make_default: Annotated[bool, about("Make its model the default, even if there is one.")] = False
    replace: Annotated[bool, about("Replace the address and key of a provider of the same name.")] = False

    async def perform(self, station: "Station") -> AddedView:
        added = await super().perform(station)
        await AwaitReload().run(station)
        return added

    async def run(self, path: Path | None, environ: Mapping[str, str]) -> AddedView:
        from waystation.config.edit import edit
        from waystation.config.overview import lost_fallbacks
        from waystation.onboarding.adding import recommended

        addition = await self._addition(path, environ)
        name = addition.provider
        if addition.replaces and not self.replace:
            raise Refusal("PROVIDER_EXISTS", f"There is a provider {name}. Replace it, or give another name.")
        answer = recommended(await addition.answers(self.model))
        if answer.model is None:
            raise Refusal("UNKNOWN_MODEL", f"{answer.address.url} lists no model. Name one with --model.")
        warnings = await addition.prove(answer, answer.model)
        changes = await asyncio.to_thread(addition.changes, answer, answer.model, self.make_default)
        config = await asyncio.to_thread(edit, changes, environ, path)
        warnings += lost_fallbacks(config) if ("default_model",) in changes else []
        return {
            "name": name,
            "endpoint": answer.address.endpoint,
            "url": answer.address.url,
            "plan": answer.address.is_plan,
            "protocol": answer.address.protocol,
            "model": f"{name}/{answer.model}",
            "models": list(answer.models),
            "default": config.route("default")[0][0][0].name,
            "config": str(config.path),
            "warnings": warnings,
        }
