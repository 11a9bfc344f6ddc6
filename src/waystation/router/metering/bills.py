"""The most that a call can be billed: what to reserve before it, and what to charge if no bill comes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Raw
from msgspec.structs import replace

from waystation.conversation import tokens
from waystation.conversation.request import Media
from waystation.conversation.usage import Usage
from waystation.router.attempt import TEMPLATE_TOKENS, Attempt
from waystation.store.keys.reservations import Reservation

TOOL_PROMPT_TOKENS = 600  # the instructions that a provider adds to a request that offers tools
MOST_PER_IMAGE = 5000  # providers scale a larger image down
# A provider that searches the web bills the results as input. Nothing limits their size, so this is a margin.
TOKENS_PER_SEARCH = 20_000
UNSTATED_SEARCHES = 4
# An estimate counts about four bytes to a token, and no token is shorter than one.
MOST_PER_ESTIMATED_TOKEN = 4
_NOT_TEXT = ("data:image/", "data:application/pdf")


def input_bound(attempt: Attempt) -> int:
    """The last reported count, and a token for each byte that is new, which no tokenizer exceeds."""
    sent, counted = attempt.conversation.sent, attempt.conversation.counted
    prefix, items = attempt.prefix, attempt.masked.items
    history = prefix.dialect.history_field
    new: Any
    if sent and counted and attempt.extends:
        old = len(sent.parts.get(history, ()))
        # Other fields, such as an output schema, may be in the prompt too, and may have changed.
        others = (item for name in items if name not in prefix.parts for item in items[name])
        size = sum(map(len, items.get(history, ())[old:])) + sum(map(len, others))
        bound, new = counted + size, attempt.body.get(history, ())[old:]
    else:
        bound, new = prefix.size + TOOL_PROMPT_TOKENS * bool(attempt.context.request.tools), attempt.body
    if media := attempt.context.media:
        bound += sum(_most_for(item) - size for item, size in _attached(new, media))
        bound += sum(_most_for(item) for item in media if not item.url.startswith("data:"))
    return bound + TEMPLATE_TOKENS + TOKENS_PER_SEARCH * hosted_searches(attempt)


def hosted_searches(attempt: Attempt) -> int:
    """How many web searches the provider itself may run in this call."""
    for tool in attempt.body.get("tools") or ():
        if type(tool) is dict and str(tool.get("type")).startswith("web_search"):
            limit = tool.get("max_uses") or attempt.body.get("max_tool_calls")
            return limit if type(limit) is int and limit > 0 else UNSTATED_SEARCHES
    return 0


def thinking_allowance(attempt: Attempt) -> int:
    """Output that the provider may generate on top of the output limit, as Qwen and SiliconFlow do."""
    if attempt.body.get("enable_thinking") is False:
        return 0
    try:
        return max(0, int(attempt.body.get("thinking_budget", 0)))
    except (TypeError, ValueError):  # the provider refuses it
        return 0


def was_counted(attempt: Attempt, estimate: Usage) -> bool:
    """Whether the provider told its input before the call broke off. Some open a stream with a dummy."""
    guess = attempt.context.tokens
    return estimate.input != guess and 2 * estimate.input > guess and not hosted_searches(attempt)


def unknown_bill(estimate: Usage, reservation: Reservation, whole: bool, counted: bool) -> Usage:
    """What a capped key pays for a call that the provider gave no count of.

    A provider may go on generating after a call is cut off, so only an answer that arrived whole can
    be charged less than was reserved.
    """
    output = reservation.output
    if whole:
        output = min(output, estimate.output * MOST_PER_ESTIMATED_TOKEN)
    return replace(estimate, input=max(estimate.input, 0 if counted else reservation.input), output=output)


def _most_for(item: Media) -> int:
    """An attachment is billed by its pixels or pages, so this is a margin and no bound."""
    return max(MOST_PER_IMAGE, 2 * tokens.in_part(item))


def _attached(sent: Any, media: Sequence[Media]) -> Iterator[tuple[Media, int]]:
    """The images and PDFs whose bytes are in this JSON value, each with the length that it has there."""
    by_length = defaultdict(list)
    for item in media:
        if item.url.startswith(_NOT_TEXT):
            by_length[len(item.url)].append(item)
            by_length[len(item.url) - item.url.find(",") - 1].append(item)
    waiting = [sent]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, Raw) and (alike := by_length.get(len(value) - len('""'))):
            yield alike[0], len(value)
