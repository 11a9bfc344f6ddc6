"""Finds another tool's file, reads it, and gives it to the reader for its kind."""

import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from waystation.config.document import MAX_BYTES, Document
from waystation.errors import Refusal
from waystation.home import stamp
from waystation.onboarding.importing import cc_switch, claude_code, claude_code_router, litellm
from waystation.onboarding.importing.migration import Migration

MAX_JSON5_BYTES = 200_000  # its parser takes seconds for more
MAX_INCLUDES = 100
_CODE = "INVALID_IMPORT"
_SQL_STEPS = 10_000  # of 10,000 instructions each, for one database
_LITELLM_NAMES = ("litellm_config.yaml", "litellm-config.yaml", "litellm.yaml", "config.yaml")

Reader = Callable[[dict[str, Any], Migration], None]


def usual_files(environ: Mapping[str, str], with_directory: bool) -> Iterator[Path]:
    """Each tool's newest form. Claude Code's own file is last, since the other tools write to it."""
    home = Path.home()
    routers = [Path(environ["APPDATA"]) / "claude-code-router"] if environ.get("APPDATA") else []
    routers.append(home / ".claude-code-router")
    folders = [
        *([Path.cwd()] if with_directory else []),
        home / ".litellm",
        home / ".config" / "litellm",
        home,
    ]
    places = (
        [folder / name for name in ("config.sqlite", "config.json") for folder in routers],
        [home / ".cc-switch" / name for name in ("cc-switch.db", "config.json")],
        filter(_may_be_litellms, (folder / name for folder in folders for name in _LITELLM_NAMES)),
        [Path(environ.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "settings.json"],
    )
    for candidates in places:
        yield from itertools.islice(filter(Path.is_file, candidates), 1)


def carry(path: Path, migration: Migration) -> str:
    """Returns the name of the tool whose file it is."""
    tool = "another tool"
    try:
        settings = _read(path)
        tool, read = _kind(settings, path)
        if read is litellm.read:
            settings = _with_included(settings, path)
        elif read is cc_switch.read and path.name == "cc-switch.db":
            _take_current(settings, path.with_name("settings.json"))
        read(settings, migration)
    except msgspec.ValidationError as error:
        raise Refusal(_CODE, f"{path} is not as {tool} writes it: {error}. Correct it.") from None
    except (TypeError, AttributeError, LookupError, ValueError, RecursionError):
        message = f"{path} is not as {tool} writes it: a list, a mapping or a text is out of place."
        raise Refusal(_CODE, f"{message} Check that {tool} takes it.") from None
    return tool


def _kind(settings: Any, path: Path) -> tuple[str, Reader]:
    if isinstance(settings, dict):
        if isinstance(settings.get("Providers") or settings.get("providers"), list):
            return "claude-code-router", claude_code_router.read
        if "model_list" in settings or ("include" in settings and path.suffix != ".json"):
            return "LiteLLM", litellm.read
        if cc_switch.apps_in(settings).keys() & {"claude", "codex"}:
            return "cc-switch", cc_switch.read
        if isinstance(settings.get("env"), dict) or settings.keys() & {"permissions", "apiKeyHelper"}:
            return "Claude Code", claude_code.read
    raise Refusal(
        "UNKNOWN_FORMAT",
        f"{path} holds no settings of claude-code-router, LiteLLM, cc-switch or Claude Code. "
        "Name one of their files, or run `waystation add`.",
    )


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"SQLite format 3\0"):
            return _from_database(path)
        if path.suffix == ".sql":
            message = f"{path} is a backup, whose statements are not run. Name cc-switch.db, in ~/.cc-switch."
            raise Refusal("UNKNOWN_FORMAT", message)
        if len(data) > MAX_BYTES:
            raise Refusal(_CODE, f"{path} is over 1 MB, which no settings are. Check the path.")
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise Refusal(_CODE, f"{path} cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeError:
        raise Refusal(_CODE, f"{path} is not text in UTF-8. Check the path, or save it as UTF-8.") from None
    if not text.lstrip().startswith(("{", "/")):
        return Document(path, _CODE, text.encode()).value
    try:
        return json.loads(text)
    except ValueError as error:
        problem = str(error)
    if len(data) > MAX_JSON5_BYTES:
        advice = "Comments and trailing commas are read only in a file of up to 200 KB. Remove them."
        raise Refusal(_CODE, f"{path} is not valid JSON ({problem}). {advice}")
    import json5

    try:
        return json5.loads(text)
    except ValueError as error:
        problem = str(error).replace("<string>:", "line ")
    raise Refusal(_CODE, f"{path} is not valid JSON ({problem}). Correct it there.")


def _from_database(path: Path) -> Any:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            steps = itertools.count()
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_BYTES)
            database.set_progress_handler(lambda: next(steps) > _SQL_STEPS, 10_000)
            tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
            if "app_config" in tables:
                row = database.execute("SELECT value_json FROM app_config WHERE key = 'default'").fetchone()
                return row and json.loads(row[0])
            return cc_switch.from_database(database) if "providers" in tables else None
    except sqlite3.DataError:
        raise Refusal(_CODE, f"{path} holds a value of over 1 MB, which no settings are.") from None
    except sqlite3.Error as error:
        raise Refusal(
            _CODE, f"{path} cannot be read ({error}). Close the tool, and check the path."
        ) from None


def _with_included(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    """As in LiteLLM, an included file's lists are added, and its other settings replace."""
    included = [
        path.parent / name for name in msgspec.convert(settings.pop("include", None) or [], list[str])
    ]
    if len(included) > MAX_INCLUDES or sum(found.size for found in map(stamp, included) if found) > MAX_BYTES:
        message = f"{path} includes over {MAX_INCLUDES} files, or over 1 MB in all. Import them in parts."
        raise Refusal(_CODE, message)
    for file in included:
        for key, value in _read(file).items():
            is_added = isinstance(value, list) and isinstance(settings.get(key), list)
            settings[key] = settings[key] + value if is_added else value
    return settings


def _take_current(apps: dict[str, Any], device_file: Path) -> None:
    """cc-switch's database may be shared between machines, and each keeps its own choice beside it."""
    with suppress(Refusal):
        chosen = _read(device_file)
        for client, app in apps.items():
            if (id := chosen.get(f"currentProvider{client.title()}")) in app["providers"]:
                app["current"] = id


def _may_be_litellms(path: Path) -> bool:
    """Any program's file may be called config.yaml."""
    with suppress(Refusal):
        return "litellm" in path.name or (path.is_file() and "model_list" in (_read(path) or ()))
    return False
