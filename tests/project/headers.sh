#!/usr/bin/env bash
# Every public header compiles alone as C99 and as C++11, has no padding, and explains itself.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

strict=(-Iinclude -I"$BUILD/include" -fsyntax-only -Wall -Wextra -Wpedantic -Wpadded -Werror)
has_cxx=$(command -v "${CXX:-c++}" || true)

for header in include/tess/*.h include/tess/api.h; do
  name=${header#include/}
  # Twice, to try its guard.
  source=$(printf '#include <%s>\n' "$name" "$name")
  compile -std=c99 "${strict[@]}" -xc - <<<"$source"
  [[ -z $has_cxx ]] || "${CXX:-c++}" -std=c++11 "${strict[@]}" -xc++ - <<<"$source"
done

awk '/^TESS_API / && above !~ /\*\/$/ { print FILENAME ":" FNR } { above = $0 }' include/tess/*.h |
  expect_none "Functions with no comment"

# Meson's code for a test that was skipped.
[[ -n $has_cxx ]] || exit 77
