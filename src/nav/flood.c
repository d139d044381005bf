/* Building and reading distance fields. */
#include "nav/distances.h"
#include "nav/searcher.h"

#include <string.h>

/* ---- Any field: Dijkstra's algorithm over the steps ---- */

static bool is_allowed(const tess_nav_t *nav, const tessi_flood_t *flood, tessi_node_t node) {
  return !flood->box || tessi_box_contains(*flood->box, tessi_grid_tile(&nav->grid, node));
}

static tess_status_t seed_frontier(tess_search_t *search, const tess_nav_t *nav,
                                   const tessi_flood_t *flood) {
  tessi_frontier_t *frontier = &search->frontier;
  TESSI_TRY(tessi_frontier_reset(search->env, frontier, nav->cells.count));
  for (uint32_t i = 0; i < tessi_goal_count(&flood->goal); i++)
    for (tessi_goal_walk_t walk =
             tessi_goal_walk(nav, &flood->goal, tessi_goal_targets(&flood->goal)[i]);
         tessi_goal_next(&walk);) {
      if (!tessi_nav_is_open(nav, walk.node) || !is_allowed(nav, flood, walk.node) ||
          tessi_frontier_cost(frontier, walk.node) == 0)
        continue;
      TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, 1));
      tessi_frontier_add(frontier, (tessi_arrival_t){.node = walk.node});
    }
  return TESS_OK;
}

/* Which of the `until` tiles a flood is waiting for. */
typedef struct {
  uint32_t next;
  tessi_node_t node;
} vigil_t;

/* Whether every open `until` tile costs `cost` or less. */
static bool is_fulfilled(vigil_t *vigil, const tessi_frontier_t *frontier, const tess_nav_t *nav,
                         const tessi_flood_t *flood, uint32_t cost) {
  while (!tessi_nav_is_open(nav, vigil->node) ||
         tessi_frontier_cost(frontier, vigil->node) <= cost) {
    if (vigil->next == flood->until_count) return true;
    vigil->node = tessi_grid_node(&nav->grid, flood->until[vigil->next++]);
  }
  return false;
}

/* Gives the highest cost that belongs in the field. */
static tess_status_t spread(tessi_distances_t *field, tess_search_t *search, const tess_nav_t *nav,
                            const tessi_flood_t *flood, uint32_t *most) {
  tessi_frontier_t *frontier = &search->frontier;
  vigil_t vigil = {0, TESSI_NO_NODE};
  const bool bounded = (flood->max_cost || flood->bounded) && flood->max_cost != TESS_NO_COST;
  *most = bounded ? flood->max_cost : TESS_NO_COST - 1;
  for (uint32_t index; (index = tessi_frontier_take(frontier)) != 0;) {
    const tessi_arrival_t from = frontier->arrivals.items[index];
    if (flood->until && is_fulfilled(&vigil, frontier, nav, flood, from.cost)) {
      *most = from.cost;
      break;
    }
    if (nav->grid.paged)
      field->meets_unknown |= tessi_nav_borders_unknown(nav, from.node, flood->heading);
    tessi_steps_t it = tessi_steps(nav, from.node, flood->heading);
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals,
                                 (uint64_t)TESSI_MAX_DIRECTIONS + it.links.count));
    for (tessi_step_t step; tessi_steps_next(&it, &step);) {
      const uint64_t cost = (uint64_t)from.cost + step.cost;
      if (cost >= TESS_NO_COST && !bounded)
        field->overflowed |= tessi_frontier_cost(frontier, step.node) == TESS_NO_COST;
      if (cost > *most || cost >= tessi_frontier_cost(frontier, step.node) ||
          !is_allowed(nav, flood, step.node))
        continue;
      tessi_frontier_add(
          frontier,
          (tessi_arrival_t){.node = step.node, .cost = (uint32_t)cost, .key = (uint32_t)cost});
    }
  }
  return TESS_OK;
}

static bool belongs(const tessi_frontier_t *frontier, uint32_t index, uint32_t most) {
  const tessi_arrival_t *arrival = &frontier->arrivals.items[index];
  return arrival->cost <= most && arrival->cost == tessi_frontier_cost(frontier, arrival->node);
}

static tess_status_t keep_costs(tessi_distances_t *field, tess_search_t *search, uint32_t nodes,
                                uint32_t most) {
  enum { FEW_IS_ONE_IN = 16 }; /* where a map of them stops being smaller than an array */
  const tessi_frontier_t *frontier = &search->frontier;
  uint32_t reached = 0;
  for (uint32_t i = 1; i < frontier->arrivals.count; i++) reached += belongs(frontier, i, most);
  const bool few = reached <= nodes / FEW_IS_ONE_IN;
  TESSI_TRY(few ? tessi_map_reserve(search->env, &field->few, reached)
                : TESSI_RESERVE(search->env, &field->wide, nodes));
  if (!few) memset(field->wide.items, 0xFF, nodes * sizeof *field->wide.items);
  for (uint32_t i = 1; i < frontier->arrivals.count; i++) {
    const tessi_arrival_t *arrival = &frontier->arrivals.items[i];
    if (!belongs(frontier, i, most)) continue;
    if (few)
      tessi_map_put(&field->few, (uint64_t)arrival->node + 1, arrival->cost);
    else
      field->wide.items[arrival->node] = arrival->cost;
  }
  field->form = few ? TESSI_FORM_FEW : TESSI_FORM_WIDE;
  field->reached = reached;
  field->work = (uint64_t)reached * TESSI_FLOOD_WORK;
  return TESS_OK;
}

tess_status_t tessi_distances_build(tessi_distances_t *field, tess_search_t *search,
                                    const tess_nav_t *nav, const tessi_flood_t *flood) {
  search->progress = TESSI_IDLE;
  field->form = TESSI_FORM_FEW;
  field->heading = flood->heading;
  field->work = field->reached = 0;
  field->overflowed = field->meets_unknown = false;
  tessi_map_clear(&field->few);
  TESSI_TRY(seed_frontier(search, nav, flood));
  if (tessi_wave_applies(nav, flood)) TESSI_TRY(tessi_wave_spread(field, search, nav));
  if (field->reached == 0) {
    uint32_t most;
    TESSI_TRY(spread(field, search, nav, flood, &most));
    TESSI_TRY(keep_costs(field, search, nav->cells.count, most));
  }
  field->serial = nav->serial;
  return TESS_OK;
}

void tessi_distances_free(tessi_env_t *env, tessi_distances_t *field) {
  tessi_release(env, field->few.entries);
  tessi_release(env, field->narrow.items);
  tessi_release(env, field->wide.items);
}

/* ---- Reading ---- */

bool tessi_distances_descend(const tessi_distances_t *field, const tess_nav_t *nav,
                             tessi_node_t node, tessi_step_t *step) {
  const uint32_t here = tessi_distance_at(field, node);
  if (here == 0 || here == TESS_NO_COST) return false;
  const tessi_heading_t back = field->heading == TESSI_FORWARD ? TESSI_BACKWARD : TESSI_FORWARD;
  for (tessi_steps_t it = tessi_steps(nav, node, back); tessi_steps_next(&it, step);)
    if ((uint64_t)tessi_distance_at(field, step->node) + step->cost == here) return true;
  return false;
}

tess_status_t tessi_distances_trace(const tessi_distances_t *field, const tess_nav_t *nav,
                                    tessi_node_t node, tessi_u8_vec_t *codes) {
  for (tessi_step_t step; tessi_distances_descend(field, nav, node, &step); node = step.node)
    TESSI_TRY(TESSI_PUSH(&nav->world->env, codes, (tessi_code_t)step.code));
  return TESS_OK;
}
