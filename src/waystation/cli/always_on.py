"""`service` and `setup`."""

import os
from pathlib import Path

import click

from waystation.always_on import service as login_service
from waystation.always_on import setup as client_settings
from waystation.cli.launchers import ignore_profiles_option
from waystation.cli.output import json_option, print_json, report, say
from waystation.doctor.clients import check_project
from waystation.launch.settings_file import SettingsFile


@click.group()
def service() -> None:
    """Keep the daemon running from login, through systemd, launchd or the Task Scheduler."""


@service.command()
@json_option
def install(as_json: bool) -> None:
    """Install and start the service, with the keys that this terminal has. Run it again to change them."""
    installed = login_service.install()
    report(
        installed,
        as_json,
        f"Installed {installed['file']}. The daemon is running at {installed['url']}.",
        f"Its keys are in {login_service.variables_file()}, which only you can read.",
    )


@service.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Stop and remove the service, and delete the keys that were saved for it."""
    removed = login_service.uninstall()
    line = "Removed the service and its saved keys." if removed else "No service is installed."
    report({"removed": removed}, as_json, line)


@service.command(hidden=True)
@click.argument("variables", type=click.Path(exists=True, path_type=Path))
@click.pass_context
def run(context: click.Context, variables: Path) -> None:
    """What the service manager runs."""
    from waystation.cli.serve import serve

    os.environ.update(login_service.saved_variables(variables))
    context.invoke(serve)


@click.command()
@click.argument("client", type=click.Choice(["claude", "codex"]))
@click.option("--undo", is_flag=True, help="Take the change back.")
@ignore_profiles_option
@json_option
def setup(client: str, undo: bool, ignore_profiles: bool, as_json: bool) -> None:
    """Point a client's own settings at the gateway, for editors that run no launcher.

    Only the keys that this needs are changed, and a backup is kept.
    """
    path = (
        client_settings.undo(client) if undo else client_settings.apply(client, os.environ, ignore_profiles)
    )
    backup = client_settings.backup_file(client)
    if as_json:
        print_json({"file": path and str(path), "backup": path and str(backup), "undone": undo})
    elif undo:
        say(f"Restored {path}." if path else f"There is no setup of {client} to undo.")
    else:
        say(f"{path} now points at the gateway. It holds a key, so do not share it.")
        say(f"The backup is {backup}. `waystation setup {client} --undo` takes this back.")
        say("The daemon has to be running: `waystation service install` starts it at login.")
    if path and client == "claude" and not undo:
        for check in check_project(SettingsFile(path).get(["env", "ANTHROPIC_BASE_URL"]), os.environ):
            say(f"Warning: {check.message} {check.fix}".strip(), err=True)
