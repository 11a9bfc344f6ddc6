import os
import re
from contextlib import ExitStack
from itertools import count

import hypothesis
import pytest
from support.clients import private_network
from support.node import Node
from support.provider import StrictProvider

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.function_scoped_fixture],
)
hypothesis.settings.load_profile("quick")

# No test may spend a developer's real key, or follow their proxy or gateway.
_STRAY = re.compile(
    r"(_KEY|_TOKEN|_SECRET|_BASE_URL|_ENDPOINT|_HOST|_PROXY)$|^(ANTHROPIC|CLAUDE|CODEX|OPENAI|OPENCODE)"
    r"|^WAYSTATION_(?!TEST_)",
    re.IGNORECASE,
)
for _name in filter(_STRAY.search, list(os.environ)):
    del os.environ[_name]
# Nor may it look for the model servers on their usual ports.
os.environ["WAYSTATION_LOCAL_SERVERS"] = ""


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """This test's own WAYSTATION_HOME."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WAYSTATION_HOME", str(folder))
    return folder


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_provider(cleanup):
    """`new_provider(script)` starts one more strict provider."""
    return lambda *script: cleanup.enter_context(StrictProvider(*script))


@pytest.fixture
def provider(new_provider):
    return new_provider()


@pytest.fixture
def new_node(home, tmp_path_factory, cleanup):
    """`new_node(config, env)` makes an installation, not yet started. The first lives in `home`."""
    made = count()

    def make(config=None, env=None):
        node = Node(tmp_path_factory.mktemp("home") if next(made) else home, config, env)
        cleanup.callback(node.close)
        return node

    return make


@pytest.fixture
def gateway(new_node, provider):
    """A running daemon that sends every model to `provider`."""
    return new_node(provider.config()).start()


@pytest.fixture
def loopback_only():
    """For a test that runs a real client. It must come before any fixture that listens on a port."""
    with private_network():
        yield


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as an archive does, and all of pytest's workers must give a test one name."""
    return argname if isinstance(val, bytes) else None
