"""The `store` section."""

from typing import Annotated

from msgspec import Meta, Struct


class StoreSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: Annotated[
        str | None, Meta(description="A `postgresql://` URL, for a team. SQLite unless set. Read at start.")
    ] = None
    secret: Annotated[
        Annotated[str, Meta(min_length=1)] | None,
        Meta(description="A passphrase that encrypts the store's master key. Read at start."),
    ] = None

    def __post_init__(self) -> None:
        if self.url is not None and not self.url.startswith(("postgresql://", "postgres://")):
            raise ValueError("`url` must start with postgresql://; leave it out to use SQLite")
