/* An agent's route: step codes, stored last first, so that taking a step or putting one in front
 * moves no other. Its first `laid` steps are counted as traffic on the tiles that they leave. */
#ifndef TESSI_CROWD_ROUTE_H
#define TESSI_CROWD_ROUTE_H

#include "crowd/board.h"
#include "crowd/survey.h"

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

/* Where a code leads, or TESSI_NO_NODE if that is not legal now. It reads no cost, which on a large
 * map would be one more cache miss. */
static inline tessi_node_t tessi_step_target(const tess_nav_t *nav, tessi_node_t node,
                                             uint32_t code) {
  if (code < TESSI_FIRST_LINK)
    return tessi_nav_exits(nav, node) >> code & 1 ? tessi_nav_neighbour(nav, node, code)
                                                  : TESSI_NO_NODE;
  tessi_step_t step;
  return tessi_nav_take_link(nav, node, code, &step) ? step.node : TESSI_NO_NODE;
}

/* Moves `*node` along the route's step `index`, which starts there, if there is one and it is
 * legal. */
static inline bool tessi_route_take(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                    uint32_t index, tessi_node_t *node) {
  if (index >= agent->length) return false;
  *node =
      tessi_step_target(tessi_nav_of(crowd, agent), *node, *tessi_route_code(crowd, agent, index));
  return *node != TESSI_NO_NODE;
}

/* Where its next step leads, or TESSI_NO_NODE. */
static inline tessi_node_t tessi_route_next(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tessi_node_t node = agent->node;
  return tessi_route_take(crowd, agent, 0, &node) ? node : TESSI_NO_NODE;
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

/* A walk along laid steps. Edits may have made them illegal, or evicted their chunks, so it goes by
 * geometry: by node in a dense world, and by tile in a sparse one. */
typedef struct {
  const tessi_moves_t *moves;
  const tessi_code_t *after; /* the next step is the code before this */
  tess_coord_t tile;
  tessi_node_t node;
} tessi_trail_t;

/* `bytes` are those of the crowd's blocks, or of a snapshot's. */
static inline tessi_trail_t tessi_trail(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                        const uint8_t *bytes) {
  return (tessi_trail_t){&tessi_nav_of(crowd, agent)->moves,
                         bytes + agent->route_at + agent->length, agent->tile, agent->node};
}

void tessi_trail_count_within(tess_crowd_t *crowd, tessi_trail_t *trail, uint32_t steps, int change,
                              tess_box_t within);

/* Goes on for some steps, and adds 1 or -1 to the traffic for each. */
TESSI_INLINE void tessi_trail_count(tess_crowd_t *crowd, tessi_trail_t *trail, uint32_t steps,
                                    int change) {
  if (crowd->board.grid.paged) {
    tessi_trail_t paged = *trail; /* so that the caller's can stay in registers */
    tessi_trail_count_within(crowd, &paged, steps, change, crowd->world->shape.bounds);
    *trail = paged;
    return;
  }
  const tessi_spots_t spots = crowd->board.spots;
  for (; steps > 0; steps--) {
    const uint32_t direction = *--trail->after;
    tessi_count_traffic(tessi_spot_in(spots, trail->node), direction, change);
    trail->node += trail->moves->offset[direction];
  }
}

/* The same for all that an agent has laid. */
void tessi_route_count_laid(tess_crowd_t *crowd, const tessi_agent_t *agent, const uint8_t *bytes,
                            int change);

/* Makes the first `count` steps the laid ones. None of them may be a link. */
void tessi_route_lay(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t count);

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

/* Makes the route the way by which a survey from the agent's tile came to one of its places. */
tess_status_t tessi_route_to_place(tess_crowd_t *crowd, tessi_agent_t *agent,
                                   const tessi_survey_t *survey, uint32_t place);

/* A hash of a route's steps, at the cost of those that were taken or replaced since the last. */
uint64_t tessi_route_hash(const tess_crowd_t *crowd, const tessi_agent_t *agent);

#endif
