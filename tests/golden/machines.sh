#!/usr/bin/env bash
# Plays the golden games as built by several compilers for several machines, in the folder given. Each
# must give the golden hashes, and must carry on from the archive that the one before it wrote.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
out=$1
# shellcheck source=tools/needs.sh
source "$root/tools/needs.sh"
lz4=$(lz4_folder)
mkdir -p "$out/include"
# The cross compilers must see xxHash, and none of this machine's other headers.
ln -sf "$(pkg-config --variable=includedir libxxhash)/xxhash.h" "$out/include/"

scalar="-fno-tree-vectorize -DXXH_VECTOR=0"
# name | emulator | compiler
builds=(
  "aarch64|qemu-aarch64|aarch64-linux-gnu-gcc -O1 -static"
  "clang-O3-native||clang -O3 -march=native"
  "x86-32|qemu-i386|i686-linux-gnu-gcc -O1 -static -msse2 -mfpmath=sse -Wno-psabi"
  "gcc-O0-scalar||gcc -O0 $scalar"
)

mapfile -t sources < <(find "$root/src" -name '*.c' ! -name workers.c ! -name validate.c ! -name '*_windows.c' ! -path '*/api/*')
compile() {
  # shellcheck disable=SC2086 # the compiler comes with its options
  $2 -w -std=c11 -D_POSIX_C_SOURCE=200809L -ffp-contract=off -DTESSI_THREADS=0 -DTESSI_DIAGNOSTICS=1 \
    -I"$root/include" -I"$root/src" -I"$out/include" -I"$lz4" "${sources[@]}" "$lz4/lz4.c" \
    "$root"/tests/golden/{play,games,siege,siege_tasks,village}.c -lm -o "$out/$1"
}

for build in "${builds[@]}"; do
  IFS='|' read -r name _ compiler <<<"$build"
  rm -f "$out/$name"
  while (($(jobs -rp | wc -l) >= $(getconf _NPROCESSORS_ONLN))); do wait -n; done
  compile "$name" "$compiler" &
done
wait

previous=
for build in "${builds[@]}"; do
  IFS='|' read -r name emulator _ <<<"$build"
  play=(${emulator:+"$emulator"} "$out/$name")
  "${play[@]}" save "$out/$name.tess" | diff "$root/tests/golden/hashes.txt" -
  if [[ $previous ]]; then
    "${play[@]}" load "$out/$previous.tess" | diff <(awk 'NR > 1 && $2 > 81' "$root/tests/golden/hashes.txt") -
    cmp "$out/$previous.tess" "$out/$name.tess"
  fi
  echo "$name gives the golden hashes${previous:+, also from the archive of $previous}"
  previous=$name
done
