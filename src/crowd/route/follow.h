/* How the rest of a crowd follows routes: where an agent wants to go, and that it has moved.
 *
 * An agent holds the next stretch of its route as steps, which tessi_route_peek and the calls
 * beside it read. What lies beyond that stretch is the route layer's alone. */
#ifndef TESSI_CROWD_ROUTE_FOLLOW_H
#define TESSI_CROWD_ROUTE_FOLLOW_H

#include "crowd/route/lean.h"
#include "crowd/route/obstacles.h"
#include "crowd/route/plan.h"
#include "crowd/route/rejoin.h"
#include "crowd/route/traffic.h"

/* When this few of an agent's steps are still laid, it is steered again, and gets more. */
enum { TESSI_RUNS_LOW = 12 };

/* Every so many steps it looks twice as far ahead for anybody who has come to stand in its way. */
enum { TESSI_LOOKS_EVERY = 6 };

/* Whether its steps end where it is going. If not, more are on their way. */
static inline bool tessi_route_is_last_stretch(const tessi_agent_t *agent) {
  return !tessi_agent_has(agent, TESSI_UNFINISHED);
}

/* The steps that are left in all. Those beyond the stretch are estimated. */
static inline uint32_t tessi_route_left(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (tessi_route_is_last_stretch(agent)) return agent->route.length;
  return agent->route.length + tessi_record_of(crowd, agent)->route.steps_beyond;
}

/* Asks for what a step needs of an agent's record. */
TESSI_INLINE void tessi_route_prefetch_step(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  if (!tessi_route_is_last_stretch(agent)) TESSI_PREFETCH(&record->route.steps_beyond);
  if (agent->speed) TESSI_PREFETCH(record->leans);
}

/* The tiles of the whole route, as tess_agent_route gives them. */
tess_status_t tessi_route_list(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                               tess_coord_t *tiles, uint32_t capacity, uint32_t *count);

/* Where the whole route ends. */
static inline tess_coord_t tessi_route_end(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return tessi_record_of(crowd, agent)->route.end;
}

/* The distances to its goal, for TESS_CROWD_RANK_BY_FIELD, or NULL. */
static inline const tessi_distances_t *tessi_route_field(const tess_crowd_t *crowd,
                                                         const tessi_agent_t *agent) {
  const bool has_one = tessi_crowd_has(crowd, TESS_CROWD_RANK_BY_FIELD) &&
                       tessi_agent_is_routed(agent) && !tessi_agent_has(agent, TESSI_DIVERTED);
  return has_one ? tessi_goal_field(crowd, tessi_goal_of(crowd, agent)) : NULL;
}

/* Must have worked before each step that is not the route's own. */
static inline tess_status_t tessi_route_make_room(tess_crowd_t *crowd, tessi_agent_t *agent) {
  return tessi_route_reserve(crowd, agent, (uint64_t)agent->route.length + 1);
}

/* The parts of tessi_route_before_step. The last asks for what its next steps lack. */
void tessi_route_watch_out(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_route_sidestep(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_step_t *step);
void tessi_route_look_ahead(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Comes just before an agent takes any legal step. Its route then leads on from the new tile. */
TESSI_INLINE void tessi_route_before_step(tess_crowd_t *crowd, tessi_agent_t *agent,
                                          const tessi_step_t *step) {
  if (step->code != tessi_route_peek(crowd, agent, 0)) {
    tessi_route_sidestep(crowd, agent, step);
    return;
  }
  if (tessi_has_obstacles(crowd) && agent->route.length % TESSI_LOOKS_EVERY == 0)
    tessi_route_watch_out(crowd, agent);
  crowd->route.steps++;
  agent->route.length--;
  if (agent->route.laid > 0) {
    agent->route.laid--;
    tessi_count_traffic(tessi_crowd_cell(crowd, agent->node), step->code, -1);
  }
  if (agent->route.laid <= TESSI_RUNS_LOW) tessi_route_look_ahead(crowd, agent);
}

/* For one whose next step is barred by somebody who will not make way. It goes round nearby, takes
 * another passage, or is found to be crowd-blocked. Others are no business of its route. */
void tessi_route_ask_detour(tess_crowd_t *crowd, tessi_agent_t *agent);

/* For one that awaits its turn at a passage. Being jostled there is no reason to look for another
 * way, unless the whole map is that full. */
void tessi_route_note_queueing(const tess_crowd_t *crowd, tessi_agent_t *agent);

/* Follows tessi_route_set or tessi_route_to_place, for a route that is not to lead to the goal.
 * It lasts until the route is cleared or lost. */
static inline void tessi_route_divert(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_set(crowd, agent, TESSI_DIVERTED);
}

/* Replaces its first `dropped` steps by `count` others, first first, that lead to the same tile. */
tess_status_t tessi_route_splice(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t dropped,
                                 const tessi_code_t *codes, uint32_t count);

/* Has the crowd-blocked agents search again. */
static inline void tessi_route_wake_blocked(tess_crowd_t *crowd) {
  crowd->route.pins_lifted = true;
}

/* Whether an agent is under way for every so many of the tiles that are resident. */
static inline bool tessi_crowd_is_as_dense(const tess_crowd_t *crowd, uint32_t tiles_per_agent) {
  const tess_world_t *world = crowd->world;
  const uint64_t resident = (uint64_t)world->chunks.resident_count * world->shape.chunk_tiles;
  return (uint64_t)tessi_crowd_under_way(crowd) * tiles_per_agent >=
         TESSI_MIN(resident, tessi_box_volume(world->shape.bounds));
}

#endif
