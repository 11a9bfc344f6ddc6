"""Typed settings, read from one file and the environment."""
