/* What a search is made of, for its kernels. */
#ifndef TESSI_NAV_SEARCHER_H
#define TESSI_NAV_SEARCHER_H

#include "nav/distances.h"
#include "nav/frontier.h"
#include "nav/guide.h"
#include "nav/reach.h"
#include "pool/pool.h"

/* One way of searching. Each finds a cheapest route to `search->aim`. */
typedef struct {
  /* Readies the frontier, which is empty. */
  tess_status_t (*begin)(tess_search_t *search);
  /* Works until the work has reached `limit`, or it sets `search->progress`. */
  tess_status_t (*run)(tess_search_t *search, uint64_t limit);
  /* Appends the codes from `search->last` back to the first arrival, and puts all codes in the
   * order of walking. Gives the tile that they end on. */
  tess_status_t (*trace)(tess_search_t *search, tess_coord_t *end);
} tessi_kernel_t;

void tessi_reverse_codes(tessi_u8_vec_t *codes);

/* A* over single steps, for any class, goal and overlay. */
extern const tessi_kernel_t tessi_step_kernel;

/* A* over jump points: see nav/scans.h. */
extern const tessi_kernel_t tessi_jump_kernel;

/* If a plain walk to an aim of one tile is a cheapest route, arrives with its codes, last step
 * first, and one arrival that has no parent. It needs the guide, and an empty frontier. */
tess_status_t tessi_try_beeline(tess_search_t *search);

/* Where the tiles of a batch's route are, until no lane's array can move any more. */
typedef struct {
  const tess_search_t *lane; /* NULL until the trip is answered */
  uint32_t first;
} tessi_trip_note_t;

typedef TESSI_VEC(uint16_t *) tessi_mark_vec_t;

struct tess_search_t {
  tess_world_t *world;
  tessi_env_t *env;

  const tess_nav_t *nav;
  tessi_request_t request;
  uint64_t serial;            /* the class's, when the search began */
  tess_path_status_t verdict; /* what it will report */
  tess_goal_t aim;            /* the request's goal, or the tiles nearest to it */
  const tessi_kernel_t *kernel;
  enum { TESSI_IDLE, TESSI_SEARCHING, TESSI_ARRIVED, TESSI_EXHAUSTED } progress;
  bool overflowed; /* it has passed over a route that costs too much */
  uint64_t work;
  uint32_t last; /* the arrival that ends the best route so far, or 0 */

  tessi_guide_t guide;
  uint32_t least_left;          /* the lowest estimate so far */
  tessi_goal_index_t aim_index; /* if the aim is a large set */
  tessi_reach_t reach;
  tessi_coord_vec_t targets, nearest;
  tessi_u8_vec_t codes;
  tessi_mark_vec_t hubs, rays[2]; /* for wave.c */
  tessi_u32_vec_t settled;        /* for tide.c */

  /* For public queries. */
  TESSI_VEC(tess_toll_t) tolls; /* then the blocked tiles, as tolls into them */
  uint32_t toll_count;
  tessi_map_t overlay, tolled;
  tessi_coord_vec_t route;

  /* For batches. The searches of the other lanes, or the other spare ones, follow from `next`. */
  tess_search_t *next;
  tessi_pair_vec_t order;
  tessi_u32_vec_t groups;
  tessi_coord_vec_t starts;
  TESSI_VEC(tessi_trip_note_t) notes;
  tessi_pace_t paces[2];
  tessi_distances_t field;
  tess_status_t failure;

  tessi_frontier_t frontier;
};

/* The cost of the best route so far. */
static inline uint32_t tessi_search_bound(const tess_search_t *search) {
  return search->last ? search->frontier.arrivals.items[search->last].cost : TESS_NO_COST;
}

/* Keys that are this little above the first are best left exact: on open ground very many tiles
 * have them, and few of those need be seen if they go one at a time. */
enum { TESSI_EXACT_DETOUR = 3 * TESS_COST_STRAIGHT };

static inline void tessi_search_round_keys(tess_search_t *search, uint64_t exact_below,
                                           uint32_t shift) {
  search->frontier.rounding =
      (tessi_rounding_t){(uint32_t)TESSI_MIN(exact_below, TESS_NO_COST), shift};
}

/* Whether there is an arrival to take. If not, the search has ended. */
static inline bool tessi_search_goes_on(tess_search_t *search) {
  tessi_frontier_t *frontier = &search->frontier;
  if (*tessi_frontier_equals(frontier) || (!search->last && tessi_frontier_advance(frontier)))
    return true;
  search->progress = search->last ? TESSI_ARRIVED : TESSI_EXHAUSTED;
  return false;
}

#endif
