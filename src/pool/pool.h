/* Running a batch of independent items on a pool. */
#ifndef TESSI_POOL_POOL_H
#define TESSI_POOL_POOL_H

#include <stdatomic.h>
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

/* Nodes that wait for one another. Node `n` comes before `successors[first_successor[n]]` up to
 * where the next node's begin, and after `predecessor_counts[n]` others. */
typedef struct {
  uint32_t node_count;
  uint32_t *first_successor, *successors, *predecessor_counts;
  _Atomic uint32_t *waiting, *ready; /* scratch, by node */
} tessi_graph_t;

typedef void tessi_node_fn(void *context, uint32_t node);

/* Runs each node as soon as those before it are done, on the calling thread and any helpers that
 * come, and returns when all are done. A node may run batches. Never allocates. */
void tessi_pool_run_graph(tess_pool_t *pool, const tessi_graph_t *graph, tessi_node_fn *run,
                          void *context);

/* Whether work that takes so long on one thread is worth offering to helpers. */
bool tessi_pool_would_share(const tess_pool_t *pool, uint64_t ns);

#endif
