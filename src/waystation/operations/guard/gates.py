"""The policy in force, and the operator's judgements of the gates' rules."""

from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from waystation.errors import Refusal
from waystation.operations.operation import OnStation, OnStore

if TYPE_CHECKING:
    from waystation.gates.engine.calibration import Tally
    from waystation.station import Station
    from waystation.store.store import Store


class PolicyView(TypedDict):
    file: str | None
    actions: dict[str, dict[str, str]]  # by type, then by destination


class TallyView(TypedDict):
    rule: str
    judged: int
    wrong: int
    factor: float


class ShowPolicy(OnStore[PolicyView]):
    operation = "gates.policy"

    async def run(self, store: "Store") -> PolicyView:
        from waystation.gates.policy import DESTINATIONS
        from waystation.gates.policy_file import load_policy
        from waystation.guard.policy_source import policy_path

        path = policy_path(store.settings)
        policy = load_policy(path).under(store.compliance.modes)
        return {
            "file": str(path) if path else None,
            "actions": {
                type_: {to: policy.action(type_, to) for to in DESTINATIONS} for type_ in policy.types
            },
        }


class UsePolicy(OnStore[PolicyView]):
    operation = "gates.use_policy"

    path: str | None  # None goes back to the file that the settings name

    async def run(self, store: "Store") -> PolicyView:
        from waystation.guard.policy_source import choose

        choose(Path(self.path) if self.path else None)
        store.audit.record("policy_chosen", "admin", file=self.path)
        return await ShowPolicy().run(store)


class JudgeRule(OnStation[TallyView]):
    operation = "gates.judge"

    rule: str
    wrong: bool

    async def run(self, station: "Station") -> TallyView:
        from waystation.gates.fingerprints import SEEN_BEFORE
        from waystation.gates.injection.rulebook import rule_names
        from waystation.gates.scanners import rules_of

        policy = station.guard.policy
        names = {rule.name for rule in rules_of(frozenset(policy.types), policy.patterns)}
        if self.rule not in names | rule_names() | {SEEN_BEFORE}:
            advice = "`waystation masked`, `scan` and `audit` show rules' names."
            raise Refusal("UNKNOWN_RULE", f"No rule is named {self.rule!r}. {advice}")
        return _view(self.rule, await station.guard.judge(self.rule, self.wrong))


class ListTallies(OnStore[list[TallyView]]):
    """List the rules that have been judged, and the factor by which each one's confidence is scaled."""

    operation = "gates.calibration"

    async def run(self, store: "Store") -> list[TallyView]:
        from waystation.store.gates import judgements

        return [_view(*judged) for judged in sorted((await store.db.read(judgements.tallies)).items())]


def _view(rule: str, tally: "Tally") -> TallyView:
    return {"rule": rule, "judged": tally.judged, "wrong": tally.wrong, "factor": tally.factor}
