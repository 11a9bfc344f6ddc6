"""One local daemon between a coding agent and everything outside its machine."""

__version__ = "0.2.0"
