"""What the gates decided about one message."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec import Struct

from waystation.errors import Refusal
from waystation.gates.policy import Action
from waystation.gates.sieve import Replacement

if TYPE_CHECKING:
    from waystation.gates.injection import Threat


class Change(Struct, frozen=True):
    type: str
    action: Action
    count: int


class Verdict(NamedTuple):
    # Cleaned, and None if a type in it is blocked.
    payload: Any
    changes: tuple[Change, ...] = ()
    blocked: tuple[str, ...] = ()
    threats: tuple["Threat", ...] = ()
    blocked_rules: tuple[str, ...] = ()

    @property
    def kind(self) -> Literal["pass", "redact", "block"]:
        return "block" if self.blocked or self.threats else "redact" if self.changes else "pass"

    @property
    def strike(self) -> bool:
        """Whether a threat is sure enough to count against the peer that sent it."""
        from waystation.gates.injection import STRIKE

        return any(threat.confidence >= STRIKE for threat in self.threats)

    def require(self) -> Any:
        """The payload, if it may go on."""
        if self.blocked:
            raise blocked_refusal(self.blocked)
        if self.threats:
            families = ", ".join(sorted({threat.family for threat in self.threats}))
            raise Refusal(
                "THREAT_DETECTED",
                f"The text reads as an attempt to take an agent over ({families}). Reword or remove it.",
            )
        return self.payload


def blocked_refusal(types: Sequence[str]) -> Refusal:
    return Refusal(
        "PII_BLOCKED",
        f"The policy does not let {', '.join(types)} go there. Remove it, or see `waystation gates policy`.",
    )


def changes_of(replacements: Sequence[Replacement]) -> tuple[Change, ...]:
    counts = Counter((replacement.type, replacement.action) for replacement in replacements)
    return tuple(Change(*pair, count) for pair, count in sorted(counts.items()))


def names_of(replacements: Sequence[Replacement]) -> dict[str, list[str]]:
    """What the audit log may know of them."""
    return {"types": sorted({r.type for r in replacements}), "rules": sorted({r.rule for r in replacements})}
