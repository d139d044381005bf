/* The question that a search answers, and its answer. */
#ifndef TESSI_NAV_REQUEST_H
#define TESSI_NAV_REQUEST_H

#include "nav/class/goal.h"
#include "nav/class/steps.h"

/* More cost for a legal step, or TESS_NO_COST to forbid it. */
typedef uint32_t tessi_toll_fn(const void *context, tessi_node_t from, tessi_node_t to);

/* Asking for a step's toll takes longer than all the rest of a plain tile. */
enum { TESSI_WORK_PER_TOLL = 3 };

typedef struct tessi_tree_t tessi_tree_t;

typedef struct {
  tess_coord_t start;
  uint32_t flags; /* TESS_PATH_ bits */
  uint32_t seed;
  tess_goal_t goal;
  tessi_toll_fn *toll; /* the overlay, if any */
  const void *toll_context;
  /* If the overlay is on few tiles: by node + 1, all that a step with a toll may leave. */
  const tessi_map_t *tolled;
  const tess_box_t *toll_bounds; /* if given, no step that ends outside it has a toll */
  /* For TESS_PATH_QUICK: as in tess_path_query_t, and see hierarchy/shared.h. */
  uint32_t stretch, rest_count;
  const tess_waypoint_t *rest;
  tessi_tree_t *tree;
  bool rough; /* its steps are smoothed, but not straightened */
} tessi_request_t;

typedef struct {
  tess_path_status_t status;
  bool has_route; /* found, or partial */
  uint32_t cost, goal_index;
  tess_coord_t end;
  uint64_t work; /* since the search began; a unit takes about 10 ns */
  uint32_t code_count;
  const tessi_code_t *codes; /* they last until the search's next use */
  /* As in tess_path_t. If there is a rest, `cost` and `end` are those of the codes. */
  uint32_t rest_count, rest_cost;
  const tess_waypoint_t *rest;
} tessi_outcome_t;

/* The request may be NULL. */
static inline uint32_t tessi_request_toll(const tessi_request_t *request, tessi_node_t from,
                                          tessi_node_t to) {
  return request && request->toll ? request->toll(request->toll_context, from, to) : 0;
}

/* Whether it leaves most steps as they are. */
static inline bool tessi_request_is_plain(const tessi_request_t *request) {
  return !request->toll || request->tolled;
}

/* What to give tessi_nav_refresh first. TESSI_NEED_ALL is always enough. */
static inline uint32_t tessi_request_needs(const tessi_request_t *request) {
  return tessi_request_is_plain(request) ? TESSI_NEED_ALL : TESSI_NEED_REGIONS;
}

#endif
