/* Reading a crowd's agents, routes and goals from an archive, trusting none of it. */
#include "crowd/round.h"
#include "crowd/state.h"

#include <string.h>

typedef struct {
  tessi_saved_t agents, records, routes, goals, goal_tiles;
  uint32_t steps_used;
} packed_t;

static bool is_inside(const tess_crowd_t *crowd, tess_coord_t tile) {
  return tessi_box_contains(crowd->world->shape.bounds, tile);
}

/* Each has one user too many, until the agents have been unpacked. */
static tess_status_t unpack_goals(tess_crowd_t *crowd, tess_state_t *state,
                                  const packed_t *packed) {
  const tess_coord_t *tiles = packed->goal_tiles.items;
  for (uint32_t i = 0, tiles_used = 0; i < packed->goals.count; i++) {
    const tessi_packed_goal_t *saved = (const tessi_packed_goal_t *)packed->goals.items + i;
    TESSI_EXPECT(state,
                 saved->class_index < crowd->classes.count &&
                     saved->tile_count <= packed->goal_tiles.count - tiles_used,
                 "a goal's class or tiles are missing");
    const tess_goal_t goal = {
        saved->tile,   saved->kind,       saved->range,
        saved->metric, saved->tile_count, .tiles = saved->tile_count ? tiles + tiles_used : NULL};
    tiles_used += saved->tile_count;
    TESSI_EXPECT(state, tessi_goals_check(state->call, crowd, &goal) == TESS_OK,
                 "a goal is not valid");
    uint32_t handle;
    TESSI_TRY(tessi_goals_hold(crowd, &goal, saved->class_index, &handle));
    TESSI_EXPECT(state, handle == i + 1, "a goal is listed twice");
    if (saved->reach) TESSI_TRY(tessi_goal_add_field(crowd, handle, saved->reach));
  }
  return TESS_OK;
}

/* ---- Agents ---- */

static bool implies(bool premise, bool conclusion) {
  return !premise || conclusion;
}

static bool flags_fit_state(const tessi_agent_t *agent, const tessi_record_t *record) {
  const bool has_goal = tessi_agent_has(agent, TESS_AGENT_HAS_GOAL);
  const bool resting = tessi_agent_has(agent, TESSI_RESTING);
  const bool placed = agent->state != TESS_AGENT_PARKED;
  const bool seeks = agent->state >= TESS_AGENT_PLANNING && agent->state <= TESS_AGENT_STRANDED;
  return (has_goal == seeks || agent->state == TESS_AGENT_CROWD_BLOCKED) &&
         resting == (placed && !has_goal) &&
         implies(has_goal || agent->state == TESS_AGENT_ARRIVED, record->goal != 0) &&
         implies(tessi_agent_has(agent, TESS_AGENT_PINNED), resting && agent->length == 0) &&
         implies(tessi_agent_has(agent, TESS_AGENT_QUEUED), has_goal) &&
         implies(tessi_agent_has(agent, TESSI_LONG_SEARCH | TESSI_ROUND_PINS),
                 tessi_agent_has(agent, TESS_AGENT_QUEUED)) &&
         implies(tessi_agent_has(agent, TESSI_MAY_IMPROVE | TESSI_CHORE_GATHER) || agent->laid,
                 tessi_agent_is_routed(agent)) &&
         implies(tessi_agent_has(agent, TESSI_CHORES) || agent->length, placed) &&
         tessi_agent_has(agent, TESSI_PACED) == (record->speed != 0);
}

static bool is_code(const tess_nav_t *nav, uint32_t code) {
  return code < nav->moves.count || code >= TESSI_FIRST_LINK;
}

static tess_status_t check_agent(const tess_crowd_t *crowd, tess_state_t *state,
                                 const tessi_agent_t *agent, const tessi_record_t *record) {
  TESSI_EXPECT(state, tessi_map_get(&crowd->row_by_id, agent->id) == TESSI_ABSENT,
               "an agent is listed twice");
  TESSI_EXPECT(state,
               tessi_ids_alive(&crowd->world->ids, agent->id) &&
                   tessi_agent_has(agent, TESSI_OWNS_ID) ==
                       (tessi_id_place(&crowd->world->ids, agent->id) == 0),
               "an agent's id is not alive, or not its own");
  TESSI_EXPECT(state,
               agent->state < TESS_AGENT_STATE_COUNT && agent->class_index < crowd->classes.count &&
                   record->goal <= crowd->goals.table.count && agent->haste <= TESSI_MAX_HASTE &&
                   record->speed <= TESS_MAX_SPEED && record->last_move < TESS_MOVE_STATUS_COUNT &&
                   record->last_search <= TESS_PATH_NO_CANDIDATE &&
                   record->last_charge <= INT32_MAX &&
                   agent->credit >= -(int32_t)record->last_charge &&
                   agent->credit <= TESS_MAX_SPEED * TESS_MAX_STEPS_PER_TICK,
               "a value of an agent is out of range");
  TESSI_EXPECT(state, flags_fit_state(agent, record), "an agent's flags do not fit its state");
  TESSI_EXPECT(state,
               !record->goal || tessi_goal_of(crowd, agent)->class_index == agent->class_index,
               "an agent has the goal of another class");
  TESSI_EXPECT(state, is_inside(crowd, agent->tile) && is_inside(crowd, record->end),
               "an agent is outside the world");
  TESSI_EXPECT(state,
               agent->last_code == TESSI_STAY ||
                   is_code(tessi_nav_of(crowd, agent), agent->last_code),
               "an agent's last step is not one of its class");
  return TESS_OK;
}

static tess_status_t unpack_route(tess_crowd_t *crowd, tess_state_t *state, tessi_agent_t *agent,
                                  packed_t *packed) {
  const uint32_t length = agent->length;
  TESSI_EXPECT(state, length <= packed->routes.count - packed->steps_used && agent->laid <= length,
               "a route is cut short");
  if (length == 0) return TESS_OK;
  const tessi_code_t *codes = (const tessi_code_t *)packed->routes.items + packed->steps_used;
  packed->steps_used += length;
  agent->length = 0;
  TESSI_TRY(tessi_route_reserve(crowd, agent, length));
  memcpy(crowd->blocks.bytes.items + agent->route_at, codes, length);
  agent->length = length;

  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const bool uses_links = tessi_agent_has(agent, TESSI_USES_LINKS);
  for (uint32_t i = 0; i < length; i++)
    TESSI_EXPECT(state, uses_links ? is_code(nav, codes[i]) : codes[i] < nav->moves.count,
                 "a step of a route is not one of its class");
  tess_coord_t tile = agent->tile;
  for (uint32_t i = 0; i < agent->laid; i++) {
    const uint32_t code = tessi_route_peek(crowd, agent, i);
    tile = tessi_nav_follow(nav, tile, code);
    TESSI_EXPECT(state, code < TESSI_STAY && is_inside(crowd, tile), "a route leaves the world");
  }
  return TESS_OK;
}

static tess_status_t put_on_board(tess_crowd_t *crowd, tess_state_t *state, tessi_agent_t *agent) {
  const tess_box_t cover = tessi_cover(crowd, agent, agent->tile);
  TESSI_FOR_ROWS(first, cover) {
    for (tess_coord_t tile = first; tile.x <= cover.max.x; tile.x++)
      TESSI_EXPECT(state, tessi_spot_at(crowd, tile), "an agent stands on no resident tile");
  }
  agent->node = tessi_grid_node(&crowd->board.grid, agent->tile);
  TESSI_EXPECT(state, !tessi_other_under(crowd, agent, agent->node), "two agents share a tile");
  tessi_board_count_agent(crowd, agent, 1);
  tessi_route_count_laid(crowd, agent, crowd->blocks.bytes.items, 1);
  return TESS_OK;
}

static tess_status_t unpack_agent(tess_crowd_t *crowd, tess_state_t *state, size_t row,
                                  packed_t *packed) {
  tessi_agent_t *agent = &crowd->agents.items[row], saved = {0};
  tessi_record_t *record = &crowd->records.items[row];
  memcpy(&saved, (const uint8_t *)packed->agents.items + row * TESSI_AGENT_BYTES,
         TESSI_AGENT_BYTES);
  *agent = saved.id ? saved : (tessi_agent_t){0};
  *record = (tessi_record_t){0};
  tessi_agent_touch(crowd, agent);
  if (!saved.id) return TESS_OK;
  memcpy(record, (const uint8_t *)packed->records.items + row * TESSI_RECORD_BYTES,
         TESSI_RECORD_BYTES);
  TESSI_TRY(check_agent(crowd, state, agent, record));
  tessi_agent_clear(agent, TESSI_IN_ANY_LINE | TESSI_WIDE);
  if (tessi_is_wide(tessi_nav_of(crowd, agent))) agent->flags |= TESSI_WIDE;

  tessi_map_put(&crowd->row_by_id, agent->id, (uint32_t)row);
  crowd->by_state[agent->state]++;
  if (record->goal) tessi_goal_edit(crowd, record->goal)->users++;
  if (tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) tessi_agent_admit(crowd, agent);
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED)) {
    tessi_goal_edit(crowd, record->goal)->queued++;
    crowd->queued++;
  }
  TESSI_TRY(unpack_route(crowd, state, agent, packed));
  return tessi_agent_is_placed(agent) ? put_on_board(crowd, state, agent) : TESS_OK;
}

static tess_status_t unpack_rows(tess_crowd_t *crowd, tess_state_t *state, packed_t *packed) {
  const uint32_t count = packed->agents.count;
  TESSI_EXPECT(state, count == packed->records.count && count <= TESS_MAX_AGENTS,
               "its agents and their records do not pair");
  TESSI_TRY(tessi_crowd_reserve_rows(crowd, count));
  crowd->agents.count = count;
  for (uint32_t row = 0; row < count; row++) TESSI_TRY(unpack_agent(crowd, state, row, packed));
  for (uint32_t handle = 1; handle <= crowd->goals.table.count; handle++)
    tessi_goals_release(crowd, handle);
  const uint32_t searcher = crowd->long_search.holder;
  TESSI_EXPECT(state,
               searcher == 0 ||
                   (searcher <= count &&
                    tessi_agent_has(&crowd->agents.items[searcher - 1], TESSI_LONG_SEARCH)),
               "its long search is for nobody");
  return TESS_OK;
}

/* ---- Lists ---- */

static tess_status_t find_listed(tess_crowd_t *crowd, tess_state_t *state, uint32_t row,
                                 tessi_agent_t **agent) {
  TESSI_EXPECT(state, row < crowd->agents.count, "a list names no row");
  *agent = &crowd->agents.items[row];
  return TESS_OK;
}

/* Also tells each agent where it is listed. */
static tess_status_t check_lists(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_agent_t *agent = NULL;
  TESSI_EXPECT(state, crowd->spare_rows.count == crowd->agents.count - crowd->row_by_id.count,
               "a spare row is not listed");
  for (uint32_t i = 0; i < crowd->spare_rows.count; i++) {
    TESSI_TRY(find_listed(crowd, state, crowd->spare_rows.items[i], &agent));
    TESSI_EXPECT(state, !agent->id && !agent->place, "a row is not spare");
    agent->place = 1; /* to find one that is listed twice; spawning wipes it */
  }
  for (uint32_t i = 0; i < crowd->walkers.count; i++) {
    TESSI_TRY(find_listed(crowd, state, crowd->walkers.items[i], &agent));
    TESSI_EXPECT(state, tessi_agent_is_placed(agent) && !agent->place, "a walker is not one");
    agent->place = i + 1;
  }
  for (tessi_line_id_t id = 0; id < TESSI_LINE_COUNT; id++) {
    const uint32_t in_line = (uint32_t)TESSI_IN_LINE << id;
    for (uint32_t i = 0; i < crowd->lines[id].rows.count; i++) {
      TESSI_TRY(find_listed(crowd, state, crowd->lines[id].rows.items[i], &agent));
      TESSI_EXPECT(state, !tessi_agent_has(agent, in_line), "a queue lists a row twice");
      agent->flags |= in_line;
    }
  }
  for (uint32_t i = 0; i < crowd->events.count; i++) {
    const tess_agent_event_t *event = &crowd->events.items[i];
    TESSI_EXPECT(state,
                 event->kind <= TESS_EVENT_WALLED_IN && event->move < TESS_MOVE_STATUS_COUNT &&
                     event->search <= TESS_PATH_NO_CANDIDATE,
                 "an event is of no known kind");
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_unpack_agents(tess_crowd_t *crowd, tess_state_t *state) {
  packed_t packed = {0};
  TESSI_TRY(tessi_saved_get(state, "agents", TESSI_AGENT_BYTES, &packed.agents));
  TESSI_TRY(tessi_saved_get(state, "records", TESSI_RECORD_BYTES, &packed.records));
  TESSI_TRY(tessi_saved_get(state, "routes", 1, &packed.routes));
  TESSI_TRY(tessi_saved_get(state, "goals", sizeof(tessi_packed_goal_t), &packed.goals));
  TESSI_TRY(tessi_saved_get(state, "goal tiles", sizeof(tess_coord_t), &packed.goal_tiles));
  TESSI_TRY(unpack_goals(crowd, state, &packed));
  TESSI_TRY(unpack_rows(crowd, state, &packed));
  return check_lists(crowd, state);
}
