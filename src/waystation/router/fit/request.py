"""From a client's request to the body that one target gets."""

from collections.abc import Mapping

from msgspec.structs import replace

from waystation.catalog.model import Model
from waystation.config.routes import Target
from waystation.conversation.request import (
    Json,
    Message,
    OutputFormat,
    Request,
    Text,
    ToolChoice,
)
from waystation.dialects.table import DIALECTS, PROTOCOLS
from waystation.dialects.unmapped import unmapped_fields
from waystation.dialects.wire import dumps, invalid, merged, without
from waystation.router.fit.history import fit_history, takes_settings_changes
from waystation.router.fit.schemas import without_bounds
from waystation.router.fit.tools import Toolbox, toolbox_for
from waystation.router.fit.turns import alternating

NO_SEARCH = "Web search is unavailable with this model."
_SUMMARISE = (
    "Write a summary that will replace this conversation. Keep the user's goals and constraints, "
    "what has been done and learned, the files involved, and what remains. Reply with the summary alone."
)


def fit(
    request: Request,
    target: Target,
    max_tokens: int | None,
    described: Mapping[str, str],
    notes: list[str],
    system_note: str = "",
) -> tuple[Json, Toolbox]:
    """The body, and the tools that it offers. What had to give way is added to `notes`."""
    model, protocol = target.model, target.provider.protocol
    dialect, same = PROTOCOLS[protocol], request.dialect == protocol
    if not same:
        _note_dropped_fields(request, target, notes)
    if takes_settings_changes(request, target):
        request = replace(request, updates={}) if request.updates else request
    elif request.updates:
        request = replace(request, **request.updates)
    tools = toolbox_for(request, model, same)
    notes += tools.notes
    lacks_search = tools.lacks_search or (request.wants_search and not same)
    instruction = " ".join(filter(None, [system_note, NO_SEARCH if lacks_search else ""]))
    messages, recent = fit_history(request, target, tools, described, instruction, notes)
    fitted = replace(
        request,
        model=target.model_id,
        messages=messages,
        recent=recent,
        tools=tools.offered,
        max_tokens=max_tokens,
        temperature=_temperature(request, model, notes),
        parallel_calls=request.parallel_calls if model.parallel_tool_calls else False,
    )
    if fitted.thinking is not False and not dialect.may_think(request, fitted, model):
        _thinking_off(fitted, model, notes, "the open tool turn has no signed reasoning")
    elif request.thinking and not (same or model.thinking or dialect.has_thinking_switch):
        notes.append("dropped the thinking switch, as this model's settings name none")
    if request.compact:
        fitted.tool_choice = ToolChoice("none")
        _instruct(fitted, _SUMMARISE)
    if fitted.tool_choice:
        _fit_tool_choice(fitted, fitted.tool_choice, tools, target, notes)
    if fitted.output:
        _fit_output(fitted, fitted.output, target, notes)
    if model.alternating_roles:
        fitted.messages = alternating(fitted.messages)
    body = dialect.write_request(fitted, model, notes)
    if model.extra_body:
        parallel = fitted.tools and fitted.parallel_calls is not False
        body = merged(body, without(model.extra_body, [] if parallel else ["parallel_tool_calls"]))
    if refused := [field for field in model.drop_fields if field in body]:
        notes.append("dropped what this model refuses: " + ", ".join(refused))
        body = without(body, refused)
    return body, tools


def _note_dropped_fields(request: Request, target: Target, notes: list[str]) -> None:
    if request.vital:
        raise invalid(f"`{request.vital}` needs a provider with `protocol: {request.dialect}`. Leave it out.")
    carried = PROTOCOLS[target.provider.protocol].carried_fields(request, target.model)
    unmapped = unmapped_fields(request, DIALECTS[request.dialect].mapped)
    if dropped := [name for name in unmapped if name not in carried]:
        notes.append("dropped the fields " + ", ".join(dropped))


def _temperature(request: Request, model: Model, notes: list[str]) -> float | None:
    temperature = model.temperature if request.temperature is None else request.temperature
    if temperature is not None and model.max_temperature is not None and temperature > model.max_temperature:
        notes.append(f"lowered temperature to {model.max_temperature}")
        return model.max_temperature
    return temperature


def _thinking_off(request: Request, model: Model, notes: list[str], why: str) -> bool:
    if model.thinking and model.thinking.off is None:
        return False
    if request.thinking or model.thinking:
        notes.append(f"turned thinking off, as {why}")
    request.thinking, request.thinking_implied, request.effort = False, False, None
    return True


def _fit_tool_choice(
    request: Request, choice: ToolChoice, tools: Toolbox, target: Target, notes: list[str]
) -> None:
    model = target.model
    request.tool_choice = None
    if choice.mode == "named" and not any(
        t.kind == "hosted" and t.name == choice.name for t in request.tools
    ):
        choice = ToolChoice("named", tools.name_of(choice.namespace, choice.name))
        if choice.name not in tools.by_name:
            notes.append("dropped a tool_choice that names no tool on offer")
            return
    if not request.tools:
        return
    forms = set(model.tool_choices) - ({"required"} if model.tool_format == "function_call" else set())
    forced = choice.mode in ("required", "named")
    if model.thinking:
        conflicts = not model.thinking.forced_tool
    else:
        conflicts = (
            bool(request.thinking) and not PROTOCOLS[target.provider.protocol].forces_tool_while_thinking
        )
    if forced and conflicts and forms & {"required", "named"}:
        forms = forms if _thinking_off(request, model, notes, "a tool is forced") else {"auto"}
    only = request.tools[0] if len(request.tools) == 1 and request.tools[0].kind == "function" else None
    if only and choice.mode == "required" and forms & {"required", "named"} == {"named"}:
        choice = ToolChoice("named", only.name)
    if choice.mode in forms or choice.mode == "auto":
        request.tool_choice = choice
        return
    if choice.mode == "none":
        request.tools = []
    elif choice.mode == "named":
        request.tools = [tool for tool in request.tools if tool.name == choice.name]
    if forced and "required" in forms:
        request.tool_choice = ToolChoice("required")
    elif forced:
        request.tool_choice = ToolChoice("auto")
        _instruct(request, f"Answer by calling {'the tool ' + choice.name if choice.name else 'a tool'}.")
    notes.append(f"downgraded tool_choice {choice.mode}, which this model does not take")


def _fit_output(request: Request, output: OutputFormat, target: Target, notes: list[str]) -> None:
    dialect = PROTOCOLS[target.provider.protocol]
    if target.model.output_schema if output.schema else dialect.json_mode_suffices(request):
        if output.schema and not target.model.schema_bounds:
            request.output = replace(output, schema=without_bounds(output.schema))
        return
    request.output = OutputFormat() if dialect.has_json_mode else None
    schema = f" It must match this schema: {dumps(output.schema)}" if output.schema else ""
    opening = "Call tools as you need them. Then reply" if request.tools else "Reply"
    _instruct(request, f"{opening} with one JSON object and nothing else.{schema}")
    notes.append("asked for the output format in the prompt")


def _instruct(request: Request, instruction: str) -> None:
    """At the end, so that the cached history stays as it was."""
    request.messages.append(Message("user", [Text(instruction)]))
    request.recent += 1
