"""`delegate` straight after the documented pairing, and what `report` says of it."""

from contextlib import ExitStack

import pytest
from support.delegation import node_config, pair, start_node
from support.provider import StrictProvider
from support.repositories import python_worker, write

from waystation.config.sections.workers import Worker
from waystation.federation.workers.job import Job


def test_a_writing_worker_that_needs_more_trust_refuses_at_once(two, tmp_path):
    workers = {"fix": python_worker(tmp_path, write=True, directory=str(two.shop))}
    with ExitStack() as cleanup:
        config = node_config(cleanup.enter_context(StrictProvider()), workers=workers)
        host = start_node(cleanup, tmp_path, "cy", config)
        pair(two.ana, host, "ATTESTED")
        done = two.ana.run("delegate", "cy", "Fix it.", "--ttl", "5", cwd=two.work)
        assert done.returncode == 1 and "TRUST_TOO_LOW" in done.stderr and "--level TRUSTED" in done.stderr
        assert host.json("federation", "tasks") == []


@pytest.mark.parametrize(("content", "passed"), [(b"\x89PNG\0\1", ["attachment"]), (b"words\n", [])])
@pytest.mark.parametrize("attached", [True, False])
def test_the_report_names_a_file_that_no_gate_read(two, tmp_path, attached, content, passed):
    write(tmp_path if attached else two.work, {"file": content})
    sent = two.delegate("pass", *(["--attach", str(tmp_path / "file")] if attached else []))
    items = two.ana.json("report")["items"]
    assert [item["passed"] for item in items if item["id"] == sent["id"]] == [passed]


def test_an_agent_that_writes_is_told_that_its_edits_outlast_a_question():
    def briefing(write):
        worker = Worker(harness="claude", directory="shop", peers=["*"], write=write)
        job = Job(
            worker=worker, message={}, own_files=(), url="", key="", context_window=None, progress=print
        )
        return job.briefing()

    assert "as you left them" in briefing(True) and "as you left them" not in briefing(False)
