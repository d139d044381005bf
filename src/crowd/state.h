/* A crowd's state. Its agents, routes and goals have a form for each purpose: a hash reads them in
 * place (hash.c), a snapshot keeps them as they lie in memory (snapshot.c), and an archive holds
 * nothing that depends on that (pack.c, unpack.c). The rest is the same in all three (state.c). */
#ifndef TESSI_CROWD_STATE_H
#define TESSI_CROWD_STATE_H

#include "crowd/plan.h"

tess_state_fn tessi_crowd_transfer, tessi_crowd_settle;

uint64_t tessi_crowd_hash_agents(tess_crowd_t *crowd);

tess_status_t tessi_crowd_save_agents(tess_crowd_t *crowd, tess_state_t *state);
tess_status_t tessi_crowd_rewind_agents(tess_crowd_t *crowd, tess_state_t *state);

tess_status_t tessi_crowd_pack_agents(tess_crowd_t *crowd, tess_state_t *state);

/* Into an empty crowd whose lists have been loaded. It checks those too. */
tess_status_t tessi_crowd_unpack_agents(tess_crowd_t *crowd, tess_state_t *state);

typedef struct {
  tess_coord_t tile;
  uint32_t kind, range, metric, tile_count;
  uint32_t class_index, reach;
} tessi_packed_goal_t;

/* A section that is being loaded, where it lies. */
typedef struct {
  const void *items;
  uint32_t count;
} tessi_saved_t;

static inline tess_status_t tessi_saved_get(tess_state_t *state, const char *name, size_t item_size,
                                            tessi_saved_t *saved) {
  return tessi_state_get(state, name, NULL, item_size, &saved->items, &saved->count);
}

#endif
