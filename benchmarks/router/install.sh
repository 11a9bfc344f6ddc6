#!/bin/bash
# Installs the rig and the peers under BENCH_DIR. Needs python3, npm, micromamba and apt.
set -eu
mkdir -p "${BENCH_DIR:=${TMPDIR:-/tmp}/waystation-bench}"/{peers/{ccr2,nginx},results,run}
cd "$BENCH_DIR"
command -v ip >/dev/null || { apt-get update -qq && apt-get install -y -qq iproute2; }
python3 -m venv venv
venv/bin/pip install -q cryptography httptools uvloop uv 2> >(grep -v '^WARNING' >&2)
[ -x peers/node/bin/node ] || micromamba create -q -y -p "$PWD/peers/node" -c conda-forge nodejs=24 python=3.12
peer() { venv/bin/uv venv -q --allow-existing -p peers/node/bin/python "peers/$1"; venv/bin/uv pip install -q --compile-bytecode -p "peers/$1" "$2"; }
peer switchyard nemo-switchyard==0.3.0
peer litellm 'litellm[proxy]==1.108.22'
npm install --silent --prefix peers/ccr2 --ignore-scripts @musistudio/claude-code-router@2.0.0
[ -x peers/nginx/usr/sbin/nginx ] || (cd peers/nginx && apt-get update -qq && apt-get download -qq nginx && dpkg -x nginx_*.deb .)
