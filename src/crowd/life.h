/* An agent's life: its goal from the order to the outcome, its requests for a route, and its pin.
 * None of these calls can fail. Those that raise an event need room for it. */
#ifndef TESSI_CROWD_LIFE_H
#define TESSI_CROWD_LIFE_H

#include "crowd/goals.h"
#include "crowd/lines.h"
#include "crowd/route.h"

static inline void tessi_agent_set_state(tess_crowd_t *crowd, tessi_agent_t *agent,
                                         tess_agent_state_t state) {
  crowd->by_state[agent->state]--;
  crowd->by_state[state]++;
  agent->state = (uint8_t)state;
}

/* Gives the event, for more to be filled in. */
tess_agent_event_t *tessi_agent_raise(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                      tess_agent_event_kind_t kind);

/* Makes the tile that an agent is on its home, or ends that. It is left with no route. */
void tessi_agent_set_resting(tess_crowd_t *crowd, tessi_agent_t *agent, bool resting);

void tessi_agent_set_pinned(tess_crowd_t *crowd, tessi_agent_t *agent, bool pinned);

/* The agent takes over one use of the goal. */
void tessi_agent_begin_goal(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t goal,
                            uint32_t order_flags);

/* Counts its goal in the flow. */
void tessi_agent_admit(tess_crowd_t *crowd, const tessi_agent_t *agent);

/* The ways for a goal to end. Any agent on the map may be made idle. */
void tessi_agent_cancel(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_agent_arrive(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_agent_give_up(tess_crowd_t *crowd, tessi_agent_t *agent);

/* For a search that found no route, on the map or past the pinned agents. */
void tessi_agent_strand(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_agent_block_by_crowd(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Queues a search for an agent that has a goal. It keeps its route meanwhile. */
void tessi_agent_request(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_agent_withdraw(tess_crowd_t *crowd, tessi_agent_t *agent);

/* For a route that is of no more use. The agent searches again, or rests where it is. */
void tessi_agent_lose_route(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Forgets that it was blocked. */
void tessi_agent_reset_retries(tess_crowd_t *crowd, tessi_agent_t *agent);

#endif
