#include "nav/jumps.h"

#include "nav/compile.h"

bool tessi_jumps_apply(const tess_nav_t *nav) {
  return !nav->grid.paged && !nav->grid.deep && !nav->moves.hex &&
         nav->moves.diagonals != TESS_DIAGONALS_ONE_CLEAR && nav->cheapest == nav->dearest &&
         nav->links.by_heading[TESSI_FORWARD].count == 0;
}

/* The tables for the scans in one direction. */
typedef struct {
  const tessi_cell_t *cells;
  uint8_t *signs;
  tessi_scan_lengths_t *lengths;
  uint32_t direction, offset;
} scans_t;

static scans_t scans_in(const tess_nav_t *nav, uint32_t direction) {
  return (scans_t){nav->cells.items, nav->jumps->signs, nav->jumps->lengths, direction,
                   nav->moves.offset[direction]};
}

/* One tile's scan. Along a line it is carried in registers, not read back. */
typedef struct {
  uint32_t length;
  uint32_t signs; /* only the direction's bit counts */
} scan_t;

TESSI_INLINE scan_t get_scan(scans_t scans, tessi_node_t node) {
  return (scan_t){scans.lengths[node].by_direction[scans.direction], scans.signs[node]};
}

/* Gives whether that changed anything. */
TESSI_INLINE bool set_scan(scans_t scans, tessi_node_t node, scan_t scan) {
  const scan_t old = get_scan(scans, node);
  const uint32_t flip = (old.signs ^ scan.signs) & 1U << scans.direction;
  scans.lengths[node].by_direction[scans.direction] = (uint8_t)scan.length;
  scans.signs[node] = (uint8_t)(old.signs ^ flip);
  return (old.length ^ scan.length) | flip;
}

/* Works out a scan from the next tile's. The next node must exist, if only in the margin. */
TESSI_INLINE scan_t scan_from(scans_t scans, tessi_node_t node, scan_t next) {
  const uint32_t cell = scans.cells[node], next_cell = scans.cells[node + scans.offset];
  const uint32_t moves = 0 - (cell >> scans.direction & 1);
  const uint32_t stops = 0 - (uint32_t)(tessi_jump_turns(cell, next_cell, scans.direction) != 0);
  return (scan_t){TESSI_MIN((next.length & ~stops) + 1, TESSI_LONG_SCAN) & moves,
                  (next.signs | stops) & moves};
}

TESSI_INLINE void update_scan(scans_t scans, tessi_node_t node) {
  set_scan(scans, node, scan_from(scans, node, get_scan(scans, node + scans.offset)));
}

static void update_sweeps(const tess_nav_t *nav, tessi_node_t first, uint32_t count) {
  const uint32_t scans = (1U << tessi_scan_count(&nav->moves)) - 1;
  const tessi_cell_t *cells = &nav->cells.items[first];
  uint8_t *signs = &nav->jumps->signs[first];
  for (size_t i = 0; i < count; i++) signs[i] = (uint8_t)((signs[i] & scans) | (cells[i] & ~scans));
}

static void build(const tess_nav_t *nav) {
  const tessi_node_t low = tessi_grid_node(&nav->grid, nav->world->shape.bounds.min);
  const tessi_node_t high = tessi_grid_node(&nav->grid, nav->world->shape.bounds.max);
  update_sweeps(nav, 0, nav->cells.count);
  for (uint32_t direction = 0; direction < tessi_scan_count(&nav->moves); direction += 2) {
    const scans_t rising = scans_in(nav, direction), falling = scans_in(nav, direction + 1);
    for (tessi_node_t node = high; node >= low; node--) update_scan(rising, node);
    for (tessi_node_t node = low; node <= high; node++) update_scan(falling, node);
  }
}

/* Works back from `node` through `changed` tiles, and on for as long as scans change. */
TESSI_INLINE void repair_line(scans_t scans, tessi_node_t node, uint32_t changed) {
  scan_t scan = get_scan(scans, node + scans.offset);
  for (; changed > 0; changed--, node -= scans.offset)
    set_scan(scans, node, scan = scan_from(scans, node, scan));
  /* From here the cells are as they were, so a scan of 2 or more still runs through the next tile.
   */
  for (scan = scan_from(scans, node, scan); set_scan(scans, node, scan);) {
    node -= scans.offset;
    if (get_scan(scans, node).length < 2) return;
    scan.length = TESSI_MIN(scan.length + 1, TESSI_LONG_SCAN);
  }
}

static void repair_box(const tess_nav_t *nav, tess_box_t box) {
  const uint32_t row = nav->moves.offset[2];
  const tessi_node_t low = tessi_grid_node(&nav->grid, box.min);
  const tessi_node_t high = tessi_grid_node(&nav->grid, box.max);
  const uint32_t width = (high - low) % row + 1, height = (high - low) / row + 1;
  for (uint32_t v = 0; v < height; v++) {
    update_sweeps(nav, low + v * row, width);
    repair_line(scans_in(nav, 0), high - v * row, width);
    repair_line(scans_in(nav, 1), low + v * row, width);
  }
  for (uint32_t u = 0; nav->moves.diagonals && u < width; u++) {
    repair_line(scans_in(nav, 2), high - u, height);
    repair_line(scans_in(nav, 3), low + u, height);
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

/* A repair may run back along the whole of each line that it starts, so many cost more than a
 * build.
 */
static bool is_worth_repairing(const tess_nav_t *nav) {
  enum { LINES_FOR_EACH_OF_THE_MAP = 8 };
  const tessi_watch_t *watch = &nav->jumps->watch;
  uint64_t lines = 0;
  for (uint32_t i = 0; i < tessi_watch_count(watch); i++) {
    const tess_coord_t extent =
        tessi_box_extent(watch->by_slot.items[watch->listed.items[i]].bounds);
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
