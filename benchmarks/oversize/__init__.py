"""The trials of benchmarks/limits.py. Each names its row of docs/limits.md by that row's first cell.

`bench` runs the daemons and commands under caps, `jobs` builds large requests and replies, and each other
module has the trials of one table of the page.
"""
