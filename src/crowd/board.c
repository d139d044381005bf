#include "crowd/board.h"

#include "crowd/lines.h"
#include "crowd/route.h"

#include <stdlib.h>
#include <string.h>

static tess_status_t move_spots(tess_crowd_t *crowd, uint32_t capacity, size_t size) {
  const tessi_spots_t old = crowd->board.spots;
  uint8_t *bytes = tessi_allocate(tessi_crowd_env(crowd), capacity, size);
  if (!bytes) return TESS_ERROR_MEMORY;
  if (size == old.size && old.count > 0) memcpy(bytes, old.bytes, old.count * size);
  for (size_t node = 0; size != old.size && node < old.count; node++)
    memcpy(bytes + node * size, old.bytes + node * old.size,
           sizeof(tessi_spot_t) + TESSI_FEW_HEADINGS);
  tessi_release(tessi_crowd_env(crowd), old.bytes);
  crowd->board.spots = (tessi_spots_t){bytes, size, old.count, capacity};
  return TESS_OK;
}

static tess_status_t fit_spots(tess_crowd_t *crowd) {
  tessi_spots_t *spots = &crowd->board.spots;
  const uint64_t count = tessi_grid_node_count(&crowd->board.grid);
  TESSI_TRY(tessi_grid_check_count(&crowd->board.grid));
  const uint64_t doubled = TESSI_MIN(2 * (uint64_t)spots->capacity, UINT32_MAX);
  if (count > spots->capacity)
    TESSI_TRY(move_spots(crowd, (uint32_t)TESSI_MAX(count, doubled), spots->size));
  spots->count = (uint32_t)count;
  return TESS_OK;
}

tess_status_t tessi_board_admit(tess_crowd_t *crowd, const tess_nav_t *nav) {
  const size_t size = sizeof(tessi_spot_t) + TESSI_HEADINGS;
  if (nav->moves.count <= TESSI_FEW_HEADINGS || crowd->board.spots.size == size) return TESS_OK;
  return move_spots(crowd, crowd->board.spots.capacity, size);
}

tess_status_t tessi_board_init(tessi_call_t call, tess_crowd_t *crowd) {
  tessi_board_t *board = &crowd->board;
  TESSI_TRY(tessi_grid_init(call, &board->grid, crowd->world));
  board->spots.size = sizeof(tessi_spot_t) + TESSI_FEW_HEADINGS;
  TESSI_TRY(fit_spots(crowd));
  if (!board->grid.paged) return TESS_OK;
  return tessi_cursor_create(call, crowd->world, &(tess_cursor_desc_t){0}, &board->residency);
}

void tessi_board_free(tessi_env_t *env, tessi_board_t *board) {
  tessi_cursor_destroy(board->residency);
  tessi_release(env, board->spots.bytes);
  tessi_release(env, board->signs.items);
  tessi_release(env, board->sign_by_tile.entries);
  tessi_release(env, board->sign_order.items);
}

void tessi_board_wipe(tessi_board_t *board) {
  if (board->spots.count > 0) memset(board->spots.bytes, 0, board->spots.count * board->spots.size);
  board->signs.count = board->pins = board->gates = 0;
  tessi_map_clear(&board->sign_by_tile);
  tessi_touch(&board->signs_stamp);
}

/* A chunk that has just been loaded may have another's page. */
static void wipe_page(tess_crowd_t *crowd, tess_box_t box) {
  const tessi_board_t *board = &crowd->board;
  memset(tessi_spot_at(crowd, box.min), 0, board->grid.page_nodes * board->spots.size);
  for (uint32_t i = 0; i < board->signs.count; i++) {
    const tessi_sign_t *sign = &board->signs.items[i];
    if (tessi_box_contains(box, sign->tile))
      tessi_spot_at(crowd, sign->tile)->marks = (uint8_t)sign->marks;
  }
}

/* Whether an agent's laid steps, or its home, may lie in a box. */
static bool may_reach(const tessi_agent_t *agent, tess_box_t box) {
  const tess_coord_t gap = tessi_gap_to_box(agent->tile, box);
  return TESSI_MAX(TESSI_MAX(abs(gap.x), abs(gap.y)), abs(gap.z)) < agent->laid ||
         tessi_agent_has(agent, TESSI_RESTING);
}

/* Nobody stands in a new chunk yet, but routes and ways home may lead there. */
static void show_in_new_chunks(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tess_cursor_t *cursor = crowd->board.residency;
  for (uint32_t i = 0; i < cursor->changes.count; i++) {
    const tess_change_t *change = &cursor->changes.items[i];
    if (!(change->kinds & TESS_CHANGE_LOADED) || !may_reach(agent, change->bounds)) continue;
    if (tessi_agent_has(agent, TESSI_RESTING)) {
      tessi_board_count_home(crowd, agent, 1, change->bounds);
    } else {
      tessi_trail_t trail = tessi_trail(crowd, agent, crowd->blocks.bytes.items);
      tessi_trail_count_within(crowd, &trail, agent->laid, 1, change->bounds);
    }
  }
}

tess_status_t tessi_board_sync(tess_crowd_t *crowd) {
  tess_cursor_t *cursor = crowd->board.residency;
  if (!cursor || !tessi_cursor_is_behind(cursor)) return TESS_OK;
  TESSI_TRY(fit_spots(crowd));
  TESSI_TRY(tessi_cursor_peek(cursor));
  tess_box_t loaded = TESSI_EMPTY_BOX;
  for (uint32_t i = 0; i < cursor->changes.count; i++) {
    if (!(cursor->changes.items[i].kinds & TESS_CHANGE_LOADED)) continue;
    wipe_page(crowd, cursor->changes.items[i].bounds);
    loaded = tessi_box_union(loaded, cursor->changes.items[i].bounds);
  }
  if (!tessi_box_is_empty(loaded)) {
    const tessi_agent_t *agent;
    TESSI_FOR_WALKERS(agent, crowd) {
      if (may_reach(agent, loaded)) show_in_new_chunks(crowd, agent);
    }
  }
  tessi_cursor_skip(cursor);
  return TESS_OK;
}

tessi_spot_t *tessi_spot_at(const tess_crowd_t *crowd, tess_coord_t tile) {
  const tessi_node_t node = tessi_grid_node(&crowd->board.grid, tile);
  return node < crowd->board.spots.count ? tessi_spot(crowd, node) : NULL;
}

tessi_spot_t *tessi_covered_spot(const tess_crowd_t *crowd, tessi_node_t node, uint32_t at) {
  const tess_coord_t within = {(int32_t)(at % TESSI_COVER_Y),
                               (int32_t)(at % TESSI_COVER_Z / TESSI_COVER_Y),
                               (int32_t)(at / TESSI_COVER_Z)};
  const tessi_grid_t *grid = &crowd->board.grid;
  if (!grid->paged) return tessi_spot(crowd, node + tessi_grid_offset(grid, within));
  return tessi_spot_at(crowd, tessi_coord_add(tessi_grid_tile(grid, node), within));
}

tessi_agent_t *tessi_other_under(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                 tessi_node_t node) {
  if (!tessi_crowd_collides(crowd)) return NULL;
  const tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, node) {
    tessi_agent_t *holder = tessi_holder(crowd, spot);
    if (holder && holder != agent) return holder;
  }
  return NULL;
}

void tessi_board_count_home(tess_crowd_t *crowd, const tessi_agent_t *agent, int change,
                            tess_box_t within) {
  const tess_box_t home = tessi_cover(crowd, agent, tessi_record_of(crowd, agent)->end);
  const tess_box_t box = tessi_box_intersection(home, within);
  TESSI_FOR_ROWS(first, box) {
    for (tess_coord_t tile = first; tile.x <= box.max.x; tile.x++) {
      tessi_spot_t *spot = tessi_spot_at(crowd, tile);
      if (spot) spot->homes = (uint8_t)(spot->homes + change);
    }
  }
}

void tessi_board_count_pin(tess_crowd_t *crowd, const tessi_agent_t *agent, int change) {
  if (!tessi_crowd_collides(crowd)) return;
  tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, agent->node) spot->marks ^= TESSI_SPOT_PINNED;
  crowd->board.pins += (uint32_t)change;
}
