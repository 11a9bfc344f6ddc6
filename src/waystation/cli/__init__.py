"""The commands. Each one parses, calls and prints."""
