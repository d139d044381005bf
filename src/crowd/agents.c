/* Agents coming, going, and being changed by the host. */
#include "crowd/life.h"
#include "crowd/survey.h"

tess_status_t tessi_crowd_find(tessi_call_t call, const tess_crowd_t *crowd, tess_agent_t id,
                               const tessi_agent_t **agent) {
  TESSI_REQUIRE(call, id.id != 0, "the agent is none");
  const uint32_t row = tessi_map_get(&crowd->row_by_id, id.id);
  if (row == TESSI_ABSENT)
    return TESSI_FAIL(call, TESS_ERROR_STALE, "agent %#llx is gone, or is not in this crowd",
                      (unsigned long long)id.id);
  *agent = &crowd->agents.items[row];
  return TESS_OK;
}

tess_status_t tessi_crowd_edit(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t id,
                               tessi_agent_t **agent) {
  const tessi_agent_t *found;
  TESSI_TRY(tessi_crowd_find(call, crowd, id, &found));
  tessi_agent_touch(crowd, found);
  *agent = &crowd->agents.items[tessi_row_of(crowd, found)];
  return TESS_OK;
}

tess_status_t tessi_crowd_edit_placed(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t id,
                                      tessi_agent_t **agent) {
  TESSI_TRY(tessi_crowd_edit(call, crowd, id, agent));
  if ((*agent)->state != TESS_AGENT_PARKED) return TESS_OK;
  return TESSI_FAIL(call, TESS_ERROR_STATE, "agent %#llx is parked", (unsigned long long)id.id);
}

static void tell(tess_crowd_t *crowd, uint64_t id, tess_motion_kind_t kind, tess_coord_t from,
                 tess_coord_t to) {
  tessi_crowd_tell(crowd, &(tess_motion_t){{id}, from, to, kind, 0}, 1);
}

/* ---- Entering and leaving the map ---- */

/* Why an agent cannot stand on a node, or NULL if it can. */
static const char *objection(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             tessi_node_t node) {
  if (!tessi_nav_is_open(tessi_nav_of(crowd, agent), node)) return "blocked for the agent's class";
  if (tessi_other_under(crowd, agent, node)) return "occupied";
  return tessi_signs_check(crowd, agent, node, NULL) == TESS_MOVE_RESERVED ? "reserved" : NULL;
}

static tess_status_t check_room(tessi_call_t call, const tess_crowd_t *crowd,
                                const tessi_agent_t *agent, tess_coord_t tile) {
  tessi_slot_t slot;
  TESSI_TRY(tessi_world_locate(call, crowd->world, tile, &slot));
  tess_nav_t *nav = tessi_nav_of(crowd, agent);
  TESSI_TRY(tessi_nav_refresh(nav, 0));
  const char *problem = objection(crowd, agent, tessi_grid_node(&nav->grid, tile));
  if (!problem) return TESS_OK;
  return TESSI_FAIL(call, TESS_ERROR_STATE, "tile " TESSI_XYZ_FORMAT " is %s", TESSI_XYZ(tile),
                    problem);
}

/* It may get out of a blocked place in any direction, but then keeps to legal steps. */
static void survey_around(const tess_nav_t *nav, tessi_node_t node, tessi_survey_t *survey) {
  if (tessi_nav_is_open(nav, node)) {
    tessi_steps_t steps = tessi_steps(nav, node, TESSI_FORWARD);
    for (tessi_step_t step; tessi_steps_next(&steps, &step);)
      tessi_survey_add(survey, (tessi_place_t){.node = step.node});
    return;
  }
  const tess_coord_t tile = tessi_grid_tile(&nav->grid, node);
  for (uint32_t side = 0; side < nav->moves.side_count; side++) {
    const tessi_node_t next =
        tessi_grid_node(&nav->grid, tessi_coord_add(tile, nav->moves.vector[side]));
    if (next != TESSI_NO_NODE) tessi_survey_add(survey, (tessi_place_t){.node = next});
  }
}

/* Moves `*tile` to the nearest that has room, by steps. Having none is not worth a message. */
static tess_status_t find_room(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                               tess_coord_t *tile) {
  tess_nav_t *nav = tessi_nav_of(crowd, agent);
  if (!tessi_box_contains(crowd->world->shape.bounds, *tile)) return TESS_ERROR_STATE;
  TESSI_TRY(tessi_nav_refresh(nav, 0));
  const tessi_node_t start = tessi_grid_node(&nav->grid, *tile);
  if (start == TESSI_NO_NODE) return TESS_ERROR_STATE;
  tessi_survey_t survey = {.count = 0};
  tessi_survey_add(&survey, (tessi_place_t){.node = start});
  for (uint32_t at = 0; at < survey.count; at++) {
    const tessi_node_t node = survey.places[at].node;
    if (!objection(crowd, agent, node)) {
      *tile = tessi_grid_tile(&nav->grid, node);
      return TESS_OK;
    }
    survey_around(nav, node, &survey);
  }
  return TESS_ERROR_STATE;
}

static void enter_map(tess_crowd_t *crowd, tessi_agent_t *agent, tess_coord_t tile) {
  agent->tile = tile;
  agent->node = tessi_grid_node(&crowd->board.grid, tile);
  agent->last_code = TESSI_STAY;
  tessi_agent_clear(agent, TESS_AGENT_WALLED_IN);
  tessi_board_set_down(crowd, agent, false);
  tessi_signs_enter(crowd, agent);
}

static void leave_map(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (agent->state == TESS_AGENT_PARKED) return;
  tessi_agent_cancel(crowd, agent);
  tessi_agent_set_pinned(crowd, agent, false);
  tessi_agent_set_resting(crowd, agent, false);
  tessi_walkers_leave(crowd, agent);
  tessi_board_lift(crowd, agent, false);
  tessi_agent_clear(agent, TESS_AGENT_WALLED_IN);
  tessi_agent_set_state(crowd, agent, TESS_AGENT_PARKED);
}

static tess_status_t prepare_spawn(tessi_call_t call, tess_crowd_t *crowd,
                                   const tessi_agent_t *blank, tess_coord_t *tile) {
  if (crowd->row_by_id.count == TESS_MAX_AGENTS)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a crowd holds at most %d agents", TESS_MAX_AGENTS);
  TESSI_TRY(blank->id ? find_room(crowd, blank, tile) : check_room(call, crowd, blank, *tile));
  if (crowd->spare_rows.count == 0)
    TESSI_TRY(tessi_crowd_reserve_rows(crowd, crowd->agents.count + 1));
  return blank->id ? TESS_OK : tessi_ids_reserve(tessi_crowd_env(crowd), &crowd->world->ids, 1);
}

tess_status_t tessi_agent_spawn(tessi_call_t call, tess_crowd_t *crowd, tess_nav_t *nav,
                                tess_coord_t tile, tess_agent_t *agent) {
  TESSI_REQUIRE_GIVEN(call, nav);
  TESSI_REQUIRE(call, nav->world == crowd->world, "nav belongs to another world");
  TESSI_REQUIRE(call, !agent->id || tessi_map_get(&crowd->row_by_id, agent->id) == TESSI_ABSENT,
                "that id has an agent already");
  TESSI_TRY(tessi_crowd_begin_change(crowd));
  const uint32_t class_count = crowd->classes.count;
  uint32_t class_index;
  TESSI_TRY(tessi_crowd_know_class(call, crowd, nav, &class_index));
  if (class_index >= class_count) {
    if (class_count == TESS_MAX_CROWD_CLASSES)
      return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a crowd has at most %d movement classes",
                        TESS_MAX_CROWD_CLASSES);
    tessi_cursor_skip(crowd->classes.items[class_index].changes);
    class_index = tessi_crowd_use_class(crowd, class_index);
  }
  tessi_agent_t blank = {
      .id = agent->id, .state = TESS_AGENT_PARKED, .class_index = (uint8_t)class_index};
  if (tessi_is_wide(nav)) blank.flags |= TESSI_WIDE;
  const tess_status_t status = prepare_spawn(call, crowd, &blank, &tile);
  if (status != TESS_OK) {
    crowd->classes.count = class_count;
    return status;
  }

  if (!blank.id) blank.flags |= TESSI_OWNS_ID;
  if (!blank.id) blank.id = agent->id = tessi_ids_issue(&crowd->world->ids);
  const bool reused = crowd->spare_rows.count > 0;
  const uint32_t row =
      reused ? crowd->spare_rows.items[--crowd->spare_rows.count] : crowd->agents.count++;
  tessi_agent_t *made = &crowd->agents.items[row];
  if (reused) blank.flags |= made->flags; /* the row may still stand in lines */
  *made = blank;
  tessi_agent_touch(crowd, made);
  crowd->records.items[row] = (tessi_record_t){0};
  crowd->by_state[TESS_AGENT_PARKED]++;
  tessi_map_put(&crowd->row_by_id, made->id, row);
  enter_map(crowd, made, tile);
  tessi_agent_cancel(crowd, made);
  tell(crowd, made->id, TESS_MOTION_SPAWNED, tile, tile);
  return TESS_OK;
}

tess_status_t tess_agent_spawn(tess_crowd_t *crowd, tess_nav_t *nav, tess_coord_t tile,
                               tess_agent_t *agent) {
  TESSI_ENTER_CROWD(crowd);
  TESSI_REQUIRE_GIVEN(call, agent);
  tess_agent_t made = {0};
  TESSI_TRY(tessi_agent_spawn(call, crowd, nav, tile, &made));
  *agent = made;
  return TESS_OK;
}

tess_status_t tess_agent_place(tess_crowd_t *crowd, tess_agent_t agent, tess_coord_t tile) {
  TESSI_ENTER_CROWD(crowd);
  tessi_agent_t *placed;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &placed));
  TESSI_TRY(check_room(call, crowd, placed, tile));
  if (placed->state == TESS_AGENT_PARKED) {
    enter_map(crowd, placed, tile);
    tessi_agent_cancel(crowd, placed);
    tell(crowd, agent.id, TESS_MOTION_PLACED, tile, tile);
    return TESS_OK;
  }
  const tess_coord_t from = placed->tile;
  const bool pinned = tessi_agent_has(placed, TESS_AGENT_PINNED);
  tessi_agent_set_pinned(crowd, placed, false);
  tessi_route_lay(crowd, placed, 0);
  tessi_board_lift(crowd, placed, false);
  enter_map(crowd, placed, tile);
  tessi_agent_lose_route(crowd, placed);
  tessi_agent_reset_retries(crowd, placed);
  tessi_agent_set_pinned(crowd, placed, pinned);
  placed->credit = 0;
  tell(crowd, agent.id, TESS_MOTION_TELEPORTED, from, tile);
  return TESS_OK;
}

tess_status_t tess_agent_park(tess_crowd_t *crowd, tess_agent_t agent) {
  TESSI_ENTER_CROWD(crowd);
  tessi_agent_t *parked;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &parked));
  if (parked->state == TESS_AGENT_PARKED) return TESS_OK;
  leave_map(crowd, parked);
  tell(crowd, agent.id, TESS_MOTION_PARKED, parked->tile, parked->tile);
  return TESS_OK;
}

tess_status_t tessi_agent_despawn(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t agent) {
  TESSI_TRY(tessi_crowd_begin_change(crowd));
  tessi_agent_t *gone;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &gone));
  const tess_coord_t tile = gone->tile;
  leave_map(crowd, gone);
  tessi_signs_forget(crowd, gone);
  tessi_goals_release(crowd, tessi_record_of(crowd, gone)->goal);
  if (tessi_agent_has(gone, TESSI_OWNS_ID)) tessi_ids_retire(&crowd->world->ids, agent.id);
  tessi_map_remove(&crowd->row_by_id, agent.id);
  crowd->by_state[TESS_AGENT_PARKED]--;
  *gone = (tessi_agent_t){.flags = gone->flags & TESSI_IN_ANY_LINE};
  *tessi_record_of(crowd, gone) = (tessi_record_t){0};
  TESSI_APPEND(&crowd->spare_rows, tessi_row_of(crowd, gone));
  tell(crowd, agent.id, TESS_MOTION_DESPAWNED, tile, tile);
  return TESS_OK;
}

tess_status_t tess_agent_despawn(tess_crowd_t *crowd, tess_agent_t agent) {
  TESSI_ENTER_CROWD(crowd);
  tessi_agent_t *gone;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &gone));
  if (!tessi_agent_has(gone, TESSI_OWNS_ID))
    return TESSI_FAIL(call, TESS_ERROR_STATE, "agent %#llx is a pawn; destroy its entity instead",
                      (unsigned long long)agent.id);
  return tessi_agent_despawn(call, crowd, agent);
}

/* ---- Properties ---- */

tess_status_t tess_agent_pin(tess_crowd_t *crowd, tess_agent_t agent, uint32_t pinned) {
  TESSI_ENTER_CROWD(crowd);
  TESSI_REQUIRE(call, pinned <= 1, "pinned is neither 0 nor 1");
  tessi_agent_t *changed;
  TESSI_TRY(tessi_crowd_edit_placed(call, crowd, agent, &changed));
  if (pinned && tessi_agent_has(changed, TESS_AGENT_HAS_GOAL)) tessi_agent_cancel(crowd, changed);
  if (pinned) tessi_route_clear(crowd, changed);
  tessi_agent_set_pinned(crowd, changed, pinned);
  return TESS_OK;
}

tess_status_t tess_agent_set_speed(tess_crowd_t *crowd, tess_agent_t agent, uint32_t speed) {
  TESSI_ENTER_CROWD(crowd);
  TESSI_REQUIRE(call, speed <= TESS_MAX_SPEED, "speed is more than %d", TESS_MAX_SPEED);
  tessi_agent_t *changed;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &changed));
  tessi_record_of(crowd, changed)->speed = speed;
  tessi_agent_clear(changed, TESSI_PACED);
  if (speed) changed->flags |= TESSI_PACED;
  changed->credit = speed ? TESSI_MIN(changed->credit, 0) : 0;
  return TESS_OK;
}

tess_status_t tess_agent_set_user(tess_crowd_t *crowd, tess_agent_t agent, uint64_t user) {
  TESSI_ENTER_CROWD(crowd);
  tessi_agent_t *changed;
  TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &changed));
  tessi_record_of(crowd, changed)->user = user;
  return TESS_OK;
}
