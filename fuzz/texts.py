"""Any text through the gates, with every type switched on."""

import json
import random
from pathlib import Path

from support.samples import fill, tool_formats

from waystation.conversation.layout import ALL_TEXT
from waystation.gates.engine.findings import ALL_TYPES
from waystation.gates.fingerprints import Fingerprints
from waystation.gates.injection.detect import find_injection
from waystation.gates.policy import Policy
from waystation.gates.sieve import Knowledge, Sieve
from waystation.guard.restore.restorer import Restorer

DATA = Path(__file__).parents[1] / "benchmarks/data"
_KEY = bytes(32)
_SIEVE = Sieve(Policy(), dict.fromkeys(ALL_TYPES, "MASK"), [], Knowledge(_KEY, Fingerprints(_KEY), {}, str))


def check(data):
    """Rules look a fixed number of bytes around a match, so wide characters are put within their reach."""
    text, chance = data.decode(errors="replace"), random.Random(data)
    wide = "".join(chance.choices(chance.choice(["汉é🚂", "汉字", "é"]), k=chance.choice([120, 120, 2500])))
    cut = chance.randint(0, len(text))
    for each in (text, f"{wide} {text} {wide}", text[:cut] + wide[: chance.choice([1, None])] + text[cut:]):
        masked, replacements = _SIEVE.sift([("content", each)], ALL_TEXT).items[0]
        if "wsmask" not in each.lower():  # a placeholder that the text came with is restored too
            restorer = Restorer({replacement.placeholder: replacement for replacement in replacements})
            assert restorer.text(masked) + restorer.flush() == each
        find_injection(each)


def seeds():
    chance = random.Random(1)
    samples = [*tool_formats("tuned").values(), *tool_formats("later").values()]
    samples += (DATA / "secrets.txt").read_text("utf-8").replace("⏎", "\n").splitlines()
    texts = [fill(sample, chance)[0] for sample in samples]
    for name in ("pii_en", "pii_zh", "injection"):
        lines = (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()
        texts += [json.loads(line)["text"] for line in chance.sample(lines, 60)]
    return [text.encode() for text in texts]
