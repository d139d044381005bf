/* Of routes that promise the same total, the longer goes first. */
#include "common/program.h"
#include "plain.h"

#include <stdlib.h>

typedef struct {
  uint64_t key;
  int32_t tile;
} waiting_t;

typedef struct {
  uint32_t search, cost;
  int32_t parent;
} visit_t;

struct plain_search_t {
  plain_grid_t grid;
  movement_t movement;
  tess_coord_t sides[8]; /* the first four go round the plane */
  int32_t offsets[8], side_count;
  bool *linked; /* by tile */
  visit_t *visits;
  waiting_t *heap;
  size_t heap_count, heap_capacity;
  tess_coord_t *route;
  uint32_t search, straight;
  tess_coord_t goal;
  uint32_t by_portal; /* the least that the rest can cost by way of one */
};

plain_search_t *plain_search_create(const plain_grid_t *grid, const movement_t *movement) {
  plain_search_t *search = TOOL_NEW(plain_search_t, 1);
  *search = (plain_search_t){*grid, *movement, {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}, .side_count = 4};
  search->straight = movement->diagonals ? TESS_COST_STRAIGHT : 1;
  for (int32_t sign = -1; sign <= 1; sign += 2) {
    if (movement->hex) search->sides[search->side_count++] = (tess_coord_t){-sign, sign, 0};
    if (grid->extent.z > 1 && !movement->link_count)
      search->sides[search->side_count++] = (tess_coord_t){0, 0, sign};
  }
  for (int32_t i = 0; i < search->side_count; i++)
    search->offsets[i] = plain_index(grid, search->sides[i]) - plain_index(grid, (tess_coord_t){0});
  search->linked = TOOL_NEW(bool, grid->count);
  search->visits = TOOL_NEW(visit_t, grid->count);
  search->route = TOOL_NEW(tess_coord_t, grid->count);
  for (uint32_t i = 0; i < movement->link_count; i++)
    search->linked[plain_index(grid, movement->links[i].from)] = true;
  return search;
}

void plain_search_destroy(plain_search_t *search) {
  free(search->linked);
  free(search->visits);
  free(search->heap);
  free(search->route);
  free(search);
}

static uint32_t walking_distance(const plain_search_t *search, tess_coord_t from, tess_coord_t to) {
  const int32_t x = to.x - from.x, y = to.y - from.y, z = abs(to.z - from.z);
  if (search->movement.hex) return (uint32_t)((abs(x) + abs(y) + abs(x + y)) / 2 + z);
  if (!search->movement.diagonals) return (uint32_t)(abs(x) + abs(y) + z);
  const int32_t both = abs(x) < abs(y) ? abs(x) : abs(y);
  return (uint32_t)((abs(x) + abs(y) + z - 2 * both) * TESS_COST_STRAIGHT +
                    both * TESS_COST_DIAGONAL);
}

static void reach(plain_search_t *search, int32_t from, int32_t to, tess_coord_t tile,
                  uint32_t cost) {
  search->visits[to] = (visit_t){search->search, cost, from};
  uint32_t left = walking_distance(search, tile, search->goal);
  if (left > search->by_portal) left = search->by_portal;

  if (search->heap_count == search->heap_capacity) {
    search->heap_capacity = 2 * search->heap_capacity + 1024;
    search->heap = tool_resize(search->heap, search->heap_capacity, sizeof *search->heap);
  }
  const waiting_t item = {(uint64_t)(cost + left) << 32 | ~cost, to};
  size_t at = search->heap_count++;
  for (; at > 0 && search->heap[(at - 1) / 2].key > item.key; at = (at - 1) / 2)
    search->heap[at] = search->heap[(at - 1) / 2];
  search->heap[at] = item;
}

static waiting_t take_least(plain_search_t *search) {
  waiting_t *heap = search->heap;
  const size_t count = --search->heap_count;
  const waiting_t least = heap[0], moved = heap[count];
  size_t at = 0;
  for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && heap[child + 1].key < heap[child].key;
    if (heap[child].key >= moved.key) break;
    heap[at] = heap[child];
  }
  heap[at] = moved;
  return least;
}

static bool improves(const plain_search_t *search, int32_t tile, uint32_t cost) {
  return search->visits[tile].search != search->search || cost < search->visits[tile].cost;
}

static tess_coord_t plus(tess_coord_t a, tess_coord_t b) {
  return (tess_coord_t){a.x + b.x, a.y + b.y, a.z + b.z};
}

static void expand(plain_search_t *search, int32_t at, uint32_t so_far) {
  const movement_t *movement = &search->movement;
  const uint8_t *costs = search->grid.costs;
  const tess_coord_t tile = plain_tile(&search->grid, at), *sides = search->sides;
  for (int32_t i = 0; i < search->side_count; i++) {
    const int32_t to = at + search->offsets[i];
    const uint32_t cost = so_far + costs[to] * search->straight;
    if (costs[to] && improves(search, to, cost)) reach(search, at, to, plus(tile, sides[i]), cost);
  }
  for (int32_t i = 0; movement->diagonals && i < 4; i++) {
    const int32_t j = (i + 1) % 4, a = at + search->offsets[i], b = at + search->offsets[j];
    const int32_t to = a + b - at;
    const uint32_t cost = so_far + costs[to] * (uint32_t)TESS_COST_DIAGONAL;
    const bool clear = movement->diagonals == TESS_DIAGONALS_ONE_CLEAR ? costs[a] || costs[b]
                                                                       : costs[a] && costs[b];
    if (clear && costs[to] && improves(search, to, cost))
      reach(search, at, to, plus(tile, plus(sides[i], sides[j])), cost);
  }
  for (uint32_t i = 0; i < movement->link_count && search->linked[at]; i++) {
    const tess_link_t *link = &movement->links[i];
    const int32_t to = plain_index(&search->grid, link->to);
    const uint32_t cost = so_far + search->straight;
    if (plain_index(&search->grid, link->from) == at && improves(search, to, cost))
      reach(search, at, to, link->to, cost);
  }
}

static void begin(plain_search_t *search, tess_coord_t goal) {
  search->search++;
  search->heap_count = 0;
  search->goal = goal;
  search->by_portal = UINT32_MAX;
  for (uint32_t i = 0; i < search->movement.link_count; i++) {
    const tess_link_t *link = &search->movement.links[i];
    const uint32_t rest = search->straight + walking_distance(search, link->to, goal);
    if (link->from.z == link->to.z && rest < search->by_portal) search->by_portal = rest;
  }
}

static tess_path_t trace_back(plain_search_t *search, int32_t goal) {
  tess_coord_t *const end = search->route + search->grid.count, *first = end;
  for (int32_t at = goal; at != PLAIN_NO_TILE; at = search->visits[at].parent)
    *--first = plain_tile(&search->grid, at);
  return (tess_path_t){.status = TESS_PATH_FOUND,
                       .cost = search->visits[goal].cost,
                       .length = (uint32_t)(end - first),
                       .tiles = first};
}

tess_path_t plain_search_run(plain_search_t *search, tess_trip_t trip) {
  const plain_grid_t *grid = &search->grid;
  const int32_t start = plain_index(grid, trip.start), goal = plain_index(grid, trip.goal);
  begin(search, trip.goal);
  if (grid->costs[start] && grid->costs[goal]) reach(search, PLAIN_NO_TILE, start, trip.start, 0);
  while (search->heap_count > 0) {
    const waiting_t item = take_least(search);
    const uint32_t cost = ~(uint32_t)item.key;
    if (item.tile == goal) return trace_back(search, goal);
    if (cost == search->visits[item.tile].cost) expand(search, item.tile, cost);
  }
  return (tess_path_t){.status = TESS_PATH_NO_PATH};
}
