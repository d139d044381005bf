#include "pool/walk.h"

#include "base/bits.h"

#define NO_NODE UINT32_MAX

static void list_ready(tessi_walk_t *walk, uint32_t node) {
  atomic_store(&walk->graph->ready[atomic_fetch_add(&walk->listed, 1)], node + 1);
}

uint32_t tessi_walk_begin(tessi_walk_t *walk) {
  const tessi_graph_t *graph = walk->graph;
  for (uint32_t node = 0; node < graph->node_count; node++) {
    atomic_store_explicit(&graph->waiting[node], graph->predecessor_counts[node],
                          memory_order_relaxed);
    atomic_store_explicit(&graph->ready[node], 0, memory_order_relaxed);
  }
  for (uint32_t node = 0; node < graph->node_count; node++)
    if (graph->predecessor_counts[node] == 0) list_ready(walk, node);
  return atomic_load(&walk->listed);
}

static uint32_t ready_at(const tessi_walk_t *walk, uint32_t at) {
  return at < walk->graph->node_count ? atomic_load(&walk->graph->ready[at]) - 1 : NO_NODE;
}

bool tessi_walk_has_ready(const tessi_walk_t *walk) {
  return ready_at(walk, atomic_load(&walk->taken)) != NO_NODE;
}

static uint32_t take(tessi_walk_t *walk) {
  for (uint32_t at = atomic_load(&walk->taken);;) {
    const uint32_t node = ready_at(walk, at);
    if (node == NO_NODE || atomic_compare_exchange_weak(&walk->taken, &at, at + 1)) return node;
  }
}

/* Keeps the first node that this one frees, whose data is likely in cache, and lists the others. */
static uint32_t release_successors(tessi_walk_t *walk, uint32_t node) {
  const tessi_graph_t *graph = walk->graph;
  uint32_t kept = NO_NODE, listed = 0;
  for (uint32_t i = graph->first_successor[node]; i < graph->first_successor[node + 1]; i++) {
    const uint32_t successor = graph->successors[i];
    if (atomic_fetch_sub(&graph->waiting[successor], 1) > 1) continue;
    if (kept == NO_NODE) {
      kept = successor;
    } else {
      list_ready(walk, successor);
      listed++;
    }
  }
  if (listed > 0) tessi_pool_summon(walk->pool, TESSI_MIN(listed, walk->pool->lanes - 1));
  return kept;
}

uint32_t tessi_walk_drain(tessi_walk_t *walk) {
  uint32_t done = 0;
  for (uint32_t node = take(walk); node != NO_NODE; done++) {
    walk->run(walk->context, node);
    node = release_successors(walk, node);
    if (node == NO_NODE) node = take(walk);
  }
  if (done > 0) atomic_fetch_add(&walk->finished, done);
  return done;
}
