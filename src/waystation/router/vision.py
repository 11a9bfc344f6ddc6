"""Descriptions of images, from a model that reads them, for a model that does not."""

import hashlib
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice

from waystation.catalog.accounts import account_at
from waystation.catalog.lookup import listed_price, maker, model_names, vendors, vision_rank
from waystation.config.providers import Source
from waystation.config.routes import Route, Target
from waystation.conversation.failure import Failure
from waystation.conversation.reply import Event
from waystation.conversation.request import Media, Message, Request, Text
from waystation.lru import Lru
from waystation.router.context import RequestContext

REMEMBERED_BYTES = 4 << 20
MOST_DESCRIBERS = 3  # a key may not be allowed every model of its provider
ASKED_AS = "vision_model"
BLIND = "cannot_see"  # the code of a failure: the describing model turned out to read no images
_ASK = (
    "Describe this image for a programmer who cannot see it. Transcribe all of its text exactly, "
    "then give its layout, its colours and anything that looks wrong."
)


def sees(target: Target) -> bool:
    return target.model.vision and target.model.content == "parts"


def describers(source: Source, blind: Target, listed: Iterable[str] = ()) -> Route:
    """The models of the same provider that are known to read images. `listed` is its own list of models.

    A model that nobody knows is left out: one that ignores an image would make a description up.
    """
    vendor, endpoint = account_at(source.provider.name, source.provider.base_url, source.settings.endpoint)
    if vendor and endpoint.plan:  # a plan includes only some of its vendor's models
        known = {endpoint.default_model or vendors()[vendor].default_model or ""}
    else:  # and one that has no price is sold only in a plan
        seeing = (name for name in model_names(vendor) if vision_rank(name) is not None)
        known = {name for name in seeing if listed_price(name)}
    written = source.settings.models
    stated = [name for name, fields in written.items() if fields and fields.get("vision")]
    own_maker = maker(blind.model_id.rpartition("/")[2])
    ranked = sorted(
        (maker(name.rpartition("/")[2]) != own_maker, rank, name)
        for name in {*written, *known, *listed}
        if (rank := vision_rank(name)) is not None
    )
    names = dict.fromkeys([*stated, *(name for _, _, name in ranked)])
    targets = (source.target(name) for name in names if name != blind.model_id)
    return tuple((target,) for target in islice(filter(sees, targets), MOST_DESCRIBERS))


class Descriptions:
    """An image is described once. The same words on every turn keep the provider's cache."""

    def __init__(self) -> None:
        self._known: Lru[tuple[str | None, bytes], str] = Lru(REMEMBERED_BYTES)

    async def of(
        self, context: RequestContext, ask: Callable[[RequestContext], Awaitable[list[Event]]]
    ) -> dict[str, str]:
        """By URL. An image that could not be described is left out, and becomes a placeholder."""
        described = {}
        for image in (media for media in context.media if media.kind == "image"):
            name = context.key_id, hashlib.sha256(image.url.encode()).digest()
            if (text := self._known.get(name)) is None:
                message = Message("user", [Text(_ASK), Media("image", image.url)])
                request = Request(
                    dialect="chat", model=ASKED_AS, messages=[message], max_tokens=2000, thinking=False
                )
                side = RequestContext(request, {}, len(image.url), context.key)
                side.kind, side.project = "side", context.project
                side.conversation, side.named = context.conversation, context.named
                try:
                    text = "".join([event.text for event in await ask(side) if type(event) is Text])
                except Failure as failure:
                    if failure.code not in ("invalid", "moderation", "overflow", "empty", BLIND):
                        break  # the others would only meet the same failure
                    text = ""
                self._known.put(name, text, len(text) + 200)
            described[image.url] = text
        return described
