/* Pure pursuit: with each step, the line heads for the tile a few steps further on. On a staircase
 * it settles on the straight line through the steps, and it ends on the centre of the last tile. */
#include "crowd/route/lean.h"

enum {
  LOOK_AHEAD = 4,                       /* steps */
  MOST_LEAN = TESSI_LEAN_PARTS * 2 / 5, /* so that it stays well inside its tile */
  SIDE_LENGTH = 5,
  DIAGONAL_LENGTH = 7
};

static tess_coord_t scaled(tess_coord_t vector, int32_t times, int32_t over) {
  return (tess_coord_t){vector.x * times / over, vector.y * times / over, vector.z * times / over};
}

static int32_t squared(const tessi_moves_t *moves, tess_coord_t vector) {
  return (int32_t)tessi_moves_squared(moves, vector);
}

static int32_t length_of(const tessi_moves_t *moves, uint32_t code) {
  return code < moves->side_count ? SIDE_LENGTH : DIAGONAL_LENGTH;
}

/* It leans towards no wall, and not too far. */
static tess_coord_t restrain(const tess_nav_t *nav, tessi_node_t node, tess_coord_t lean) {
  const tessi_moves_t *moves = tessi_nav_moves(nav);
  for (uint32_t closed = ~tessi_nav_exits(nav, node) & ((1U << moves->side_count) - 1); closed;
       closed &= closed - 1) {
    const tess_coord_t side = moves->vector[tessi_lowest_bit(closed)];
    const int32_t twice_along =
        squared(moves, tessi_coord_add(lean, side)) - squared(moves, lean) - 1;
    if (twice_along > 0) lean = tessi_coord_sub(lean, scaled(side, twice_along, 2));
  }
  while (squared(moves, lean) > MOST_LEAN * MOST_LEAN) lean = scaled(lean, 7, 8);
  return lean;
}

/* The lean that an agent's last step leads to, from a lean of `before`. */
static tess_coord_t pursue(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                           tess_coord_t before, uint32_t steps) {
  if (agent->last_code >= TESSI_STAY) return (tess_coord_t){0};
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const tessi_moves_t *moves = tessi_nav_moves(nav);
  tess_coord_t aim = {0};
  int32_t ahead = 0;
  for (uint32_t i = 0, code; i < steps && (code = tessi_route_peek(crowd, agent, i)) < moves->count;
       i++) {
    aim = tessi_coord_add(aim, moves->vector[code]);
    ahead += length_of(moves, code);
  }
  const tess_coord_t start =
      tessi_coord_sub(before, scaled(moves->vector[agent->last_code], TESSI_LEAN_PARTS, 1));
  const tess_coord_t way = tessi_coord_sub(scaled(aim, TESSI_LEAN_PARTS, 1), start);
  const int32_t taken = length_of(moves, agent->last_code);
  return restrain(nav, agent->node, tessi_coord_add(start, scaled(way, taken, taken + ahead)));
}

static tess_coord_t unpack(const int8_t *lean) {
  return (tess_coord_t){lean[0], lean[1], lean[2]};
}

void tessi_lean_into_step(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  const tess_coord_t lean = pursue(crowd, agent, unpack(record->leans[1]), LOOK_AHEAD);
  memcpy(record->leans[0], record->leans[1], sizeof record->leans[0]);
  record->leans[1][0] = (int8_t)lean.x;
  record->leans[1][1] = (int8_t)lean.y;
  record->leans[1][2] = (int8_t)lean.z;
}

/* One that has no speed is seen only on its tiles, so it needs no memory: a quarter of the way to
 * the tile before and to the tile after takes the corners off. */
void tessi_leans_of(const tess_crowd_t *crowd, const tessi_agent_t *agent, tess_coord_t *before,
                    tess_coord_t *now) {
  *before = unpack(tessi_record_of(crowd, agent)->leans[0]);
  *now = unpack(tessi_record_of(crowd, agent)->leans[1]);
  if (agent->speed) return;
  const tessi_moves_t *moves = tessi_nav_moves(tessi_nav_of(crowd, agent));
  const uint32_t next = tessi_route_peek(crowd, agent, 0);
  if (agent->last_code >= moves->count || next >= moves->count) return;
  *now = scaled(tessi_coord_sub(moves->vector[next], moves->vector[agent->last_code]),
                TESSI_LEAN_PARTS, 4);
  while (squared(moves, *now) > MOST_LEAN * MOST_LEAN) *now = scaled(*now, 7, 8);
  *before = scaled(*now, -1, 1);
}
