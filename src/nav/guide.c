#include "nav/guide.h"

static uint64_t distance_to(const tess_nav_t *nav, tess_coord_t tile, tess_box_t box) {
  return tessi_moves_distance(&nav->moves, tessi_gap_to_box(tile, box));
}

uint64_t tessi_guide_on_foot(const tessi_guide_t *guide, const tess_nav_t *nav, tess_coord_t tile) {
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < guide->spot_count; i++) {
    uint64_t distance = distance_to(nav, tile, guide->spots[i].core);
    if (guide->slack) {
      const uint64_t to_area = distance_to(nav, tile, guide->spots[i].area);
      distance = TESSI_MAX(distance, to_area + guide->slack) - guide->slack;
    }
    least = TESSI_MIN(least, distance);
  }
  return least * nav->cheapest;
}

/* The most that it can cost, on open ground, to cover a goal's range. */
static uint64_t slack_of(const tessi_moves_t *moves, const tess_goal_t *goal) {
  const uint64_t range = goal->kind == TESS_GOAL_BESIDE ? 1 : goal->range;
  if (goal->kind == TESS_GOAL_BESIDE || goal->metric == TESS_METRIC_STEPS)
    return range * (moves->diagonals ? TESS_COST_DIAGONAL : 1);
  /* Hundredths of the longest way round a straight line of length 1, rounded up. */
  const uint64_t detour = moves->deep ? 174 : moves->diagonals ? 109 : moves->hex ? 116 : 142;
  return range * moves->straight * detour / 100;
}

static void place_spots(tessi_guide_t *guide, const tess_nav_t *nav, const tess_goal_t *goal) {
  const bool merged = tessi_goal_count(goal) > TESSI_MAX_SPOTS;
  guide->spot_count = 0;
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++) {
    const tess_coord_t target = tessi_goal_targets(goal)[i];
    tessi_spot_t spot = {{target, target}, tessi_goal_area(nav, goal, target)};
    if (tessi_box_is_empty(spot.area)) continue;
    if (goal->kind != TESS_GOAL_ON) spot.core.min = tessi_coord_sub(target, nav->spread);
    if (merged && guide->spot_count) {
      guide->spots[0].core = tessi_box_union(guide->spots[0].core, spot.core);
      guide->spots[0].area = tessi_box_union(guide->spots[0].area, spot.area);
    } else {
      guide->spots[guide->spot_count++] = spot;
    }
  }
}

void tessi_guide_init(tessi_guide_t *guide, const tess_nav_t *nav, const tess_goal_t *goal) {
  place_spots(guide, nav, goal);
  guide->slack = slack_of(&nav->moves, goal);
  guide->shortcuts = TESSI_EMPTY_BOX;
  guide->by_shortcut = UINT64_MAX;
  const tessi_link_vec_t *links = &nav->links.by_heading[TESSI_FORWARD];
  for (uint32_t i = 0; nav->cheapest > nav->links.least_rate && i < links->count; i++) {
    const tessi_link_t *link = &links->items[i];
    const tess_box_t start = {link->here, link->here};
    if (link->cost >= nav->cheapest * distance_to(nav, link->there, start)) continue;
    const uint64_t onward = link->cost + tessi_guide_on_foot(guide, nav, link->there);
    guide->shortcuts = tessi_box_union(guide->shortcuts, start);
    guide->by_shortcut = TESSI_MIN(guide->by_shortcut, onward);
  }
  guide->one_tile = guide->spot_count == 1 &&
                    tessi_coord_equal(guide->spots[0].area.min, guide->spots[0].area.max);
}
