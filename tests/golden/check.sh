#!/usr/bin/env bash
# Compares what `play` prints with hashes.txt. If a change is meant to alter outcomes, raise
# tess_simulation_revision, and run: build/tests/golden/play > tests/golden/hashes.txt
set -euo pipefail
"$@" | diff "$(dirname "$0")/hashes.txt" -
