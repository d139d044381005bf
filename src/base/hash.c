#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tess hashes values as they lie in memory, so it needs a little-endian machine"
#endif

uint64_t tessi_checksum(const void *bytes, size_t size) {
  return XXH3_64bits(bytes, size);
}

uint64_t tessi_hash_bytes(uint64_t seed, const void *bytes, size_t size) {
  /* XXH3's own seed would have it derive a new secret for every long input. */
  return tessi_hash_word(seed, size ? tessi_checksum(bytes, size) : 0);
}

uint64_t tessi_hash_text(uint64_t seed, const char *text) {
  return tessi_hash_bytes(seed, text, strlen(text));
}
