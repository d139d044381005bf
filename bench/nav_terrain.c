#include "nav_terrain.h"

#include <stdlib.h>
#include <string.h>

enum { ROOM_SIDE = 12, MAZE_CELL = 5, NARROW_MAZE_CELL = 2, CAVE_GRAIN = 3 };

typedef struct {
  uint8_t *walls;
  int32_t side;
  uint64_t dice;
} floor_t;

static int32_t roll(floor_t *floor, int32_t sides) {
  return (int32_t)(tool_mix(floor->dice++) % (uint64_t)sides);
}

static uint8_t *wall_at(const floor_t *floor, int32_t x, int32_t y) {
  return &floor->walls[(size_t)y * (size_t)floor->side + (size_t)x];
}

static size_t area_of(const floor_t *floor) {
  return (size_t)floor->side * (size_t)floor->side;
}

static void dig(floor_t *floor, int32_t left, int32_t top, int32_t width, int32_t height) {
  for (int32_t y = top; y < top + height && y < floor->side; y++)
    for (int32_t x = left; x < left + width && x < floor->side; x++) *wall_at(floor, x, y) = 0;
}

static void scatter(floor_t *floor, int32_t per_mille) {
  for (size_t i = 0; i < area_of(floor); i++) floor->walls[i] = roll(floor, 1000) < per_mille;
}

/* Coarse noise, smoothed by letting each tile follow most of those round it. */
static void make_caves(floor_t *floor) {
  for (int32_t y = 0; y < floor->side; y++)
    for (int32_t x = 0; x < floor->side; x++) {
      const uint64_t grain = (uint64_t)(y / CAVE_GRAIN) << 16 | (uint64_t)(x / CAVE_GRAIN);
      *wall_at(floor, x, y) = tool_mix(floor->dice + grain) % 100 < 40;
    }
  const floor_t before = {TOOL_NEW(uint8_t, area_of(floor)), floor->side, 0};
  for (int round = 0; round < 3; round++) {
    memcpy(before.walls, floor->walls, area_of(floor));
    for (int32_t y = 2; y < floor->side - 2; y++)
      for (int32_t x = 2; x < floor->side - 2; x++) {
        int walls = 0;
        for (int32_t i = 0; i < 25; i++) walls += *wall_at(&before, x + i % 5 - 2, y + i / 5 - 2);
        *wall_at(floor, x, y) = walls > 12;
      }
  }
  free(before.walls);
}

static void make_rooms(floor_t *floor) {
  for (int32_t y = 0; y < floor->side; y += ROOM_SIDE)
    for (int32_t x = 0; x < floor->side; x += ROOM_SIDE) {
      dig(floor, x, y, ROOM_SIDE - 1, ROOM_SIDE - 1);
      if (roll(floor, 5)) dig(floor, x, y + roll(floor, ROOM_SIDE - 3), ROOM_SIDE, 3);
      if (roll(floor, 5)) dig(floor, x + roll(floor, ROOM_SIDE - 3), y, 3, ROOM_SIDE);
    }
}

/* A random walk that backs up when it is stuck. */
static void make_maze(floor_t *floor, int32_t cell) {
  const int32_t last = floor->side - cell, way = cell - 1;
  tess_coord_t *trail = TOOL_NEW(tess_coord_t, area_of(floor) / (size_t)(cell * cell) + 1);
  dig(floor, 0, 0, way, way);
  for (size_t depth = 1; depth > 0;) {
    const tess_coord_t at = trail[--depth];
    for (int32_t tries = 0, side = roll(floor, 4); tries < 4; tries++, side = (side + 1) % 4) {
      const int32_t step = side < 2 ? cell : -cell;
      const int32_t x = at.x + (side % 2 ? step : 0), y = at.y + (side % 2 ? 0 : step);
      if (x < 0 || y < 0 || x > last || y > last || !*wall_at(floor, x, y)) continue;
      dig(floor, x < at.x ? x : at.x, y < at.y ? y : at.y, way + abs(x - at.x),
          way + abs(y - at.y));
      trail[depth + 1] = (tess_coord_t){x, y, 0};
      depth += 2;
      break;
    }
  }
  free(trail);
}

terrain_t terrain_generate(terrain_kind_t kind, int32_t side, int32_t floors) {
  const size_t area = (size_t)side * (size_t)side;
  const terrain_t terrain = {side, floors, TOOL_NEW(uint8_t, area * (size_t)floors)};
  memset(terrain.walls, 1, area * (size_t)floors);
  for (size_t z = 0; z < (size_t)floors; z++) {
    floor_t floor = {&terrain.walls[z * area], side, tool_mix(z)};
    switch (kind) {
    case CAVES: make_caves(&floor); break;
    case ROOMS: make_rooms(&floor); break;
    case MAZE: make_maze(&floor, MAZE_CELL); break;
    case NARROW_MAZE: make_maze(&floor, NARROW_MAZE_CELL); break;
    case CLUTTER: scatter(&floor, 200); break;
    case DENSE_CLUTTER: scatter(&floor, 300); break;
    default: scatter(&floor, 1);
    }
  }
  return terrain;
}
