"""The sockets that the daemon listens on."""

import errno
import ssl

from aiohttp import web

from waystation.config.settings import Server
from waystation.errors import Refusal

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


async def listen(runner: web.BaseRunner, settings: Server, port: int) -> tuple[str, str]:
    """Returns the URL that clients use, and a plain one on loopback for this machine's commands."""
    tls = _tls(settings)
    port = await _bind(runner, settings.host, port, tls)
    public = _url("https" if tls else "http", settings.host, port)
    local = _EVERYWHERE.get(settings.host, settings.host)
    if tls is None and local in ("127.0.0.1", "::1", "localhost"):
        return public, _url("http", local, port)
    return public, _url("http", "127.0.0.1", await _bind(runner, "127.0.0.1", 0, None))


async def _bind(runner: web.BaseRunner, host: str, port: int, tls: ssl.SSLContext | None) -> int:
    before = len(runner.addresses)
    try:
        await web.TCPSite(runner, host, port, ssl_context=tls, backlog=1024).start()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is in use. Stop what holds it, or set another `server.port`."
            raise Refusal("PORT_IN_USE", message) from error
        message = f"Cannot listen on {host}:{port} ({error.strerror}). Check `server.host` and `server.port`."
        raise Refusal("CANNOT_LISTEN", message) from error
    return int(runner.addresses[before][1])


def _tls(settings: Server) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    except OSError as error:
        message = f"`server.tls_cert` and `server.tls_key` must be a PEM certificate and its key ({error})."
        raise Refusal("INVALID_CONFIG", message) from error
    return context


def _url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
