#include "common/program.h"
#include "plain.h"

#include <string.h>

static bool fits(tess_coord_t extent, const uint8_t *corner, int32_t side) {
  for (int32_t y = 0; y < side; y++)
    for (int32_t x = 0; x < side; x++)
      if (corner[y * extent.x + x]) return false;
  return true;
}

plain_grid_t plain_grid_create(tess_coord_t extent, const uint8_t *walls, int32_t footprint) {
  plain_grid_t grid = {extent, extent.x + 2, (extent.x + 2) * (extent.y + 2)};
  grid.count = (size_t)grid.plane * (size_t)(extent.z > 1 ? extent.z + 2 : 1);
  grid.costs = TOOL_NEW(uint8_t, grid.count);
  for (int32_t z = 0; z < extent.z; z++)
    for (int32_t y = 0; y + footprint <= extent.y; y++)
      for (int32_t x = 0; x + footprint <= extent.x; x++)
        grid.costs[plain_index(&grid, (tess_coord_t){x, y, z})] =
            fits(extent, &walls[(z * extent.y + y) * extent.x + x], footprint);
  return grid;
}

void plain_flood(const plain_grid_t *grid, int32_t from, int32_t until, plain_distance_t *distances,
                 int32_t *queue) {
  const uint8_t *costs = grid->costs;
  const int32_t sides[] = {1, -1, grid->row, -grid->row};
  memset(distances, 0xFF, grid->count * sizeof *distances);
  if (!costs[from]) return;
  distances[from] = 0;
  queue[0] = from;
  for (size_t head = 0, count = 1; head < count && queue[head] != until; head++) {
    const int32_t at = queue[head];
    const plain_distance_t further = (plain_distance_t)(distances[at] + 1);
    if (further == PLAIN_UNREACHED) tool_refuse("the map is too long for the plain flood");
    for (size_t i = 0; i < TOOL_COUNT(sides); i++) {
      const int32_t next = at + sides[i];
      if (!costs[next] || distances[next] != PLAIN_UNREACHED) continue;
      distances[next] = further;
      queue[count++] = next;
    }
  }
}
