"""Ways in for a browser and for Prometheus."""

import secrets
import time
from typing import Any

from waystation.admin.operations import Nothing, on_station
from waystation.station import Station

LINK_SECONDS = 300


@on_station
async def link(station: Station, _: Nothing) -> dict[str, Any]:
    """The ticket is in the fragment, which reaches no log and no link preview."""
    now, ticket = time.monotonic(), secrets.token_urlsafe(24)
    unexpired = {old: until for old, until in station.dashboard_links.items() if until > now}
    station.dashboard_links = unexpired | {ticket: now + LINK_SECONDS}
    return {"url": f"{station.url}/dashboard/#ticket={ticket}", "expiresInSeconds": LINK_SECONDS}


@on_station
async def metrics(station: Station, _: Nothing) -> dict[str, str]:
    return {"url": f"{station.url}/metrics", "token": station.metrics_token}
