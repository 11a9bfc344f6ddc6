"""The text around a match. Every look is of bounded length, which keeps a scan linear."""

import re

_JOINED_BEFORE = re.compile(rb"(?:\d[.:]|\w[-/+]|[.%])\Z")
_JOINED_AFTER = re.compile(rb"[.:/-]\d|-[0-9a-f]{4}|[+=]\w|[@A-Za-z]")
_HAN = re.compile(rb"[\xe4-\xe9]")
_DECIMAL = re.compile(rb"\d\.\Z")
_SENTENCE_DOT = re.compile(rb"[A-Za-z]{2}\.\Z")


def before(data: bytes, start: int, size: int = 48) -> str:
    return data[max(start - size, 0) : start].decode(errors="ignore")


def after(data: bytes, end: int, size: int = 32) -> str:
    return data[end : end + size].decode(errors="ignore")


def whole_characters(data: bytes, start: int, end: int) -> tuple[int, int]:
    """The span, widened wherever a length that was counted in bytes splits a character."""
    while 0 < start < len(data) and 0x80 <= data[start] < 0xC0:
        start -= 1
    while end < len(data) and 0x80 <= data[end] < 0xC0:
        end += 1
    return start, end


def size(text: str) -> int:
    return len(text.encode())


def stands_alone(data: bytes, start: int, end: int) -> bool:
    """Whether a number is whole, rather than a piece of a decimal, a path, a version or a longer id."""
    if _HAN.search(data, max(start - 64, 0), start):
        return not _DECIMAL.search(data, max(start - 2, 0), start)
    lead = data[max(start - 3, 0) : start]
    if _JOINED_BEFORE.search(lead) and not _SENTENCE_DOT.search(lead):
        return False
    return not _JOINED_AFTER.match(data, end)
