"""Text as a person sees it: without a terminal's colour codes, and with no-break spaces as plain ones."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from waystation.gates.findings import Finding

COLOUR_CODE = r"\x1b\[[0-9;:]{0,64}[mK]"
_NO_BREAK_SPACE = b"\xc2\xa0"
_UNSEEN = re.compile(COLOUR_CODE.encode() + b"|" + _NO_BREAK_SPACE)


def has_unseen(data: bytes) -> bool:
    # A search for one byte is twenty times as fast as one for two.
    return 0x1B in data or (0xC2 in data and _NO_BREAK_SPACE in data)


def as_shown(data: bytes) -> bytes:
    return _UNSEEN.sub(lambda match: _shown(match[0]), data)


def as_written(data: bytes, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings in `as_shown(data)`, with their offsets in `data`."""
    # From each of these offsets in the shown text on, this many bytes have been left out.
    offsets, left_out = [0], [0]
    for match in _UNSEEN.finditer(data):
        left_out.append(left_out[-1] + len(match[0]) - len(_shown(match[0])))
        offsets.append(match.end() - left_out[-1])
    for finding in findings:
        first, last = (n + left_out[bisect_right(offsets, n) - 1] for n in (finding.start, finding.end - 1))
        yield finding._replace(start=first, end=last + 1 + data.startswith(_NO_BREAK_SPACE, last))


def _shown(unseen: bytes) -> bytes:
    return b" " if unseen == _NO_BREAK_SPACE else b""
