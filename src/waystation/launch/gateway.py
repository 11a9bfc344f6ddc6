"""Finds the gateway that this terminal should use, and asks it where a model's requests go."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from waystation import control
from waystation.client_setup import ASSUMED_WINDOW, MODEL_HEADER, START_HEADER, project_header, provider_in
from waystation.control import Gateway
from waystation.errors import Refusal
from waystation.operations.launch import ChooseInstance, FindNamedModel, ListLimitingProfiles
from waystation.operations.router import DaemonStatus


class FirstTarget(NamedTuple):
    """Where a model's requests go, unless they fall back."""

    provider: str
    model: str
    protocol: str
    context_window: int | None
    max_output: int | None
    vision: bool
    window_advice: str | None = None  # how to enlarge a local server's window
    searches: bool | None = None  # the gateway has a search service for it
    first_party: bool | None = None  # it is at the address of a client's own vendor

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def window(self) -> int:
        return self.context_window or ASSUMED_WINDOW

    def require_window(self, client: str, least: int) -> None:
        """Below `least` the client's first request fails, and the client does not show the fix."""
        if self.window_advice and self.window < least:
            raise Refusal(
                "WINDOW_TOO_SMALL",
                f"{self.name} has a window of {self.window:,} tokens, and {client} needs at least {least:,}. "
                f"{self.window_advice}",
            )


class Entrance(NamedTuple):
    """A gateway, as seen from the working directory."""

    gateway: Gateway
    headers: dict[str, str]
    notes: list[str]
    daemon: control.Daemon | None = None  # None at a team's gateway

    def get(self, path: str) -> Any:
        return self.gateway.get(path, self.headers)

    def meant(self, typed: str) -> tuple[str, list[str]]:
        """The name to ask for, given one in any form that `waystation use` takes, and any note about it."""
        if self.daemon is None or self.daemon.outdated:  # one that is busy outlasts an upgrade
            return typed, []
        if found := self.daemon.run(FindNamedModel(typed, str(Path.cwd()))):
            return found, []
        return typed, [f"No model is named {typed!r}, so the default is used. `waystation use` lists them."]

    def destination(self, model: str, ask: bool = True) -> FirstTarget:
        """With `ask` the provider is asked for the window, for which a local server may load the model."""
        route = self.get(f"/v1/route?{urlencode({'model': model, 'ask': int(ask)})}")
        fields = ("provider", "model", "protocol", "contextWindow", "maxOutput", "vision")
        return FirstTarget(
            *(route.get(field) for field in (*fields, "windowAdvice", "searches", "firstParty"))
        )

    def starting(self, destination: FirstTarget) -> "Entrance":
        """So that a session resumed after `waystation use` gets the model that the launcher announces."""
        return self._replace(headers={**self.headers, START_HEADER: quote(destination.name)})

    def require_served(self, picked: str, advice: str) -> None:
        """For a model that was chosen earlier. Another one must not take its place unasked."""
        try:
            self.destination(picked, ask=False)
        except Refusal as refusal:
            raise Refusal(
                refusal.code, f"{picked} was chosen with /model. {refusal.message} {advice}"
            ) from None

    def choosing(self, model: str, destination: FirstTarget) -> "Entrance":
        """If the user named the model itself, no rule replaces it, and side requests stay at its provider."""
        if not provider_in(model) and model != destination.model:
            return self
        return self._replace(headers={**self.headers, MODEL_HEADER: quote(model, errors="surrogateescape")})


def enter() -> Entrance:
    """A team's gateway if one is named, or else a daemon that spends this terminal's keys."""
    headers = project_header(str(Path.cwd()))
    if team := control.team_gateway():
        return Entrance(team, headers, _key_warnings(team))
    daemon = own_daemon()
    note = "This terminal's keys, proxy or certificates differ from the running daemon's, so it has its own."
    notes = [note] if daemon.instance else []
    if problem := daemon.run(DaemonStatus()).get("configProblem"):
        notes.append(f"The daemon keeps its last good settings. {problem}")
    return Entrance(daemon.gateway(), headers, notes, daemon)


def own_daemon() -> control.Daemon:
    """The daemon that spends this terminal's keys, started if need be."""
    daemon = control.ensure_daemon()
    instance = daemon.run(ChooseInstance(_own_variables(*daemon.gateway())))["instance"]
    return control.ensure_daemon(instance, daemon.config) if instance else daemon


def require_no_limit(daemon: control.Daemon, directory: Path | None) -> None:
    """For a client that will name no directory. It works in this one or, with None, in any."""
    if limiting := daemon.run(ListLimitingProfiles(str(directory) if directory else None)):
        raise Refusal(
            "PROFILE_BYPASSED",
            f"The profile {limiting[0]} limits providers, which holds only for a client that a launcher "
            "starts. Use a launcher, or add --ignore-profiles to let this client reach any provider.",
        )


def _own_variables(url: str, key: str) -> dict[str, str]:
    """This terminal's variables, without the address and the key that `waystation env` may have set."""
    return {
        name: value
        for name, value in control.printable_variables().items()
        if not value.startswith((url, key))
    }


def _key_warnings(team: Gateway) -> list[str]:
    """The gateway may still serve while its store cannot say, so a failure here stops nothing."""
    with suppress(Refusal):
        if warning := team.get("/v1/usage?since=today&limit=1").get("budget", {}).get("warning"):
            return [warning]
    return []
