"""`store backup`, `store restore` and `store passphrase`."""

import shutil
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import msgspec
import psycopg
import pytest
from support.ledger import PRICED, ask, operate, rows
from support.node import free_port, is_private
from support.waiting import wait_until

from waystation.config.settings import Settings, StoreSettings
from waystation.errors import Refusal
from waystation.store.backup.restore import restore
from waystation.store.backup.save import back_up
from waystation.store.store import Store

SECRET = "a team passphrase"
on_sqlite = pytest.mark.parametrize("url", [None])
on_postgres = pytest.mark.parametrize("url", ["postgres"], indirect=True)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "备份 1.backup"


async def note(store, count):
    for _ in range(count):
        store.audit.record("noted", "admin")
    await store.flush()


async def refusal_of(call):
    with pytest.raises(Refusal) as refused:
        await call
    return refused.value.code


def test_a_backup_taken_under_load_restores_on_another_home_and_on_the_other_database(
    url, postgres, new_node, provider, file, tmp_path
):
    def new(url):
        return new_node(provider.config(**PRICED) | {"store": {"url": url, "secret": SECRET}})

    def load(key):
        while not done.is_set():
            assert ask(node, key).status == 200

    node, done = new(url).start(), threading.Event()
    keys = [node.json("keys", "create", *given)["key"] for given in (["ana"], ["bo", "--max-usd", "99"])]
    node.call("memory.store", key="first", value="Releases go out on Fridays.")
    with ThreadPoolExecutor() as clients:
        try:
            running = [clients.submit(load, key) for key in keys * 2]
            before = wait_until(lambda: (count := node.call("usage.report")["requests"]) > 40 and count)
            assert node.json("store", "backup", file)["keyEncrypted"]
            after = node.call("usage.report")["requests"]
        finally:
            done.set()
    assert [client.result() for client in running] == [None] * 4
    assert [*tmp_path.iterdir()] == [file] and is_private(file)

    restored = [new(None), new(postgres.new_database())]
    for other in restored:
        assert other.json("store", "restore", file)["replaced"] is None
    usage = restored[0].json("usage", "--outcome", "ok")
    assert before <= usage["requests"] <= after and restored[1].json("usage", "--outcome", "ok") == usage
    for other in restored:
        sent = other.start().call("audit.events", type="model_request", limit=100_000)
        assert sum(event["details"]["outcome"] == "ok" for event in sent) == usage["requests"]
        assert [ask(other, key).status for key in (*keys, "wrong")] == [200, 200, 401]
        other.call("memory.store", key="second", value="Fridays are quiet.")
        assert len(other.call("memory.search", query="Fridays")["results"]) == 2
        assert other.call("audit.verify")["problems"] == []
        other.stop()

    node.json("store", "backup", file)
    restored[0].json("store", "restore", file)
    assert restored[0].json("usage", "--by", "key") == node.json("usage", "--by", "key")


def test_a_restore_after_a_crash_says_what_is_back_and_keeps_what_it_replaced(gateway, home, file):
    key = gateway.json("keys", "create", "ana")["key"]
    ask(gateway, key)
    assert "master key" in gateway.run("store", "backup", file).stdout
    ask(gateway, key)
    gateway.json("keys", "revoke", "ana")
    assert gateway.json("usage")["requests"] == 2
    assert gateway.json("store", "restore", file)["error"] == "STILL_RUNNING"
    gateway.kill()
    assert (home / "store.db-wal").stat().st_size

    assert "Revoked keys stay revoked" in gateway.run("store", "restore", file).stdout
    assert gateway.json("usage")["requests"] == 1 and ask(gateway.start(), key).status == 401
    [event] = gateway.json("audit", "--type", "store_restored")
    assert event["details"]["eventsLost"] >= 2 and "money spent" in event["details"]["note"]
    assert f"Event {event['id']} records a restore" in gateway.run("audit", "verify").stdout
    [replaced] = home.glob("replaced-*")
    assert gateway.json("usage", env={"WAYSTATION_HOME": str(replaced)})["requests"] == 2


under_an_open_store = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses to replace it")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses")
async def test_a_store_that_is_open_elsewhere_is_not_half_replaced(store, home, file):
    await back_up(store, file)
    assert await refusal_of(restore(file, home, store.settings.store, None)) == "RESTORE_FAILED"
    assert not list(home.glob("replaced-*"))


@under_an_open_store
async def test_no_withdrawn_secret_works_after_a_restore(store, open_store, home, file):
    (revoked, first), (rotated, second), (_, untouched) = [await store.keys.create(name) for name in "abc"]
    await back_up(store, file)
    await store.keys.revoke(revoked.id)
    _, renewed = await store.keys.rotate(rotated.id, None)
    await restore(file, home, store.settings.store, store.settings.store.secret)

    keys = (await open_store()).keys
    works = [bool(await keys.authenticate(secret)) for secret in (first, second, renewed, untouched)]
    assert works == [False, False, True, True]


async def test_an_older_copy_does_not_undo_a_rotation_in_a_newer_backup(store, file, tmp_path):
    copy = tmp_path / "copy"
    copy.mkdir()
    key, withdrawn = await store.keys.create("a")
    await back_up(store, file)
    await restore(file, copy, StoreSettings(), store.settings.store.secret)
    _, renewed = await store.keys.rotate(key.id, None)
    await back_up(store, file)
    await restore(file, copy, StoreSettings(), store.settings.store.secret)

    restored = await Store.open(copy, Settings())
    assert await restored.keys.authenticate(renewed) and not await restored.keys.authenticate(withdrawn)
    await restored.close()


def test_peers_keep_the_access_that_they_last_had(new_node, file):
    node = new_node({"federation": {"a2a": {"listen": f"127.0.0.1:{free_port()}"}}}).start()
    names = ["kept", "revoked", "evicted", "lowered", "left"]
    invites = [node.json("federation", "a2a", "invite", name) for name in names]
    node.json("store", "backup", file)
    node.json("federation", "a2a", "revoke", "revoked")
    node.json("federation", "evict", "evicted")
    node.json("federation", "trust", "lowered", "--level", "VERIFIED", "--reason", "a test")
    node.json("federation", "leave", "left")
    node.stop()
    node.json("store", "restore", file)

    assert node.start().json("federation", "trust", "lowered")["trustLevel"] == "VERIFIED"
    headers = [{"Authorization": f"Bearer {one['token']}", "A2A-Version": "1.0"} for one in invites]
    answers = [httpx.get(f"{invites[0]['url']}/tasks", headers=one, trust_env=False) for one in headers]
    assert [answer.status_code for answer in answers] == [200, 401, 401, 200, 401]


@under_an_open_store
async def test_a_restore_accounts_for_its_own_gap_and_no_other(store, open_store, home, file):
    await note(store, 4)
    await store.db.run(lambda tx: tx.execute("DELETE FROM audit WHERE id = 2"))
    await back_up(store, file)
    await note(store, 5)
    done = await restore(file, home, store.settings.store, store.settings.store.secret)
    await refusal_of(store.follow())

    restored = await open_store()
    await note(restored, 3)
    await restored.db.run(lambda tx: tx.execute("UPDATE audit SET node = 'x' WHERE id = 13"))
    found = await operate(restored, "audit.verify")
    assert found["restores"] == [done.event] == [11]
    assert found["problems"] == ["Event 2 is missing.", "Event 13 was altered."]
    await restored.db.run(lambda tx: tx.execute("DELETE FROM audit WHERE id = 4"))
    assert "Events 4 to 10 are missing." in (await operate(restored, "audit.verify"))["problems"]


@on_postgres
async def test_replicas_stop_at_a_restore_and_their_old_heads_raise_no_alarm(
    store, open_store, file, tmp_path
):
    await note(store, 2)
    await back_up(store, file)
    await note(store, 20)
    done = await restore(file, tmp_path, store.settings.store, SECRET)
    assert await refusal_of(store.follow()) == await refusal_of(store.keys.create("a")) == "STORE_REPLACED"

    restarted = await open_store()
    for count in (0, 30):
        await note(restarted, count)
        assert (await operate(restarted, "audit.verify"))["problems"] == []
    await restore(done.replaced, tmp_path, store.settings.store, SECRET)
    assert await rows(await open_store(), "SELECT COUNT(*) FROM audit WHERE type = 'noted'") == [(22,)]


async def test_undoing_a_restore_by_hand_is_found(home, file):
    store = await Store.open(home, Settings())
    await back_up(store, file)
    await note(store, 5)
    await store.close()
    done = await restore(file, home, StoreSettings(), None)
    shutil.copy(done.replaced / "store.db", home)
    store = await Store.open(home, Settings())
    assert "before its last restore" in (await operate(store, "audit.verify"))["problem"]
    await store.close()


@on_sqlite
async def test_a_bad_file_is_refused_and_changes_nothing(store, home, file, tmp_path):
    await note(store, 200)
    await back_up(store, file)
    whole = file.read_bytes()
    for bad in (b"", b"text\n", whole[:100], whole[:-4096], whole[:8192] + b"\xff" * (len(whole) - 8192)):
        file.write_bytes(bad)
        assert await refusal_of(restore(file, home, StoreSettings(), None)) == "BACKUP_INVALID"
    for other in (tmp_path, tmp_path / "absent", home / "store.db"):
        assert await refusal_of(restore(other, home, StoreSettings(), None)) == "BACKUP_INVALID"
    file.write_bytes(whole)
    with closing(sqlite3.connect(file, isolation_level=None)) as newer:
        newer.execute("INSERT INTO waystation_migrations VALUES (99)")
    assert await refusal_of(restore(file, home, StoreSettings(), None)) == "STORE_TOO_NEW"

    for precious in (home / "store.db", home / "store.key", tmp_path):
        assert await refusal_of(back_up(store, precious)) == "FILE_EXISTS"
    assert await refusal_of(back_up(store, tmp_path / "absent" / "file")) == "BACKUP_FAILED"
    await store.follow()
    assert (await operate(store, "audit.verify"))["ok"] and not [*home.glob("replaced-*"), *home.glob(".*")]


@on_postgres
async def test_a_new_team_store_needs_a_secret_and_shows_no_key(url, open_store):
    assert await refusal_of(open_store(secret=None)) == "STORE_SECRET_REQUIRED"
    await open_store()
    with psycopg.connect(url) as reader:
        [(key,)] = reader.execute("SELECT value FROM facts WHERE name = 'master_key'")
    assert key.startswith("scrypt:")


@under_an_open_store
async def test_the_passphrase_can_be_changed(url, open_store, new_node, file):
    store = await open_store(secret="旧的 passphrase")
    id = await store.vault.put("cookie", "kept")
    await back_up(store, file)
    node = new_node({"store": msgspec.to_builtins(store.settings.store)})
    assert node.json("store", "passphrase") == {"changed": False}

    node.configure({"store": {"url": url, "secret": "the new one"}})
    assert "waystation store passphrase" in node.json("usage")["message"]
    assert node.json("store", "passphrase", input="a guess\n")["error"] == "STORE_LOCKED"
    assert node.json("store", "passphrase", input="旧的 passphrase\r\n") == {"changed": True}
    assert await (await open_store(secret="the new one")).vault.get(id) == "kept"
    assert await refusal_of(open_store(secret="旧的 passphrase")) == "STORE_LOCKED"

    assert node.json("store", "restore", file)["error"] == "STORE_LOCKED"
    assert node.json("store", "restore", file, "--ask-passphrase", input="旧的 passphrase")["event"]
    assert await (await open_store(secret="the new one")).vault.get(id) == "kept"
