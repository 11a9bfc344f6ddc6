#!/usr/bin/env bash
# The plugin's contract: what its README promises, tried on the installed `waystation`.
exec python3 -B "$(dirname "$0")/smoke.py" "$@"
