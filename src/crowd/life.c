#include "crowd/life.h"

#include "base/flow.h"

tess_agent_event_t *tessi_agent_raise(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                      tess_agent_event_kind_t kind) {
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  tess_agent_event_t *event = &crowd->events.items[crowd->events.count++];
  *event = (tess_agent_event_t){.agent = {agent->id},
                                .user = record->user,
                                .kind = kind,
                                .tile = agent->tile,
                                .move = record->last_move,
                                .search = record->last_search};
  return event;
}

void tessi_agent_set_resting(tess_crowd_t *crowd, tessi_agent_t *agent, bool resting) {
  const tess_box_t everywhere = crowd->world->shape.bounds;
  if (tessi_agent_has(agent, TESSI_RESTING)) tessi_board_count_home(crowd, agent, -1, everywhere);
  tessi_agent_clear(agent, TESSI_RESTING);
  tessi_route_clear(crowd, agent);
  if (!resting) return;
  agent->flags |= TESSI_RESTING;
  tessi_board_count_home(crowd, agent, 1, everywhere);
}

void tessi_agent_set_pinned(tess_crowd_t *crowd, tessi_agent_t *agent, bool pinned) {
  if (tessi_agent_has(agent, TESS_AGENT_PINNED) == pinned) return;
  agent->flags ^= TESS_AGENT_PINNED;
  if (!tessi_crowd_collides(crowd)) return;
  tessi_board_count_pin(crowd, agent, pinned ? 1 : -1);
  crowd->pins_changed = true;
  if (!pinned) crowd->pins_lifted = true;
}

void tessi_agent_reset_retries(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  agent->blocked_ticks = 0;
  record->probe_at = 0;
  record->probes = 0;
  record->last_move = TESS_MOVE_OK;
}

/* ---- Requests ---- */

void tessi_agent_request(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED)) return;
  agent->flags |= TESS_AGENT_QUEUED;
  tessi_agent_touch(crowd, agent);
  tessi_goal_edit(crowd, tessi_record_of(crowd, agent)->goal)->queued++;
  crowd->queued++;
  crowd->stats.requests++;
  tessi_line_join(crowd, TESSI_LINE_SEARCH, agent);
}

void tessi_agent_withdraw(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESS_AGENT_QUEUED)) return;
  tessi_agent_clear(agent, TESS_AGENT_QUEUED | TESSI_LONG_SEARCH | TESSI_ROUND_PINS);
  tessi_goal_edit(crowd, tessi_record_of(crowd, agent)->goal)->queued--;
  crowd->queued--;
  if (crowd->long_search.holder == tessi_row_of(crowd, agent) + 1)
    crowd->long_search = (tessi_long_search_t){0};
}

void tessi_agent_lose_route(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_route_clear(crowd, agent);
  if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return;
  tessi_record_of(crowd, agent)->last_search = TESS_PATH_NOT_COMPUTED;
  tessi_agent_set_state(crowd, agent, TESS_AGENT_PLANNING);
  tessi_agent_request(crowd, agent);
}

/* ---- Goals ---- */

/* Outstanding goals are linked by age, so that the oldest is known without a scan. */
static void link_by_age(tess_crowd_t *crowd, uint32_t older, uint32_t newer) {
  *(older ? &crowd->records.items[older - 1].newer : &crowd->oldest) = newer;
  *(newer ? &crowd->records.items[newer - 1].older : &crowd->newest) = older;
  if (older) tessi_touch(&crowd->row_stamps.items[older - 1]);
  if (newer) tessi_touch(&crowd->row_stamps.items[newer - 1]);
}

void tessi_agent_admit(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tessi_flow_admit(&crowd->flow, 1);
  if (!TESSI_DIAGNOSTICS) return;
  const uint32_t self = tessi_row_of(crowd, agent) + 1;
  tessi_record_of(crowd, agent)->ordered_at = crowd->ticks;
  link_by_age(crowd, crowd->newest, self);
  link_by_age(crowd, self, 0);
}

static void discharge(tess_crowd_t *crowd, tessi_agent_t *agent, uint64_t *outcome) {
  if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return;
  tessi_agent_withdraw(crowd, agent);
  tessi_agent_clear(agent, TESS_AGENT_HAS_GOAL | TESSI_EXACT | TESSI_FRUSTRATED);
  tessi_flow_end(&crowd->flow, outcome, 1);
  tessi_end_standstill(crowd);
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  if (TESSI_DIAGNOSTICS) link_by_age(crowd, record->older, record->newer);
}

void tessi_agent_begin_goal(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t goal,
                            uint32_t order_flags) {
  /* One that was resting starts with the lowest priority, even if it has a step to finish. */
  if (agent->place && tessi_agent_has(agent, TESSI_RESTING)) {
    const int32_t credit = agent->credit;
    tessi_walkers_leave(crowd, agent);
    tessi_walkers_join(crowd, agent);
    agent->credit = credit;
  }
  discharge(crowd, agent, &crowd->flow.superseded);
  tessi_agent_set_pinned(crowd, agent, false);
  tessi_agent_set_resting(crowd, agent, false);
  tessi_agent_reset_retries(crowd, agent);

  tessi_record_t *record = tessi_record_of(crowd, agent);
  tessi_goals_release(crowd, record->goal);
  record->goal = goal;
  record->setbacks = 0;
  tessi_agent_clear(agent, TESS_AGENT_NEARBY);
  agent->flags |= TESS_AGENT_HAS_GOAL | (order_flags & TESS_ORDER_EXACT ? TESSI_EXACT : 0);
  tessi_agent_admit(crowd, agent);
  tessi_end_standstill(crowd);
  tessi_agent_lose_route(crowd, agent);
}

static void end_goal(tess_crowd_t *crowd, tessi_agent_t *agent, tess_agent_state_t state,
                     uint64_t *outcome) {
  discharge(crowd, agent, outcome);
  tessi_agent_set_state(crowd, agent, state);
  tessi_agent_set_resting(crowd, agent, true);
  tessi_agent_reset_retries(crowd, agent);
  agent->strain = 0;
}

void tessi_agent_cancel(tess_crowd_t *crowd, tessi_agent_t *agent) {
  /* Others may have been planning to gather beside it. */
  if (tessi_agent_has(agent, TESS_AGENT_PINNED)) crowd->pins_changed = true;
  tessi_agent_clear(agent, TESS_AGENT_NEARBY);
  end_goal(crowd, agent, TESS_AGENT_IDLE, &crowd->flow.cancelled);
}

void tessi_agent_arrive(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const bool nearby = !tessi_agent_meets_goal(crowd, agent, agent->tile);
  if (nearby) agent->flags |= TESS_AGENT_NEARBY;
  end_goal(crowd, agent, TESS_AGENT_ARRIVED, &crowd->flow.completed);
  tessi_agent_raise(crowd, agent, nearby ? TESS_EVENT_ARRIVED_NEARBY : TESS_EVENT_ARRIVED);
  tessi_agent_set_pinned(crowd, agent, tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL));
  crowd->stats.arrivals++;
}

void tessi_agent_give_up(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_raise(crowd, agent, TESS_EVENT_UNREACHABLE);
  tessi_record_of(crowd, agent)->last_search = TESS_PATH_NOT_COMPUTED;
  end_goal(crowd, agent, TESS_AGENT_UNREACHABLE, &crowd->flow.failed);
  tessi_agent_set_pinned(crowd, agent, tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL));
}

/* It stays among the walkers for as long as it has retries or probes to come. */
static void fall_asleep(tess_crowd_t *crowd, tessi_agent_t *agent, tess_agent_state_t state,
                        tess_agent_event_kind_t kind) {
  if (agent->state != state) tessi_agent_raise(crowd, agent, kind);
  tessi_agent_withdraw(crowd, agent);
  tessi_route_clear(crowd, agent);
  tessi_agent_set_state(crowd, agent, state);
  tessi_line_join(crowd, TESSI_LINE_SLEEPERS, agent);
  tessi_walkers_join(crowd, agent);
}

void tessi_agent_strand(tess_crowd_t *crowd, tessi_agent_t *agent) {
  fall_asleep(crowd, agent, TESS_AGENT_STRANDED, TESS_EVENT_STRANDED);
}

void tessi_agent_block_by_crowd(tess_crowd_t *crowd, tessi_agent_t *agent) {
  fall_asleep(crowd, agent, TESS_AGENT_CROWD_BLOCKED, TESS_EVENT_CROWD_BLOCKED);
  if (tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL))
    end_goal(crowd, agent, TESS_AGENT_CROWD_BLOCKED, &crowd->flow.cancelled);
}
