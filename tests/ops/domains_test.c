/* Which chunks an operation runs on. */
#include "ops/fixture.h"

#include <stdio.h>
#include <string.h>

static char visited[256]; /* the keys of the last operation's chunks */

static void list_answers(fixture_t *f, const tess_op_result_t *results, uint32_t count) {
  const tess_op_result_t *last = &results[count - 1];
  visited[0] = 0;
  for (uint32_t i = 0; i < last->chunk_count; i++)
    (void)snprintf(visited + strlen(visited), sizeof visited - strlen(visited), "%s%u",
                   i ? " " : "", ((const uint32_t *)last->answers)[i]);
}

static const char *run_on(fixture_t *f, const tess_op_desc_t *domain) {
  const stamp_t stamp = {1};
  tess_op_desc_t desc = *domain;
  desc.kind.id = 1;
  desc.payload = &stamp;
  desc.payload_bytes = sizeof stamp;
  assert_ok(tess_ops_queue(f->ops, &desc));
  f->in_hook = list_answers;
  assert_int_equal(run_ops(f).status, TESS_OK);
  return visited;
}

static const char *run_on_dirt(fixture_t *f) {
  return run_on(f, DESC(op, .domain = TESS_OP_DOMAIN_DIRTY));
}

static void listed_chunks_run_once_each_in_key_order(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  make_stamp_kind(&f, NULL);
  const tess_chunk_t chunks[] = {{9}, {2}, {9}, {16}};
  assert_string_equal(run_on(&f, DESC(op, .chunks = chunks, .chunk_count = 4)), "2 9 16");
  assert_int_equal(tile_value(f.world, f.heat, AT(7, 23)), 1);
  assert_string_equal(run_on(&f, DESC(op, .chunk_count = 0)), "");
  tess_world_destroy(f.world);
}

static void a_box_is_clipped_to_each_chunk_and_to_the_world(void **state) {
  fixture_t f;
  open_fixture(&f,
               DESC(world, .extent = {12, 9, 3}, .origin = {-4, -4, 0}, .chunk_extent = {8, 8, 2}));
  make_stamp_kind(&f, NULL);
  const tess_box_t box = {{3, INT32_MIN, 2}, {INT32_MAX, 0, 2}};
  assert_string_equal(run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_BOX, .box = box)), "5 6");
  for (int32_t z = 0; z < 3; z++)
    for (int32_t y = -4; y < 5; y++)
      for (int32_t x = -4; x < 8; x++)
        assert_int_equal(tile_value(f.world, f.heat, AT3(x, y, z)), x >= 3 && y <= 0 && z == 2);
  assert_string_equal(
      run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_BOX, .box = BOX(50, 50, 60, 60))), "");
  tess_world_destroy(f.world);
}

static void resident_chunks_of_a_huge_world_come_in_key_order(void **state) {
  fixture_t f;
  open_fixture(&f, DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {1 << 20, 1 << 20}));
  make_stamp_kind(&f, NULL);
  assert_string_equal(run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_RESIDENT)), "");
  assert_ok(tess_chunks_load(f.world, BOX(0, 32, 0, 32)));
  assert_ok(tess_chunks_load(f.world, BOX(64, 0, 64, 0)));
  assert_string_equal(run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_RESIDENT)), "3 32769");
  assert_string_equal(
      run_on(&f, DESC(op, .flags = TESS_OP_SKIP_ABSENT, .domain = TESS_OP_DOMAIN_BOX,
                      .box = BOX(32, 0, 999999, 999999))),
      "3");
  const tess_chunk_t chunks[] = {{1}, {3}};
  assert_string_equal(
      run_on(&f, DESC(op, .flags = TESS_OP_SKIP_ABSENT, .chunks = chunks, .chunk_count = 2)), "3");
  tess_world_destroy(f.world);
}

static void active_chunks_are_picked_by_mask(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  make_stamp_kind(&f, NULL);
  assert_ok(tess_world_set_active(f.world, BOX(31, 31, 31, 31), 1, 0));
  assert_ok(tess_world_set_active(f.world, BOX(0, 0, 8, 0), 2, 0));
  assert_string_equal(run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_ACTIVE)), "1 2 16");
  assert_string_equal(run_on(&f, DESC(op, .domain = TESS_OP_DOMAIN_ACTIVE, .active_mask = 1)),
                      "16");
  tess_world_destroy(f.world);
}

static void dirt_is_the_kinds_own_and_is_taken_once(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  make_stamp_kind(&f, DESC(cursor, .dirty_mask = WALL_DIRTY | MARK_DIRTY));
  tess_cursor_t *other;
  assert_ok(tess_cursor_create(f.world, DESC(cursor, .dirty_mask = WALL_DIRTY), &other));
  assert_ok(tess_tile_set(f.world, f.wall, AT(9, 9), 1));
  assert_ok(tess_tile_set(f.world, f.heat, AT(31, 31), 1));
  assert_ok(tess_world_mark(f.world, BOX(0, 0, 1, 1), MARK_DIRTY, 0));
  assert_string_equal(run_on_dirt(&f), "1 6");
  assert_int_equal(tile_value(f.world, f.heat, AT(9, 9)), 1);
  assert_int_equal(tile_value(f.world, f.heat, AT(10, 9)), 0);
  assert_string_equal(run_on_dirt(&f), "");

  const tess_change_t *changes;
  uint32_t count;
  assert_ok(tess_cursor_take(other, &changes, &count));
  assert_int_equal(count, 1);
  tess_world_destroy(f.world);
}

static void what_a_run_changes_is_dirt_for_the_next(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  make_stamp_kind(&f, DESC(cursor, .flags = 0));
  queue_wall(&f, AT(9, 9), 1, 0);
  assert_string_equal(run_on_dirt(&f), "");
  assert_string_equal(run_on_dirt(&f), "6");
  assert_string_equal(run_on_dirt(&f), "6"); /* the kernel's own write */
  tess_world_destroy(f.world);
}

static void loaded_chunks_are_dirty_and_evicted_ones_are_not(void **state) {
  fixture_t f;
  open_sparse_fixture(&f);
  make_stamp_kind(&f, DESC(cursor, .dirty_mask = WALL_DIRTY));
  assert_ok(tess_chunks_load(f.world, BOX(0, 0, 16, 0)));
  assert_string_equal(run_on_dirt(&f), "1 2 3");
  assert_ok(tess_tile_set(f.world, f.wall, AT(0, 0), 1));
  assert_ok(tess_chunks_evict(f.world, BOX(0, 0, 8, 0)));
  assert_ok(tess_chunks_load(f.world, BOX(8, 0, 8, 0)));
  assert_string_equal(run_on_dirt(&f), "2");
  tess_world_destroy(f.world);
}

static void dirt_outlasts_a_batch_that_is_set_aside(void **state) {
  fixture_t f;
  open_sparse_fixture(&f);
  assert_ok(tess_chunks_load(f.world, BOX(0, 0, 31, 15)));
  const tess_op_kind_t kind = make_stamp_kind(&f, DESC(cursor, .dirty_mask = WALL_DIRTY));
  assert_ok(tess_tile_set(f.world, f.wall, AT(9, 9), 1));
  const stamp_t failing = {5, .failing_key = 6};
  const tess_op_desc_t *on_dirt = DESC(op, .kind = kind, .domain = TESS_OP_DOMAIN_DIRTY,
                                       .payload = &failing, .payload_bytes = sizeof failing);
  assert_ok(tess_ops_queue(f.ops, on_dirt));
  queue_stamp(&f, kind, BOX(31, 31, 31, 31), failing);
  assert_int_equal(run_ops(&f).rejected, 1);
  queue_wall(&f, AT(0, 0), 1, 0);
  assert_ok(tess_ops_queue(f.ops, on_dirt));
  assert_int_equal(run_ops(&f).failed, 1);

  assert_string_equal(run_on_dirt(&f), "1 6");
  assert_int_equal(tile_value(f.world, f.heat, AT(9, 9)), 1);
  assert_int_equal(tile_value(f.world, f.heat, AT(10, 9)), 0);
  tess_world_destroy(f.world);
}

static void waiting_dirt_is_state(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  make_stamp_kind(&f, DESC(cursor, .dirty_mask = WALL_DIRTY));
  uint64_t clean, dirty;
  assert_ok(tess_part_hash(f.world, tess_part_find(f.world, "tess.ops"), &clean));
  assert_ok(tess_tile_set(f.world, f.wall, AT(9, 9), 1));
  assert_ok(tess_part_hash(f.world, tess_part_find(f.world, "tess.ops"), &dirty));
  assert_int_not_equal(clean, dirty);
  tess_world_destroy(f.world);
}

RUN_TESTS(TEST(listed_chunks_run_once_each_in_key_order),
          TEST(a_box_is_clipped_to_each_chunk_and_to_the_world),
          TEST(resident_chunks_of_a_huge_world_come_in_key_order),
          TEST(active_chunks_are_picked_by_mask), TEST(dirt_is_the_kinds_own_and_is_taken_once),
          TEST(what_a_run_changes_is_dirt_for_the_next),
          TEST(loaded_chunks_are_dirty_and_evicted_ones_are_not),
          TEST(dirt_outlasts_a_batch_that_is_set_aside), TEST(waiting_dirt_is_state))
