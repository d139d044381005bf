/* What one reader has yet to see of one layer.
 *
 * Each chunk's entry belongs to whoever is writing that chunk, and the list has room for every
 * slot, so workers can note changes to different chunks at once, with no lock and no failure. */
#ifndef TESSI_WORLD_WATCH_H
#define TESSI_WORLD_WATCH_H

#include "base/box.h"
#include "world/chunks.h"

typedef struct {
  tess_box_t bounds;
  uint32_t dirty_mask;
  uint16_t kinds; /* TESS_CHANGE_ bits; none if there is nothing to see */
  bool listed;
} tessi_unseen_t;

typedef struct {
  TESSI_VEC(tessi_unseen_t) by_slot;
  tessi_u32_vec_t listed; /* slots, in an order that depends on timing */
  _Atomic uint32_t listed_count;
  uint32_t only_mask; /* unless 0, changes with none of these bits are not for this reader */
} tessi_watch_t;

tess_status_t tessi_watch_reserve(tessi_env_t *env, tessi_watch_t *watch, uint32_t slots);
void tessi_watch_clear(tessi_watch_t *watch);
void tessi_watch_free(tessi_env_t *env, tessi_watch_t *watch);

TESSI_INLINE void tessi_watch_note(tessi_watch_t *watch, tessi_slot_t slot,
                                   const tess_box_t *bounds, uint32_t dirty_mask, uint32_t kinds) {
  tessi_unseen_t *unseen = &watch->by_slot.items[slot];
  if (!unseen->listed)
    watch->listed.items[atomic_fetch_add_explicit(&watch->listed_count, 1, memory_order_relaxed)] =
        slot;
  if (unseen->kinds) {
    unseen->bounds = tessi_box_union(unseen->bounds, *bounds);
    unseen->dirty_mask |= dirty_mask;
    unseen->kinds |= (uint16_t)kinds;
  } else {
    *unseen = (tessi_unseen_t){*bounds, dirty_mask, (uint16_t)kinds, .listed = true};
  }
}

static inline uint32_t tessi_watch_count(const tessi_watch_t *watch) {
  return atomic_load_explicit(&watch->listed_count, memory_order_acquire);
}

#endif
