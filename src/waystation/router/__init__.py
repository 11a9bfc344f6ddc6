"""Choose a target, call it, retry, fall back, cache and meter."""
