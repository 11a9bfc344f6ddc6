"""What an agent is told of the sender's changes."""

from support.repositories import git, new_repository, write

from waystation.config.sections.workers import Worker
from waystation.federation.branches.checkout import Patch, Step
from waystation.federation.branches.repository import Repository
from waystation.federation.workers.job import LONGEST_SHOWN_DIFF, Job


def test_a_large_or_binary_file_does_not_crowd_out_the_code(tmp_path):
    folder = new_repository(tmp_path / "ana", {"z.py": "last = False\n"})
    lock = "".join(f"package-{n} = 1\n" for n in range(6000))
    write(folder, {"a.lock": lock, "b.bin": bytes(range(256)), "z.py": "last = True\n"})
    repository = Repository(folder)
    patch = repository.patch(git(folder, "rev-parse", "HEAD"), repository.snapshot())

    prompt = Job(
        worker=Worker(harness="claude", peers=("*",), directory=str(folder)),
        message={"payload": "Review this.", "conversation": [], "history": []},
        own_files=(),
        url="",
        key="",
        context_window=None,
        progress=print,
        steps=[Step(Patch(patch))],
    ).prompt()

    assert "+last = True\n" in prompt and "+package-0 = 1\n" in prompt and "GIT binary patch" not in prompt
    assert prompt.endswith("(2 in all):\na.lock\nb.bin") and len(prompt) < LONGEST_SHOWN_DIFF + 500
