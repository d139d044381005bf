#include "support/testing.h"

static tess_world_info_t info_for(const tess_world_desc_t *desc) {
  tess_world_t *world = make_world(desc);
  tess_world_info_t info = {TESS_SIZED(tess_world_info_t)};
  assert_ok(tess_world_info(world, &info));
  tess_world_destroy(world);
  return info;
}

static void chunks_default_to_what_suits_the_shape(void **state) {
  assert_coord_equal(info_for(DESC(world, .extent = {128, 100})).chunk_extent, AT3(32, 32, 1));
  assert_coord_equal(info_for(DESC(world, .extent = {128, 1, 64})).chunk_extent, AT3(32, 1, 32));
  assert_coord_equal(info_for(DESC(world, .extent = {64, 64, 3})).chunk_extent, AT3(16, 16, 4));
  assert_coord_equal(info_for(DESC(world, .extent = {9, 8})).chunk_extent, AT3(16, 8, 1));
  assert_int_equal(info_for(DESC(world, .extent = {128, 100})).resident_chunks, 16);
  assert_int_equal(info_for(DESC(world, .lattice = TESS_LATTICE_HEX)).lattice, TESS_LATTICE_HEX);
}

static void no_descriptor_gives_one_tile(void **state) {
  tess_world_t *world;
  assert_ok(tess_world_create(NULL, &world));
  assert_coord_equal(world_bounds(world).max, AT(0, 0));
  tess_world_destroy(world);
}

static void chunks_start_at_a_negative_origin(void **state) {
  tess_world_t *world =
      make_world(DESC(world, .extent = {18, 9}, .origin = {-17, 0}, .chunk_extent = {8, 8}));
  assert_int_equal(tess_chunk_at(world, AT(-18, 0)).key, 0);
  assert_int_equal(tess_chunk_at(world, AT(-17, 0)).key, 1);
  assert_int_equal(tess_chunk_at(world, AT(-9, 7)).key, 2);
  assert_int_equal(tess_chunk_at(world, AT(0, 8)).key, 6);
  tess_chunk_info_t info = {TESS_SIZED(tess_chunk_info_t)};
  assert_ok(tess_chunk_info(world, (tess_chunk_t){6}, &info));
  assert_coord_equal(info.box.min, AT(-1, 8));
  assert_coord_equal(info.box.max, AT(0, 8));
  assert_refused(tess_chunk_info(world, (tess_chunk_t){7}, &info), TESS_ERROR_ARGUMENT, "1 to 6");
  tess_world_destroy(world);
}

static void impossible_shapes_are_refused_before_any_large_allocation(void **state) {
  const struct {
    tess_world_desc_t desc;
    tess_status_t status;
    const char *words;
  } cases[] = {
      {{.extent = {4, -1}}, TESS_ERROR_ARGUMENT, "extent.y is negative"},
      {{.extent = {INT32_MAX, 1}}, TESS_ERROR_LIMIT, "origin.x and extent.x"},
      {{.origin = {0, 0, INT32_MIN}}, TESS_ERROR_LIMIT, "origin.z"},
      {{.extent = {1 << 16, 1 << 16}}, TESS_ERROR_LIMIT, "use TESS_WORLD_SPARSE"},
      {{.extent = {1 << 29, 1 << 29, 1 << 29}, .flags = TESS_WORLD_SPARSE},
       TESS_ERROR_LIMIT,
       "2^60"},
      {{.extent = {4096, 4096}, .chunk_extent = {1, 1}}, TESS_ERROR_LIMIT, "larger chunk_extent"},
      {{.chunk_extent = {12}}, TESS_ERROR_ARGUMENT, "not a power of two"},
      {{.chunk_extent = {64, 64, 64}}, TESS_ERROR_LIMIT, "262144 tiles"},
      {{.lattice = 9}, TESS_ERROR_ARGUMENT, "lattice 9"},
      {{.flags = 4}, TESS_ERROR_ARGUMENT, "unknown bits"},
      {{.byte_budget = 100}, TESS_ERROR_ARGUMENT, "need TESS_WORLD_SPARSE"},
  };
  for (size_t i = 0; i < COUNT(cases); i++) {
    tess_world_desc_t desc = cases[i].desc;
    desc.size = sizeof desc;
    desc.hooks = &host.hooks;
    tess_world_t *world;
    assert_refused(tess_world_create(&desc, &world), cases[i].status, cases[i].words);
    assert_int_equal(host.allocations, i + 1);
  }
}

static void the_farthest_corners_work(void **state) {
  const int32_t far = TESS_MAX_COORD;
  tess_world_t *world = make_world(DESC(world, .flags = TESS_WORLD_SPARSE, .origin = {-far, -far},
                                        .extent = {2 * far, 2 * far}));
  const tess_field_t field = make_field(world, "corner", TESS_TYPE_U8);
  const tess_coord_t corners[] = {AT(-far, -far), AT(far - 1, -far), AT(far - 1, far - 1)};
  for (uint32_t i = 0; i < COUNT(corners); i++) {
    assert_ok(tess_chunks_load(world, (tess_box_t){corners[i], corners[i]}));
    assert_ok(tess_tile_set(world, field, corners[i], i + 1));
  }
  for (uint32_t i = 0; i < COUNT(corners); i++)
    assert_int_equal(tile_value(world, field, corners[i]), i + 1);
  tess_world_destroy(world);
}

RUN_TESTS(TEST(chunks_default_to_what_suits_the_shape), TEST(no_descriptor_gives_one_tile),
          TEST(chunks_start_at_a_negative_origin),
          TEST(impossible_shapes_are_refused_before_any_large_allocation),
          TEST(the_farthest_corners_work))
