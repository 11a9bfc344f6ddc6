"""What `add` asks in a terminal."""

from click.testing import CliRunner

from waystation.cli.main import waystation
from waystation.cli.onboarding import add, prompts


def test_a_key_that_is_pasted_twice_does_not_become_the_model(vendors, key, home, monkeypatch):
    vendors.accounts["api.moonshot.cn/v1"] = {key: None}
    monkeypatch.setattr(prompts, "in_terminal", lambda: True)
    monkeypatch.setattr(add, "_key", lambda wanted, asks: key)

    done = CliRunner().invoke(
        waystation, ["add", "kimi", "--endpoint", "china", "--json"], input=f"{key}\n\n"
    )

    assert done.exit_code == 0 and "That is your key" in done.stderr
    assert key not in (home / "config.yaml").read_text("utf-8")
