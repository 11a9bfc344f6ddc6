"""The tool calls of one Chat Completions reply, put together from their fragments."""

from msgspec import Struct

from waystation.conversation.request import Json, ToolCall
from waystation.dialects.arguments import assembled, parsed
from waystation.dialects.chat.chunks import Fragment, Function
from waystation.dialects.wire import dumps

_MOST_SEAMS = 50  # that are looked into in one call, which keeps the time linear


class _OpenCall(Struct):
    id: str = ""
    name: str = ""
    pieces: list[str] = []
    signature: Json | None = None
    seams: int = 0
    follows: bool = False  # it has the id, name and index of the call before it, and may only repeat that


class OpenCalls:
    def __init__(self) -> None:
        self.calls: list[_OpenCall] = []
        self._by_id: dict[str, _OpenCall] = {}
        self._by_index: dict[int | str | None, _OpenCall] = {}

    def add(self, fragment: Fragment, whole: bool) -> list[str]:
        """Returns the pieces of the arguments of the fragment's call."""
        function, index, call_id = fragment.function or fragment, fragment.index, str(fragment.id or "")
        call = None if whole else self._continued(call_id, index, function)
        if call is None:
            last = self._by_index.get(index)
            same = last and last is self.calls[-1] and (last.id, last.name) == (call_id, function.name)
            call = _OpenCall(follows=bool(same and call_id and not whole))
            self.calls.append(call)
        self._by_index[index] = call
        if call_id:
            call.id = call.id or call_id
            self._by_id[call_id] = call
        if name := function.name:
            call.name = name if name.startswith(call.name) else call.name + name
        call.signature = fragment.extra_content or call.signature
        if arguments := function.arguments:
            call.pieces.append(arguments if type(arguments) is str else dumps(arguments))
        return call.pieces

    def finished(self, cut_off: bool) -> list[tuple[ToolCall, Json | None]]:
        """Each call, with its signature."""
        done: list[tuple[ToolCall, Json | None]] = []
        for call in self.calls:
            arguments = assembled(call.pieces, cut_off and call is self.calls[-1])
            if (
                call.follows
                and parsed(both := assembled([done[-1][0].arguments, arguments], True)) is not None
            ):
                done[-1] = ToolCall(call.id, call.name, both), done[-1][1] or call.signature
            elif arguments or call.id or call.name:
                done.append((ToolCall(call.id, call.name, arguments), call.signature))
        return done

    def _continued(self, call_id: str, index: int | str | None, function: Function) -> _OpenCall | None:
        """The call that a fragment belongs to. Ids and indexes both repeat and both go missing."""
        at_index = self._by_index.get(index)
        with_id = self._by_id.get(call_id)
        known = at_index if at_index and call_id and at_index.id == call_id else with_id or at_index
        if not function.name:
            if known or (call_id and index is not None):
                return known
            return self.calls[-1] if self.calls else None
        if known is None or known is not at_index:
            # A name at a new index starts a call, even under an id that was used before.
            return known if index is None else None
        if call_id and known.id and call_id != known.id:
            return None
        if known.id and not call_id and not known.pieces:
            return known  # the rest of its name
        if known.name and (known.name != function.name or _is_complete(known, function.arguments)):
            return None
        return known


def _is_complete(call: _OpenCall, following: object) -> bool:
    """Only a seam that could lie between two calls is worth parsing all that came before it."""
    goes_on = isinstance(following, str) and following.lstrip()[:1] not in ("", "{")
    if goes_on or not call.pieces or not call.pieces[-1].rstrip().endswith("}"):
        return False
    call.seams += 1
    return call.seams <= _MOST_SEAMS and parsed(assembled(call.pieces, cut_off=True)) is not None
