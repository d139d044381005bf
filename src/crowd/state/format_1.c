/* Reading a crowd from an archive of format 1, whose layouts and numbers are fixed here for good.
 *
 * It takes what a player would notice, and the routes. The layers work out the rest. */
#include "crowd/state/state.h"

#include "crowd/core/reservations.h"
#include "crowd/route/requests.h"

#include <string.h>

typedef struct {
  uint32_t size, flags, resolver, swap_policy, deadlock_ticks, steps_per_tick, max_retries,
      dirty_mask, plan_searches, recovery_delay, recovery_max_delay, recovery_probes, seed,
      reserved;
  uint64_t plan_work, ticks;
  uint8_t of_the_layers[40];
  uint8_t tick_begun, pins_changed, pins_lifted, unused[5];
} totals_t;

typedef struct {
  uint64_t id;
  tess_coord_t tile;
  uint32_t flags, route_length;
  int32_t credit;
  uint16_t blocked_ticks;
  uint8_t state, class_index, last_code, of_the_layers[3];
} agent_t;

typedef struct {
  uint32_t user[2], next_probe[2];
  tess_coord_t route_end, link_end;
  uint32_t speed, last_charge, mean_step_cost;
  uint8_t probes, last_move, last_search, setbacks;
  uint32_t goal;
} record_t;

typedef struct {
  tess_coord_t tile;
  uint32_t kind, range, metric, tile_count, class_index, field_reach;
} goal_t;

_Static_assert(sizeof(totals_t) == 120 && sizeof(agent_t) == 40 && sizeof(record_t) == 60 &&
                   sizeof(goal_t) == 36 && sizeof(tessi_reservation_t) == 24 &&
                   TESSI_MARK_RESERVED == 4 && TESSI_MARK_GATE == 8 && TESSI_FIRST_LINK == 16,
               "these are not the layouts of format 1");

enum { PUBLIC_FLAGS = (1 << 5) - 1, OWNS_ID = 1 << 5, RESTING = 1 << 6, EXACT = 1 << 10 };

typedef struct {
  tessi_saved_t totals, spare_rows, active, events, reservations;
  tessi_saved_t agents, records, routes, goals, goal_tiles;
} sections_t;

static tess_status_t find_totals(tess_state_t *state, tessi_saved_t *totals) {
  TESSI_TRY(tessi_saved_find(state, "totals", sizeof(totals_t), totals));
  TESSI_EXPECT(state, totals->count == 1, "its totals are missing");
  return TESS_OK;
}

static tess_status_t find_sections(tess_state_t *state, sections_t *saved) {
  TESSI_TRY(find_totals(state, &saved->totals));
  TESSI_TRY(tessi_saved_find(state, "spare rows", sizeof(uint32_t), &saved->spare_rows));
  TESSI_TRY(tessi_saved_get(state, "walkers", sizeof(uint32_t), &saved->active));
  TESSI_TRY(tessi_saved_find(state, "events", sizeof(tess_agent_event_t), &saved->events));
  TESSI_TRY(tessi_saved_get(state, "signs", sizeof(tessi_reservation_t), &saved->reservations));
  TESSI_TRY(tessi_saved_get(state, "agents", sizeof(agent_t), &saved->agents));
  TESSI_TRY(tessi_saved_get(state, "records", sizeof(record_t), &saved->records));
  TESSI_TRY(tessi_saved_get(state, "routes", 1, &saved->routes));
  TESSI_TRY(tessi_saved_get(state, "goals", sizeof(goal_t), &saved->goals));
  TESSI_TRY(tessi_saved_get(state, "goal tiles", sizeof(tess_coord_t), &saved->goal_tiles));
  TESSI_EXPECT(state, saved->agents.count == saved->records.count,
               "its agents and their records do not pair");
  return TESS_OK;
}

tess_status_t tessi_crowd_read_format_1_options(tess_state_t *state, tess_crowd_desc_t *options) {
  tessi_saved_t saved;
  TESSI_TRY(find_totals(state, &saved));
  const totals_t *totals = saved.items;
  options->flags = totals->flags;
  options->resolver = totals->resolver;
  options->swap_policy = totals->swap_policy;
  options->deadlock_ticks = totals->deadlock_ticks;
  options->steps_per_tick = totals->steps_per_tick;
  options->max_retries = totals->max_retries;
  options->dirty_mask = totals->dirty_mask;
  options->plan_searches = totals->plan_searches;
  options->recovery_delay = totals->recovery_delay;
  options->recovery_max_delay = totals->recovery_max_delay;
  options->recovery_probes = totals->recovery_probes;
  options->seed = totals->seed;
  options->plan_work = totals->plan_work;
  return TESS_OK;
}

static tess_status_t read_goals(tess_crowd_t *crowd, tess_state_t *state, const sections_t *saved) {
  for (uint32_t i = 0, used = 0; i < saved->goals.count; i++) {
    const goal_t *old = (const goal_t *)saved->goals.items + i;
    tessi_shared_goal_t *goal = &crowd->goals.table.items[i];
    goal->shape = (tess_goal_t){old->tile, old->kind, old->range, old->metric, old->tile_count};
    goal->class_index = old->class_index;
    if (old->tile_count == 0) continue;
    TESSI_EXPECT(state, old->tile_count <= saved->goal_tiles.count - used,
                 "a goal's tiles are missing");
    const size_t bytes = old->tile_count * sizeof(tess_coord_t);
    goal->tiles_grade = tessi_block_grade(bytes);
    TESSI_TRY(tessi_blocks_take(tessi_crowd_env(crowd), &crowd->blocks, goal->tiles_grade,
                                &goal->tiles_at));
    memcpy(crowd->blocks.bytes.items + goal->tiles_at,
           (const tess_coord_t *)saved->goal_tiles.items + used, bytes);
    used += old->tile_count;
  }
  return TESS_OK;
}

static void read_agent(tess_crowd_t *crowd, const sections_t *saved, uint32_t row) {
  const agent_t *old = (const agent_t *)saved->agents.items + row;
  const record_t *record = (const record_t *)saved->records.items + row;
  crowd->agents.items[row] = (tessi_agent_t){
      .id = old->id,
      .tile = old->tile,
      .flags = (old->flags & PUBLIC_FLAGS) | (old->flags & OWNS_ID ? TESSI_OWNS_ID : 0) |
               (old->flags & RESTING ? TESSI_RESTING : 0) | (old->flags & EXACT ? TESSI_EXACT : 0),
      .credit = old->credit,
      .speed = record->speed,
      .last_charge = record->last_charge,
      .blocked_ticks = old->blocked_ticks,
      .state = old->state,
      .class_index = old->class_index,
      .last_code = old->last_code,
      .last_move = record->last_move};
  crowd->records.items[row] =
      (tessi_record_t){.user = (uint64_t)record->user[1] << 32 | record->user[0],
                       .home = record->route_end,
                       .link_end = record->link_end,
                       .goal = record->goal,
                       .last_search = record->last_search};
}

static tess_status_t read_lists(tess_crowd_t *crowd, const sections_t *saved) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  for (uint32_t i = 0; i < saved->spare_rows.count; i++)
    TESSI_TRY(TESSI_PUSH(env, &crowd->spare_rows, ((const uint32_t *)saved->spare_rows.items)[i]));
  for (uint32_t i = 0; i < saved->active.count; i++)
    TESSI_TRY(TESSI_PUSH(env, &crowd->active, ((const uint32_t *)saved->active.items)[i]));
  for (uint32_t i = 0; i < saved->events.count; i++)
    TESSI_TRY(
        TESSI_PUSH(env, &crowd->events, ((const tess_agent_event_t *)saved->events.items)[i]));
  return TESS_OK;
}

/* Whether the steps are those of the agent's class, and stay in the world. Where a link has gone,
 * or the class has other directions now, they are not. */
static bool leads_to_end(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                         const tessi_known_route_t *route) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tess_coord_t tile = agent->tile;
  for (uint32_t i = 0; i < route->count; i++) {
    if (route->codes[i] >= tessi_nav_direction_count(nav) && route->codes[i] < TESSI_FIRST_LINK)
      return false;
    tile = tessi_nav_follow(nav, tile, route->codes[i]);
    if (!tessi_box_contains(crowd->world->shape.bounds, tile)) return false;
  }
  return tessi_coord_equal(tile, route->end);
}

/* The saved steps come last first. */
static tess_status_t adopt_routes(tess_crowd_t *crowd, tess_state_t *state, const sections_t *saved,
                                  tessi_u8_vec_t *codes) {
  for (uint32_t row = 0, used = 0; row < crowd->agents.count; row++) {
    tessi_agent_t *agent = &crowd->agents.items[row];
    const uint32_t length = ((const agent_t *)saved->agents.items)[row].route_length;
    TESSI_EXPECT(state, length <= saved->routes.count - used, "a route is cut short");
    used += length;
    if (!tessi_agent_is_placed(agent)) continue;
    TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), codes, length));
    for (uint32_t i = 0; i < length; i++)
      codes->items[i] = ((const uint8_t *)saved->routes.items)[used - 1 - i];
    const tessi_known_route_t route = {codes->items, length,
                                       ((const record_t *)saved->records.items)[row].route_end};
    const bool has_stayed =
        tessi_coord_equal(agent->tile, ((const agent_t *)saved->agents.items)[row].tile);
    const bool walks = has_stayed && (tessi_agent_is_routed(agent) ||
                                      (length > 0 && !tessi_agent_has(agent, TESS_AGENT_PINNED)));
    TESSI_TRY(tessi_route_adopt(crowd, agent,
                                walks && leads_to_end(crowd, agent, &route) ? &route : NULL));
    /* An unpinning that nobody has heard of yet may have opened its way. */
    if (((const totals_t *)saved->totals.items)->pins_lifted && tessi_agent_is_asleep(agent) &&
        agent->state == TESS_AGENT_CROWD_BLOCKED)
      tessi_agent_request(crowd, agent);
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_unpack_format_1(tess_crowd_t *crowd, tess_state_t *state) {
  sections_t saved;
  TESSI_TRY(find_sections(state, &saved));
  const totals_t *totals = saved.totals.items;
  crowd->ticks = totals->ticks;
  crowd->tick_begun = totals->tick_begun;
  TESSI_TRY(tessi_crowd_make_blanks(crowd, state, saved.agents.count, saved.goals.count));
  TESSI_TRY(read_goals(crowd, state, &saved));
  for (uint32_t row = 0; row < saved.agents.count; row++) read_agent(crowd, &saved, row);
  TESSI_TRY(read_lists(crowd, &saved));
  TESSI_TRY(
      tessi_reservations_load(crowd, state, saved.reservations.items, saved.reservations.count));
  TESSI_TRY(tessi_crowd_derive(crowd, state));
  tessi_u8_vec_t codes = {0};
  const tess_status_t status = adopt_routes(crowd, state, &saved, &codes);
  tessi_release(tessi_crowd_env(crowd), codes.items);
  return status;
}
