#include "crowd/core/life.h"

#include "base/flow.h"
#include "crowd/core/layer.h"

tess_agent_event_t *tessi_agent_raise(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                      tess_agent_event_kind_t kind) {
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  TESSI_ASSERT(crowd->events.count < crowd->events.capacity);
  tess_agent_event_t *event = &crowd->events.items[crowd->events.count++];
  *event = (tess_agent_event_t){.agent = {agent->id},
                                .user = record->user,
                                .kind = kind,
                                .tile = agent->tile,
                                .move = agent->last_move,
                                .search = record->last_search};
  return event;
}

void tessi_agent_leave_home(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESSI_HAS_HOME)) return;
  tessi_occupancy_count_home(crowd, agent, -1, crowd->world->shape.bounds);
  tessi_agent_clear(crowd, agent, TESSI_HAS_HOME);
}

void tessi_agent_set_home(tess_crowd_t *crowd, tessi_agent_t *agent, tess_coord_t home) {
  tessi_agent_leave_home(crowd, agent);
  tessi_record_of(crowd, agent)->home = home;
  tessi_agent_set(crowd, agent,
                  tessi_agent_has(agent, TESS_AGENT_HAS_GOAL) ? TESSI_SETTLING : TESSI_RESTING);
  tessi_occupancy_count_home(crowd, agent, 1, crowd->world->shape.bounds);
}

void tessi_agent_rest(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_leave_home(crowd, agent);
  TESSI_TELL_LAYERS(notice, crowd, agent, TESSI_CAME_TO_REST);
  tessi_agent_set_home(crowd, agent, agent->tile);
}

void tessi_agent_set_pinned(tess_crowd_t *crowd, tessi_agent_t *agent, bool pinned) {
  if (tessi_agent_has(agent, TESS_AGENT_PINNED) == pinned) return;
  tessi_agent_flag(crowd, agent, TESS_AGENT_PINNED, pinned);
  tessi_occupancy_count_pin(crowd, agent, pinned ? 1 : -1);
  TESSI_TELL_LAYERS(notice, crowd, agent, TESSI_PIN_CHANGED);
}

static bool stands_firm(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  return record->is_still || (record->holds && agent->state != TESS_AGENT_WAITING);
}

void tessi_agent_follow_firmness(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESSI_RESTING)) return;
  if (stands_firm(crowd, agent)) tessi_agent_rest(crowd, agent);
  tessi_agent_set_pinned(crowd, agent, stands_firm(crowd, agent));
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
  crowd->outstanding++;
  tessi_flow_admit(&crowd->flow, 1);
  if (!TESSI_DIAGNOSTICS) return;
  const uint32_t self = tessi_row_of(crowd, agent) + 1;
  tessi_record_of(crowd, agent)->ordered_at = crowd->ticks;
  link_by_age(crowd, crowd->newest, self);
  link_by_age(crowd, self, 0);
}

static void discharge(tess_crowd_t *crowd, tessi_agent_t *agent, uint64_t *outcome) {
  if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return;
  TESSI_TELL_LAYERS(notice, crowd, agent, TESSI_GOAL_ENDING);
  tessi_agent_clear(crowd, agent, TESS_AGENT_HAS_GOAL | TESSI_EXACT | TESSI_NEAR);
  crowd->outstanding--;
  tessi_flow_end(&crowd->flow, outcome, 1);
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  if (TESSI_DIAGNOSTICS) link_by_age(crowd, record->older, record->newer);
}

uint32_t tessi_goal_flags(const tessi_agent_t *agent, const tessi_record_t *record) {
  return (tessi_agent_has(agent, TESSI_EXACT) ? TESS_ORDER_EXACT : 0U) |
         (tessi_agent_has(agent, TESSI_NEAR) ? TESS_ORDER_NEAR : 0U) |
         (record->is_stopover ? TESSI_ORDER_STOPOVER : 0U);
}

void tessi_agent_begin_goal(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t goal,
                            uint32_t order_flags) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  record->is_stopover = (order_flags & TESSI_ORDER_STOPOVER) != 0;
  tessi_agent_touch(crowd, agent);
  if (tessi_agent_has(agent, TESS_AGENT_HAS_GOAL) && record->goal == goal &&
      tessi_goal_flags(agent, record) == order_flags) {
    tessi_goals_release(crowd, goal);
    return;
  }

  /* One that was resting starts with the lowest priority, even if it has a step to finish. */
  if (agent->active_at && tessi_agent_has(agent, TESSI_RESTING)) {
    const int32_t credit = agent->credit;
    tessi_agent_deactivate(crowd, agent);
    tessi_agent_activate(crowd, agent);
    agent->credit = credit;
  }
  discharge(crowd, agent, &crowd->flow.superseded);
  tessi_agent_set_pinned(crowd, agent, false);
  tessi_agent_leave_home(crowd, agent);

  tessi_goals_release(crowd, record->goal);
  record->goal = goal;
  tessi_agent_clear(crowd, agent, TESS_AGENT_NEARBY);
  tessi_agent_set(crowd, agent,
                  TESS_AGENT_HAS_GOAL | (order_flags & TESS_ORDER_EXACT ? TESSI_EXACT : 0));
  tessi_agent_flag(crowd, agent, TESSI_NEAR, order_flags & TESS_ORDER_NEAR);
  tessi_agent_admit(crowd, agent);
  TESSI_TELL_LAYERS(notice, crowd, agent, TESSI_GOAL_BEGUN);
}

static void end_goal(tess_crowd_t *crowd, tessi_agent_t *agent, tess_agent_state_t state,
                     uint64_t *outcome) {
  discharge(crowd, agent, outcome);
  tessi_agent_set_state(crowd, agent, state);
  tessi_agent_rest(crowd, agent);
  if (stands_firm(crowd, agent)) tessi_agent_set_pinned(crowd, agent, true);
}

/* For the events that end an order. */
static tess_agent_event_t *raise_outcome(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                         tess_agent_event_kind_t kind) {
  tess_agent_event_t *event = tessi_agent_raise(crowd, agent, kind);
  event->other.id = tessi_record_of(crowd, agent)->target;
  return event;
}

static void pin_on_arrival(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL)) tessi_agent_set_pinned(crowd, agent, true);
}

void tessi_agent_wait(tess_crowd_t *crowd, tessi_agent_t *agent) {
  end_goal(crowd, agent, TESS_AGENT_WAITING, &crowd->flow.cancelled);
}

void tessi_agent_cancel(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_clear(crowd, agent, TESS_AGENT_NEARBY);
  end_goal(crowd, agent, TESS_AGENT_IDLE, &crowd->flow.cancelled);
}

void tessi_agent_report_arrival(tess_crowd_t *crowd, tessi_agent_t *agent, bool nearby) {
  tessi_agent_flag(crowd, agent, TESS_AGENT_NEARBY, nearby);
  end_goal(crowd, agent, TESS_AGENT_ARRIVED, &crowd->flow.completed);
  tess_agent_event_t *event =
      raise_outcome(crowd, agent, nearby ? TESS_EVENT_ARRIVED_NEARBY : TESS_EVENT_ARRIVED);
  if (tessi_record_of(crowd, agent)->tells_choice)
    event->tile = tessi_agent_choice(crowd, agent, agent->tile);
  pin_on_arrival(crowd, agent);
  crowd->stats.arrivals++;
}

void tessi_agent_arrive(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const bool nearby = !tessi_agent_meets_goal(crowd, agent, agent->tile);
  if (!tessi_record_of(crowd, agent)->is_stopover) {
    tessi_agent_report_arrival(crowd, agent, nearby);
    return;
  }
  tessi_agent_flag(crowd, agent, TESS_AGENT_NEARBY, nearby);
  end_goal(crowd, agent, TESS_AGENT_WAITING, &crowd->flow.completed);
}

void tessi_agent_give_up(tess_crowd_t *crowd, tessi_agent_t *agent) {
  raise_outcome(crowd, agent, TESS_EVENT_UNREACHABLE);
  tessi_record_of(crowd, agent)->last_search = TESS_PATH_NOT_COMPUTED;
  end_goal(crowd, agent, TESS_AGENT_UNREACHABLE, &crowd->flow.failed);
  pin_on_arrival(crowd, agent);
}

void tessi_agent_drop_blocked_goal(tess_crowd_t *crowd, tessi_agent_t *agent) {
  end_goal(crowd, agent, TESS_AGENT_CROWD_BLOCKED, &crowd->flow.cancelled);
}
