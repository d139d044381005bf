#include "crowd/route/follow.h"

/* In a crush, going back to a route makes for more pushing. After so many setbacks an agent looks
 * for a new way from where it is. */
enum { MOST_SETBACKS = 3, TILES_PER_AGENT_IN_CRUSH = 6 };

static void request_steering(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_crowd_spreads(crowd) || tessi_agent_has(agent, TESSI_DUE_STEER)) return;
  tessi_agent_set(crowd, agent, TESSI_DUE_STEER);
  tessi_queue_push(crowd, &crowd->route.steers, agent);
}

void tessi_route_watch_out(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (tessi_agent_is_routed(agent) && !tessi_agent_has(agent, TESSI_DIVERTED) &&
      tessi_record_of(crowd, agent)->route.avoidance != TESSI_AVOIDS_FRIENDS &&
      tessi_route_is_barred(crowd, agent, 2 * TESSI_LOOKS_EVERY))
    tessi_agent_request_mending(crowd, agent);
}

void tessi_route_look_ahead(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_is_routed(agent) || tessi_agent_has(agent, TESSI_DIVERTED)) return;
  const uint32_t length = agent->route.length, laid = agent->route.laid;
  if (tessi_agent_has(agent, TESSI_UNFINISHED) &&
      length < TESSI_RUNS_LOW + crowd->options.steps_per_tick) {
    tessi_agent_request_stretch(crowd, agent);
    if (length > 0) return;
    tessi_agent_set_state(crowd, agent, TESS_AGENT_PLANNING);
    tessi_agent_request_mending(crowd, agent);
  } else if (laid <= TESSI_RUNS_LOW && laid < length &&
             (!tessi_agent_has(agent, TESSI_USES_LINKS) ||
              tessi_route_peek(crowd, agent, laid) < TESSI_FIRST_LINK)) {
    request_steering(crowd, agent);
  }
}

void tessi_route_ask_detour(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_route_is_barred(crowd, agent, TESSI_RUNS_LOW)) return;
  if (tessi_agent_has(agent, TESSI_RESTING | TESSI_DIVERTED))
    tessi_agent_request_check(crowd, agent);
  else if (tessi_record_of(crowd, agent)->route.avoidance == TESSI_AVOIDS_FRIENDS)
    tessi_agent_request_refresh(crowd, agent); /* it knew of the enemy, and came to meet it */
  else
    tessi_agent_request_mending(crowd, agent);
}

/* The new steps start on `tile`. Only those that are replaced come off the traffic. */
static void replace_front(tess_crowd_t *crowd, tessi_agent_t *agent, tess_coord_t tile,
                          tessi_node_t node, uint32_t dropped, const tessi_code_t *codes,
                          uint32_t count) {
  const uint32_t laid = agent->route.laid;
  uint32_t kept = laid > dropped ? laid - dropped : 0;
  bool lays = laid > 0 && count + kept <= TESSI_MAX_LAID;
  for (uint32_t i = 0; i < count; i++) lays = lays && codes[i] < TESSI_FIRST_LINK;
  if (!lays) kept = 0;
  agent->route.laid = (uint8_t)(laid - kept);
  tessi_route_lay(crowd, agent, 0);
  tessi_route_replace(crowd, agent, dropped, codes, count);
  if (!lays) return;
  tessi_trail_t trail = tessi_trail(crowd, agent, crowd->blocks.bytes.items);
  trail.tile = tile;
  trail.node = node;
  tessi_trail_count(crowd, &trail, count, 1);
  agent->route.laid = (uint8_t)(count + kept);
}

tess_status_t tessi_route_splice(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t dropped,
                                 const tessi_code_t *codes, uint32_t count) {
  tessi_agent_touch(crowd, agent);
  TESSI_TRY(tessi_route_reserve(crowd, agent, (uint64_t)agent->route.length - dropped + count));
  replace_front(crowd, agent, agent->tile, agent->node, dropped, codes, count);
  return TESS_OK;
}

void tessi_route_note_queueing(const tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_crowd_is_as_dense(crowd, TILES_PER_AGENT_IN_CRUSH)) agent->route.setbacks = 0;
}

static void note_setback(tess_crowd_t *crowd, tessi_agent_t *agent) {
  /* These rankings may lead it a way of their own, which the route then has to follow. */
  if (crowd->options.rank || tessi_crowd_has(crowd, TESS_CROWD_RANK_BY_FIELD))
    tessi_agent_request(crowd, agent);
  else if (agent->route.setbacks + 1 < MOST_SETBACKS)
    agent->route.setbacks++;
  else if (!tessi_agent_has(agent, TESSI_DIVERTED))
    request_steering(crowd, agent);
}

void tessi_route_sidestep(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_step_t *step) {
  const tess_coord_t tile = tessi_nav_follow(tessi_nav_of(crowd, agent), agent->tile, step->code);
  tessi_rejoin_t rejoin = {0};
  const bool rejoins = tessi_route_find_rejoin(crowd, agent, step, &rejoin);
  /* One that waits for a way to open has no use for a way back. */
  if (!rejoins || tessi_agent_is_asleep(agent)) {
    if (!rejoins) tessi_agent_lose_route(crowd, agent);
    tessi_route_end_at(crowd, agent, tile);
    return;
  }
  if (tessi_coord_equal(tile, tessi_record_of(crowd, agent)->route.stretch_end)) {
    tessi_route_lay(crowd, agent, 0);
    agent->route.length = 0;
    tessi_route_look_ahead(crowd, agent);
    return;
  }

  if (step->code >= TESSI_FIRST_LINK) tessi_route_lay(crowd, agent, 0);
  replace_front(crowd, agent, tile, step->node, rejoin.dropped, rejoin.codes, rejoin.count);
  if (rejoin.count < rejoin.dropped) tessi_route_look_ahead(crowd, agent);
  if (rejoin.count > rejoin.dropped && tessi_agent_is_routed(agent)) note_setback(crowd, agent);
}
