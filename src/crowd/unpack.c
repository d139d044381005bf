/* Rebuilding a crowd from what was loaded, trusting none of it. */
#include "crowd/round.h"
#include "crowd/state.h"

#include "base/flow.h"

#include <string.h>

/* ---- Emptying ---- */

enum { SPOTS_PER_WALKER = 256 /* that can be wiped in the time it takes to lift one route */ };

/* Taking each agent off costs what the crowd does, and wiping every spot what the world does. */
static void clear_board(tess_crowd_t *crowd) {
  tessi_board_t *board = &crowd->board;
  if (board->grid.paged || crowd->packed->half_unpacked ||
      board->spots.count / SPOTS_PER_WALKER < crowd->walkers.count) {
    if (board->spots.count > 0)
      memset(board->spots.items, 0, board->spots.count * sizeof *board->spots.items);
    return;
  }
  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    tessi_agent_t *agent = &crowd->agents.items[row];
    if (!tessi_agent_is_placed(agent)) continue;
    tessi_agent_set_pinned(crowd, agent, false);
    tessi_agent_set_resting(crowd, agent, false);
    tessi_board_lift(crowd, agent, false);
  }
  for (uint32_t i = 0; i < board->signs.count; i++)
    tessi_spot_at(crowd, board->signs.items[i].tile)->marks = 0;
}

static void empty(tess_crowd_t *crowd) {
  clear_board(crowd);
  tessi_board_t *board = &crowd->board;
  board->signs.count = board->pins = board->gates = 0;
  tessi_map_clear(&board->sign_by_tile);
  tessi_map_clear(&crowd->row_by_id);
  tessi_map_clear(&crowd->goals.by_hash);
  crowd->goals.table.count = crowd->goals.spare.count = crowd->goals.fields.count = 0;
  crowd->blocks =
      (tessi_blocks_t){.bytes = {crowd->blocks.bytes.items, 0, crowd->blocks.bytes.capacity}};
  crowd->agents.count = crowd->spare_rows.count = crowd->walkers.count = crowd->queued = 0;
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++)
    crowd->lines[id].rows.count = crowd->lines[id].front = 0;
  memset(crowd->by_state, 0, sizeof crowd->by_state);
  tessi_flow_end(&crowd->flow, &crowd->flow.cancelled, crowd->flow.outstanding);
  crowd->oldest = crowd->newest = 0;
  crowd->long_search_serial = 0;
}

/* ---- All but the agents ---- */

static tess_status_t unpack_totals(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_packed_t *packed = crowd->packed;
  tess_crowd_desc_t options = crowd->options;
  memcpy(&options, packed->totals.options, TESSI_OPTION_BYTES);
  const tess_status_t checked = tessi_crowd_complete_options(state->call, &options);
  TESSI_EXPECT(state, checked == TESS_OK, "its options are not valid");
  crowd->options = options;
  crowd->ticks = packed->totals.ticks;
  crowd->typical_search = packed->totals.typical_search;
  crowd->long_search = packed->totals.long_search;
  crowd->tick_begun = packed->totals.tick_begun;

  crowd->classes.count = 0;
  for (uint32_t i = 0, index; i < packed->class_count; i++) {
    TESSI_TRY(tessi_crowd_know_class(state->call, crowd, packed->classes[i], &index));
    tessi_crowd_use_class(crowd, index);
  }
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &crowd->events, packed->events.count));
  crowd->events.count = 0;
  for (uint32_t i = 0; i < packed->events.count; i++) {
    const tess_agent_event_t *event = &packed->events.items[i];
    TESSI_EXPECT(state,
                 event->kind <= TESS_EVENT_WALLED_IN && event->move < TESS_MOVE_STATUS_COUNT &&
                     event->search <= TESS_PATH_NO_CANDIDATE,
                 "an event is of no known kind");
    TESSI_APPEND(&crowd->events, *event);
  }
  return TESS_OK;
}

static bool is_inside(const tess_crowd_t *crowd, tess_coord_t tile) {
  return tessi_box_contains(crowd->world->shape.bounds, tile);
}

static tess_status_t unpack_signs(tess_crowd_t *crowd, tess_state_t *state) {
  for (uint32_t i = 0; i < crowd->packed->signs.count; i++) {
    const tessi_sign_t sign = crowd->packed->signs.items[i];
    TESSI_EXPECT(state,
                 is_inside(crowd, sign.tile) && sign.marks &&
                     !(sign.marks & ~(uint32_t)TESSI_SIGN_MARKS),
                 "a sign is outside the world or means nothing");
    TESSI_TRY(tessi_signs_put(crowd, sign));
    TESSI_EXPECT(state, crowd->board.signs.count == i + 1, "a tile has two signs");
  }
  return TESS_OK;
}

/* Each has one user too many, until the agents have been unpacked. */
static tess_status_t unpack_goals(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_packed_t *packed = crowd->packed;
  for (uint32_t i = 0, tiles_used = 0; i < packed->goals.count; i++) {
    const tessi_packed_goal_t *saved = &packed->goals.items[i];
    TESSI_EXPECT(state,
                 saved->class_index < crowd->classes.count &&
                     saved->tile_count <= packed->goal_tiles.count - tiles_used,
                 "a goal's class or tiles are missing");
    const tess_goal_t goal = {
        saved->tile,
        saved->kind,
        saved->range,
        saved->metric,
        saved->tile_count,
        .tiles = saved->tile_count ? packed->goal_tiles.items + tiles_used : NULL};
    tiles_used += saved->tile_count;
    TESSI_EXPECT(state, tessi_goals_check(state->call, crowd, &goal) == TESS_OK,
                 "a goal is not valid");
    uint32_t handle;
    TESSI_TRY(tessi_goals_hold(crowd, &goal, saved->class_index, &handle));
    TESSI_EXPECT(state, handle == i + 1, "a goal is listed twice");
    if (saved->reach)
      TESSI_TRY(tessi_goal_add_field(crowd, &crowd->goals.table.items[i], saved->reach));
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
                                  uint32_t *bytes_used) {
  const tessi_u8_vec_t *routes = &crowd->packed->routes;
  const uint32_t length = agent->length;
  TESSI_EXPECT(state, length <= routes->count - *bytes_used && agent->laid <= length,
               "a route is cut short");
  if (length == 0) return TESS_OK;
  const tessi_code_t *codes = routes->items + *bytes_used;
  *bytes_used += length;
  agent->length = 0;
  TESSI_TRY(tessi_route_reserve(crowd, agent, length));
  memcpy(crowd->blocks.bytes.items + agent->route_at, codes, length);
  agent->length = length;
  if (!state->archive) return TESS_OK;

  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  for (uint32_t i = 0; i < length; i++)
    TESSI_EXPECT(state, is_code(nav, codes[i]), "a step of a route is not one of its class");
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
  tessi_board_set_down(crowd, agent, false);
  const uint32_t laid = agent->laid;
  const bool pinned = tessi_agent_has(agent, TESS_AGENT_PINNED);
  agent->laid = 0;
  tessi_agent_clear(agent, TESS_AGENT_PINNED);
  tessi_route_lay(crowd, agent, laid);
  tessi_agent_set_pinned(crowd, agent, pinned);
  if (tessi_agent_has(agent, TESSI_RESTING))
    tessi_board_count_home(crowd, agent, 1, crowd->world->shape.bounds);
  return TESS_OK;
}

static tess_status_t unpack_agent(tess_crowd_t *crowd, tess_state_t *state, uint32_t row,
                                  uint32_t *bytes_used) {
  tessi_agent_t *agent = &crowd->agents.items[row];
  tessi_record_t *record = &crowd->records.items[row];
  const bool spare = crowd->packed->agents.items[row].id == 0;
  *agent = spare ? (tessi_agent_t){0} : crowd->packed->agents.items[row];
  *record = spare ? (tessi_record_t){0} : crowd->packed->records.items[row];
  if (spare) return TESS_OK;
  tessi_agent_forget_derived(agent, record);
  if (state->archive) TESSI_TRY(check_agent(crowd, state, agent, record));
  tessi_agent_clear(agent, TESSI_IN_ANY_LINE | TESSI_WIDE);
  if (tessi_is_wide(tessi_nav_of(crowd, agent))) agent->flags |= TESSI_WIDE;

  tessi_map_put(&crowd->row_by_id, agent->id, row);
  crowd->by_state[agent->state]++;
  if (record->goal) tessi_goal_of(crowd, agent)->users++;
  if (tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) tessi_agent_admit(crowd, agent);
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED)) {
    tessi_goal_of(crowd, agent)->queued++;
    crowd->queued++;
  }
  TESSI_TRY(unpack_route(crowd, state, agent, bytes_used));
  return tessi_agent_is_placed(agent) ? put_on_board(crowd, state, agent) : TESS_OK;
}

static tess_status_t unpack_agents(tess_crowd_t *crowd, tess_state_t *state) {
  const uint32_t count = crowd->packed->agents.count;
  TESSI_EXPECT(state, count == crowd->packed->records.count && count <= TESS_MAX_AGENTS,
               "its agents and their records do not pair");
  TESSI_TRY(tessi_crowd_reserve_rows(crowd, count));
  crowd->agents.count = count;
  for (uint32_t row = 0, bytes_used = 0; row < count; row++)
    TESSI_TRY(unpack_agent(crowd, state, row, &bytes_used));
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

/* ---- Lists of rows ---- */

static tess_status_t next_row(tess_crowd_t *crowd, tess_state_t *state, uint32_t *used,
                              tessi_agent_t **agent) {
  const tessi_u32_vec_t *rows = &crowd->packed->rows;
  TESSI_EXPECT(state, *used < rows->count && rows->items[*used] < crowd->agents.count,
               "a list names no row");
  *agent = &crowd->agents.items[rows->items[(*used)++]];
  return TESS_OK;
}

static tess_status_t unpack_rows(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_packed_totals_t *totals = &crowd->packed->totals;
  uint32_t used = 0;
  tessi_agent_t *agent = NULL;
  TESSI_EXPECT(state, totals->spare_rows == crowd->agents.count - crowd->row_by_id.count,
               "a spare row is not listed");
  for (uint32_t i = 0; i < totals->spare_rows; i++) {
    TESSI_TRY(next_row(crowd, state, &used, &agent));
    TESSI_EXPECT(state, !agent->id && !agent->place, "a row is not spare");
    agent->place = 1; /* to find one that is listed twice; spawning wipes it */
    TESSI_APPEND(&crowd->spare_rows, tessi_row_of(crowd, agent));
  }
  for (uint32_t i = 0; i < totals->walkers; i++) {
    TESSI_TRY(next_row(crowd, state, &used, &agent));
    TESSI_EXPECT(state, tessi_agent_is_placed(agent) && !agent->place, "a walker is not one");
    tessi_walkers_join(crowd, agent);
  }
  for (tessi_line_id_t id = 0; id < TESSI_LINE_COUNT; id++) {
    for (uint32_t i = 0; i < totals->lines[id]; i++) {
      TESSI_TRY(next_row(crowd, state, &used, &agent));
      tessi_line_join(crowd, id, agent);
    }
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_settle(void *context, tess_state_t *state) {
  tess_crowd_t *crowd = context;
  tessi_packed_t *packed = crowd->packed;
  if (crowd->is_packed && !crowd->board.grid.paged) return TESS_OK;
  crowd->is_packed = false;
  empty(crowd);
  packed->half_unpacked = true;
  TESSI_TRY(tessi_board_sync(crowd));
  TESSI_TRY(unpack_totals(crowd, state));
  TESSI_TRY(unpack_signs(crowd, state));
  TESSI_TRY(unpack_goals(crowd, state));
  TESSI_TRY(unpack_agents(crowd, state));
  TESSI_TRY(unpack_rows(crowd, state));
  crowd->pins_changed = packed->totals.pins_changed;
  crowd->pins_lifted = packed->totals.pins_lifted;
  packed->half_unpacked = false;
  /* An archive need not be packed as this crowd would pack it. */
  crowd->is_packed = !state->archive && packed->stamps[0].serial != 0;
  return TESS_OK;
}
