/* The one space of generational ids that entities and agents share.
 *
 * An id is an index in its low half and a generation in its high half. Generations are odd while
 * alive, so no id is zero. Rooms keep what they know of an id in arrays of their own, by index. */
#ifndef TESSI_WORLD_IDS_H
#define TESSI_WORLD_IDS_H

#include "base/vec.h"
#include "world/stamp.h"

#include <tess/world.h>

typedef struct {
  uint32_t generation;
  uint32_t place; /* the entity's row, or 0; it is here so that finding one costs one cache miss */
} tessi_id_slot_t;

typedef struct {
  TESSI_VEC(tessi_id_slot_t) slots; /* the count includes promised ids, so it may pass capacity */
  tessi_u32_vec_t spare;            /* indices to reuse, last first */
  tessi_stamp_t stamp;
} tessi_ids_t;

static inline uint32_t tessi_id_index(uint64_t id) {
  return (uint32_t)id;
}

static inline uint32_t tessi_id_generation(uint64_t id) {
  return (uint32_t)(id >> 32);
}

static inline bool tessi_ids_alive(const tessi_ids_t *ids, uint64_t id) {
  return tessi_id_index(id) < ids->slots.capacity && tessi_id_generation(id) % 2 == 1 &&
         ids->slots.items[tessi_id_index(id)].generation == tessi_id_generation(id);
}

/* The place of a live id, or 0. */
static inline uint32_t tessi_id_place(const tessi_ids_t *ids, uint64_t id) {
  if (tessi_id_index(id) >= ids->slots.capacity) return 0;
  const tessi_id_slot_t slot = ids->slots.items[tessi_id_index(id)];
  return slot.generation == tessi_id_generation(id) ? slot.place : 0;
}

/* For an id that is alive. */
static inline void tessi_id_set_place(const tessi_ids_t *ids, uint64_t id, uint32_t place) {
  ids->slots.items[tessi_id_index(id)].place = place;
}

/* Makes sure that `more` ids can be issued, and later retired. Their indices will be below
 * `slots.capacity`. */
tess_status_t tessi_ids_reserve(tessi_env_t *env, tessi_ids_t *ids, uint32_t more);

/* The id that would be issued after `skipped` others. */
static inline uint64_t tessi_ids_peek(const tessi_ids_t *ids, uint32_t skipped) {
  if (skipped >= ids->spare.count)
    return (uint64_t)1 << 32 | (ids->slots.count + skipped - ids->spare.count);
  const uint32_t index = ids->spare.items[ids->spare.count - 1 - skipped];
  return (uint64_t)(ids->slots.items[index].generation + 1) << 32 | index;
}

/* Sets the next ids aside without bringing them to life. Other threads may test ids meanwhile. */
static inline void tessi_ids_promise(tessi_ids_t *ids, uint32_t count) {
  const uint32_t reused = count < ids->spare.count ? count : ids->spare.count;
  ids->spare.count -= reused;
  ids->slots.count += count - reused;
  tessi_touch(&ids->stamp);
}

static inline uint64_t tessi_ids_issue(tessi_ids_t *ids) {
  const uint64_t id = tessi_ids_peek(ids, 0);
  tessi_ids_promise(ids, 1);
  ids->slots.items[tessi_id_index(id)].generation = tessi_id_generation(id);
  return id;
}

/* Ends a live id. An index whose generations have run out is never used again. */
static inline void tessi_ids_retire(tessi_ids_t *ids, uint64_t id) {
  const uint32_t generation = tessi_id_generation(id) + 1;
  ids->slots.items[tessi_id_index(id)] = (tessi_id_slot_t){generation};
  if (generation != 0) TESSI_APPEND(&ids->spare, tessi_id_index(id));
  tessi_touch(&ids->stamp);
}

uint64_t tessi_ids_hash(const tessi_ids_t *ids);

/* Leaves the stamp to the caller. Places are not state, and only a snapshot holds them. */
tess_status_t tessi_ids_transfer(tessi_ids_t *ids, tess_state_t *state);

void tessi_ids_free(tessi_env_t *env, tessi_ids_t *ids);

#endif
