"""The `federation.*` operations. Importing their modules registers them."""

from waystation.admin.federation import membership, messages, standing, voting

__all__ = ["membership", "messages", "standing", "voting"]
