import pytest
from support.clients import Claude, Codex
from support.provider import MODEL


@pytest.fixture(autouse=True)
def _isolated(loopback_only):
    pass


@pytest.fixture(params=[Claude, Codex], ids=["claude", "codex"])
def client(request, tmp_path):
    return request.param(tmp_path)


@pytest.fixture
def node(new_node, provider):
    """An installation whose daemon the launcher has to start."""
    return new_node(provider.config(models={MODEL: {"context_window": 100_000, "max_output": 8000}}))
