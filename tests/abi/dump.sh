#!/usr/bin/env bash
# Prints the ABI of a debug build: dump.sh BUILD
set -euo pipefail

dump=$(abidw --suppressions "$(dirname "$0")/private.abignore" --drop-private-types \
  --exported-interfaces-only --no-architecture --no-corpus-path --no-comp-dir-path \
  --no-elf-needed --no-parameter-names --no-show-locs --short-locs --type-id-style hash \
  "$1/src/libtess.so")

# Without debug information there are only names, and any two libraries look alike.
[[ $dump == *"name='ticks_per_second'"* ]] || { echo "$1 has no types: build with -g" >&2 && exit 1; }
[[ $dump != *tessi_* ]] || { echo "private types would count as the ABI" >&2 && exit 1; }
echo "$dump"
