/* An agent's route: step codes, stored last first, so that taking a step or putting one in front
 * moves no other. Its first `laid` steps are counted as traffic on the tiles that they leave. */
#ifndef TESSI_CROWD_ROUTE_H
#define TESSI_CROWD_ROUTE_H

#include "crowd/board.h"

enum { TESSI_MAX_LAID = UINT8_MAX };

/* Counting from the next step. */
static inline tessi_code_t *tessi_route_code(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                             uint32_t index) {
  return &crowd->blocks.bytes.items[agent->route_at + agent->length - 1 - index];
}

/* Gives TESSI_STAY past the end. */
static inline uint32_t tessi_route_peek(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                        uint32_t index) {
  return index < agent->length ? *tessi_route_code(crowd, agent, index) : TESSI_STAY;
}

/* Follows the route's step `index` from the node where it starts, if there is one and it is legal.
 */
static inline bool tessi_route_take(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                    uint32_t index, tessi_node_t node, tessi_step_t *step) {
  return index < agent->length && tessi_nav_take(tessi_nav_of(crowd, agent), node,
                                                 *tessi_route_code(crowd, agent, index), step);
}

/* Only a class with ten directions has two that share a counter. */
static inline uint32_t tessi_heading_of(uint32_t direction) {
  return direction % TESSI_HEADINGS;
}

static inline void tessi_count_traffic(tessi_spot_t *spot, uint32_t direction, int change) {
  uint8_t *leaving = &spot->leaving[tessi_heading_of(direction)];
  *leaving = (uint8_t)(*leaving + change);
  spot->traffic = (uint16_t)(spot->traffic + change);
}

/* Makes the first `count` steps the laid ones. None of them may be a link. */
void tessi_route_lay(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t count);

/* Counts the laid steps again on tiles whose counters were wiped. */
void tessi_route_lay_within(tess_crowd_t *crowd, const tessi_agent_t *agent, tess_box_t box);

/* Makes the route end where the agent is. A resting agent's home moves there too. */
void tessi_route_clear(tess_crowd_t *crowd, tessi_agent_t *agent);

tess_status_t tessi_route_reserve(tess_crowd_t *crowd, tessi_agent_t *agent, uint64_t length);

/* Puts `count` steps, given first first, instead of the first `dropped`. Nothing may be laid, and
 * the route must have room. */
void tessi_route_replace(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t dropped,
                         const tessi_code_t *codes, uint32_t count);

/* Keeps the first `kept` steps, and goes on with `count` others to `end`. */
tess_status_t tessi_route_set(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t kept,
                              const tessi_code_t *codes, uint32_t count, tess_coord_t end);

/* How an agent gets back to its route after another step than the route's own. */
enum { TESSI_MAX_REJOIN = 4 };
typedef struct {
  uint32_t dropped, count;
  tessi_code_t codes[TESSI_MAX_REJOIN];
} tessi_rejoin_t;

/* Gives false if there is no way back. It looks a few steps along the route, and searches not. */
bool tessi_route_find_rejoin(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_step_t *step, tessi_rejoin_t *rejoin);

#endif
