"""Whether a value could be an ordinary identifier, word or number.

Such a value is masked only where its context marks it as a secret. Masking it elsewhere would hide code.
"""

import re
from itertools import pairwise

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_UNPRONOUNCEABLE = re.compile(r"(?i)[^aeiouy]{6}|^[^aeiouy]{5}|q[^ul]|[jvz][^aeiouyz_].*[jqvxz]")
_WORD = re.compile(r"(?![a-f]+$)(?!.*(?:q[^ul]|[jvz][^aeiouyz]|[^aeiouy]{5}))[A-Za-z]*[aeiouy]")
_HEXADECIMAL = re.compile(r"(?i)(?=.*\d)(?=.*[a-f])[0-9a-f]{10,}")
_TECHNICAL_TERM = re.compile(
    r"(?i)(?:sha|aes|base|utf|u?int|float)(?:8|16|32|64|128|256|512)|x509|i18n|oauth2"
)
_SEQUENCE = re.compile(r"(?i)abcdefg|tuvwxyz|1234567|3456789|qwerty")
_REPEATED = re.compile(r"(.{1,4}?)\1{2,}.?", re.DOTALL)
# The punctuation of names, paths, addresses, sentences and simple expressions.
_JOINED = re.compile(
    r"""[$@:&*#%!]{0,2}(?:[\w\s.,/\\:;=<>()\[\]{}'"|+-]|\?\.|@(?=[\w-]+\.[a-z]{2}|localhost))*+\??"""
)
_LONGEST = 256
# After each letter, those that seldom follow it. Counted in the words of Python's standard library, less
# a few that Pinyin and terms such as "sql" need.
_SELDOM_AFTER = """
    a:hjqz b:bdfghknqvwxz c:bdfgjnpqvwxz d:ghjkmpqvwxz e:jz f:bcghjkmnpqvwxz g:bcdfjkpqtvwxyz
    h:bcdfghjkmnpqsvwxyz i:hjkqwy j:bcdfghjklmnpqrstvwxyz k:bcdfghjkmpqrtvwxyz l:bghjkmqrwxz
    m:cfghjknqrvwxyz n:jqwxz o:hjqyz p:bcfgjkmnqvwxz q:bcdfghjkmnpqrstvwxyz r:bhjqxz s:bgjrvxz t:gjkqxz
    u:hjkqvwxyz v:bcdfghjklmnpqrstvwxyz w:bcdfgjklmpqtvwxyz x:bdfghjklmnqrsvwyz y:bdfghjklqrvwxz
    z:bcdfgjklmnpqrstvwxyz
"""
_RARE_PAIRS = {(row[0], second) for row in _SELDOM_AFTER.split() for second in row[2:]}


def is_ordinary(value: str) -> bool:
    if len(value) > _LONGEST:
        return False
    if _SEQUENCE.search(value) and not _looks_generated(_without_sequences(value)):
        return bool(_JOINED.fullmatch(value)) or len(value) > 25  # an alphabet may end in any symbols
    if _REPEATED.fullmatch(value) or not any(map(str.isalnum, value)):
        return True
    return bool(_JOINED.fullmatch(value)) and not _looks_generated(value)


def _without_sequences(value: str) -> str:
    neighbours = zip(" " + value, value, value[1:] + " ", strict=False)
    return "".join(" " if 1 in (ord(c) - ord(a), ord(b) - ord(c)) else c for a, c, b in neighbours)


def _looks_generated(value: str) -> bool:
    """Names are made of few, long, pronounceable pieces. Random text changes between cases and digits."""
    if _HEXADECIMAL.fullmatch(value):
        return True
    runs = _RUN.findall(_TECHNICAL_TERM.sub("Term", value))
    pieces = [piece for run in runs for piece in _PIECE.findall(run)]
    if any(len(piece) > 20 if piece.isdigit() else _is_gibberish(piece) for piece in pieces):
        return True
    changes = len(pieces) - len(runs)
    words = sum(len(p) for p in pieces if len(p) > 3 and p.isalpha() and _WORD.match(p))
    length = sum(map(len, runs))
    rare = sum(pair in _RARE_PAIRS for piece in pieces for pair in pairwise(piece.lower()))
    if (rare >= 2 and rare + changes / 2 >= max(3, length / 5)) or _is_scattered(value, pieces):
        return True
    return changes >= 3 and length < 5 * changes and words < (0.6 if changes < 6 else 0.75) * length


def _is_scattered(value: str, pieces: list[str]) -> bool:
    """Letters of both cases, at most three in a row, among several kinds of symbol."""
    is_mixed = value not in (value.lower(), value.upper()) and " " not in value
    symbols = set(value) - set("".join(pieces))
    return is_mixed and len(symbols) >= 3 and len(pieces) >= 4 and max(map(len, pieces)) <= 3


def _is_gibberish(letters: str) -> bool:
    return len(letters) > 7 and bool(_UNPRONOUNCEABLE.search(letters))
