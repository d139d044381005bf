#include "nav/goal.h"

tess_status_t tessi_goal_check(tessi_call_t call, const tess_goal_t *goal) {
  TESSI_REQUIRE(call, goal->kind <= TESS_GOAL_WITHIN, "the goal's kind %u is unknown", goal->kind);
  TESSI_REQUIRE(call, goal->metric <= TESS_METRIC_STRAIGHT, "the goal's metric %u is unknown",
                goal->metric);
  TESSI_REQUIRE(call, goal->kind == TESS_GOAL_WITHIN || goal->range == 0,
                "the goal has a range, but its kind is not TESS_GOAL_WITHIN");
  TESSI_REQUIRE(call, goal->tiles || goal->tile_count == 0, "the goal's tiles are NULL");
  TESSI_REQUIRE(call, goal->reserved == 0, "the goal's reserved member is not 0");
  return TESS_OK;
}

/* Where a unit stands if it covers `target`. */
static tess_box_t covering(const tess_nav_t *nav, tess_coord_t target) {
  return (tess_box_t){tessi_coord_sub(target, nav->spread), target};
}

tess_coord_t tessi_goal_gap(const tess_nav_t *nav, tess_coord_t tile, tess_coord_t target) {
  return tessi_gap_to_box(tile, covering(nav, target));
}

bool tessi_goal_accepts(const tess_nav_t *nav, const tess_goal_t *goal, tess_coord_t target,
                        tess_coord_t tile) {
  if (goal->kind == TESS_GOAL_ON) return tessi_coord_equal(target, tile);
  if (!tessi_box_contains(nav->world->shape.bounds, target)) return false;
  const tess_coord_t gap = tessi_goal_gap(nav, tile, target);
  if (goal->kind == TESS_GOAL_BESIDE)
    return tessi_moves_direction(&nav->moves, gap) != TESSI_ABSENT;
  if (goal->metric == TESS_METRIC_STEPS) return tessi_moves_steps(&nav->moves, gap) <= goal->range;
  return tessi_moves_squared(&nav->moves, gap) <= (uint64_t)goal->range * goal->range;
}

tess_box_t tessi_goal_area(const tess_nav_t *nav, const tess_goal_t *goal, tess_coord_t target) {
  const tess_box_t bounds = nav->world->shape.bounds;
  if (!tessi_box_contains(bounds, target)) return TESSI_EMPTY_BOX;
  if (goal->kind == TESS_GOAL_ON) return (tess_box_t){target, target};
  uint64_t reach = goal->kind == TESS_GOAL_BESIDE ? 1 : goal->range;
  /* An axial coordinate can differ by 2 / sqrt(3) of a straight distance. */
  if (nav->moves.hex && goal->metric == TESS_METRIC_STRAIGHT) reach += reach / 6;
  const int32_t radius = (int32_t)TESSI_MIN(reach, 2 * (uint64_t)TESS_MAX_COORD);
  const tess_coord_t margin = {radius, radius, radius};
  const tess_box_t core = covering(nav, target);
  return tessi_box_intersection(
      (tess_box_t){tessi_coord_sub(core.min, margin), tessi_coord_add(core.max, margin)}, bounds);
}

uint32_t tessi_goal_match(const tess_nav_t *nav, const tess_goal_t *goal, tess_coord_t tile) {
  const tess_coord_t *targets = tessi_goal_targets(goal);
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++)
    if (tessi_goal_accepts(nav, goal, targets[i], tile)) return i;
  return TESSI_ABSENT;
}

uint64_t tessi_goal_squared(const tess_nav_t *nav, const tess_goal_t *goal, tess_coord_t tile,
                            uint32_t *nearest) {
  const tess_coord_t *targets = tessi_goal_targets(goal);
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++) {
    if (!tessi_box_contains(nav->world->shape.bounds, targets[i])) continue;
    const uint64_t squared =
        tessi_moves_squared(&nav->moves, tessi_goal_gap(nav, tile, targets[i]));
    if (squared >= least) continue;
    least = squared;
    *nearest = i;
  }
  return least;
}

tess_status_t tessi_goal_copy(tessi_env_t *env, tess_goal_t *goal, tessi_coord_vec_t *storage) {
  if (!goal->tiles) return TESS_OK;
  /* Even an empty set needs an array, to stay a set. */
  TESSI_TRY(TESSI_RESERVE(env, storage, (uint64_t)goal->tile_count + 1));
  for (uint32_t i = 0; i < goal->tile_count; i++) storage->items[i] = goal->tiles[i];
  goal->tiles = storage->items;
  return TESS_OK;
}

tessi_goal_walk_t tessi_goal_walk(const tess_nav_t *nav, const tess_goal_t *goal,
                                  tess_coord_t target) {
  return (tessi_goal_walk_t){.nav = nav,
                             .goal = goal,
                             .target = target,
                             .chunks =
                                 tessi_chunk_walk(nav->world, tessi_goal_area(nav, goal, target))};
}

static bool next_tile(tessi_goal_walk_t *walk) {
  const tess_box_t *box = &walk->chunks.box;
  tess_coord_t *tile = &walk->tile;
  if (walk->chunk_count > 0) {
    if (tile->x++ < box->max.x) return true;
    tile->x = box->min.x;
    if (tile->y++ < box->max.y) return true;
    tile->y = box->min.y;
    if (tile->z++ < box->max.z) return true;
  }
  if (!tessi_chunk_next(&walk->chunks)) return false;
  walk->chunk_count++;
  *tile = box->min;
  return true;
}

bool tessi_goal_next(tessi_goal_walk_t *walk) {
  while (next_tile(walk)) {
    if (!tessi_goal_accepts(walk->nav, walk->goal, walk->target, walk->tile)) continue;
    walk->node = tessi_grid_node_in(&walk->nav->grid, walk->chunks.slot, walk->tile);
    return true;
  }
  return false;
}
