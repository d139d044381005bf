/* How fast an agent is, and who makes way for whom. */
#ifndef TESSI_CROWD_CORE_TRAITS_H
#define TESSI_CROWD_CORE_TRAITS_H

#include "crowd/core/occupancy.h"

#include <tess/orders.h>

/* The last that the host gave, but for TESS_SPEED_STILL. */
static inline uint32_t tessi_agent_own_speed(const tess_crowd_t *crowd,
                                             const tessi_agent_t *agent) {
  const tessi_record_t *record = tessi_record_of(crowd, agent);
  return record->own_speed ? record->own_speed - 1 : agent->speed;
}

static inline uint32_t tessi_agent_speed_trait(const tess_crowd_t *crowd,
                                               const tessi_agent_t *agent) {
  return tessi_record_of(crowd, agent)->is_still ? TESS_SPEED_STILL
                                                 : tessi_agent_own_speed(crowd, agent);
}

/* Its speed, where one without counts as taking a plain step a tick. */
static inline uint32_t tessi_pace_of(const tessi_agent_t *agent) {
  return agent->speed ? agent->speed : TESS_SPEED_ONE;
}

static inline void tessi_agent_set_speed(tess_crowd_t *crowd, tessi_agent_t *agent,
                                         uint32_t speed) {
  agent->speed = speed;
  tessi_agent_touch(crowd, agent);
  if (!speed) tessi_agent_stand_upright(crowd, agent);
  agent->credit = speed ? TESSI_MIN(agent->credit, 0) : 0;
}

/* Has it walk at a speed that may not be its own. */
static inline void tessi_agent_set_pace(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t pace) {
  const uint32_t own = tessi_agent_own_speed(crowd, agent);
  tessi_record_of(crowd, agent)->own_speed = pace == own ? 0 : own + 1;
  tessi_agent_set_speed(crowd, agent, pace);
}

/* A bit for each team. At first, a team is the enemy of every other. */
static inline uint32_t tessi_enemies_of(const tess_crowd_t *crowd, uint32_t team) {
  return ~(1U << team) ^ crowd->changed_relations[team];
}

static inline bool tessi_are_enemies(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                     const tessi_agent_t *other) {
  return tessi_enemies_of(crowd, agent->team) >> other->team & 1;
}

/* It stays on its tile, but friends may squeeze past. */
static inline bool tessi_agent_is_working(const tessi_agent_t *agent) {
  return (agent->flags & (TESSI_WORKER | TESSI_RESTING | TESS_AGENT_PINNED)) ==
         (TESSI_WORKER | TESSI_RESTING);
}

static inline bool tessi_can_displace(const tess_crowd_t *crowd, const tessi_agent_t *pusher,
                                      const tessi_agent_t *other) {
  return !tessi_agent_has(other, TESS_AGENT_PINNED) && !tessi_agent_is_working(other) &&
         !tessi_are_enemies(crowd, pusher, other);
}

/* Whether a cell is held by one who will neither leave it nor let the agent by: a pinned agent, or
 * an enemy at rest. */
static inline bool tessi_bars(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                              const tessi_crowd_cell_t *cell) {
  if (cell->marks & TESSI_MARK_PINNED) return true;
  if (!cell->holder || !crowd->has_enemies || !tessi_crowd_collides(crowd)) return false;
  const tessi_agent_t *holder = tessi_holder(crowd, cell);
  return holder != agent && tessi_agent_has(holder, TESSI_RESTING) &&
         tessi_are_enemies(crowd, agent, holder);
}

/* If not, no cell bars anybody. */
static inline bool tessi_crowd_has_bars(const tess_crowd_t *crowd) {
  return crowd->occupancy.pins || crowd->has_enemies;
}

/* The first who bars a cell that the agent would cover on `node`, or NULL. */
tessi_agent_t *tessi_barrer_under(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                  tessi_node_t node);

static inline bool tessi_is_diagonal(const tess_nav_t *nav, uint32_t code) {
  return code >= tessi_nav_side_count(nav) && code < tessi_nav_direction_count(nav);
}

/* The two nodes that a diagonal step out of `node` passes between. Either may be none. */
void tessi_corners_of(const tess_nav_t *nav, tessi_node_t node, uint32_t direction,
                      tessi_node_t corners[2]);

/* Whether the class's corner rule would forbid that step, if `bars` more of them were walls. */
static inline bool tessi_corners_forbid(const tess_nav_t *nav, const tessi_node_t corners[2],
                                        uint32_t bars) {
  return bars > 0 && (tessi_nav_moves(nav)->diagonals == TESS_DIAGONALS_BOTH_CLEAR || bars == 2 ||
                      corners[0] == TESSI_NO_NODE || corners[1] == TESSI_NO_NODE);
}

/* Whether the class's corner rule would forbid a legal step, if closed gates and the cells that bar
 * the agent were walls. */
bool tessi_corner_is_barred(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                            tessi_node_t node, uint32_t code);

#endif
