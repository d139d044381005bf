/* Slots, in the order in which they were last renewed. All zero is an empty order. */
#ifndef TESSI_WORLD_RECENCY_H
#define TESSI_WORLD_RECENCY_H

#include "base/map.h"
#include "base/vec.h"

/* A small number for a resident chunk, which indexes every per-chunk array. */
typedef uint32_t tessi_slot_t;
#define TESSI_NO_SLOT TESSI_ABSENT

/* A ring, indexed by slot + 1. So TESSI_NO_SLOT wraps to link 0, which joins the two ends. */
typedef struct {
  uint32_t older, newer;
} tessi_ring_link_t;

typedef TESSI_VEC(tessi_ring_link_t) tessi_recency_t;

static inline tess_status_t tessi_recency_reserve(tessi_env_t *env, tessi_recency_t *order,
                                                  uint32_t slots) {
  return TESSI_RESERVE(env, order, slots + 1);
}

/* Each gives TESSI_NO_SLOT past its end of the order, and given that, starts from the other end. */
static inline tessi_slot_t tessi_recency_newer(const tessi_recency_t *order, tessi_slot_t slot) {
  return order->items ? order->items[slot + 1].newer - 1 : TESSI_NO_SLOT;
}

static inline tessi_slot_t tessi_recency_older(const tessi_recency_t *order, tessi_slot_t slot) {
  return order->items ? order->items[slot + 1].older - 1 : TESSI_NO_SLOT;
}

/* The slot need not be in the order, here or below. */
static inline void tessi_recency_remove(tessi_recency_t *order, tessi_slot_t slot) {
  tessi_ring_link_t *links = order->items;
  const tessi_ring_link_t link = links[slot + 1];
  if (links[link.older].newer != slot + 1) return;
  links[link.older].newer = link.newer;
  links[link.newer].older = link.older;
  links[slot + 1] = (tessi_ring_link_t){0};
}

static inline void tessi_recency_renew(tessi_recency_t *order, tessi_slot_t slot) {
  tessi_recency_remove(order, slot);
  tessi_ring_link_t *links = order->items;
  const uint32_t newest = links[0].older;
  links[slot + 1] = (tessi_ring_link_t){.older = newest};
  links[newest].newer = links[0].older = slot + 1;
}

#endif
