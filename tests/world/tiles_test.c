#include "support/testing.h"

static void every_tile_of_a_ragged_negative_world_holds_its_own_value(void **state) {
  tess_world_t *world = make_world(
      DESC(world, .extent = {25, 9, 1}, .origin = {-17, -1, 0}, .chunk_extent = {8, 8, 1}));
  const tess_field_t field = make_field(world, "number", TESS_TYPE_I32);
  for (int y = -1; y < 8; y++)
    for (int x = -17; x < 8; x++) assert_ok(tess_tile_set(world, field, AT(x, y), x * 100 + y));
  for (int y = -1; y < 8; y++)
    for (int x = -17; x < 8; x++) assert_int_equal(tile_value(world, field, AT(x, y)), x * 100 + y);
  assert_refused(tess_tile_set(world, field, AT(8, 0), 1), TESS_ERROR_ARGUMENT,
                 "tess_tile_set: tile (8, 0, 0) is outside the world");
  tess_world_destroy(world);
}

RUN_TESTS(TEST(every_tile_of_a_ragged_negative_world_holds_its_own_value))
