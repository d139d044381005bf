/* Running a batch of independent items on a pool. */
#ifndef TESSI_POOL_POOL_H
#define TESSI_POOL_POOL_H

#include <stdbool.h>
#include <tess/pool.h>

/* Items run in any order, so each writes results of its own, which the caller merges in item
 * order. `lane` is below tessi_pool_lanes, and no two items of a batch hold one lane at once: use
 * it to pick scratch memory, never to decide anything. */
typedef void tessi_item_fn(void *context, uint32_t item, uint32_t lane);

/* What an item cost last time, which tells whether sharing will pay. Keep one per kind of batch;
 * zero means unknown. It is not state. */
typedef struct {
  uint32_t item_ns;
} tessi_pace_t;

/* NULL is the pool of one thread, here and below. */
uint32_t tessi_pool_lanes(const tess_pool_t *pool);

/* Runs items 0 to count - 1 and returns when all are done. The calling thread works too, and does
 * all of a small batch. An item may run a batch of its own. Never allocates. Gives whether the
 * batch was offered to helpers. */
bool tessi_pool_run(tess_pool_t *pool, tessi_pace_t *pace, uint32_t count, tessi_item_fn *run,
                    void *context);

#endif
