"""Whether a value looks made by a random generator, or written as an example."""

import re

_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_ALPHABET = re.compile("(?i)abcdefgh|stuvwxyz|23456789|qwertyui")
_FILLER = re.compile(
    r"(?i)x{6}|\*{3}|\.\.\.|…|0{12}|your[_ -]|[_-]here$|placeholder|redacted|^wsmask_|^\[(hash|vault):"
)
_TEMPLATE = re.compile(
    r"^(\$[({]|\$[A-Za-z_]+$|\$[A-Z_][A-Z_0-9]*$|%\w+%$|%[s(]|#\{|<.*>$|\{.*\}$)|\{\{|\$\{|\{\w*\}"
)


def is_example(value: str) -> bool:
    """A template, a blank to fill in, or one of our own stand-ins."""
    return bool(_FILLER.search(value) or _TEMPLATE.search(value)) or len(set(value)) < 3


def wordiness(value: str) -> float:
    """The share of a value that reads as words: near 0.3 for random text, and over 0.7 for a name in code."""
    words = (word for word in _WORDLIKE.findall(value) if _VOWEL.search(word))
    return sum(map(len, words)) / max(1, sum(map(str.isalnum, value)))


def is_random(value: str) -> bool:
    """With no context to go by, it takes both cases, digits, and few words."""
    return (
        value != value.lower()
        and value != value.upper()
        and sum(map(str.isdigit, value)) >= 2
        and len(set(value)) >= min(len(value) // 2, 20)
        and wordiness(value) < 0.55
        and not _ALPHABET.search(value)
    )


def is_keylike(value: str) -> bool:
    """Enough for a value that a known prefix or a telling name already points to."""
    mixed = any(map(str.isdigit, value)) or value not in (value.lower(), value.upper())
    separators = value.count("-") + value.count("_") + value.count(".")
    return not is_example(value) and (wordiness(value) < 0.75 if separators > 1 else mixed or len(value) > 24)
