"""Finds an operation by name and runs it on checked parameters.

The operation `keys.create` is the function `create` in `admin/keys.py`, or in a package of that name. It
takes the store or the whole station, and one struct of parameters.
"""

import importlib.util
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from waystation.errors import Refusal

Function = TypeVar("Function", bound=Callable[[Any, Any], Awaitable[Any]])


class Nothing(msgspec.Struct, forbid_unknown_fields=True):
    """The parameters of an operation that takes none."""


class Operation(NamedTuple):
    function: Callable[[Any, Any], Awaitable[Any]]
    parameters: type
    needs_daemon: bool

    async def run(self, subject: object, parameters: object) -> Any:
        try:
            checked: object = msgspec.convert(parameters, self.parameters)
        except msgspec.ValidationError as error:
            problem, _, name = str(error).partition(" - at `$.")
            where = f" for `{name}" if name else ""
            raise Refusal("INVALID_ARGUMENT", f"{problem}{where}. Correct it and try again.") from error
        return await self.function(subject, checked)


_known: dict[str, Operation] = {}


def on_store(function: Function) -> Function:
    """An operation on the `Store`. A command runs it in its own process when no daemon is up."""
    return _register(function, needs_daemon=False)


def on_station(function: Function) -> Function:
    """An operation on the running `Station`."""
    return _register(function, needs_daemon=True)


def find(name: str) -> Operation:
    module = f"waystation.admin.{name.partition('.')[0]}"
    if name not in _known and name.replace(".", "_").isidentifier() and importlib.util.find_spec(module):
        importlib.import_module(module)
    if name not in _known:
        raise Refusal("UNKNOWN_OPERATION", f"There is no operation named {name!r}.")
    return _known[name]


def _register(function: Function, needs_daemon: bool) -> Function:
    module = function.__module__.split(".")[2]
    parameters = function.__annotations__[function.__code__.co_varnames[1]]
    _known[f"{module}.{function.__name__}"] = Operation(function, parameters, needs_daemon)
    return function
