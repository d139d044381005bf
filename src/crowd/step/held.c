/* Agents that get nowhere: why, for how long, and when they search again or give up. */
#include "crowd/step/round.h"

#include "base/hash.h"
#include "crowd/step/doors.h"

void tessi_agent_reset_retries(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  agent->blocked_ticks = 0;
  record->step.probe_at = 0;
  record->step.probes = 0;
  record->step.enemy = 0;
  tessi_agent_clear(crowd, agent, TESS_AGENT_DEADLOCKED);
  agent->last_move = TESS_MOVE_OK;
}

/* The delay doubles with each probe, and its second half is left to chance, so that agents who
 * got stuck together do not search together. */
static uint64_t probe_delay(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const uint32_t probes = tessi_record_of(crowd, agent)->step.probes;
  const uint64_t doubled = (uint64_t)crowd->options.recovery_delay << TESSI_MIN(probes, 32);
  const uint64_t delay = TESSI_MIN(doubled, crowd->options.recovery_max_delay);
  const uint64_t chance = tessi_hash_word(tessi_hash_word(crowd->options.seed, agent->id), probes);
  return delay - chance % (delay / 2 + 1);
}

static void recover(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  crowd->stats.stuck++;
  if (record->step.probe_at == 0) record->step.probe_at = crowd->ticks + probe_delay(crowd, agent);
  if (record->step.probe_at > crowd->ticks) return;
  crowd->stats.probes_due++;
  if (crowd->step.probes_left == 0) {
    crowd->stats.probes_deferred++;
    return;
  }
  crowd->step.probes_left--;
  crowd->stats.probes++;
  if (record->step.probes < UINT8_MAX) record->step.probes++;
  record->step.probe_at = crowd->ticks + probe_delay(crowd, agent);
  tessi_agent_request(crowd, agent);
}

/* ---- Patience ---- */

void tessi_add_stall(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (agent->step.stall < UINT8_MAX) agent->step.stall++;
  if (agent->step.stall >= TESSI_STALL_STUCK && tessi_crowd_collides(crowd))
    tessi_queue_push(crowd, &crowd->step.stuck, agent);
}

/* What keeps an agent from its next step. */
typedef struct {
  tess_move_status_t status;
  tessi_agent_t *holder; /* on that tile, if anyone */
  uint64_t other;
} cause_t;

/* One that waits behind another is only as stuck as that one, and so on to the head of the queue.
 * A wait that only the host or an enemy can end is no failure. */
static void count_beat(tess_crowd_t *crowd, tessi_agent_t *agent, const cause_t *cause) {
  const tessi_agent_t *other = cause->holder;
  agent->step.precedence = (uint8_t)(agent->step.precedence - (agent->step.precedence > 0));
  if (tessi_agent_has(agent, TESSI_SCRIPTED)) {
    other = NULL;
  } else if (cause->status == TESS_MOVE_RESERVED || cause->status == TESS_MOVE_GATE_CLOSED ||
             (other && tessi_are_enemies(crowd, agent, other) && tessi_agent_is_routed(agent))) {
    agent->step.stall = TESSI_MIN(agent->step.stall, 1);
    if (agent->step.stall > 0) return;
  } else if (other && !tessi_agent_is_routed(other) && tessi_steps_until_free(agent, other) > 0) {
    return;
  }
  if (other && (tessi_agent_is_routed(other) || tessi_agent_has(other, TESSI_SCRIPTED))) {
    agent->step.stall = TESSI_MIN(agent->step.stall, other->step.stall);
  }
  tessi_add_stall(crowd, agent);
}

static void count_wait(tess_crowd_t *crowd, tessi_agent_t *agent, const cause_t *cause) {
  if (tessi_is_on_beat(agent)) count_beat(crowd, agent, cause);
  const uint32_t waited = agent->step.clock + tessi_pace_of(agent) * crowd->options.steps_per_tick;
  agent->step.clock = (uint8_t)(waited < TESS_SPEED_ONE ? waited : 0);
}

/* ---- Being blocked ---- */

static cause_t find_cause(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const uint32_t code = tessi_route_peek(crowd, agent, 0);
  cause_t cause = {.status = TESS_MOVE_OCCUPIED};
  const tessi_node_t next = tessi_route_next(crowd, agent);
  if (next == TESSI_NO_NODE) {
    tessi_step_t step;
    cause.status = tessi_check_move(crowd, agent, tessi_nav_follow(nav, agent->tile, code), true,
                                    &step, &cause.other);
    /* A link may stand in for a step that is no longer legal. */
    if (cause.status == TESS_MOVE_OK || cause.status >= TESS_MOVE_OCCUPIED)
      cause.status = cause.status == TESS_MOVE_STALE_TOPOLOGY ? cause.status : TESS_MOVE_BLOCKED;
    if (!tess_move_is_transient(cause.status)) cause.status = TESS_MOVE_STALE_TOPOLOGY;
    return cause;
  }
  cause.holder =
      tessi_other_under(crowd, agent,
                        agent->step.planned == TESSI_SQUEEZE && agent->step.wanted != TESSI_NO_NODE
                            ? agent->step.wanted
                            : next);
  const tess_move_status_t by_reservations =
      tessi_check_entry(crowd, agent, agent->node, next, &cause.other);
  if (by_reservations != TESS_MOVE_OK &&
      (!cause.holder || crowd->options.resolver != TESS_RESOLVER_ONE_BY_ONE)) {
    cause.status = by_reservations;
    return cause;
  }
  tessi_route_step_t door;
  if (cause.holder && tessi_find_awaited_door(crowd, agent, &door))
    return (cause_t){.status = TESS_MOVE_GATE_CLOSED};
  if (!cause.holder && tessi_corner_is_barred(crowd, agent, agent->node, code)) {
    tessi_node_t corners[2];
    tessi_corners_of(nav, agent->node, code, corners);
    for (uint32_t i = 0; i < 2 && !cause.holder; i++)
      if (corners[i] != TESSI_NO_NODE) cause.holder = tessi_barrer_under(crowd, agent, corners[i]);
    if (!cause.holder) cause.status = TESS_MOVE_GATE_CLOSED;
  }
  cause.other = cause.holder ? cause.holder->id : 0;
  return cause;
}

/* It raises an event when it stops, when the cause changes, and for each enemy that it meets. */
static void note_blocked(tess_crowd_t *crowd, tessi_agent_t *agent, const cause_t *cause) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  const bool new_enemy = cause->holder && tessi_are_enemies(crowd, agent, cause->holder) &&
                         record->step.enemy != cause->holder->id;
  crowd->stats.waits++;
  crowd->stats.refused[cause->status]++;
  if (cause->status != agent->last_move || new_enemy) {
    agent->last_move = (uint8_t)cause->status;
    if (new_enemy) record->step.enemy = cause->holder->id;
    tess_agent_event_t *event = tessi_agent_raise(
        crowd, agent,
        cause->status == TESS_MOVE_GATE_CLOSED ? TESS_EVENT_AT_GATE : TESS_EVENT_BLOCKED);
    event->tile = tessi_nav_follow(tessi_nav_of(crowd, agent), agent->tile,
                                   tessi_route_peek(crowd, agent, 0));
    tessi_route_step_t door;
    if (cause->status == TESS_MOVE_GATE_CLOSED && tessi_find_awaited_door(crowd, agent, &door))
      event->tile = tessi_nav_tile(tessi_nav_of(crowd, agent), door.to);
    event->other.id = cause->other;
  }
  if (agent->state != TESS_AGENT_BLOCKED) tessi_agent_set_state(crowd, agent, TESS_AGENT_BLOCKED);
}

static bool queues_for_gate(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  enum { GATE_SIGHT = 32 };
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  if (crowd->reservations.gates == 0 && !tessi_nav_has_doors(nav)) return false;
  tessi_node_t node = agent->node, from = node;
  for (uint32_t i = 0; i < GATE_SIGHT && tessi_route_take(crowd, agent, i, &node); i++, from = node)
    if (tessi_marks_under(crowd, agent, node) & TESSI_MARK_GATE ||
        tessi_nav_meets_shut_door(nav, from, node))
      return true;
  return false;
}

static void count_retry(tess_crowd_t *crowd, tessi_agent_t *agent, bool broken) {
  if (agent->blocked_ticks < UINT16_MAX) agent->blocked_ticks++;
  if (broken) tessi_agent_lose_route(crowd, agent);

  /* Waiting for a gate to open, or for others to pass, is no failure. */
  if (agent->state == TESS_AGENT_BLOCKED &&
      (tessi_agent_has(agent, TESSI_SCRIPTED) ||
       (tessi_agent_has(agent, TESSI_AWAITS_TURN) && agent->step.stall < TESSI_STALL_PUSHY) ||
       queues_for_gate(crowd, agent) || tessi_holds_back(crowd, agent))) {
    agent->blocked_ticks = 1;
    return;
  }
  const bool retries = agent->state != TESS_AGENT_CROWD_BLOCKED;
  if (retries && agent->blocked_ticks > crowd->options.max_retries) {
    const bool gives_up = tessi_crowd_has(crowd, TESS_CROWD_GIVE_UP);
    if (gives_up || agent->blocked_ticks == crowd->options.max_retries + 1)
      crowd->stats.exhausted++;
    if (gives_up) {
      tessi_agent_give_up(crowd, agent);
      return;
    }
    /* The library's own search would not give it a step that it cannot take. */
    if (broken && crowd->options.planner) tessi_agent_strand(crowd, agent);
  } else if (agent->state == TESS_AGENT_STRANDED) {
    tessi_agent_request(crowd, agent);
  }
  if (crowd->options.recovery_delay) recover(crowd, agent);
}

void tessi_note_held(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const bool walks = tessi_agent_walks(agent);
  cause_t cause = {.status = TESS_MOVE_OCCUPIED};
  if (walks) cause = find_cause(crowd, agent);
  if (walks || agent->step.wanted != TESSI_NO_NODE || tessi_agent_has(agent, TESSI_SCRIPTED))
    count_wait(crowd, agent, &cause);
  const bool broken = cause.status < TESS_MOVE_OCCUPIED || cause.status > TESS_MOVE_GATE_CLOSED;
  if (tessi_agent_has(agent, TESSI_RESTING)) {
    if (broken) tessi_route_clear(crowd, agent);
    return;
  }
  if (walks && agent->blocked_ticks == 0 && crowd->options.resolver == TESS_RESOLVER_PIBT)
    tessi_join_queue(crowd, agent);
  if (walks) note_blocked(crowd, agent, &cause);
  if (walks || tessi_agent_is_asleep(agent)) count_retry(crowd, agent, broken);
}
