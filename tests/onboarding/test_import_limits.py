"""Past a limit, an import is refused by that limit's name, and nothing is left out in silence."""

import json
import sqlite3
from contextlib import closing

import pytest

from waystation.errors import Refusal


def deployment(name):
    return {"model_name": name, "litellm_params": {"model": "openai/m", "api_base": "http://lab.test/v1"}}


@pytest.mark.parametrize(("count", "size"), [(101, 0), (2, 600_000)])
def test_too_many_or_too_large_included_files_are_refused(run, user, count, size):
    for number in range(count):
        (user / f"{number}.json").write_text(json.dumps({"model_list": [deployment(number)]}).ljust(size))
    names = [f"{number}.json" for number in range(count)]
    (user / "top.yaml").write_text(f"include: {names}")
    with pytest.raises(Refusal, match="over 100 files, or over 1 MB"):
        run("import", "top.yaml", "--yes")
    (user / "top.yaml").write_text(f"include: {names[1:]}")
    assert f"'{count - 1}': lab/m" in run("import", "top.yaml", "--dry-run")["settings"]


def test_a_large_file_with_comments_is_told_the_limit(run, user):
    (user / "file").write_text('{"env": {}} // A comment.'.ljust(200_001))
    with pytest.raises(Refusal, match="200 KB"):
        run("import", "file")


def test_a_value_in_a_database_has_the_limit_of_a_file(run, user):
    with closing(sqlite3.connect(user / "file")) as database, database:
        database.execute("CREATE TABLE app_config (key, value_json)")
        database.execute("INSERT INTO app_config VALUES ('default', ?)", ["{}".ljust(2 << 20)])
    with pytest.raises(Refusal, match="over 1 MB"):
        run("import", "file")


@pytest.mark.parametrize("url", ["https://mine.openai.azure.com", "http://lab.test:11434/api"])
def test_an_address_that_the_settings_complete_is_not_imported_twice(run, user, key, url):
    listed = [{"name": "lab", "api_base_url": url, "api_key": key, "models": ["m"]}]
    (user / "file").write_text(json.dumps({"Providers": listed}))
    assert run("import", "file", "--yes")["providers"]
    assert not run("import", "file", "--yes")["written"]
