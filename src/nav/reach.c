#include "nav/reach.h"

#include "nav/regions.h"

/* ---- Following passages ---- */

enum { UNMARKED, SURELY, PERHAPS /* by way of the unknown */ };

static void mark(tessi_reach_t *reach, uint32_t region, uint8_t how) {
  if (reach->marks.items[region] != UNMARKED) return;
  reach->marks.items[region] = how;
  TESSI_APPEND(&reach->found, region);
}

static uint32_t first_passage(const tessi_pair_vec_t *passages, uint32_t region) {
  uint32_t low = 0, high = passages->count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (passages->items[middle].key < region)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void mark_onward(tessi_reach_t *reach, const tessi_regions_t *regions, uint32_t from,
                        uint8_t how) {
  const tessi_pair_vec_t *passages = &regions->passages;
  uint32_t next = reach->found.count;
  for (mark(reach, from, how); next < reach->found.count; next++) {
    const uint32_t region = reach->found.items[next];
    reach->meets_unknown |= regions->regions.items[region].fringe_pieces > 0;
    for (uint32_t i = first_passage(passages, region);
         i < passages->count && passages->items[i].key == region; i++) {
      if (passages->items[i].value == TESSI_THE_UNKNOWN)
        reach->meets_unknown = true;
      else
        mark(reach, (uint32_t)passages->items[i].value, how);
    }
  }
}

static tess_status_t explore(tessi_reach_t *reach, const tessi_regions_t *regions,
                             tessi_node_t start) {
  while (reach->found.count) reach->marks.items[reach->found.items[--reach->found.count]] = 0;
  reach->home = tessi_region_at(regions, start);
  reach->meets_unknown = regions->regions.items[reach->home].fringe_pieces > 0;
  if (regions->passages.count == 0) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE(regions->env, &reach->marks, regions->regions.capacity));
  TESSI_TRY(TESSI_RESERVE(regions->env, &reach->found, regions->passages.capacity + 2));
  mark_onward(reach, regions, reach->home, SURELY);
  if (reach->meets_unknown) mark_onward(reach, regions, TESSI_THE_UNKNOWN, PERHAPS);
  return TESS_OK;
}

static uint32_t how_reached(const tessi_reach_t *reach, const tessi_regions_t *regions,
                            uint32_t region) {
  if (region == reach->home) return SURELY;
  if (reach->found.count && reach->marks.items[region]) return reach->marks.items[region];
  return reach->meets_unknown && regions->regions.items[region].fringe_pieces ? PERHAPS : UNMARKED;
}

/* ---- Judging a goal ---- */

/* What the tiles of a goal have shown so far. */
typedef struct {
  bool open, unknown;
  bool surely, perhaps;
} findings_t;

static void look_at(const tessi_reach_t *reach, const tess_nav_t *nav, tessi_node_t node,
                    findings_t *findings) {
  if (!tessi_nav_is_open(nav, node)) {
    findings->unknown |= node == TESSI_NO_NODE || nav->cells.items[node] & TESSI_CELL_UNKNOWN;
    return;
  }
  const uint32_t how = how_reached(reach, nav->regions, tessi_region_at(nav->regions, node));
  findings->open = true;
  findings->surely |= how == SURELY;
  findings->perhaps |= how == PERHAPS;
}

static void look_round(const tessi_reach_t *reach, const tess_nav_t *nav, const tess_goal_t *goal,
                       tess_coord_t target, findings_t *findings) {
  if (!tessi_box_contains(nav->world->shape.bounds, target)) return;
  if (goal->kind == TESS_GOAL_ON) {
    look_at(reach, nav, tessi_grid_node(&nav->grid, target), findings);
    return;
  }
  tessi_goal_walk_t walk = tessi_goal_walk(nav, goal, target);
  while (!findings->surely && tessi_goal_next(&walk)) look_at(reach, nav, walk.node, findings);
  findings->unknown |=
      walk.chunk_count < tessi_shape_count_chunks(&nav->world->shape, walk.chunks.pieces.whole);
}

static tess_path_status_t judge_goal(const tessi_reach_t *reach, const tess_nav_t *nav,
                                     const tessi_request_t *request) {
  const tess_goal_t *goal = &request->goal;
  findings_t findings = {.surely = tessi_goal_is_met(nav, goal, request->start)};
  for (uint32_t i = 0; !findings.surely && i < tessi_goal_count(goal); i++)
    look_round(reach, nav, goal, tessi_goal_targets(goal)[i], &findings);
  if (findings.surely) return TESS_PATH_FOUND;
  if (request->flags & TESS_PATH_UNKNOWN_BLOCKED) findings.unknown = findings.perhaps = false;
  if (findings.perhaps || (findings.unknown && reach->meets_unknown))
    return TESS_PATH_INDETERMINATE;
  if (findings.open || findings.unknown) return TESS_PATH_NO_PATH;
  return tessi_goal_is_one_tile(goal) ? TESS_PATH_INVALID_GOAL : TESS_PATH_NO_CANDIDATE;
}

tess_status_t tessi_reach_judge(tessi_reach_t *reach, const tess_nav_t *nav,
                                const tessi_request_t *request, tess_path_status_t *status) {
  const tessi_node_t start = tessi_grid_node(&nav->grid, request->start);
  if (!tessi_nav_is_open(nav, start)) {
    const bool unknown = !(request->flags & TESS_PATH_UNKNOWN_BLOCKED) &&
                         tessi_box_contains(nav->world->shape.bounds, request->start) &&
                         tessi_nav_is_unknown(nav, request->start);
    *status = unknown ? TESS_PATH_INDETERMINATE : TESS_PATH_INVALID_START;
    return TESS_OK;
  }
  TESSI_TRY(explore(reach, nav->regions, start));
  *status = judge_goal(reach, nav, request);
  return TESS_OK;
}

/* ---- The nearest reachable tiles ---- */

typedef struct {
  const tessi_reach_t *reach;
  const tess_nav_t *nav;
  uint64_t least;           /* squared distance */
  tessi_coord_vec_t *tiles; /* NULL while that is not final */
} hunt_t;

static bool is_reached(const hunt_t *hunt, uint32_t piece) {
  const tessi_regions_t *regions = hunt->nav->regions;
  return piece &&
         how_reached(hunt->reach, regions, tessi_region_of_piece(regions, piece)) == SURELY;
}

static tess_status_t hunt_in_chunk(hunt_t *hunt, tess_coord_t target,
                                   const tessi_chunk_walk_t *walk) {
  const tess_nav_t *nav = hunt->nav;
  uint32_t piece = nav->regions->first_by_slot.items[walk->slot];
  while (piece && !is_reached(hunt, piece)) piece = nav->regions->pieces.items[piece].next;
  if (!piece) return TESS_OK;
  TESSI_FOR_ROWS(first, walk->box) {
    tessi_node_t node = tessi_grid_node_in(&nav->grid, walk->slot, first);
    for (tess_coord_t tile = first; tile.x <= walk->box.max.x; tile.x++, node++) {
      const uint64_t squared = tessi_moves_squared(&nav->moves, tessi_goal_gap(nav, tile, target));
      if (squared > hunt->least || !is_reached(hunt, nav->regions->piece_by_node.items[node]))
        continue;
      hunt->least = squared;
      if (hunt->tiles) TESSI_TRY(TESSI_PUSH(&nav->world->env, hunt->tiles, tile));
    }
  }
  return TESS_OK;
}

static tess_status_t hunt_within(hunt_t *hunt, const tess_goal_t *goal, uint32_t range) {
  const tess_goal_t disc = {
      .kind = TESS_GOAL_WITHIN, .range = range, .metric = TESS_METRIC_STRAIGHT};
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++) {
    const tess_coord_t target = tessi_goal_targets(goal)[i];
    const tess_box_t area = tessi_goal_area(hunt->nav, &disc, target);
    for (tessi_chunk_walk_t walk = tessi_chunk_walk(hunt->nav->world, area);
         tessi_chunk_next(&walk);)
      TESSI_TRY(hunt_in_chunk(hunt, target, &walk));
  }
  return TESS_OK;
}

tess_status_t tessi_reach_nearest(const tessi_reach_t *reach, const tess_nav_t *nav,
                                  const tess_goal_t *goal, tessi_coord_vec_t *tiles) {
  const uint32_t everywhere = 1U << 31;
  hunt_t hunt = {reach, nav, UINT64_MAX, NULL};
  uint32_t range = 1;
  do {
    range *= 2;
    TESSI_TRY(hunt_within(&hunt, goal, range));
  } while (hunt.least > (uint64_t)range * range && range < everywhere);
  hunt.tiles = tiles;
  tiles->count = 0;
  return hunt_within(&hunt, goal, range);
}

void tessi_reach_free(tessi_env_t *env, tessi_reach_t *reach) {
  tessi_release(env, reach->marks.items);
  tessi_release(env, reach->found.items);
}
