"""Gate 3: text that tries to take over the agent that reads it."""

from waystation.gates.injection.detect import Threat, find_injection
from waystation.gates.injection.rule import STRIKE

__all__ = ["STRIKE", "Threat", "find_injection"]
