/* A lower bound on the cost from any tile to a goal, which no step lowers by more than it costs. */
#ifndef TESSI_NAV_GUIDE_H
#define TESSI_NAV_GUIDE_H

#include "nav/goal.h"

enum { TESSI_MAX_SPOTS = 8 };

/* One target, or all of a larger set. Its tiles are in `area`, and within the slack of `core`. */
typedef struct {
  tess_box_t core, area;
} tessi_spot_t;

typedef struct {
  tessi_spot_t spots[TESSI_MAX_SPOTS];
  uint32_t spot_count;
  uint64_t slack;
  /* The links that are cheaper than walking start in this box, and by way of them the goal costs
   * at least this. UINT64_MAX if there are none. */
  tess_box_t shortcuts;
  uint64_t by_shortcut;
  bool plain; /* the first spot is a tile, and all there is */
} tessi_guide_t;

void tessi_guide_init(tessi_guide_t *guide, const tess_nav_t *nav, const tess_goal_t *goal);

uint64_t tessi_guide_estimate_fully(const tessi_guide_t *guide, const tess_nav_t *nav,
                                    tess_coord_t tile);

/* It is 0 on every tile of the goal. */
static inline uint64_t tessi_guide_estimate(const tessi_guide_t *guide, const tess_nav_t *nav,
                                            tess_coord_t tile) {
  if (!guide->plain) return tessi_guide_estimate_fully(guide, nav, tile);
  return nav->cheapest *
         tessi_moves_distance(&nav->moves, tessi_coord_sub(guide->spots[0].core.min, tile));
}

#endif
