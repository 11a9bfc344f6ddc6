"""Runs a program with bounded output, and ends its whole process tree afterwards."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from waystation.federation.workers.job import too_much_output, unavailable

KEEPER = Path(__file__).with_name("keeper.py")
LONGEST_LINE = 16 * 2**20  # an agent's event can hold a whole file or an image
KEPT_ERRORS = 2000


class Program(NamedTuple):
    command: Sequence[str]
    directory: Path
    environment: Mapping[str, str]


class Exit(NamedTuple):
    status: int
    errors: str  # the end of standard error

    def __str__(self) -> str:
        return f"Exit status {self.status}. {self.errors}".strip()


class Collector:
    """Gathers output, up to a limit."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.data = bytearray()

    def __call__(self, line: bytes) -> None:
        self.data += line
        if len(self.data) > self.limit:
            raise too_much_output()


def locate(name: str, directory: Path, environment: Mapping[str, str]) -> str:
    """The program's full path. A name with a folder in it is taken from `directory`."""
    wanted = name if Path(name).name == name else str(directory / Path(name).expanduser())
    if found := shutil.which(wanted, path=environment.get("PATH")):
        return found
    raise unavailable(f"There is no program {name!r}. Install it, or give its path in `command`.")


async def run(
    program: Program,
    given: bytes,
    on_output: Callable[[bytes], None],
    on_error: Callable[[bytes], None] = lambda line: None,
) -> Exit:
    """Feed `given` to the program, and pass on each line that it prints."""
    errors = bytearray()

    def keep_error(line: bytes) -> None:
        errors[:] = (errors + line)[-KEPT_ERRORS:]
        on_error(line)

    async with _tree(program) as process:
        assert process.stdin and process.stdout and process.stderr
        pumps = [
            asyncio.create_task(pump)
            for pump in (
                _feed(process.stdin, given),
                _read(process.stdout, on_output),
                _read(process.stderr, keep_error),
            )
        ]
        try:
            await asyncio.gather(*pumps)
            return Exit(await process.wait(), errors.decode(errors="replace"))
        finally:
            for pump in pumps:
                pump.cancel()
            await asyncio.wait(pumps)


async def _feed(stream: asyncio.StreamWriter, data: bytes) -> None:
    # A program need not read its input. uvloop calls a pipe that has closed a RuntimeError.
    with suppress(ConnectionError, RuntimeError):
        stream.write(data)
        await stream.drain()
    stream.close()


async def _read(stream: asyncio.StreamReader, on_line: Callable[[bytes], None]) -> None:
    try:
        async for line in stream:
            on_line(line)
    except ValueError as error:
        raise too_much_output() from error


async def _spawn(command: Sequence[str], program: Program, **options: Any) -> asyncio.subprocess.Process:
    pipe = asyncio.subprocess.PIPE
    try:
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=program.directory,
            env=dict(program.environment),
            limit=LONGEST_LINE,
            **options,
        )
    except (OSError, ValueError) as error:
        raise unavailable(str(error)) from error


if sys.platform == "win32":

    @asynccontextmanager
    async def _tree(program: Program) -> AsyncIterator[asyncio.subprocess.Process]:
        process = await _spawn(program.command, program)
        try:
            yield process
        finally:
            if process.returncode is None:
                killer = await _spawn(["taskkill", "/T", "/F", "/PID", str(process.pid)], program)
                await killer.communicate()
            await process.communicate()

else:

    @asynccontextmanager
    async def _tree(program: Program) -> AsyncIterator[asyncio.subprocess.Process]:
        theirs, ours = os.pipe()
        command = [sys.executable, "-I", "-S", str(KEEPER), str(theirs), *program.command]
        with os.fdopen(ours, "wb") as lifeline, os.fdopen(theirs, "rb"):
            process = await _spawn(command, program, pass_fds=[theirs], start_new_session=True)
            try:
                yield process
            finally:
                lifeline.close()
                await process.communicate()
