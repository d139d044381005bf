/* How two bodies lie to each other, and keeping them apart between tiles. */
#include "crowd/step/round.h"

static bool overlap(tess_box_t a, tess_box_t b) {
  return !tessi_box_is_empty(tessi_box_intersection(a, b));
}

bool tessi_would_touch(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node,
                       const tessi_agent_t *other) {
  if (!((agent->flags | other->flags) & TESSI_WIDE)) return node == other->node;
  const tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, crowd, agent, node) {
    if (tessi_holder(crowd, cell) == other) return true;
  }
  return false;
}

bool tessi_is_head_on(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                      const tessi_agent_t *other) {
  if (!tessi_agent_walks(other)) return false;
  const tessi_node_t next = other->credit > 0 && other->step.planned == TESSI_SQUEEZE
                                ? other->step.wanted
                                : tessi_route_next(crowd, other);
  return next != TESSI_NO_NODE && tessi_would_touch(crowd, other, next, agent);
}

bool tessi_is_ahead_in_queue(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_agent_t *other) {
  if (!tessi_agent_is_routed(other) || other->route.length == 0)
    return tessi_agent_is_routed(other);
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const uint32_t theirs = tessi_route_peek(crowd, other, 0);
  const uint32_t mine = tessi_route_peek(crowd, agent, tessi_agent_has(agent, TESSI_WIDE) ? 0 : 1);
  return mine == theirs || tessi_alignment(nav, mine, theirs) > 0 ||
         tessi_record_of(crowd, agent)->goal == tessi_record_of(crowd, other)->goal;
}

/* Wide bodies cannot cross without sharing a tile. */
bool tessi_crosses_another(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t code) {
  if (tessi_agent_has(agent, TESSI_WIDE) || crowd->options.swap_policy == TESS_SWAP_PERMIT)
    return false;
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  uint32_t sides = tessi_nav_moves(nav)->beside[code];
  const tess_coord_t a = tessi_nav_vector(nav, tessi_lowest_bit(sides));
  const tess_coord_t b = tessi_coord_sub(tessi_nav_vector(nav, code), a);
  const tess_coord_t tiles[2] = {tessi_coord_add(agent->tile, a), tessi_coord_add(agent->tile, b)};
  const tessi_grid_t *grid = &crowd->occupancy.grid;
  tessi_node_t nodes[2];
  for (uint32_t i = 0; i < 2; i++, sides &= sides - 1)
    nodes[i] = grid->paged ? tessi_grid_node(grid, tiles[i])
                           : agent->node + tessi_nav_moves(nav)->offset[tessi_lowest_bit(sides)];
  for (uint32_t i = 0; i < 2; i++) {
    const tessi_agent_t *other =
        nodes[i] == TESSI_NO_NODE ? NULL : tessi_holder(crowd, tessi_crowd_cell(crowd, nodes[i]));
    if (!other || tessi_agent_has(other, TESSI_WIDE)) continue;
    if (other->step.stage != TESSI_UNDECIDED && other->step.next == nodes[!i]) return true;
    /* A step that ends with this tick is drawn during it. */
    if (tessi_is_busy(other) && other->last_code != TESSI_STAY &&
        tessi_coord_equal(tessi_origin_of(crowd, other), tiles[!i]))
      return true;
  }
  return false;
}

/* It may end its step once the other is half a tile on. */
void tessi_keep_distance(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  for (uint32_t exits = tessi_nav_exits(nav, agent->node); exits; exits &= exits - 1) {
    const tessi_agent_t *other = tessi_other_under(
        crowd, agent, tessi_nav_neighbour(nav, agent->node, tessi_lowest_bit(exits)));
    if (!other || !tessi_is_between_tiles(other) ||
        !overlap(tessi_cover(crowd, other, tessi_origin_of(crowd, other)),
                 tessi_cover(crowd, agent, agent->tile)))
      continue;
    const int64_t to_half = -(int64_t)other->credit - other->last_charge / 2;
    const int64_t owed = TESSI_MIN(to_half * tessi_credit_per_tick(crowd, agent) /
                                       tessi_credit_per_tick(crowd, other),
                                   INT32_MAX / 2);
    if (owed <= 0 || owed <= -(int64_t)agent->credit) continue;
    const uint32_t charge = agent->speed ? agent->last_charge : 1;
    agent->last_charge = (uint32_t)(charge + owed + agent->credit);
    agent->credit = -(int32_t)owed;
  }
}
