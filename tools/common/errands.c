#include "common/errands.h"

#include "common/mix.h"
#include "common/program.h"

#include <stdlib.h>

/* Gives `label` to the region round `first`, and counts its tiles. `queue` has room for all. */
static uint32_t flood(const tool_map_t *map, uint32_t first, uint32_t label, uint32_t *labels,
                      uint32_t *queue) {
  static const tess_coord_t steps[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
  uint32_t count = 0;
  labels[first] = label;
  queue[count++] = first;
  for (uint32_t head = 0; head < count; head++) {
    const tess_coord_t from = tool_map_tile(map, queue[head]);
    for (size_t i = 0; i < TOOL_COUNT(steps); i++) {
      const tess_coord_t to = {from.x + steps[i].x, from.y + steps[i].y, 0};
      if (!tool_map_is_open(map, to) || labels[tool_map_index(map, to)]) continue;
      labels[tool_map_index(map, to)] = label;
      queue[count++] = (uint32_t)tool_map_index(map, to);
    }
  }
  return count;
}

/* Lists the region row by row. Of two equally large ones, the first is taken. */
static void list_largest_region(const tool_map_t *map, tool_errands_t *errands) {
  const uint32_t map_tiles = (uint32_t)tool_map_tile_count(map);
  uint32_t *labels = TOOL_NEW(uint32_t, map_tiles);
  uint32_t *queue = TOOL_NEW(uint32_t, map_tiles);
  uint32_t largest = 0;
  for (uint32_t i = 0; i < map_tiles; i++) {
    if (map->walls[i] || labels[i]) continue;
    const uint32_t size = flood(map, i, i + 1, labels, queue);
    if (size <= errands->tile_count) continue;
    errands->tile_count = size;
    largest = i + 1;
  }
  errands->tiles = TOOL_NEW(tess_coord_t, errands->tile_count);
  for (uint32_t i = 0, listed = 0; listed < errands->tile_count; i++)
    if (labels[i] == largest) errands->tiles[listed++] = tool_map_tile(map, i);
  free(queue);
  free(labels);
}

tool_errands_t tool_errands_create(const tool_map_t *map, uint32_t agent_count) {
  tool_errands_t errands = {.agent_count = agent_count};
  list_largest_region(map, &errands);
  if (agent_count > errands.tile_count)
    tool_refuse("%u agents do not fit on the %u tiles of the map's largest region", agent_count,
                errands.tile_count);
  for (uint32_t i = 0; i < agent_count; i++) {
    tess_coord_t *picked = &errands.tiles[i + tool_mix(i) % (errands.tile_count - i)];
    const tess_coord_t start = *picked;
    *picked = errands.tiles[i];
    errands.tiles[i] = start;
  }
  errands.goals_taken = TOOL_NEW(uint32_t, agent_count);
  return errands;
}

void tool_errands_free(tool_errands_t *errands) {
  free(errands->tiles);
  free(errands->goals_taken);
}

tess_coord_t tool_errands_next_goal(tool_errands_t *errands, uint32_t agent) {
  const uint64_t draw = tool_mix((((uint64_t)agent + 1) << 32) + errands->goals_taken[agent]++);
  return errands->tiles[draw % errands->tile_count];
}
