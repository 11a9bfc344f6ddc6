"""A value stays a value in every language that a launcher writes."""

import shutil
import subprocess
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.clients import require

from waystation.client_setup import claude_alias, proxy_exemption, toml_value, without_alias
from waystation.launch.shells import SHELLS, usual_shell

AWKWARD = "it's \"$(echo run)\" `echo run` \\' \\ ; * 你好"


@pytest.mark.parametrize(("syntax", "shell"), [("posix", "sh"), ("fish", "fish")])
def test_a_shell_reads_back_what_env_prints(syntax, shell):
    require(shutil.which(shell), f"{shell} is not installed")
    script = f"{SHELLS[syntax]('VALUE', AWKWARD)}\nprintenv VALUE"
    assert subprocess.check_output([shell, "-c", script], text=True) == f"{AWKWARD}\n"


def test_powershell_quotes_are_doubled():
    assert SHELLS["powershell"]("VALUE", "a'b’c $d") == "$env:VALUE = 'a''b’’c $d'"


def test_the_shell_is_guessed_from_the_environment():
    assert usual_shell({"SHELL": "/usr/bin/fish"}, windows=False) == "fish"
    assert usual_shell({"SHELL": "/usr/bin/bash"}, windows=True) == "posix"
    assert usual_shell({}, windows=True) == "powershell"


@given(
    st.recursive(st.text() | st.integers() | st.booleans(), lambda inner: st.dictionaries(st.text(), inner))
)
def test_codex_settings_are_valid_toml(value):
    assert tomllib.loads(f"key = {toml_value(value)}") == {"key": value}


@pytest.mark.parametrize("model", ["claude-opus-5-5", "waystation", "deepseek/deepseek-v4-pro"])
def test_an_alias_leads_back_to_its_model(model):
    assert "claude" not in claude_alias(model)
    assert without_alias(claude_alias(model)) == model


def test_a_wildcard_proxy_exemption_stays_alone():
    assert proxy_exemption({"no_proxy": "*"}) == {"NO_PROXY": "*", "no_proxy": "*"}
