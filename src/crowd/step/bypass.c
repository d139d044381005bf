/* Short ways round other bodies, which change only the next few steps of a route. */
#include "crowd/core/bounded_search.h"
#include "crowd/step/round.h"

enum {
  SIGHT = 16,       /* steps of the route */
  MAX_PLACES = 128, /* enough to go round two agents of 3 x 3 side by side */
  WORK_PER_PLACE = 4,
  CLEAR_STEPS = 3, /* of the lane in which it overtakes */
  MAX_OVERTAKING_LOSS = 3 * TESSI_STEP_LOSS
};

/* ---- Overtaking ---- */

static bool is_slower(const tessi_agent_t *agent, const tessi_agent_t *other) {
  return tessi_pace_of(other) * 9 <= tessi_pace_of(agent) * 8;
}

static bool lane_is_clear(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node,
                          const tessi_rejoin_t *lane) {
  for (uint32_t i = 0;; i++) {
    if (tessi_other_under(crowd, agent, node) || tessi_marks_under(crowd, agent, node))
      return false;
    if (i == TESSI_MIN(lane->count, CLEAR_STEPS)) return true;
    node = tessi_step_target(tessi_nav_of(crowd, agent), node, lane->codes[i]);
  }
}

/* A slower agent on one of the next two tiles, who walks on the same way. */
static bool is_held_up(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tessi_node_t node = agent->node;
  for (uint32_t i = 0; i < 2 && tessi_route_take(crowd, agent, i, &node); i++) {
    const tessi_agent_t *other = tessi_other_under(crowd, agent, node);
    if (!other) continue;
    return other->state == TESS_AGENT_MOVING && is_slower(agent, other) &&
           tessi_alignment(tessi_nav_of(crowd, agent), tessi_route_peek(crowd, agent, i + 1),
                           tessi_route_peek(crowd, other, 0)) >= 0;
  }
  return false;
}

tess_status_t tessi_overtake(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (agent->route.length <= CLEAR_STEPS || !is_held_up(crowd, agent)) return TESS_OK;
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const uint32_t planned = tessi_route_peek(crowd, agent, 0);
  tessi_code_t codes[1 + TESSI_MAX_REJOIN];
  tessi_rejoin_t best = {.loss = MAX_OVERTAKING_LOSS};
  tessi_steps_t steps = tessi_steps(nav, agent->node, TESSI_FORWARD);
  for (tessi_step_t step; tessi_steps_next(&steps, &step) && step.code < TESSI_FIRST_LINK;) {
    tessi_rejoin_t lane;
    if (step.code == planned || tessi_alignment(nav, step.code, planned) < 0 ||
        tessi_alignment(nav, step.code, agent->last_code) < 0 ||
        tessi_corner_is_barred(crowd, agent, agent->node, step.code) ||
        !tessi_route_find_lane(crowd, agent, &step, TESSI_MAX_REJOIN, &lane) ||
        lane.loss >= best.loss || (lane.count < CLEAR_STEPS && lane.loss > 0) ||
        !lane_is_clear(crowd, agent, step.node, &lane))
      continue;
    best = lane;
    codes[0] = (tessi_code_t)step.code;
  }
  if (best.loss == MAX_OVERTAKING_LOSS) return TESS_OK;
  for (uint32_t i = 0; i < best.count; i++) codes[1 + i] = best.codes[i];
  return tessi_route_splice(crowd, agent, best.dropped, codes, 1 + best.count);
}

/* ---- Going round ---- */

static bool is_clear(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node) {
  return !tessi_other_under(crowd, agent, node) && !tessi_marks_under(crowd, agent, node);
}

/* Breadth first, to the nearest clear tile of the route. */
tess_status_t tessi_bypass(tess_crowd_t *crowd, tessi_agent_t *agent, bool *found) {
  *found = false;
  if (crowd->step.work_left == 0) return TESS_OK;
  tessi_node_t ahead[SIGHT], node = agent->node;
  uint32_t known = 0, clear = 0;
  for (; known < SIGHT && tessi_route_take(crowd, agent, known, &node); known++) {
    ahead[known] = is_clear(crowd, agent, node) ? node : TESSI_NO_NODE;
    clear += ahead[known] != TESSI_NO_NODE;
  }
  /* It would gain nothing by joining the route between two that stand close together. */
  for (uint32_t i = 1; i < known; i++)
    if (ahead[i] == TESSI_NO_NODE && i < 4 && clear > i) ahead[i - 1] = TESSI_NO_NODE;
  if (clear == 0) return TESS_OK;

  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_bounded_search_t search;
  tessi_bounded_search_start(&search, agent->node);
  uint32_t at = 0, joins = 0;
  for (; at < search.count && search.count < MAX_PLACES; at++) {
    node = search.places[at].node;
    for (joins = known; joins > 0 && ahead[joins - 1] != node;) joins--;
    if (at > 0 && joins > 0) break;
    joins = 0;
    tessi_steps_t steps = tessi_steps(nav, node, TESSI_FORWARD);
    for (tessi_step_t step; tessi_steps_next(&steps, &step) && step.code < TESSI_FIRST_LINK;)
      if (is_clear(crowd, agent, step.node) && !tessi_nav_meets_shut_door(nav, node, step.node) &&
          !tessi_corner_is_barred(crowd, agent, node, step.code))
        tessi_bounded_search_step(&search, at, &step);
  }
  tessi_charge_step_work(crowd, search.count * WORK_PER_PLACE);
  if (joins == 0) return TESS_OK;
  tessi_code_t codes[MAX_PLACES + TESSI_MAX_DIRECTIONS];
  *found = true;
  return tessi_route_splice(crowd, agent, joins, codes,
                            tessi_bounded_search_trace(&search, 0, at, codes));
}

/* ---- Off a tile that has been built over ---- */

/* It crosses blocked tiles to the nearest open one, and pushes only if no such tile is free. */
void tessi_seek_escape(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_bounded_search_t search;
  tessi_bounded_search_start(&search, agent->node);
  uint32_t way_out = 0;
  for (uint32_t at = 0; at < search.count; at++) {
    const tessi_place_t place = search.places[at];
    if (way_out && place.steps > search.places[way_out].steps) break;
    if (at > 0 && tessi_nav_is_open(nav, place.node)) {
      const bool is_free = !tessi_other_under(crowd, agent, place.node);
      if (!way_out || is_free) way_out = at;
      if (is_free) break;
      continue;
    }
    const tess_coord_t from = tessi_nav_tile(nav, place.node);
    for (uint32_t side = 0; side < tessi_nav_side_count(nav); side++) {
      const tess_coord_t tile = tessi_coord_add(from, tessi_nav_vector(nav, side));
      const tessi_step_t step = {.node = tessi_nav_node(nav, tile), .code = side};
      if (tessi_cover_is_resident(crowd, agent, tile) &&
          !tessi_marks_under(crowd, agent, step.node) &&
          !tessi_nav_is_fenced_in(nav, place.node, side) &&
          !tessi_nav_meets_shut_door(nav, place.node, step.node))
        tessi_bounded_search_step(&search, at, &step);
    }
  }
  tessi_charge_step_work(crowd, search.count * WORK_PER_PLACE);
  if (!way_out) return;
  while (search.places[way_out].parent) way_out = search.places[way_out].parent;
  agent->step.planned = TESSI_ESCAPE;
  agent->step.wanted = search.places[way_out].node;
}
