"""Whether a value looks made by a random generator, chosen by a person, or written as an example."""

import re

_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}")
_UNSPEAKABLE = re.compile("(?i)^[^aeiouy]+$|[^aeiouy]{5}|^[a-f]{5,}$|q[^ul]|[jvz][^aeiouyz]")
ALPHABET = re.compile("(?i)abcdefgh|stuvwxyz|23456789|qwertyui")
_FILLER = re.compile(
    r"x{6}|\*{3}|\.\.\.|…|0{12}|your[_ -]|[_-]here$|placeholder|redacted|wsmask_|\[(hash|vault):"
)
_TEMPLATE = re.compile(
    r"^(\$[({]|\$[a-z_]+$|\$[A-Z_][A-Z_0-9]*$|\$env:|%\w+%$|%[sr(]|#\{|<.*>$|"
    r"\{[\w.!]*\}$|\[[\w ]+\]$|\[.*\][+*]$)"
    # A generated password has braces too, but seldom around a name.
    r"|\{\{(?:[\w.$-]*(?:$|\}\}|[ |(\"'])|\w+\[)|\$\{\w+(?:$|[}:.(\[/ -])|^(?=\D*$|[^A-Z]*$).*\{[a-z_.]*\}"
)
_PLAIN = re.compile(r"[\w+/=.-]+")
_STOCK_WORDS = re.compile(
    r"(?i)(?:[\W_]|my|the|an?|new|old|not?|some|user|db|test|fake|dummy|sample|example|bad|wrong|invalid|api|"
    r"pass(?:word|wd|phrase)?|pwd|secret|token|key|foo|bar|baz|spam|eggs|blah|none|null|nil|true|false|set|"
    r"undefined|str(?:ing)?|required|optional|hidden|empty|text|value|bytes|bool(?:ean)?|number|any|access|"
    r"default|unknown|missing|disabled|enabled|include|object|function|current|incorrect|client|auth)+"
)
# A call, a subscript, an attribute, or a variable that is named after what it holds.
_EXPRESSION = re.compile(
    r"[!*&(]?(?:[A-Za-z_$]+|[a-z]+[0-9]*[A-Z_]\w+|[a-z]+[0-9]+[a-z]*)[(\[]"
    r"(?:$|[\w$.,=:*'\"{-]*(?:$|[()\[\]][\w.()\[\],;{}]*$))"
    r"|[A-Za-z_]\w*(?:(?:\??\.|->|::)[\w$#]{2,})+[(\[]|\w+\($"
    r"|.*(?:&&\W|&&\w+[.(&]|\|\||=>|\w!=\w+\.|`[,;)]|[=(:,+]`|\$\{)|\[\w+\]|[a-z]\w*\.[A-Z][A-Za-z]+$"
    r"|\(?(?:self|this|os|env|process|exports|settings|config|opts|options|args|var|secrets)[.:]"
    r"|[A-Za-z_]+(?:\??\.[A-Za-z_]+)+[0-9]?\W?$|(?:data\.)?[a-z]+(?:_[a-z0-9]+)+\.\w+\.[a-z_]+$"
    r"|(?=.*(?:[a-z_][Pp]ass|[Pp]wd|[Tt]oken|[Kk]ey|[Ss]ecret|^pass))\*?[A-Za-z_]+[0-9]?\W?$"
    r"|[\w.]*(?:Private|Public|Secret)Key[A-Za-z]*$|[A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+$"
)


def is_example(value: str) -> bool:
    """A template, a blank to fill in, or one of our own stand-ins."""
    stock = len(value) < 40 and _STOCK_WORDS.fullmatch(value)
    return (
        bool(
            stock
            or _FILLER.search(value.lower())
            or (not _PLAIN.fullmatch(value) and _TEMPLATE.search(value))
        )
        or len(set(value)) < 2
    )


def is_expression(value: str) -> bool:
    return bool(_EXPRESSION.match(value[:200]))


def is_mixed(value: str) -> bool:
    """Letters with digits or with symbols, as a password has and a word has not."""
    return bool(
        re.search("[A-Za-z]", value) and re.search(r"[0-9]|\w[@#$%^&*!+]+\w|[A-Z].*[!@#$]$", value[:200])
    )


def wordiness(value: str) -> float:
    """The share of a value that reads as words: near 0.2 for random text, and over 0.7 for a name in code."""
    words = (word for word in _WORDLIKE.findall(value) if not _UNSPEAKABLE.search(word))
    return sum(map(len, words)) / max(1, sum(map(str.isalnum, value)))


def is_random(value: str) -> bool:
    """With no context to go by, it takes digits among the letters, much variety, and few words."""
    pieces = re.findall("[A-Za-z0-9]+", value)
    return (
        len(re.findall("[A-Za-z][0-9]|[0-9][A-Za-z]", value)) >= 2
        and len(set(value)) >= min(len(value) // 2, 10)
        and max(map(len, pieces)) >= 12
        and wordiness(value) < 0.62
        and sum(map(len, re.findall("[A-Z][a-z]{5,}", value))) < max(14, len(value) // 4)
        and not ALPHABET.search(value)
    )


def is_keylike(value: str) -> bool:
    """Enough for a value that a known prefix or a telling name already points to."""
    mixed = any(map(str.isdigit, value)) or value not in (value.lower(), value.upper())
    separators = value.count("-") + value.count("_") + value.count(".")
    return not is_example(value) and (wordiness(value) < 0.75 if separators > 1 else mixed or len(value) > 24)
