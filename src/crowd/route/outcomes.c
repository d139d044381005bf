/* What becomes of an agent when its search ends. */
#include "crowd/route/planner.h"

#include "crowd/route/follow.h"

/* By what its waypoints cost at the rate of its steps, unless they are further apart than that. */
static uint32_t estimate_steps_beyond(const tessi_path_request_t *request, uint32_t dearness) {
  const tess_nav_t *nav = tessi_nav_of(request->crowd, tessi_requester(request));
  uint64_t apart = 0;
  tess_coord_t from = request->end;
  for (uint32_t i = request->waypoints.count; i-- > 0; from = request->waypoints.items[i].tile)
    apart += tessi_moves_steps(tessi_nav_moves(nav),
                               tessi_coord_sub(request->waypoints.items[i].tile, from));
  const uint64_t by_cost = request->cost_beyond / TESSI_MAX(dearness, 1);
  return (uint32_t)TESSI_MIN(TESSI_MAX(apart, by_cost), INT32_MAX);
}

static tess_status_t take_route(tess_crowd_t *crowd, tessi_agent_t *agent,
                                const tessi_path_request_t *request) {
  const uint32_t count = request->codes.count;
  const tessi_known_route_t route = {request->codes.items, count, request->end,
                                     request->waypoints.items, request->waypoints.count};
  TESSI_TRY(tessi_route_continue(crowd, agent, request->extends ? agent->route.length : 0, &route));
  tessi_record_routing_t *kept = &tessi_record_of(crowd, agent)->route;
  kept->dearness = count ? (uint32_t)(((uint64_t)request->cost + count - 1) / count) : 0;
  kept->steps_beyond = estimate_steps_beyond(request, kept->dearness);
  crowd->stats.detours += request->detours;

  if (tessi_agent_has(agent, TESS_AGENT_QUEUED) && !tessi_agent_has(agent, TESSI_KEEPS_COURSE))
    tessi_agent_clear(crowd, agent, TESSI_MAY_IMPROVE);
  tessi_agent_clear(crowd, agent, TESSI_DIVERTED);
  if (!tessi_agent_is_routed(agent)) tessi_agent_set_state(crowd, agent, TESS_AGENT_MOVING);
  tessi_agent_activate(crowd, agent);
  return TESS_OK;
}

/* For a way that is closed: chooses whom the next search is to avoid, if another is of use. */
static tess_status_t change_avoidance(tess_crowd_t *crowd, tessi_agent_t *agent,
                                      const tessi_path_request_t *request, bool *is_of_use) {
  uint8_t *avoidance = &tessi_record_of(crowd, agent)->route.avoidance;
  if (request->has_route) {
    if (*avoidance == TESSI_STOPS_SHORT) return TESS_OK;
    TESSI_TRY(tessi_closures_add(crowd, agent, request->closure, is_of_use));
    if (*avoidance == TESSI_AVOIDS_NOBODY) *avoidance = TESSI_AVOIDS_ALL;
  } else if (*avoidance == TESSI_AVOIDS_ALL && crowd->has_enemies) {
    *avoidance = TESSI_AVOIDS_FRIENDS;
    *is_of_use = true;
  } else {
    *is_of_use = tessi_agent_has(agent, TESSI_NEAR);
    *avoidance = *is_of_use ? TESSI_STOPS_SHORT : TESSI_AVOIDS_ALL;
  }
  return TESS_OK;
}

/* It is served again before any other. */
static void search_again(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_clear(crowd, agent, TESSI_LONG_SEARCH);
  tessi_agent_request(crowd, agent);
}

static void count_search(tess_crowd_t *crowd, const tessi_path_request_t *request,
                         tessi_budget_t *budget) {
  budget->searches--;
  crowd->stats.searches++;
  crowd->stats.paths[request->status]++;
  crowd->stats.field_routes += request->is_shared;
  crowd->stats.ruled_out += request->status == TESS_PATH_NO_PATH && !request->has_route &&
                            !request->is_closed && !crowd->options.planner;
}

tess_status_t tessi_conclude_request(tess_crowd_t *crowd, const tessi_path_request_t *request,
                                     tessi_budget_t *budget) {
  tessi_agent_t *agent = &crowd->agents.items[request->row];
  tessi_record_t *record = tessi_record_of(crowd, agent);
  TESSI_TRY(TESSI_RESERVE_MORE(tessi_crowd_env(crowd), &crowd->events, 1));
  const bool found = request->has_route && !request->garbled;
  if (found && !request->is_kept) TESSI_TRY(take_route(crowd, agent, request));
  if (found && !request->overlay) record->last_search = (uint8_t)request->status;
  bool tries_again = false;
  if (request->is_closed) TESSI_TRY(change_avoidance(crowd, agent, request, &tries_again));
  if (tries_again) {
    search_again(crowd, agent);
    return TESS_OK;
  }
  /* That may be the fault of the steps that it was to extend, or of the overlay's goal. */
  if (!found && !request->is_closed &&
      (request->overlay || (request->extends && agent->route.length > 0))) {
    tessi_avoid_nobody(crowd, agent);
    if (request->extends) tessi_agent_lose_route(crowd, agent);
    search_again(crowd, agent);
    return TESS_OK;
  }

  if (tessi_agent_has(agent, TESS_AGENT_QUEUED))
    count_search(crowd, request, budget);
  else
    tessi_agent_clear(crowd, agent, TESSI_GOAL_MOVES);
  if (!found || record->last_search == TESS_PATH_NOT_COMPUTED ||
      !tessi_agent_has(agent, TESSI_NEAR))
    record->last_search = (uint8_t)request->status;
  if (found) {
    tessi_agent_withdraw(crowd, agent);
    tessi_route_look_ahead(crowd, agent);
  } else if (request->garbled) {
    agent->last_move = TESS_MOVE_NOT_ADJACENT;
    crowd->stats.refused[TESS_MOVE_NOT_ADJACENT]++;
    tessi_agent_give_up(crowd, agent);
  } else if (request->is_closed) {
    tessi_agent_block_by_crowd(crowd, agent);
  } else {
    tessi_agent_strand(crowd, agent);
  }
  return TESS_OK;
}
