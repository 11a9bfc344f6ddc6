"""What the two coding agents share: a prompt on standard input, and JSON events on standard output."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from waystation.federation.workers.job import Job
from waystation.federation.workers.place import Place
from waystation.federation.workers.process import Exit, locate, run
from waystation.federation.workers.tree import Program


def agent_command(job: Job, place: Place) -> list[str]:
    name, *arguments = job.worker.command or (job.worker.harness,)
    return [locate(name, place.directory, place.environment), *arguments]


async def run_agent(
    job: Job, place: Place, arguments: Sequence[str], prompt: str, on_event: Callable[[Any], None]
) -> Exit:
    def on_line(line: bytes) -> None:
        with suppress(ValueError):  # a notice among the events
            on_event(json.loads(line))

    program = Program([*agent_command(job, place), *arguments], place.directory, place.environment)
    return await run(program, prompt.encode(), on_line)
