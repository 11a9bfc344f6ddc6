"""Memory that forgets what was used longest ago."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Lru(Generic[K, V]):
    """A mapping whose entries' sizes add up to at most `capacity`."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._used = 0

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: K) -> V | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: K, value: V, size: int = 1) -> None:
        if size > self.capacity:
            return
        if old := self._entries.pop(key, None):
            self._used -= old[1]
        self._entries[key] = (value, size)
        self._used += size
        while self._used > self.capacity:
            self._used -= self._entries.popitem(last=False)[1][1]
