"""What is remembered of a conversation, so that it keeps its route and its provider's cache."""

from array import array
from itertools import compress, count
from operator import ne

from msgspec import Struct
from msgspec.structs import replace

from waystation.client_setup import provider_in
from waystation.config.routes import Target
from waystation.config.sections.rules import RoutingRule
from waystation.conversation.memo import Fold, fold
from waystation.conversation.request import Json, Request, text_of
from waystation.dialects.caching import without_markers
from waystation.dialects.history import RECENT_ITEMS
from waystation.dialects.provider import ProviderDialect
from waystation.dialects.table import PROTOCOLS
from waystation.guard.masking import Masked
from waystation.lru import Lru
from waystation.router.context import RequestContext
from waystation.router.fit.adaptations import Adaptation

REMEMBERED = 4096


class Prefix(Struct, gc=False):
    """Hashes of what a provider was sent, part by part."""

    target: str
    key: str
    dialect: ProviderDialect
    parts: dict[str, "array[int]"]
    size: int


class Conversation(Struct, gc=False):
    turn: int | None = None  # its place in the rotation over targets and keys
    rule: RoutingRule | None = None
    sent: Prefix | None = None  # the latest request that was answered
    window: int | None = None  # of the model that answered it
    counted: int | None = None  # the input tokens that the provider reported for it
    adaptations: dict[str, list[Adaptation]] = {}  # by target: those that lose something
    told_full: bool = False  # the client was told that the window is full, and has not been answered since


class Conversations:
    def __init__(self) -> None:
        self._known: Lru[tuple[str | int | None, ...], Conversation] = Lru(REMEMBERED)
        self._chosen: Lru[tuple[str | None, str], str] = Lru(REMEMBERED)  # by client key and session
        self._defaults: Lru[tuple[str | None, str, str], str] = Lru(REMEMBERED)

    def default_model(self, context: RequestContext, present: str) -> str:
        """The `default_model` that the session began under. A launcher that resumes it begins it anew."""
        session = (context.key_id, context.session or context.conversation, context.started_on)
        known = None if context.opens and not context.session else self._defaults.get(session)
        if known is None:
            self._defaults.put(session, known := present)
        return known

    def chosen(self, context: RequestContext) -> str:
        """The model that the user named for this request or, for a lesser request, its session. May be ""."""
        asked, session = context.asked, (context.key_id, context.session)
        named = asked if provider_in(asked) or asked == context.launched_with else ""
        # Claude Code tries a model with a request for one token as the user switches to it.
        if context.kind == "main" or (named and context.request.max_tokens == 1):
            if context.session:
                self._chosen.put(session, named)
            return named
        if named and named != context.launched_with:
            return named
        latest = self._chosen.get(session)
        return named or context.launched_with if latest is None else latest or named

    def of(self, context: RequestContext) -> Conversation:
        # One session makes side requests of many sorts, and each sort is a conversation of its own.
        kind = _opening(context) if context.kind == "side" else context.kind
        name = (context.key_id, context.conversation, context.agent, context.asked, kind)
        conversation = None if context.opens else self._known.get((*name, context.briefing))
        if conversation is None:
            # With answers behind it and a system prompt that is new, it is the latest of its name, changed.
            earlier = None if context.opens or context.named else self._known.get(name)
            conversation = replace(earlier, adaptations={}) if earlier else Conversation()
            self._known.put((*name, context.briefing), conversation)
        if not context.named:
            self._known.put(name, conversation)
        return conversation


def _opening(context: RequestContext) -> str:
    return str(hash(next((text_of(m.parts) for m in context.request.messages if m.role == "user"), "")))


class _Unmarked(Fold[bytes]):
    def __init__(self) -> None:
        self.hashes: list[int] = []

    def add(self, items: list[bytes]) -> None:
        self.hashes += map(hash, map(without_markers, items))


def prefix_of(target: Target, key: str, body: Json, masked: Masked, request: Request) -> Prefix:
    dialect, parts = PROTOCOLS[target.provider.protocol], {}
    for name in filter(body.__contains__, dialect.setting_fields):
        parts[name] = array("q", [hash(repr(body[name]))])
    for name in (*dialect.prompt_fields, dialect.history_field):
        if not (items := masked.items.get(name)):
            continue
        if request.dialect != target.provider.protocol:  # only the client's own markers move
            parts[name] = array("q", map(hash, items))
        else:
            memo = request.memo if name == dialect.history_field else None
            parts[name] = array("q", fold(memo, _Unmarked(), None, items, 2 * RECENT_ITEMS)[1].hashes)
    return Prefix(target.name, key, dialect, parts, len(masked.body))


def why_cache_misses(before: Prefix, now: Prefix) -> str:
    """Where and why a request fails to extend the one before it; empty if it does extend it."""
    if before.target != now.target:
        return f"the conversation moved from {before.target} to {now.target}"
    if before.key != now.key:
        return "the conversation moved to another of the provider's keys"
    dialect = now.dialect
    for name in (*dialect.setting_fields, *dialect.prompt_fields, dialect.history_field):
        old, new = before.parts.get(name, array("q")), now.parts.get(name, array("q"))
        if old != (new[: len(old)] if name == dialect.history_field else new):
            at = next(compress(count(), map(ne, old, new)), None)
            return _explain(dialect, name, min(len(old), len(new)) if at is None else at, len(old), len(new))
    return ""


def rewords_last(before: Prefix, now: Prefix) -> bool:
    """Whether only the last message differs, which leaves all before it in the provider's cache."""
    history = now.dialect.history_field
    old, new = before.parts.get(history), now.parts.get(history)
    if not (old and new) or len(old) != len(new):
        return False
    return not why_cache_misses(replace(before, parts=before.parts | {history: old[:-1]}), now)


def _explain(dialect: ProviderDialect, name: str, at: int, old: int, new: int) -> str:
    if name in dialect.setting_fields:
        return f"`{name}` changed"
    if name == dialect.tools_field:
        return f"the tool list changed at {name}[{at}], from {old} tools to {new}"
    if name != dialect.history_field:
        return f"the system prompt changed at {name}[{at}]"
    if new < old:
        return f"the history changed at {name}[{at}] and shrank from {old} to {new}, as in a compaction"
    return f"the client changed {name}[{at}] of {old}" + (", the system prompt or opening" if at == 0 else "")
