"""The troubleshooting pages explain every error code in the source, and no others."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CODE = r"[A-Z][A-Z\d]{3,}(?:_[A-Z]+)*|A2A(?:_[A-Z]+)+|[A-Z]{2,3}(?:_[A-Z]+)+"
# Codes that reach their error through a variable or a table, where the search below does not see them.
INDIRECT = """AUDIT_BROKEN BAD_TOKEN INBOX_FULL INVALID_IMPORT INVALID_POLICY KEY_REFUSED NOT_AN_API
PEER_EVICTED PEER_LEFT PROBLEMS_FOUND PROVIDER_FAILING UNRESTORABLE_PLACEHOLDER"""


@cache
def codes_in_source():
    sources = [file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py")]
    codes = {code for code in INDIRECT.split() if any(code in source for source in sources)}
    for call in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(call, ast.Call) and re.search("(?i)refus|fail|declined", ast.unparse(call.func)):
            texts = (str(argument.value) for argument in call.args if isinstance(argument, ast.Constant))
            codes |= {text for text in texts if re.fullmatch(CODE, text)}
    return codes


@pytest.mark.parametrize("page", ["docs/troubleshooting.md", "docs/zh-CN/troubleshooting.md"])
def test_each_code_has_a_row(page):
    first_cells = " ".join(re.findall(r"(?m)^\| (`[^|]*)\|", (ROOT / page).read_text("utf-8")))
    assert set(re.findall(r"`(\w+)`", first_cells)) == codes_in_source()
