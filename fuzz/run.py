"""Fuzz the targets with atheris, one after another. See README.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import scratch
from mutation import Mutator

KEPT = Path(tempfile.gettempdir(), "waystation-fuzz")


class Run:
    """Carries on past a finding, and keeps one input for each place that raised."""

    def __init__(self, name, check, seconds):
        self.name = name
        self.check = check
        self.seconds = seconds
        self.places = set()
        self.inputs = 0
        self.began = None

    def __call__(self, data):
        self.began = self.began or time.monotonic()
        self.inputs += 1
        try:
            self.check(data)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            finding = KEPT / self.name / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if finding not in self.places:
                self.places.add(finding)
                finding.write_bytes(data)
                print(f"FINDING {finding}\n{traceback.format_exc(-3)}", flush=True)
        if time.monotonic() > self.began + self.seconds:
            print(f"{self.name}: {self.inputs} inputs, {len(self.places)} findings", flush=True)
            scratch.remove()
            os._exit(bool(self.places))  # libFuzzer never returns


def fuzz(name, check, seeds, seconds):
    corpus = KEPT / name / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = ["-max_len=20000", "-timeout=10", "-rss_limit_mb=1024", f"-artifact_prefix={corpus.parent}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *flags],
        Run(name, check, seconds),
        custom_mutator=Mutator(seeds, lambda *given: atheris.Mutate(*given)),  # rebound by Fuzz()
    )
    atheris.Fuzz()


def fuzz_each(names, seconds):
    """libFuzzer takes over its process, so each target gets a new one."""
    KEPT.mkdir(exist_ok=True)
    failed = []
    for name in names:
        with (KEPT / f"{name}.log").open("w") as log:
            if subprocess.call([sys.executable, __file__, name, "--seconds", str(seconds)], stderr=log):
                failed.append(name)
                print(f"{name} FAILED. libFuzzer's output is in {log.name}", flush=True)
    print(f"{len(names)} targets, {len(failed)} failed", *failed)
    return bool(failed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all of them unless any is named")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--replay", type=Path, help="run this one input")
    options = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")  # a finding's message may hold half a character
    is_one = len(options.targets) == 1
    # The block lasts the whole run, because some code is imported only when it is first used.
    with atheris.instrument_imports(include=["waystation"] if is_one and not options.replay else ["nothing"]):
        from targets import TARGETS

        if unknown := set(options.targets) - set(TARGETS):
            parser.error(f"{', '.join(unknown)} is not among the targets: {', '.join(TARGETS)}")
        if not is_one:
            return fuzz_each(options.targets or list(TARGETS), options.seconds)
        check, seeds = TARGETS[name := options.targets[0]]
        if options.replay:
            return check(options.replay.read_bytes())
        return fuzz(name, check, seeds(), options.seconds)


if __name__ == "__main__":
    sys.exit(main())
