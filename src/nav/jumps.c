#include "nav/jumps.h"

#include "nav/compile.h"

enum { LONG_STEPS = TESSI_JUMP_LONG / TESSI_JUMP_STEP };
_Static_assert(+TESSI_POST_SPACING < +LONG_STEPS, "a long scan must pass a post");

bool tessi_jumps_apply(const tess_nav_t *nav) {
  enum { TILES_PER_LINK = 32 };
  const tessi_moves_t *moves = &nav->moves;
  const uint32_t links = tessi_links_count(&nav->links);
  /* With links each jump takes longer, so they must be rare, and jumps must not all be short. */
  if (links > nav->open_count / TILES_PER_LINK ||
      (links && !moves->diagonals && tessi_nav_is_cluttered(nav)))
    return false;
  return !nav->grid.paged && moves->side_count == TESSI_PLANE_SIDES &&
         moves->diagonals != TESS_DIAGONALS_ONE_CLEAR && nav->cheapest == nav->dearest;
}

/* ---- Scans ---- */

static uint32_t reach_of_edits(const tess_nav_t *nav) {
  enum { SMALL_WORLD = 1024 };
  const tess_coord_t extent = tessi_box_extent(nav->world->shape.bounds);
  const int32_t side = TESSI_MAX(TESSI_MAX(extent.x, extent.y), nav->grid.deep ? 0 : extent.z);
  return side <= SMALL_WORLD ? (uint32_t)side : LONG_STEPS;
}

/* The tables for one direction. */
typedef struct {
  const tessi_cell_t *cells;
  uint8_t *signs, *scans;
  size_t scan_count;
  uint32_t direction, offset;
  tessi_jump_t granted; /* the turns that every long scan is taken to have */
} way_t;

TESSI_INLINE way_t way_of(const tess_nav_t *nav, uint32_t direction) {
  return (way_t){.cells = nav->cells.items,
                 .signs = nav->jumps->signs,
                 .scans = nav->jumps->scans + direction,
                 .scan_count = tessi_scan_count(&nav->moves),
                 .direction = direction,
                 .offset = nav->moves.offset[direction],
                 .granted = nav->jumps->reach > LONG_STEPS ? 0 : TESSI_JUMP_TURNS};
}

TESSI_INLINE uint8_t *scan_at(way_t way, tessi_node_t node) {
  return &way.scans[node * way.scan_count];
}

TESSI_INLINE tessi_jump_t one_longer(way_t way, tessi_jump_t jump) {
  return jump < TESSI_JUMP_LONG ? jump + TESSI_JUMP_STEP : jump | way.granted;
}

/* Works out a scan from the next tile's. The next node must exist, if only in the margin. */
TESSI_INLINE tessi_jump_t scan_from(way_t way, tessi_node_t node, tessi_jump_t next) {
  const uint32_t cell = way.cells[node], new_exits = way.cells[node + way.offset] & ~cell;
  if (cell & TESSI_CELL_LINKED && cell & TESSI_CELL_OPEN) return TESSI_JUMP_AT_LINK;
  const uint32_t turns = new_exits >> (way.direction < 2 ? 2 : 0) & TESSI_JUMP_TURNS;
  const uint32_t stops = 0 - (uint32_t)(turns != 0);
  return one_longer(way, (next & ~stops) | turns) & (0 - (cell >> way.direction & 1));
}

/* Copies the posts among a node and the `count` - 1 that come before it on its line. */
static void copy_posts(const tess_nav_t *nav, uint32_t direction, tessi_node_t node,
                       uint32_t count) {
  const way_t way = way_of(nav, direction);
  const tessi_posts_t *posts = &nav->jumps->posts[direction];
  const uint32_t row = nav->moves.offset[2];
  const uint64_t place = tessi_post_place(posts, node % row, node / row);
  for (uint32_t back = (uint32_t)(place % TESSI_POST_SPACING); back < count;
       back += TESSI_POST_SPACING) {
    const uint8_t jump = *scan_at(way, node - back * way.offset);
    posts->scans[(place - back) / TESSI_POST_SPACING] = jump < TESSI_JUMP_LONG ? jump : UINT8_MAX;
  }
}

TESSI_INLINE void update_signs_of(const tess_nav_t *nav, tessi_node_t first, size_t count,
                                  size_t scan_count) {
  const tessi_cell_t *restrict cells = &nav->cells.items[first];
  const uint8_t *restrict scans = &nav->jumps->scans[first * scan_count];
  uint8_t *restrict signs = &nav->jumps->signs[first];
  for (size_t i = 0; i < count; i++) {
    uint32_t bits = cells[i] & TESSI_CELL_LINKED ? 0 : cells[i] & UINT32_MAX << scan_count;
    for (size_t way = 0; way < scan_count; way++)
      bits |= scans[i * scan_count + way] & TESSI_JUMP_TURNS ? 1U << way : 0;
    signs[i] = (uint8_t)bits;
  }
}

static void update_signs(const tess_nav_t *nav, tessi_node_t first, size_t count) {
  if (nav->moves.diagonals)
    update_signs_of(nav, first, count, TESSI_PLANE_SIDES);
  else
    update_signs_of(nav, first, count, 2);
}

/* ---- Building ---- */

/* Takes every tile after the next one in its direction. */
TESSI_INLINE void build_way(const tess_nav_t *nav, uint32_t direction) {
  const way_t way = way_of(nav, direction);
  const uint32_t row = nav->moves.offset[2], extent[] = {row, nav->cells.count / row};
  const tessi_node_t low = row, high = nav->cells.count - 1 - row;
  const bool falling = direction % 2;
  tessi_jump_t jump = 0;
  for (uint32_t i = 0; i <= high - low; i++) {
    const tessi_node_t node = falling ? low + i : high - i;
    jump = scan_from(way, node, direction < 2 ? jump : *scan_at(way, node + way.offset));
    *scan_at(way, node) = (uint8_t)jump;
  }
  const uint32_t axis = direction / 2, to_last = falling ? 0 : extent[axis] - 1;
  for (uint32_t line = 0; line < extent[1 - axis]; line++)
    copy_posts(nav, direction, (axis ? line : line * row) + to_last * way.offset, extent[axis]);
}

static void build(const tess_nav_t *nav) {
  build_way(nav, 0);
  build_way(nav, 1);
  if (nav->moves.diagonals) {
    build_way(nav, 2);
    build_way(nav, 3);
  }
  update_signs(nav, 0, nav->cells.count);
}

/* ---- Repairing ---- */

/* Works back from `first` through `count` changed tiles, and on for as long as scans change. */
TESSI_INLINE void repair_line(const tess_nav_t *nav, uint32_t direction, tessi_node_t first,
                              uint32_t count) {
  const way_t way = way_of(nav, direction);
  tessi_node_t node = first;
  tessi_jump_t jump = *scan_at(way, first + way.offset);
  for (uint32_t i = 0; i < count; i++, node -= way.offset)
    *scan_at(way, node) = (uint8_t)(jump = scan_from(way, node, jump));
  /* Further back the cells are as they were, so a scan of two steps still passes the next tile. */
  jump = scan_from(way, node, jump);
  for (tessi_jump_t old = *scan_at(way, node); old != jump; jump = one_longer(way, jump)) {
    *scan_at(way, node) = (uint8_t)jump;
    if (!(old & TESSI_JUMP_TURNS) != !(jump & TESSI_JUMP_TURNS))
      way.signs[node] ^= (uint8_t)(1U << direction);
    count++;
    node -= way.offset;
    old = *scan_at(way, node);
    if (old < 2 * TESSI_JUMP_STEP) break;
  }
  copy_posts(nav, direction, first, count);
}

/* The box lies on one floor. */
static void repair_box(const tess_nav_t *nav, tess_box_t box) {
  const uint32_t row = nav->moves.offset[2];
  const tessi_node_t low = tessi_grid_node(&nav->grid, box.min);
  const tessi_node_t high = tessi_grid_node(&nav->grid, box.max);
  const uint32_t width = (high - low) % row + 1, height = (high - low) / row + 1;
  for (uint32_t u = 0; nav->moves.diagonals && u < width; u++) {
    repair_line(nav, 2, high - u, height);
    repair_line(nav, 3, low + u, height);
  }
  for (uint32_t v = 0; v < height; v++) {
    repair_line(nav, 0, high - v * row, width);
    repair_line(nav, 1, low + v * row, width);
  }
  for (uint32_t v = 0; v < height; v++) update_signs(nav, low + v * row, width);
}

static void repair(const tess_nav_t *nav) {
  const tessi_watch_t *watch = &nav->jumps->watch;
  for (uint32_t i = 0; i < tessi_watch_count(watch); i++) {
    const tess_box_t changed = watch->by_slot.items[watch->listed.items[i]].bounds;
    for (tess_box_t box = changed; box.min.z <= changed.max.z; box.min.z = box.max.z + 1) {
      if (nav->grid.deep) box.max.z = box.min.z;
      repair_box(nav, box);
    }
  }
}

/* ---- Refreshing ---- */

static tess_status_t make_posts(const tess_nav_t *nav, uint32_t direction) {
  const int64_t row = nav->moves.offset[2], rows = nav->cells.count / row;
  const int64_t line = direction < 2 ? row : rows, along = direction % 2 ? -1 : 1;
  const size_t count = nav->cells.count / TESSI_POST_SPACING + 1 + sizeof(uint64_t);
  tessi_posts_t *posts = &nav->jumps->posts[direction];
  *posts = (tessi_posts_t){.scans = TESSI_NEW(&nav->world->env, uint8_t, count),
                           .origin = direction % 2 ? line - 1 : 0,
                           .per_u = direction < 2 ? along : line,
                           .per_v = direction < 2 ? line : along};
  return posts->scans ? TESS_OK : TESS_ERROR_MEMORY;
}

static tess_status_t make_room(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  if (!nav->jumps) nav->jumps = TESSI_NEW(env, tessi_jumps_t, 1);
  tessi_jumps_t *jumps = nav->jumps;
  if (!jumps) return TESS_ERROR_MEMORY;
  const uint32_t scan_count = tessi_scan_count(&nav->moves);
  jumps->reach = reach_of_edits(nav);
  if (!jumps->signs) jumps->signs = TESSI_NEW(env, uint8_t, nav->cells.count);
  if (!jumps->scans) jumps->scans = tessi_allocate(env, nav->cells.count, scan_count);
  if (!jumps->signs || !jumps->scans) return TESS_ERROR_MEMORY;
  for (uint32_t direction = 0; direction < scan_count; direction++)
    if (!jumps->posts[direction].scans) TESSI_TRY(make_posts(nav, direction));
  return tessi_compiler_watch(nav, &jumps->watch);
}

/* A repair may run far back along each line that it starts, so many cost more than a build. */
static bool is_worth_repairing(const tess_nav_t *nav) {
  enum { WORST_STEPS_PER_NODE = 16 };
  const tessi_watch_t *watch = &nav->jumps->watch;
  uint64_t lines = 0;
  for (uint32_t i = 0; i < tessi_watch_count(watch); i++) {
    const tess_coord_t extent =
        tessi_box_extent(watch->by_slot.items[watch->listed.items[i]].bounds);
    lines += (uint64_t)(extent.x + extent.y + extent.z);
  }
  return lines * nav->jumps->reach < (uint64_t)WORST_STEPS_PER_NODE * nav->cells.count;
}

tess_status_t tessi_jumps_refresh(tess_nav_t *nav) {
  const bool built = nav->jumps && nav->jumps->built;
  if (!built) TESSI_TRY(make_room(nav));
  if (built && tessi_watch_count(&nav->jumps->watch) == 0) return TESS_OK;
  (built && is_worth_repairing(nav) ? repair : build)(nav);
  nav->jumps->built = true;
  tessi_watch_clear(&nav->jumps->watch);
  return TESS_OK;
}

void tessi_jumps_destroy(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  if (!nav->jumps) return;
  tessi_release(env, nav->jumps->signs);
  tessi_release(env, nav->jumps->scans);
  for (size_t i = 0; i < TESSI_PLANE_SIDES; i++) tessi_release(env, nav->jumps->posts[i].scans);
  tessi_watch_free(env, &nav->jumps->watch);
  tessi_release(env, nav->jumps);
}
