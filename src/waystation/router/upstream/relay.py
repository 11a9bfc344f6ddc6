"""A provider's stream, passed on to the client as it comes."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event, Finish
from waystation.conversation.request import Reasoning, Text
from waystation.dialects.reader import ReplyReader
from waystation.router.upstream.response import ProviderResponse

PassOn = Callable[[list[Event], bytes], list[Event]]

USAGE_SECONDS = 5.0  # the longest wait between the end of an answer and its usage
_ENDINGS = (Finish, Failure)


class Recipient(Protocol):
    """Takes a reply's events as they come."""

    def send(self, events: list[Event]) -> bool:
        """Returns whether there is room for more."""

    async def drain(self) -> None:
        """Waits until there is, which makes the provider wait as well."""


class Relay:
    def __init__(
        self, response: ProviderResponse, reader: ReplyReader, pass_on: PassOn, recipient: Recipient | None
    ) -> None:
        self.delivered = False
        self._response = response
        self._reader = reader
        self._pass_on = pass_on
        self._recipient = recipient
        self._held: list[Event] = []
        self._over = False
        self._has_room = True
        self._heard, self._heard_at = 0, time.monotonic()

    async def run(self) -> list[Event]:
        """The reply's last events. The others have been delivered."""
        while not self._over:
            if self._recipient and not self._has_room:
                await self._recipient.drain()
                self._has_room = True
            if self._reader.reason:
                self._take(await self._read_usage())
            else:
                await self._response.follow(self._take)
        return self._held

    def _take(self, data: bytes) -> bool:
        """Returns whether the next read can come straight here too. This runs for every token."""
        reader, held = self._reader, self._held
        held += self._pass_on(reader.feed(data), data)
        if not data or (held and type(held[-1]) in _ENDINGS):
            self._over = True
            return False
        if held and self._recipient and (self.delivered or has_content(held)):
            self.delivered, self._held = True, []
            self._has_room = self._recipient.send(held)
        if reader.heard > self._heard:
            self._heard, self._heard_at = reader.heard, time.monotonic()
        else:
            self._response.check_heartbeats(self._heard_at)
        return self._has_room and not reader.reason

    async def _read_usage(self) -> bytes:
        """The answer is whole by now, so a stream that fails or lingers has only failed to tell its usage."""
        left = self._heard_at + min(USAGE_SECONDS, self._response.timeout) - time.monotonic()
        try:
            async with asyncio.timeout(left):
                return await self._response.read()
        except (TimeoutError, Failure):
            return b""


def has_content(events: list[Event]) -> bool:
    return Text in map(type, events) or any(type(event) is Reasoning and event.text for event in events)
