"""The report of what left, and the signature that lets a copy of it be checked later."""

import time
from typing import TYPE_CHECKING, Annotated, TypedDict

from waystation.operations.operation import OnStore, about
from waystation.operations.records.audit import VerifyLog
from waystation.store.audit.query import Verification
from waystation.store.privacy.query import Flow, ReportFilter, SentItem

if TYPE_CHECKING:
    from waystation.station import Station
    from waystation.store.store import Store

NEWEST_EVENTS = 10_000  # of the audit log, which are checked unless all are asked for


class WhatLeft(TypedDict):
    made: str
    filters: dict[str, str]
    flows: list[Flow]
    items: list[SentItem]
    audit: Verification
    auditHead: str  # the newest event's id and link, which every later state of the chain must contain


class MakeReport(ReportFilter, OnStore[WhatLeft], kw_only=True):
    """Report what left: who sent how much to whom, and which types of data were masked or passed."""

    operation = "report.make"

    verify_all: Annotated[
        bool, about("Check the whole audit log, and not just its newest 10,000 events.")
    ] = False

    async def perform(self, station: "Station") -> WhatLeft:
        await station.router.inspector.catch_up()
        return await self.run(station.store)

    async def run(self, store: "Store") -> WhatLeft:
        from waystation.store import moments
        from waystation.store.privacy.what_left import gather

        (flows, items), head = await store.read_latest(
            lambda tx: (gather(tx, self), store.audit.stored_head(tx))
        )
        return {
            "made": moments.show(time.time()),
            "filters": {name: value for name, value in self.as_json().items() if isinstance(value, str)},
            "flows": flows,
            "items": items,
            "audit": await VerifyLog(None if self.verify_all else NEWEST_EVENTS).run(store),
            "auditHead": f"{head.id}:{head.link}",
        }


class SignedReport(TypedDict):
    html: str
    publicKey: str


class SignReport(OnStore[SignedReport]):
    """The report as one HTML file, signed with this store's key. No other text can be had signed."""

    operation = "report.signed"

    report: MakeReport

    async def perform(self, station: "Station") -> SignedReport:
        await station.router.inspector.catch_up()
        return await self.run(station.store)

    async def run(self, store: "Store") -> SignedReport:
        import asyncio

        from waystation.reporting import page, signature

        seed = store.secret("report")
        made, key = await self.report.run(store), signature.public_key(seed)
        html = await asyncio.to_thread(lambda: signature.signed(page.render(made, key), seed))
        store.audit.record("report_signed", "admin", digest=signature.digest(html))
        return {"html": html, "publicKey": key}


class ShowReportKey(OnStore[str]):
    """The public key that this store's reports are signed with."""

    operation = "report.key"

    async def run(self, store: "Store") -> str:
        from waystation.reporting.signature import public_key

        return public_key(store.secret("report"))
