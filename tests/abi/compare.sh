#!/usr/bin/env bash
# Compares a debug build with each recorded revision: compare.sh BUILD
set -euo pipefail
here=$(dirname "$0")

today=$(mktemp)
trap 'rm -f "$today"' EXIT
"$here/dump.sh" "$1" >"$today"
for recorded in "$here"/*/libtess.abi; do
  abidiff --no-added-syms --no-default-suppression --suppressions "$here/appended.abignore" \
    "$recorded" "$today"
done
