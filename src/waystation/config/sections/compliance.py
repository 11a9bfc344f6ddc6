"""The `compliance` section: one mode, a list of modes, or the full form."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from waystation.errors import Refusal

MODES = ("hipaa", "soc2", "gdpr")
HIPAA_DAYS = 6 * 365 + 2

Days = Annotated[int, Meta(ge=1, le=36_500)]
ModeName = Annotated[str, Meta(pattern=r"(?i)^(hipaa|soc2|gdpr|none)$", examples=["hipaa", "[soc2, gdpr]"])]


class ComplianceSettings(Struct, frozen=True, forbid_unknown_fields=True):
    modes: Annotated[
        ModeName | tuple[ModeName, ...], Meta(description="Any of `hipaa`, `soc2`, `gdpr`.")
    ] = ()
    regions: Annotated[
        tuple[str, ...] | None,
        Meta(description="Under GDPR, the only regions that providers and peers may be in. Any unless set."),
    ] = None
    audit_days: Annotated[
        Days | None,
        Meta(description="Days to keep audit events; six years at least under HIPAA. For ever unless set."),
    ] = None
    ledger_days: Annotated[
        Days | None,
        Meta(description="Days to keep each call's ledger row. Totals are always kept. For ever unless set."),
    ] = None

    def __post_init__(self) -> None:
        if self.regions is not None and "gdpr" not in parse_modes(self.modes):
            raise ValueError("`regions` takes effect under GDPR; add `gdpr` to `modes`")


ComplianceSpec = ModeName | tuple[ModeName, ...] | ComplianceSettings


def full_form(spec: ComplianceSpec) -> ComplianceSettings:
    return spec if isinstance(spec, ComplianceSettings) else ComplianceSettings(modes=spec)


def parse_modes(names: str | Iterable[str]) -> frozenset[str]:
    """Lower-case modes from names in any case. A string may hold several, with commas between."""
    listed = names.split(",") if isinstance(names, str) else names
    modes = frozenset(name.strip().lower() for name in listed) - {"none"}
    if unknown := modes.difference(MODES):
        raise Refusal(
            "INVALID_ARGUMENT", f"{min(unknown)!r} is not a compliance mode. Use hipaa, soc2, gdpr or none."
        )
    return modes
