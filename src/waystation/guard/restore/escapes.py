"""Writes a value into a URL or a file so that whatever reads it there gets the same value.

The model sees neither a value's characters nor the escapes that they had where it was read. So those
escapes are taken off, and the ones that the new place needs are put on.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from waystation.guard.restore.quoting import unquotable
from waystation.guard.restore.syntaxes import Span, syntax_of, syntaxes

_IN_URL = re.compile(r"""://[^\s/:"']*(?P<password>:)$|://[^\s"']*[?&](?:amp;)?[\w.-]+(?P<query>=)$""")
_JSON_FIELD = re.compile(r'(\\?)": ?\1"$')  # with a backslash, it is JSON inside a JSON string
_QUOTED_SETTING = re.compile(r"""[\w"'](?: += *| *= +| *: +)"$""")
_XML_TEXT = re.compile(r"""<[\w:.-]+(?: [^<>]*)?>$|<[\w:.-]+ [^<>]*="[^"]*$""")
_OPTION = re.compile(r"""(?:=| -[pP] ?| --password )["']?$""")
_INNER_QUOTE = re.compile(r"""(?<![^\W_])(["'])[^"']*$""")
_NESTED = "It stands in quotes inside other text. Pass it as a parameter or in a variable."


class Place(NamedTuple):
    lead: str  # the line up to the value
    syntax: str  # of its file, or empty

    @property
    def url_part(self) -> str | None:
        found = _IN_URL.search(self.lead)
        return found.lastgroup if found else None

    @property
    def span(self) -> Span:
        return syntaxes()[self.syntax].span_at(self.lead)[0] if self.syntax else Span()

    @property
    def inner_quote(self) -> str:
        """The quote of another language that is open here, as of SQL or JSON inside a string."""
        span, text = syntaxes()[self.syntax].span_at(self.lead)
        # Quotes in XML's text or in a comment open nothing.
        found = None if span.entities or span.closes == "\n" else _INNER_QUOTE.search(text)
        return found[1] if found and text.count(found[1]) % 2 else ""

    def is_like(self, other: "Place") -> bool:
        """Whether a value is spelled alike in both."""
        if self.url_part != other.url_part:
            return False
        if not self.syntax:  # text that was pasted or printed, of which the same line is written again
            line = other.lead.lstrip("+ \t")
            has_escapes = bool(other.span.escape or other.span.entities) and other.syntax != "compose"
            return has_escapes and len(line) > 3 and self.lead.endswith(line)
        return (self.syntax, self.span, self.inner_quote) == (other.syntax, other.span, other.inner_quote)


def place_in(paths: Sequence[str], lead: str) -> Place:
    syntax = next(filter(None, map(syntax_of, paths)), "")
    if syntax == "xml" and re.search(r"<script\b(?!.*</script)|\b(?:const|let|var) \w+ = ", lead):
        syntax = "javascript"
    return Place(lead, syntax)


def respelled(value: str, placeholder: str, seen: Sequence[Place], place: Place, in_command: bool) -> str:
    """Raises Correction if the value cannot stand where the model put it."""
    if not seen or not value.isprintable():
        return value
    part = place.url_part
    if not (place.syntax or part):
        return _plain(value, seen) if in_command and _OPTION.search(place.lead) else value
    if place.syntax and any(old.is_like(place) for old in seen):
        return value
    if same_part := [old for old in seen if part and old.url_part == part]:
        value = _out_of_file(value, same_part[0])
    elif part:
        value = quote(_plain(value, seen), safe="" if place.syntax or part == "query" else "!$&'()*+,;=")
    else:
        value = _plain(value, seen)
    return _into_file(value, placeholder, place) if place.syntax else value


def _into_file(value: str, placeholder: str, place: Place) -> str:
    span, inner = place.span, place.inner_quote
    if re.search(span.unsafe, value):
        raise unquotable(placeholder, span.advice)
    may_be_shell = inner == '"' and place.syntax in ("yaml", "compose") and not _JSON_FIELD.search(place.lead)
    if inner and any(character in value for character in inner + "\\" + "$`" * may_be_shell):
        raise unquotable(placeholder, _NESTED)
    return span.write(Span(double=syntaxes()[place.syntax].double).write(value))


def _plain(value: str, seen: Sequence[Place]) -> str:
    """The value without escapes, if all of its places agree on what those are."""
    readings = {_read_at(value, place) for place in seen}
    return readings.pop() if len(readings) == 1 else value


def _read_at(value: str, place: Place) -> str:
    value = _out_of_file(value, place)
    with suppress(ValueError):  # so those were no escapes
        return unquote(value, errors="strict") if place.url_part else value
    return value


def _out_of_file(value: str, place: Place) -> str:
    field = _JSON_FIELD.search(place.lead)
    if place.syntax:
        value = Span(double=syntaxes()[place.syntax].double).read(place.span.read(value))
        layers = int(bool(field and place.inner_quote))
    elif _XML_TEXT.search(place.lead):
        return Span(entities=True).read(value)
    else:
        layers = 1 + len(field[1]) if field else int(bool(_QUOTED_SETTING.search(place.lead)))
    with suppress(ValueError):  # so those were no escapes
        for _ in range(layers):
            value = json.loads(f'"{value}"')
    return value
