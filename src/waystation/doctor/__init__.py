"""Finds what is wrong with a set-up."""
