#include "nav/scans.h"

enum { LONG_STEPS = TESSI_JUMP_LONG / TESSI_JUMP_STEP };
_Static_assert(+TESSI_POST_SPACING < +LONG_STEPS, "a long scan must pass a post");

/* ---- Scans ---- */

/* The tables for one direction. */
typedef struct {
  const tessi_cell_t *cells;
  uint8_t *signs, *jumps;
  size_t scan_count;
  uint32_t direction, offset;
  tessi_jump_t granted; /* the turns that every long scan is taken to have */
} way_t;

TESSI_INLINE way_t way_of(const tessi_scans_t *scans, uint32_t direction) {
  return (way_t){.cells = scans->cells,
                 .signs = scans->signs,
                 .jumps = scans->jumps + direction,
                 .scan_count = scans->count,
                 .direction = direction,
                 .offset = scans->offset[direction],
                 .granted = scans->reach > LONG_STEPS ? 0 : TESSI_JUMP_TURNS};
}

TESSI_INLINE uint8_t *scan_at(way_t way, tessi_node_t node) {
  return &way.jumps[node * way.scan_count];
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
static void copy_posts(const tessi_scans_t *scans, uint32_t direction, tessi_node_t node,
                       uint32_t count) {
  const way_t way = way_of(scans, direction);
  const tessi_posts_t *posts = &scans->posts[direction];
  const uint32_t row = scans->offset[2];
  const uint64_t place = tessi_post_place(posts, node % row, node / row);
  for (uint32_t back = (uint32_t)(place % TESSI_POST_SPACING); back < count;
       back += TESSI_POST_SPACING) {
    const uint8_t jump = *scan_at(way, node - back * way.offset);
    posts->jumps[(place - back) / TESSI_POST_SPACING] = jump < TESSI_JUMP_LONG ? jump : UINT8_MAX;
  }
}

TESSI_INLINE void update_signs_of(const tessi_scans_t *scans, tessi_node_t first, size_t count,
                                  size_t scan_count) {
  const tessi_cell_t *restrict cells = &scans->cells[first];
  const uint8_t *restrict jumps = &scans->jumps[first * scan_count];
  uint8_t *restrict signs = &scans->signs[first];
  for (size_t i = 0; i < count; i++) {
    uint32_t bits = cells[i] & TESSI_CELL_LINKED ? 0 : cells[i] & UINT32_MAX << scan_count;
    for (size_t way = 0; way < scan_count; way++)
      bits |= jumps[i * scan_count + way] & TESSI_JUMP_TURNS ? 1U << way : 0;
    signs[i] = (uint8_t)bits;
  }
}

static void update_signs(const tessi_scans_t *scans, tessi_node_t first, size_t count) {
  if (scans->count == TESSI_PLANE_SIDES)
    update_signs_of(scans, first, count, TESSI_PLANE_SIDES);
  else
    update_signs_of(scans, first, count, 2);
}

/* ---- Building ---- */

/* Takes every tile after the next one in its direction. */
TESSI_INLINE void build_way(const tessi_scans_t *scans, uint32_t direction) {
  const way_t way = way_of(scans, direction);
  const uint32_t row = scans->offset[2];
  const tessi_node_t low = row, high = scans->grid.page_nodes - 1 - row;
  const bool falling = direction % 2;
  tessi_jump_t jump = 0;
  for (uint32_t i = 0; i <= high - low; i++) {
    const tessi_node_t node = falling ? low + i : high - i;
    jump = scan_from(way, node, direction < 2 ? jump : *scan_at(way, node + way.offset));
    *scan_at(way, node) = (uint8_t)jump;
  }
}

static void copy_all_posts(const tessi_scans_t *scans) {
  const uint32_t row = scans->offset[2], extent[] = {row, scans->grid.page_nodes / row};
  for (uint32_t direction = 0; direction < scans->count; direction++) {
    const uint32_t axis = direction / 2, steps = direction % 2 ? 0 : extent[axis] - 1;
    for (uint32_t line = 0; line < extent[1 - axis]; line++)
      copy_posts(scans, direction, (axis ? line : line * row) + steps * scans->offset[direction],
                 extent[axis]);
  }
}

void tessi_scans_build(const tessi_scans_t *scans) {
  build_way(scans, 0);
  build_way(scans, 1);
  if (scans->count == TESSI_PLANE_SIDES) {
    build_way(scans, 2);
    build_way(scans, 3);
  }
  update_signs(scans, 0, scans->grid.page_nodes);
  copy_all_posts(scans);
}

/* ---- Repairing ---- */

/* Works back from `first` through `count` changed tiles, and on for as long as scans change. */
TESSI_INLINE void repair_line(const tessi_scans_t *scans, uint32_t direction, tessi_node_t first,
                              uint32_t count) {
  const way_t way = way_of(scans, direction);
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
  copy_posts(scans, direction, first, count);
}

static void repair_floor(const tessi_scans_t *scans, tess_box_t box) {
  const uint32_t row = scans->offset[2];
  const tessi_node_t low = tessi_grid_node_in(&scans->grid, 0, box.min);
  const tessi_node_t high = tessi_grid_node_in(&scans->grid, 0, box.max);
  const uint32_t width = (high - low) % row + 1, height = (high - low) / row + 1;
  for (uint32_t u = 0; scans->count == TESSI_PLANE_SIDES && u < width; u++) {
    repair_line(scans, 2, high - u, height);
    repair_line(scans, 3, low + u, height);
  }
  for (uint32_t v = 0; v < height; v++) {
    repair_line(scans, 0, high - v * row, width);
    repair_line(scans, 1, low + v * row, width);
  }
  for (uint32_t v = 0; v < height; v++) update_signs(scans, low + v * row, width);
}

void tessi_scans_repair(const tessi_scans_t *scans, tess_box_t box) {
  for (tess_box_t floor = box; floor.min.z <= box.max.z; floor.min.z = floor.max.z + 1) {
    if (scans->grid.deep) floor.max.z = floor.min.z;
    repair_floor(scans, floor);
  }
}

/* ---- Clearing and scrolling ---- */

/* Its posts may stay, since no scan passes them. */
void tessi_scans_clear(const tessi_scans_t *scans, tessi_cell_t *cells, tess_box_t box) {
  const size_t width = (size_t)tessi_box_extent(box).x;
  TESSI_FOR_ROWS(first, box) {
    const size_t node = tessi_grid_node_in(&scans->grid, 0, first);
    memset(&cells[node], 0, width * sizeof *cells);
    memset(&scans->signs[node], 0, width);
    memset(&scans->jumps[node * scans->count], 0, width * scans->count);
  }
}

/* Moves each item back by `nodes`, and clears those that this leaves behind. */
static void scroll(const tessi_scans_t *scans, void *items, size_t item_size, int64_t nodes) {
  const uint64_t count = scans->grid.page_nodes, distance = (uint64_t)llabs(nodes);
  const size_t lost = (size_t)TESSI_MIN(distance, count) * item_size;
  const size_t kept = (size_t)count * item_size - lost;
  uint8_t *bytes = items;
  memmove(bytes + (nodes < 0 ? lost : 0), bytes + (nodes < 0 ? 0 : lost), kept);
  memset(bytes + (nodes < 0 ? 0 : kept), 0, lost);
}

void tessi_scans_scroll(tessi_scans_t *scans, tessi_cell_t *cells, tess_coord_t move) {
  tessi_grid_t *grid = &scans->grid;
  const int64_t nodes =
      move.x + (int64_t)move.y * grid->stride_y + (int64_t)move.z * grid->stride_z;
  grid->corner = tessi_coord_add(grid->corner, move);
  scroll(scans, cells, sizeof *cells, nodes);
  scroll(scans, scans->signs, 1, nodes);
  scroll(scans, scans->jumps, scans->count, nodes);
  copy_all_posts(scans);
}

/* ---- Making and freeing ---- */

static uint32_t reach_of_edits(const tess_nav_t *nav) {
  enum { SMALL_WORLD = 1024 };
  const tess_coord_t extent = tessi_box_extent(nav->world->shape.bounds);
  const int32_t side = TESSI_MAX(TESSI_MAX(extent.x, extent.y), nav->grid.deep ? 0 : extent.z);
  return side <= SMALL_WORLD ? (uint32_t)side : LONG_STEPS;
}

static tessi_posts_t lay_out_posts(const tessi_scans_t *scans, uint32_t direction, uint8_t *jumps) {
  const int64_t row = scans->offset[2], rows = scans->grid.page_nodes / row;
  const int64_t line = direction < 2 ? row : rows, along = direction % 2 ? -1 : 1;
  return (tessi_posts_t){.jumps = jumps,
                         .origin = direction % 2 ? line - 1 : 0,
                         .per_u = direction < 2 ? along : line,
                         .per_v = direction < 2 ? line : along};
}

tess_status_t tessi_scans_init(tessi_scans_t *scans, const tess_nav_t *nav,
                               const tessi_grid_t *grid) {
  tessi_env_t *env = &nav->world->env;
  tessi_scans_free(env, scans);
  *scans =
      (tessi_scans_t){.grid = *grid, .count = nav->moves.count / 2, .reach = reach_of_edits(nav)};
  for (size_t direction = 0; direction < TESSI_COUNT(scans->offset); direction++)
    scans->offset[direction] = tessi_grid_offset(grid, nav->moves.vector[direction]);
  /* Posts are read a word at a time. */
  const size_t nodes = grid->page_nodes, posts = nodes / TESSI_POST_SPACING + 1 + sizeof(uint64_t);
  scans->signs = TESSI_NEW(env, uint8_t, nodes);
  if (scans->signs) scans->jumps = tessi_allocate(env, nodes + posts, scans->count);
  if (!scans->jumps) return TESS_ERROR_MEMORY;
  for (uint32_t direction = 0; direction < scans->count; direction++)
    scans->posts[direction] =
        lay_out_posts(scans, direction, &scans->jumps[nodes * scans->count + direction * posts]);
  return TESS_OK;
}

void tessi_scans_free(tessi_env_t *env, tessi_scans_t *scans) {
  tessi_release(env, scans->signs);
  tessi_release(env, scans->jumps);
}
