/* Small worlds of every shape, and boxes in them, for comparing with plain arrays. */
#ifndef TESTS_WORLD_MODEL_H
#define TESTS_WORLD_MODEL_H

#include "base/box.h"
#include "support/testing.h"

enum { MAX_MODEL_TILES = 4096 };

#define FOR_TILES(tile, box)                                                                       \
  TESSI_FOR_ROWS(tile, box) for ((tile).x = (box).min.x; (tile).x <= (box).max.x; (tile).x++)

/* Flat, vertical or 3D; square or hex; ragged; with any origin and small chunks. */
static inline tess_world_desc_t roll_shape(dice_t *dice) {
  const tess_coord_t largest[] = {{40, 40, 1}, {40, 1, 40}, {1, 40, 40}, {16, 16, 16}};
  tess_world_desc_t desc = {TESS_SIZED(tess_world_desc_t), .lattice = roll(dice, 2)};
  desc.extent = roll_tile(dice, (tess_box_t){{1, 1, 1}, largest[roll(dice, 4)]});
  desc.origin = roll_tile(dice, (tess_box_t){{-20, -20, -20}, {5, 5, 5}});
  const tess_coord_t shift = roll_tile(dice, (tess_box_t){{0, 1, 1}, {4, 4, 3}});
  desc.chunk_extent = AT3(1 << shift.x, 1 << shift.y, 1 << shift.z);
  return desc;
}

static inline tess_box_t roll_box(dice_t *dice, tess_box_t within) {
  const tess_coord_t a = roll_tile(dice, within), b = roll_tile(dice, within);
  return (tess_box_t){tessi_coord_min(a, b), tessi_coord_max(a, b)};
}

/* Where a tile is in an array of the box's tiles. */
static inline size_t index_in(tess_box_t box, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, box.min), extent = tessi_box_extent(box);
  return ((size_t)at.z * extent.y + at.y) * extent.x + at.x;
}

static inline tess_chunk_info_t chunk_around(const tess_world_t *world, tess_coord_t tile) {
  tess_chunk_info_t info = {TESS_SIZED(tess_chunk_info_t)};
  assert_ok(tess_chunk_info(world, tess_chunk_at(world, tile), &info));
  return info;
}

static inline tess_cursor_t *make_cursor(tess_world_t *world, const tess_cursor_desc_t *desc) {
  tess_cursor_t *cursor = NULL;
  assert_ok(tess_cursor_create(world, desc, &cursor));
  return cursor;
}

typedef struct {
  const tess_change_t *items;
  uint32_t count;
} changes_t;

static inline changes_t take(tess_cursor_t *cursor) {
  changes_t changes = {0};
  assert_ok(tess_cursor_take(cursor, &changes.items, &changes.count));
  return changes;
}

#endif
