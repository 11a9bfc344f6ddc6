"""Who may run what on this machine, and within which limits."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from waystation.client_setup import DEFAULT_MODEL

Harness = Literal["claude", "codex", "model", "command"]

Tokens = Annotated[int, Meta(ge=0, le=1_000_000_000)]
Dollars = Annotated[float, Meta(ge=0, le=1_000_000)]
CheckName = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,62}\Z")]


class Worker(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    harness: Annotated[
        Harness, Meta(description="What does the work: `claude`, `codex`, `model` (one call) or `command`.")
    ]
    peers: Annotated[
        tuple[str, ...],
        Meta(
            description='Names or node ids that may use it. `"*"` is every peer that is ATTESTED or higher.'
        ),
    ]
    directory: Annotated[
        str | None,
        Meta(description="Its working directory, and all that an agent can read. Default: an empty one."),
    ] = None
    command: Annotated[
        tuple[str, ...],
        Meta(description="The program and its arguments. An agent needs this only if it is not on PATH."),
    ] = ()
    model: Annotated[str, Meta(description="The model name that it asks the router for.")] = DEFAULT_MODEL
    instructions: Annotated[str, Meta(description="Added to the prompt of an agent or a model.")] = ""
    env: Annotated[dict[str, str], Meta(description="More environment variables for its process.")] = {}
    write: Annotated[
        bool,
        Meta(
            description="Work in a scratch copy of `directory` and return the changes. Needs a TRUSTED peer."
        ),
    ] = False
    checks: Annotated[
        dict[CheckName, Annotated[tuple[str, ...], Meta(min_length=1)]],
        Meta(description="Commands, by name, that run on a writing worker's changes in a sandbox."),
    ] = {}
    check_paths: Annotated[
        tuple[str, ...], Meta(description="Folders that checks may read, besides the system's.")
    ] = ()
    check_timeout: Annotated[float, Meta(gt=0, le=86_400, description="Seconds for one check.")] = 300
    delegate_to: Annotated[
        tuple[str, ...] | None,
        Meta(description='Who it may send subtasks to. Unless set: "*" for a command, else nobody.'),
    ] = None
    timeout: Annotated[float, Meta(gt=0, le=86_400, description="Seconds for which one run may last.")] = 900
    max_output: Annotated[
        int, Meta(gt=0, le=900_000, description="The most bytes in a result. A branch is not counted.")
    ] = 500_000
    max_turns: Annotated[int, Meta(gt=0, description="The most turns that a `claude` worker takes.")] = 100
    concurrency: Annotated[int, Meta(gt=0, description="Tasks run at once. The others wait in turn.")] = 4
    max_tokens: Annotated[Tokens | None, Meta(description="Replaces `tasks.max_tokens`.")] = None
    max_usd: Annotated[Dollars | None, Meta(description="Replaces `tasks.max_usd`.")] = None

    def __post_init__(self) -> None:
        if self.harness == "command" and not self.command:
            raise ValueError("A `command` worker needs `command`, such as [python3, handle.py]")
        if self.write and (self.directory is None or self.harness == "model"):
            raise ValueError("`write` needs a `directory`, and a harness other than `model`")
        if self.checks and not self.write:
            raise ValueError("`checks` need `write: true`")

    @property
    def delegates(self) -> tuple[str, ...]:
        if self.delegate_to is not None:
            return self.delegate_to
        # An agent can be talked into sending its directory elsewhere. A command is the operator's own code.
        return ("*",) if self.harness == "command" else ()


class TaskLimits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    max_tokens: Annotated[Tokens, Meta(description="The most tokens that one task may use here.")] = 5_000_000
    max_usd: Annotated[
        Dollars | None,
        Meta(description="The most that one task may cost here. Unless set, 2 where models have a price."),
    ] = None
    peer_daily_tokens: Annotated[
        Tokens, Meta(description="The most tokens that one peer's tasks may use in 24 hours.")
    ] = 50_000_000
    peer_daily_usd: Annotated[
        Dollars | None,
        Meta(
            description="The most that one peer's tasks may cost in 24 hours. "
            "Unless set, 10 where models have a price."
        ),
    ] = None
