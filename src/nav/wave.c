/* The breadth-first flood of a whole dense world in which every step costs 1. */
#include "nav/distances.h"
#include "nav/searcher.h"

enum { WALL = 0, UNREACHED = UINT16_MAX, MAX_SIDES = 8 };

bool tessi_wave_applies(const tess_nav_t *nav, const tessi_flood_t *flood) {
  return !nav->grid.paged && !nav->moves.diagonals && nav->dearest == 1 &&
         nav->links.by_heading[TESSI_FORWARD].count == 0 && !flood->max_cost && !flood->bounded &&
         !flood->box && !flood->until;
}

/* Gives the length of the queue, or 0 if the marks run out. It has no branch to mispredict: every
 * neighbour is written to the queue, and only those that are new stay there. */
static inline __attribute__((always_inline)) size_t advance(uint16_t *marks, tessi_node_t *queue,
                                                            size_t tail, const tessi_moves_t *moves,
                                                            const uint32_t sides) {
  ptrdiff_t offsets[MAX_SIDES] = {1, -1};
  for (uint32_t side = 2; side < sides; side++) offsets[side] = (int32_t)moves->offset[side];
  for (size_t head = 0; head < tail; head++) {
    const ptrdiff_t node = queue[head];
    const uint32_t mark = marks[node] + 1U;
    if (mark == UNREACHED) return 0;
#pragma GCC unroll 8
    for (uint32_t side = 0; side < sides; side++) {
      const ptrdiff_t next = node + offsets[side];
      const uint32_t old = marks[next];
      queue[tail] = (tessi_node_t)next;
      tail += mark < old;
      marks[next] = (uint16_t)TESSI_MIN(old, mark);
    }
  }
  return tail;
}

tess_status_t tessi_wave_spread(tessi_distances_t *field, tess_search_t *search,
                                const tess_nav_t *nav) {
  const uint32_t nodes = nav->cells.count;
  TESSI_TRY(TESSI_RESERVE(search->env, &field->narrow, nodes));
  TESSI_TRY(TESSI_RESERVE(search->env, &search->wave, nodes));
  uint16_t *marks = field->narrow.items;
  const uint16_t *costs = nav->costs.items;
  for (size_t node = 0; node < nodes; node++) marks[node] = costs[node] ? UNREACHED : WALL;

  tessi_node_t *queue = search->wave.items;
  size_t tail = 0;
  for (uint32_t i = 1; i < search->frontier.arrivals.count; i++)
    marks[queue[tail++] = search->frontier.arrivals.items[i].node] = 1;
  switch (nav->moves.side_count) {
  case 4: tail = advance(marks, queue, tail, &nav->moves, 4); break;
  case 6: tail = advance(marks, queue, tail, &nav->moves, 6); break;
  default: tail = advance(marks, queue, tail, &nav->moves, MAX_SIDES);
  }
  if (tail) field->form = TESSI_FORM_NARROW;
  field->work = field->reached = (uint32_t)tail;
  return TESS_OK;
}
