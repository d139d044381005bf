/* One step of one agent: what forbids it, and what taking it changes. */
#ifndef TESSI_CROWD_STEP_H
#define TESSI_CROWD_STEP_H

#include "base/compiler.h"
#include "crowd/plan.h"

/* What stops an agent from taking a step, and who. */
tess_move_status_t tessi_check_move(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                    tess_coord_t to, bool signs_first, tessi_step_t *step,
                                    uint64_t *other);

/* The parts of tessi_take_step. */
void tessi_mark_dirty(tess_crowd_t *crowd, const tessi_agent_t *agent);
void tessi_leave_route(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_step_t *step);

TESSI_INLINE void tessi_go(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_step_t *step) {
  if (step->code >= TESSI_FIRST_LINK) tessi_record_of(crowd, agent)->link_end = agent->tile;
  agent->last_code = (uint8_t)step->code;
  if (crowd->options.dirty_mask) tessi_mark_dirty(crowd, agent);
  tessi_board_lift(crowd, agent);
  agent->node = step->node;
  agent->tile = tessi_nav_follow(tessi_nav_of(crowd, agent), agent->tile, step->code);
  tessi_board_set_down(crowd, agent);
  if (crowd->options.dirty_mask) tessi_mark_dirty(crowd, agent);
  if (crowd->board.signs.count > 0) tessi_signs_enter(crowd, agent);
}

TESSI_INLINE void tessi_follow_route(tess_crowd_t *crowd, tessi_agent_t *agent,
                                     const tessi_step_t *step) {
  if (agent->laid > 0) {
    tessi_count_traffic(tessi_spot(crowd, agent->node), step->code, -1);
    agent->laid--;
  }
  agent->length--;
  tessi_go(crowd, agent, step);
}

/* Takes a legal step, and keeps the route leading to its end. It needs room for one more step. */
TESSI_INLINE void tessi_take_step(tess_crowd_t *crowd, tessi_agent_t *agent,
                                  const tessi_step_t *step) {
  crowd->stats.steps++;
  if (step->code == tessi_route_peek(crowd, agent, 0)) {
    tessi_follow_route(crowd, agent, step);
  } else {
    crowd->stats.sidesteps++;
    tessi_leave_route(crowd, agent, step);
  }
  if (agent->blocked_ticks > 0) tessi_agent_reset_retries(crowd, agent);
  if (agent->state == TESS_AGENT_BLOCKED) tessi_agent_set_state(crowd, agent, TESS_AGENT_MOVING);
}

#endif
