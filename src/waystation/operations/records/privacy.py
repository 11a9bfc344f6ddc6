"""Consent, records of processing, and erasure."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from msgspec import Meta

from waystation.errors import Refusal
from waystation.operations.operation import OnStore, about
from waystation.store import moments
from waystation.store.money import date_of

if TYPE_CHECKING:
    from waystation.store.store import Store

_RETAINED = "HIPAA requires the audit trail to be kept for six years, so its events were not erased."


class ConsentChange(TypedDict):
    kind: str
    name: str
    purposes: list[str]
    granted: bool
    enforced: bool


class SetConsent(OnStore[ConsentChange]):
    operation = "privacy.consent"

    kind: Literal["provider", "peer"]
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    granted: bool = True
    purposes: Annotated[
        tuple[str, ...],
        about("`model` for a provider; `tasks`, `memory` or `context` for a peer. All unless given."),
    ] = ()

    async def run(self, store: "Store") -> ConsentChange:
        from waystation.store.audit.search import peer_id
        from waystation.store.privacy.compliance import PURPOSES

        kind, name, known = self.kind, self.name, PURPOSES[self.kind]
        if not set(self.purposes) <= set(known):
            raise Refusal("INVALID_ARGUMENT", f"The purposes for a {kind} are: {', '.join(known)}.")
        if kind == "peer":
            name = await store.db.read(lambda tx: peer_id(tx, self.name))
        if self.granted:
            await _require_known(store, kind, name)
        elif not any((row.kind, row.name) == (kind, name) for row in await store.compliance.consents()):
            raise Refusal("NO_CONSENT", f"That {kind} has no consent to revoke. See `waystation consent`.")
        purposes = sorted(set(self.purposes or known))
        await store.compliance.consent(kind, name, purposes, self.granted)
        enforced = "gdpr" in store.compliance.modes
        return {
            "kind": kind,
            "name": name,
            "purposes": purposes,
            "granted": self.granted,
            "enforced": enforced,
        }


class ConsentView(TypedDict):
    kind: str
    name: str
    purpose: str
    granted: str


class ListConsents(OnStore[list[ConsentView]]):
    operation = "privacy.consents"

    async def run(self, store: "Store") -> list[ConsentView]:
        return [
            {"kind": row.kind, "name": row.name, "purpose": row.purpose, "granted": moments.show(row.granted)}
            for row in await store.compliance.consents()
        ]


class ProcessingRecord(TypedDict):
    kind: str
    name: str
    data: str
    times: int
    first: str
    last: str
    consent: list[str]


class ListProcessing(OnStore[list[ProcessingRecord]]):
    """The records of processing: who has been sent data, how often, and with what consent."""

    operation = "privacy.records"

    async def run(self, store: "Store") -> list[ProcessingRecord]:
        from waystation.store.privacy import processing

        sent, held = await store.read_latest(processing.records), await store.compliance.consents()
        return [
            {
                "kind": kind,
                "name": name,
                "data": data,
                "times": times,
                "first": str(date_of(first)),
                "last": str(date_of(last)),
                "consent": [row.purpose for row in held if (row.kind, row.name) == (kind, name)],
            }
            for kind, name, data, times, first, last in sent
        ]


class ErasureReport(TypedDict):
    erased: bool
    counts: dict[str, int]
    retained: int  # audit events
    note: str | None
    sharedVaultIds: list[str]
    unopened: int  # records with an archive that is encrypted, damaged, too large or in an unknown format


class Erase(OnStore[ErasureReport]):
    """Erase what the store holds about SUBJECT: a name, an address, a number or a peer."""

    operation = "privacy.erase"

    subject: Annotated[str, Meta(max_length=500)]
    confirmed: Annotated[bool, about("Erase for good. Without it, only count what would go.")] = False

    async def run(self, store: "Store") -> ErasureReport:
        from waystation.store.erasure import erase

        counts, retained, shared, unopened = await erase(store, self.subject.strip(), self.confirmed)
        return {
            "erased": self.confirmed,
            "counts": counts,
            "retained": retained,
            "note": _RETAINED if retained else None,
            "sharedVaultIds": shared,
            "unopened": unopened,
        }


async def _require_known(store: "Store", kind: str, name: str) -> None:
    from waystation.catalog.lookup import vendors
    from waystation.catalog.search import recipient, search_services
    from waystation.store.federation import peers

    if kind == "provider" and name in map(recipient, search_services()):
        return
    if kind == "provider" and name not in (set_up := store.settings.providers or vendors()):
        raise Refusal("UNKNOWN_PROVIDER", f"No provider has that name. Use one of: {', '.join(set_up)}.")
    if kind == "peer" and name not in await store.db.read(peers.names):
        raise Refusal("UNKNOWN_PEER", "No peer has that name or id. See `waystation federation peers`.")
