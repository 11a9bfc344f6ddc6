"""The examples on the reference pages use only keys that exist, and the tables name what the code has."""

import re
from pathlib import Path

import msgspec
import pytest

from waystation import api
from waystation.catalog.lookup import vendors
from waystation.config.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def examples(page):
    found = re.findall(r"(?s)```yaml\n(.*?)```", (DOCS / page).read_text("utf-8"))
    assert found
    return found


@pytest.mark.parametrize("page", ["audit", "delegation", "federation", "prices", "routing", "spend"])
def test_examples_are_valid_settings(page):
    for example in examples(f"{page}.md"):
        filled = re.sub(r"\$\{\w+\}", "https://example.invalid", example)
        assert msgspec.yaml.decode(filled, type=Settings) != Settings()


def test_the_example_policy_does_what_it_says(tmp_path):
    file = tmp_path / "policy.yaml"
    file.write_text(examples("security.md")[-1], "utf-8")
    redacted = api.redact("EMP-123456 asked support@example.com", api.load_policy(file))
    assert redacted == "[REDACTED:staff_id] asked support@example.com"


def test_the_table_of_providers_is_the_catalog():
    rows = (DOCS / "providers.md").read_text("utf-8").split("\n\n")[2]
    assert [name for cell in re.findall(r"(?m)^\| (`.*?) \|", rows) for name in re.findall(r"\w+", cell)] == [
        *vendors()
    ]
    for vendor in vendors().values():
        assert all(f"`{name}`" in rows for name in vendor.endpoints if name and len(vendor.endpoints) > 1)
        assert not vendor.default_model or f"`{vendor.default_model}`" in rows
