/* The movement stage: rounds in which every agent that is ready may take one step. */
#include "crowd/step/round.h"
#include "crowd/step/script.h"
#include "crowd/step/settle.h"

#include "base/hash.h"

enum {
  EVENTS_PER_AGENT = 3, /* in a round: an outcome before it, being blocked, and an outcome after */
  /* Small searches may take about as long as moving the crowd does. */
  MIN_WORK = 4096,
  WORK_PER_AGENT = 2
};

static bool has_walked_route(const tessi_agent_t *agent) {
  return agent->route.length == 0 && tessi_agent_is_routed(agent) && agent->credit >= 0 &&
         tessi_route_is_last_stretch(agent) && !tessi_agent_has(agent, TESSI_SCRIPTED);
}

/* For one that has no route to follow: whether a round has any business with it. */
static bool must_be_visited(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (agent->credit < 0 || tessi_agent_walks(agent) || agent->state == TESS_AGENT_PLANNING ||
      tessi_agent_has(agent, TESSI_SCRIPTED))
    return true;
  if (agent->step.planned == TESSI_ESCAPE && tessi_agent_has(agent, TESS_AGENT_WALLED_IN) &&
      agent->step.stall < TESSI_STALL_STUCK)
    return true;
  if (!tessi_agent_is_asleep(agent)) return false;
  return crowd->options.recovery_delay || (agent->state == TESS_AGENT_STRANDED &&
                                           agent->blocked_ticks <= crowd->options.max_retries);
}

/* ---- Before the resolver ---- */

/* Pays each active agent for the tick, and lists those that have a step's end or a step to see to.
 */
static void list_ready(tess_crowd_t *crowd, bool first_round) {
  tessi_stepping_t *step = &crowd->step;
  uint32_t *rows = crowd->active.items, kept = 0, ready = 0, slowest = UINT32_MAX, busy = 0;
  for (uint32_t i = 0; i < crowd->active.count; i++) {
    const uint32_t row = rows[i];
    if (row == TESSI_ABSENT) continue;
    tessi_agent_t *agent = &crowd->agents.items[row];
    rows[kept++] = row;
    agent->active_at = kept;
    agent->step.wanted = TESSI_NO_NODE;
    agent->step.planned = TESSI_STAY;
    const bool was_busy = agent->credit < 0;
    if (first_round)
      agent->credit = TESSI_MIN(agent->credit, 0) + tessi_credit_per_tick(crowd, agent);
    slowest = TESSI_MIN(slowest, tessi_pace_of(agent));
    busy += agent->credit < 0;
    step->ready.items[ready] = row;
    ready += agent->credit > 0 || (was_busy && agent->credit == 0);
    if (tessi_agent_has(agent, TESSI_AWAITS_TURN)) TESSI_APPEND(&step->held, row);
  }
  crowd->active.count = kept;
  step->ready.count = ready;
  step->slowest = slowest;
  step->under_way = busy > 0;
}

TESSI_INLINE void look_ahead(const tess_crowd_t *crowd, uint32_t place) {
  const tessi_agent_t *agent = tessi_prefetch_ready(crowd, place);
  const uint32_t code = tessi_route_peek(crowd, agent, 0);
  if (code >= TESSI_STAY) return;
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_nav_prefetch(nav, agent->node);
  tessi_prefetch_node(crowd, agent, agent->node + tessi_nav_moves(nav)->offset[code]);
}

/* All that is out of the ordinary about an agent itself. */
static tess_status_t attend(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (tessi_agent_has(agent, TESSI_SETTLING) && !tessi_agent_has(agent, TESSI_DIVERTED))
    tessi_agent_leave_home(crowd, agent);
  /* Nobody pushes it in the tick in which it arrives. */
  if (has_walked_route(agent)) agent->credit = 0;
  if (agent->credit <= 0 || tessi_agent_has(agent, TESSI_SCRIPTED)) return TESS_OK;
  if (!tessi_nav_is_open(tessi_nav_of(crowd, agent), agent->node)) {
    if (!tessi_agent_has(agent, TESS_AGENT_PINNED)) tessi_seek_escape(crowd, agent);
    return TESS_OK;
  }
  /* An edit may have given the code of a link another meaning. */
  if (tessi_agent_has(agent, TESSI_DUE_CHECK) && tessi_agent_has(agent, TESSI_USES_LINKS) &&
      tessi_route_peek(crowd, agent, 0) >= TESSI_FIRST_LINK)
    tessi_check_route(crowd, agent);
  if (agent->step.stall >= TESSI_STALL_WEARY && tessi_is_on_beat(agent) && crowd->step.work_left &&
      tessi_is_shut_out(crowd, agent))
    TESSI_TRY(tessi_settle(crowd, agent));
  return tessi_approach(crowd, agent);
}

static tess_status_t prepare(tess_crowd_t *crowd) {
  const bool overtakes = crowd->options.resolver == TESS_RESOLVER_PIBT && !crowd->options.rank;
  const bool simple = !crowd->has_wide_class && !crowd->reservations.gates &&
                      !tessi_crowd_has_bars(crowd) &&
                      !tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL);
  const uint32_t unusual = TESSI_RESTING | TESSI_SETTLING | TESSI_SCRIPTED | TESSI_USES_LINKS;
  tessi_agent_t *agent;
  TESSI_FOR_READY(agent, crowd) {
    if (tessi_crowd_is_large(crowd)) look_ahead(crowd, place);
    const bool walks = agent->credit > 0 && tessi_agent_is_routed(agent) &&
                       !tessi_agent_has(agent, unusual) && agent->step.stall < TESSI_STALL_WEARY;
    if (walks && overtakes && tessi_pace_of(agent) > crowd->step.slowest && tessi_is_on_beat(agent))
      TESSI_TRY(tessi_overtake(crowd, agent));
    const tessi_node_t node = walks && simple ? tessi_route_next(crowd, agent) : TESSI_NO_NODE;
    const tessi_crowd_cell_t *cell = node == TESSI_NO_NODE ? NULL : tessi_crowd_cell(crowd, node);
    if (cell && !(cell->marks | cell->homes) &&
        !tessi_nav_is_by_door(tessi_nav_of(crowd, agent), node)) {
      agent->step.wanted = node;
      agent->step.planned = (uint8_t)tessi_route_peek(crowd, agent, 0);
    } else {
      TESSI_TRY(attend(crowd, agent));
    }
    crowd->step.first.items[crowd->step.first.count] = tessi_row_of(crowd, agent);
    crowd->step.first.count +=
        (agent->step.precedence > 0) & !tessi_agent_has(agent, TESSI_RESTING);
  }
  return TESS_OK;
}

static void resolve(tess_crowd_t *crowd, bool first_round) {
  tessi_stepping_t *step = &crowd->step;
  if (step->script.count > 0) tessi_script_resolve(crowd);
  tessi_post_turns(crowd, &step->held);
  step->held.count = 0;
  switch (crowd->options.resolver) {
  case TESS_RESOLVER_PIBT: tessi_resolve_pibt(crowd, first_round); break;
  case TESS_RESOLVER_JOINT: tessi_resolve_joint(crowd, 0); break;
  default: tessi_resolve_one_by_one(crowd); break;
  }

  tessi_script_claim(crowd, false);
}

/* ---- After it ---- */

TESSI_INLINE void release_claim(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_crowd_cell_t *cell;
  if (agent->step.stage != TESSI_UNDECIDED)
    TESSI_FOR_COVER(cell, crowd, agent, agent->step.next) tessi_unclaim(cell);
  agent->step.stage = TESSI_UNDECIDED;
}

static tess_status_t reserve_for_commit(tess_crowd_t *crowd) {
  for (uint32_t i = 0; i < crowd->step.strays.count; i++)
    TESSI_TRY(tessi_route_make_room(crowd, &crowd->agents.items[crowd->step.strays.items[i]]));
  if (crowd->observers.count == 0) return TESS_OK;
  return TESSI_RESERVE(tessi_crowd_env(crowd), &crowd->motions, crowd->step.ready.count);
}

/* How long a step takes, as speeds count it. */
static inline uint32_t charge_of(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                 tessi_node_t from, uint32_t code) {
  if (!agent->speed) return 1;
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_step_t step = {.cost = tessi_nav_straight_cost(nav)};
  if (tessi_nav_take(nav, from, code, &step) && tessi_nav_has_doors(nav))
    step.cost = tessi_nav_walking_cost(nav, from, &step);
  return (uint32_t)((uint64_t)step.cost * TESS_SPEED_ONE / tessi_nav_straight_cost(nav));
}

static inline void pay(tessi_agent_t *agent, uint32_t charge) {
  agent->credit -= (int32_t)charge;
  if (agent->credit < 0 || agent->speed) agent->last_charge = charge;
}

/* Several steps as one, since it cannot hold the workers' tiles on the way. */
static void squeeze_past(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tessi_node_t from = agent->node;
  const tess_coord_t from_tile = agent->tile;
  uint32_t charge = 0;
  tessi_step_t step;
  while (agent->node != agent->step.next &&
         tessi_nav_take(nav, agent->node, tessi_route_peek(crowd, agent, 0), &step)) {
    charge += charge_of(crowd, agent, agent->node, step.code);
    tessi_route_before_step(crowd, agent, &step);
    agent->tile = tessi_nav_follow(nav, agent->tile, step.code);
    agent->node = step.node;
  }
  agent->node = from;
  agent->tile = from_tile;
  pay(agent, charge);
  step = (tessi_step_t){.node = agent->step.next, .code = TESSI_FIRST_LINK};
  tessi_go(crowd, agent, &step, tessi_nav_tile(nav, step.node), false);
}

static void escape(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tess_coord_t tile = tessi_nav_tile(nav, agent->step.next);
  const tessi_step_t step = {
      .node = agent->step.next,
      .code = tessi_moves_direction(tessi_nav_moves(nav), tessi_coord_sub(tile, agent->tile))};
  pay(agent, charge_of(crowd, agent, agent->node, step.code));
  tessi_route_clear(crowd, agent);
  tessi_go(crowd, agent, &step, tile, false);
  tessi_agent_lose_route(crowd, agent);
  tessi_agent_flag(crowd, agent, TESS_AGENT_WALLED_IN, !tessi_nav_is_open(nav, agent->node));
}

TESSI_INLINE void note_progress(tess_crowd_t *crowd, tessi_agent_t *agent, bool on_route) {
  const uint32_t left = TESSI_MIN(tessi_route_left(crowd, agent) + 1, UINT16_MAX);
  const uint32_t least = agent->step.least_left;
  if (tessi_agent_has(agent, TESSI_SCRIPTED)) {
    tessi_reset_stall(agent);
  } else if (left < least || (on_route && (least == 0 || left == UINT16_MAX))) {
    agent->step.least_left = (uint16_t)left;
    agent->step.stall = 0;
  } else if (!on_route) {
    if (least == 0) agent->step.least_left = (uint16_t)left;
    tessi_add_stall(crowd, agent);
  }
  const uint32_t kept = TESSI_MAX(agent->step.precedence, 1U) - 1;
  const bool narrow = on_route && tessi_is_narrow(tessi_nav_of(crowd, agent), agent->node);
  agent->step.precedence = (uint8_t)TESSI_MAX(kept, narrow * (uint32_t)TESSI_NARROW_PRECEDENCE);
  agent->step.clock = 0;
  if (crowd->step.turns.count > 0 && (narrow || tessi_agent_has(agent, TESSI_WIDE)))
    tessi_note_turn_taken(crowd, agent);
}

TESSI_INLINE void advance(tess_crowd_t *crowd, tessi_agent_t *agent, bool plain) {
  const tess_coord_t from = agent->tile;
  const tessi_step_t step = {.node = agent->step.next, .code = agent->step.choice};
  const bool on_route = plain || step.code == agent->step.planned;
  if (!plain && step.code == TESSI_SQUEEZE) {
    squeeze_past(crowd, agent);
  } else if (!plain && step.code == TESSI_ESCAPE) {
    escape(crowd, agent);
  } else {
    pay(agent, charge_of(crowd, agent, agent->node, step.code));
    tessi_take_step(crowd, agent, &step, plain);
  }
  if (crowd->observers.count > 0)
    TESSI_APPEND(&crowd->motions,
                 (tess_motion_t){{agent->id}, from, agent->tile, TESS_MOTION_MOVED, 0});
  note_progress(crowd, agent, on_route);
  crowd->step.under_way |= agent->credit < 0;
  TESSI_APPEND(&crowd->step.moved, tessi_row_of(crowd, agent));
}

static void stand(tess_crowd_t *crowd, tessi_agent_t *agent, bool first_round) {
  const bool tried =
      agent->credit > 0 && (tessi_agent_walks(agent) || agent->step.wanted != TESSI_NO_NODE ||
                            tessi_agent_has(agent, TESSI_SCRIPTED));
  agent->credit = TESSI_MIN(agent->credit, 0);
  if (tried || (first_round && tessi_agent_is_asleep(agent)))
    TESSI_APPEND(&crowd->step.held, tessi_row_of(crowd, agent));
}

static void commit(tess_crowd_t *crowd, bool first_round) {
  const bool plain = tessi_crowd_is_plain(crowd);
  tessi_agent_t *agent;
  TESSI_FOR_READY(agent, crowd) {
    if (tessi_crowd_is_large(crowd)) {
      const tessi_agent_t *ahead = tessi_prefetch_wanted(crowd, place);
      tessi_prefetch_cell(crowd, ahead->node);
      if (ahead->step.stage == TESSI_GOING) tessi_route_prefetch_step(crowd, ahead);
    }
    const bool going = agent->step.stage == TESSI_GOING;
    release_claim(crowd, agent);
    if (going && plain && agent->step.choice == agent->step.planned &&
        agent->step.choice < TESSI_ESCAPE && !tessi_agent_has(agent, TESSI_WIDE | TESSI_SCRIPTED))
      advance(crowd, agent, true);
    else if (going)
      advance(crowd, agent, false);
    else
      stand(crowd, agent, first_round);
  }
}

/* What can be told only once all have moved. Sets whether anyone can take another step. */
static tess_status_t conclude(tess_crowd_t *crowd, bool *more) {
  tessi_stepping_t *step = &crowd->step;
  tessi_agent_t *agents = crowd->agents.items, *agent;
  if (step->under_way && tessi_crowd_collides(crowd))
    for (uint32_t i = 0; i < step->moved.count; i++)
      tessi_keep_distance(crowd, &agents[step->moved.items[i]]);
  for (uint32_t i = 0; i < step->held.count; i++)
    tessi_note_held(crowd, &agents[step->held.items[i]]);
  if (step->script.count > 0) tessi_script_advance(crowd);
  tess_status_t status = TESS_OK;
  TESSI_FOR_READY(agent, crowd) {
    if (status == TESS_OK && has_walked_route(agent)) status = tessi_end_route(crowd, agent);
    if (!tessi_agent_is_routed(agent) && !must_be_visited(crowd, agent))
      tessi_agent_deactivate(crowd, agent);
    *more |= agent->credit > 0 && tessi_agent_walks(agent);
  }
  return status;
}

static tess_status_t run_round(tess_crowd_t *crowd, bool first_round, bool *more) {
  tessi_stepping_t *step = &crowd->step;
  step->first.count = step->strays.count = step->held.count = step->moved.count = 0;
  crowd->motions.count = 0;
  TESSI_TRY(TESSI_RESERVE_MORE(tessi_crowd_env(crowd), &crowd->events,
                               EVENTS_PER_AGENT * (uint64_t)crowd->active.count));
  tessi_script_review(crowd);
  list_ready(crowd, first_round);
  TESSI_TRY(prepare(crowd));
  resolve(crowd, first_round);
  tess_status_t status = reserve_for_commit(crowd);
  if (status != TESS_OK) {
    tessi_agent_t *agent;
    TESSI_FOR_READY(agent, crowd) release_claim(crowd, agent);
    return status;
  }
  commit(crowd, first_round);
  status = conclude(crowd, more);
  tessi_crowd_tell(crowd, crowd->motions.items, crowd->motions.count);
  return status;
}

tess_status_t tessi_run_rounds(tess_crowd_t *crowd) {
  tessi_stepping_t *step = &crowd->step;
  step->dice = tessi_hash_word(crowd->options.seed, crowd->ticks);
  step->probes_left = crowd->options.recovery_probes;
  step->work_left = TESSI_MAX(tessi_crowd_under_way(crowd) * WORK_PER_AGENT, MIN_WORK);
  if (crowd->options.plan_work)
    step->work_left = (uint32_t)TESSI_MIN(step->work_left, crowd->options.plan_work / 4 + 1);
  for (bool first_round = true, more = true; more; first_round = false) {
    more = false;
    TESSI_TRY(run_round(crowd, first_round, &more));
    step->dice = tessi_mix(step->dice);
  }
  return TESS_OK;
}
