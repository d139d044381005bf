#!/usr/bin/env bash
# Builds the browser colony in DIRECTORY/site or, if asked, DIRECTORY/tess-survey.js for Node.
# Emscripten is given a room at a time, which is four times as fast as a file at a time under Meson,
# and only the rooms that are out of date.
set -euo pipefail
shopt -s extglob globstar
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
mkdir -p "${1:?usage: $0 DIRECTORY [survey]}"/{include,site}
out=$(cd "$1" && pwd)
# shellcheck source=tools/needs.sh
source "$root/tools/needs.sh"
need emcc=emscripten node=nodejs pkg-config=pkg-config libxxhash.pc=libxxhash-dev meson=meson
lz4=$(lz4_folder)

# With atomics, the same objects link both with threads and without. Vectors make the exact index
# two to three times as fast.
compile_flags=(
  -O2 -std=c11 -matomics -mbulk-memory -msimd128 -ffp-contract=off
  -Wall -Wextra -Wconversion -Wno-missing-field-initializers ${CI:+-Werror}
  -D_POSIX_C_SOURCE=200809L -DTESSI_THREADS=0 -DTESSI_DIAGNOSTICS=1
  -I"$root/include" -I"$root/src" -I"$root/tools" -I"$root/bench" -I"$out/include" -isystem "$lz4"
)
# The link is not optimised: the objects are, and Binaryen would take longer than all the rest.
link_flags=(-O1 -sASSERTIONS=0 -sALLOW_MEMORY_GROWTH "-Wl,--strip-debug")
page_flags=(
  --no-entry -sEXPORT_ES6 -sMODULARIZE "-sENVIRONMENT=web,worker" -sFILESYSTEM=0 -sIMPORTED_MEMORY
)

# compile NAME SOURCE...
compile() {
  local objects=$out/objects/$1
  shift
  if [[ -f $objects/done ]]; then
    local headers=("$root"/{include,tools,bench}/*/*.h "$root"/src/**/*.h "$root/bench/bench.h")
    [[ $(find "$@" "${headers[@]}" "${BASH_SOURCE[0]}" -newer "$objects/done") ]] || return 0
  fi
  rm -rf "$objects"
  mkdir -p "$objects"
  (cd "$objects" && emcc "${compile_flags[@]}" -c "$@" && touch "done")
}

# link MODULE PROGRAM FLAG...
link() {
  local module=$out/$1.js objects=("$out"/objects/{rooms/*,"$2"}/*.o)
  shift 2
  [[ -f $module && ! $(find "${objects[@]}" -newer "$module") ]] && return
  emcc "${objects[@]}" "${link_flags[@]}" "$@" -o "$module"
}

started=()
start() {
  "$@" &
  started+=($!)
}

finish() {
  local job status=0
  for job in "${started[@]}"; do wait "$job" || status=1; done
  started=()
  return $status
}

# xxHash is a header alone, so the system's will do.
ln -sf "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$out/include"
start compile rooms/lz4 "$lz4/lz4.c"
for room in "$root"/src/**/; do
  name=${room#"$root"/src/}
  [[ $name && $name != api/ ]] || continue
  start compile "rooms/${name//\//-}" "$room"!(workers|validate|*_windows).c
done

if [[ ${2:-} == survey ]]; then
  start compile survey "$root"/{bench/bench,bench/survey/*,tools/common/{program,text}}.c
  finish
  # In one file, since the loader of Emscripten 3.1.6 cannot find a second under Node 18 and later.
  link tess-survey survey -sENVIRONMENT=node -sSINGLE_FILE
  exit
fi

start compile demo "$root"/tools/{web/*,battle/*,colony/colony,common/{errands,map,program,text}}.c
finish
start link site/colony demo "${page_flags[@]}"
start link site/colony-threads demo "${page_flags[@]}" \
  -pthread -Wno-pthreads-mem-growth -sPTHREAD_POOL_SIZE=Module.workers
finish
cp "$root"/tools/web/page/!(*.d.ts) "$out/site"
