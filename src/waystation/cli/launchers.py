"""`claude`, `codex`, `opencode` and `env`."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import click

from waystation import control
from waystation.cli.output import json_option, print_json, say
from waystation.client_setup import gateway_variables, proxy_exemption
from waystation.errors import Refusal
from waystation.launch import claude as claude_code
from waystation.launch import codex as codex_cli
from waystation.launch import opencode as opencode_cli
from waystation.launch.command import Launch, become, find_program
from waystation.launch.gateway import Entrance, FirstTarget, enter, require_no_limit
from waystation.launch.shells import SHELLS, usual_shell

Prepare = Callable[[Entrance, Sequence[str], Mapping[str, str]], Launch]


class Launcher(click.Command):
    """Every argument is the client's, `--` included, and `--help` too if the client can start."""

    def __init__(self, program: str, title: str, prepare: Prepare) -> None:
        summary = f"Run {title} through the gateway, starting the daemon if needed. ARGS pass through."
        super().__init__(program, help=summary, options_metavar="[ARGS]...", add_help_option=False)
        self.program, self.prepare = program, prepare

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.args = args
        return args

    def invoke(self, ctx: click.Context) -> None:
        try:
            self._launch(ctx.args)
        except Refusal as refusal:
            if ctx.args not in (["--help"], ["-h"]):
                raise
            say(ctx.get_help())
            _tell(refusal.message)

    def _launch(self, arguments: list[str]) -> None:
        program = find_program(self.program)
        was_running = control.running()
        entrance = enter()
        try:
            launch = self.prepare(entrance, arguments, os.environ)
        except Refusal as refusal:
            # The next try will come with a key, which only a new daemon can read.
            if refusal.code == "NO_PROVIDER" and not was_running and (started := control.running()):
                started.stop()
            from waystation.cli.onboarding.add import offer_instead  # slow to import

            if arguments in (["--help"], ["-h"]) or not offer_instead(refusal):
                raise
            entrance = enter()
            launch = self.prepare(entrance, arguments, os.environ)
        _tell(_summary(launch.destination, entrance.gateway.url), *entrance.notes, *launch.notes)
        become(program, launch)


claude = Launcher("claude", "Claude Code", claude_code.prepare)
codex = Launcher("codex", "Codex", codex_cli.prepare)
opencode = Launcher("opencode", "OpenCode", opencode_cli.prepare)


ignore_profiles_option = click.option(
    "--ignore-profiles", is_flag=True, help="Continue even though this bypasses profiles' provider limits."
)


@click.command()
@click.option("--shell", type=click.Choice(list(SHELLS)), help="Whose syntax to use. Default: from $SHELL.")
@ignore_profiles_option
@json_option
def env(shell: str | None, ignore_profiles: bool, as_json: bool) -> None:
    """Print the variables that point any other client at the gateway, starting the daemon if needed.

    \b
    POSIX:       eval "$(waystation env)"
    fish:        waystation env --shell fish | source
    PowerShell:  waystation env --shell powershell | Invoke-Expression
    """
    entrance = enter()._replace(headers={})  # as the client will come: from no directory
    if not ignore_profiles and not control.team_gateway():
        require_no_limit(control.ensure_daemon(), Path.cwd())
    try:
        _tell(_summary(entrance.destination("default"), entrance.gateway.url), *entrance.notes)
    except Refusal as refusal:
        if refusal.code not in ("NO_PROVIDER", "UNKNOWN_MODEL"):
            raise
        _tell(refusal.message, *entrance.notes)
    variables = gateway_variables(*entrance.gateway) | proxy_exemption(os.environ)
    if as_json:
        print_json(variables)
        return
    assignment = SHELLS[shell or usual_shell(os.environ, windows=os.name == "nt")]
    for name, value in variables.items():
        say(assignment(name, value))


def _summary(destination: FirstTarget, url: str) -> str:
    assumed = "" if destination.context_window else " assumed; set its context_window"
    return f"{destination.name} ({destination.window:,}-token window{assumed}) through {url}"


def _tell(*lines: str) -> None:
    for line in lines:
        say(f"waystation: {line}", err=True)
