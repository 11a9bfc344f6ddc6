"""The places in which a conversation has shown a value, which say what escapes it has."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from waystation.conversation.request import Message, ToolCall
from waystation.guard.restore.argument import Argument
from waystation.guard.restore.destinations import is_among
from waystation.guard.restore.escapes import Place, place_in
from waystation.guard.restore.origins import COMMAND_KEYS, passages, paths_in

_MOST_PLACES = 20  # in one tool result


def places_of(value: str, messages: Sequence[Message]) -> list[Place]:
    """Where the user or a tool has shown the value, or else where an earlier call spelled it so."""
    shown = [
        place_in(passage.files_at(found.start()), passage.line_before(found.start()))
        for passage in passages(messages)
        if passage.role != "assistant" and value in passage.text
        for found in islice(re.finditer(re.escape(value), passage.text), _MOST_PLACES)
    ]
    calls = (part for message in messages for part in message.parts if type(part) is ToolCall)
    return shown or [place for call in calls for place in _places_in_call(value, call)]


def lead_in_file(text: str, paths: list[str], messages: Sequence[Message]) -> str:
    """What stands before this text in its line, where a tool last showed one of these files."""
    leads = [
        passage.line_before(at)
        for passage in passages(messages)
        if text and (at := passage.text.find(text)) >= 0
        if any(is_among(path, passage.files_at(at)) for path in paths)
    ]
    return leads[-1] if leads else ""


def _places_in_call(value: str, call: ToolCall) -> Iterator[Place]:
    try:
        arguments = msgspec.json.decode(call.arguments, type=dict[str, Any])
    except ValueError:
        arguments = {"": call.arguments}  # a patch
    for key, text in arguments.items():
        if isinstance(text, str) and (found := re.search(re.escape(value), text)):
            argument = Argument(text, "shell" if key in COMMAND_KEYS else "text", paths_in(arguments))
            yield argument.place(found, argument.destination(found, ()))
