"""The tools for notes."""

from typing import Annotated, Any

from msgspec import Meta

from waystation.control import call
from waystation.mcp.tool import Tool

Namespace = Annotated[str | None, Meta(description="Kebab-case <owner>-<intent>, such as shop-decisions.")]


class Store(Tool):
    """Write a note, replacing any with that key. Secrets and personal data are taken out first."""

    tool_name = "memory_store"
    effect = "changes"

    key: str
    value: str
    namespace: Namespace = None

    def run(self) -> dict[str, Any]:
        return dict(call("memory.store", **self.given()))


class Search(Tool):
    """Search this node's notes by keywords. An empty query lists the newest."""

    tool_name = "memory_search"
    shows_peer_text = True

    query: str
    namespace: Namespace = None
    limit: int = 10

    def run(self) -> dict[str, Any]:
        return dict(call("memory.search", **self.given()))


TOOLS = (Store, Search)
