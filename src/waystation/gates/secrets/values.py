"""Reads the value that starts at an offset, with the name and the text around it."""

import re
from typing import NamedTuple

from waystation.gates.engine.context import whole_characters
from waystation.gates.engine.scanner import from_utf8
from waystation.gates.engine.shown import LINE_PREFIX
from waystation.gates.secrets.shape import is_example

# The start and end of a secret, in bytes.
Place = tuple[int, int]

_QUOTED = re.compile(
    rb"""[bruLN@]?(?:(?:"")?"((?:[^"\\\n\0]|\\[^\n\0]){1,4096})"|(?:'')?'((?:[^'\n\0]|''\b){1,4096})'"""
    rb"""|`([^`\s\0]{1,4096})`|\\+"([^"\\\n\0]{1,4096})\\+"|<!\[CDATA\[([^\n\0]{1,4096}?)\]\]>)"""
)
# What stands between two strings, as in `"password=" + word + "&"`.
_BETWEEN_STRINGS = re.compile(
    rb" ?(?:[+.,&%]|\.\.|<<|\|\|) ?[$@(]?[A-Za-z_].*(?:[+.,&(\[]|<<|\|\|) ?$|[,;)\]}]+ |['\"] ?[.+]"
)
# It ends at a space, at Chinese text, at a written-out line break, and at a quote that closes something.
_BARE = re.compile(
    rb"""(?:[!#-&(-;=-\[\]-_a-~]|[\xc3-\xdf][\x80-\xbf]|\\\\(?![\\"])|\\(?![nrt"'\s\\])|\\?["'`](?=\w)"""
    rb"""|<(?!\\?/)){1,200}(?:[\w+/.-]*=*)"""
)
# In a file of settings, a value is the rest of its line, whatever characters it has.
# Before the name there may be a line number, a diff's mark, a byte order mark or what grep puts in front.
_SETTING = re.compile(
    rb"(?:[\w./-]+(?::|-\d+-))?(?:[\s\d:+#-]|\xe2\x86\x92|\xef\xbb\xbf|export )*"
    rb"(?:([A-Z][A-Z0-9_]*=)|[\w.-]+(?:=| *[:=] +))"
)
_REST_OF_LINE = re.compile(
    rb"(?:[a-z]+(?: [a-z]+){2,23}|(?:(?!\\n(?:[\w.]+=|\\|#|$))[^\s\0]){1,4096}?)(?=[,;]?(?: +#|[ \t]*\r?$))",
    re.MULTILINE,
)
# The same inside a JSON string, where the line break is written out.
_REST_OF_ESCAPED_LINE = re.compile(rb'(?:[^\s"\\\0]|\\[\\"]){1,4096}?(?=[,;]?(?: +#| *\\[rn]|"))')
# `"NAME=value"`, as containers list their environment.
_IN_STRING = re.compile(rb'"[A-Z][A-Z0-9_]*=$')
_REST_OF_STRING = re.compile(rb'(?:(?!;[\w ]+=)[^\s"\\\0]){1,4096}(?=\\*")')
# In a connection string, a value runs to the next semicolon.
_CONNECTION_FIELD = rb"(?i:server|data source|host|database|initial catalog|user id|uid|username|dsn)="
_AFTER_CONNECTION_FIELD = re.compile(_CONNECTION_FIELD + rb"[^\"']*; ?\w+=$")
_CONNECTION_VALUE = re.compile(rb"""\{[^}\n]{1,200}\}|[^;\s"'`\\<\0]{1,200}(?:(?: \w+){1,4}(?=;))?""")
_BEFORE_CONNECTION_FIELD = re.compile(rb"; ?" + _CONNECTION_FIELD)
# The next field of a query, a connection string, a call or an object.
_NEXT_FIELD = re.compile(rb"""[&;,][\w.-]{1,30}=.|[}\]]*,(?:"\w|\w{2,30}:|\w\.\w+\()|;[A-Z][a-z]+$""")
# Matched backwards from the value, past `: str =` or `value:`, and up to the `file-12-` that grep adds.
# The word before a lone `key`, `token` or `secret` is part of the name.
_NAME_BEFORE = re.compile(
    rb"(?i)(?:\W*\d*\(gnirts|\s\w+&|(?:t\\|\t)(?:eurt|eslaf))?\W*(?:rts\W+|gnirts sa "
    rb"|(?:eulav(?:retemarap)?|tluafed|gnirts)\W[\W\d]*(?:(?:yek|eman)/<)?)?"
    rb"((?:(?:\d )?yek|nekot|terces|esarhp|tnetnoc) [a-z]+|(?:(?!-\d+-)[\w.-])*)"
)
_LINE_NUMBER = re.compile(r"^ *\d+(?:\t|→)".encode())
_NEW_LINE = re.compile(rb"\n" + LINE_PREFIX.encode())
# A path, an address or a JSON object.
_PATH = re.compile(
    r"(?:\.{0,2}|~)/(?:[a-z._-]+|Users|Volumes)(?:/|$)|[A-Z]:\\|\w+://|arn:|projects/|\{\\*[\"']"
    r"|[\w/.-]+\.(?:pem|key|json"
    r"|txt|crt|js|py|html?|php|ya?ml|xml|jks|p12)$"
)
_VERSION_OR_DATE = re.compile(r"[\^~>=v]*\d+\.\d+\.\d+(?:-[a-z]+[.\d]*)?$|\d{4}-\d\d-\d\d(?:T|$)")
_LINE_END = re.compile(rb"""[ \t]*(?:$|#|\\?["'`]\W*$|\\$)""")


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool
    # The name that it is assigned to, its line before and after it, and the whole text.
    name: str
    before: bytes
    after: bytes
    data: bytes
    in_connection_string: bool

    @property
    def ends_line(self) -> bool:
        return bool(_LINE_END.match(self.after))

    def nearby(self, lines: int = 4) -> bytes:
        """The lines around it, with a space in its place."""
        above = _unescaped(self.data[max(0, self.start - 400) : self.start]).rpartition(b"\0")[2]
        below = _unescaped(self.data[self.end : self.end + 300]).partition(b"\0")[0]
        return (
            b"\n".join(above.split(b"\n")[-lines - 1 :]) + b" " + b"\n".join(below.split(b"\n")[: lines + 1])
        )


def read_value(data: bytes, at: int, spoken: bool = False) -> Value | None:
    """None if nothing is there but an example. In a `spoken` sentence, punctuation may follow the value."""
    before = _unescaped(data[max(0, at - 100) : at])
    line = _LINE_NUMBER.sub(b"", before.rpartition(b"\n")[2], 1)
    field = None
    if quoted := _QUOTED.match(data, at):
        start, end = quoted.span(quoted.lastindex or 0)
        if _BETWEEN_STRINGS.match(data, start, min(end, start + 200)):
            return None
    elif rest := (field := _connection_value(line, data, at)) or _rest_of_setting(line, data, at):
        start, end = rest.span()
    elif bare := _BARE.match(data, at, at + 4096):
        if bare[0].startswith(b"`"):
            return None
        # Oracle writes a login as `user/password@database`.
        text = bare[0].rpartition(b"@")[0] if line.endswith(b"/") else b""
        start, end = at, at + len(_trimmed(text or bare[0], spoken))
    else:
        return None
    start, end = whole_characters(data, start, end)
    value = from_utf8(data[start:end])
    if not could_be_secret(value):
        return None
    backwards = _NAME_BEFORE.match(_NEW_LINE.sub(b"\n", before)[::-1])
    name = backwards[1][::-1].decode() if backwards else ""
    after = _unescaped(data[end : end + 80]).partition(b"\n")[0].rstrip(b"\r")
    return Value(start, end, value, bool(quoted), name, line, after, data, bool(field))


def could_be_secret(text: str) -> bool:
    return len(text) > 3 and not (is_example(text) or _PATH.match(text) or _VERSION_OR_DATE.match(text))


def _unescaped(text: bytes) -> bytes:
    """Inside a JSON string, such as a tool's output, line breaks and tabs are written out."""
    return text.replace(b"\\r\\n", b"\n").replace(b"\\n", b"\n").replace(b"\\t", b"\t")


def _connection_value(line: bytes, data: bytes, at: int) -> re.Match[bytes] | None:
    value = _CONNECTION_VALUE.match(data, at) if line.endswith(b"=") else None
    if value and (_AFTER_CONNECTION_FIELD.search(line) or _BEFORE_CONNECTION_FIELD.match(data, value.end())):
        return value
    return None


def _rest_of_setting(line: bytes, data: bytes, at: int) -> re.Match[bytes] | None:
    name = _SETTING.fullmatch(line)
    if not name:
        return _REST_OF_STRING.match(data, at) if _IN_STRING.search(line) else None
    is_escaped = data.rfind(b"\\n", max(0, at - 100), at) > data.rfind(b"\n", max(0, at - 100), at)
    rest = (_REST_OF_ESCAPED_LINE if is_escaped else _REST_OF_LINE).match(data, at)
    # Under any name but a variable of the environment, it may be code or prose.
    return rest if rest and (name[1] or re.fullmatch(rb"[!-~]*[^\s'\".,;]", rest[0])) else None


def _trimmed(text: bytes, spoken: bool) -> bytes:
    field = _NEXT_FIELD.search(text)
    text = text[: field and field.start()].rstrip(b".,;:" if spoken else b",;")
    if not re.search(rb"[(\[{]", text) and (inner := re.match(rb"([\w.@$!#%^&*+=/-]*)[)\]}]+[:.]?$", text)):
        return inner[1]
    return text
