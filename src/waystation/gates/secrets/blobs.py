"""Private keys, and text that is too random to be anything but a secret."""

import re
from collections.abc import Iterator

from waystation.gates.engine import Rule, Span, from_utf8
from waystation.gates.secrets.shape import is_example, is_random

LONGEST_KEY = 16_384
# Between two lines of a key there may be a line break, written out or not, quotes, a diff's mark, or the
# line number and file name that a tool puts in front.
_RUN = re.compile(rb"\\+[nrt]|(?:^|(?<=\n))[+-]|([A-Za-z0-9+/]+={0,2})")
_MARK = re.compile(rb"-----(BEGIN|END) [A-Z0-9 ]+-----|\x00")
# What precedes random text that is public: a digest, an embedded file, a public key, or a request's id.
_PUBLIC_BEFORE = re.compile(
    rb"""(?i)(?:base64,|h1:|ssh-(?:rsa|ed25519|dss) |nistp\d+ |(?:integrity|digest|checksum|hash|sha\d+|nonce|"""
    rb"""mappings|boundary|etag|\bid|_id)\W{1,5}|://[^\s"'?]*)$"""
)
_PUBLIC_START = re.compile(
    r"(?:sha\d+|md5|toolu|srvtoolu|msg|call|req|resp|chatcmpl|pk|price|cus|pi)[_-]|MII|iVBOR|R0lGOD|AGFzbQ"
)
_WRAPPED = re.compile(rb"""[\s"'+\\,bnr]{1,24}[A-Za-z0-9+/]{40}""")
_WRAPPED_BEFORE = re.compile(rb"""[A-Za-z0-9+/]{40}[\s"'+\\,b]*\n[\s"'+b]*$|[A-Za-z0-9+/]{40}\\$""")


def key_lines(data: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """Where the key's own characters lie between its two marks."""
    runs = [match.span(1) for match in _RUN.finditer(data, start, end) if match[1]]
    long = [n for n, (first, last) in enumerate(runs) if last - first >= 16]
    if not long:
        return []
    # The last line may be short. It is the next run that is not a line number.
    rest = (
        (first, last) for first, last in runs[long[-1] + 1 : long[-1] + 4] if not data[first:last].isdigit()
    )
    tail = [
        (first, last)
        for first, last in rest
        if (last - first) % 4 == 0 and data[last : last + 1] not in b" ."
    ]
    return [runs[n] for n in long] + tail[:1]


def _from_beginning(data: bytes, start: int, end: int) -> Iterator[Span]:
    mark = _MARK.search(data, end, end + LONGEST_KEY)
    lines = key_lines(data, end, mark.start() if mark else min(len(data), end + LONGEST_KEY))
    if not lines or lines[0][0] - end > 200:
        return  # code that only names the mark
    if mark and mark[1] == b"END":
        yield start, mark.end(), 0.99
        return
    last = lines[0][1]
    for first, following in lines:  # the key was cut off, so it ends where its lines stop
        if first - last < 40:
            last = following
    yield start, last, 0.95


def _from_ending(data: bytes, start: int, end: int) -> Iterator[Span]:
    """The rest of a key whose beginning is not shown."""
    window = max(0, start - LONGEST_KEY)
    window = max(window, data.rfind(b"-----", window, start), data.rfind(b"\0", window, start))
    first = start
    for line_start, line_end in reversed(key_lines(data, window, start)):
        if first - line_end < 40:
            first = line_start
    if start - first > 40:
        yield first, end, 0.9


def _random(data: bytes, start: int, end: int) -> Iterator[Span]:
    start += data[start - 1 : start] == b"\\"  # the letter of a written-out line break
    value = from_utf8(data[start:end])
    if not is_random(value) or is_example(value) or _PUBLIC_START.match(value):
        return
    before = data[max(0, start - 100) : start]
    # Lines of base64 one after another are a certificate or an attachment.
    wrapped = (len(value) >= 60 and _WRAPPED.match(data, end)) or _WRAPPED_BEFORE.search(before)
    if wrapped or _PUBLIC_BEFORE.search(before):
        return
    if len(value) >= 32 or re.match(r"[a-z]{2,10}[_-]", value):
        yield start, end, 0.6


RULES = (
    Rule(
        "private-key",
        "private_key",
        "-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
        0.99,
        refine=_from_beginning,
    ),
    Rule(
        "private-key-end",
        "private_key",
        "-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
        0.9,
        refine=_from_ending,
    ),
    Rule(
        "putty-key",
        "private_key",
        r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}\s+)+)",
        0.95,
        trigger="Private-Lines",
    ),
    Rule(
        "random",
        "high_entropy",
        "[A-Za-z0-9][A-Za-z0-9+/_-]{23,}={0,2}",
        0.6,
        refine=_random,
        # Changes of case and digit that random text nearly always has, and names in code seldom do.
        trigger="[a-z][0-9]+[A-Z][A-Za-z]*[0-9]|[A-Z][0-9]+[a-z]+[A-Z0-9]|[0-9][a-wyz]+[A-Z]+[0-9]|[0-9][A-Z]+[a-z]{1,2}[A-Z0-9]",
    ),
)
