"""Which policy file is in force, and noticing when it changes."""

from pathlib import Path

from waystation.config.settings import Settings
from waystation.gates.policy import Policy
from waystation.gates.policy_file import load_policy
from waystation.home import stamp, state_path, write_private


def choose(path: Path | None) -> None:
    """Use this file in place of the one that the configuration names. None goes back to that one."""
    if path is None:
        _choice_file().unlink(missing_ok=True)
    else:
        load_policy(path)
        write_private(_choice_file(), bytes(path.absolute()))


def policy_path(settings: Settings) -> Path | None:
    if _choice_file().exists():
        return Path(_choice_file().read_text(encoding="utf-8"))
    named = settings.gates.policy
    return Path(named) if named else None


class PolicySource:
    def __init__(self) -> None:
        self._files = [_choice_file()]
        self._stamps: list[object] = []

    def load(self, settings: Settings) -> Policy:
        path = policy_path(settings)
        self._files[1:] = [path] if path else []
        self._stamps = list(map(stamp, self._files))
        return load_policy(path)

    def changed(self) -> bool:
        return self._stamps != list(map(stamp, self._files))


def _choice_file() -> Path:
    return state_path() / "policy-choice"
