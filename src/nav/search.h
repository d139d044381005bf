/* Finding one route. A search only reads its class, so each lane may run one of its own. */
#ifndef TESSI_NAV_SEARCH_H
#define TESSI_NAV_SEARCH_H

#include "nav/goal.h"
#include "nav/steps.h"

/* More cost for a legal step, or TESS_NO_COST to forbid it. */
typedef uint32_t tessi_toll_fn(const void *context, tessi_node_t from, tessi_node_t to);

typedef struct {
  tess_coord_t start;
  uint32_t flags; /* TESS_PATH_ bits */
  uint32_t seed;
  tess_goal_t goal;
  tessi_toll_fn *toll; /* the overlay, if any */
  const void *toll_context;
  /* If the overlay is on few tiles: by node + 1, all that a step with a toll may leave. */
  const tessi_map_t *tolled;
} tessi_request_t;

typedef struct {
  tess_path_status_t status;
  bool has_route; /* found, or partial */
  uint32_t cost, goal_index;
  tess_coord_t end;
  uint64_t work; /* since the search began; a unit takes about 10 ns */
  uint32_t code_count;
  const tessi_code_t *codes; /* they last until the search's next use */
} tessi_outcome_t;

/* Whether it leaves most steps as they are, and in their usual order. */
static inline bool tessi_request_is_plain(const tessi_request_t *request) {
  return (!request->toll || request->tolled) && !request->seed;
}

/* What to give tessi_nav_refresh first. TESSI_NEED_ALL is always enough. */
uint32_t tessi_request_needs(const tessi_request_t *request);

/* The caller owns this search; its memory comes as it is needed. Gives NULL if there is none. */
tess_search_t *tessi_search_create(tess_world_t *world);
void tessi_search_destroy(tess_search_t *search);

/* Makes room now for searches of any class of `nav`'s world that queue up to `entries` tiles. */
tess_status_t tessi_search_reserve(tess_search_t *search, const tess_nav_t *nav, uint32_t entries);

/* Copies a request, and works on it until it is done or the work has reached `work_limit`; 0 is no
 * limit. The last few tiles, or a beeline, may take the work past it. Fails only for want of
 * memory. */
tess_status_t tessi_search_start(tess_search_t *search, const tess_nav_t *nav,
                                 const tessi_request_t *request, uint64_t work_limit,
                                 tessi_outcome_t *outcome);

/* Spends up to `work_limit` more on a search that is not computed yet. Its class must have been
 * refreshed. If that found changes, the search starts again, and its work goes on counting. */
tess_status_t tessi_search_resume(tess_search_t *search, uint64_t work_limit,
                                  tessi_outcome_t *outcome);

/* The precheck: the status that a request would end with, but for its overlay and overflow. It
 * needs TESSI_NEED_REGIONS, and leaves a search that is not computed yet as it is. */
tess_status_t tessi_nav_reach(tess_search_t *search, const tess_nav_t *nav,
                              const tessi_request_t *request, tess_path_status_t *status);

#endif
