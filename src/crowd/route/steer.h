/* Bending the next steps of a route round traffic, without changing the crowd.
 *
 * Each step costs a toll for the laid steps of others out of the same tile: most for those that
 * come the other way. On open ground an agent changes lanes. Among walls, it looks for other ways.
 */
#ifndef TESSI_CROWD_ROUTE_STEER_H
#define TESSI_CROWD_ROUTE_STEER_H

#include "crowd/route/bucket_queue.h"
#include "crowd/route/traffic.h"

typedef struct {
  uint32_t row;
  bool is_better;   /* `codes` are, than the stretch as it is */
  bool is_barred;   /* an obstacle ends the stretch */
  uint32_t stretch; /* how many of the route's steps were looked at */
  uint32_t work;
  uint32_t first; /* of the codes, which run to the end of their array */
  tessi_code_t codes[TESSI_MAX_LAID];
} tessi_bend_t;

/* The agent's own steps must not be laid. Any thread, given a room of its own. */
void tessi_steer(const tess_crowd_t *crowd, tessi_visit_room_t *room, tessi_bend_t *bend);

/* ---- Tolls, tuned on the crowd workloads and the scenes of tess-bench ---- */

enum {
  /* Costs are scaled so that an average straight step of the stretch costs this. */
  TESSI_STEP_PRICE = 32,
  /* A search pays these for each laid step out of a tile, by how it lies to the agent's own. */
  TESSI_TOLL_ALONG = 1,
  TESSI_TOLL_ACROSS = 2,
  TESSI_TOLL_AGAINST = 10,
  /* Where not all traffic goes one way, even rows and columns prefer one direction and odd ones the
   * other. That settles at once which stream takes which side of a corridor. */
  TESSI_TOLL_WRONG_SIDE = 16,
  /* Where nobody can pass, a queue longer than this is priced at most of the time that it takes. */
  TESSI_SHORT_QUEUE = 96,
  TESSI_TOLL_QUEUEING = 24,
  /* A few can share a lane for nothing, so a group spreads no wider than it needs. */
  TESSI_SHORT_FILE = 6,
  TESSI_TOLL_FILING = 2
};

/* A bit for each direction that goes against the row and column of a tile. */
static inline uint32_t tessi_wrong_sides(int32_t u, int32_t v) {
  return 2U >> (v & 1) | 4U << (u & 1);
}

static inline uint32_t tessi_wrong_sides_at(const tessi_grid_t *grid, tess_coord_t tile) {
  return tessi_wrong_sides(grid->u.x ? tile.x : tile.y, grid->v.y ? tile.y : tile.z);
}

static inline uint32_t tessi_oncoming(const tessi_crowd_cell_t *cell, uint32_t direction) {
  return cell->leaving[tessi_heading_of(tessi_opposite(direction))];
}

/* The laid steps out of a cell that go any other way. */
static inline uint32_t tessi_strangers(const tessi_crowd_cell_t *cell, uint32_t direction) {
  return (uint16_t)(cell->traffic - cell->leaving[tessi_heading_of(direction)]);
}

static inline uint32_t tessi_toll_of_traffic(const tessi_crowd_cell_t *cell, uint32_t direction,
                                             uint32_t wrong_sides) {
  const uint32_t along = cell->leaving[tessi_heading_of(direction)];
  const uint32_t others = tessi_strangers(cell, direction);
  return along * TESSI_TOLL_ALONG + others * TESSI_TOLL_ACROSS +
         tessi_oncoming(cell, direction) * (TESSI_TOLL_AGAINST - TESSI_TOLL_ACROSS) +
         (wrong_sides >> direction & (others > 0)) * TESSI_TOLL_WRONG_SIDE;
}

static inline uint32_t tessi_toll_of_lane(const tessi_crowd_cell_t *cell, uint32_t direction) {
  const uint32_t file = TESSI_MAX(cell->traffic, TESSI_SHORT_FILE) - (uint32_t)TESSI_SHORT_FILE;
  return tessi_oncoming(cell, direction) * TESSI_TOLL_AGAINST + file * TESSI_TOLL_FILING;
}

static inline uint32_t tessi_toll_of_queue(const tess_nav_t *nav, tessi_node_t node,
                                           const tessi_crowd_cell_t *cell) {
  if (cell->traffic <= TESSI_SHORT_QUEUE || !tessi_is_narrow(nav, node)) return 0;
  return (cell->traffic - (uint32_t)TESSI_SHORT_QUEUE) * TESSI_TOLL_QUEUEING;
}

/* ---- The two ways of steering ---- */

enum { TESSI_STEERED_STEPS = 56 };

/* The steps that are to be steered, of which there are some. */
typedef struct {
  const tess_crowd_t *crowd;
  const tessi_agent_t *agent;
  const tess_nav_t *nav;
  bool wary;      /* the crowd has obstacles */
  bool is_barred; /* by one, where it ends */
  bool is_narrow; /* anywhere */
  tess_coord_t target;
  tessi_node_t target_node;
  uint32_t steps;
  uint32_t directions;                                         /* a bit for each that it takes */
  uint32_t tolls, queue_tolls, lane_tolls, traffic, strangers; /* sums over its steps */
  uint64_t cost, span; /* as routes count them, on this ground and on open ground */
  uint64_t cost_scale; /* from the costs of routes to prices, times 2^32 */
} tessi_stretch_t;

static inline uint64_t tessi_price_scale(uint64_t times, uint64_t over) {
  return ((times * TESSI_STEP_PRICE << 32) + over - 1) / over;
}

void tessi_change_lanes(const tessi_stretch_t *given, tessi_bend_t *bend);
void tessi_seek_side_streets(const tessi_stretch_t *stretch, tessi_visit_room_t *room,
                             tessi_bend_t *bend);

#endif
