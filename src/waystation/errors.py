"""The one error that is meant for a person."""

from typing import Any


class Refusal(Exception):
    """Something that cannot be done: a constant code, and a message with the cause and the next step."""

    def __init__(self, code: str, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.details = details or {}  # further fields for a program, such as a held message's findings

    def as_json(self) -> dict[str, Any]:
        return {"error": self.code, "message": self.message, **self.details}

    def __str__(self) -> str:
        return self.message


def extra_missing(need: str, extra: str) -> Refusal:
    """The package is installed from a clone, so the command names no index."""
    return Refusal(
        "EXTRA_MISSING",
        f'{need} In your clone of Waystation, run `pipx install --force ".[{extra}]"`, naming any other '
        f'extras that you use. In a virtual environment, run `pip install ".[{extra}]"`.',
    )
