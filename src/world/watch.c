#include "world/watch.h"

#include "base/call.h"

tess_status_t tessi_watch_reserve(tessi_env_t *env, tessi_watch_t *watch, uint32_t slots) {
  TESSI_TRY(TESSI_RESERVE(env, &watch->by_slot, slots));
  return TESSI_RESERVE(env, &watch->listed, slots);
}

void tessi_watch_note(tessi_watch_t *watch, tessi_slot_t slot, const tess_box_t *bounds,
                      uint32_t dirty_mask, uint32_t kinds) {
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

void tessi_watch_clear(tessi_watch_t *watch) {
  for (uint32_t i = tessi_watch_count(watch); i-- > 0;) {
    tessi_unseen_t *unseen = &watch->by_slot.items[watch->listed.items[i]];
    unseen->kinds = 0;
    unseen->listed = false;
  }
  atomic_store_explicit(&watch->listed_count, 0, memory_order_relaxed);
}

void tessi_watch_free(tessi_env_t *env, tessi_watch_t *watch) {
  tessi_release(env, watch->by_slot.items);
  tessi_release(env, watch->listed.items);
}
