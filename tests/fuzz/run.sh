#!/usr/bin/env bash
# run.sh FUZZER kept|fresh [OPTION...]
# Keeps the inputs in FUZZER.inputs. One that fails is written beside it, and FUZZER FILE repeats it.
# libFuzzer's own exit code for a failure, 77, would count as a skipped test.
set -euo pipefail
fuzzer=$1
[[ $2 == kept ]] || rm -rf "$fuzzer.inputs"
shift 2
mkdir -p "$fuzzer.inputs"
# Fresh pages and the stack of every allocation would take most of a run. A repeat has both.
export ASAN_OPTIONS=quarantine_size_mb=8:malloc_context_size=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
exec "$fuzzer" "$fuzzer.inputs" -artifact_prefix="$fuzzer-" -close_fd_mask=2 -timeout=60 \
  -error_exitcode=1 -entropic=0 -print_final_stats=1 "$@"
