"""The records of processing that GDPR asks for, drawn from the ledger and the audit log."""

from waystation.store.db.database import Row, Transaction
from waystation.store.money import day_of
from waystation.store.privacy import messages
from waystation.store.privacy.what_left import WAS_SENT


def records(tx: Transaction) -> list[Row]:
    """Each recipient's kind and name, the kind of data, how often it went, and the first and last day."""
    return [*_to_providers(tx), *_to_peers(tx)]


def _to_providers(tx: Transaction) -> list[Row]:
    return tx.query(
        "SELECT 'provider', provider, 'model', SUM(attempts), MIN(day), MAX(day) FROM spend "
        f"WHERE {WAS_SENT} GROUP BY provider ORDER BY provider"
    )


def _to_peers(tx: Transaction) -> list[Row]:
    days: dict[tuple[str, str], list[int]] = {}
    for at, said in messages.sent(tx, None, None):
        match said:
            case {"peer": str(peer), "messageType": str(data)}:
                days.setdefault((peer, data), []).append(day_of(at))
    return [("peer", *to, len(when), min(when), max(when)) for to, when in sorted(days.items())]
