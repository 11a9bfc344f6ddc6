from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """A `problem` keeps requests from working. A `warning` may, or only some."""

    status: Literal["ok", "warning", "problem"]
    subject: str
    message: str
    fix: str = ""
