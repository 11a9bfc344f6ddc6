"""What the daemon serves."""

from typing import Any

from waystation.admin.operations import Nothing, on_station
from waystation.config.overview import overview
from waystation.station import Station


@on_station
async def served(station: Station, _: Nothing) -> dict[str, Any]:
    return overview(station.config)
