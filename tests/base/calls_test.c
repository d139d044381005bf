#include "support/testing.h"

#include <string.h>

static void the_library_matches_its_headers(void **state) {
  assert_string_equal(tess_version(), TESS_VERSION);
  assert_int_equal(tess_abi_version(), TESS_ABI_VERSION);
}

static void every_status_has_words_of_its_own(void **state) {
  for (tess_status_t a = -1; a <= TESS_ERROR_MISMATCH; a++)
    for (tess_status_t b = -1; b < a; b++)
      assert_string_not_equal(tess_status_text(a), tess_status_text(b));
}

static void an_older_descriptor_gets_defaults_for_what_it_lacks(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  tess_field_desc_t older = {.size = offsetof(tess_field_desc_t, default_value),
                             .name = "height",
                             .default_value = &(uint8_t){7}};
  tess_field_t field;
  assert_ok(tess_field_create(world, &older, &field));
  assert_int_equal(tile_value(world, field, AT(1, 1)), 0);
  tess_world_destroy(world);
}

static void a_newer_descriptor_works_while_its_new_bytes_are_zero(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  struct {
    tess_field_desc_t known;
    uint64_t unknown;
  } newer = {{.size = sizeof newer, .name = "height"}, .unknown = 1};
  tess_field_t field;
  assert_refused(tess_field_create(world, &newer.known, &field), TESS_ERROR_ARGUMENT,
                 "does not know");
  newer.unknown = 0;
  assert_ok(tess_field_create(world, &newer.known, &field));
  tess_world_destroy(world);
}

static void a_forgotten_or_wild_size_is_refused(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  const uint32_t sizes[] = {0, 3, 1U << 20};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    tess_field_t field;
    assert_refused(tess_field_create(world, &(tess_field_desc_t){.size = sizes[i]}, &field),
                   TESS_ERROR_ARGUMENT, "tess_field_create: desc->size");
    assert_refused(tess_world_info(world, &(tess_world_info_t){.size = sizes[i]}),
                   TESS_ERROR_ARGUMENT, "info->size");
  }
  tess_world_destroy(world);
}

static void a_result_is_written_as_far_as_its_size(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 5}));
  struct {
    tess_world_info_t known;
    uint64_t unknown;
  } info;
  memset(&info, 0xee, sizeof info);
  info.known.size = offsetof(tess_world_info_t, chunk_extent);
  assert_ok(tess_world_info(world, &info.known));
  assert_int_equal(info.known.size, offsetof(tess_world_info_t, chunk_extent));
  assert_coord_equal(info.known.bounds.max, AT(3, 4));
  assert_int_equal((uint32_t)info.known.chunk_extent.x, 0xeeeeeeee);

  info.known.size = sizeof info;
  assert_ok(tess_world_info(world, &info.known));
  assert_int_equal(info.known.resident_chunks, 1);
  assert_int_equal(info.unknown, 0);
  tess_world_destroy(world);
}

static void half_an_allocator_is_refused(void **state) {
  tess_hooks_t hooks = host.hooks;
  hooks.release = NULL;
  tess_world_t *world;
  assert_refused(tess_world_create(DESC(world, .hooks = &hooks), &world), TESS_ERROR_ARGUMENT,
                 "both allocate and release");
}

static void a_message_stays_on_one_line(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  tess_field_t field = make_field(world, "two\nlines %s", TESS_TYPE_U8);
  assert_refused(tess_tile_set(world, field, AT(0, 0), 256), TESS_ERROR_ARGUMENT, "two?lines %s");
  tess_world_destroy(world);
}

RUN_TESTS(TEST(the_library_matches_its_headers), TEST(every_status_has_words_of_its_own),
          TEST(an_older_descriptor_gets_defaults_for_what_it_lacks),
          TEST(a_newer_descriptor_works_while_its_new_bytes_are_zero),
          TEST(a_forgotten_or_wild_size_is_refused), TEST(a_result_is_written_as_far_as_its_size),
          TEST(half_an_allocator_is_refused), TEST(a_message_stays_on_one_line))
