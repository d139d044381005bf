#include "nav/jumps.h"

#include "nav/compile.h"

bool tessi_jumps_apply(const tess_nav_t *nav) {
  return !nav->grid.paged && !nav->grid.deep && !nav->moves.hex &&
         nav->moves.diagonals != TESS_DIAGONALS_ONE_CLEAR && nav->cheapest == nav->dearest &&
         nav->links.by_heading[TESSI_FORWARD].count == 0;
}

/* Works out one scan from the next tile's, and gives whether it changed. */
static inline bool update_scan(const tess_nav_t *nav, tessi_node_t node, uint32_t direction) {
  tessi_jumps_t *jumps = nav->jumps;
  const uint32_t bit = 1U << direction;
  uint32_t length = 0, sign = 0;
  if (nav->cells.items[node] & bit) {
    const tessi_node_t next = node + nav->moves.offset[direction];
    const bool stops = tessi_jump_turns(nav, next, direction);
    const uint32_t onward = jumps->lengths[next].by_direction[direction];
    length = stops ? 1 : TESSI_MIN(onward + 1, TESSI_LONG_SCAN);
    sign = stops ? bit : jumps->signs[next] & bit;
  }
  uint8_t *stored = &jumps->lengths[node].by_direction[direction];
  const bool changed = *stored != length || (jumps->signs[node] & bit) != sign;
  *stored = (uint8_t)length;
  jumps->signs[node] = (uint8_t)((jumps->signs[node] & ~bit) | sign);
  return changed;
}

static void update_sweeps(const tess_nav_t *nav, tessi_node_t node) {
  const uint32_t scans = (1U << tessi_scan_count(&nav->moves)) - 1;
  uint8_t *signs = &nav->jumps->signs[node];
  *signs = (uint8_t)((*signs & scans) | (nav->cells.items[node] & ~scans));
}

static void build(const tess_nav_t *nav) {
  const uint32_t count = nav->cells.count;
  for (tessi_node_t node = 0; node < count; node++) update_sweeps(nav, node);
  for (uint32_t direction = 0; direction < tessi_scan_count(&nav->moves); direction += 2) {
    for (tessi_node_t node = count; node-- > 0;) update_scan(nav, node, direction);
    for (tessi_node_t node = 0; node < count; node++) update_scan(nav, node, direction + 1);
  }
}

/* Passes a changed scan on to the tiles behind it whose scans run through it. */
static void pass_back(const tessi_jumps_t *jumps, tessi_node_t node, uint32_t direction,
                      uint32_t back) {
  tessi_scan_lengths_t *lengths = jumps->lengths;
  uint8_t *signs = jumps->signs;
  const uint32_t bit = 1U << direction, sign = signs[node] & bit;
  uint32_t length = lengths[node].by_direction[direction];
  for (node += back; length < TESSI_LONG_SCAN; node += back) {
    if (lengths[node].by_direction[direction] < 2) return;
    lengths[node].by_direction[direction] = (uint8_t)++length;
    signs[node] = (uint8_t)((signs[node] & ~bit) | sign);
  }
  for (; lengths[node].by_direction[direction] >= 2; node += back) {
    if (lengths[node].by_direction[direction] == TESSI_LONG_SCAN && (signs[node] & bit) == sign)
      return;
    lengths[node].by_direction[direction] = TESSI_LONG_SCAN;
    signs[node] = (uint8_t)((signs[node] & ~bit) | sign);
  }
}

/* Works back from `node` through `changed` tiles, and on for as long as scans change. */
static void repair_line(const tess_nav_t *nav, tessi_node_t node, uint32_t direction,
                        uint32_t changed) {
  const uint32_t back = nav->moves.offset[tessi_opposite(direction)];
  for (; changed > 0; changed--, node += back) update_scan(nav, node, direction);
  if (update_scan(nav, node, direction)) pass_back(nav->jumps, node, direction, back);
}

static void repair_box(const tess_nav_t *nav, tess_box_t box) {
  const uint32_t row = nav->moves.offset[2];
  const tessi_node_t low = tessi_grid_node(&nav->grid, box.min);
  const tessi_node_t high = tessi_grid_node(&nav->grid, box.max);
  const uint32_t width = (high - low) % row + 1, height = (high - low) / row + 1;
  for (uint32_t v = 0; v < height; v++) {
    for (uint32_t u = 0; u < width; u++) update_sweeps(nav, low + v * row + u);
    repair_line(nav, high - v * row, 0, width);
    repair_line(nav, low + v * row, 1, width);
  }
  for (uint32_t u = 0; nav->moves.diagonals && u < width; u++) {
    repair_line(nav, high - u, 2, height);
    repair_line(nav, low + u, 3, height);
  }
}

static tess_status_t make_room(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  if (!nav->jumps) nav->jumps = TESSI_NEW(env, tessi_jumps_t, 1);
  tessi_jumps_t *jumps = nav->jumps;
  if (!jumps) return TESS_ERROR_MEMORY;
  if (!jumps->signs) jumps->signs = TESSI_NEW(env, uint8_t, nav->cells.count);
  if (!jumps->lengths) jumps->lengths = TESSI_NEW(env, tessi_scan_lengths_t, nav->cells.count);
  if (!jumps->signs || !jumps->lengths) return TESS_ERROR_MEMORY;
  return tessi_compiler_watch(nav, &jumps->watch);
}

/* A repair may run back along the whole of each line that it starts, so many cost more than a build.
 */
static bool is_worth_repairing(const tess_nav_t *nav) {
  enum { LINES_FOR_EACH_OF_THE_MAP = 8 };
  const tessi_watch_t *watch = &nav->jumps->watch;
  uint64_t lines = 0;
  for (uint32_t i = 0; i < tessi_watch_count(watch); i++) {
    const tess_coord_t extent = tessi_box_extent(watch->by_slot.items[watch->listed.items[i]].bounds);
    lines += (uint64_t)(extent.x + extent.y + extent.z);
  }
  const uint32_t row = nav->moves.offset[2];
  return lines < LINES_FOR_EACH_OF_THE_MAP * ((uint64_t)row + nav->cells.count / row);
}

tess_status_t tessi_jumps_refresh(tess_nav_t *nav) {
  const bool built = nav->jumps && nav->jumps->built;
  if (!built) TESSI_TRY(make_room(nav));
  tessi_watch_t *watch = &nav->jumps->watch;
  if (built && tessi_watch_count(watch) == 0) return TESS_OK;
  if (built && is_worth_repairing(nav)) {
    for (uint32_t i = 0; i < tessi_watch_count(watch); i++)
      repair_box(nav, watch->by_slot.items[watch->listed.items[i]].bounds);
  } else {
    build(nav);
  }
  nav->jumps->built = true;
  tessi_watch_clear(watch);
  return TESS_OK;
}

void tessi_jumps_destroy(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  if (!nav->jumps) return;
  tessi_release(env, nav->jumps->signs);
  tessi_release(env, nav->jumps->lengths);
  tessi_watch_free(env, &nav->jumps->watch);
  tessi_release(env, nav->jumps);
}
