from msgspec import Struct


class Usage(Struct, gc=False):
    """Token counts. `input` includes the cached and the cache-written; `output` includes reasoning."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    estimated: bool = False
