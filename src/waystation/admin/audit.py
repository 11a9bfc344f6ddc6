"""The audit log."""

import asyncio
from typing import Any

from waystation.admin.operations import Nothing, on_store
from waystation.store import audit_search
from waystation.store.audit_export import Format, render
from waystation.store.audit_search import Search
from waystation.store.audit_verify import Walk
from waystation.store.reading import latest
from waystation.store.store import Store


class Export(Search, kw_only=True):
    format: Format


@on_store
async def events(store: Store, asked: Search) -> list[dict[str, Any]]:
    return await latest(store, lambda tx: audit_search.find(tx, asked))


@on_store
async def export(store: Store, asked: Export) -> dict[str, Any]:
    """The same events as one file's text, for a caller that cannot format them."""
    found = await events(store, asked)
    return {"text": await asyncio.to_thread("".join, render(asked.format, found)), "events": len(found)}


@on_store
async def verify(store: Store, asked: Nothing) -> dict[str, Any]:
    return await latest(store, Walk(store.audit).verify)
