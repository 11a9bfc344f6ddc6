"""A pseudo-terminal, for the programs that people use in one."""

import os
import re
import select
from contextlib import contextmanager

from support.waiting import wait_until

_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)|\s")
_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_PIECES = re.compile(f"{_ESCAPES.pattern}|.")


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.shown = b""

    def shows(self, words):
        """Spaces are ignored, since the clients often move the cursor instead of printing one."""
        wanted = words.replace(" ", "")
        return wanted in self._screen() or any(wanted in row for row in drawn_rows(self.shown))

    def expect(self, words):
        try:
            wait_until(lambda: self.shows(words), timeout=60)
        except AssertionError:
            raise AssertionError(f"{words!r} is not in {self._screen()[-2000:]!r}") from None

    def press_until(self, key, condition):
        """A prompt ignores keys for a moment after it appears."""

        def pressed():
            os.write(self.descriptor, key)
            select.select([], [], [], 0.3)
            self._screen()
            return condition()

        wait_until(pressed)

    def _screen(self):
        while select.select([self.descriptor], [], [], 0)[0]:
            data = os.read(self.descriptor, 65536)
            if b"\x1b[6n" in data:  # a question about where the cursor is
                os.write(self.descriptor, b"\x1b[1;1R")
            self.shown += data
        return _ESCAPES.sub("", self.shown.decode(errors="replace"))


def drawn_rows(output):
    """The rows that output leaves, without spaces. One may be drawn in parts, with others in between."""
    rows, row, column = {}, 1, 1
    for piece in (found[0] for found in _PIECES.finditer(output.decode(errors="replace"))):
        if move := _MOVE.fullmatch(piece):
            row, column = int(move[1]), int(move[2])
        elif piece in "\r\n":
            row, column = row + (piece == "\n"), 1
        elif piece.isprintable():
            rows.setdefault(row, {})[column] = piece.strip()
            column += 1
    return ["".join(cells[column] for column in sorted(cells)) for cells in rows.values()]


@contextmanager
def in_terminal(client, node, *arguments):
    import termios  # not on every platform

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    client.env["TERM"] = "xterm-256color"
    try:
        with client.started(node, arguments, stdin=theirs, stdout=theirs, stderr=theirs):
            yield Terminal(ours)
    finally:
        os.close(ours)
        os.close(theirs)
