#include "crowd/route/steer.h"

#include "crowd/route/obstacles.h"

/* The mean toll of a step from which it pays to change lanes, and to search. */
enum { TOLL_FOR_LANES = 1, TOLL_FOR_SEARCH = 12 };

/* A stream has the ground to itself if fewer than one step in so many goes against it or across. */
enum { TRAFFIC_PER_STRANGER = 8 };

enum { STEPS_PER_WORK = 2, LARGE_MAP = 1 << 19 };

/* It ends before any link, break or obstacle. */
static void measure(tessi_stretch_t *stretch) {
  const tess_nav_t *nav = stretch->nav;
  const tessi_crowd_cells_t cells = stretch->crowd->occupancy.cells;
  tessi_stretch_t at = *stretch;
  const uint32_t uniform =
      tessi_nav_cheapest(nav) == tessi_nav_dearest(nav) ? tessi_nav_cheapest(nav) : 0;
  const uint32_t most = TESSI_MIN(TESSI_STEERED_STEPS, at.agent->route.length);
  while (at.steps < most) {
    const uint32_t code = *tessi_route_code(at.crowd, at.agent, at.steps);
    const tessi_node_t node =
        code < TESSI_FIRST_LINK ? tessi_step_target(nav, at.target_node, code) : TESSI_NO_NODE;
    if (node == TESSI_NO_NODE) break;
    at.is_barred = at.wary && tessi_step_is_barred(at.crowd, at.agent, at.target_node, code, node);
    if (at.is_barred || (at.wary && tessi_crowd_cell_in(cells, node)->marks & TESSI_MARK_PINNED))
      break;
    const tessi_crowd_cell_t *cell = tessi_crowd_cell_in(cells, at.target_node);
    at.tolls +=
        tessi_toll_of_traffic(cell, code, tessi_wrong_sides_at(tessi_nav_grid(nav), at.target));
    at.queue_tolls += tessi_toll_of_queue(nav, at.target_node, cell);
    at.lane_tolls += tessi_toll_of_lane(cell, code);
    at.traffic += cell->traffic;
    at.strangers += tessi_strangers(cell, code);
    at.is_narrow |= tessi_is_narrow(nav, node);
    at.directions |= 1U << code;
    at.cost +=
        uniform ? tessi_nav_factor(nav, code) * uniform : tessi_nav_step_cost(nav, code, node);
    at.span += tessi_nav_factor(nav, code);
    at.steps++;
    at.target = tessi_coord_add(at.target, tessi_nav_vector(nav, code));
    at.target_node = node;
  }
  *stretch = at;
}

/* On a large map each tile of a stretch may be a cache miss, so all are asked for at once. */
TESSI_INLINE void prefetch(const tessi_stretch_t *stretch) {
  const tess_nav_t *nav = stretch->nav;
  const tessi_agent_t *agent = stretch->agent;
  tessi_node_t node = agent->node;
  for (uint32_t i = 0; i < TESSI_STEERED_STEPS && node < tessi_nav_node_count(nav); i++) {
    tessi_prefetch_cell(stretch->crowd, node);
    tessi_nav_prefetch(nav, node);
    const uint32_t code = tessi_route_peek(stretch->crowd, agent, i);
    if (code >= TESSI_STAY) return;
    node += tessi_nav_moves(nav)->offset[code];
  }
}

/* With four directions a change of lane takes a whole step, while many other ways are no longer.
 * So there, lanes serve only a stream that has the ground to itself. */
static bool suits_lanes(const tessi_stretch_t *stretch) {
  const tessi_moves_t *moves = tessi_nav_moves(stretch->nav);
  return moves->diagonals || moves->hex ||
         stretch->strangers * TRAFFIC_PER_STRANGER < stretch->traffic;
}

void tessi_steer(const tess_crowd_t *crowd, tessi_visit_room_t *room, tessi_bend_t *bend) {
  const tessi_agent_t *agent = &crowd->agents.items[bend->row];
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_stretch_t stretch = {crowd,
                             agent,
                             nav,
                             .wary = tessi_has_obstacles(crowd),
                             .target = agent->tile,
                             .target_node = agent->node};
  if (tessi_nav_node_count(nav) > LARGE_MAP) prefetch(&stretch);
  measure(&stretch);
  bend->stretch = stretch.steps;
  bend->work = 1 + stretch.steps / STEPS_PER_WORK;
  bend->is_barred = stretch.is_barred;
  bend->is_better = false;
  if (stretch.steps == 0 || stretch.is_barred) return;

  stretch.cost_scale = tessi_price_scale(stretch.span, stretch.cost * tessi_nav_straight_cost(nav));
  const uint32_t toll = stretch.tolls / stretch.steps;
  const bool lanes = suits_lanes(&stretch);
  if (stretch.queue_tolls || (toll >= TOLL_FOR_SEARCH && (stretch.is_narrow || !lanes)))
    tessi_seek_side_streets(&stretch, room, bend);
  else if (lanes && stretch.lane_tolls >= TOLL_FOR_LANES * stretch.steps)
    tessi_change_lanes(&stretch, bend);
}
