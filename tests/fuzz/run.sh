#!/usr/bin/env bash
# run.sh FUZZER kept|fresh [OPTION...]
# Keeps the inputs in FUZZER.inputs. One that fails is written beside it, and FUZZER FILE repeats it.
set -euo pipefail
fuzzer=$1
[[ $2 == kept ]] || rm -rf "$fuzzer.inputs"
shift 2
mkdir -p "$fuzzer.inputs"
exec "$fuzzer" "$fuzzer.inputs" -artifact_prefix="$fuzzer-" -close_fd_mask=2 -timeout=60 \
  -print_final_stats=1 "$@"
