/* The one space of generational ids that entities and agents share.
 *
 * An id is an index in its low half and a generation in its high half. Generations are odd while
 * alive, so no id is zero. Rooms keep what they know of an id in arrays of their own, by index. */
#ifndef TESSI_WORLD_IDS_H
#define TESSI_WORLD_IDS_H

#include "base/vec.h"

typedef struct {
  tessi_u32_vec_t generations;
  tessi_u32_vec_t spare; /* indices to reuse, last first; always has room for all */
} tessi_ids_t;

static inline uint32_t tessi_id_index(uint64_t id) {
  return (uint32_t)id;
}

static inline uint32_t tessi_id_generation(uint64_t id) {
  return (uint32_t)(id >> 32);
}

static inline bool tessi_ids_alive(const tessi_ids_t *ids, uint64_t id) {
  return tessi_id_index(id) < ids->generations.count && tessi_id_generation(id) % 2 == 1 &&
         ids->generations.items[tessi_id_index(id)] == tessi_id_generation(id);
}

/* Makes sure that `more` ids can be issued. Their indices will be below `generations.capacity`. */
tess_status_t tessi_ids_reserve(tessi_env_t *env, tessi_ids_t *ids, uint32_t more);

static inline uint64_t tessi_ids_issue(tessi_ids_t *ids) {
  const uint32_t index =
      ids->spare.count ? ids->spare.items[--ids->spare.count] : ids->generations.count++;
  return (uint64_t)++ids->generations.items[index] << 32 | index;
}

/* Ends a live id. An index whose generations have run out is never used again. */
static inline void tessi_ids_retire(tessi_ids_t *ids, uint64_t id) {
  if (++ids->generations.items[tessi_id_index(id)] != 0)
    TESSI_APPEND(&ids->spare, tessi_id_index(id));
}

uint64_t tessi_ids_hash(const tessi_ids_t *ids);
void tessi_ids_free(tessi_env_t *env, tessi_ids_t *ids);

#endif
