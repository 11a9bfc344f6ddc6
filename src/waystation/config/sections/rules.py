"""The `rules` and `profiles` sections."""

from typing import Annotated

from msgspec import Meta, Struct

from waystation.client_profiles import RequestKind

# `provider/model`, a fallback list, or in place of any entry a mapping of targets to weights.
RouteSpec = str | dict[str, int] | list[str | dict[str, int]]


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """Every field that is set must hold."""

    model: Annotated[str | None, Meta(description="A glob on the model that the client asked for.")] = None
    kind: Annotated[RequestKind | None, Meta(description="What the request is for.")] = None
    min_tokens: Annotated[int | None, Meta(description="The input is at least this long.")] = None
    max_tokens: Annotated[int | None, Meta(description="The input is at most this long.")] = None
    code: Annotated[bool | None, Meta(description="The latest user text has a code block.")] = None
    tools: Annotated[bool | None, Meta(description="Tools are offered.")] = None
    images: Annotated[bool | None, Meta(description="The history holds an image.")] = None
    thinking: Annotated[bool | None, Meta(description="Thinking is asked for.")] = None
    deep_thinking: Annotated[
        bool | None, Meta(description="Plan mode is on, or a thinking budget or an effort above high is set.")
    ] = None
    web_search: Annotated[bool | None, Meta(description="Hosted web search is offered.")] = None
    headers: Annotated[dict[str, str], Meta(description="Globs on request headers.")] = {}


class RoutingRule(Struct, frozen=True, forbid_unknown_fields=True):
    use: Annotated[RouteSpec, Meta(description="The route, written as in `model_mapping`.")]
    when: Condition = Condition()
    name: Annotated[str, Meta(description="Shown as the reason for the route.")] = ""
    switch: Annotated[bool, Meta(description="Also move a conversation that is under way.")] = False
    sticky: Annotated[bool, Meta(description="Keep the route even after `when` stops holding.")] = True


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    directories: Annotated[
        tuple[str, ...], Meta(description="The directories in and below which it applies.")
    ] = ()
    model_mapping: Annotated[dict[str, RouteSpec], Meta(description="Tried before the main mapping.")] = {}
    rules: Annotated[tuple[RoutingRule, ...], Meta(description="Tried before the main rules.")] = ()
    providers: Annotated[tuple[str, ...] | None, Meta(description="The only providers allowed.")] = None
