"""The code in a message. `diffs` and `fences` tell it from the prose, and `checks` gates it."""
