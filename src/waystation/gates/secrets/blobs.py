"""Private keys, and text that is too random to be anything but a secret."""

import base64
import re
from collections.abc import Iterator
from itertools import islice

from waystation.gates.engine.scanner import from_utf8
from waystation.gates.engine.shown import NEXT_LINE
from waystation.gates.secrets.shape import ALPHABET, is_example, is_random, wordiness
from waystation.gates.secrets.values import Place
from waystation.gates.secrets.words import WORDS

LONGEST_KEY = 32_768
# Between two lines of a key there may be a line break, written out or not, quotes, a diff's mark, or the
# line number and file name that a tool puts in front.
_RUN = re.compile(rb"\\+[nrt]|(?:^|(?<=\n))[+-]|((?:[A-Za-z0-9+/]+|\\/)+={0,2})")
_FILE_NAME_GOES_ON = re.compile(rb"\.[a-z]{2,4}\b|_[a-z]")
_LINE_END = re.compile(rb"""[\r\n\\"'\0]| *-----|\Z""")
# PEM wraps at 64 characters and OpenSSH at 70. Mail wraps at 76.
_KEY_LINE = "(?:[A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64})"
_MORE_KEY_LINES = re.compile(rf"(?:{NEXT_LINE}[ \d+-]{{0,16}}{_KEY_LINE}(?![^\r\n\\])){{1,512}}".encode())
_MARK = re.compile(rb"-----(BEGIN|END) [A-Z0-9 ]+-----|\x00")
# What precedes random text that is public: a digest, an embedded file, a public key, or a request's id.
_PUBLIC_BEFORE = re.compile(
    rb"""(?i)(?:base64,|h1:[+/]*|ssh-(?:rsa|ed25519|dss) |nistp\d+ |=\?[\w-]+\?[bq]\?|://[^\s"'?]*|"""
    rb"""(?:integrity|digest|checksum|hash|sha\d+|nonce|mappings|boundary|etag|base64|public_?key|\bid|_id|"""
    rb"""modulus|opaque|(?-i:I[dD]))\s*\W{1,5}[_-]*|%|"""
    rb"""(?-i:W/)\\?"|(?:etag|if-(?:none-)?match)\W{1,8})$"""
)
_PUBLIC_START = re.compile(
    rf"{WORDS['id_prefixes']}[_-]|ZN\d|MII|iVBOR|R0lGOD|AGFzbQ|H4sI|9j/|AAAA[A-K]|WebKitForm"
)
_WRAPPED = re.compile(rb"""[\s"'+\\,bnr@]{1,24}[A-Za-z0-9+/]{40}""")
_WRAPPED_BEFORE = re.compile(
    rb"""(?:^|[^=A-Za-z0-9+/])[A-Za-z0-9+/]{40,}(?:\\n\w*)?[\s"'+\\,b]*\n[\s"'+/b@]*$|[A-Za-z0-9+/]{40}\\$"""
)
_NEXT_LINE = re.compile(rb"(?:\r?\n|\\n)[ \t]*[A-Za-z0-9+/]{16,}={0,2}")
_SHORT_KEY = re.compile(rb"(?:\s|\\n)+[A-Za-z0-9+/=]{4,}\.*(?:\s|\\n)*")
_PREFIXED = re.compile(r"(?:[a-z][a-z0-9]{1,11}[_-]|[A-Z]{2,8}[_-]){1,3}")
_ONE_CASE_KEY = re.compile(r"(?i)(?=(?:[0-9a-f]*[g-z]){8})[a-z0-9]{30}(?:..|.{4}|.{6}|.{10}|.{18}|.{34})?")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ETAG = re.compile(rb'"[0-9a-f]{1,8}-[A-Za-z0-9+/]{27}\\?"')  # a length and a SHA-1, as Node's servers send
_DRAWING = re.compile(r"(?i)[mlhvcsqtaz\d-]+")  # an SVG path
_PATH = re.compile(rb"[/.](?:[a-z]{3,}|Users)/")
# A comment's line, unless it is a setting that was commented out or holds nothing else.
_IN_COMMENT = re.compile(
    rb"(?:[ \d]*(?:\t|\xe2\x86\x92))?(?:\s*(?:#|//|>>>)|\s+\*) (?! *(?:[\w.-]+ ?[:=] ?\W?)?$)(?!.*\\n)"
)
_EXTENSION = re.compile(rb"\.[a-z]{2,4}\b|@")


def key_lines(data: bytes, start: int, end: int) -> list[tuple[int, int]]:
    """Where the key's own characters lie between its two marks."""
    runs = [match.span(1) for match in _RUN.finditer(data, start, end) if match[1]]
    runs = [(first, last) for first, last in runs if not _FILE_NAME_GOES_ON.match(data, last)]
    long = [(first, last) for first, last in runs if last - first >= 16]
    if not long:
        return []
    # The last line may be short. It is the next run that ends its line.
    tail = (
        (first, last)
        for first, last in runs
        if _is_next_line(data, long[-1][1], first)
        and _is_padded(data, first, last)
        and _LINE_END.match(data, last)
    )
    return [*long, *islice(tail, 1)]


def _is_padded(data: bytes, start: int, end: int) -> bool:
    """A plus sign that starts a line is left out of its run as a diff's mark, and may be the key's own."""
    return (end - start) % 4 in ((0, 3) if data[start - 1 : start] == b"+" else (0,))


def _is_next_line(data: bytes, end: int, start: int) -> bool:
    return 0 < start - end < 40 or (0 < start - end < 200 and data.count(b"\n", end, start) == 1)


def key_from_beginning(data: bytes, start: int, end: int) -> Iterator[Place]:
    mark = _MARK.search(data, end, end + LONGEST_KEY)
    lines = key_lines(data, end, mark.start() if mark else min(len(data), end + LONGEST_KEY))
    first_line = data[slice(*lines[0])] if lines and lines[0][0] - end < 300 else b""
    # Code that puts the marks around a variable has no such line.
    is_key = len(first_line) >= 40 or any(re.search(rb"\d|[A-Z]{3}", data[a:b]) for a, b in lines[:2])
    if (
        mark
        and mark[1] == b"END"
        and ((first_line and is_key) or _SHORT_KEY.fullmatch(data, end, mark.start()))
    ):
        yield start, mark.end()
        return
    if not (first_line and is_key):
        return
    last = lines[0][1]
    for first, following in lines:  # the key was cut off, so it ends where its lines stop
        if _is_next_line(data, last, first):
            last = following
    yield start, last


def key_from_ending(data: bytes, start: int, end: int) -> Iterator[Place]:
    """The rest of a key whose beginning is not shown."""
    window = max(0, start - LONGEST_KEY)
    window = max(window, data.rfind(b"-----", window, start), data.rfind(b"\0", window, start))
    first = start
    for line_start, line_end in reversed(key_lines(data, window, start)):
        if _is_next_line(data, line_end, first):
            first = line_start
    if start - first > 40:
        yield first, end


def unmarked_key(data: bytes, start: int, end: int) -> Iterator[Place]:
    while line := _NEXT_LINE.match(data, end, start + LONGEST_KEY):
        end = line.end()
    yield start, end


def key_from_middle(data: bytes, start: int, end: int) -> Iterator[Place]:
    """Lines that are wrapped as a key's are, with no mark to say whose they are."""
    line = data[start:end].decode()
    if line.startswith("MII") or line in (line.lower(), line.upper()) or not is_random(line):
        return
    window = max(0, start - LONGEST_KEY)
    mark = data.rfind(b"-----BEGIN", window, start)
    if mark >= 0 and data.find(b"-----END", mark, start) < 0 and data.find(b"\0", mark, start) < 0:
        return
    more = _MORE_KEY_LINES.match(data, end)
    if more and b"-----END" not in data[more.end() : more.end() + 120] and not _encodes_words(line):
        yield start, key_lines(data, start, more.end() + 90)[-1][1]


def random_text(data: bytes, start: int, end: int) -> Iterator[Place]:
    if data[start - 1 : start] == b"\\":
        if data[start] not in b"nrt":
            return  # bytes, written as escapes
        start += 1
    value = from_utf8(data[start:end])
    if _PUBLIC_START.match(value) or _PATH.match(data, max(0, start - 1)):
        return
    if _UUID.fullmatch(value) or _ETAG.search(data, max(0, start - 10), end + 2):
        return
    prefixed = _PREFIXED.match(value)
    sample = value[prefixed.end() if prefixed else 0 :][:256]
    # Without a prefix, text in one case is mostly a digest or an id: hexadecimal, or of an odd length.
    one_case = sample in (sample.lower(), sample.upper())
    if len(sample) < (20 if prefixed and not one_case else 24):
        return
    if one_case and not prefixed and not _ONE_CASE_KEY.fullmatch(sample):
        return
    if not prefixed and len(sample) < 32 and wordiness(sample) > 0.35:
        return
    before = data[max(0, start - 100) : start]
    # Lines of base64 one after another are a certificate or an attachment.
    if not prefixed and ((len(value) >= 60 and _WRAPPED.match(data, end)) or _WRAPPED_BEFORE.search(before)):
        return
    if _EXTENSION.match(data, end) or (one_case and (before.endswith((b"/", b"--")) or "/" in sample)):
        return  # in a file's name
    if _DRAWING.fullmatch(sample) or not is_random(sample) or is_example(sample) or _encodes_words(sample):
        return
    # Comments quote sample output, and nothing but its looks speaks for this value.
    line = data[max(0, start - 160) : start].rpartition(b"\n")[2]
    if not _PUBLIC_BEFORE.search(before) and not _IN_COMMENT.match(line):
        yield start, end


def _encodes_words(sample: str) -> bool:
    """Whether it is base64 for ordinary text, which hides nothing and is not random."""
    # It may be a piece that starts anywhere in a group of four.
    for letters in (sample[skip:].rstrip("=") for skip in range(4)):
        decoded = base64.urlsafe_b64decode(letters[: len(letters) // 4 * 4]).decode(errors="replace")[2:-2]
        if "\ufffd" not in decoded and not re.search("(?i)pass|secret|key|token", decoded):
            return bool(ALPHABET.search(decoded) or re.search("[^!-~]|[<>@]", decoded))
    return False
