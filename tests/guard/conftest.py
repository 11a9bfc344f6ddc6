import pytest
from support.secrets import Maker

from waystation.config.load import load
from waystation.guard.guard import Guard
from waystation.store.store import Store


@pytest.fixture
def make(request):
    return Maker(request.node.name)


@pytest.fixture
async def open_guard(home):
    """`await open_guard(settings, policy)` gives a guard on a real store. A second call is a restart."""
    opened = []

    async def close():
        while opened:
            await opened.pop().close()

    async def open_(settings="", policy=None):
        await close()
        if policy is not None:
            (home / "policy.yaml").write_text(policy, encoding="utf-8")
            settings += "\ngates: {policy: policy.yaml}"
        (home / "config.yaml").write_text(settings)
        config = load(None, {})
        opened.append(await Store.open(home, config.settings))
        opened.append(await Guard.open(opened[0], config))
        open_.store = opened[0]
        return opened[1]

    yield open_
    await close()


@pytest.fixture
async def guard(open_guard):
    return await open_guard()
