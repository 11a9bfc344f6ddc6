#!/bin/sh
# Runs `peers`, `doors` or `team` in a fresh network namespace that has only loopback. See docs/measurements.md.
script="$(dirname "$0")/$1.py"
shift
export BENCH_DIR="${BENCH_DIR:-${TMPDIR:-/tmp}/waystation-bench}" PYTHONDONTWRITEBYTECODE=1
exec unshare -n sh -c 'ip link set lo up && ulimit -n 8192 && exec "$BENCH_DIR/venv/bin/python" "$@"' sh "$script" "$@"
