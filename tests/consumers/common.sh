# What these tests share. Each works in a folder of its own, outside the source tree, on the archive
# that `meson dist` makes of the last commit.
# shellcheck shell=bash
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=tools/needs.sh
source "$root/tools/needs.sh"

archive=$(realpath "${1:?give the archive that meson dist made}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir source
tar -xf "$archive" -C source --strip-components=1

fail() {
  echo "$0: $*" >&2
  exit 1
}

# Runs each function that is named, and says how long it took.
run_checks() {
  local check began
  for check in "$@"; do
    began=$SECONDS
    "$check"
    echo "ok: ${check//_/ } ($((SECONDS - began)) s)"
  done
}

# Makes a game's folder from one of tests/consumers/ and the tutorial.
copy_game() {
  cp -r "source/tests/consumers/$1" "$1"
  cp source/docs/examples/{tutorial.c,check.h} "$1"
}
