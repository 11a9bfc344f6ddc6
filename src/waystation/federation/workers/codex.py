"""The `codex` worker: Codex, headless, in its own sandbox with a profile that shows it one directory."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from waystation import programs
from waystation.client_setup import ASSUMED_WINDOW, KEY_VARIABLE, codex_settings, toml_value
from waystation.federation.workers.agent import agent_command, run_agent
from waystation.federation.workers.job import Job, failed, unavailable
from waystation.federation.workers.model import ask_gateway
from waystation.federation.workers.place import MCP_COMMAND, TASK_VARIABLES, Place

# `--sandbox read-only` would let it read the whole disk, and would switch the profile off.
ARGUMENTS = (
    "exec",
    "--json",
    "--skip-git-repo-check",
    "--ephemeral",
    "--ignore-rules",
    "--strict-config",
    "-",
)
FEATURES_OFF = ("plugins", "remote_plugin", "apps", "multi_agent", "goals", "shell_snapshot", "hooks")
CONFINED = {
    "approval_policy": "never",
    "default_permissions": "worker",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,  # AGENTS.md can be a link to any file
    "project_root_markers": [],  # the folders above are not searched
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "allow_login_shell": False,
    "shell_environment_policy.inherit": "core",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "features": dict.fromkeys(FEATURES_OFF, False),
}


async def work(job: Job, place: Place) -> str:
    home = place.home / ".codex"
    home.mkdir()
    (home / "catalog.json").write_text(json.dumps(await _catalog(job)))
    settings = _settings(job, place) | {"model_catalog_json": str(home / "catalog.json")}
    lines = (f"{key} = {toml_value(value)}\n" for key, value in settings.items())
    (home / "config.toml").write_text("".join(lines), "utf-8")
    seen: dict[str, str] = {}

    def on_event(event: Any) -> None:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                seen["answer"] = text
            case {"type": "item.started", "item": {"type": str(kind)}}:
                job.progress(f"Using {kind}")
            case {"type": "turn.failed", "error": error}:
                seen["error"] = str(error)

    place = place._replace(environment=place.environment | {"CODEX_HOME": str(home), KEY_VARIABLE: job.key})
    ending = await run_agent(job, place, ARGUMENTS, job.prompt(place.attached), on_event)
    # To Codex an empty reply is a success.
    if ending.status or "error" in seen or "answer" not in seen:
        raise failed(f"{ending} {seen.get('error', 'It gave no answer.')}")
    return seen["answer"]


async def _catalog(job: Job) -> dict[str, Any]:
    """Without an entry under the name that it asks for, Codex has no `apply_patch` and a wrong window."""
    served = (await ask_gateway(job, "/v1/models"))["models"]
    if not served:
        raise unavailable("No model is served. Run `waystation doctor`.")
    window = job.context_window or ASSUMED_WINDOW
    return {"models": [served[0] | {"slug": job.worker.model, "context_window": window}]}


def _settings(job: Job, place: Place) -> dict[str, Any]:
    settings = {
        **codex_settings(job.url, job.worker.model),
        **CONFINED,
        "developer_instructions": job.briefing(),
        # `$name` in a task would load the skill of that name.
        "skills.config": [{"path": str(path), "enabled": False} for path in _skills(place.directory)],
        "permissions.worker.filesystem": {
            ":minimal": "read",
            str(_installation(agent_command(job, place)[0], place)): "read",
            # `:minimal` includes /etc and /usr, where a service may keep them.
            **dict.fromkeys(map(str, _hidden(job.own_files, place.directory)), "deny"),
            ":workspace_roots": {".": "write" if job.worker.write else "read"},
        },
    }
    if job.tools:
        settings["mcp_servers.waystation"] = {
            "command": MCP_COMMAND[0],
            "args": MCP_COMMAND[1:],
            "env_vars": TASK_VARIABLES,
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": job.worker.timeout,
            "required": True,
        }
    return settings


def _hidden(paths: Iterable[Path], directory: Path) -> Iterator[Path]:
    """A denial covers all below it, so a folder that holds `directory` is hidden piece by piece."""
    for path in paths:
        if not directory.is_relative_to(path):
            yield path
        elif path != directory:
            yield from _hidden(path.iterdir(), directory)


def _installation(program: str, place: Place) -> Path:
    """What Codex must read to start itself inside its sandbox: its npm packages, or its one file."""
    real = Path(programs.direct([program], place.environment)[-1]).resolve()
    return next((folder for folder in real.parents if folder.name == "@openai"), real)


def _skills(directory: Path) -> set[Path]:
    roots = (directory / ".agents" / "skills", directory / ".codex" / "skills")
    # The first pattern follows a link to a skill, and the second finds nested ones.
    return {
        path for root in roots for pattern in ("*/SKILL.md", "**/SKILL.md") for path in root.glob(pattern)
    }
