"""Asking the gates about a text, under the running daemon's policy and calibration."""

import asyncio
from typing import Annotated, Any

from msgspec import Meta, Struct

from waystation.admin.operations import on_station
from waystation.api import find_sensitive
from waystation.station import Station


class Text(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=2**20)]


@on_station
async def check(station: Station, asked: Text) -> dict[str, Any]:
    """Types and positions, never the values."""
    threats = (await station.guard.screen(asked.text, None, source="screening")).threats
    findings = await asyncio.to_thread(find_sensitive, asked.text, station.guard.policy)
    return {
        "findings": [{"type": f.type, "start": f.start, "end": f.end} for f in findings],
        "threats": [{"family": threat.family, "confidence": threat.confidence} for threat in threats],
    }
