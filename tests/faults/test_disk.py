"""A disk that really is full, and a store that is locked or damaged at a bad moment."""

import ctypes
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from support.clients import require
from support.ledger import ask
from support.waiting import wait_until

_CLONE_NEWNS = 0x20000


@pytest.fixture
def home(home):
    """On a disk of 4 MB that only this thread and its children see."""
    require(sys.platform == "linux", "a private disk needs Linux")
    require(ctypes.CDLL(None).unshare(_CLONE_NEWNS) == 0, "run `unshare -r scripts/test tests/faults`")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", home], check=True)
    yield home
    subprocess.run(["umount", "--lazy", home], check=True)


def fill(folder):
    with suppress(OSError):
        (folder / "ballast").write_bytes(bytes(4 << 20))
    assert os.statvfs(folder).f_bavail == 0
    return folder / "ballast"


def test_a_full_disk_stops_only_what_needs_it_and_loses_nothing(node, provider, home):
    node.start()
    free, capped = (node.call("keys.create", name=n, maxUsd=cap)["key"] for n, cap in [("a", None), ("b", 9)])
    ballast = fill(home)
    refused = wait_until(lambda: (answer := ask(node, capped)).status != 200 and answer)
    assert refused.status == 503 and "Free some disk space" in refused.text
    assert {ask(node, free).status for _ in range(30)} == {200}
    assert node.json("keys", "create", "c")["error"] == "STORE_UNAVAILABLE"
    assert node.run("status").returncode == 0

    ballast.unlink()
    wait_until(lambda: node.request("/ready").status == 200)
    assert ask(node, capped).status == 200
    assert node.call("usage.report", outcome="ok")["requests"] == len(provider.requests)
    assert node.call("audit.verify")["ok"] and "Traceback" not in node.output


@pytest.mark.parametrize("used_before", [False, True])
def test_a_start_on_a_full_disk_says_so_and_works_once_there_is_room(node, home, used_before):
    if used_before:
        assert ask(node.start()).status == 200
        node.stop()
    ballast = fill(home)
    done = node.run("serve")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "space" in done.stderr
    ballast.unlink()
    assert ask(node.start()).status == 200
    assert node.call("usage.report")["requests"] == 1 + used_before


def test_a_stop_on_a_full_disk_says_what_could_not_be_kept(node, home):
    node.start()
    ballast = fill(home)
    assert ask(node).status == 200
    node.stop()
    assert node.process.returncode == 0 and "The disk had no room for 1 of them" in node.output
    ballast.unlink()
    assert node.start().call("audit.verify")["ok"]


def test_a_start_while_the_store_is_locked_loses_nothing(node, home):
    assert ask(node.start()).status == 200
    node.kill()
    with closing(sqlite3.connect(home / "store.db")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        assert ask(node.start()).status == 200
    wait_until(lambda: node.call("usage.report")["requests"] == 2)


def test_damage_under_a_running_daemon_is_named_and_requests_go_on(node, home):
    assert ask(node.start()).status == 200
    node.stop()
    node.start()
    with closing(sqlite3.connect(home / "store.db")) as other_program:
        other_program.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    sound = (home / "store.db").read_bytes()
    with (home / "store.db").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * (len(sound) - 4096))
    assert ask(node).status == 200
    assert node.json("usage")["error"] == "STORE_CORRUPT"
    assert ask(node).status == 200 and node.request("/ready").status == 503
    node.stop()
    assert "Traceback" not in node.output

    (home / "store.db").write_bytes(sound)
    assert node.start().call("usage.report")["requests"] == 3


def test_small_files_that_a_power_cut_left_damaged_stop_nothing(node, home):
    assert ask(node.start()).status == 200
    node.call("usage.report")
    node.kill()
    (home / "daemon.json").write_bytes(b"[\xff")
    (home / "audit.head").write_bytes(b"")
    assert node.json("usage")["requests"] == 1
    assert ask(node.start()).status == 200
