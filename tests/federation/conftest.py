import pytest
from support.federation import Member, pair
from support.rogue import Rogue


@pytest.fixture
async def member(tmp_path_factory):
    """`await member(name, **federation_settings)` starts a node that listens on loopback."""
    made = []

    async def make(name, listens=True, **settings):
        new = await Member(tmp_path_factory.mktemp(name), name, settings).start()
        made.append(new)
        new.id = (await new.call("init", name=name, endpoints=[new.endpoint] if listens else []))["nodeId"]
        return new

    yield make
    for each in made:
        await each.stop()


@pytest.fixture
async def ada(member):
    return await member("ada")


@pytest.fixture
async def bo(member, ada):
    """Paired with `ada`, each ATTESTED to the other. It only dials."""
    bo = await member("bo", listens=False)
    await pair(ada, bo)
    return bo


@pytest.fixture
async def new_rogue(ada):
    made = []

    def make(*arguments):
        made.append(Rogue(ada, *arguments))
        return made[-1]

    # It answers no heartbeats, so `ada` is patient with it.
    ada.configure(heartbeat=60)
    yield make
    for rogue in made:
        await rogue.close()


@pytest.fixture
async def rogue(new_rogue):
    """ATTESTED at `ada`."""
    return await new_rogue().join()
