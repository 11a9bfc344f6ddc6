"""Starts a coding agent, pointed at the gateway."""
