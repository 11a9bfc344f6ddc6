import pytest
from support.ledger import PRICED


@pytest.fixture
def node(new_node, provider):
    return new_node(provider.config(**PRICED))
