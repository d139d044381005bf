/* Checking the members that an archive gave, which may be forged, and working out the rest. */
#include "crowd/state/state.h"

static bool is_inside(const tess_crowd_t *crowd, tess_coord_t tile) {
  return tessi_box_contains(crowd->world->shape.bounds, tile);
}

/* Each has one user too many, until the agents have been counted. Where two classes have become
 * one, so may two goals. */
static tess_status_t derive_goals(tess_crowd_t *crowd, tess_state_t *state) {
  const uint32_t count = crowd->goals.table.count;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &crowd->numbers, count + 1));
  uint32_t *kept = crowd->numbers.items;
  for (uint32_t handle = 1; handle <= count; handle++) {
    tessi_shared_goal_t *goal = tessi_goal_edit(crowd, handle);
    const tess_goal_t shape = tessi_goal_shape(crowd, goal);
    goal->users = 1;
    kept[handle] = handle;
    if (crowd->state->load.afresh && goal->class_index == TESSI_DROPPED_CLASS) continue;
    TESSI_EXPECT(state, goal->class_index < crowd->classes.count, "a goal's class is missing");
    TESSI_EXPECT(state, tessi_goals_check(state->call, crowd, &shape) == TESS_OK,
                 "a goal is not valid");
    kept[handle] = tessi_goals_index(crowd, handle);
    TESSI_FOR_LAYERS(layer) if (layer->recall_goal) TESSI_TRY(layer->recall_goal(crowd, handle));
  }
  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    uint32_t *handle = &crowd->records.items[row].goal;
    if (*handle && *handle <= count) *handle = kept[*handle];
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
  const bool seeks = agent->state >= TESS_AGENT_PLANNING && agent->state <= TESS_AGENT_STRANDED;
  return (has_goal == seeks || agent->state == TESS_AGENT_CROWD_BLOCKED) &&
         resting == (tessi_agent_is_placed(agent) && !has_goal) &&
         implies(has_goal || agent->state == TESS_AGENT_ARRIVED, record->goal != 0) &&
         implies(tessi_agent_has(agent, TESS_AGENT_PINNED), resting) &&
         implies(tessi_agent_has(agent, TESSI_SETTLING), has_goal) &&
         implies(tessi_agent_has(agent, TESS_AGENT_QUEUED), has_goal);
}

static bool values_are_in_range(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                const tessi_record_t *record) {
  return agent->state < TESS_AGENT_STATE_COUNT && agent->class_index < crowd->classes.count &&
         agent->team < TESSI_TEAMS && record->goal <= crowd->goals.table.count &&
         agent->speed <= TESS_MAX_SPEED && record->own_speed <= TESS_MAX_SPEED + 1 &&
         agent->last_move < TESS_MOVE_STATUS_COUNT &&
         record->last_search <= TESS_PATH_NO_CANDIDATE && agent->last_charge <= INT32_MAX &&
         agent->credit >= -(int32_t)agent->last_charge &&
         agent->credit <= TESS_MAX_SPEED * TESS_MAX_STEPS_PER_TICK;
}

static tess_status_t check_agent(const tess_crowd_t *crowd, tess_state_t *state,
                                 const tessi_agent_t *agent, const tessi_record_t *record) {
  const tessi_ids_t *ids = &crowd->world->ids;
  TESSI_EXPECT(state, !tessi_crowd_holds(crowd, agent->id), "an agent is listed twice");
  TESSI_EXPECT(state,
               tessi_ids_alive(ids, agent->id) &&
                   tessi_agent_has(agent, TESSI_OWNS_ID) == (tessi_id_place(ids, agent->id) == 0),
               "an agent's id is not alive, or not its own");
  TESSI_EXPECT(state, values_are_in_range(crowd, agent, record),
               "a value of an agent is out of range");
  TESSI_EXPECT(state, flags_fit_state(agent, record), "an agent's flags do not fit its state");
  TESSI_EXPECT(state,
               !record->goal || tessi_goal_of(crowd, agent)->class_index == agent->class_index,
               "an agent has the goal of another class");
  TESSI_EXPECT(state, is_inside(crowd, agent->tile) && is_inside(crowd, record->home),
               "an agent is outside the world");
  TESSI_EXPECT(state,
               agent->last_code >= TESSI_STAY ||
                   agent->last_code < tessi_nav_direction_count(tessi_nav_of(crowd, agent)),
               "an agent's last step is not one of its class");
  return TESS_OK;
}

static tess_status_t put_on_cells(tess_crowd_t *crowd, tess_state_t *state, tessi_agent_t *agent) {
  TESSI_EXPECT(state, tessi_cover_is_resident(crowd, agent, agent->tile),
               "an agent stands on no resident tile");
  agent->node = tessi_grid_node(&crowd->occupancy.grid, agent->tile);
  TESSI_EXPECT(state, !tessi_other_under(crowd, agent, agent->node), "two agents share a tile");
  tessi_occupancy_count_agent(crowd, agent, 1);
  TESSI_TELL_LAYERS(show, crowd, agent, crowd->world->shape.bounds);
  return TESS_OK;
}

static tess_status_t derive_agent(tess_crowd_t *crowd, tess_state_t *state, uint32_t row) {
  tessi_agent_t *agent = &crowd->agents.items[row];
  tessi_record_t *record = &crowd->records.items[row];
  if (!agent->id) {
    tessi_crowd_blank_row(crowd, row);
    return TESS_OK;
  }
  TESSI_TRY(check_agent(crowd, state, agent, record));
  tessi_agent_flag(crowd, agent, TESSI_WIDE, tessi_is_wide(tessi_nav_of(crowd, agent)));
  if (crowd->state->load.afresh) TESSI_TRY(tessi_crowd_set_aside_misfit(crowd, agent));
  tessi_map_put(&crowd->row_by_id, agent->id, row);
  crowd->by_state[agent->state]++;
  if (agent->team || crowd->changed_relations[0]) crowd->has_enemies = true;
  if (record->goal) tessi_goal_edit(crowd, record->goal)->users++;
  if (tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) tessi_agent_admit(crowd, agent);
  TESSI_FOR_LAYERS(layer) {
    const char *problem = layer->loaded_agent ? layer->loaded_agent(crowd, agent) : NULL;
    TESSI_EXPECT(state, !problem, problem);
  }
  return tessi_agent_is_placed(agent) ? put_on_cells(crowd, state, agent) : TESS_OK;
}

/* ---- Lists ---- */

static tess_status_t find_listed(tess_crowd_t *crowd, tess_state_t *state, uint32_t row,
                                 tessi_agent_t **agent) {
  TESSI_EXPECT(state, row < crowd->agents.count, "a list names no row");
  *agent = &crowd->agents.items[row];
  return TESS_OK;
}

static tess_status_t check_spare_rows(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_u32_vec_t *spare = &crowd->spare_rows;
  TESSI_EXPECT(state, spare->count == crowd->agents.count - crowd->row_by_id.count,
               "a spare row is not listed");
  tessi_agent_t *agent = NULL;
  for (uint32_t i = 0; i < spare->count; i++) {
    TESSI_TRY(find_listed(crowd, state, spare->items[i], &agent));
    TESSI_EXPECT(state, !agent->id && !agent->active_at, "a row is not spare");
    agent->active_at = 1; /* to find one that is listed twice */
  }
  for (uint32_t i = 0; i < spare->count; i++) crowd->agents.items[spare->items[i]].active_at = 0;
  return TESS_OK;
}

/* Tells each agent where it is listed. */
static tess_status_t derive_lists(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_agent_t *agent = NULL;
  for (uint32_t i = 0; i < crowd->active.count; i++) {
    TESSI_TRY(find_listed(crowd, state, crowd->active.items[i], &agent));
    if (crowd->state->load.afresh && !tessi_agent_is_placed(agent)) {
      crowd->active.items[i] = TESSI_ABSENT;
      continue;
    }
    TESSI_EXPECT(state, tessi_agent_is_placed(agent) && !agent->active_at,
                 "an active agent is not on the map, or is listed twice");
    agent->active_at = i + 1;
  }
  for (uint32_t id = 0; id < crowd->queue_count; id++) {
    const tessi_queue_t *queue = crowd->queues[id];
    for (uint32_t i = 0; i < queue->rows.count; i++) {
      TESSI_TRY(find_listed(crowd, state, queue->rows.items[i], &agent));
      TESSI_EXPECT(state, !tessi_queue_holds(queue, agent), "a queue lists a row twice");
      agent->queues |= queue->bit;
    }
  }
  return TESS_OK;
}

static tess_status_t check_events(const tess_crowd_t *crowd, tess_state_t *state) {
  for (uint32_t i = 0; i < crowd->events.count; i++) {
    const tess_agent_event_t *event = &crowd->events.items[i];
    TESSI_EXPECT(state,
                 event->kind <= TESS_EVENT_TARGET_LOST && event->move < TESS_MOVE_STATUS_COUNT &&
                     event->search <= TESS_PATH_NO_CANDIDATE,
                 "an event is of no known kind");
  }
  return TESS_OK;
}

tess_status_t tessi_crowd_derive(tess_crowd_t *crowd, tess_state_t *state) {
  if (crowd->state->load.afresh) TESSI_TRY(tessi_crowd_renumber_classes(crowd, state));
  TESSI_TRY(derive_goals(crowd, state));
  for (uint32_t row = 0; row < crowd->agents.count; row++)
    TESSI_TRY(derive_agent(crowd, state, row));
  for (uint32_t handle = 1; handle <= crowd->goals.table.count; handle++)
    tessi_goals_release(crowd, handle);
  TESSI_TRY(check_spare_rows(crowd, state));
  TESSI_TRY(derive_lists(crowd, state));
  TESSI_TRY(check_events(crowd, state));
  TESSI_TRY(tessi_crowd_fit_misfits(crowd, state));
  TESSI_FOR_LAYERS(layer) {
    const char *problem = layer->loaded ? layer->loaded(crowd) : NULL;
    TESSI_EXPECT(state, !problem, problem);
  }
  return TESS_OK;
}
