"""What is known about one model on one protocol. The defaults are safe for a model that nobody listed."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from waystation.catalog.price import Price

Positive = Annotated[int, Meta(gt=0)]


class Thinking(Struct, frozen=True, forbid_unknown_fields=True):
    """How thinking is switched, as fields to merge into the request body."""

    on: Annotated[dict[str, Any], Meta(description="Fields that switch thinking on.")] = {}
    off: Annotated[
        dict[str, Any] | None,
        Meta(description="Fields that switch thinking off. With `null`, the lowest effort is sent instead."),
    ] = None
    efforts: Annotated[tuple[str, ...], Meta(description="The efforts that it takes, lowest first.")] = ()
    effort_field: Annotated[str, Meta(description="Where the effort goes, as a dotted path.")] = (
        "reasoning_effort"
    )
    forced_tool: Annotated[bool, Meta(description="Whether a tool can be forced while it thinks.")] = False


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    context_window: Annotated[Positive | None, Meta(description="Tokens of input and output together.")] = (
        None
    )
    max_output: Annotated[Positive | None, Meta(description="The most output tokens that it allows.")] = None
    price: Annotated[Price | None, Meta(description="USD per million tokens. Unknown unless set.")] = None
    max_tokens: Annotated[Positive | None, Meta(description="Sent when the client gives none.")] = None
    temperature: Annotated[float | None, Meta(description="Sent when the client gives none.")] = None
    max_temperature: Annotated[float | None, Meta(description="Higher values are lowered to this.")] = None
    vision: Annotated[bool, Meta(description="Whether it reads images.")] = True
    documents: Annotated[bool, Meta(description="Whether it reads PDF files.")] = True
    thinking: Annotated[
        Thinking | None, Meta(description="How to switch thinking on and off. By default, no field is sent.")
    ] = None
    reasoning_replay: Annotated[
        Literal["optional", "required", "never"],
        Meta(description="Whether past reasoning is sent back. `required` sends a space if it was lost."),
    ] = "optional"
    reasoning_field: Annotated[str, Meta(description="The Chat field in which past reasoning is sent.")] = (
        "reasoning_content"
    )
    unsigned_call: Annotated[
        dict[str, Any],
        Meta(description="Fields to add to a past Chat tool call that has no signature from this model."),
    ] = {}
    late_system: Annotated[
        Literal["user", "system", "front"],
        Meta(description="Send a system message in mid-history as `user` or `system`, or at the `front`."),
    ] = "user"
    content: Annotated[
        Literal["parts", "text"], Meta(description="Chat content as `parts`, or always as flat `text`.")
    ] = "parts"
    tool_format: Annotated[
        Literal["tool_calls", "function_call"], Meta(description="`function_call` is the older Chat form.")
    ] = "tool_calls"
    parallel_tool_calls: Annotated[bool, Meta(description="`false`: one call at a time.")] = True
    tool_choices: Annotated[
        tuple[Literal["auto", "none", "required", "named"], ...],
        Meta(description="The forms of `tool_choice` that it honours."),
    ] = ("auto", "none", "required", "named")
    max_tools: Annotated[Positive | None, Meta(description="The most tools that it accepts.")] = None
    plain_schemas: Annotated[bool, Meta(description="Inline `$ref` and give every property a type.")] = False
    schema_bounds: Annotated[
        bool, Meta(description="`false`: a schema's lengths and patterns move into its descriptions.")
    ] = True
    alternating_roles: Annotated[
        bool,
        Meta(description="Join user turns in a row, and put an assistant turn between `tool` and `user`."),
    ] = False
    short_call_ids: Annotated[bool, Meta(description="Send call ids as nine letters and digits.")] = False
    numbered_call_ids: Annotated[bool, Meta(description="Send call ids as `functions.NAME:N`.")] = False
    text_tool_calls: Annotated[bool, Meta(description="Recover tool calls that it writes as markup.")] = False
    native_tools: Annotated[
        bool,
        Meta(description="Whether it accepts custom, namespaced and deferred tools without translation."),
    ] = False
    hosted_tools: Annotated[
        bool, Meta(description="Whether its provider runs hosted tools, such as web search.")
    ] = True
    output_schema: Annotated[
        bool, Meta(description="Whether it accepts an output schema. If not, the schema goes in the prompt.")
    ] = True
    auto_cache: Annotated[
        bool, Meta(description="Ask the provider to cache the prompt when the client's request does not.")
    ] = False
    billing_line: Annotated[bool, Meta(description="Keep Claude Code's billing line in the prompt.")] = False
    max_tokens_field: Annotated[str, Meta(description="The Chat field for the output limit.")] = "max_tokens"
    drop_fields: Annotated[tuple[str, ...], Meta(description="Request fields to leave out.")] = ()
    extra_body: Annotated[dict[str, Any], Meta(description="Fields added to every request.")] = {}
