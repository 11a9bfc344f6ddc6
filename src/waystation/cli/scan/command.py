"""`waystation scan`: the gates, run on files. It prints where a value is, never the value."""

import json
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import click

from waystation import api
from waystation.cli.output import json_option, print_json, progress_bar
from waystation.cli.scan import git, sources
from waystation.cli.scan.results import BINARY, NOT_UTF8, Results
from waystation.cli.scan.sources import STANDARD_INPUT, Source
from waystation.config.load import load_settings
from waystation.config.sections.compliance import full_form, parse_modes
from waystation.config.settings import Settings
from waystation.errors import Refusal
from waystation.gates.engine.findings import CONTACTS, HEALTH, IDENTIFIERS, SECRETS
from waystation.gates.pii.code import in_code, is_code
from waystation.guard.policy_source import policy_path
from waystation.guard.scanning import open_finder

T = TypeVar("T")

_GROUPS = {"secrets": SECRETS, "identifiers": IDENTIFIERS, "contacts": CONTACTS, "health": HEALTH}
_INJECTION = "injection"
_BAR_AFTER = 0.5  # seconds before a progress bar is worth its import
# Ours, and the marks that a repository may already have for gitleaks and detect-secrets.
_IGNORE = re.compile(r"waystation: ?ignore(?![\w-])|gitleaks:allow|pragma: allowlist secret")
_IGNORE_NEXT = re.compile(r"waystation: ?ignore-next-line|pragma: allowlist nextline secret")


@dataclass(frozen=True)
class Checks:
    find: Callable[[str], list[api.Finding]]
    injection: bool

    def run(self, text: str, code: bool = False) -> api.Report:
        findings = in_code(text, self.find(text)) if code else self.find(text)
        return api.Report(findings, api.find_injection(text) if self.injection else [])


@click.command()
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--only",
    metavar="TYPES",
    multiple=True,
    help="Look only for these, with commas between: types such as `email`, or `secrets`, `identifiers`, "
    "`contacts`, `health` and `injection`.",
)
@click.option(
    "--policy", type=click.Path(path_type=Path), help="A policy file, in place of the configured one."
)
@click.option("--staged", is_flag=True, help="Check only the lines that the next commit adds or changes.")
@click.option(
    "--since", metavar="REF", help="Check only the lines added or changed since this branch left REF."
)
@click.option("--no-gitignore", is_flag=True, help="Inside a folder, also read the files that git ignores.")
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0, for code scanning in CI.")
@click.option("--jsonl", is_flag=True, help='Read {"text": ...} lines, and print one JSON line for each.')
@json_option
def scan(
    paths: tuple[Path, ...],
    only: tuple[str, ...],
    policy: Path | None,
    staged: bool,
    since: str | None,
    no_gitignore: bool,
    sarif: bool,
    jsonl: bool,
    as_json: bool,
) -> None:
    """Look for secrets, PII and injection in files, folders, standard input or a repository's changes.

    Exits 1 if anything is found, and 2 if it could not scan. With --jsonl, findings leave it at 0.
    """
    if sarif + jsonl + as_json > 1:
        raise Refusal("INVALID_ARGUMENT", "--json, --jsonl and --sarif are different formats. Choose one.")
    if staged + (since is not None) + jsonl > 1:
        raise Refusal("INVALID_ARGUMENT", "--staged, --since and --jsonl read different input. Choose one.")
    if not paths and not staged and since is None and sys.stdin.isatty():
        raise Refusal("INVALID_ARGUMENT", "There is nothing to scan. Name a file or folder, or pipe text in.")
    settings = load_settings(None, os.environ)
    in_force = _policy_in_force(policy, settings)
    wanted = _wanted(only, in_force) if only else {*in_force.usual_types, _INJECTION}
    checks = Checks(open_finder(settings, in_force, wanted - {_INJECTION}), _INJECTION in wanted)
    if staged or since is not None:
        changed = git.staged(paths) if since is None else git.since(since, paths)
        files, reading = [file.path for file in changed], sources.read_changes(changed)
    else:
        files = sources.files_in(paths or [STANDARD_INPUT], gitignore=not no_gitignore)
        reading = (Source(path, sources.read(path)) for path in files)
    if jsonl:
        _scan_lines([text for path in files for text in sources.texts_in(path)], checks)
        return
    results, met = Results(), set[str]()
    for _ in _with_progress(files, lambda path: path.stat().st_size if path.is_file() else 1):
        _scan_file(next(reading), checks, results, met)
    if as_json or sarif:
        print_json(results.as_sarif() if sarif else results.as_json())
    else:
        results.print()
    sys.exit(0 if results.clean else 1)


def _policy_in_force(named: Path | None, settings: Settings) -> api.Policy:
    modes = parse_modes(full_form(settings.compliance).modes)
    return api.load_policy(named or policy_path(settings)).under(modes)


def _wanted(options: Sequence[str], policy: api.Policy) -> frozenset[str]:
    names = {name.strip() for option in options for name in option.split(",")}
    known = (*_GROUPS, _INJECTION, *policy.types)
    if unknown := names.difference(known):
        raise Refusal("INVALID_ARGUMENT", f"--only does not know {min(unknown)!r}. Use {', '.join(known)}.")
    return frozenset(type_ for name in names for type_ in _GROUPS.get(name, [name]))


def _scan_lines(texts: list[str], checks: Checks) -> None:
    # On a terminal, the output itself shows the progress.
    for text in texts if sys.stdout.isatty() else _with_progress(texts, len):
        report = checks.run(text)
        findings = [{"type": found.type, "start": found.start, "end": found.end} for found in report.findings]
        sys.stdout.write(json.dumps({"findings": findings, "injection": bool(report.threats)}) + "\n")


def _scan_file(source: Source, checks: Checks, results: Results, met: set[str]) -> None:
    """`met` has the values found so far, which are not reported again for an earlier commit."""
    file, text = sources.name_of(source.path), source.text
    if not source.commit and (text is None or "\ufffd" in text):
        results.warnings.append({"file": file, "message": BINARY if text is None else NOT_UTF8})
    if text is None:
        return
    report = checks.run(text, is_code(source.path))
    results.files += not source.commit
    if source.commit:
        report = api.Report([one for one in report.findings if text[one.start : one.end] not in met], [])
    met.update(text[one.start : one.end] for one in report.findings)
    if report.clean:
        return
    lines = _lines_of(text)
    # A line that was only moved, or is in a file that was only renamed, discloses nothing new.
    added = Counter(lines) - Counter(_lines_of(sources.earlier_text(source)))
    ignored = {number for number, line in enumerate(lines, 1) if _IGNORE.search(line)}
    ignored |= {number + 1 for number, line in enumerate(lines, 1) if _IGNORE_NEXT.search(line)}

    def is_reported(first: int, count: int = 1) -> bool:
        if not any(line in added for line in lines[first - 1 : first - 1 + count]):
            return False
        results.suppressed += first in ignored
        return first not in ignored

    results.threats += ({"file": file, **one._asdict()} for one in report.threats if is_reported(one.line))
    for line, column, finding in _placed(text, report.findings):
        if is_reported(line, text.count("\n", finding.start, finding.end - 1) + 1):
            place = {"file": file, "line": line, "column": column}
            commit = {"commit": source.commit} if source.commit else {}
            results.findings.append({**place, **finding._asdict(), **commit})


def _lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")


def _placed(text: str, findings: Iterable[api.Finding]) -> Iterator[tuple[int, int, api.Finding]]:
    """Each finding, after its line and column."""
    line, line_start, offset = 1, 0, 0
    for finding in findings:
        line += text.count("\n", offset, finding.start)
        line_start = text.rfind("\n", offset, finding.start) + 1 or line_start
        offset = finding.start
        yield line, offset - line_start + 1, finding


def _with_progress(items: Sequence[T], weigh: Callable[[T], int]) -> Iterator[T]:
    """The items, with a bar on a terminal once the run turns out to be long."""
    if not sys.stderr.isatty():
        yield from items
        return
    weights = [weigh(item) for item in items]
    deadline, done = time.monotonic() + _BAR_AFTER, 0
    while done < len(items) and weights[done] < 10**7 and time.monotonic() < deadline:
        yield items[done]
        done += 1
    if done == len(items):
        return
    shape = "Scanning {bar:40} {percentage:.0f}% {remaining}"
    with progress_bar(shape, total=sum(weights), initial=sum(weights[:done])) as bar:
        for item, weight in zip(items[done:], weights[done:], strict=True):
            yield item
            bar.update(weight)
