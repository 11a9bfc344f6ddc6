"""The `command` worker: the message goes to standard input, and standard output is the result."""

import msgspec

from waystation.federation.workers.job import Answer, Job, failed
from waystation.federation.workers.place import Place
from waystation.federation.workers.process import Collector, locate, run
from waystation.federation.workers.tree import Program

PROGRESS_MARK = b"progress:"


async def work(job: Job, place: Place) -> Answer:
    name, *arguments = job.worker.command
    command = [locate(name, place.directory, place.environment), *arguments]
    output = Collector(job.worker.max_output)

    def on_error(line: bytes) -> None:
        if line.startswith(PROGRESS_MARK):
            job.progress(line.removeprefix(PROGRESS_MARK).decode(errors="replace").strip())

    program = Program(command, place.directory, place.environment)
    ending = await run(program, msgspec.json.encode(job.message) + b"\n", output, on_error)
    if ending.status:
        raise failed(str(ending))
    return Answer(output.data.decode(errors="replace").rstrip("\r\n"))
