"""The A2A extension in which budgets and hop counts travel out, and spend travels back."""

from typing import Any

import msgspec
from msgspec import Struct

from waystation.errors import Refusal
from waystation.federation.handlers.tasks.task import Report, TaskFailure, TaskSpend
from waystation.federation.protocol.budget import Budget, parse_budget

URI = "urn:waystation:a2a:budget:v1"
DECLARATION = {
    "uri": URI,
    "description": "A message's metadata may hold maxUsd, maxTokens, maxHops, hopCount and spent under this "
    "URI. The caps are enforced by measurement. A task's metadata holds what it spent.",
}
_LIMITS = {"maxHops": "max_hops", "hopCount": "hop_count", "maxTokens": "max_tokens", "maxUsd": "max_usd"}
_SPENT = {"tokens": "spent_tokens", "usd": "spent_usd"}


class Account(Struct, frozen=True, omit_defaults=True):
    spent: TaskSpend = TaskSpend()
    unpriced: bool = False
    unsettled: TaskSpend = TaskSpend()
    failure: TaskFailure | None = None


def write_budget(budget: Budget) -> dict[str, Any]:
    return {URI: {name: value for name, value in budget.describe().items() if value is not None}}


def read_budget(metadata: dict[str, Any]) -> Budget:
    """`hopCount` includes the hop that brought the message, so it is at least 1."""
    given = metadata.get(URI, {})
    limits = dict(given) if isinstance(given, dict) else None
    spent = limits.pop("spent", {}) if limits is not None else None
    # A misspelt cap must not become no cap, and nor must one that JavaScript turned from NaN into null.
    if limits is None or not isinstance(spent, dict) or limits.keys() - _LIMITS or spent.keys() - _SPENT:
        raise Refusal("INVALID_BUDGET", f"A budget's fields are {', '.join(_LIMITS)} and spent.")
    numbers = {(_LIMITS | _SPENT)[name]: str(value) for name, value in (limits | spent).items()}
    budget = parse_budget(**numbers)
    return msgspec.structs.replace(budget, hop_count=max(budget.hop_count, 1))


def write_account(report: Report) -> dict[str, Any]:
    account = Account(report.spent, report.unpriced, report.unsettled, report.failure)
    return {URI: {"spent": msgspec.to_builtins(report.spent)} | msgspec.to_builtins(account)}


def read_account(metadata: dict[str, Any]) -> Account:
    """An account that cannot be read is no reason to lose the result. The cost is then unknown, not zero."""
    try:
        return msgspec.convert(metadata.get(URI), Account, strict=False)
    except msgspec.ValidationError:
        return Account(unpriced=True)
