"""A reload is all or nothing, and no part of a file loosens anything."""

import asyncio
import json
import sys

import pytest
import yaml
from support.provider import MODEL
from support.rig import Rig
from support.waiting import eventually, wait_until

from waystation.config import watch
from waystation.config.document import Document
from waystation.config.load import configured_by, may_lose
from waystation.home import write_private

STRICT = """\
providers:
  hosted:
    base_url: http://hosted.invalid/v1
  lab:
    base_url: http://lab.invalid/v1
model_mapping:
  default: hosted/big
  claude: lab/small-12
rules:
  - use: lab/a
    when:
      tools: true
  - use: lab/b
profiles:
  private:
    directories:
      - /srv/one
      - /srv/two
    providers:
      - lab
compliance:
  - soc2
  - hipaa
logging:
  level: info
"""
LOOSE = STRICT.partition("profiles:")[0]


class Watched:
    def __init__(self, path, text=STRICT):
        self.path, self.errors = path, []
        path.write_text(text)
        self.config = configured_by(Document(path, "BAD"), {})
        self.watcher = watch.Watcher(
            path, "BAD", self.config.document, self.apply, self.errors.append, may_lose
        )

    async def apply(self, document):
        self.config = configured_by(document, {"WAYSTATION_LOCAL_SERVERS": ""})

    async def settings(self, text=None):
        """Those in force once this text has been saved in place."""
        if text is not None:
            self.path.write_bytes(text if isinstance(text, bytes) else text.encode())
        for _ in range(3):
            await self.watcher.poll()
        return self.config.settings


@pytest.fixture
def watched(home):
    return Watched(home / "config.yaml")


def limits(settings):
    return settings.providers, settings.model_mapping, settings.rules, settings.profiles, settings.compliance


@pytest.mark.parametrize("last", ["logging", "compliance", "profiles", "rules", "model_mapping"])
async def test_no_beginning_of_the_file_loosens_anything(home, last):
    sections = yaml.safe_load(STRICT)
    whole = yaml.safe_dump(dict(list(sections.items())[: list(sections).index(last) + 1]), sort_keys=False)
    watched = Watched(home / "config.yaml", whole)
    before = limits(watched.config.settings)
    for length in range(len(whole)):
        assert limits(await watched.settings(whole[:length])) == before, whole[:length]


async def test_nor_does_the_beginning_of_a_new_version(watched):
    new = LOOSE.replace("  lab:", "  more: {base_url: 'http://more.invalid/v1'}\n  lab:")
    assert "more" not in (await watched.settings(new)).providers
    assert (await watched.settings("logging: {level: info}\n" + LOOSE)).profiles
    assert "more" in (await watched.settings(new + STRICT.removeprefix(LOOSE))).providers
    assert watched.watcher.problem is None


async def test_a_missing_or_emptied_file_changes_nothing(watched, monkeypatch):
    monkeypatch.setattr(watch, "GROWING_SECONDS", 0)
    write_private(watched.path, b"\n")
    assert (await watched.settings()).compliance
    watched.path.unlink()
    assert (await watched.settings()).compliance
    assert len(watched.errors) == 2, "each is reported once"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a writer")
async def test_a_file_is_not_read_while_it_is_open_for_writing(watched):
    with watched.path.open("a") as file:
        file.write("cache: {ttl: 5}\n")
        file.flush()
        assert (await watched.settings()).cache.ttl is None
    assert (await watched.settings()).cache.ttl == 5


@pytest.mark.parametrize(
    "text",
    [
        LOOSE + "...\n",
        (LOOSE + "...\n").replace("\n", "\r\n").encode("utf-16"),
        json.dumps(yaml.safe_load(LOOSE)),
        LOOSE + "compliance: hipaa\nlogging:\n  level: debug",
    ],
)
async def test_a_removal_that_is_plainly_meant_is_taken(watched, text):
    assert not (await watched.settings(text)).profiles


@pytest.mark.parametrize(
    "text",
    [
        LOOSE,
        LOOSE.rstrip(),
        LOOSE + "  ",
        LOOSE.replace("\n", "\r\n").encode("utf-16"),
        "".join(f"# {line}" for line in STRICT.splitlines(keepends=True)),
    ],
    ids=["plain", "no last line break", "an editor's indent", "Notepad", "commented out"],
)
async def test_deleting_the_last_lines_in_place_takes_effect_after_a_moment(watched, monkeypatch, text):
    assert (await watched.settings(text)).profiles
    monkeypatch.setattr(watch, "GROWING_SECONDS", 0)
    assert not (await watched.settings()).profiles
    assert not watched.errors


@pytest.mark.parametrize("cut", ["", "      - /srv/tw", "  - use: lab"])
async def test_a_file_that_breaks_off_is_never_taken(watched, monkeypatch, cut):
    monkeypatch.setattr(watch, "GROWING_SECONDS", 0)
    assert (await watched.settings(STRICT[: STRICT.index(cut) + len(cut)])).compliance
    assert "cut short" in watched.watcher.problem


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a writer")
async def test_nor_is_one_whose_writer_pauses_however_long(watched, monkeypatch):
    monkeypatch.setattr(watch, "GROWING_SECONDS", 0)
    monkeypatch.setattr("waystation.config.document.WRITER_SECONDS", 0)
    with watched.path.open("w") as file:
        file.write(LOOSE)
        file.flush()
        assert (await watched.settings()).profiles
    assert not (await watched.settings()).profiles


async def test_a_removal_is_taken_if_it_is_renamed_into_place(watched, monkeypatch):
    write_private(watched.path, LOOSE.encode())
    assert (await watched.settings()).profiles
    monkeypatch.setattr(watch, "GROWING_SECONDS", 0)
    assert not (await watched.settings()).profiles


async def test_a_bad_edit_is_reported_and_the_next_good_one_is_taken(watched):
    await watched.settings(STRICT + "  backups: many\n")
    assert "line 26" in watched.errors[0].message
    assert (await watched.settings(STRICT + "  backups: 7")).logging.backups == 7


async def test_an_unexpected_exception_is_logged_and_watching_goes_on(watched, caplog):
    async def apply(document):
        applied.append(1 / document.value["cache"]["ttl"])

    applied = []
    task = asyncio.create_task(
        watch.Watcher(watched.path, "BAD", watched.config.document, apply, print).run()
    )
    watched.path.write_text(STRICT + "cache: {ttl: 0}\n")
    await eventually(lambda: "ZeroDivisionError" in caplog.text)
    watched.path.write_text(STRICT + "cache: {ttl: 2}\n")
    await eventually(lambda: applied == [0.5])
    task.cancel()


@pytest.mark.parametrize("unusable", ["logging", "gates"])
def test_a_reload_that_one_part_refuses_changes_no_part(gateway, provider, new_provider, unusable):
    other = new_provider()
    bad = {"logging": {"file": "config.yaml/log"}, "gates": {"policy": "missing.yaml"}}
    gateway.configure(other.config() | {"logging": {"level": "error"}, unusable: bad[unusable]})
    wait_until(lambda: "last good" in gateway.output)
    Rig(gateway, provider).messages()
    assert provider.requests and not other.requests
    wait_until(lambda: f"scripted/{MODEL} ok" in gateway.output)


async def test_a_change_is_taken_once_files_can_be_opened_again(watched):
    resource = pytest.importorskip("resource")
    watched.path.write_text(STRICT.replace("hosted/big", "hosted/bigger"))
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, usual[1]))
    try:
        assert "bigger" not in str(await watched.settings())
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, usual)
    assert "bigger" in str(await watched.settings()) and not watched.errors
