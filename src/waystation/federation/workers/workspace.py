"""A scratch copy of a directory for a worker that writes, and the patch that its changes make."""

import asyncio
import os
import shutil
import stat
from pathlib import Path

from waystation.federation.workers.job import failed
from waystation.federation.workers.process import Collector, locate, run
from waystation.federation.workers.tree import Program


class Workspace:
    """The history lives beside the copy, so that a worker cannot plant a hook or a filter in it."""

    def __init__(self, scratch: Path, environment: dict[str, str], limit: int) -> None:
        self.copy = scratch / "work"
        self._limit = limit
        self._before = ""
        self._environment = environment | {
            "GIT_DIR": str(scratch / "history"),
            "GIT_WORK_TREE": str(self.copy),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    async def fill(self, source: Path) -> None:
        copying = asyncio.create_task(
            asyncio.to_thread(shutil.copytree, source, self.copy, symlinks=True, ignore=_not_copied)
        )
        try:
            await asyncio.shield(copying)
        finally:
            await asyncio.wait([copying])  # a thread cannot be cancelled, and its copy must be removed
        await self._git("init", "--quiet", "--template=")
        await self._git("add", "--all")
        self._before = (await self._git("write-tree")).decode().strip()

    async def patch(self) -> str:
        """What changed since `fill`, for `git apply`. Files that the project ignores are left out."""
        await self._git("add", "--all")
        difference = await self._git("diff", "--cached", "--binary", self._before)
        try:
            return difference.decode()
        except UnicodeDecodeError as error:
            raise failed("The worker changed text that is not UTF-8, which a result cannot hold.") from error

    async def _git(self, *arguments: str) -> bytes:
        output = Collector(max(self._limit, 100))  # room for the id of a tree
        git = locate("git", self.copy, self._environment)
        ending = await run(Program([git, *arguments], self.copy, self._environment), b"", output)
        if ending.status:
            raise failed(f"git {arguments[0]}: {ending}")
        return bytes(output.data)


def _not_copied(folder: str, names: list[str]) -> list[str]:
    kinds = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
    return [
        name
        for name in names
        if name == ".git" or stat.S_IFMT(Path(folder, name).lstat().st_mode) not in kinds
    ]
