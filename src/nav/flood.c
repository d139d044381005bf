/* Building and reading distance fields. */
#include "nav/distances.h"
#include "nav/searcher.h"

static tess_status_t seed_frontier(tess_search_t *search, const tess_nav_t *nav,
                                   const tessi_flood_t *flood) {
  tessi_frontier_t *frontier = &search->frontier;
  TESSI_TRY(tessi_frontier_reset(search->env, frontier, nav->cells.count));
  for (uint32_t i = 0; i < tessi_goal_count(&flood->goal); i++)
    for (tessi_goal_walk_t walk =
             tessi_goal_walk(nav, &flood->goal, tessi_goal_targets(&flood->goal)[i]);
         tessi_goal_next(&walk);) {
      if (!tessi_nav_is_open(nav, walk.node) || tessi_frontier_cost(frontier, walk.node) == 0 ||
          (flood->box && !tessi_box_contains(*flood->box, walk.tile)))
        continue;
      TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, 1));
      tessi_frontier_add(frontier, (tessi_arrival_t){.node = walk.node, .code = TESSI_EVERY_WAY});
    }
  return TESS_OK;
}

tess_status_t tessi_distances_build(tessi_distances_t *field, tess_search_t *search,
                                    const tess_nav_t *nav, const tessi_flood_t *flood) {
  search->progress = TESSI_IDLE;
  field->form = TESSI_FORM_FEW;
  field->heading = flood->heading;
  field->work = field->reached = 0;
  field->overflowed = field->meets_unknown = false;
  TESSI_TRY(tessi_map_restart(search->env, &field->few, 0));
  TESSI_TRY(seed_frontier(search, nav, flood));
  if (tessi_wave_applies(nav, flood)) TESSI_TRY(tessi_wave_spread(field, search, nav));
  if (field->reached == 0) TESSI_TRY(tessi_tide_spread(field, search, nav, flood));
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
  const tessi_heading_t back = tessi_reverse(field->heading);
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
