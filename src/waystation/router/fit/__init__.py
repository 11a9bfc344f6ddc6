"""Reshape a request into one that a given model accepts. No I/O."""
