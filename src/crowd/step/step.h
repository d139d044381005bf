/* One step of one agent: what forbids it, and what taking it changes. */
#ifndef TESSI_CROWD_STEP_STEP_H
#define TESSI_CROWD_STEP_STEP_H

#include "base/compiler.h"
#include "crowd/core/reservations.h"
#include "crowd/core/traits.h"
#include "crowd/route/follow.h"

/* Forgets that it was blocked. */
void tessi_agent_reset_retries(tess_crowd_t *crowd, tessi_agent_t *agent);

/* What stops an agent from taking a step, and who. */
tess_move_status_t tessi_check_move(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                    tess_coord_t to, bool reservations_first, tessi_step_t *step,
                                    uint64_t *other);

/* What reservations, gates and doors say to an agent's step from one node to another. */
static inline tess_move_status_t tessi_check_entry(const tess_crowd_t *crowd,
                                                   const tessi_agent_t *agent, tessi_node_t from,
                                                   tessi_node_t to, uint64_t *reserved_for) {
  const tess_move_status_t status = crowd->reservations.list.count
                                        ? tessi_reservations_check(crowd, agent, to, reserved_for)
                                        : TESS_MOVE_OK;
  return status == TESS_MOVE_OK && tessi_nav_meets_shut_door(tessi_nav_of(crowd, agent), from, to)
             ? TESS_MOVE_GATE_CLOSED
             : status;
}

/* Most steps are plain: the route's own and no link, by an agent of one tile, in a crowd that
 * collides and has no reservations or dirty mask. The code below is compiled a second time for
 * them. */
static inline bool tessi_crowd_is_plain(const tess_crowd_t *crowd) {
  return tessi_crowd_collides(crowd) && !crowd->options.dirty_mask &&
         !crowd->reservations.list.count;
}

void tessi_mark_dirty(tess_crowd_t *crowd, const tessi_agent_t *agent);

/* Moves the body alone. A code from TESSI_FIRST_LINK up stands for any move to `tile` that is not
 * in one of the class's directions. */
TESSI_INLINE void tessi_go(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_step_t *step,
                           tess_coord_t tile, bool plain) {
  const bool marks = !plain && crowd->options.dirty_mask;
  if (!plain && step->code >= TESSI_FIRST_LINK)
    tessi_record_of(crowd, agent)->link_end = agent->tile;
  if (marks) tessi_mark_dirty(crowd, agent);
  tessi_occupancy_lift(crowd, agent, plain);
  agent->node = step->node;
  agent->tile = tile;
  tessi_occupancy_set_down(crowd, agent, plain);
  agent->last_code = (uint8_t)step->code;
  if (agent->speed) tessi_lean_into_step(crowd, agent);
  if (marks) tessi_mark_dirty(crowd, agent);
  if (!plain && crowd->reservations.list.count > 0) tessi_reservations_enter(crowd, agent);
  crowd->stats.steps++;
  if (agent->blocked_ticks > 0) tessi_agent_reset_retries(crowd, agent);
  if (agent->state == TESS_AGENT_BLOCKED) tessi_agent_set_state(crowd, agent, TESS_AGENT_MOVING);
}

/* Takes a legal step, and keeps the route leading to its end. It needs room for one more step. */
TESSI_INLINE void tessi_take_step(tess_crowd_t *crowd, tessi_agent_t *agent,
                                  const tessi_step_t *step, bool plain) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tess_coord_t tile = plain ? tessi_coord_add(agent->tile, tessi_nav_vector(nav, step->code))
                                  : tessi_nav_follow(nav, agent->tile, step->code);
  if (!plain) crowd->stats.sidesteps += step->code != tessi_route_peek(crowd, agent, 0);
  tessi_route_before_step(crowd, agent, step);
  tessi_go(crowd, agent, step, tile, plain);
}

#endif
