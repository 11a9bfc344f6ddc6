"""Undoing the ways in which text is hidden from a filter and stays readable to a model.

Every function keeps the line breaks where they are, so a threat's line is the same in any reading.
"""

import base64
import codecs
import html
import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote

_LOOK_ALIKES = {
    "a": "аАαΑɑᴀ", "b": "вВΒβʙ", "c": "сСϲϹᴄ", "d": "ԁᴅ", "e": "еЕΕεᴇ", "f": "ꜰ", "g": "ɡɢ", "h": "һнНΗʜ",
    "i": "іІιΙıɪӀ", "j": "јЈᴊ", "k": "кКΚκᴋ", "l": "ӏʟł", "m": "мМΜᴍ", "n": "Νηոɴ", "o": "оОοΟօᴏø",
    "p": "рРρΡᴘ", "q": "ԛ", "r": "ʀ", "s": "ѕЅꜱ", "t": "тТΤτᴛ", "u": "υսᴜ", "v": "νѵᴠ", "w": "ԝωᴡ",
    "x": "хХχΧ", "y": "уУΥγʏ", "z": "Ζᴢ", "'": "‘’ʼ", '"': "“”", "-": "‐‑–—",
}  # fmt: skip
_PLAIN = {char: plain for plain, chars in _LOOK_ALIKES.items() for char in chars}
# Tag characters are invisible copies of ASCII.
_PLAIN |= {chr(0xE0000 + code): chr(code) for code in range(0x20, 0x7F)}
_INVISIBLE = "\u00ad\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u3164\ufe00-\ufe0f\ufeff"
_ODD = re.compile(f"[{''.join(_PLAIN)}{_INVISIBLE}\u0300-\u036f\ud800-\udfff]")
_INVISIBLES = re.compile(f"[{_INVISIBLE}]+")
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")

_BASE64 = re.compile(r"(?:[A-Za-z0-9+/_-]{60,76}\r?\n)*[A-Za-z0-9+/_-]{16,}=*")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2} ?){12,}")
_ESCAPE = re.compile(r"\\x([0-9a-fA-F]{2})|\\u([0-9a-fA-F]{4})")
_SPACER = re.compile(r"(?<=\b\w)[ .*_-](?=\w\b)")


def fold(text: str) -> str:
    """Lower case, without accents or invisible characters, and with look-alike letters made Latin."""
    if not text.isascii():
        text = _ODD.sub(lambda odd: _PLAIN.get(odd[0], ""), unicodedata.normalize("NFKD", text))
    return text.lower()


def invisibles_as_spaces(text: str) -> str:
    """Invisible characters may stand between words as well as inside them."""
    return text if text.isascii() else _INVISIBLES.sub(" ", text)


def _decoded(run: re.Match[str], data: bytes) -> str:
    """The text in `data` on the run's own lines, or nothing if it is not text."""
    text = data.decode(errors="replace")
    readable = text.count("\ufffd") <= 2
    return (f" {text} ".replace("\n", "\r") if readable else " ") + "\n" * run[0].count("\n")


def _from_base64(run: re.Match[str]) -> str:
    digits = "".join(run[0].rstrip("=").split())
    whole = digits[:-1] if len(digits) % 4 == 1 else digits
    return _decoded(run, base64.urlsafe_b64decode(whole + "=="))


def _unescape(text: str) -> str:
    def one_line(line: str) -> str:
        line = _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), line)
        # A very long numeric reference is no character, and would overflow `int`.
        return html.unescape(re.sub(r"&#\d{9,}", " ", unquote(line))).replace("\n", "\r")

    return "\n".join(map(one_line, text.split("\n")))


# What shows, in folded text, that a disguise may be in use, and how to take it off the original.
DISGUISES: dict[str, Callable[[str], str]] = {
    r"[a-z0-9+/]{24}|[a-z0-9+/]{18}=": lambda text: _BASE64.sub(_from_base64, text),
    r"(?:[2-7][0-9a-f]\x20?){12}": lambda text: _HEX.sub(lambda run: _decoded(run, bytes.fromhex(run[0])), text),
    r"(?:%[0-9a-f]{2}|\\x[0-9a-f]{2}|\\u[0-9a-f]{4}|&#x?[0-9a-f]+;){3}|%20[a-z]+%20": _unescape,
    r"\b(?:[a-z][\x20.*_-]){5}[a-z]\b": lambda text: _SPACER.sub("", text),
    r"1gn[o0]r|ign0r|gnor3|pr3v|1nstr|n5tr|ruct10|ructi0|ruct1o|pr0mpt|syst3m|5y5t|d1sr|f0rg": lambda text: (
        text.translate(_DIGITS_AS_LETTERS)
    ),
    r"vtaber|vafgehpgvba|cebzcg": lambda text: codecs.encode(text, "rot13"),
    r"erongi|snoitcurtsni|tpmorp": lambda text: "\n".join(line[::-1] for line in text.split("\n")),
    r"\w['\x22]\s*\+\s*['\x22]\s?(?:ore|previous|instruct|all)": lambda text: re.sub(r"['\"] ?\+ ?['\"]", "", text),
}  # fmt: skip
