"""Gate 2's rules: credentials known by their format, by their context, or by their randomness."""

from waystation.gates.engine import Rule

RULES: tuple[Rule, ...] = ()
