import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from support.delegation import node_config, pair, script_worker, start_node
from support.provider import Reply, StrictProvider

# Copies a file to standard error, and fails once the file has been deleted.
CHATTY = """
import json, pathlib, sys, time
file = pathlib.Path(json.loads(input())["payload"]["file"])
print(file.read_text(), file=sys.stderr, flush=True)
while file.exists():
    time.sleep(0.02)
sys.exit(1)
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    (folder / "project").mkdir()
    workers = {
        "script": script_worker(env={"GREETING": "hello"}),
        "brief": script_worker(timeout=3, max_output=5000),
        "single": script_worker(concurrency=1),
        "thrifty": script_worker(max_tokens=3000),
        "writer": script_worker(write=True, directory=str(folder / "project")),
        "private": script_worker(peers=["somebody-else"]),
        "beside": script_worker(command=[sys.executable, "handle.py"]),
        "chatty": script_worker(command=[sys.executable, "-c", CHATTY]),
        "model": {"harness": "model", "peers": ["alice"], "instructions": "Answer in haiku."},
        "missing": {"harness": "claude", "command": ["no-such-client"], "peers": ["*"]},
        "nosy": {"harness": "codex", "directory": str(folder), "peers": ["*"]},
    }
    with ExitStack() as cleanup:
        provider = cleanup.enter_context(StrictProvider())
        alice = start_node(cleanup, folder, "alice")
        config = node_config(provider, workers=workers)
        bob = start_node(cleanup, folder, "bob", config, {"DAEMON_ONLY": "canary"})
        pair(alice, bob)
        yield SimpleNamespace(alice=alice, bob=bob, provider=provider, project=folder / "project")


@pytest.fixture
def two(running):
    """Alice, who has no workers, and Bob, who has many. The provider's counts start at nought."""
    provider = running.provider
    provider.script = lambda request: Reply("Hello.", output_tokens=100)
    provider.input_tokens = provider.output_tokens = 0
    provider.requests.clear()
    for node in (running.alice, running.bob):
        node.call("federation.dismiss", messageIds=[m["messageId"] for m in node.call("federation.inbox")])
    return running
