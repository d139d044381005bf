# What these tests share. meson.build gives them their environment.
# shellcheck shell=bash
set -euo pipefail
export LC_ALL=C
cd "$SOURCE"

# The compiler may be several words: "ccache gcc -m32".
read -r -a compiler <<<"$CC"
compile() {
  "${compiler[@]}" "$@"
}

# Fails with a heading if there is anything on stdin.
expect_none() {
  local found
  found=$(cat)
  [[ -z $found ]] && return
  printf '%s:\n%s\n' "$1" "$found" >&2
  return 1
}

# Fails with a heading if there is nothing on stdin, which would make a check pass for no reason.
expect_some() {
  grep . || { echo "$1" >&2 && return 1; }
}
