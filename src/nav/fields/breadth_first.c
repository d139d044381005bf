/* The breadth-first flood of a whole dense world in which every step costs 1.
 *
 * A tile that was entered along u need only go on along u, as a ray: each of its other sides is
 * entered as early by the ray next to it. That fails only at a corner, where there is no such ray.
 * Corners, sources and tiles entered any other way are hubs, which go on in every direction.
 * A ray goes on through a corner too, which is harmless and saves a test.
 *
 * No step has a branch: it is always written to its list, and stays only if its tile was new. */
#include "base/lanes.h"
#include "nav/fields/flood.h"

/* A mark is a cost + 1. Until a tile is reached, it is higher than any of those. */
enum { WALL = 0, NEW_CORNER = UINT16_MAX - 1, NEW_TILE = UINT16_MAX };

/* Tiles, by the addresses of their marks. */
typedef struct {
  uint16_t **tiles;
  size_t count;
} list_t;

typedef struct {
  size_t mark;       /* for the tiles that are being entered */
  list_t hubs;       /* all so far */
  size_t plain_hubs; /* those of them that are not rays too */
} bfs_t;

bool tessi_breadth_first_applies(const tess_nav_t *nav, const tessi_flood_t *flood) {
  const bool may_stop_short =
      flood->box || flood->until || tessi_flood_most(flood) < nav->open_count;
  return !nav->grid.paged && !nav->moves.diagonals && nav->dearest == 1 &&
         tessi_links_count(&nav->links) == 0 && !tessi_nav_has_barriers(nav) && !may_stop_short;
}

/* Gives the mark that the tile had. */
TESSI_INLINE size_t enter(const bfs_t *bfs, uint16_t *tile) {
  const size_t old = *tile;
  *tile = (uint16_t)TESSI_MIN(old, bfs->mark);
  return old;
}

TESSI_INLINE void enter_as_hub(bfs_t *bfs, uint16_t *tile) {
  bfs->hubs.tiles[bfs->hubs.count] = tile;
  const size_t is_new = enter(bfs, tile) >= NEW_CORNER;
  bfs->hubs.count += is_new;
  bfs->plain_hubs += is_new;
}

TESSI_INLINE void enter_along_u(bfs_t *bfs, uint16_t *tile, list_t *rays) {
  const size_t old = enter(bfs, tile);
  rays->tiles[rays->count] = bfs->hubs.tiles[bfs->hubs.count] = tile;
  rays->count += bfs->mark < old;
  bfs->hubs.count += old == NEW_CORNER;
}

TESSI_INLINE void move_rays(bfs_t *bfs, list_t *rays, ptrdiff_t offset) {
  const size_t count = rays->count;
  rays->count = 0;
  TESSI_UNROLL(4)
  for (size_t i = 0; i < count; i++) enter_along_u(bfs, rays->tiles[i] + offset, rays);
}

TESSI_INLINE tess_status_t make_room(tessi_env_t *env, tessi_mark_vec_t *memory, list_t *list,
                                     size_t more) {
  TESSI_TRY(TESSI_RESERVE(env, memory, (uint64_t)list->count + more + 1));
  list->tiles = memory->items;
  return TESS_OK;
}

/* Counts the tiles in `reached`, unless the marks run out. Rays go first, so that they win
 * ties: they are cheaper. */
TESSI_INLINE tess_status_t advance(bfs_t bfs, tessi_flooder_t *flooder, const tessi_moves_t *moves,
                                   const uint32_t sides, uint32_t *reached) {
  list_t onward = {0}, back = {0};
  ptrdiff_t offsets[TESSI_MAX_DIRECTIONS];
  for (uint32_t side = 0; side < sides; side++) offsets[side] = (int32_t)moves->offset[side];
  uint64_t rays_done = 0;
  for (size_t hubs_done = 0; onward.count + back.count > 0 || hubs_done < bfs.hubs.count;) {
    if (++bfs.mark == NEW_CORNER) return TESS_OK;
    const size_t hub_end = bfs.hubs.count, hubs = hub_end - hubs_done;
    const size_t rays = onward.count + back.count;
    TESSI_TRY(make_room(flooder->env, &flooder->rays[0], &onward, hubs));
    TESSI_TRY(make_room(flooder->env, &flooder->rays[1], &back, hubs));
    TESSI_TRY(make_room(flooder->env, &flooder->hubs, &bfs.hubs, rays + hubs * sides));
    rays_done += rays;
    move_rays(&bfs, &onward, 1);
    move_rays(&bfs, &back, -1);
    for (; hubs_done < hub_end; hubs_done++) {
      uint16_t *hub = bfs.hubs.tiles[hubs_done];
      TESSI_UNROLL(6)
      for (uint32_t side = 2; side < sides; side++) enter_as_hub(&bfs, hub + offsets[side]);
      enter_along_u(&bfs, hub + 1, &onward);
      enter_along_u(&bfs, hub - 1, &back);
    }
  }
  *reached = (uint32_t)(rays_done + bfs.plain_hubs);
  return TESS_OK;
}

typedef struct {
  uint16_t *marks;
  const tess_nav_t *nav;
} clearing_t;

TESSI_INLINE void clear_kernel(clearing_t *job) {
  uint16_t *restrict marks = job->marks;
  const tessi_cell_t *restrict cells = job->nav->cells.items;
  for (size_t node = 0, count = job->nav->cells.count; node < count; node++) {
    const uint16_t fresh = (uint16_t)(NEW_TILE - cells[node] / TESSI_CELL_CORNER);
    marks[node] = cells[node] & TESSI_CELL_OPEN ? fresh : WALL;
  }
}

TESSI_VECTORIZED(clear_marks, clear_kernel, clearing_t)

tess_status_t tessi_breadth_first_spread(tessi_distances_t *field, tessi_flooder_t *flooder,
                                         const tess_nav_t *nav) {
  TESSI_TRY(TESSI_RESERVE(flooder->env, &field->narrow, nav->cells.count));
  uint16_t *marks = field->narrow.items;
  const tessi_radix_heap_t *sources = flooder->heap;
  bfs_t bfs = {.mark = 1};
  TESSI_TRY(make_room(flooder->env, &flooder->hubs, &bfs.hubs, sources->nodes.count));
  clear_marks(nav->wide_vectors, &(clearing_t){marks, nav});
  for (uint32_t i = 1; i < sources->nodes.count; i++)
    enter_as_hub(&bfs, &marks[sources->nodes.items[i].node]);

  switch (nav->moves.side_count) {
  case 4: TESSI_TRY(advance(bfs, flooder, &nav->moves, 4, &field->reached)); break;
  case 6: TESSI_TRY(advance(bfs, flooder, &nav->moves, 6, &field->reached)); break;
  default: TESSI_TRY(advance(bfs, flooder, &nav->moves, 8, &field->reached));
  }
  if (field->reached) field->form = TESSI_FORM_NARROW;
  return TESS_OK;
}
