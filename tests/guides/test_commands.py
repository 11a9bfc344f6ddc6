"""Each guide is followed from top to bottom, with the real command and the real clients.

With WAYSTATION_TEST_REWRITE=1, output that has changed is written into the page instead of failing the test.
"""

import os
import re
from pathlib import Path

import pytest
from support.clients import private_network
from support.guide_scenes import SCENES
from support.guide_world import World
from support.transcripts import agrees, as_shown, paired_ids, steps_in, with_ids

ROOT = Path(__file__).parents[2]
REWRITE = bool(os.environ.get("WAYSTATION_TEST_REWRITE"))

# The only commands that are not run, and why.
NOT_RUN = {
    r"pipx (install|uninstall) ": "needs a package index",
    r"sudo (useradd|python3 -m venv|/opt/waystation/bin/pip|-u waystation) ": "would change the test machine",
    r"py |\$env:|.* \| Invoke-Expression": "needs Windows",
    r".* \| source": "needs the fish shell",
    r"sudo systemctl ": "needs systemd; the scene starts the unit's command",
    r".* ollama serve": "no small model has room for Claude Code; the scene has a scripted Ollama",
}
# A client that would wait for its user gets one prompt instead.
ONE_PROMPT = {"claude": "-p Hi", "codex": "exec Hi", "opencode": "run Hi"}
INTERACTIVE = re.compile(r"waystation (claude|codex|opencode)( --model \S+)?(?= *(#|$))")
# What a command prints when it rightly exits with an error.
FAILURE = re.compile(r"(?m)^([A-Z_]{4,}: |API Error|problem |\d+ finding)")


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


def follow(page, world):
    """Run the page's commands. Gives the page as it should read, and the outputs that differ."""
    real, renamed, edits, stale = {}, {}, [], []
    for step in steps_in(page):
        machine = world[step.machine or "ana"]
        for settings in step.settings:
            machine.configure(settings)
        for start, prepare in world.before.items():
            if step.command.startswith(start):
                prepare()
        if not is_run(step.command):
            assert not step.shown, f"the output of `{step.command}` cannot be checked"
            world.stand_ins.get(step.command, lambda: None)()
            continue
        typed = INTERACTIVE.sub(lambda launch: f"{launch[0]} {ONE_PROMPT[launch[1]]}", step.command)
        status, printed = machine.type(with_ids(typed, real), step.shown or "")
        assert status == 0 or (step.shown is not None and FAILURE.search(printed)), f"$ {typed}\n{printed}"
        if step.shown is None:
            continue
        real = paired_ids(step.shown, printed) | real
        shown = with_ids(step.shown, renamed)
        if not agrees(shown, printed):
            stale.append(f"$ {step.command}\n--- the page shows\n{shown}--- it printed\n{printed}")
            known = {new: renamed.get(old, old) for old, new in real.items() if old not in step.shown}
            shown = as_shown(with_ids(printed, known))
            renamed = paired_ids(step.shown, shown) | renamed
        edits.append((step.span, f"{with_ids(step.command, renamed)}\n{shown}"))
    for (start, end), text in reversed(edits):
        page = page[:start] + text + page[end:]
    return page, stale


@pytest.fixture
def world(tmp_path, cleanup):
    cleanup.enter_context(private_network())
    return World(tmp_path, cleanup)


@pytest.mark.parametrize("name", SCENES)
def test_a_guide_works_as_written(name, world):
    SCENES[name](world)
    current, stale = follow((ROOT / name).read_text("utf-8"), world)
    if REWRITE:
        (ROOT / name).write_text(current, "utf-8")
    else:
        assert not stale, "\n".join(stale)


def test_stale_output_and_a_failing_command_are_noticed(world):
    current, stale = follow("```console\n$ waystation stop\nGoodbye.\n```\n", world)
    assert len(stale) == 1 and follow(current, world) == (current, [])
    with pytest.raises(AssertionError, match="No such option"):
        follow("```sh\nwaystation stop --gently\n```\n", world)


def test_each_excuse_is_still_needed():
    commands = [step.command for name in SCENES for step in steps_in((ROOT / name).read_text("utf-8"))]
    assert [pattern for pattern in NOT_RUN if not any(re.match(pattern, one) for one in commands)] == []


def test_every_guide_in_the_readme_is_followed():
    table = (ROOT / "README.md").read_text("utf-8").partition("## Guides")[2].partition("## Reference")[0]
    chinese = {page.relative_to(ROOT).as_posix() for page in (ROOT / "docs/zh-CN").iterdir()}
    assert {*re.findall(r"\((docs/.*?)\)", table), *chinese, "README.md", "README.zh-CN.md"} == set(SCENES)
