#include "world/watch.h"

#include "base/call.h"

tess_status_t tessi_watch_reserve(tessi_env_t *env, tessi_watch_t *watch, uint32_t slots) {
  TESSI_TRY(TESSI_RESERVE(env, &watch->by_slot, slots));
  return TESSI_RESERVE(env, &watch->listed, slots);
}

void tessi_watch_clear(tessi_watch_t *watch) {
  for (uint32_t i = tessi_watch_count(watch); i-- > 0;) {
    tessi_unseen_t *unseen = &watch->by_slot.items[watch->listed.items[i]];
    unseen->kinds = 0;
    unseen->listed = false;
  }
  atomic_store_explicit(&watch->listed_count, 0, memory_order_release);
}

void tessi_watch_free(tessi_env_t *env, tessi_watch_t *watch) {
  tessi_release(env, watch->by_slot.items);
  tessi_release(env, watch->listed.items);
}
