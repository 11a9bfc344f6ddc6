"""A scanner for just the types that are needed, so that word lists load only when asked for."""

from collections.abc import Iterator
from functools import lru_cache

from waystation.gates import pii, secrets
from waystation.gates.engine import Rule, Scanner
from waystation.gates.findings import ALL_TYPES, SECRETS, USUAL_TYPES


@lru_cache(maxsize=16)
def scanner_for(types: frozenset[str] = frozenset(USUAL_TYPES), extra: tuple[Rule, ...] = ()) -> Scanner:
    """`extra` are a user's own rules; those of other types are left out."""
    return Scanner([*_built_in(types), *(rule for rule in extra if rule.type in types)])


def _built_in(types: frozenset[str]) -> Iterator[Rule]:
    yield from (rule for rule in secrets.RULES if rule.type in types)
    for type_ in ALL_TYPES:
        if type_ in types and type_ not in SECRETS:
            yield from pii.rules_for(type_)
