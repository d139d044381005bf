/* The agents that a route has to go round: those who will neither leave nor make way. */
#ifndef TESSI_CROWD_ROUTE_OBSTACLES_H
#define TESSI_CROWD_ROUTE_OBSTACLES_H

#include "crowd/core/traits.h"
#include "crowd/route/closures.h"
#include "crowd/route/route.h"

static inline bool tessi_has_obstacles(const tess_crowd_t *crowd) {
  return (crowd->occupancy.pins > 0 || crowd->has_enemies) && tessi_crowd_collides(crowd);
}

/* Whether one stands on the cells under `node`. Those who are on the agent's goal or have gathered
 * there do not count: its route leads up to them, and it stops beside them. */
bool tessi_is_obstacle(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node);

/* Whether a legal step leads onto an obstacle, or past its corner as the class may not. */
bool tessi_step_is_barred(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t from,
                          uint32_t code, tessi_node_t to);

/* Whether any of the agent's first `steps` is. */
bool tessi_route_is_barred(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t steps);

/* The same as a search's toll, whose context is a tessi_traveller_t. */
typedef struct {
  const tess_crowd_t *crowd;
  const tessi_agent_t *agent;
} tessi_traveller_t;
tessi_toll_fn tessi_toll_of_obstacles;

/* The obstacles that one agent avoids at one moment, as the overlay of a quick route. All zero is
 * an empty one. */
typedef struct {
  const tess_nav_t *nav;
  tessi_map_t tolled; /* by node + 1: a bit for each direction that leads into one, and one for
                         being in one */
  uint64_t hash;      /* of where they stand */
  uint64_t work;      /* of listing them */
} tessi_overlay_t;

/* Of those whom the agent's coarse route avoids. */
tess_status_t tessi_overlay_build(tessi_overlay_t *overlay, const tess_crowd_t *crowd,
                                  const tessi_agent_t *agent);
tessi_toll_fn tessi_toll_of_overlay;

#endif
