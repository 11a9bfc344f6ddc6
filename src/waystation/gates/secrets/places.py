"""Checks for secrets in a URL, a header or a file of a known form."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from waystation.gates.engine.context import after, before
from waystation.gates.engine.scanner import from_utf8
from waystation.gates.secrets.shape import is_example, is_expression, is_keylike, is_mixed, wordiness
from waystation.gates.secrets.values import Place, could_be_secret

_EXAMPLE_HOST = re.compile(
    r"(?:localhost|host(?:name)?|127\.0\.0\.1|(?:[\w.-]+\.)?example\.(?:com|org))(?:[:/?]|$)"
)
_ENTRY_END = re.compile(rb"""[\r\n\0"']|\\[rn"]| +>|\Z""")


def has_password(url: str) -> bool:
    """A stock word such as `secret` counts, unless the host too says that the URL is an example."""
    login, _, address = url.partition("://")[2].rpartition("@")
    if _is_sample_login(login, address):
        return False
    password = login.partition(":")[2]
    is_word = password.isalnum() and password != "PASSWORD"
    return not is_example(password) or (is_word and not _EXAMPLE_HOST.match(address))


def url_password(data: bytes, start: int, end: int) -> Iterator[Place]:
    """The password in a URL of any scheme."""
    password = from_utf8(data[start:end])
    login = (before(data, start, 64) + password).rpartition("/")[2]
    address = re.split(r"[^\w.-]", after(data, end + 1, 255), maxsplit=1)[0]
    if is_url_password(password) and not _is_sample_login(login, address):
        yield start, end


def _is_sample_login(login: str, address: str) -> bool:
    """Such as `guest:guest@localhost`, whose password tells no more than its user's name does."""
    return bool(re.fullmatch(r"([a-z_]{1,12}):\1", login) and _EXAMPLE_HOST.match(address))


def is_url_password(value: str) -> bool:
    is_label = "pass" in value.lower() and not is_mixed(value)
    is_stock = re.fullmatch(r"[a-z]+(?:%20[a-z]+)+", value) and is_example(unquote(value))
    return len(value) > 4 and not (is_label or is_stock or is_example(value))


def is_password_in_sentence(value: str) -> bool:
    return is_mixed(value) and not is_example(value) and not is_expression(value)


def is_bearer_token(value: str) -> bool:
    return is_keylike(value) and (is_mixed(value) or wordiness(value) < 0.7) and not _is_example_login(value)


def _is_example_login(value: str) -> bool:
    """Basic authentication with a stock user and a stock password, such as `username:password`."""
    with suppress(ValueError):
        user, _, password = base64.b64decode(value, validate=True).decode().partition(":")
        return bool(password) and is_example(user.removesuffix("name")) and is_example(password)
    return False


def is_encoded_login(value: str) -> bool:
    letters = value.rstrip("=")
    return bool(re.fullmatch(rb"[!-~]+:[!-~]+", base64.b64decode(letters[: len(letters) // 4 * 4])))


def pgpass_password(data: bytes, start: int, end: int) -> Iterator[Place]:
    """The last field of `host:port:database:user:password`. Addresses and grep's lines have colons too."""
    host, port, database, user, password = data[start:end].split(b":", 4)
    is_port = port == b"*" or port == b"443" or 1024 <= int(port) < 65536
    is_file = re.search(rb"\.(?:py|js|ts|go|rb|java|php|rs|[ch]|txt|md|log|ya?ml|json|conf)$", host)
    is_address = re.fullmatch(rb"[0-9A-Fa-f]+", database + user) or host.isdigit()
    has_more_fields = re.search(rb"^[:/]|(?::\w*){2}$", password)
    if not is_port or is_file or is_address or has_more_fields or not _ENTRY_END.match(data, end):
        return
    if could_be_secret(from_utf8(password)):
        yield end - len(password), end


def cookie_values(data: bytes, start: int, end: int) -> Iterator[Place]:
    for pair in data[start:end].split(b";"):
        name, _, value = pair.rstrip().partition(b"=")
        if name.strip().lower() not in (b"expires", b"path", b"domain") and is_cookie(from_utf8(value)):
            yield start + len(name) + 1, start + len(name) + 1 + len(value)
        start += len(pair) + 1


def is_cookie(value: str) -> bool:
    is_opaque = len(value) >= 12 and " " not in value and is_mixed(value) and wordiness(value) < 0.7
    return is_opaque and not is_example(value)


def is_session_cookie(value: str) -> bool:
    return is_cookie(value) and not re.fullmatch("[0-9a-f]{8}-[0-9a-f-]{27}", value)
