import pytest
from support.node import Node
from support.provider import MODEL, StrictProvider
from support.rig import Rig, rig_config


@pytest.fixture(scope="session")
def shared_rig(tmp_path_factory):
    with StrictProvider() as provider:
        node = Node(tmp_path_factory.mktemp("rig"), rig_config(provider)).start()
        yield Rig(node, provider)
        node.close()


@pytest.fixture
def rig(shared_rig):
    shared_rig.reset()
    return shared_rig


@pytest.fixture
def pair(new_node, new_provider):
    """`pair(settings, **first)` starts a daemon whose route is one provider and then another."""

    def start(settings=None, **first_settings):
        first, second = new_provider(), new_provider()
        config = {
            "providers": {"first": first.settings(**first_settings), "second": second.settings()},
            "model_mapping": {"default": [f"first/{MODEL}", f"second/{MODEL}"], "alone": f"first/{MODEL}"},
            "retry": {"first_delay": 0.01},
        }
        return Rig(new_node(config | (settings or {})).start(), first), second

    return start
