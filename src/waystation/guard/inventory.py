"""The list of masked values that `waystation masked` shows. It describes each value and never holds one."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from waystation.conversation.request import Message
from waystation.gates.fingerprints import is_distinctive
from waystation.gates.placeholders import id_of
from waystation.gates.policy import OWN_KEY
from waystation.gates.sieve import Replacement
from waystation.lru import Lru
from waystation.store.gates import masked_values
from waystation.store.gates.masked_values import MaskedRow
from waystation.store.store import Store

if TYPE_CHECKING:
    from waystation.guard.restore.origins import Passage

MOST_UNSAVED = 20_000
DESCRIBED_SECONDS = 60  # a value is described again after this, in case its entry has been deleted
# A value that is in no message, such as one in a tool's schema, costs a search of the whole history.
_MOST_MISSES = 50
_NAME_BEFORE = re.compile(r"""(?<![\w.-])(?:--)?[A-Za-z][A-Za-z_.-]{1,40}\d?(?=["']? ?[:=] ?["']?\Z)""")
_VENDOR_PREFIX = re.compile(r"(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi)[_-]|A[KS]IA")
_KEYS_WITH_PREFIX = ("api_key", "aws_key", "github_token")


class Description(Struct):
    type: str
    rule: str
    hint: str
    source: str = ""  # the role of the message in which it was first seen
    tool: str | None = None
    file: str | None = None


class Inventory:
    """Noting is quick. The values are described and stored later, away from the request."""

    def __init__(self, store: Store) -> None:
        self.own_keys: Collection[str] = ()
        self._store = store
        self._new: list[tuple[Sequence[Replacement], Sequence[Message], float]] = []
        self._rows: list[MaskedRow] = []
        self._requests: Counter[str] = Counter()  # by placeholder
        self._described: Lru[str, float] = Lru(MOST_UNSAVED)  # when, by placeholder
        self._saving = asyncio.Lock()

    def note(
        self, placeholders: Iterable[str], found: Sequence[Replacement], history: Sequence[Message]
    ) -> None:
        """One request's placeholders, and those of its replacements that are in newly scanned text."""
        self._requests.update(placeholders)
        if found:
            self._new.append((found, history, time.time()))

    async def save(self) -> None:
        """Raises Refusal if the store is away, and then keeps what is unsaved."""
        async with self._saving:
            new, requests = self._new, self._requests
            self._new, self._requests = [], Counter()
            try:
                if new:
                    self._rows += await asyncio.to_thread(
                        lambda: [r for each in new for r in self._rows_of(*each)]
                    )
                if self._rows or requests:
                    rows, counts = self._rows[-MOST_UNSAVED:], {id_of(p): n for p, n in requests.items()}
                    await self._store.db.run(lambda tx: masked_values.record(tx, rows, counts, time.time()))
            except BaseException:
                self._requests += requests
                del self._rows[:-MOST_UNSAVED]
                raise
            self._rows = []

    def _rows_of(
        self, found: Sequence[Replacement], history: Sequence[Message], at: float
    ) -> Iterator[MaskedRow]:
        from waystation.guard.restore.origins import passages  # not at start-up: it compiles many patterns

        lately, described = at - DESCRIBED_SECONDS, self._described.get
        masked = {r.placeholder: r for r in found if r.action == "MASK"}
        new = [each for each in masked.items() if (described(each[0]) or 0) < lately]
        finder = _Finder(list(passages(history)) if new else [])
        for placeholder, replacement in new:
            self._described.put(placeholder, at)
            if any(key in replacement.value for key in self.own_keys):
                replacement = replacement._replace(type=OWN_KEY)
            place = finder.find_assigned(replacement.value) or finder.find(replacement.value)
            description = msgspec.json.encode(_describe(replacement, place))
            yield MaskedRow(id_of(placeholder), at, at, 0, 0, self._store.seal(description))


def description_of(store: Store, row: MaskedRow) -> Description:
    return msgspec.json.decode(store.unseal(bytes(row.sealed)), type=Description)


class _Finder:
    """Values come in the order of the request, so each search starts where the last one ended."""

    def __init__(self, texts: list["Passage"]) -> None:
        self._texts = texts
        self._index = self._offset = self._misses = 0
        self._words_left = _MOST_MISSES  # each costs a search of the whole history

    def find_assigned(self, value: str) -> tuple["Passage", int] | None:
        """A password that is a plain word also stands in many places where it was not masked."""
        if not self._words_left or is_distinctive(value):
            return None
        self._words_left -= 1
        assigned = re.compile(rf"""[:=] ?["']?({re.escape(value)})(?![\w./-])""")
        for passage in self._texts:
            if value in passage.text and (found := assigned.search(passage.text)):
                return passage, found.start(1)
        return None

    def find(self, value: str) -> tuple["Passage", int] | None:
        for index in range(self._index, len(self._texts)) if self._misses < _MOST_MISSES else ():
            offset = self._texts[index].text.find(value, self._offset if index == self._index else 0)
            if offset >= 0:
                self._index, self._offset = index, offset
                return self._texts[index], offset
        self._misses += 1
        if not (self._index or self._offset):
            return None
        self._index = self._offset = 0
        return self.find(value)


def _describe(replacement: Replacement, place: tuple["Passage", int] | None) -> Description:
    """The hint has the name that the value was assigned to, its length, and a key's public prefix."""
    value = replacement.value
    prefix = replacement.type in _KEYS_WITH_PREFIX and _VENDOR_PREFIX.match(value)
    hint = f"{prefix[0] if prefix else ''}... ({len(value)} characters)"
    if place is None:
        return Description(replacement.type, replacement.rule, hint)
    passage, offset = place
    line = passage.line_before(offset)[-60:]
    # In `://name:value@` the name is a user's, which is often the password too.
    if "://" not in line and (name := _NAME_BEFORE.search(line)) and value.lower() not in name[0].lower():
        hint = f"{name[0]}={hint}"
    files = [path for path in passage.files_at(offset) if value not in path]
    tool = passage.call.name[:100] if passage.call else None
    return Description(
        replacement.type, replacement.rule, hint, passage.role, tool, ", ".join(files[:3]) or None
    )
