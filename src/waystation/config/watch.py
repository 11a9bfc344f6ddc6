"""Notices edits to the settings file."""

import asyncio
from collections.abc import Callable, Mapping

from waystation.config.config import Config
from waystation.config.load import load
from waystation.errors import Refusal
from waystation.home import config_file, stamp

POLL_SECONDS = 0.25


async def watch(
    config: Config,
    environ: Mapping[str, str],
    on_change: Callable[[Config], None],
    on_error: Callable[[Refusal], None],
) -> None:
    path = config.path or config_file()
    loaded = seen = stamp(path)
    while True:
        await asyncio.sleep(POLL_SECONDS)
        before, seen = seen, stamp(path)
        # An editor may empty or remove a file as it saves, so a change must first hold still.
        if seen == loaded or seen != before:
            continue
        loaded = seen
        try:
            on_change(await asyncio.to_thread(load, path, environ))
        except Refusal as refusal:
            on_error(refusal)
