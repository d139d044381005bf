/* When each slot last changed, so that any number of hashes and snapshots can each visit just the
 * slots that changed since they last looked. Times are the world's serials, which never rewind. */
#ifndef TESSI_WORLD_HISTORY_H
#define TESSI_WORLD_HISTORY_H

#include "world/recency.h"

#define TESSI_UNDATED UINT64_MAX

typedef struct {
  tessi_u64_vec_t changed_at; /* by slot */
  tessi_recency_t order;
  tessi_u32_vec_t undated; /* slots, in an order that depends on timing */
  _Atomic uint32_t undated_count;
} tessi_history_t;

tess_status_t tessi_history_reserve(tessi_env_t *env, tessi_history_t *history, uint32_t slots);
void tessi_history_free(tessi_env_t *env, tessi_history_t *history);

/* Workers may note different slots at once. */
static inline void tessi_history_note(tessi_history_t *history, tessi_slot_t slot) {
  if (history->changed_at.items[slot] == TESSI_UNDATED) return;
  history->changed_at.items[slot] = TESSI_UNDATED;
  const uint32_t at = atomic_fetch_add_explicit(&history->undated_count, 1, memory_order_relaxed);
  history->undated.items[at] = slot;
}

/* Dates what has been noted with the next serial, and gives that. */
uint64_t tessi_history_date(tessi_history_t *history, uint64_t *serial);

/* The oldest of the slots that are dated after `since`, or TESSI_NO_SLOT. */
tessi_slot_t tessi_history_first(const tessi_history_t *history, uint64_t since);

/* Loops over those. Their order depends on timing, but is mostly that of memory. */
#define TESSI_FOR_CHANGED(slot, history, since)                                                    \
  for (tessi_slot_t slot = tessi_history_first(history, since); (slot) != TESSI_NO_SLOT;           \
       (slot) = tessi_recency_newer(&(history)->order, slot))

#endif
