"""The demo's running order. A scene's docstring is its title."""

from collections.abc import Callable

from waystation.demo import delegation, federation, routing
from waystation.demo.stage import Stage

SCENES: list[Callable[[Stage], None]] = [
    routing.tool_loops,
    routing.masking,
    routing.spend,
    federation.two_nodes,
    delegation.scene,
]
