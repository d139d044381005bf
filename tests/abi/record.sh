#!/usr/bin/env bash
# Records today's headers as the open revision: its functions, a copy of them, and abidw's dump.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/needs.sh
source tools/needs.sh

list=src/api/functions.txt
tools/generate/main.py list $list include/tess/tess.h $list
record=tests/abi/$(grep -c '^\[' $list)

[[ -f build-abi/build.ninja ]] ||
  CC=gcc quietly meson setup build-abi --buildtype=debug -Dtools=disabled -Dtests=false
quietly meson compile -C build-abi tess:shared_library

mkdir -p "$record/tess"
rm -f "$record"/tess/*.h
cp include/tess/*.h build-abi/include/tess/api.h "$record/tess"
clang-format -i "$record/tess/api.h"
tests/abi/dump.sh build-abi >"$record/libtess.abi"
git status --short $list "$record"
