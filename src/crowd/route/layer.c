/* The route layer's state, and what it does when something changes below it. */
#include "crowd/route/closures.h"
#include "crowd/route/planner.h"
#include "crowd/route/traffic.h"

#include <stdlib.h>

static const tessi_crowd_member_t members[] = {
    TESSI_VALUE("paid search", CROWD, route.long_search),
    TESSI_VALUE("pins lifted", CROWD, route.pins_lifted),
    TESSI_VALUE("enemies left", CROWD, route.enemies_left),
    TESSI_VALUE("unjudged sleepers", CROWD, route.unjudged),
    TESSI_VALUE("steps since planning", CROWD, route.steps),
    TESSI_VALUE("refresh debt", CROWD, route.refresh_debt),
    TESSI_VALUE("work of edits", CROWD, route.edit_work),
    TESSI_QUEUE("searches", route.searches),
    TESSI_QUEUE("long searches", route.long_searches),
    TESSI_QUEUE("refreshes", route.refreshes),
    TESSI_QUEUE("checks", route.checks),
    TESSI_QUEUE("steers", route.steers),
    TESSI_QUEUE("sleepers", route.sleepers),
    TESSI_BLOCK("route", AGENT, route.at, route.grade, route.length, 1, tessi_route_hash),
    TESSI_VALUE("traffic steps", AGENT, route.laid),
    TESSI_VALUE("steps aside", AGENT, route.setbacks),
    TESSI_BLOCK("waypoints", RECORD, route.waypoints_at, route.waypoints_grade,
                route.waypoint_count, sizeof(tess_waypoint_t), NULL),
    TESSI_VALUE("route end", RECORD, route.end),
    TESSI_VALUE("stretch end", RECORD, route.stretch_end),
    TESSI_VALUE("steps beyond", RECORD, route.steps_beyond),
    TESSI_VALUE("mean step cost", RECORD, route.dearness),
    TESSI_VALUE("deadline", RECORD, route.deadline),
    TESSI_VALUE("avoidance", RECORD, route.avoidance),
    TESSI_BLOCK("closures", RECORD, route.closures_at, route.closures_grade, route.closure_count,
                sizeof(tess_box_t), NULL),
    TESSI_VALUE("field reach", GOAL, route.reach),
    TESSI_TALLY(route.queued),
};

static void notice(tess_crowd_t *crowd, tessi_agent_t *agent, tessi_agent_change_t change) {
  const bool leaves =
      change == TESSI_GOAL_BEGUN || change == TESSI_LIFTING || change == TESSI_DESPAWNING;
  if (leaves && crowd->has_enemies && !tessi_agent_is_routed(agent))
    crowd->route.enemies_left = true;
  switch (change) {
  case TESSI_GOAL_ENDING: tessi_agent_withdraw(crowd, agent); break;
  case TESSI_GOAL_BEGUN: tessi_agent_redirect(crowd, agent); break;
  case TESSI_TELEPORTED: tessi_agent_lose_route(crowd, agent); break;
  case TESSI_LIFTING: tessi_route_lay(crowd, agent, 0); break;
  case TESSI_DESPAWNING: tessi_avoid_nobody(crowd, agent); break;
  case TESSI_CAME_TO_REST: tessi_route_clear(crowd, agent); break;
  case TESSI_PIN_CHANGED:
  case TESSI_TRAITS_CHANGED:
    if (change == TESSI_TRAITS_CHANGED || !tessi_agent_has(agent, TESS_AGENT_PINNED))
      crowd->route.pins_lifted = true;
    break;
  default: break;
  }
}

static void follow_options(tess_crowd_t *crowd) {
  tessi_agent_t *agent;
  if (!tessi_crowd_spreads(crowd)) TESSI_FOR_ACTIVE(agent, crowd) tessi_route_lay(crowd, agent, 0);
  /* Those that were past their retries may have more now, or probes. */
  for (uint32_t i = 0; i < tessi_queue_length(&crowd->route.sleepers); i++) {
    agent = tessi_queue_at(crowd, &crowd->route.sleepers, i);
    if (tessi_agent_is_asleep(agent)) tessi_agent_activate(crowd, agent);
  }
}

static void notice_crowd(tess_crowd_t *crowd, tessi_crowd_change_t change) {
  tessi_routing_t *routing = &crowd->route;
  switch (change) {
  case TESSI_CONFIGURED: follow_options(crowd); break;
  case TESSI_ENEMIES_CHANGED: routing->pins_lifted = true; break;
  case TESSI_EMPTIED:
    routing->fields.count = 0;
    for (uint32_t i = 0; i < routing->fields.capacity; i++) routing->fields.items[i].built_at = 0;
    break;
  case TESSI_RESTORED:
    /* They need building again only if the restore has changed their class. */
    routing->has_unbuilt_fields = routing->fields.count > 0;
    break;
  }
}

static tess_status_t reserve(tess_crowd_t *crowd, uint32_t route_steps) {
  TESSI_TRY(tessi_steering_reserve(crowd));
  return tessi_planner_reserve(crowd, route_steps);
}

static void free_layer(tess_crowd_t *crowd) {
  tessi_planner_free(crowd);
  tessi_steering_free(crowd);
  for (uint32_t i = 0; i < crowd->route.fields.capacity; i++)
    tessi_distances_free(tessi_crowd_env(crowd), &crowd->route.fields.items[i].distances);
  tessi_release(tessi_crowd_env(crowd), crowd->route.fields.items);
}

static void renumber(tess_crowd_t *crowd, const uint32_t *rows) {
  uint32_t *holder = &crowd->route.long_search.holder;
  if (*holder) *holder = rows[*holder - 1] + 1;
}

static void show(tess_crowd_t *crowd, const tessi_agent_t *agent, tess_box_t within) {
  const tess_coord_t gap = tessi_gap_to_box(agent->tile, within);
  if (TESSI_MAX(TESSI_MAX(abs(gap.x), abs(gap.y)), abs(gap.z)) >= agent->route.laid) return;
  tessi_trail_t trail = tessi_trail(crowd, agent, crowd->blocks.bytes.items);
  tessi_trail_count_within(crowd, &trail, agent->route.laid, 1, within);
}

static tess_status_t recall_goal(tess_crowd_t *crowd, uint32_t handle) {
  const uint32_t reach = crowd->goals.table.items[handle - 1].route.reach;
  return reach ? tessi_goal_add_field(crowd, handle, reach) : TESS_OK;
}

/* ---- After a load ---- */

static bool flags_fit_state(const tessi_agent_t *agent) {
  if (tessi_agent_has(agent, TESSI_LONG_SEARCH | TESSI_KEEPS_COURSE) &&
      !tessi_agent_has(agent, TESS_AGENT_QUEUED))
    return false;
  if (agent->route.laid && !tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return false;
  if (tessi_agent_has(agent, TESSI_MAY_IMPROVE | TESSI_DUE_STRETCH | TESSI_UNFINISHED) &&
      !tessi_agent_has(agent, TESS_AGENT_HAS_GOAL))
    return false;
  if (agent->route.length && tessi_agent_has(agent, TESS_AGENT_PINNED)) return false;
  return tessi_agent_is_placed(agent) ||
         !(tessi_agent_has(agent, TESSI_MAINTENANCE_DUE) || agent->route.length);
}

static const char *loaded_agent(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tess_box_t bounds = crowd->world->shape.bounds;
  if (!flags_fit_state(agent)) return "an agent's flags do not fit its route";
  if (agent->route.laid > agent->route.length) return "a route is cut short";
  const tessi_record_routing_t *route = &tessi_record_of(crowd, agent)->route;
  if (route->avoidance > TESSI_STOPS_SHORT) return "an agent avoids what is unknown";
  if (!tessi_box_contains(bounds, route->end) || !tessi_box_contains(bounds, route->stretch_end))
    return "a route leaves the world";
  for (uint32_t i = 0; i < route->waypoint_count; i++)
    if (!tessi_box_contains(bounds, tessi_route_waypoints(crowd, route)[i].tile))
      return "a route leaves the world";
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tess_coord_t tile = agent->tile;
  for (uint32_t i = 0; i < agent->route.length; i++) {
    const uint32_t code = tessi_route_peek(crowd, agent, i);
    const bool may_link = i >= agent->route.laid && tessi_agent_has(agent, TESSI_USES_LINKS);
    if (code >= tessi_nav_direction_count(nav) && !(may_link && code >= TESSI_FIRST_LINK))
      return "a step of a route is not one of its class";
    if (i >= agent->route.laid) continue;
    tile = tessi_nav_follow(nav, tile, code);
    if (!tessi_box_contains(bounds, tile)) return "a route leaves the world";
  }
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED)) {
    tessi_goal_edit(crowd, tessi_record_of(crowd, agent)->goal)->route.queued++;
    crowd->route.queued++;
  }
  return NULL;
}

static const char *loaded(tess_crowd_t *crowd) {
  const uint32_t holder = crowd->route.long_search.holder;
  const bool fits =
      holder == 0 || (holder <= crowd->agents.count &&
                      tessi_agent_has(&crowd->agents.items[holder - 1], TESSI_LONG_SEARCH));
  return fits ? NULL : "its long search is for nobody";
}

const tessi_crowd_layer_t tessi_route_layer = {.members = members,
                                               .member_count = TESSI_COUNT(members),
                                               .notice = notice,
                                               .notice_crowd = notice_crowd,
                                               .reserve = reserve,
                                               .free = free_layer,
                                               .renumber = renumber,
                                               .show = show,
                                               .rewind = tessi_traffic_rewind,
                                               .forget_goal = tessi_goal_drop_field,
                                               .recall_goal = recall_goal,
                                               .loaded_agent = loaded_agent,
                                               .loaded = loaded};
