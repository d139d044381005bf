/* A* on a binary heap, over a flat array with a blocked border. Ties go to the longer route. */
#include "nav_terrain.h"

#include <stdlib.h>

enum { BLOCKED, OPEN, LINKED };

typedef struct {
  uint64_t key;
  int32_t tile;
} waiting_t;

typedef struct {
  uint32_t search, cost;
  int32_t parent;
} visit_t;

struct plain_search_t {
  movement_t movement;
  int32_t row, plane, sides[8], side_count;
  uint8_t *tiles;
  visit_t *visits;
  waiting_t *heap;
  size_t heap_count, heap_capacity;
  int32_t *route;
  uint32_t search, straight;
  tess_coord_t goal;
  uint32_t by_portal; /* the least that the rest can cost by way of one */
};

static int32_t index_of(const plain_search_t *search, tess_coord_t tile) {
  return (tile.z + 1) * search->plane + (tile.y + 1) * search->row + tile.x + 1;
}

static bool fits(const terrain_t *terrain, int32_t side, tess_coord_t tile) {
  if (tile.x + side > terrain->side || tile.y + side > terrain->side) return false;
  for (int32_t i = 0; i < side * side; i++)
    if (terrain->walls[(tile.z * terrain->side + tile.y + i / side) * terrain->side + tile.x +
                       i % side])
      return false;
  return true;
}

plain_search_t *plain_search_create(const terrain_t *terrain, const movement_t *movement) {
  plain_search_t *search = TOOL_NEW(plain_search_t, 1);
  const int32_t side = terrain->side, row = side + 2, plane = row * row;
  const size_t count = (size_t)plane * (size_t)(terrain->floors + 2);
  *search = (plain_search_t){*movement, row, plane, {1, row, -1, -row}, 4};
  search->straight = movement->diagonals ? TESS_COST_STRAIGHT : 1;
  for (int32_t sign = -1; sign <= 1; sign += 2) {
    if (movement->hex) search->sides[search->side_count++] = sign * (row - 1);
    if (terrain->floors > 1 && !movement->link_count)
      search->sides[search->side_count++] = sign * plane;
  }
  search->tiles = TOOL_NEW(uint8_t, count);
  search->visits = TOOL_NEW(visit_t, count);
  search->route = TOOL_NEW(int32_t, count);
  for (int32_t i = 0; i < side * side * terrain->floors; i++) {
    const tess_coord_t tile = {i % side, i / side % side, i / side / side};
    search->tiles[index_of(search, tile)] =
        fits(terrain, movement->footprint ? (int32_t)movement->footprint : 1, tile);
  }
  for (uint32_t i = 0; i < movement->link_count; i++)
    search->tiles[index_of(search, movement->links[i].from)] = LINKED;
  return search;
}

void plain_search_destroy(plain_search_t *search) {
  free(search->tiles);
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

static void relax(plain_search_t *search, int32_t from, int32_t to, uint32_t cost) {
  visit_t *visit = &search->visits[to];
  if (visit->search == search->search && visit->cost <= cost) return;
  *visit = (visit_t){search->search, cost, from};
  const tess_coord_t tile = {to % search->row - 1, to % search->plane / search->row - 1,
                             to / search->plane - 1};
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

static void expand(plain_search_t *search, int32_t at, uint32_t cost) {
  const movement_t *movement = &search->movement;
  const uint8_t *tiles = search->tiles;
  for (int32_t i = 0; i < search->side_count; i++)
    if (tiles[at + search->sides[i]])
      relax(search, at, at + search->sides[i], cost + search->straight);
  for (int32_t i = 0; movement->diagonals && i < 4; i++) {
    const int32_t a = at + search->sides[i], b = at + search->sides[(i + 1) % 4];
    const bool clear = movement->diagonals == TESS_DIAGONALS_ONE_CLEAR ? tiles[a] || tiles[b]
                                                                       : tiles[a] && tiles[b];
    if (clear && tiles[a + b - at]) relax(search, at, a + b - at, cost + TESS_COST_DIAGONAL);
  }
  for (uint32_t i = 0; tiles[at] == LINKED && i < movement->link_count; i++)
    if (index_of(search, movement->links[i].from) == at)
      relax(search, at, index_of(search, movement->links[i].to), cost + search->straight);
}

uint32_t plain_search_run(plain_search_t *search, tess_trip_t trip) {
  search->search++;
  search->heap_count = 0;
  search->goal = trip.goal;
  search->by_portal = UINT32_MAX;
  for (uint32_t i = 0; i < search->movement.link_count; i++) {
    const tess_link_t *link = &search->movement.links[i];
    const uint32_t rest = search->straight + walking_distance(search, link->to, trip.goal);
    if (link->from.z == link->to.z && rest < search->by_portal) search->by_portal = rest;
  }
  const int32_t goal = index_of(search, trip.goal);
  for (relax(search, -1, index_of(search, trip.start), 0); search->heap_count > 0;) {
    const waiting_t item = take_least(search);
    const uint32_t cost = ~(uint32_t)item.key;
    if (cost != search->visits[item.tile].cost) continue;
    if (item.tile != goal) {
      expand(search, item.tile, cost);
      continue;
    }
    for (int32_t at = goal, length = 0; at >= 0; at = search->visits[at].parent)
      search->route[length++] = at;
    return cost;
  }
  tool_fail("the plain search finds no route where tess does");
}
