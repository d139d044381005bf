#include "world/ids.h"

#include "base/call.h"
#include "base/hash.h"

tess_status_t tessi_ids_reserve(tessi_env_t *env, tessi_ids_t *ids, uint32_t more) {
  if (more <= ids->spare.count) return TESS_OK;
  const uint64_t wanted = (uint64_t)ids->generations.count + more - ids->spare.count;
  TESSI_TRY(TESSI_RESERVE(env, &ids->spare, wanted));
  return TESSI_RESERVE(env, &ids->generations, wanted);
}

uint64_t tessi_ids_hash(const tessi_ids_t *ids) {
  const uint64_t hash =
      tessi_hash_bytes(0, ids->generations.items, ids->generations.count * sizeof(uint32_t));
  return tessi_hash_bytes(hash, ids->spare.items, ids->spare.count * sizeof(uint32_t));
}

void tessi_ids_free(tessi_env_t *env, tessi_ids_t *ids) {
  tessi_release(env, ids->generations.items);
  tessi_release(env, ids->spare.items);
}
