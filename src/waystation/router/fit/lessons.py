"""What a refusal teaches about a model that the catalog does not know well enough."""

import re

from msgspec.structs import replace

from waystation.catalog.model import Model
from waystation.conversation.request import Json

_UNSUPPORTED = r"unsupported|not support|unknown|unrecognized|not permitted|not allowed|unexpected|不支持"
# Fields that tune an answer, and can go without changing what is asked.
_OPTIONAL = (
    "stream_options",
    "parallel_tool_calls",
    "temperature",
    "top_p",
    "top_k",
    "reasoning_effort",
    "reasoning",
)


def lesson(model: Model, body: Json, message: str) -> Model | None:
    """The model's settings, changed so that this refusal is not met again; or None."""
    text = message.lower()
    unsupported = re.search(_UNSUPPORTED, text)
    changed = model
    if "reasoning_content" in text:
        changed = replace(model, reasoning_replay="never" if unsupported else "required")
    elif "max_completion_tokens" in text and "max_tokens" in body:
        changed = replace(model, max_tokens_field="max_completion_tokens")
    elif "max_tokens" in text and (cap := re.search(r"\[\s*1\s*,\s*(\d{3,7})\s*\]", text)):
        changed = replace(model, max_output=int(cap[1]))
    elif unsupported and re.search(r"image_url|image input|vision|multimodal", text):
        changed = replace(model, vision=False)
    elif unsupported and re.search(r"[`'\"]file[`'\"]", text):
        changed = replace(model, documents=False)
    elif unsupported and "tool_choice" in text:
        changed = replace(model, tool_choices=("auto",))
    elif unsupported and (refused := [f for f in _OPTIONAL if f in body and re.search(rf"\b{f}\b", text)]):
        changed = replace(model, drop_fields=(*model.drop_fields, *refused))
    return None if changed == model else changed


def refuses_reasoning_state(message: str) -> bool:
    """Whether the provider was given reasoning that it did not issue."""
    return bool(
        re.search(r"invalid.{0,12}signature|signature.{0,20}invalid|encrypted.content", message.lower())
    )
