"""The `claude` worker: Claude Code, headless, with file tools that cannot leave its directory."""

import json
from typing import Any

from waystation.client_setup import CLAUDE_MANAGED, claude_alias, claude_variables
from waystation.federation.workers.agent import run_agent
from waystation.federation.workers.job import Job, failed
from waystation.federation.workers.place import MCP_COMMAND, Place

# An allow-list of tools confines nothing by itself. `--restricted` does, and it also ignores the
# directory's settings and hooks.
CONFINED = (
    *("--restricted", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    *("--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
)
SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_AUTOUPDATER",
    "DISABLE_TELEMETRY",
)


async def work(job: Job, place: Place) -> str:
    environment = {
        **{name: value for name, value in place.environment.items() if name != "ANTHROPIC_API_KEY"},
        **claude_variables(job.url, job.key, claude_alias(job.worker.model), job.context_window),
        **CLAUDE_MANAGED,
        **dict.fromkeys(SWITCHES, "1"),
    }
    result: dict[str, Any] = {}

    def on_event(event: dict[str, Any]) -> None:
        match event:
            case {"type": "result"}:
                result.update(event)
            case {"type": "assistant", "message": {"content": [*_, {"type": "tool_use", "name": str(tool)}]}}:
                job.progress(f"Using {tool}")

    place = place._replace(environment=environment)
    ending = await run_agent(job, place, _arguments(job, place), _message(job, place), on_event)
    # It can report the subtype "success" together with `is_error`.
    if ending.status or result.get("is_error") or "result" not in result:
        raise failed(f"{ending} {result.get('result') or result.get('subtype', '')}")
    return str(result["result"])


def _arguments(job: Job, place: Place) -> list[str]:
    briefing = place.home / "briefing.md"
    briefing.write_text(job.briefing(), "utf-8")
    arguments = [
        *CONFINED,
        *("--tools", "Read,Grep,Glob,Edit,Write" if job.worker.write else "Read,Grep,Glob"),
        *("--permission-mode", "acceptEdits" if job.worker.write else "dontAsk"),
        *("--max-turns", str(job.worker.max_turns)),
        *("--append-system-prompt-file", str(briefing)),
    ]
    if job.tools:
        servers = {"mcpServers": {"waystation": {"command": MCP_COMMAND[0], "args": MCP_COMMAND[1:]}}}
        arguments += ["--mcp-config", json.dumps(servers), "--allowedTools", "mcp__waystation"]
    return arguments


def _message(job: Job, place: Place) -> str:
    # Only the last block is searched for slash commands and @file mentions, so that one is ours.
    blocks = [{"type": "text", "text": text} for text in (job.prompt(place.attached), "Do the task above.")]
    return json.dumps({"type": "user", "message": {"role": "user", "content": blocks}}) + "\n"
