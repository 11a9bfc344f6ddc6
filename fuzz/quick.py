"""A short, repeatable run of every target, with no coverage and no atheris. The tests run it.

python fuzz/quick.py [TARGET...] [--inputs 150] [--seed 1]
"""

import argparse
import random
import sys
import traceback
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from mutation import Mutator, mutate_bytes
from targets import TARGETS


def inputs(seeds, count, chance):
    """The seeds, and then changes to them. One change in four builds on an earlier one."""
    yield from seeds
    mutate, made = Mutator(seeds, lambda data, longest: mutate_bytes(data, longest, chance)), list(seeds)
    for _ in range(count):
        start = chance.choice(made if chance.random() < 0.25 else seeds)
        made.append(mutate(start, 20_000, chance.getrandbits(32)))
        yield made[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--inputs", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    options, failed = parser.parse_args(), 0
    for name in options.targets or TARGETS:
        check, seeds = TARGETS[name]
        try:
            for data in inputs(seeds(), options.inputs, random.Random(options.seed)):
                check(data)
        except Exception:
            failed += 1
            print(f"{name}: FAILED on {locals().get('data')!r}\n{traceback.format_exc(-3)}")
        else:
            print(f"{name}: passed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
