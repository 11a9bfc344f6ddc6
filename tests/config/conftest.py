import textwrap

import pytest

from waystation.config.load import load


@pytest.fixture
def configured(home):
    """`configured(text, **environ)` saves config.yaml and loads it."""

    def save_and_load(text, **environ):
        data = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        (home / "config.yaml").write_bytes(data)
        return load(None, {"WAYSTATION_LOCAL_SERVERS": "", **environ})

    return save_and_load
