#include "base/call.h"
#include "world/model.h"

#include <string.h>

/* The worlds here are a row of chunks, 8 tiles square, with one byte a tile. */
enum { SIDE = 8, CHUNK_BYTES = SIDE * SIDE, CHUNKS = 12 };

static const tess_field_t field = {1};

static struct {
  uint8_t bytes[CHUNKS + 1][CHUNK_BYTES];
  uint32_t stores;
  tess_status_t load_status, store_status;
} disk;

static tess_status_t generate(void *context, const tess_span_t *span) {
  return disk.load_status;
}

static tess_status_t load(void *context, const tess_span_t *span) {
  memcpy(span->draft, disk.bytes[span->chunk.key], span->bytes);
  return disk.load_status;
}

static tess_status_t store(void *context, const tess_span_t *span) {
  if (disk.store_status != TESS_OK) return disk.store_status;
  memcpy(disk.bytes[span->chunk.key], span->values, span->bytes);
  disk.stores++;
  return TESS_OK;
}

static tess_world_desc_t row_of_chunks(uint64_t room, tess_span_fn *store_hook) {
  memset(&disk, 0, sizeof disk);
  return *DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {CHUNKS * SIDE, SIDE},
               .chunk_extent = {SIDE, SIDE}, .byte_budget = room * CHUNK_BYTES,
               .generate = generate, .load = store_hook ? load : NULL, .store = store_hook,
               .hooks = &host.hooks);
}

static tess_world_t *make_row(uint64_t room, tess_span_fn *store_hook) {
  const tess_world_desc_t desc = row_of_chunks(room, store_hook);
  tess_world_t *world = make_world(&desc);
  make_field(world, "soil", TESS_TYPE_U8);
  return world;
}

static tess_coord_t corner(int32_t chunk) {
  return AT(chunk * SIDE, 0);
}

static tess_box_t chunks(int32_t first, int32_t last) {
  return (tess_box_t){corner(first), corner(last)};
}

/* Bit i is set if the ith chunk of the row is resident. */
static uint32_t resident(const tess_world_t *world) {
  uint32_t bits = 0;
  for (int32_t i = 0; i < CHUNKS; i++) bits |= chunk_around(world, corner(i)).resident << i;
  return bits;
}

static void the_least_recently_loaded_or_written_chunk_goes_first(void **state) {
  tess_world_t *world = make_row(3, store);
  assert_ok(tess_chunks_load(world, chunks(0, 2)));
  assert_ok(tess_tile_set(world, field, corner(0), 7));
  assert_int_equal(tile_value(world, field, corner(1)), 0);
  assert_ok(tess_chunks_load(world, chunks(3, 3)));
  assert_int_equal(resident(world), 0xd);
  assert_ok(tess_chunks_load(world, chunks(2, 2)));
  assert_int_equal(disk.stores, 0);
  assert_ok(tess_chunks_load(world, chunks(4, 4)));
  assert_int_equal(resident(world), 0x1c);
  assert_int_equal(disk.stores, 1);
  tess_world_destroy(world);
}

static void an_absent_tile_is_an_error_and_no_access_loads_it(void **state) {
  tess_world_t *world = make_row(3, store);
  assert_ok(tess_chunks_load(world, chunks(0, 0)));
  int64_t value;
  assert_refused(tess_tile_get(world, field, corner(1), &value), TESS_ERROR_NOT_RESIDENT,
                 "(8, 0, 0) is in a chunk that is not loaded");
  assert_refused(tess_box_fill(world, field, chunks(0, 1), &(uint8_t){1}, 1),
                 TESS_ERROR_NOT_RESIDENT, "not loaded");
  assert_int_equal(tile_value(world, field, corner(0)), 0);
  assert_int_equal(resident(world), 0x1);
  tess_field_t late;
  assert_refused(tess_field_create(world, DESC(field, .name = "late"), &late), TESS_ERROR_STATE,
                 "before any chunk");
  tess_world_destroy(world);
}

static void pinned_active_and_unstorable_chunks_stay(void **state) {
  tess_world_t *world = make_row(3, NULL);
  assert_ok(tess_chunks_pin(world, chunks(0, 0)));
  assert_ok(tess_chunks_pin(world, chunks(0, 0)));
  assert_ok(tess_chunks_load(world, chunks(1, 2)));
  assert_ok(tess_world_set_active(world, chunks(1, 1), 1, 0));
  assert_ok(tess_tile_set(world, field, corner(2), 7));
  const uint64_t before = world_hash(world);
  assert_refused(tess_chunks_load(world, chunks(3, 3)), TESS_ERROR_LIMIT, "byte_budget");
  assert_refused(tess_chunks_load(world, chunks(0, 3)), TESS_ERROR_LIMIT, "touches 4 chunks");
  assert_refused(tess_chunks_evict(world, chunks(0, 0)), TESS_ERROR_STATE, "pinned");
  assert_refused(tess_chunks_evict(world, chunks(1, 1)), TESS_ERROR_STATE, "active");
  assert_refused(tess_chunks_evict(world, chunks(2, 2)), TESS_ERROR_STATE, "modified");
  assert_refused(tess_chunks_store(world, chunks(2, 2)), TESS_ERROR_STATE, "no store hook");
  assert_refused(tess_chunks_unpin(world, chunks(0, 1)), TESS_ERROR_STATE, "chunk 2 is not pinned");
  assert_int_equal(world_hash(world), before);

  assert_ok(tess_chunks_unpin(world, chunks(0, 0)));
  assert_refused(tess_chunks_load(world, chunks(3, 3)), TESS_ERROR_LIMIT, "byte_budget");
  assert_ok(tess_chunks_unpin(world, chunks(0, 0)));
  assert_ok(tess_chunks_load(world, chunks(3, 3)));
  assert_int_equal(resident(world), 0xe);
  tess_world_destroy(world);
}

static void a_failing_hook_loses_nothing(void **state) {
  tess_world_t *world = make_row(1, store);
  assert_ok(tess_chunks_load(world, chunks(0, 0)));
  assert_ok(tess_tile_set(world, field, corner(0), 7));
  disk.store_status = TESS_ERROR_SYSTEM;
  assert_refused(tess_chunks_load(world, chunks(1, 1)), TESS_ERROR_SYSTEM,
                 "the store hook failed on field \"soil\" of chunk 1");
  assert_int_equal(tile_value(world, field, corner(0)), 7);

  disk.store_status = TESS_OK;
  disk.load_status = TESS_ERROR_CALLBACK;
  assert_refused(tess_chunks_load(world, chunks(1, 1)), TESS_ERROR_CALLBACK,
                 "the generate hook failed");
  assert_refused(tess_chunks_load(world, chunks(0, 0)), TESS_ERROR_CALLBACK,
                 "the load hook failed");
  assert_int_equal(resident(world), 0);
  disk.load_status = TESS_OK;
  assert_ok(tess_chunks_load(world, chunks(0, 0)));
  assert_int_equal(tile_value(world, field, corner(0)), 7);
  tess_world_destroy(world);
}

static uint32_t list_every_chunk(void *world, tess_chunk_t chunk) {
  assert_ok(tess_world_list_chunks(world, 0, NULL, 0, &(uint32_t){0}));
  return 0;
}

static void a_part_that_lists_chunks_meanwhile_does_not_change_which_are_evicted(void **state) {
  tess_world_t *world = make_row(3, store);
  assert_ok(tess_part_create(
      world, DESC(part, .name = "scout", .context = world, .needs = list_every_chunk), NULL));
  assert_ok(tess_chunks_pin(world, chunks(0, 0)));
  assert_ok(tess_chunks_load(world, chunks(1, 2)));
  assert_ok(tess_chunks_evict(world, chunks(2, 2)));
  assert_int_equal(resident(world), 0x3);
  tess_world_destroy(world);
}

static void hooks_that_do_not_go_together_are_refused(void **state) {
  tess_world_t *world;
  tess_world_desc_t desc = row_of_chunks(1, store);
  desc.flags |= TESS_WORLD_LASTING_STORE;
  assert_refused(tess_world_create(&desc, &world), TESS_ERROR_ARGUMENT, "place of generate");
  desc.store = NULL;
  assert_refused(tess_world_create(&desc, &world), TESS_ERROR_ARGUMENT, "load needs store");
}

static void storing_keeps_a_chunk_and_is_not_repeated(void **state) {
  tess_world_t *world = make_row(2, store);
  assert_ok(tess_chunks_load(world, chunks(0, 1)));
  assert_ok(tess_tile_set(world, field, corner(1), 7));
  assert_ok(tess_chunks_store(world, world_bounds(world)));
  assert_int_equal(disk.bytes[2][0], 7);
  assert_int_equal(resident(world), 0x3);
  assert_ok(tess_chunks_evict(world, world_bounds(world)));
  assert_int_equal(disk.stores, 1);
  tess_world_destroy(world);
}

static void a_handle_stays_stale_and_versions_rise_after_a_reload(void **state) {
  tess_world_t *world = make_row(1, store);
  assert_ok(tess_chunks_load(world, chunks(0, 0)));
  assert_ok(tess_world_mark(world, chunks(0, 0), 0, TESS_MARK_TOPOLOGY));
  const tess_chunk_info_t first = chunk_around(world, corner(0));
  tess_span_t span = {TESS_SIZED(tess_span_t)};
  for (int32_t next = 1; next >= 0; next--) {
    assert_ok(tess_chunks_load(world, chunks(next, next)));
    assert_refused(tess_chunk_read(world, field, first.handle, &span), TESS_ERROR_STALE, "evicted");
  }
  const tess_chunk_info_t second = chunk_around(world, corner(0));
  assert_ok(tess_chunk_read(world, field, second.handle, &span));
  assert_true(second.content_version > first.content_version);
  assert_true(second.topology_version > first.topology_version);
  tess_world_destroy(world);
}

static void worlds_that_stored_different_values_hash_differently(void **state) {
  uint64_t hashes[2];
  for (int i = 0; i < 2; i++) {
    tess_world_t *world = make_row(1, store);
    assert_ok(tess_chunks_load(world, chunks(0, 0)));
    assert_ok(tess_tile_set(world, field, corner(0), 1 + i));
    assert_ok(tess_chunks_load(world, chunks(1, 1)));
    hashes[i] = world_hash(world);
    tess_world_destroy(world);
  }
  assert_int_not_equal(hashes[0], hashes[1]);
}

/* Both use the same chunks in the same order, but only the first has counted its write as a use. */
static void worlds_that_would_evict_different_chunks_hash_differently(void **state) {
  uint64_t hashes[2];
  for (int late = 0; late < 2; late++) {
    tess_world_t *world = make_row(2, store);
    assert_ok(tess_chunks_load(world, chunks(0, 0)));
    assert_ok(late ? tess_chunks_load(world, chunks(0, 0))
                   : tess_tile_set(world, field, corner(0), 7));
    assert_ok(tess_chunks_load(world, chunks(1, 1)));
    assert_ok(tess_tile_set(world, field, corner(0), 7));
    hashes[late] = world_hash(world);
    assert_ok(tess_chunks_load(world, chunks(2, 2)));
    assert_int_equal(resident(world), late ? 0x5 : 0x6);
    tess_world_destroy(world);
  }
  assert_int_not_equal(hashes[0], hashes[1]);
}

/* What a reader believes: each chunk's corner tile, or -1 if the chunk is not resident. */
static void catch_up(const tess_world_t *world, tess_cursor_t *cursor, int64_t *mirror) {
  const changes_t changes = take(cursor);
  for (uint32_t i = 0; i < changes.count; i++) {
    const tess_change_t change = changes.items[i];
    int64_t *value = &mirror[change.chunk.key - 1];
    assert_int_equal(*value < 0, (change.kinds & ~TESS_CHANGE_TILES) == TESS_CHANGE_LOADED);
    if (change.kinds & TESS_CHANGE_EVICTED) *value = -1;
    if (change.kinds & (TESS_CHANGE_LOADED | TESS_CHANGE_TILES))
      *value = tile_value(world, field, change.bounds.min);
  }
}

static uint64_t stream_at_random(uint64_t seed, bool hash_often) {
  dice_t dice = {seed};
  tess_world_t *world = make_row(5, store);
  tess_cursor_t *cursor = make_cursor(world, NULL);
  int64_t values[CHUNKS] = {0}, mirror[CHUNKS];
  memset(mirror, 0xff, sizeof mirror);
  for (int step = 0; step < 400; step++) {
    const int32_t at = (int32_t)roll(&dice, CHUNKS);
    const tess_box_t box = chunks(at, at + (int32_t)roll(&dice, 3));
    assert_ok(roll(&dice, 4) ? tess_chunks_load(world, box) : tess_chunks_evict(world, box));
    assert_true(tessi_count_bits(resident(world)) <= 5);
    if (resident(world) >> at & 1)
      assert_ok(tess_tile_set(world, field, corner(at), values[at] = roll(&dice, 3)));
    if (hash_often) world_hash(world);
    if (roll(&dice, 5)) continue;
    catch_up(world, cursor, mirror);
    for (int i = 0; i < CHUNKS; i++)
      assert_int_equal(mirror[i], resident(world) >> i & 1 ? values[i] : -1);
  }
  const uint64_t hash = world_hash(world);
  tess_world_destroy(world);
  return hash;
}

static void streaming_loses_no_write_and_readers_keep_up(void **state) {
  for (uint64_t seed = 0; seed < 10; seed++)
    assert_int_equal(stream_at_random(seed, true), stream_at_random(seed, false));
}

static void a_trillion_tiles_cost_only_their_resident_chunks(void **state) {
  tess_world_t *world = make_world(DESC(world, .flags = TESS_WORLD_SPARSE,
                                        .extent = {1 << 20, 1 << 20}, .byte_budget = 16 << 10));
  make_field(world, "soil", TESS_TYPE_U8);
  tess_cursor_t *cursor = make_cursor(world, DESC(cursor, .flags = TESS_CURSOR_FROM_START));
  const tess_box_t all = world_bounds(world);
  for (int32_t at = 0; at < 1 << 20; at += 999)
    assert_ok(tess_chunks_load(world, BOX(at, at, at, at)));
  assert_ok(tess_world_mark(world, all, 1, 0));
  assert_ok(tess_world_set_active(world, all, 0, 1));
  world_hash(world);
  assert_int_equal(take(cursor).count, 16);
  assert_true(host.live_bytes < 48 << 10);
  assert_refused(tess_chunks_load(world, all), TESS_ERROR_LIMIT, "1073741824 chunks");
  assert_ok(tess_chunks_evict(world, all));
  tess_world_info_t info = {TESS_SIZED(tess_world_info_t)};
  assert_ok(tess_world_info(world, &info));
  assert_int_equal(info.resident_bytes, 0);
  tess_world_destroy(world);
}

static tess_status_t use_a_world(tess_world_t *world) {
  tess_cursor_t *cursor;
  tess_field_t made;
  changes_t changes;
  TESSI_TRY(tess_cursor_create(world, NULL, &cursor));
  TESSI_TRY(tess_field_create(world, DESC(field, .name = "soil"), &made));
  TESSI_TRY(tess_chunks_load(world, chunks(0, 2)));
  TESSI_TRY(tess_tile_set(world, field, corner(0), 1));
  TESSI_TRY(tess_chunks_load(world, chunks(4, 9)));
  return tess_cursor_take(cursor, &changes.items, &changes.count);
}

static tess_status_t use_a_sparse_and_a_dense_world(void) {
  const tess_world_desc_t descs[] = {row_of_chunks(6, store),
                                     *DESC(world, .extent = {40, 40}, .hooks = &host.hooks)};
  for (size_t i = 0; i < COUNT(descs); i++) {
    tess_world_t *world;
    TESSI_TRY(tess_world_create(&descs[i], &world));
    const tess_status_t status = use_a_world(world);
    world_hash(world);
    tess_world_destroy(world);
    TESSI_TRY(status);
  }
  return TESS_OK;
}

static void any_allocation_may_fail(void **state) {
  fail_each_allocation(use_a_sparse_and_a_dense_world);
}

RUN_TESTS(TEST(the_least_recently_loaded_or_written_chunk_goes_first),
          TEST(an_absent_tile_is_an_error_and_no_access_loads_it),
          TEST(pinned_active_and_unstorable_chunks_stay), TEST(a_failing_hook_loses_nothing),
          TEST(a_part_that_lists_chunks_meanwhile_does_not_change_which_are_evicted),
          TEST(hooks_that_do_not_go_together_are_refused),
          TEST(storing_keeps_a_chunk_and_is_not_repeated),
          TEST(a_handle_stays_stale_and_versions_rise_after_a_reload),
          TEST(worlds_that_stored_different_values_hash_differently),
          TEST(worlds_that_would_evict_different_chunks_hash_differently),
          TEST(streaming_loses_no_write_and_readers_keep_up),
          TEST(a_trillion_tiles_cost_only_their_resident_chunks), TEST(any_allocation_may_fail))
