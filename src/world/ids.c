#include "world/ids.h"

#include "base/bits.h"
#include "base/call.h"
#include "base/hash.h"

tess_status_t tessi_ids_reserve(tessi_env_t *env, tessi_ids_t *ids, uint32_t more) {
  const uint64_t wanted = (uint64_t)ids->slots.count + more - TESSI_MIN(more, ids->spare.count);
  TESSI_TRY(TESSI_RESERVE(env, &ids->spare, wanted));
  return TESSI_RESERVE(env, &ids->slots, wanted);
}

uint64_t tessi_ids_hash(const tessi_ids_t *ids) {
  uint64_t hash = tessi_hash_bytes(0, ids->spare.items, ids->spare.count * sizeof(uint32_t));
  uint32_t generations[256];
  for (uint32_t index = 0; index < ids->slots.count;) {
    uint32_t count = 0;
    for (; count < TESSI_COUNT(generations) && index < ids->slots.count; index++)
      generations[count++] = index < ids->slots.capacity ? ids->slots.items[index].generation : 0;
    hash = tessi_hash_bytes(hash, generations, count * sizeof *generations);
  }
  return hash;
}

void tessi_ids_free(tessi_env_t *env, tessi_ids_t *ids) {
  tessi_release(env, ids->slots.items);
  tessi_release(env, ids->spare.items);
}
