"""Fuzz one target with atheris. See README.md."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["waystation"]):
    from targets import TARGETS

from mutation import Mutator


class Run:
    """Carries on past a finding, and keeps one input for each place that raised."""

    def __init__(self, check, seconds, findings):
        self.check = check
        self.findings = findings
        self.places = set()
        self.inputs = 0
        self.deadline = time.monotonic() + seconds

    def __call__(self, data):
        self.inputs += 1
        try:
            self.check(data)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if place not in self.places:
                self.places.add(place)
                (self.findings / place).write_bytes(data)
                print(f"FINDING {self.findings / place}\n{traceback.format_exc(-3)}", flush=True)
        if time.monotonic() > self.deadline:
            print(f"{self.inputs} inputs, {len(self.places)} findings", flush=True)
            os._exit(bool(self.places))  # libFuzzer never returns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--replay", type=Path, help="run this one input")
    options = parser.parse_args()
    check, seeds = TARGETS[options.target]
    if options.replay:
        check(options.replay.read_bytes())
        return
    folder = Path(tempfile.gettempdir(), "waystation-fuzz", options.target)
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = ["-max_len=20000", "-timeout=10", "-rss_limit_mb=1024", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *flags],
        Run(check, options.seconds, folder),
        custom_mutator=Mutator(seeds(), lambda *given: atheris.Mutate(*given)),  # rebound by Fuzz()
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
