import os
import re
import subprocess
from pathlib import Path

from support.node import WAYSTATION

from waystation.control import read_record
from waystation.demo.scenes import SCENES


def test_the_demo_plays_every_scene_with_no_key_and_leaves_nothing(new_node, tmp_path):
    node = new_node()
    done = node.run("demo", env={"TMPDIR": str(tmp_path)})

    assert done.returncode == 0, done.stderr
    assert "SCRIPTED" in done.stdout.splitlines()[0]
    assert len(re.findall(r"^\d+\. ", done.stdout, re.MULTILINE)) == len(SCENES)
    assert done.stdout.count("The notes say: ship on Friday") == 3
    assert list(tmp_path.iterdir()) == []
    assert [file.name for file in node.home.iterdir()] == ["config.yaml"]


def test_keep_leaves_the_daemon_up_until_the_demo_is_ended(tmp_path):
    command, env = [*WAYSTATION, "demo", "--keep"], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as demo:
        try:
            advice = next(line for line in demo.stderr if "WAYSTATION_HOME=" in line)
            daemon = read_record(Path(re.search(r"WAYSTATION_HOME=(\S+)", advice)[1]) / "daemon.json")
            assert daemon.call("router.status")["pid"] == daemon.pid
        finally:
            demo.terminate()

    assert read_record(daemon.record) is None
    assert list(tmp_path.iterdir()) == []
