"""Whose reasoning is whose, and the reasoning that clients did not send back."""

from msgspec.structs import replace

from waystation.conversation.reply import Event, joined
from waystation.conversation.request import Message, Part, Reasoning, Request, ToolCall
from waystation.dialects.carried import identity_of
from waystation.dialects.wire import encode
from waystation.lru import Lru

REMEMBERED_BYTES = 8 << 20
ENTRY_BYTES = 1000  # what Python needs around the text
REMEMBERED_ISSUERS = 20_000
NOBODY = "unknown"


class ReasoningMemory:
    """A client of the provider's own dialect gets signatures untouched, so they cannot name their issuer."""

    def __init__(self) -> None:
        self._issuers: Lru[int, str] = Lru(REMEMBERED_ISSUERS)
        self._by_call: Lru[tuple[str | None, str], list[Reasoning]] = Lru(REMEMBERED_BYTES)

    def remember(self, owner: str | None, reply: list[Event]) -> None:
        if Reasoning not in map(type, reply):
            return
        whole = joined(reply)
        reasoning = [event for event in whole if type(event) is Reasoning]
        for part in reasoning:
            self._issuers.put(identity_of(part), part.issuer)
        if call := next((event for event in whole if type(event) is ToolCall), None):
            self._by_call.put((owner, call.id), reasoning, len(encode(reasoning)) + ENTRY_BYTES)

    def complete(self, owner: str | None, request: Request) -> None:
        """Give each piece of reasoning in a history its issuer, and put back what a tool turn lost."""
        if not self._issuers:  # no model has shown any
            return
        changed: dict[int, list[Part]] = {}  # the new parts of messages, by index
        messages = request.messages
        marked = False  # whether the turn under way has reasoning whose issuer is known
        start = 0
        for index, message in enumerate(messages):
            if message.role != "assistant":
                marked, start = False, index + 1
                continue
            replaced = False
            for place, part in enumerate(message.parts):
                if type(part) is Reasoning and not replaced:
                    if not part.issuer and (issuer := self._issuers.get(identity_of(part))):
                        part = changed.setdefault(index, [*message.parts])[place] = replace(
                            part, issuer=issuer
                        )
                    # A Chat client has nowhere to keep the state of the other dialects.
                    marked |= bool(part.issuer) and (request.dialect != "chat" or part.issuer == NOBODY)
                elif type(part) is ToolCall and not marked and (lost := self._by_call.get((owner, part.id))):
                    for n in range(start, index + 1):
                        changed[n] = [kept for kept in messages[n].parts if type(kept) is not Reasoning]
                    changed[start][:0] = map(self._checked, lost)
                    marked = replaced = True
        if changed:
            request.messages = _with_parts(request, changed)

    def disown(self, request: Request) -> bool:
        """Keep refused state from every provider. Returns whether there was any.

        State of unknown origin goes first. The rest can be refused too, under a key of another account.
        """
        signed = [
            part
            for message in request.messages
            for part in message.parts
            if type(part) is Reasoning and part.state and part.issuer != NOBODY
        ]
        strangers = [part for part in signed if not part.issuer] or signed
        for part in strangers:
            self._issuers.put(identity_of(part), NOBODY)
        refused = set(map(id, strangers))
        request.messages = [
            replace(
                m,
                parts=[self._checked(p) if type(p) is Reasoning and id(p) in refused else p for p in m.parts],
            )
            for m in request.messages
        ]
        return bool(strangers)

    def _checked(self, part: Reasoning) -> Reasoning:
        return replace(part, issuer=NOBODY) if self._issuers.get(identity_of(part)) == NOBODY else part


def _with_parts(request: Request, changed: dict[int, list[Part]]) -> list[Message]:
    """A message that is completed as it was last turn stays the same object, for the steps that follow."""
    earlier = (request.memo and request.memo.get(ReasoningMemory, None)) or {}
    messages, made = [*request.messages], {}
    for index, parts in changed.items():
        sent, completed = earlier.get(index, (None, None))
        if sent is not messages[index] or completed.parts != parts:
            sent, completed = messages[index], replace(messages[index], parts=parts)
        messages[index], made[index] = completed, (sent, completed)
    if request.memo:
        request.memo.put(ReasoningMemory, None, made)
    return messages
