#!/usr/bin/env bash
# An installed copy is found through pkg-config, and links both shared and static.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
meson install -C "$BUILD" --no-rebuild --quiet --destdir "$stage"
installed=$stage$PREFIX/$LIBDIR
sed -i "s|^prefix=|&$stage|" "$installed/pkgconfig/tess.pc"

flags() {
  PKG_CONFIG_PATH=$installed/pkgconfig:${PKG_CONFIG_PATH:-} pkg-config --cflags --libs "$@" tess
}

read -r -a shared < <(flags)
compile docs/examples/fire.c -o "$stage/shared" "${shared[@]}"
LD_LIBRARY_PATH=$installed "$stage/shared"

rm "$installed"/libtess.so*
read -r -a static < <(flags --static)
compile docs/examples/fire.c -o "$stage/static" "${static[@]}"
"$stage/static"
