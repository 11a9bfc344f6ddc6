"""Runs one job on the worker that it names."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from waystation.federation.workers import claude, codex, command, model
from waystation.federation.workers.job import Answer, Job, too_much_output, unavailable
from waystation.federation.workers.place import prepare
from waystation.federation.workers.workspace import Workspace

PROGRAMS = {"claude": claude.work, "codex": codex.work, "command": command.work}


async def work(job: Job) -> Answer:
    """Raises `WorkerFailure`. When it returns, raises or is cancelled, no process of the job is left."""
    try:
        answer = await (model.work(job) if job.worker.harness == "model" else _in_scratch(job))
    except OSError as error:
        raise unavailable(str(error)) from error
    if len(f"{answer.text}{answer.patch or ''}".encode()) > job.worker.max_output:
        raise too_much_output()
    return answer


def discard_scratch(task_id: str) -> None:
    """Remove what a run left behind when the daemon died."""
    for scratch in Path(tempfile.gettempdir()).glob(f"{_prefix(task_id)}*"):
        shutil.rmtree(scratch, ignore_errors=True)


def _prefix(task_id: str) -> str:
    return f"waystation-{task_id[:12]}-"


async def _in_scratch(job: Job) -> Answer:
    scratch = Path(tempfile.mkdtemp(prefix=_prefix(job.message["messageId"]))).resolve()
    try:
        place, harness = prepare(job, scratch), PROGRAMS[job.worker.harness]
        if not job.worker.write:
            return await harness(job, place)
        workspace = Workspace(scratch, place.environment, job.worker.max_output)
        await workspace.fill(place.directory)
        answer = await harness(job, place._replace(directory=workspace.copy))
        return Answer(answer.text, await workspace.patch())
    finally:
        # The result need not wait for a large copy to be removed.
        asyncio.get_running_loop().run_in_executor(None, shutil.rmtree, scratch, True)
