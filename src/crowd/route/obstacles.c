#include "crowd/route/obstacles.h"

#include "base/hash.h"

enum { ROWS_PER_WORK = 4, IS_OBSTACLE = 1 << TESSI_MAX_DIRECTIONS };

static bool holds_goal(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                       const tessi_agent_t *other) {
  if ((agent->flags & (TESS_AGENT_HAS_GOAL | TESSI_EXACT)) != TESS_AGENT_HAS_GOAL) return false;
  const tessi_shared_goal_t *goal = tessi_goal_of(crowd, agent);
  if (other->state == TESS_AGENT_ARRIVED && tessi_goal_of(crowd, other)->hash == goal->hash)
    return true;
  if (goal->shape.kind != TESS_GOAL_ON || goal->shape.tile_count > 0) return false;
  return !tessi_box_is_empty(tessi_box_intersection(tessi_cover(crowd, other, other->tile),
                                                    tessi_cover(crowd, agent, goal->shape.tile)));
}

bool tessi_is_obstacle(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node) {
  const tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, crowd, agent, node) {
    if (tessi_bars(crowd, agent, cell) && !holds_goal(crowd, agent, tessi_holder(crowd, cell)))
      return true;
  }
  return false;
}

bool tessi_step_is_barred(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t from,
                          uint32_t code, tessi_node_t to) {
  return tessi_is_obstacle(crowd, agent, to) ||
         (code < TESSI_FIRST_LINK && tessi_corner_is_barred(crowd, agent, from, code));
}

bool tessi_route_is_barred(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t steps) {
  if (!tessi_has_obstacles(crowd)) return false;
  tessi_node_t from = agent->node, to = from;
  for (uint32_t i = 0; i < steps && tessi_route_take(crowd, agent, i, &to); i++, from = to)
    if (tessi_step_is_barred(crowd, agent, from, tessi_route_peek(crowd, agent, i), to))
      return true;
  return false;
}

/* Gives TESSI_FIRST_LINK for tiles that are no neighbours. */
static uint32_t direction_between(const tess_nav_t *nav, tessi_node_t from, tessi_node_t to) {
  for (uint32_t exits = tessi_nav_exits(nav, from); exits; exits &= exits - 1)
    if (tessi_nav_neighbour(nav, from, tessi_lowest_bit(exits)) == to)
      return tessi_lowest_bit(exits);
  return TESSI_FIRST_LINK;
}

uint32_t tessi_toll_of_obstacles(const void *context, tessi_node_t from, tessi_node_t to) {
  const tessi_traveller_t *traveller = context;
  const tess_nav_t *nav = tessi_nav_of(traveller->crowd, traveller->agent);
  const uint32_t code = direction_between(nav, from, to);
  return tessi_step_is_barred(traveller->crowd, traveller->agent, from, code, to) ? TESS_NO_COST
                                                                                  : 0;
}

/* ---- Overlays ---- */

static tess_status_t mark(tessi_overlay_t *overlay, tessi_node_t node, uint32_t bits) {
  tessi_map_t *tolled = &overlay->tolled;
  overlay->work++;
  TESSI_TRY(tessi_map_reserve(&tessi_nav_world(overlay->nav)->env, tolled, tolled->count + 1));
  const uint32_t before = tessi_map_get(tolled, (uint64_t)node + 1);
  tessi_map_put(tolled, (uint64_t)node + 1, before == TESSI_ABSENT ? bits : before | bits);
  return TESS_OK;
}

/* Marks a tile, and the steps that enter it from outside the box that it is part of. */
static tess_status_t add_tile(tessi_overlay_t *overlay, tess_box_t box, tess_coord_t tile) {
  const tess_nav_t *nav = overlay->nav;
  const tessi_node_t node = tessi_nav_node(nav, tile);
  if (!tessi_nav_is_open(nav, node)) return TESS_OK;
  TESSI_TRY(mark(overlay, node, IS_OBSTACLE));
  tessi_steps_t steps = tessi_steps(nav, node, TESSI_BACKWARD);
  for (tessi_step_t step; tessi_steps_next(&steps, &step);) {
    if (step.code >= TESSI_FIRST_LINK)
      TESSI_TRY(mark(overlay, step.node, 0));
    else if (!tessi_box_contains(box, tessi_nav_follow(nav, tile, step.code)))
      TESSI_TRY(mark(overlay, step.node, 1U << tessi_opposite(step.code)));
  }
  return TESS_OK;
}

static tess_status_t add_obstacle(tessi_overlay_t *overlay, tess_box_t origins) {
  overlay->hash = tessi_hash_bytes(overlay->hash, &origins, sizeof origins);
  TESSI_FOR_ROWS(first, origins) {
    for (tess_coord_t tile = first; tile.x <= origins.max.x; tile.x++)
      TESSI_TRY(add_tile(overlay, origins, tile));
  }
  return TESS_OK;
}

tess_status_t tessi_overlay_build(tessi_overlay_t *overlay, const tess_crowd_t *crowd,
                                  const tessi_agent_t *agent) {
  overlay->nav = tessi_nav_of(crowd, agent);
  overlay->hash = 0;
  overlay->work = crowd->agents.count / ROWS_PER_WORK;
  TESSI_TRY(tessi_map_restart(tessi_crowd_env(crowd), &overlay->tolled, overlay->tolled.count));
  const bool avoids_enemies = tessi_record_of(crowd, agent)->route.avoidance == TESSI_AVOIDS_ALL;
  for (uint32_t row = 0; row < crowd->agents.count && tessi_has_obstacles(crowd); row++) {
    const tessi_agent_t *other = &crowd->agents.items[row];
    if (!tessi_agent_has(other, TESSI_RESTING)) continue;
    tess_box_t origins = tessi_cover(crowd, other, other->tile);
    origins.min = tessi_coord_sub(origins.min, tessi_nav_spread(overlay->nav));
    if (tessi_closures_meet(crowd, agent, origins) &&
        tessi_bars(crowd, agent, tessi_crowd_cell(crowd, other->node)) &&
        (avoids_enemies || !tessi_are_enemies(crowd, agent, other)) &&
        !holds_goal(crowd, agent, other))
      TESSI_TRY(add_obstacle(overlay, origins));
  }
  return TESS_OK;
}

uint32_t tessi_toll_of_overlay(const void *context, tessi_node_t from, tessi_node_t to) {
  const tessi_overlay_t *overlay = context;
  const uint32_t leaving = tessi_map_get(&overlay->tolled, (uint64_t)from + 1);
  if (leaving == TESSI_ABSENT) return 0;
  const uint32_t direction = direction_between(overlay->nav, from, to);
  bool barred;
  if (direction == TESSI_FIRST_LINK) {
    const uint32_t entering = tessi_map_get(&overlay->tolled, (uint64_t)to + 1);
    barred = entering != TESSI_ABSENT && entering & IS_OBSTACLE;
  } else {
    const tessi_moves_t *moves = tessi_nav_moves(overlay->nav);
    const uint32_t corners = moves->beside[direction] & tessi_nav_exits(overlay->nav, from);
    barred = leaving >> direction & 1 ||
             (corners & leaving &&
              (moves->diagonals == TESS_DIAGONALS_BOTH_CLEAR || !(corners & ~leaving)));
  }
  return barred ? TESS_NO_COST : 0;
}
