"""The `gates` section."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Gates(Struct, frozen=True, forbid_unknown_fields=True):
    policy: Annotated[
        str | None, Meta(description="A policy file: actions by type, your own patterns and an allow-list.")
    ] = None
    exempt_providers: Annotated[
        tuple[str, ...], Meta(description="Providers that get requests unmasked, such as a local server.")
    ] = ()
    injection: Annotated[
        Literal["off", "audit", "block"],
        Meta(description="What to do about an injection in a tool result of model traffic."),
    ] = "off"
