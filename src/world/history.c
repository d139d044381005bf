#include "world/history.h"

#include "base/call.h"

tess_status_t tessi_history_reserve(tessi_env_t *env, tessi_history_t *history, uint32_t slots) {
  TESSI_TRY(TESSI_RESERVE(env, &history->changed_at, slots));
  TESSI_TRY(TESSI_RESERVE(env, &history->undated, slots));
  return tessi_recency_reserve(env, &history->order, slots);
}

void tessi_history_free(tessi_env_t *env, tessi_history_t *history) {
  tessi_release(env, history->changed_at.items);
  tessi_release(env, history->undated.items);
  tessi_release(env, history->order.items);
}

uint64_t tessi_history_date(tessi_history_t *history, uint64_t *serial) {
  const uint64_t now = ++*serial;
  const uint32_t count = atomic_load_explicit(&history->undated_count, memory_order_relaxed);
  for (uint32_t i = 0; i < count; i++) {
    history->changed_at.items[history->undated.items[i]] = now;
    tessi_recency_renew(&history->order, history->undated.items[i]);
  }
  atomic_store_explicit(&history->undated_count, 0, memory_order_relaxed);
  return now;
}

tessi_slot_t tessi_history_first(const tessi_history_t *history, uint64_t since) {
  for (tessi_slot_t first = TESSI_NO_SLOT;;) {
    const tessi_slot_t older = tessi_recency_older(&history->order, first);
    if (older == TESSI_NO_SLOT || history->changed_at.items[older] <= since) return first;
    first = older;
  }
}
