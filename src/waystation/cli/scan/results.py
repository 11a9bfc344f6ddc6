"""What a scan found, and the three ways to print it. None of them shows a value."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from waystation import __version__
from waystation.cli.output import say

Json = dict[str, Any]

BINARY = "binary, so it was not scanned"
NOT_UTF8 = "not all UTF-8, so only its ASCII was checked; save it as UTF-8"


@dataclass
class Results:
    files: int = 0
    findings: list[Json] = field(default_factory=list)
    threats: list[Json] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    suppressed: int = 0  # by a comment on their line

    @property
    def clean(self) -> bool:
        return not self.findings and not self.threats

    def as_json(self) -> Json:
        return {"clean": self.clean, "injection": bool(self.threats), **vars(self)}

    def as_sarif(self) -> Json:
        results = [_sarif(hit, hit["type"], "error", {"startColumn": hit["column"]}) for hit in self.findings]
        results += (_sarif(hit, f"injection, {hit['family']}", "warning", {}) for hit in self.threats)
        rules = {one["ruleId"]: one["message"] for one in results}
        driver = {
            "name": "Waystation",
            "version": __version__,
            "rules": [{"id": id, "shortDescription": message} for id, message in rules.items()],
        }
        run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}

    def print(self) -> None:
        for hit in self.findings:
            say(f"{hit['file']}:{hit['line']}:{hit['column']}: {hit['type']} ({hit['rule']}){_when(hit)}")
        for hit in self.threats:
            say(f"{hit['file']}:{hit['line']}: injection, {hit['family']} ({hit['rule']})")
        binaries = 0
        for warning in self.warnings:
            if warning["message"] == BINARY:
                binaries += 1
            else:
                say(f"{warning['file']}: {warning['message']}", err=True)
        if binaries:
            say(f"Skipped {_counted(binaries, 'binary file')}, which --json lists.", err=True)
        found = "Nothing found" if self.clean else _counted(len(self.findings) + len(self.threats), "finding")
        ignored = f", and {self.suppressed} ignored by a comment" if self.suppressed else ""
        say(f"{found} in {_counted(self.files, 'file')}{ignored}.", err=True)


def _sarif(hit: Json, kind: str, level: str, column: Json) -> Json:
    path = PurePath(hit["file"])
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": hit["line"], **column}}
    return {
        "ruleId": hit["rule"],
        "level": level,
        "message": {"text": f"Found: {kind}{_when(hit)}."},
        "locations": [{"physicalLocation": place}],
    }


def _when(hit: Json) -> str:
    return f" in commit {hit['commit'][:12]}, which a push would publish" if "commit" in hit else ""


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
