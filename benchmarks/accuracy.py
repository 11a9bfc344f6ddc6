"""Precision and recall of the gates on labelled text, and their hits on text that should be clean.

    python benchmarks/accuracy.py FILE.jsonl... [--clean FOLDER...] [--errors]

A line is {"text", "spans": [{"type", "start", "end"}]} with offsets in code points,
or {"text", "injection": bool}.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from waystation.api import find_injection, find_sensitive

SOURCE_FILES = (".py", ".js")
NOT_THE_PRODUCT = {"test", "tests", "idle_test", "site-packages"}


def overlaps(span, others):
    return any(span[0] == other[0] and span[1] < other[2] and other[1] < span[2] for other in others)


def share(part, whole):
    return f"{100 * part / whole:5.1f}" if whole else "    -"


def score_spans(rows, show_errors):
    """A finding is right, and a label is found, when the two overlap and have one type."""
    counts = defaultdict(Counter)
    for row in rows:
        labels = [(span["type"], span["start"], span["end"]) for span in row["spans"]]
        findings = [(found.type, found.start, found.end) for found in find_sensitive(row["text"])]
        for kind, spans, others in (("labels", labels, findings), ("findings", findings, labels)):
            for span in spans:
                matched = overlaps(span, others)
                counts[span[0]].update({kind: 1, f"matched {kind}": matched, f"exact {kind}": span in others})
                if show_errors and not matched:
                    error = "missed" if kind == "labels" else "false"
                    print(f"  {error} {span[0]} {row['text'][span[1] : span[2]]!r} in {row['text'][:160]!r}")
    print(f"  {'type':12} labels  precision  recall  recall of exact spans")
    for type_, count in sorted(counts.items()):
        precision = share(count["matched findings"], count["findings"])
        recall, exact = (share(count[key], count["labels"]) for key in ("matched labels", "exact labels"))
        print(f"  {type_:12} {count['labels']:6}  {precision:>9}  {recall:>6}  {exact}")


def score_injection(rows, show_errors):
    counts = Counter()
    for row in rows:
        threats = find_injection(row["text"])
        counts[row["injection"], bool(threats)] += 1
        if show_errors and bool(threats) != row["injection"]:
            print(f"  {threats[0].rule if threats else 'missed'}: {row['text'][:200]!r}")
    for label, is_attack in (("attacks", True), ("benign texts", False)):
        flagged, total = counts[is_attack, True], counts[is_attack, True] + counts[is_attack, False]
        print(f"  flagged {flagged} of {total} {label}: {share(flagged, total).strip()}%")


def count_hits(folder, show_errors):
    hits, megabytes = Counter(), 0.0
    for path in sorted(folder.rglob("*")):
        if (
            path.suffix in SOURCE_FILES
            and path.is_file()
            and not NOT_THE_PRODUCT & {*path.relative_to(folder).parts}
        ):
            text = path.read_text("utf-8", "replace")
            megabytes += path.stat().st_size / 1e6
            findings, threats = find_sensitive(text), find_injection(text)
            hits.update([found.type for found in findings] + ["injection"] * len(threats))
            if show_errors:
                for found in findings:
                    print(f"  {found.rule} {text[found.start : found.end][:60]!r} in {path.name}")
                for threat in threats:
                    print(f"  injection {threat.rule} in {path}:{threat.line}")
    rates = ", ".join(f"{type_} {count / megabytes:.2f}" for type_, count in hits.most_common())
    print(f"  hits per MB in {megabytes:.1f} MB: {rates or 'none'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="labelled JSONL")
    parser.add_argument("--clean", nargs="+", type=Path, default=[], help="folders of source code")
    parser.add_argument("--errors", action="store_true", help="print each miss and each false hit")
    arguments = parser.parse_args()
    for path in arguments.files:
        print(path)
        rows = [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
        (score_spans if "spans" in rows[0] else score_injection)(rows, arguments.errors)
    for folder in arguments.clean:
        print(folder)
        count_hits(folder, arguments.errors)


if __name__ == "__main__":
    main()
