/* Which cell a position is in, and moving the entities that have left theirs. */
#ifndef TESSI_ENTITY_POSITION_H
#define TESSI_ENTITY_POSITION_H

#include "entity/store.h"

/* The tile that a position is on. Outside the world, and for NaN, it is one that is outside too. */
tess_coord_t tessi_position_tile(const tessi_store_t *store, const tessi_component_t *position,
                                 const uint8_t *value);

/* For a position or a cell. Outside the world, it is the nearest cell. */
uint32_t tessi_position_cell(const tessi_store_t *store, const tessi_component_t *position,
                             const uint8_t *value);

/* Whether an archetype's entities migrate to wherever their position is. */
static inline bool tessi_follows_position(const tessi_archetype_t *archetype) {
  return archetype->position && archetype->position == archetype->placer;
}

/* The tiles of the cell that an entity is in, or an empty box. */
tess_box_t tessi_place_cell_box(const tessi_store_t *store, tessi_place_t place);

/* Lists a cluster for migration if any of these rows has left its cell. Workers may call it at
 * once for different clusters. */
void tessi_note_strays(tessi_store_t *store, uint32_t cluster, uint32_t first, uint32_t end);

void tessi_note_all_strays(tessi_store_t *store);

/* Moves every stray to its cell, then closes up all holes. Those that it had no memory for stay
 * listed. */
tess_status_t tessi_store_commit(tessi_store_t *store);

/* The same after a call that acts at once, and cannot be undone. Strays that were left for later
 * would end up in other rows than on a machine that had the memory, so failing spoils the world. */
tess_status_t tessi_store_commit_now(tessi_store_t *store);

#endif
