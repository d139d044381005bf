/* A* over jump points. An arrival's code is the direction of the scan that ended on it. */
#include "nav/jumps.h"
#include "nav/searcher.h"

#include <string.h>

enum { EXPANSION_WORK = 4, SWEPT_TILES_PER_WORK = 8, ANY_DIRECTION = 8 };

static const int8_t along_u[] = {1, -1, 0, 0, 1, -1, 1, -1};
static const int8_t along_v[] = {0, 0, 1, -1, 1, -1, -1, 1};

/* A tile on the way, and how far the goal is from it. */
typedef struct {
  tessi_node_t node;
  int32_t u, v;
  uint64_t cost;
} place_t;

/* What stays the same while one arrival is expanded. */
typedef struct {
  tess_search_t *search;
  const uint8_t *signs;
  const tessi_scan_lengths_t *lengths;
  uint32_t row;
  uint64_t straight, diagonal; /* without diagonals, what two straight steps cost */
  uint32_t parent;
} jumper_t;

#define KERNEL_PART static inline __attribute__((always_inline))

KERNEL_PART uint32_t offset_of(const jumper_t *jumper, uint32_t direction) {
  return (uint32_t)along_u[direction] + (uint32_t)along_v[direction] * jumper->row;
}

KERNEL_PART place_t moved(const jumper_t *jumper, place_t place, uint32_t direction,
                          uint32_t steps) {
  return (place_t){
      place.node + steps * offset_of(jumper, direction),
      place.u - (int32_t)steps * along_u[direction], place.v - (int32_t)steps * along_v[direction],
      place.cost + steps * (direction < TESSI_PLANE_SIDES ? jumper->straight : jumper->diagonal)};
}

KERNEL_PART void arrive(const jumper_t *jumper, place_t place, uint32_t direction) {
  tessi_frontier_t *frontier = &jumper->search->frontier;
  const uint32_t known = tessi_frontier_cost(frontier, place.node);
  if (place.cost >= known) {
    jumper->search->overflowed |= known == TESS_NO_COST;
    return;
  }
  const uint32_t u = (uint32_t)abs(place.u), v = (uint32_t)abs(place.v), both = TESSI_MIN(u, v);
  const uint64_t key = place.cost + (u + v - 2 * both) * jumper->straight + both * jumper->diagonal;
  if (key >= TESS_NO_COST) {
    jumper->search->overflowed = true;
    return;
  }
  tessi_frontier_add(frontier, (tessi_arrival_t){place.node, (uint32_t)place.cost, (uint32_t)key,
                                                 jumper->parent, 0, direction});
}

KERNEL_PART uint32_t scan_length(const jumper_t *jumper, tessi_node_t node, uint32_t direction) {
  uint32_t skipped = 0;
  while (jumper->lengths[node].by_direction[direction] == TESSI_LONG_SCAN) {
    skipped += TESSI_LONG_SCAN - 1;
    node += (TESSI_LONG_SCAN - 1) * offset_of(jumper, direction);
  }
  return skipped + jumper->lengths[node].by_direction[direction];
}

KERNEL_PART void scan_for_jump_point(const jumper_t *jumper, place_t place, uint32_t direction) {
  if (!(jumper->signs[place.node] >> direction & 1)) return;
  const uint32_t length = scan_length(jumper, place.node, direction);
  arrive(jumper, moved(jumper, place, direction, length), direction);
}

/* The goal must be in line with the place, in a direction that scans have. */
static void scan_for_goal(const jumper_t *jumper, place_t place) {
  const uint32_t direction = place.v ? 2 + (place.v < 0) : place.u < 0;
  const uint32_t steps = (uint32_t)abs(place.u + place.v);
  if (steps <= scan_length(jumper, place.node, direction))
    arrive(jumper, moved(jumper, place, direction, steps), direction);
}

/* Scans in directions `a` and `b` from each tile of the sweep. */
KERNEL_PART void sweep(const jumper_t *jumper, place_t from, uint32_t direction, uint32_t a,
                       uint32_t b) {
  const uint32_t onward = 1U << direction, telling = onward | 1U << a | 1U << b;
  const uint32_t offset = offset_of(jumper, direction);
  uint32_t steps = 0;
  for (tessi_node_t node = from.node; jumper->signs[node] & onward;) {
    do {
      node += offset;
      steps++;
    } while ((jumper->signs[node] & telling) == onward);
    const place_t place = moved(jumper, from, direction, steps);
    scan_for_jump_point(jumper, place, a);
    scan_for_jump_point(jumper, place, b);
  }
  const int32_t to_row = from.v * along_v[direction], to_column = from.u * along_u[direction];
  const int32_t to_line = along_u[direction] ? TESSI_MIN(to_row, to_column) : to_row;
  if ((uint32_t)(to_line - 1) < steps)
    scan_for_goal(jumper, moved(jumper, from, direction, (uint32_t)to_line));
  jumper->search->work += steps / SWEPT_TILES_PER_WORK;
}

/* Goes on in the directions whose bits are set. Each call names its directions as constants. */
KERNEL_PART void expand_without_diagonals(const jumper_t *jumper, place_t place, uint32_t ways) {
  if (place.v == 0) scan_for_goal(jumper, place);
  if (ways & 1 << 0) scan_for_jump_point(jumper, place, 0);
  if (ways & 1 << 1) scan_for_jump_point(jumper, place, 1);
  if (ways & 1 << 2) sweep(jumper, place, 2, 0, 1);
  if (ways & 1 << 3) sweep(jumper, place, 3, 0, 1);
}

KERNEL_PART void expand_with_diagonals(const jumper_t *jumper, place_t place, uint32_t ways) {
  if (place.u == 0 || place.v == 0) scan_for_goal(jumper, place);
  if (ways & 1 << 0) scan_for_jump_point(jumper, place, 0);
  if (ways & 1 << 1) scan_for_jump_point(jumper, place, 1);
  if (ways & 1 << 2) scan_for_jump_point(jumper, place, 2);
  if (ways & 1 << 3) scan_for_jump_point(jumper, place, 3);
  if ((ways & 0x5) == 0x5) sweep(jumper, place, 4, 0, 2);
  if ((ways & 0xA) == 0xA) sweep(jumper, place, 5, 1, 3);
  if ((ways & 0x9) == 0x9) sweep(jumper, place, 6, 0, 3);
  if ((ways & 0x6) == 0x6) sweep(jumper, place, 7, 1, 2);
}

static place_t place_of(uint32_t row, tessi_node_t node, tessi_node_t goal, uint32_t cost) {
  return (place_t){node, (int32_t)(goal % row - node % row), (int32_t)(goal / row - node / row),
                   cost};
}

static jumper_t make_jumper(tess_search_t *search) {
  const tess_nav_t *nav = search->nav;
  const uint64_t cost = nav->cheapest;
  return (jumper_t){.search = search,
                    .signs = nav->jumps->signs,
                    .lengths = nav->jumps->lengths,
                    .row = nav->moves.offset[2],
                    .straight = cost * nav->moves.straight,
                    .diagonal = cost * (nav->moves.diagonals ? TESS_COST_DIAGONAL : 2)};
}

static tess_status_t begin(tess_search_t *search) {
  const tessi_grid_t *grid = &search->nav->grid;
  const jumper_t jumper = make_jumper(search);
  arrive(&jumper,
         place_of(jumper.row, tessi_grid_node(grid, search->request.start),
                  tessi_grid_node(grid, search->aim.tile), 0),
         ANY_DIRECTION);
  return TESS_OK;
}

static tess_status_t run(tess_search_t *search, uint64_t limit) {
  const tess_nav_t *nav = search->nav;
  tessi_frontier_t *frontier = &search->frontier;
  const tessi_node_t goal = tessi_grid_node(&nav->grid, search->aim.tile);
  jumper_t jumper = make_jumper(search);
  /* Four sweeps, each with two scans a tile and one for the goal, and the tile's own scans. */
  const uint32_t rows = nav->cells.count / jumper.row;
  const uint64_t most =
      8 * (uint64_t)(nav->moves.diagonals ? TESSI_MIN(rows, jumper.row) : rows) + 9;
  for (; search->work < limit; search->work += EXPANSION_WORK) {
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, most));
    jumper.parent = tessi_frontier_take(frontier);
    const tessi_arrival_t from = frontier->arrivals.items[jumper.parent];
    if (jumper.parent == 0 || from.node == goal) {
      search->progress = jumper.parent ? TESSI_ARRIVED : TESSI_EXHAUSTED;
      search->last = jumper.parent;
      break;
    }
    const place_t place = place_of(jumper.row, from.node, goal, from.cost);
    const uint32_t ways = from.code == ANY_DIRECTION
                              ? 0xF
                              : 1U << from.code | tessi_jump_turns(nav, from.node, from.code);
    if (nav->moves.diagonals)
      expand_with_diagonals(&jumper, place, ways);
    else
      expand_without_diagonals(&jumper, place, ways);
  }
  return TESS_OK;
}

static tess_status_t repeat_code(tess_search_t *search, uint32_t code, uint32_t count) {
  if (count == 0) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE_MORE(search->env, &search->codes, count));
  memset(&search->codes.items[search->codes.count], (int)code, count);
  search->codes.count += count;
  return TESS_OK;
}

static tess_status_t trace(tess_search_t *search) {
  const tessi_arrival_t *arrivals = search->frontier.arrivals.items;
  const tessi_moves_t *moves = &search->nav->moves;
  for (uint32_t at = search->last; arrivals[at].parent; at = arrivals[at].parent) {
    const place_t leg =
        place_of(moves->offset[2], arrivals[arrivals[at].parent].node, arrivals[at].node, 0);
    const uint32_t u = (uint32_t)abs(leg.u), v = (uint32_t)abs(leg.v);
    const uint32_t swept = moves->diagonals ? TESSI_MIN(u, v) : v;
    const uint32_t diagonal = ((leg.u < 0) == (leg.v < 0) ? 4U : 6U) + (leg.u < 0);
    TESSI_TRY(repeat_code(search, arrivals[at].code, moves->diagonals ? u + v - 2 * swept : u));
    TESSI_TRY(repeat_code(search, moves->diagonals ? diagonal : 2U + (leg.v < 0), swept));
  }
  return TESS_OK;
}

const tessi_kernel_t tessi_jump_kernel = {begin, run, trace};
