"""Findings in text that is known to be code, where most that looks like personal data is an identifier or a
made-up value. `data/pii/code.yaml` lists the exemptions. No credential is ever exempt.
"""

import ipaddress
import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePath

from waystation.gates.engine.datafile import DataFile, WithExamples, load
from waystation.gates.engine.findings import Finding
from waystation.gates.patterns import unwrapped

_LINE_LOOKBACK = 200  # characters, so that a minified file costs no more than any other


class Exemption(WithExamples):
    name: str
    types: str
    value: str = ""
    line: str = ""
    made_up: bool = False


class CodeFile(DataFile):
    code_files: str
    name_label: str
    exemptions: list[Exemption]


def is_code(path: str | PurePath) -> bool:
    """Whether a file's name says source, configuration or a lock file, rather than prose or data."""
    return _holds(PurePath(path).name, _data().code_files)


def in_code(text: str, findings: Iterable[Finding]) -> list[Finding]:
    """The findings that still count if `text` is code, or a diff of code. Offsets are in code points."""
    return [finding for finding in findings if not _is_exempt(text, finding)]


def is_made_up(text: str, finding: Finding) -> bool:
    """Whether the value is nobody's, even if `text` turns out to be data about people and not code."""
    return _is_listed(text, finding, (one for one in _data().exemptions if one.made_up))


def _is_exempt(text: str, finding: Finding) -> bool:
    if finding.type in ("name", "address", "phone") and finding.is_weak:
        return True
    is_built_in_name = finding.type == "name" and finding.rule.startswith("name_")
    if is_built_in_name and not _holds(_lead(text, finding), _data().name_label):
        return True
    return _is_listed(text, finding, _data().exemptions)


def _is_listed(text: str, finding: Finding, exemptions: Iterable[Exemption]) -> bool:
    value, lead = text[finding.start : finding.end], _lead(text, finding)
    if finding.type == "ip_address" and _is_private(value):
        return True
    return any(
        _holds(value, exemption.value) or _holds(lead + value, exemption.line)
        for exemption in exemptions
        if finding.type in exemption.types.split()
    )


def _lead(text: str, finding: Finding) -> str:
    return text[max(finding.start - _LINE_LOOKBACK, 0) : finding.start].rpartition("\n")[2]


def _is_private(address: str) -> bool:
    try:
        return not ipaddress.ip_address(address).is_global
    except ValueError:  # a user's own rule may give this type to anything
        return False


def _holds(text: str, pattern: str) -> bool:
    return bool(pattern and _compiled(pattern).search(text))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(unwrapped(pattern), re.IGNORECASE)


@cache
def _data() -> CodeFile:
    return load("pii/code", CodeFile)
