"""The tools that ask the gates about a text."""

from typing import Any

from waystation.control import call
from waystation.mcp.tool import Tool


class Scan(Tool):
    """Find personal data, secrets and prompt injection in a text. Gives types and positions."""

    tool_name = "aidefence_scan"

    input: str

    def run(self) -> dict[str, Any]:
        found = call("screening.check", text=self.input)
        return {"hasPii": bool(found["findings"]), "safe": not found["threats"], **found}


class HasPii(Scan):
    """Say whether a text holds personal data or secrets, and of which types."""

    tool_name = "aidefence_has_pii"

    def run(self) -> dict[str, Any]:
        found = super().run()
        return {"hasPii": found["hasPii"], "types": sorted({one["type"] for one in found["findings"]})}


class IsSafe(Scan):
    """Say whether a text is free of known prompt injection. Plainly worded attacks are not caught."""

    tool_name = "aidefence_is_safe"

    def run(self) -> dict[str, Any]:
        found = super().run()
        return {"safe": found["safe"], "threats": found["threats"]}


TOOLS = (HasPii, Scan, IsSafe)
