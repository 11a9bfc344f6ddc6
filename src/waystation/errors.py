"""The one error that is meant for a person."""


class Refusal(Exception):
    """Something that cannot be done: a constant code, and a message with the cause and the next step."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
