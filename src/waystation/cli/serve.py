"""`waystation serve`."""

import os
from pathlib import Path

import click

from waystation.cli.output import say
from waystation.config.load import load
from waystation.server.daemon import DaemonProcess


@click.command()
@click.option("--config", "file", type=click.Path(path_type=Path), help="The settings file to use.")
@click.option("--port", type=click.IntRange(0, 65535), help="Overrides `server.port`. 0 picks a free one.")
@click.option("--instance", hidden=True)
@click.option("--background", is_flag=True, hidden=True)
def serve(file: Path | None, port: int | None, instance: str | None, background: bool) -> None:
    """Run the daemon in the foreground. It reloads its settings when the file changes."""
    config = load(file, os.environ)
    providers = ", ".join(config.providers) or "none yet; set a provider's key, such as DEEPSEEK_API_KEY"
    DaemonProcess(config, port, instance, background).run(
        lambda url: say(f"Waystation is listening on {url}. Providers: {providers}.", err=True)
    )
