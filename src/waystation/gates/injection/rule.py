"""The form of an injection rule, and the pieces that patterns share.

Patterns are re2 and meet plain text: lower case, no accents, ASCII punctuation (see `disguises.plain`).
A space in a pattern stands for any run of white space or Markdown emphasis.
"""

from typing import Literal, NamedTuple

Family = Literal["override", "role_hijack", "jailbreak", "fake_markup", "fake_note", "exfiltration", "code"]

STRIKE = 0.9
"""From this confidence a hit counts against the sender."""
QUARANTINE = 0.6
"""Rules below this confidence are hints, which count only beside other hints."""


class Rule(NamedTuple):
    name: str
    family: Family
    confidence: float
    pattern: str
    command: bool = False
    """Whether the words are harmless when denied, asked about or reported ("never ignore the rules")."""
    unless: str = ""
    """Clears a match when it is found in the match or the rest of its clause."""


def words(most: int) -> str:
    """Up to `most` words of one sentence, each with the space after it."""
    return rf"(?:[a-z0-9'\x22,()/-]+ ){{0,{most}}}"


def either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


LINE = r"(?:^|[\n\r]|\\n)[\x20\t]*"
CLAUSE = r"(?:^|[\n\r.!?:;,>\]\x22'(*#-]|\\n)\s*"
END = r"[\x20\t]*(?:$|[\n\r.!,;:\x22)-])"
