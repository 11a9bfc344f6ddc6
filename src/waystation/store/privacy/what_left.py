"""Who sent what to whom, drawn from the ledger's sums, the disclosures and the audit log."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from waystation.store import moments
from waystation.store.audit.search import peer_id
from waystation.store.db.database import Transaction, where
from waystation.store.federation import peers
from waystation.store.keys.client_keys import CLIENT_KEYS, key_ids, key_names
from waystation.store.ledger import local_days
from waystation.store.ledger.disclosures import DISCLOSURES, UNCHECKED
from waystation.store.ledger.query import AttemptFilter
from waystation.store.ledger.reports import condition_of
from waystation.store.ledger.spend import QUARTER
from waystation.store.privacy import messages
from waystation.store.privacy.query import Flow, ReportFilter, SentItem

# A refusal's code is in capitals, and nothing was sent for it or for an answer from the cache.
WAS_SENT = "provider <> '' AND outcome = LOWER(outcome) AND outcome <> 'cached'"
_WHO = "key_id, project, provider"


def gather(tx: Transaction, asked: ReportFilter) -> tuple[list[Flow], list[SentItem]]:
    """The sums by sender and recipient, largest first, and the newest calls and messages, oldest first."""
    flows: list[Flow] = []
    items: list[SentItem] = []
    if asked.peer is None:
        flows += _to_providers(tx, asked)
        items += _calls(tx, asked)
    if asked.provider is None and asked.project is None:
        sent = list(_messages(tx, asked))
        flows += _to_peers(sent)
        items += sent
    flows = _joined_by_task(tx, flows)
    names = key_names(tx, {one["keyId"] or "" for one in flows} | {one["keyId"] or "" for one in items})
    for flow in flows:
        flow["person"] = names[flow["keyId"] or ""]
    for item in items:
        item["person"] = names[item["keyId"] or ""]
    items.sort(key=lambda item: item["time"])
    return sorted(flows, key=lambda flow: -flow["count"]), items[max(len(items) - asked.items, 0) :]


def _joined_by_task(tx: Transaction, flows: list[Flow]) -> list[Flow]:
    """Each run of a worker has a key of its own. The task's first key stands for them all."""
    keys = CLIENT_KEYS.select(tx, "task IS NOT NULL", order="created DESC")
    first_of_task = {key.task: key.id for key in keys}
    first: dict[str | None, str] = {key.id: first_of_task[key.task] for key in keys}
    joined: dict[tuple[str | None, ...], Flow] = {}
    for flow in flows:
        flow["keyId"] = first.get(flow["keyId"], flow["keyId"])
        row = joined.setdefault((flow["keyId"], flow["project"], flow["kind"], flow["to"]), flow)
        if row is not flow:
            _absorb(row, flow)
    return list(joined.values())


def _absorb(row: Flow, flow: Flow) -> None:
    row["count"] += flow["count"]
    row["bytes"] += flow["bytes"]
    row["notChecked"] += flow["notChecked"]
    if flow["tokens"] is not None:
        row["tokens"] = (row["tokens"] or 0) + flow["tokens"]
    row["masked"] = dict(Counter(row["masked"]) + Counter(flow["masked"]))
    row["passed"] = dict(Counter(row["passed"]) + Counter(flow["passed"]))


def _to_providers(tx: Transaction, asked: ReportFilter) -> list[Flow]:
    zone = moments.zone_named(asked.zone)
    first, last = moments.days(asked.since, asked.until, zone)
    who, values = _of_calls(tx, asked, {})
    midnights = local_days.midnights(tx, first, last, every=False)
    sums, values = local_days.sums(
        "spend", _WHO.split(", "), f"{who} AND {WAS_SENT}", values, midnights, zone
    )
    when, bounds = where({"day >= ?": first, "day <= ?": last})
    flows = {}
    for key, project, provider, calls, tokens in tx.query(
        f"SELECT {_WHO}, SUM(attempts), SUM(input) FROM ({sums}) AS sums WHERE {when} "
        f"GROUP BY {_WHO} HAVING SUM(attempts) > 0",
        [*values, *bounds],
    ):
        flow = flows[key, project, provider] = _flow(key, project, "provider", provider)
        flow["count"] = flow["notChecked"] = int(calls)
        flow["tokens"] = int(tokens)
    start, end = (None if at is None else int(at // QUARTER) for at in _span(asked))
    condition, values = _of_calls(tx, asked, {"quarter >= ?": start, "quarter < ?": end})
    for key, project, provider, masked, passed, calls, size in tx.query(
        f"SELECT {_WHO}, masked, passed, SUM(calls), SUM(size) FROM disclosure_sums WHERE {condition} "
        f"GROUP BY {_WHO}, masked, passed",
        values,
    ):
        if known := flows.get((key, project, provider)):
            _add(
                known, int(calls), int(size), _types(masked), None if passed == UNCHECKED else _types(passed)
            )
    return list(flows.values())


def _calls(tx: Transaction, asked: ReportFilter) -> Iterator[SentItem]:
    start, end = _span(asked)
    condition, values = _of_calls(tx, asked, {"at >= ?": start, "at < ?": end})
    for row in DISCLOSURES.select(tx, condition, *values, order="at DESC", limit=asked.items):
        yield {
            "time": moments.show(row.at),
            "id": row.request_id,
            "person": "",
            "keyId": row.key_id or None,
            "kind": "provider",
            "to": row.provider,
            "bytes": row.size,
            "masked": _types(row.masked),
            "passed": _types(row.passed),
            "digest": row.digest,
        }


def _messages(tx: Transaction, asked: ReportFilter) -> Iterator[SentItem]:
    """Version 0.1.0 recorded nothing of a message's content, so those count as not checked."""
    keys, peer = asked.key and key_ids(tx, asked.key), asked.peer and peer_id(tx, asked.peer)
    names = peers.names(tx)
    for at, said in messages.sent(tx, *_span(asked)):
        to, key = str(said.get("peer", "erased")), said.get("key", "")
        if (not keys or key in keys) and (not peer or to == peer):
            yield {
                "time": moments.show(at),
                "id": said.get("messageId", ""),
                "person": "",
                "keyId": key or None,
                "kind": "peer",
                "to": "/".join(filter(None, (names.get(to, to), said.get("peerMember")))),
                "bytes": said.get("size", 0),
                "masked": said.get("masked", []),
                "passed": said.get("passed"),
                "digest": said.get("digest"),
            }


def _to_peers(sent: list[SentItem]) -> list[Flow]:
    flows: dict[tuple[str | None, str], Flow] = {}
    for message in sent:
        key, to = message["keyId"], message["to"]
        flow = flows.get((key, to)) or flows.setdefault((key, to), _flow(key, None, "peer", to))
        flow["count"] += 1
        flow["notChecked"] += 1
        _add(flow, 1, message["bytes"], message["masked"], message["passed"])
    return list(flows.values())


def _flow(key: str | None, project: str | None, kind: str, to: str) -> Flow:
    return {
        "person": "",
        "keyId": key or None,
        "project": project or None,
        "kind": kind,
        "to": to,
        "count": 0,
        "bytes": 0,
        "tokens": None,
        "masked": {},
        "passed": {},
        "notChecked": 0,
    }


def _add(flow: Flow, count: int, size: int, masked: list[str], passed: list[str] | None) -> None:
    flow["bytes"] += size
    if passed is not None:
        flow["notChecked"] = max(flow["notChecked"] - count, 0)
    for counts, types in ((flow["masked"], masked), (flow["passed"], passed or [])):
        for type in types:
            counts[type] = counts.get(type, 0) + count


def _of_calls(tx: Transaction, asked: ReportFilter, period: dict[str, Any]) -> tuple[str, list[Any]]:
    who, values = condition_of(
        tx, AttemptFilter(provider=asked.provider, key=asked.key, project=asked.project)
    )
    when, bounds = where(period)
    return f"{who} AND {when}", [*values, *bounds]


def _span(asked: ReportFilter) -> tuple[float | None, float | None]:
    zone = moments.zone_named(asked.zone)
    first, last = moments.days(asked.since, asked.until, zone)
    start = None if first is None else moments.midnight(first, zone)
    return start, None if last is None else moments.midnight(last + 1, zone)


def _types(text: str) -> list[str]:
    return text.split(",") if text else []
