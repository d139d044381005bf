#include "nav/hierarchy/sweep.h"

#include <string.h>

/* A step out of the box is weighed too, but leads to no distance. */
TESSI_INLINE void weigh_steps(tessi_sweep_t *sweep) {
  const tessi_window_t *window = sweep->window;
  const ptrdiff_t first = tessi_window_index(window, sweep->box.min);
  const ptrdiff_t last = tessi_window_index(window, sweep->box.max);
  for (uint32_t direction = 0; direction < sweep->moves->count; direction++) {
    tessi_weight_t *restrict steps = &sweep->steps[(size_t)direction * window->count];
    const tessi_cell_t *cells = window->cells.items;
    const uint16_t *costs = window->costs.items;
    const ptrdiff_t offset = window->offset[direction];
    const uint32_t factor = sweep->factor[direction];
    for (ptrdiff_t at = first; at <= last; at++)
      steps[at] = factor * costs[at + offset] | ((cells[at] >> direction & 1U) - 1) >> 1;
  }
}

/* Gives whether the tile came nearer to some portal. */
TESSI_INLINE bool pull(const tessi_weight_t *steps, size_t plane, tessi_weight_t *distances,
                       const ptrdiff_t *offsets, uint32_t directions) {
  tessi_weight_t least[TESSI_LANES];
  TESSI_FOR_LANES(lane) least[lane] = TESSI_NO_WEIGHT;
  TESSI_UNROLL(10)
  for (uint32_t direction = 0; direction < directions; direction++) {
    const tessi_weight_t *beyond = distances + offsets[direction] * TESSI_LANES;
    const tessi_weight_t step = steps[direction * plane];
    TESSI_FOR_LANES(lane) least[lane] = TESSI_MIN(least[lane], beyond[lane] + step);
  }
  return tessi_lower_to(distances, least);
}

/* Each bit of `order` reverses an axis. Gives whether anything changed. */
TESSI_INLINE bool sweep_once(const tessi_sweep_t *sweep, uint32_t order, uint32_t directions) {
  const tessi_window_t *window = sweep->window;
  const tess_box_t box = sweep->box;
  const tess_coord_t extent = tessi_box_extent(box);
  const tessi_weight_t *steps = sweep->steps;
  tessi_weight_t *distances = sweep->distances;
  const uint16_t *costs = window->costs.items;
  uint8_t *pending = sweep->pending;
  const size_t plane = window->count;
  ptrdiff_t offsets[TESSI_MAX_DIRECTIONS];
  memcpy(offsets, window->offset, sizeof offsets);
  const ptrdiff_t along = order & 1 ? -1 : 1;
  bool changed = false;
  for (int32_t z = 0; z < extent.z; z++)
    for (int32_t y = 0; y < extent.y; y++) {
      const tess_coord_t first = {order & 1 ? box.max.x : box.min.x,
                                  order & 2 ? box.max.y - y : box.min.y + y,
                                  order & 4 ? box.max.z - z : box.min.z + z};
      ptrdiff_t at = tessi_window_index(window, first);
      for (int32_t x = 0; x < extent.x; x++, at += along) {
        if (!(pending[at] & (costs[at] != 0))) continue;
        pending[at] = 0;
        if (!pull(&steps[at], plane, &distances[at * TESSI_LANES], offsets, directions)) continue;
        changed = true;
        TESSI_UNROLL(10)
        for (uint32_t i = 0; i < directions; i++) pending[at + offsets[i]] = 1;
      }
    }
  return changed;
}

TESSI_INLINE void write_flow(tessi_sweep_t *sweep, uint32_t directions) {
  static const uint32_t shifts[TESSI_LANES] = {0, 4, 8, 12, 16, 20, 24, 28};
  const tessi_window_t *window = sweep->window;
  const size_t plane = window->count;
  const int32_t length = tessi_box_extent(sweep->box).x;
  uint32_t *flow = sweep->flow, heavy[TESSI_LANES] = {0};
  TESSI_FOR_ROWS(first, sweep->box) {
    ptrdiff_t at = tessi_window_index(window, first);
    for (int32_t x = 0; x < length; x++, at++) {
      const tessi_weight_t *distances = &sweep->distances[at * TESSI_LANES];
      uint32_t ways[TESSI_LANES], word = 0;
      TESSI_FOR_LANES(lane) ways[lane] = TESSI_NO_FLOW;
      TESSI_UNROLL(10)
      for (uint32_t direction = 0; direction < directions; direction++) {
        const tessi_weight_t *beyond = distances + window->offset[direction] * TESSI_LANES;
        const tessi_weight_t step = sweep->steps[direction * plane + (size_t)at];
        TESSI_FOR_LANES(lane)
        ways[lane] = beyond[lane] + step == distances[lane] ? direction : ways[lane];
      }
      TESSI_FOR_LANES(lane) {
        const bool none = distances[lane] == TESSI_NO_WEIGHT;
        heavy[lane] |= none ? 0 : distances[lane];
        word |= (none ? TESSI_NO_FLOW : ways[lane]) << shifts[lane];
      }
      *flow++ = word;
    }
  }
  TESSI_FOR_LANES(lane) sweep->too_heavy |= heavy[lane] >= TESSI_HEAVIEST_LEG / 2;
}

TESSI_INLINE void settle_with(tessi_sweep_t *sweep, uint32_t directions) {
  /* Each order is followed by its reverse, and in turn every pair of axes goes every way. */
  static const uint8_t orders[] = {0, 7, 5, 2, 3, 4, 6, 1};
  for (uint32_t turn = 0; sweep_once(sweep, orders[turn % TESSI_COUNT(orders)], directions);)
    turn++;
  write_flow(sweep, directions);
}

TESSI_INLINE void settle_kernel(tessi_sweep_t *sweep) {
  switch (sweep->moves->count) {
  case 4: settle_with(sweep, 4); break;
  case 6: settle_with(sweep, 6); break;
  case 8: settle_with(sweep, 8); break;
  default: settle_with(sweep, TESSI_MAX_DIRECTIONS);
  }
}

TESSI_VECTORIZED(weigh, weigh_steps, tessi_sweep_t)
TESSI_VECTORIZED(settle, settle_kernel, tessi_sweep_t)

tess_status_t tessi_sweep_init(tessi_sweep_t *sweep, tessi_builder_t *builder, tess_box_t box,
                               const uint32_t *factor) {
  const tessi_moves_t *moves = &builder->clusters->nav->moves;
  const uint64_t tiles = builder->window.count;
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->step_weights, tiles * moves->count));
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->distances, tiles * TESSI_LANES));
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->pending, tiles));
  *sweep = (tessi_sweep_t){.window = &builder->window,
                           .moves = moves,
                           .factor = factor,
                           .box = box,
                           .wide = builder->clusters->wide,
                           .steps = builder->step_weights.items,
                           .distances = builder->distances.items,
                           .pending = builder->pending.items};
  weigh(sweep->wide, sweep);
  return TESS_OK;
}

void tessi_sweep_clear(const tessi_sweep_t *sweep) {
  tessi_fill_weights(sweep->distances, (size_t)sweep->window->count * TESSI_LANES);
  memset(sweep->pending, 0, sweep->window->count);
}

void tessi_sweep_aim(const tessi_sweep_t *sweep, uint32_t lane, tess_coord_t end) {
  const ptrdiff_t at = tessi_window_index(sweep->window, end);
  sweep->distances[at * TESSI_LANES + (ptrdiff_t)lane] = 0;
  for (uint32_t i = 0; i < sweep->moves->count; i++)
    sweep->pending[at + sweep->window->offset[i]] = 1;
}

void tessi_sweep_settle(tessi_sweep_t *sweep, uint32_t *flow) {
  sweep->flow = flow;
  settle(sweep->wide, sweep);
}
