#include "pool/pool.h"
#include "world/model.h"
#include "world/values.h"

#include <string.h>

enum { TERRAIN = 1, LIGHT = 2, SOUND = 4 };

static tess_field_t make_masked_field(tess_world_t *world, const char *name, uint32_t dirty_mask) {
  tess_field_t field = {0};
  assert_ok(tess_field_create(world, DESC(field, .name = name, .dirty_mask = dirty_mask), &field));
  return field;
}

/* What a cursor should report: for each chunk key, the box round the tiles that really changed. */
typedef struct {
  tess_cursor_t *cursor;
  tess_box_t bounds[MAX_MODEL_TILES + 1];
} reader_t;

static void check_reader(reader_t *reader) {
  const changes_t changes = take(reader->cursor);
  uint32_t seen = 0;
  for (uint64_t key = 0; key < COUNT(reader->bounds); key++) {
    if (tessi_box_is_empty(reader->bounds[key])) continue;
    assert_true(seen < changes.count);
    assert_int_equal(changes.items[seen].chunk.key, key);
    assert_memory_equal(&changes.items[seen++].bounds, &reader->bounds[key], sizeof(tess_box_t));
    reader->bounds[key] = TESSI_EMPTY_BOX;
  }
  assert_int_equal(changes.count, seen);
}

static void each_reader_gets_the_exact_bounds_of_what_it_has_not_seen(void **state) {
  static reader_t readers[2];
  for (uint64_t seed = 0; seed < 40; seed++) {
    dice_t dice = {seed};
    const tess_world_desc_t shape = roll_shape(&dice);
    tess_world_t *world = make_world(&shape);
    const tess_field_t fields[] = {make_field(world, "a", TESS_TYPE_U8),
                                   make_field(world, "b", TESS_TYPE_BIT)};
    /* Reader 0 follows the first field, and reader 1 both. */
    for (uint32_t r = 0; r < 2; r++) {
      readers[r].cursor = make_cursor(world, DESC(cursor, .fields = fields, .field_count = r + 1));
      for (size_t key = 0; key <= MAX_MODEL_TILES; key++) readers[r].bounds[key] = TESSI_EMPTY_BOX;
    }
    for (int step = 0; step < 30; step++) {
      const uint32_t f = roll(&dice, 2);
      const uint8_t value = (uint8_t)roll(&dice, 2);
      const tess_box_t box = roll_box(&dice, world_bounds(world));
      FOR_TILES(tile, box) {
        for (uint32_t r = f; r < 2 && tile_value(world, fields[f], tile) != value; r++) {
          tess_box_t *bounds = &readers[r].bounds[tess_chunk_at(world, tile).key];
          *bounds = tessi_box_union(*bounds, (tess_box_t){tile, tile});
        }
      }
      assert_ok(tess_box_fill(world, fields[f], box, &value, 1));
      if (roll(&dice, 3) == 0) check_reader(&readers[roll(&dice, 2)]);
    }
    tess_world_destroy(world);
  }
}

/* Rows are stored a word at a time, so these begin and end anywhere among several words. */
static void one_changed_tile_of_a_long_row_is_found_in_every_type(void **state) {
  enum { WIDTH = TESS_MAX_CHUNK_SIDE };
  const tess_type_t types[] = {TESS_TYPE_BIT, TESS_TYPE_U8, TESS_TYPE_I16, TESS_TYPE_U64};
  for (size_t i = 0; i < COUNT(types); i++) {
    tess_world_t *world = make_world(DESC(world, .extent = {WIDTH, 2}, .chunk_extent = {WIDTH}));
    const tess_field_t field = make_field(world, "a", types[i]);
    tess_cursor_t *cursor = make_cursor(world, NULL);
    const size_t size = tessi_type_size(types[i]);
    dice_t dice = {i};
    for (int round = 0; round < 500; round++) {
      const tess_box_t box = roll_box(&dice, world_bounds(world));
      const tess_coord_t tile = roll_tile(&dice, box);
      const size_t bytes = tessi_box_volume(box) * size;
      const int64_t was = tile_value(world, field, tile);
      uint8_t values[sizeof(uint64_t) * 2 * WIDTH];
      assert_ok(tess_box_read(world, field, box, values, bytes));
      uint8_t *byte = &values[index_in(box, tile) * size + roll(&dice, size)];
      *byte = *byte ? 0 : 1 << roll(&dice, 8);
      assert_ok(tess_box_write(world, field, box, values, bytes));
      const changes_t changes = take(cursor);
      assert_int_equal(changes.count, 1);
      assert_memory_equal(&changes.items[0].bounds, &((tess_box_t){tile, tile}), sizeof box);
      assert_int_not_equal(tile_value(world, field, tile), was);
    }
    tess_world_destroy(world);
  }
}

static void masks_choose_fields_and_marks_even_those_made_later(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {64, 64}));
  const tess_field_t wall = make_masked_field(world, "wall", TERRAIN);
  tess_cursor_t *all = make_cursor(world, NULL);
  tess_cursor_t *lights = make_cursor(world, DESC(cursor, .dirty_mask = LIGHT));
  tess_cursor_t *walls = make_cursor(world, DESC(cursor, .fields = &wall, .field_count = 1));
  const tess_field_t lamp = make_masked_field(world, "lamp", LIGHT);
  assert_ok(tess_tile_set(world, wall, AT(1, 1), 1));
  assert_ok(tess_tile_set(world, lamp, AT(5, 2), 1));
  assert_ok(tess_world_mark(world, BOX(9, 9, 9, 9), SOUND, 0));
  assert_ok(tess_world_mark(world, BOX(60, 60, 99, 99), LIGHT, 0));

  changes_t changes = take(all);
  assert_int_equal(changes.count, 2);
  assert_int_equal(changes.items[0].dirty_mask, TERRAIN | LIGHT | SOUND);
  assert_memory_equal(&changes.items[0].bounds, &BOX(1, 1, 9, 9), sizeof(tess_box_t));
  changes = take(lights);
  assert_int_equal(changes.count, 2);
  assert_memory_equal(&changes.items[0].bounds, &BOX(5, 2, 5, 2), sizeof(tess_box_t));
  assert_memory_equal(&changes.items[1].bounds, &BOX(60, 60, 63, 63), sizeof(tess_box_t));
  changes = take(walls);
  assert_int_equal(changes.count, 1);
  assert_int_equal(changes.items[0].dirty_mask, TERRAIN);
  assert_int_equal(tessi_world_take_raised(world, ~0U), TERRAIN | LIGHT | SOUND);
  assert_int_equal(tessi_world_take_raised(world, ~0U), 0);
  tess_world_destroy(world);
}

static void peeking_leaves_changes_and_a_destroyed_cursor_leaves_the_others(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {64, 64}));
  const tess_field_t wall = make_field(world, "wall", TESS_TYPE_U8);
  tess_cursor_t *gone = make_cursor(world, NULL);
  tess_cursor_t *cursor = make_cursor(world, DESC(cursor, .flags = TESS_CURSOR_FROM_START));
  tess_cursor_destroy(gone);
  assert_ok(tess_tile_set(world, wall, AT(1, 1), 1));
  changes_t peeked;
  assert_ok(tess_cursor_peek(cursor, &peeked.items, &peeked.count));
  assert_int_equal(peeked.count, 4);
  assert_int_equal(peeked.items[0].kinds, TESS_CHANGE_LOADED | TESS_CHANGE_TILES);
  assert_int_equal(peeked.items[3].kinds, TESS_CHANGE_LOADED);
  assert_int_equal(take(cursor).count, 4);
  assert_int_equal(take(cursor).count, 0);
  tess_world_destroy(world);
}

static void versions_follow_real_changes_and_marks(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {64, 64}));
  const tess_field_t paint = make_field(world, "paint", TESS_TYPE_U8);
  tess_field_t wall;
  assert_ok(
      tess_field_create(world, DESC(field, .name = "w", .flags = TESS_FIELD_TOPOLOGY), &wall));
#define assert_versions(content, topology)                                                         \
  assert_int_equal(chunk_around(world, AT(0, 0)).content_version, content);                        \
  assert_int_equal(chunk_around(world, AT(0, 0)).topology_version, topology)
  assert_ok(tess_tile_set(world, paint, AT(1, 1), 1));
  assert_versions(1, 0);
  assert_ok(tess_tile_set(world, wall, AT(1, 1), 1));
  assert_versions(2, 1);
  assert_ok(tess_tile_set(world, wall, AT(1, 1), 1));
  assert_ok(tess_tile_set(world, wall, AT(40, 1), 1));
  assert_versions(2, 1);
  assert_ok(tess_world_mark(world, BOX(0, 0, 0, 0), 0, 0));
  assert_versions(3, 1);
  assert_ok(tess_world_mark(world, BOX(0, 0, 0, 0), 0, TESS_MARK_TOPOLOGY));
  assert_versions(4, 2);
  tess_world_destroy(world);
}

typedef struct {
  tess_world_t *world;
  tess_dirty_tile_t tiles[8];
  uint32_t count;
} walk_t;

static void keep_tiles(void *context, const tess_dirty_tile_t *tiles, uint32_t count) {
  walk_t *walk = context;
  assert_true(walk->count + count <= COUNT(walk->tiles));
  memcpy(walk->tiles + walk->count, tiles, count * sizeof *tiles);
  walk->count += count;
  assert_refused(tess_tile_set(walk->world, (tess_field_t){1}, AT(0, 0), 1), TESS_ERROR_STATE,
                 "read-only");
}

static void a_walk_gives_each_dirty_tile_to_the_chunk_that_owns_it(void **state) {
  walk_t walk = {.world = make_world(DESC(world, .extent = {9, 9}, .chunk_extent = {8, 8}))};
  make_field(walk.world, "wall", TESS_TYPE_U8);
  tess_cursor_t *cursor = make_cursor(walk.world, NULL);
  assert_ok(tess_world_mark(walk.world, BOX(6, 8, 20, 20), LIGHT, 0));
  assert_ok(tess_cursor_walk(cursor, keep_tiles, &walk));
  const tess_dirty_tile_t expected[] = {
      {{3}, 1, {6, 8}, 6, LIGHT}, {{3}, 1, {7, 8}, 7, LIGHT}, {{4}, 1, {8, 8}, 0, LIGHT}};
  assert_int_equal(walk.count, 3);
  assert_memory_equal(walk.tiles, expected, sizeof expected);
  assert_int_equal(take(cursor).count, 0);
  tess_world_destroy(walk.world);
}

static void write_own_chunk(void *context, uint32_t slot, uint32_t lane) {
  tessi_layer_t *layer = context;
  const tess_coord_t tile = layer->world->chunks.slots.items[slot].box.min;
  const uint8_t value = layer->pages.items[slot].values[0];
  tessi_layer_set(layer, slot, tile, &(int64_t){value + 1});
}

static void workers_write_different_chunks_at_once_and_warm_readers_allocate_nothing(void **state) {
  tess_pool_t *pool = make_eager_pool(3);
  tess_world_t *world = make_world(DESC(world, .extent = {64, 64}, .chunk_extent = {4, 4}));
  const tess_field_t field = make_masked_field(world, "wall", TERRAIN);
  tess_cursor_t *cursor = make_cursor(world, NULL);
  uint64_t warm = 0;
  for (int round = 0; round < 20 || helped_items(pool) == 0; round++) {
    tessi_pool_run(pool, &(tessi_pace_t){0}, 256, write_own_chunk, world->layers.items[field.id]);
    const changes_t changes = take(cursor);
    assert_int_equal(changes.count, 256);
    for (uint32_t i = 0; i < 256; i++) assert_int_equal(changes.items[i].chunk.key, i + 1);
    world_hash(world);
    if (round == 0) warm = host.allocations;
  }
  assert_int_equal(host.allocations, warm);
  tess_world_destroy(world);
  tess_pool_destroy(pool);
}

RUN_TESTS(TEST(each_reader_gets_the_exact_bounds_of_what_it_has_not_seen),
          TEST(one_changed_tile_of_a_long_row_is_found_in_every_type),
          TEST(masks_choose_fields_and_marks_even_those_made_later),
          TEST(peeking_leaves_changes_and_a_destroyed_cursor_leaves_the_others),
          TEST(versions_follow_real_changes_and_marks),
          TEST(a_walk_gives_each_dirty_tile_to_the_chunk_that_owns_it),
          TEST(workers_write_different_chunks_at_once_and_warm_readers_allocate_nothing))
