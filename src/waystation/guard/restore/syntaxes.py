"""The escapes of each kind of file, from `syntaxes.toml`, and which of them apply at a place in a line."""

import html
import re
from functools import cache
from importlib.resources import files

from msgspec import Struct, toml

_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


class Span(Struct, frozen=True, forbid_unknown_fields=True):
    opens: str = ""
    closes: str = ""
    escape: str = ""
    literal: bool = False
    double: str = ""
    entities: bool = False
    unsafe: str = "(?!)"
    advice: str = "Have the program read it from the environment, or from the file that holds it."

    def write(self, value: str) -> str:
        value = "".join(f"\\{c}" if c in self.escape else 2 * c if c in self.double else c for c in value)
        return html.escape(value) if self.entities else value

    def read(self, text: str) -> str:
        if self.entities:
            return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        for character in self.double:
            text = text.replace(2 * character, character)
        return _ESCAPE.sub(self._unescaped, text) if self.escape else text

    def _unescaped(self, escape: re.Match[str]) -> str:
        if escape[1]:
            is_half = 0xD800 <= int(escape[1], 16) < 0xE000
            return escape[0] if self.literal or is_half else chr(int(escape[1], 16))
        return escape[2] if escape[2] in self.escape + ("" if self.literal else "\"'/:=#!") else escape[0]


class Syntax(Struct, frozen=True, forbid_unknown_fields=True):
    files: str
    like: str = ""
    double: str = ""
    spans: tuple[Span, ...] = ()
    bare: Span | None = None

    def span_at(self, lead: str) -> tuple[Span, str]:
        """What is still open at the end of `lead`, the start of a line, and the text in it so far."""
        at = 0
        while self.spans and (opening := _openings(self.spans).search(lead, at)):
            span = self.spans[(opening.lastindex or 1) - 1]
            closes = re.escape(span.closes or opening[0][-1])
            skipped = r"\\.|" if span.escape else f"{closes * 2}|" if opening[0][-1] in span.double else ""
            rest = re.compile(f"(?:{skipped}(?!{closes}).)*+{closes}").match(lead, opening.end())
            if not rest:
                return span, lead[opening.end() :]
            at = rest.end()
        return self.bare or Span(), lead[at:]


@cache
def syntaxes() -> dict[str, Syntax]:
    data = files(__package__).joinpath("syntaxes.toml").read_bytes()
    known = toml.decode(data, type=dict[str, dict[str, Syntax]])["syntaxes"]
    for name, own in known.items():
        if model := known.get(own.like):
            known[name] = Syntax(own.files, "", own.double, own.spans + model.spans, own.bare or model.bare)
    return known


def syntax_of(path: str) -> str:
    """Its name, or empty."""
    end = path[-300:].replace("\\", "/").lower()
    return next((name for name, syntax in reversed(syntaxes().items()) if re.search(syntax.files, end)), "")


@cache
def _openings(spans: tuple[Span, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"({span.opens})" for span in spans))
