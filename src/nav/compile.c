#include "nav/compile.h"

/* Cells are made from the world's fields alone, never from other cells, so the order in which
 * boxes are compiled does not matter. */

/* The ratings of a box of tiles. */
typedef struct {
  uint32_t *ratings;
  tess_box_t box;
  ptrdiff_t stride_y, stride_z;
} window_t;

static ptrdiff_t window_offset(const window_t *window, tess_coord_t move) {
  return move.x + move.y * window->stride_y + move.z * window->stride_z;
}

static uint32_t *window_at(const window_t *window, tess_coord_t tile) {
  return window->ratings + window_offset(window, tessi_coord_sub(tile, window->box.min));
}

static uint32_t row_length(tess_box_t box) {
  return (uint32_t)(box.max.x - box.min.x + 1);
}

/* All that the cells of a box depend on. */
static tess_box_t surroundings(const tess_nav_t *nav, tess_box_t box) {
  return (tess_box_t){tessi_coord_sub(box.min, nav->moves.stride),
                      tessi_coord_add(tessi_coord_add(box.max, nav->moves.stride), nav->spread)};
}

tess_box_t tessi_nav_affected(const tess_nav_t *nav, tess_box_t bounds) {
  return (tess_box_t){tessi_coord_sub(tessi_coord_sub(bounds.min, nav->moves.stride), nav->spread),
                      tessi_coord_add(bounds.max, nav->moves.stride)};
}

static void rate_piece(const tess_nav_t *nav, const window_t *window, const tessi_pieces_t *piece) {
  const tessi_slot_t slot = tessi_world_slot(nav->world, piece->chunk);
  const uint32_t length = row_length(piece->box);
  TESSI_FOR_ROWS(first, piece->box) {
    uint32_t *ratings = window_at(window, first);
    if (slot != TESSI_NO_SLOT)
      tessi_rules_rate(&nav->compiler->rules, slot, first, length, ratings);
    else
      for (uint32_t i = 0; i < length; i++) ratings[i] = TESSI_RATED_UNKNOWN;
  }
}

/* Gives each tile the highest rating of the `side` tiles from it, which lie `step` apart. Each
 * round doubles the span that is covered. Tiles too near the window's end are left meaningless. */
static void spread_ratings(uint32_t *ratings, ptrdiff_t count, ptrdiff_t step, ptrdiff_t side) {
  for (ptrdiff_t covered = 1; covered < side;) {
    const ptrdiff_t more = TESSI_MIN(covered, side - covered), ahead = more * step;
    for (ptrdiff_t i = 0; i + ahead < count; i++)
      ratings[i] = TESSI_MAX(ratings[i], ratings[i + ahead]);
    covered += more;
  }
}

static window_t rate_surroundings(const tess_nav_t *nav, tess_box_t box) {
  window_t window = {.ratings = nav->compiler->window, .box = surroundings(nav, box)};
  const tess_coord_t extent = tessi_box_extent(window.box);
  window.stride_y = extent.x;
  window.stride_z = window.stride_y * extent.y;
  const ptrdiff_t count = window.stride_z * extent.z;
  for (ptrdiff_t i = 0; i < count; i++) window.ratings[i] = TESSI_RATED_BLOCKED;
  for (tessi_pieces_t piece = tessi_pieces(&nav->world->shape, window.box);
       tessi_pieces_next(&piece);)
    rate_piece(nav, &window, &piece);
  spread_ratings(window.ratings, count, 1, nav->spread.x + 1);
  spread_ratings(window.ratings, count, window.stride_y, nav->spread.y + 1);
  spread_ratings(window.ratings, count, window.stride_z, nav->spread.z + 1);
  return window;
}

static bool is_open(uint32_t rating) {
  return rating <= TESS_MAX_TILE_COST;
}

/* The way from a rating in a window to those that its cell depends on. */
typedef struct {
  ptrdiff_t neighbours[TESSI_MAX_DIRECTIONS];
  /* A tile that has both of these exits is a corner if the tile between them is not open. */
  struct {
    uint32_t exits;
    ptrdiff_t between;
  } corners[2 * TESSI_MAX_DIRECTIONS];
  uint32_t corner_count;
} stencil_t;

static void make_stencil(stencil_t *stencil, const tessi_moves_t *moves, const window_t *window) {
  for (uint32_t direction = 0; direction < moves->count; direction++)
    stencil->neighbours[direction] = window_offset(window, moves->vector[direction]);
  stencil->corner_count = 0;
  for (uint32_t back = 0; back < 2; back++)
    for (uint32_t side = 2; side < moves->side_count; side++) {
      /* A hex side that leans backwards is a neighbour of the tile before, too. */
      if (moves->vector[side].x * moves->vector[back].x > 0) continue;
      stencil->corners[stencil->corner_count].exits = 1U << back | 1U << side;
      stencil->corners[stencil->corner_count++].between =
          window_offset(window, tessi_coord_add(moves->vector[back], moves->vector[side]));
    }
}

/* The rule for which steps are legal. */
static uint32_t make_cell(const tessi_moves_t *moves, const stencil_t *stencil,
                          const uint32_t *rating) {
  if (!is_open(*rating)) return *rating == TESSI_RATED_UNKNOWN ? TESSI_CELL_UNKNOWN : 0;
  uint32_t exits = 0, fringe = 0, corner = 0, direction = 0;
  for (; direction < moves->side_count; direction++) {
    const uint32_t other = rating[stencil->neighbours[direction]];
    exits |= (uint32_t)is_open(other) << direction;
    fringe |= other == TESSI_RATED_UNKNOWN;
  }
  const bool one_will_do = moves->diagonals == TESS_DIAGONALS_ONE_CLEAR;
  for (; direction < moves->count; direction++) {
    const uint32_t clear = exits & moves->beside[direction];
    const bool fits = (clear == moves->beside[direction]) | (one_will_do & (clear != 0));
    exits |= (uint32_t)(fits & is_open(rating[stencil->neighbours[direction]])) << direction;
  }
  for (uint32_t i = 0; i < stencil->corner_count; i++)
    corner |=
        ((stencil->corners[i].exits & ~exits) == 0) & !is_open(rating[stencil->corners[i].between]);
  return exits | TESSI_CELL_OPEN | fringe * TESSI_CELL_FRINGE | corner * TESSI_CELL_CORNER;
}

static bool is_on_seam(const tess_nav_t *nav, tessi_slot_t slot, tess_coord_t tile) {
  const tess_box_t chunk = nav->world->chunks.slots.items[slot].box;
  return !tessi_box_contains(chunk, tessi_coord_sub(tile, nav->moves.stride)) ||
         !tessi_box_contains(chunk, tessi_coord_add(tile, nav->moves.stride));
}

static void flag_links(tess_nav_t *nav, tess_coord_t first, uint32_t length, tessi_cell_t *cells) {
  for (tessi_heading_t heading = TESSI_FORWARD; heading <= TESSI_BACKWARD; heading++) {
    const tessi_link_span_t links = tessi_links_in_row(nav, first, length, heading);
    for (uint32_t i = 0; i < links.count; i++)
      cells[links.items[i].here.x - first.x] |= TESSI_CELL_LINKED;
  }
}

static void set_cell(tess_nav_t *nav, tessi_node_t node, uint32_t cell) {
  nav->corner_count +=
      cell / TESSI_CELL_CORNER - nav->cells.items[node] / (uint32_t)TESSI_CELL_CORNER;
  nav->cells.items[node] = (tessi_cell_t)cell;
}

static void set_cost(tess_nav_t *nav, tessi_node_t node, uint32_t cost) {
  uint16_t *stored = &nav->costs.items[node];
  if (*stored == cost) return;
  if (*stored) nav->compiler->tally[TESSI_MIN(*stored, TESSI_TALLIED_COSTS)]--;
  if (cost) nav->compiler->tally[TESSI_MIN(cost, TESSI_TALLIED_COSTS)]++;
  nav->open_count = nav->open_count + (cost != 0) - (*stored != 0);
  *stored = (uint16_t)cost;
  if (!cost) return;
  nav->cheapest = TESSI_MIN(nav->cheapest, cost);
  nav->dearest = TESSI_MAX(nav->dearest, cost);
}

/* Narrows the bounds on costs to what the tally shows, so that they carry no history. */
static void settle_cost_bounds(tess_nav_t *nav) {
  const uint32_t *tally = nav->compiler->tally;
  uint32_t low = TESSI_MIN(nav->cheapest, TESSI_TALLIED_COSTS);
  uint32_t high = TESSI_MIN(nav->dearest, TESSI_TALLIED_COSTS);
  while (high > 1 && !tally[high]) high--;
  while (low < high && !tally[low]) low++;
  nav->cheapest = TESSI_MIN(low, high);
  nav->dearest = high == TESSI_TALLIED_COSTS ? TESS_MAX_TILE_COST : high;
}

static void tell_watches(const tess_nav_t *nav, tessi_slot_t slot, tess_box_t box, uint32_t kinds) {
  for (uint32_t i = 0; i < nav->compiler->watches.count; i++)
    tessi_watch_note(nav->compiler->watches.items[i], slot, &box, 0, kinds);
}

static void compile_box(tess_nav_t *nav, tessi_slot_t slot, tess_box_t box) {
  const window_t window = rate_surroundings(nav, box);
  const uint32_t length = row_length(box);
  stencil_t stencil;
  make_stencil(&stencil, &nav->moves, &window);

  uint32_t altered = 0;
  tess_box_t changed = TESSI_EMPTY_BOX;
  TESSI_FOR_ROWS(first, box) {
    const tessi_node_t node = tessi_grid_node_in(&nav->grid, slot, first);
    const uint32_t *ratings = window_at(&window, first);
    tessi_cell_t *cells = &nav->cells.items[node];
    for (uint32_t i = 0; i < length; i++) {
      uint32_t cell = make_cell(&nav->moves, &stencil, &ratings[i]);
      const tess_coord_t tile = {first.x + (int32_t)i, first.y, first.z};
      if (nav->grid.paged && is_on_seam(nav, slot, tile)) cell |= TESSI_CELL_SEAM;
      set_cost(nav, node + i, cell & TESSI_CELL_OPEN ? ratings[i] : 0);
      if (cell == cells[i]) continue;
      altered |= cell ^ cells[i];
      changed = tessi_box_union(changed, (tess_box_t){tile, tile});
      set_cell(nav, node + i, cell);
    }
    if (nav->links.by_heading[TESSI_FORWARD].count) flag_links(nav, first, length, cells);
  }
  if (altered & (TESSI_CELL_UNKNOWN | TESSI_CELL_FRINGE))
    tell_watches(nav, slot, changed, TESS_CHANGE_LOADED);
  else if (altered)
    tell_watches(nav, slot, changed, TESS_CHANGE_TILES);
}

static void forget_chunk(tess_nav_t *nav, tess_chunk_t chunk) {
  const tessi_slot_t slot = tessi_map_get(&nav->compiler->slot_by_key, chunk.key);
  if (slot == TESSI_NO_SLOT) return;
  tessi_map_remove(&nav->compiler->slot_by_key, chunk.key);
  for (uint32_t i = 0; i < nav->grid.page_nodes; i++) {
    const tessi_node_t node = slot * nav->grid.page_nodes + i;
    set_cell(nav, node, 0);
    set_cost(nav, node, 0);
  }
  tell_watches(nav, slot, TESSI_EMPTY_BOX, TESS_CHANGE_EVICTED);
}

static void compile_change(tess_nav_t *nav, const tess_change_t *change) {
  if (change->kinds & TESS_CHANGE_LOADED) {
    const tessi_slot_t slot = tessi_world_slot(nav->world, change->chunk);
    if (nav->grid.paged) tessi_map_put(&nav->compiler->slot_by_key, change->chunk.key, slot);
    tell_watches(nav, slot, change->bounds, TESS_CHANGE_LOADED);
  }
  /* A dense world's chunks all come at once, so each need only compile itself. */
  const bool alone = change->kinds & TESS_CHANGE_LOADED && !nav->grid.paged;
  const tess_box_t box = alone ? change->bounds : tessi_nav_affected(nav, change->bounds);
  for (tessi_chunk_walk_t walk = tessi_chunk_walk(nav->world, box); tessi_chunk_next(&walk);)
    compile_box(nav, walk.slot, walk.box);
}

static tess_status_t make_room(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  tessi_compiler_t *compiler = nav->compiler;
  const uint64_t nodes = tessi_grid_node_count(&nav->grid);
  const uint32_t slots = nav->world->chunks.slots.count;
  if (nodes == nav->cells.count) return TESS_OK;
  if (nodes >= TESSI_NO_NODE) {
    tessi_log(env, TESS_ERROR_LIMIT, "too many tiles are resident to navigate: 2^32 or more");
    return TESS_ERROR_LIMIT;
  }
  TESSI_TRY(TESSI_RESERVE(env, &nav->cells, nodes));
  TESSI_TRY(TESSI_RESERVE(env, &nav->costs, nodes));
  if (nav->grid.paged) TESSI_TRY(tessi_map_reserve(env, &compiler->slot_by_key, slots));
  for (uint32_t i = 0; i < compiler->watches.count; i++)
    TESSI_TRY(tessi_watch_reserve(env, compiler->watches.items[i], slots));
  nav->cells.count = nav->costs.count = (uint32_t)nodes;
  return TESS_OK;
}

tess_status_t tessi_compile(tess_nav_t *nav) {
  tess_cursor_t *cursor = nav->readers.items[0];
  TESSI_TRY(make_room(nav));
  TESSI_TRY(tessi_cursor_peek(cursor));
  const tess_change_t *changes = cursor->changes.items;
  /* Evictions go first, since their slots may have new chunks already. */
  for (uint32_t i = 0; i < cursor->changes.count; i++)
    if (changes[i].kinds & TESS_CHANGE_EVICTED) forget_chunk(nav, changes[i].chunk);
  for (uint32_t i = 0; i < cursor->changes.count; i++) compile_change(nav, &changes[i]);
  tessi_cursor_skip(cursor);
  settle_cost_bounds(nav);
  nav->serial++;
  return TESS_OK;
}

tess_status_t tessi_compiler_watch(tess_nav_t *nav, tessi_watch_t *watch) {
  tessi_env_t *env = &nav->world->env;
  TESSI_TRY(tessi_watch_reserve(env, watch, nav->world->chunks.slots.count));
  TESSI_REMOVE(&nav->compiler->watches, watch);
  return TESSI_PUSH(env, &nav->compiler->watches, watch);
}

tess_status_t tessi_compiler_create(tessi_call_t call, tess_nav_t *nav,
                                    const tess_nav_desc_t *desc) {
  tessi_env_t *env = &nav->world->env;
  nav->compiler = TESSI_NEW(env, tessi_compiler_t, 1);
  if (!nav->compiler) return TESS_ERROR_MEMORY;
  TESSI_TRY(tessi_rules_init(call, &nav->compiler->rules, nav->world, desc));
  const tess_box_t chunk = {{1, 1, 1}, tessi_shape_chunk_extent(&nav->world->shape)};
  nav->compiler->window =
      TESSI_NEW(env, uint32_t, (size_t)tessi_box_volume(surroundings(nav, chunk)));
  return nav->compiler->window ? TESS_OK : TESS_ERROR_MEMORY;
}

void tessi_compiler_destroy(tess_nav_t *nav) {
  tessi_env_t *env = &nav->world->env;
  if (!nav->compiler) return;
  tessi_rules_free(&nav->compiler->rules);
  tessi_release(env, nav->compiler->window);
  tessi_release(env, nav->compiler->slot_by_key.entries);
  tessi_release(env, nav->compiler->watches.items);
  tessi_release(env, nav->compiler);
}
