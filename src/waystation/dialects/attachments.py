"""An attached file that is plain text goes on as text, which the gates can mask and every model reads."""

import base64
import json
import re
from typing import Any
from urllib.parse import unquote_to_bytes

from waystation.conversation.request import Json, Media, Text
from waystation.dialects.caching import MARKER
from waystation.dialects.wire import encode, invalid
from waystation.slices import pause

_LEFT_OUT = "[left out]"


def document(url: str, name: str, wire: Json, context: str = "") -> Media | Text:
    text = _text_in(url) if url.startswith("data:") and not url.startswith("data:application/pdf") else None
    if text is None:
        return Media("document", url, name, wire)
    marker = {field: wire[field] for field in (MARKER, "prompt_cache_breakpoint") if field in wire}
    return Text(titled(name, f"{context}\n\n{text}" if context else text), marker or None)


def titled(name: str, text: str) -> str:
    return f"[The attached file {name}:]\n{text}" if name else text


def _text_in(url: str) -> str | None:
    head, _, data = url.partition(",")
    try:
        content = base64.b64decode(data) if head.endswith(";base64") else unquote_to_bytes(data)
    except ValueError:
        return None
    if content.startswith(b"%PDF"):
        return None
    declared = re.search(r"(?i);\s*charset=([\w-]+)", head[:200])
    try:
        text = content.decode(declared[1] if declared else json.detect_encoding(content))
    except (ValueError, LookupError):
        if b"\0" in content:
            return None
        # As a file it would pass the gates unread, and a guess at its encoding could garble it.
        raise invalid(
            "An attached text file is not in UTF-8. Save it as UTF-8, or name its encoding, "
            "as in `text/plain;charset=gbk`."
        ) from None
    return None if "\0" in text else text.removeprefix("\ufeff")


def without_attachments(value: object) -> Any:
    """For the log. A file's encoded bytes would hide its secrets from the gates, and an image's are long."""
    return json.loads(encode(value), object_hook=_without_attachment)


def _without_attachment(part: Json) -> Json:
    pause()
    if part.get("type") == "base64":
        return part | {"data": _LEFT_OUT}
    inline = [
        name for name in ("url", "image_url") if type(part.get(name)) is str and part[name][:5] == "data:"
    ]
    return part | dict.fromkeys(["file_data"] if type(part.get("file_data")) is str else inline, _LEFT_OUT)
