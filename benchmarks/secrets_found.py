"""The share of the samples in data/secrets.txt in which the gates cover the whole secret.

python benchmarks/secrets_found.py
"""

import random
import re
import string
import uuid
from collections import Counter
from pathlib import Path

from waystation.gates.findings import SECRETS
from waystation.gates.scanners import scanner_for

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "A": ALNUM,
    "H": "0123456789abcdef",
    "U": string.ascii_uppercase + string.digits,
    "L": string.ascii_lowercase + string.digits,
    "W": ALNUM + "-_",
    "B": ALNUM + "+/",
    "D": string.digits,
}
# A vendor's key gets no telling name beside it.
PLAIN_PLACES = ["%s", "I got %s from them.", "请用%s测试", 'x = "%s"', "first\\n%s\\nlast"]

rng = random.Random(1)


def fill(match):
    if match[0] == "{G}":
        return str(uuid.UUID(int=rng.getrandbits(128)))
    if match[0] == "{P}":
        word = rng.choice(["Spring", "tiger", "Li", "blueSky", "".join(rng.choices(ALNUM, k=8))])
        return f"{word}{rng.choice(['', '@', '!', '_', '#'])}{rng.randrange(1000, 10**6)}"
    return "".join(rng.choices(ALPHABETS[match[2]], k=int(match[1])))


def is_covered(sample):
    before, secret, after = re.split("[«»]", re.sub(r"\{(?:(\d+):(\w)|[PG])\}", fill, sample))
    findings = scanner_for(frozenset(SECRETS)).scan(before + secret + after)
    return any(f.start <= len(before) and f.end >= len(before + secret) for f in findings)


def main():
    _, *sections = re.split(
        r"(?m)^\[(\w+)\]\n", (Path(__file__).parent / "data/secrets.txt").read_text("utf-8")
    )
    for name, text in zip(sections[::2], sections[1::2], strict=True):
        samples = text.splitlines()
        places = PLAIN_PLACES * 4 if name == "vendor" else ["%s"] * 20
        missed = Counter(sample for sample in samples for place in places if not is_covered(place % sample))
        print(f"{name}: {1 - missed.total() / (len(samples) * len(places)):.0%} of {len(samples)} forms")
        for sample, times in missed.items():
            print(f"  missed {times} of {len(places)}: {sample}")


if __name__ == "__main__":
    main()
