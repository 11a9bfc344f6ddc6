"""The sockets that the daemon listens on."""

import asyncio
import errno
import ssl
from collections.abc import Callable

from waystation.config.settings import Server
from waystation.errors import Refusal

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Listeners:
    def __init__(self, accept: Callable[[], asyncio.Protocol]) -> None:
        self._accept = accept
        self._servers: list[asyncio.Server] = []

    async def open(self, settings: Server, port: int) -> tuple[str, str]:
        """Returns the URL that clients use, and a plain one on loopback for this machine's commands."""
        tls = _tls(settings)
        port = await self._bind(settings.host, port, tls)
        public = _url("https" if tls else "http", settings.host, port)
        local = _EVERYWHERE.get(settings.host, settings.host)
        if tls is None and local in ("127.0.0.1", "::1", "localhost"):
            return public, _url("http", local, port)
        return public, _url("http", "127.0.0.1", await self._bind("127.0.0.1", 0, None))

    def close(self) -> None:
        """Take no more connections. Those that are open go on."""
        while self._servers:
            self._servers.pop().close()

    async def _bind(self, host: str, port: int, tls: ssl.SSLContext | None) -> int:
        try:
            loop = asyncio.get_running_loop()
            self._servers.append(await loop.create_server(self._accept, host, port, ssl=tls, backlog=1024))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                message = f"Port {port} is in use. Stop what holds it, or set another `server.port`."
                raise Refusal("PORT_IN_USE", message) from error
            advice = "Check `server.host` and `server.port`."
            raise Refusal(
                "CANNOT_LISTEN", f"Cannot listen on {host}:{port} ({error.strerror}). {advice}"
            ) from error
        return int(self._servers[-1].sockets[0].getsockname()[1])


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
