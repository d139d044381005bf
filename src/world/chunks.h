/* The resident chunks, each in a slot. Slots of a sparse world are reused, so order work by key,
 * never by slot. */
#ifndef TESSI_WORLD_CHUNKS_H
#define TESSI_WORLD_CHUNKS_H

#include "base/map.h"
#include "base/sort.h"
#include "world/history.h"
#include "world/stamp.h"

#include <tess/world.h>

typedef struct {
  tess_chunk_t chunk;       /* none while the slot is free */
  tess_box_t box;           /* its tiles that are inside the world */
  uint64_t generation;      /* which of the world's loads began this stay */
  uint64_t used_at;         /* on the clock of uses */
  uint64_t counted_version; /* its content when its writes last counted as a use */
  uint32_t pins, active_mask;
  uint32_t active_at; /* where it is in `active` */
  uint64_t hash;      /* its share of the total below */
} tessi_resident_t;

typedef struct {
  TESSI_VEC(tessi_resident_t) slots; /* the count never falls, so no reader is left holding more */
  uint32_t saved_slots;              /* during a load: how many there were when it was saved */
  tessi_map_t slot_by_key;           /* only in a sparse world */
  tessi_u32_vec_t spare, active;
  tessi_recency_t by_use;
  bool by_use_is_stale; /* since a restore or a load; only eviction needs it */
  uint32_t resident_count;
  uint64_t loads, uses;
  uint64_t first_version; /* of a newly loaded chunk: above that of every chunk evicted */
  uint64_t hash;
  tessi_stamp_t stamp; /* of the slots */
  tessi_history_t history;
  tessi_pair_vec_t selected; /* scratch for the world's own calls that run no host code */
} tessi_chunks_t;

/* Replaces `out` with the (key, slot) of each resident chunk that `box` touches and that has a bit
 * of `active_mask`, unless that is 0, in key order. Costs the smaller of the box and that set. */
tess_status_t tessi_chunks_select(tess_world_t *world, tess_box_t box, uint32_t active_mask,
                                  tessi_pair_vec_t *out);

/* The versions of tess_chunk_info_t. They read every field's page. */
uint64_t tessi_chunk_content_version(const tess_world_t *world, tessi_slot_t slot);
uint64_t tessi_chunk_topology_version(const tess_world_t *world, tessi_slot_t slot);

/* These change what all chunks share, so they run on one thread. */
void tessi_chunk_set_active(tessi_chunks_t *chunks, tessi_slot_t slot, uint32_t active_mask);
void tessi_chunk_add_pins(tessi_chunks_t *chunks, tessi_slot_t slot, int32_t pins);
void tessi_chunk_use(tessi_chunks_t *chunks, tessi_slot_t slot);

/* Makes room for `count` resident chunks, in every layer and cursor too. */
tess_status_t tessi_chunks_reserve(tess_world_t *world, uint32_t count);

/* Gives a chunk the slot that tessi_chunks_next_slot names, as the most recently used. */
tessi_slot_t tessi_chunks_next_slot(const tessi_chunks_t *chunks);
void tessi_chunks_add(tess_world_t *world, tess_chunk_t chunk);
void tessi_chunks_remove(tess_world_t *world, tessi_slot_t slot);

/* The halves of those that a load uses too. They tell cursors and hashes, and vacating frees the
 * pages, but the lists of spare and active slots are left for relinking. */
void tessi_chunks_occupy(tess_world_t *world, tessi_slot_t slot, tess_chunk_t chunk);
void tessi_chunks_vacate(tess_world_t *world, tessi_slot_t slot);

/* Rebuilds those lists from the slots. */
void tessi_chunks_relink(tessi_chunks_t *chunks);

void tessi_chunks_free(tessi_env_t *env, tessi_chunks_t *chunks);

#endif
