"""What one turn of a conversation leaves for the next, so that only the end of a history is worked on.

The server gives a repeated part of a body the very objects that it decoded last time. Every later step
(reading, fitting, writing, counting) is a fold over a list. It saves its state near the end of the list,
and next turn goes on from there if the list begins with the same objects. It then yields the same objects
as before in its turn, so the next step can do likewise. Nothing in a history may be changed in place.
"""

from collections.abc import Callable
from operator import is_
from typing import Any, Generic, NamedTuple, Self, TypeVar

from waystation.slices import is_sliced, pause

T = TypeVar("T")
F = TypeVar("F", bound="Fold[Any]")

_CONTAINERS = {list, dict, set}
_BATCH = 8  # items between pauses


class Fold(Generic[T]):
    """The state of one pass over a list. It must not refer to the request, which refers to it."""

    def add(self, items: list[T]) -> None:
        raise NotImplementedError

    def can_split(self, items: list[T], at: int) -> bool:
        """Whether adding `items[:at]` and then the rest is the same as adding them all at once."""
        return True

    def fork(self) -> Self:
        """A copy to add to, which leaves this one as it is."""
        forked = object.__new__(type(self))
        forked.__dict__ = {k: v.copy() if type(v) in _CONTAINERS else v for k, v in vars(self).items()}
        return forked


class _Saved(NamedTuple):
    key: object
    items: list[Any]
    state: Any


class Memo:
    """It belongs to one conversation of one client key. Its entries are replaced whole, never changed."""

    def __init__(self) -> None:
        self._saved: dict[object, _Saved] = {}

    def get(self, name: object, key: object) -> Any:
        """What `put` was last given under this name, if that was with an equal key."""
        saved = self._saved.get(name)
        return saved.state if saved and saved.key == key else None

    def put(self, name: object, key: object, value: object) -> None:
        self._saved[name] = _Saved(key, [], value)

    def fold(self, empty: F, key: object, items: list[Any], recent: int) -> tuple[F, F]:
        """The state before the last `recent` items or a few more, and the state after them all.

        `key` holds everything besides the items that the state depends on.
        """
        state, done = empty, 0
        saved = self._saved.get(type(empty))
        if saved and saved.key == key and _resumes(saved, items):
            state, done = saved.state, len(saved.items)
        settled = next(
            (at for at in range(len(items) - recent, done, -1) if empty.can_split(items, at)), done
        )
        if settled > done:
            state = _added(state.fork(), items, done, settled)
            self._saved[type(empty)] = _Saved(key, items[:settled], state)
        return state, _added(state.fork(), items, settled, len(items))


def fold(memo: Memo | None, empty: F, key: object, items: list[Any], recent: int) -> tuple[F, F]:
    """`Memo.fold`, for a request that may have no memo."""
    return memo.fold(empty, key, items, recent) if memo else (empty, _added(empty, items, 0, len(items)))


def reused(memo: Memo | None, name: str, key: object, sources: list[Any], make: Callable[[], T]) -> T:
    """What `make` gave last turn, if that had an equal `key` and these very objects as its `sources`."""
    if memo is None:
        return make()
    before: tuple[list[Any], T] | None = memo.get(name, key)
    if not (before and len(before[0]) == len(sources) and all(map(is_, before[0], sources))):
        memo.put(name, key, before := (sources, make()))
    return before[1]


def _resumes(saved: _Saved, items: list[Any]) -> bool:
    done = len(saved.items)
    return done <= len(items) and all(map(is_, saved.items, items)) and saved.state.can_split(items, done)


def _added(state: F, items: list[Any], start: int, end: int) -> F:
    if not is_sliced():
        state.add(items[start:end])
        return state
    while start < end:
        stop = min(start + _BATCH, end)
        while stop < end and not state.can_split(items, stop):
            stop += 1
        state.add(items[start:stop])
        start = stop
        pause()
    return state
