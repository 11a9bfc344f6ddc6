"""Changes that keep JSON valid, or move whole lines. Flipped bytes would seldom get past a parser."""

import json
import random
from contextlib import suppress

ODD = [
    None,
    True,
    False,
    0,
    -1,
    1.5,
    1e308,
    10**30,
    "",
    " ",
    "\0",
    "\ud83d",
    "é" * 70,
    [],
    {},
    [[]],
    [{}],
    [None],
    "a" * 300,
    "../a",
    "${UNRELATED}",
]
WORDS = [
    b"..",
    b"/",
    b".git",
    b"\\",
    b"\n",
    b"\r",
    b'"',
    b"%2e",
    b"@",
    b"*",
    b"\xff",
    "。".encode(),
    b"0",
    b"-",
]


def mutate_bytes(data, longest, chance):
    """Stands in for atheris's own."""
    start = chance.randint(0, len(data))
    put = chance.choice([b"", chance.randbytes(1), chance.choice(WORDS), data[start : start + 8]])
    return (data[:start] + put + data[start + chance.choice([0, 0, 1, 4]) :])[:longest]


def places(value):
    """Every container in a value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


class Mutator:
    def __init__(self, seeds, mutate_bytes):
        self._mutate_bytes = mutate_bytes
        self._parts = []
        self._lines = [line for seed in seeds for line in seed.splitlines(keepends=True) if len(line) < 200]
        for seed in seeds:
            with suppress(ValueError):
                self._parts += [(key, json.dumps(holder[key])) for holder, key in places(json.loads(seed))]

    def __call__(self, data, longest, seed):
        chance = random.Random(seed)
        if self._parts and chance.random() < 0.9:
            with suppress(ValueError, IndexError, RecursionError):
                value = json.loads(data)
                for _ in range(chance.randint(1, 3)):
                    self._change(*chance.choice(list(places(value))), chance)
                return json.dumps(value).encode()[:longest]
        if self._lines and len(lines := data.splitlines(keepends=True)) > 2 and chance.random() < 0.5:
            at = chance.randint(0, len(lines))
            lines[at : at + chance.randint(0, 1)] = chance.choices(self._lines, k=chance.randint(0, 2))
            return b"".join(lines)[:longest]
        return self._mutate_bytes(data, longest)

    def _change(self, holder, key, chance):
        name, part = chance.choice(self._parts)
        match chance.choice(["odd", "odd", "like", "graft", "add", "drop", "text", "word", "rename"]):
            case "odd":
                holder[key] = json.loads(json.dumps(chance.choice(ODD)))
            case "like":
                holder[key] = json.loads(chance.choice([text for at, text in self._parts if at == key]))
            case "graft":
                holder[key] = json.loads(part)
            case "add" if isinstance(holder, dict):
                holder[str(name)] = json.loads(part)
            case "add":
                holder.insert(key, json.loads(json.dumps(chance.choice(holder))))
            case "drop":
                del holder[key]
            case "word" if isinstance(holder[key], str):
                text = mutate_bytes(holder[key].encode(errors="replace"), 2000, chance)
                holder[key] = text.decode(errors="replace")
            case "rename" if isinstance(holder, dict):
                text = mutate_bytes(key.encode(errors="replace"), 2000, chance)
                holder[text.decode(errors="replace")] = holder.pop(key)
            case "text" if isinstance(holder[key], str):
                text = holder[key].encode(errors="replace") or b" "
                holder[key] = self._mutate_bytes(text, len(text) + 40).decode(errors="replace")
