"""What a tool is: a struct of arguments whose docstring describes it and whose `run` does it."""

import inspect
from typing import Any, ClassVar, Literal

import msgspec
from msgspec import Struct

Effect = Literal["reads", "adds", "changes"]


class Tool(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    """Unknown arguments are refused: a misspelt budget must not become no budget."""

    tool_name: ClassVar[str]
    effect: ClassVar[Effect] = "reads"
    reaches_peers: ClassVar[bool] = False
    shows_peer_text: ClassVar[bool] = False
    for_workers: ClassVar[bool] = False

    def question(self) -> str | None:
        """What a person must agree to first, if this call widens access."""
        return None

    def run(self) -> dict[str, Any]:
        raise NotImplementedError

    def given(self) -> dict[str, Any]:
        """The arguments that have a value, by their JSON names."""
        return {name: value for name, value in msgspec.to_builtins(self).items() if value is not None}


def description(tool: type[Tool]) -> str:
    return " ".join(inspect.cleandoc(tool.__doc__ or "").split())


def input_schema(tool: type[Tool]) -> dict[str, Any]:
    """Flat and without nulls, since several providers refuse `$ref` and `anyOf`."""
    (root,), parts = msgspec.json.schema_components([tool], ref_template="{name}")

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        schema = dict(schema)
        if choices := schema.pop("anyOf", None):
            [kept] = (choice for choice in choices if choice != {"type": "null"})
            return plain(kept | schema)
        if name := schema.pop("$ref", None):
            return plain({**parts[name], "title": None, "description": None, **schema})
        if "properties" in schema:
            schema["properties"] = {name: plain(field) for name, field in schema["properties"].items()}
        if "enum" in schema:
            schema["type"] = "string"
        return {key: value for key, value in schema.items() if value is not None and value != []}

    return plain(root)
