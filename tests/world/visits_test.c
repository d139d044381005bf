#include "world/model.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  tess_world_t *world;
  tess_box_t bounds;
  uint8_t visits[MAX_MODEL_TILES];
} record_t;

static bool pattern(tess_coord_t tile) {
  return (tile.x * 7 + tile.y * 3 + tile.z) % 5 == 0;
}

static tess_status_t record_run(void *context, tess_coord_t first, uint32_t length,
                                const void *values) {
  record_t *record = context;
  for (uint32_t i = 0; i < length; i++, first.x++) {
    assert_int_equal(((const uint8_t *)values)[i], pattern(first));
    record->visits[index_in(record->bounds, first)]++;
  }
  return TESS_OK;
}

static bool within(tess_coord_t d, int radius, tess_metric_t metric, bool hex) {
  if (metric == TESS_METRIC_STRAIGHT)
    return d.x * d.x + d.y * d.y + d.z * d.z + (hex ? d.x * d.y : 0) <= radius * radius;
  const int flat = hex ? (abs(d.x) + abs(d.y) + abs(d.x + d.y)) / 2 : abs(d.x) + abs(d.y);
  return flat + abs(d.z) <= radius;
}

static void runs_cover_each_tile_of_an_area_once(void **state) {
  static record_t record;
  for (uint64_t seed = 0; seed < 100; seed++) {
    dice_t dice = {seed};
    const tess_world_desc_t shape = roll_shape(&dice);
    tess_world_t *world = make_world(&shape);
    const tess_field_t field = make_field(world, "f", seed % 2 ? TESS_TYPE_BIT : TESS_TYPE_U8);
    const tess_box_t bounds = record.bounds = world_bounds(world);
    const tess_box_t beyond = {tessi_coord_sub(bounds.min, AT3(3, 3, 3)),
                               tessi_coord_add(bounds.max, AT3(3, 3, 3))};
    FOR_TILES(tile, bounds) assert_ok(tess_tile_set(world, field, tile, pattern(tile)));

    const tess_box_t box = roll_box(&dice, beyond);
    memset(record.visits, 0, sizeof record.visits);
    assert_ok(tess_box_visit(world, field, box, record_run, &record));
    FOR_TILES(tile, bounds) {
      assert_int_equal(record.visits[index_in(bounds, tile)], tessi_box_contains(box, tile));
    }
    for (tess_metric_t metric = 0; metric <= TESS_METRIC_STRAIGHT; metric++) {
      const tess_coord_t centre = roll_tile(&dice, beyond);
      const uint32_t radius = roll(&dice, 25);
      memset(record.visits, 0, sizeof record.visits);
      assert_ok(tess_radius_visit(world, field, centre, radius, metric, record_run, &record));
      FOR_TILES(tile, bounds) {
        assert_int_equal(record.visits[index_in(bounds, tile)],
                         within(tessi_coord_sub(tile, centre), (int)radius, metric, shape.lattice));
      }
    }
    tess_world_destroy(world);
  }
}

static tess_status_t add_length(void *context, tess_coord_t first, uint32_t length,
                                const void *values) {
  *(uint32_t *)context += length;
  return TESS_OK;
}

static void a_huge_area_costs_only_its_resident_chunks(void **state) {
  tess_world_t *world =
      make_world(DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {1 << 29, 1 << 29}));
  const tess_field_t field = make_field(world, "f", TESS_TYPE_U8);
  assert_ok(tess_chunks_load(world, BOX(0, 0, 32, 0)));
  assert_ok(tess_chunks_load(world, BOX(500000, 900000, 500000, 900000)));
  uint32_t tiles = 0;
  assert_ok(
      tess_box_visit(world, field, BOX(1, INT32_MIN, INT32_MAX, INT32_MAX), add_length, &tiles));
  assert_int_equal(tiles, 3 * 1024 - 32);
  tiles = 0;
  assert_ok(tess_radius_visit(world, field, AT(0, 0), TESS_MAX_COORD, TESS_METRIC_STRAIGHT,
                              add_length, &tiles));
  assert_int_equal(tiles, 3 * 1024);
  assert_refused(tess_radius_visit(world, field, AT(0, 0), UINT32_MAX, 0, add_length, &tiles),
                 TESS_ERROR_LIMIT, "radius");
  tess_world_destroy(world);
}

static tess_status_t write_then_evict(void *context, tess_coord_t first, uint32_t length,
                                      const void *values) {
  assert_ok(tess_tile_set(context, (tess_field_t){1}, first, 9));
  return tess_chunks_evict(context, BOX(0, 0, 0, 0));
}

static void a_visitor_may_write_but_not_evict_and_its_failure_ends_the_visit(void **state) {
  tess_world_t *world = make_world(DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {8, 8}));
  const tess_field_t field = make_field(world, "f", TESS_TYPE_U8);
  assert_ok(tess_chunks_load(world, BOX(0, 0, 7, 7)));
  assert_refused(tess_box_visit(world, field, BOX(0, 0, 7, 7), write_then_evict, world),
                 TESS_ERROR_STATE, "inside a callback");
  assert_int_equal(tile_value(world, field, AT(0, 0)), 9);
  assert_int_equal(tile_value(world, field, AT(0, 1)), 0);
  tess_world_destroy(world);
}

RUN_TESTS(TEST(runs_cover_each_tile_of_an_area_once),
          TEST(a_huge_area_costs_only_its_resident_chunks),
          TEST(a_visitor_may_write_but_not_evict_and_its_failure_ends_the_visit))
