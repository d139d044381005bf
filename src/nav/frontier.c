#include "nav/frontier.h"

static uint32_t lowest_bucket(const tessi_frontier_t *frontier) {
  const uint32_t word = tessi_lowest_bit(frontier->used_words);
  return word * 64 + tessi_lowest_bit(frontier->used[word]);
}

/* Gives what it held. */
static uint32_t empty_bucket(tessi_frontier_t *frontier, uint32_t bucket) {
  const uint32_t first = frontier->heads[bucket];
  const uint64_t left = frontier->used[bucket / 64] &= ~((uint64_t)1 << bucket % 64);
  frontier->used_words &= ~((uint64_t)(left == 0) << bucket / 64);
  frontier->heads[bucket] = 0;
  return first;
}

bool tessi_frontier_advance(tessi_frontier_t *frontier) {
  empty_bucket(frontier, frontier->rank % TESSI_DIGIT_BUCKETS);
  while (frontier->used_words) {
    const uint32_t bucket = lowest_bucket(frontier);
    const uint32_t shift = bucket / TESSI_DIGIT_BUCKETS * TESSI_DIGIT_BITS;
    const tessi_arrival_t *first = &frontier->arrivals.items[frontier->heads[bucket]];
    frontier->rank = tessi_rank(frontier->rounding, first->key);
    if (shift == 0) return true;
    if (first->next) frontier->rank = frontier->rank >> shift << shift;
    for (uint32_t index = empty_bucket(frontier, bucket); index;) {
      const tessi_arrival_t arrival = frontier->arrivals.items[index];
      tessi_frontier_file(frontier, index, tessi_rank(frontier->rounding, arrival.key));
      index = arrival.next;
    }
  }
  return false;
}

tess_status_t tessi_frontier_reset(tessi_env_t *env, tessi_frontier_t *frontier, uint32_t nodes) {
  for (uint32_t i = 1; i < frontier->arrivals.count; i++)
    frontier->labels.items[frontier->arrivals.items[i].node] = 0;
  while (frontier->used_words) empty_bucket(frontier, lowest_bucket(frontier));
  frontier->rank = 0;
  frontier->rounding = (tessi_rounding_t){0};
  frontier->arrivals.count = 0;
  TESSI_TRY(TESSI_RESERVE(env, &frontier->labels, nodes));
  TESSI_TRY(TESSI_RESERVE(env, &frontier->arrivals, 2));
  frontier->arrivals.count = 1;
  return TESS_OK;
}

void tessi_frontier_free(tessi_env_t *env, tessi_frontier_t *frontier) {
  tessi_release(env, frontier->arrivals.items);
  tessi_release(env, frontier->labels.items);
}
