"""Imports the modules that need the official SDK, which is an extra."""

import asyncio
import importlib
from importlib.util import find_spec

from waystation.errors import extra_missing


def require() -> None:
    if not find_spec("a2a"):
        raise extra_missing("A2A needs its SDK.", "a2a")


async def load() -> None:
    """On a thread, so that no client waits for it. Afterwards, importing those modules costs nothing."""
    require()
    await asyncio.to_thread(_import)


def _import() -> None:
    for module in ("server", "client"):
        importlib.import_module(f"{__package__}.{module}")
