"""`dashboard` and `metrics`."""

import webbrowser

import click

from waystation import control
from waystation.cli.output import json_option, print_json, report, say


@click.command()
@click.option("--no-open", is_flag=True, help="Only print the link.")
@json_option
def dashboard(no_open: bool, as_json: bool) -> None:
    """Open the web page, starting the daemon if needed. With `--json` the link is only printed."""
    link = control.call("dashboard.link")
    if as_json:
        print_json(link)
        return
    say(link["url"])
    say(f"The link works once, within {link['expiresInSeconds'] // 60} minutes.", err=True)
    if not no_open:
        webbrowser.open(link["url"])


@click.command()
@json_option
def metrics(as_json: bool) -> None:
    """Print where Prometheus should scrape, and the bearer token that it needs from beyond loopback."""
    target = control.call("dashboard.metrics")
    report(target, as_json, f"URL    {target['url']}", f"Token  {target['token']}")
