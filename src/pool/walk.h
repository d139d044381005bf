/* One run of a graph, in which any number of threads take the nodes that are ready. */
#ifndef TESSI_POOL_WALK_H
#define TESSI_POOL_WALK_H

#include "pool/board.h"

/* Each node enters the graph's `ready` list at most once, as its number plus one. */
typedef struct {
  tess_pool_t *pool;
  const tessi_graph_t *graph;
  tessi_node_fn *run;
  void *context;
  _Atomic uint32_t listed, taken, finished;
} tessi_walk_t;

/* Lists the nodes that wait for nothing, and gives how many they are. */
uint32_t tessi_walk_begin(tessi_walk_t *walk);

bool tessi_walk_has_ready(const tessi_walk_t *walk);

/* Runs nodes until none is ready, and gives how many it ran. It never waits. */
uint32_t tessi_walk_drain(tessi_walk_t *walk);

static inline bool tessi_walk_is_done(const tessi_walk_t *walk) {
  return atomic_load(&walk->finished) == walk->graph->node_count;
}

#endif
