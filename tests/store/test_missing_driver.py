import sys

import pytest

from waystation.errors import Refusal
from waystation.store.store import postgres


def test_a_missing_driver_is_refused_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "waystation.store.db.postgres", None)
    with pytest.raises(Refusal) as caught:
        postgres("postgresql://db.invalid/team")
    assert caught.value.code == "EXTRA_MISSING"
    assert 'pipx install --force ".[postgres]"' in caught.value.message
