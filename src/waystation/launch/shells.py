"""Setting a variable, in the words of each shell."""

import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import PurePath


def _posix(name: str, value: str) -> str:
    return f"export {name}={shlex.quote(value)}"


def _fish(name: str, value: str) -> str:
    escaped = re.sub(r"[\\']", r"\\\g<0>", value)
    return f"set -gx {name} '{escaped}';"


def _powershell(name: str, value: str) -> str:
    escaped = re.sub("['‘’‚‛]", r"\g<0>\g<0>", value)  # it takes curly quotes for straight ones
    return f"$env:{name} = '{escaped}'"


SHELLS: dict[str, Callable[[str, str], str]] = {"posix": _posix, "fish": _fish, "powershell": _powershell}


def usual_shell(environ: Mapping[str, str], windows: bool) -> str:
    name = PurePath(environ.get("SHELL") or ("pwsh" if windows else "sh")).stem
    return {"fish": "fish", "pwsh": "powershell"}.get(name, "posix")
