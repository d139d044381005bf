/* The breadth-first flood of a whole dense world in which every step costs 1.
 *
 * A tile that was entered along u need only go on along u, as a ray: each of its other sides is
 * entered as early by the ray next to it. That fails only at a corner, where there is no such ray.
 * Corners, sources and tiles entered any other way are hubs, which go on in every direction.
 *
 * No step has a branch: it is always written to its list, and stays only if its tile was new. */
#include "nav/distances.h"
#include "nav/searcher.h"

/* A mark is a cost + 1. Until a tile is reached, it is higher than any of those. */
enum { WALL = 0, NEW_CORNER = UINT16_MAX - 1, NEW_TILE = UINT16_MAX };

typedef struct {
  tessi_node_t *nodes;
  size_t count;
} list_t;

typedef struct {
  uint16_t *marks;
  uint32_t mark; /* for the tiles that are being entered */
  list_t hubs;   /* all so far */
} wave_t;

bool tessi_wave_applies(const tess_nav_t *nav, const tessi_flood_t *flood) {
  return !nav->grid.paged && !nav->moves.diagonals && nav->dearest == 1 &&
         nav->links.by_heading[TESSI_FORWARD].count == 0 && !flood->max_cost && !flood->bounded &&
         !flood->box && !flood->until;
}

/* Gives the mark that the node had. */
TESSI_INLINE uint32_t enter(const wave_t *wave, tessi_node_t node) {
  const uint32_t old = wave->marks[node];
  wave->marks[node] = (uint16_t)TESSI_MIN(old, wave->mark);
  return old;
}

TESSI_INLINE void enter_as_hub(wave_t *wave, tessi_node_t node) {
  wave->hubs.nodes[wave->hubs.count] = node;
  wave->hubs.count += enter(wave, node) >= NEW_CORNER;
}

TESSI_INLINE void enter_along_u(wave_t *wave, tessi_node_t node, list_t *rays) {
  const uint32_t old = enter(wave, node);
  rays->nodes[rays->count] = wave->hubs.nodes[wave->hubs.count] = node;
  rays->count += old >= NEW_TILE;
  wave->hubs.count += old == NEW_CORNER;
}

TESSI_INLINE void move_rays(wave_t *wave, list_t *rays, uint32_t offset) {
  const size_t count = rays->count;
  rays->count = 0;
  TESSI_UNROLL(2)
  for (size_t i = 0; i < count; i++) enter_along_u(wave, rays->nodes[i] + offset, rays);
}

/* Gives how many tiles it reached, or 0 if the marks ran out. Rays go first, so that they
 * win ties: they are cheaper. */
TESSI_INLINE size_t advance(wave_t wave, const tess_search_t *search, const tessi_moves_t *moves,
                            const uint32_t sides) {
  list_t onward = {search->rays[0].items, 0}, back = {search->rays[1].items, 0};
  uint32_t offsets[TESSI_MAX_DIRECTIONS];
  for (uint32_t side = 0; side < sides; side++) offsets[side] = moves->offset[side];
  size_t rays_done = 0, hubs_done = 0;
  while (onward.count + back.count > 0 || hubs_done < wave.hubs.count) {
    if (++wave.mark == NEW_CORNER) return 0;
    const size_t hub_end = wave.hubs.count;
    rays_done += onward.count + back.count;
    move_rays(&wave, &onward, 1);
    move_rays(&wave, &back, 0 - 1U);
    for (; hubs_done < hub_end; hubs_done++) {
      const tessi_node_t hub = wave.hubs.nodes[hubs_done];
      TESSI_UNROLL(6)
      for (uint32_t side = 2; side < sides; side++) enter_as_hub(&wave, hub + offsets[side]);
      enter_along_u(&wave, hub + 1, &onward);
      enter_along_u(&wave, hub - 1, &back);
    }
  }
  return rays_done + hubs_done;
}

static void clear_marks(uint16_t *restrict marks, const tessi_cell_t *restrict cells,
                        size_t count) {
  for (size_t node = 0; node < count; node++) {
    const uint16_t fresh = (uint16_t)(NEW_TILE - cells[node] / TESSI_CELL_CORNER);
    marks[node] = cells[node] & TESSI_CELL_OPEN ? fresh : WALL;
  }
}

tess_status_t tessi_wave_spread(tessi_distances_t *field, tess_search_t *search,
                                const tess_nav_t *nav) {
  TESSI_TRY(TESSI_RESERVE(search->env, &field->narrow, nav->cells.count));
  TESSI_TRY(TESSI_RESERVE(search->env, &search->hubs, nav->open_count + 1));
  TESSI_TRY(TESSI_RESERVE(search->env, &search->rays[0], nav->open_count + 1));
  TESSI_TRY(TESSI_RESERVE(search->env, &search->rays[1], nav->open_count + 1));
  wave_t wave = {field->narrow.items, 1, {search->hubs.items, 0}};
  clear_marks(wave.marks, nav->cells.items, nav->cells.count);
  for (uint32_t i = 1; i < search->frontier.arrivals.count; i++)
    enter_as_hub(&wave, search->frontier.arrivals.items[i].node);

  size_t reached;
  switch (nav->moves.side_count) {
  case 4: reached = advance(wave, search, &nav->moves, 4); break;
  case 6: reached = advance(wave, search, &nav->moves, 6); break;
  default: reached = advance(wave, search, &nav->moves, 8);
  }
  if (reached) field->form = TESSI_FORM_NARROW;
  field->reached = (uint32_t)reached;
  field->work = reached / TESSI_WAVE_TILES_PER_WORK;
  return TESS_OK;
}
