import json
import shlex
import sys

import pytest

# It stands where the client would, and reports what it was started with.
REPORTER = """
import json, os, sys
print(json.dumps({"arguments": sys.argv[1:], "environ": dict(os.environ)}))
sys.exit(7)
"""


@pytest.fixture
def launch(tmp_path):
    """`launch(node, "claude", ...)` gives the client's arguments and environment, and what was said."""
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("claude", "codex", "opencode"):
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-c", REPORTER])} "$@"\n')
        (programs / name).chmod(0o755)

    def run(node, *arguments, env=None, cwd=tmp_path):
        env = {"PATH": str(programs), "HOME": str(tmp_path / "user"), **(env or {})}
        done = node.run(*arguments, env=env, cwd=cwd)
        assert "Traceback" not in done.stderr, done.stderr
        return {"status": done.returncode, "said": done.stderr, **json.loads(done.stdout or "{}")}

    return run
