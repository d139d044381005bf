#include "world/model.h"

#include <string.h>

static size_t span_index(const tess_span_t *span, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, span->box.min);
  return at.x + at.y * (size_t)span->stride_y + at.z * (size_t)span->stride_z;
}

static void spans_hold_tiles_where_their_strides_say(void **state) {
  for (uint64_t seed = 0; seed < 30; seed++) {
    dice_t dice = {seed};
    const tess_world_desc_t shape = roll_shape(&dice);
    tess_world_t *world = make_world(&shape);
    const tess_field_t wide = make_field(world, "wide", TESS_TYPE_U16);
    const tess_field_t bit = make_field(world, "bit", TESS_TYPE_BIT);
    const tess_coord_t tile = roll_tile(&dice, world_bounds(world));
    tess_span_t words = {TESS_SIZED(tess_span_t)}, bits = words;
    assert_ok(tess_chunk_read(world, wide, chunk_around(world, tile).handle, &words));
    assert_ok(tess_chunk_read(world, bit, chunk_around(world, tile).handle, &bits));
    assert_ok(tess_tile_set(world, wide, tile, 777));
    assert_ok(tess_tile_set(world, bit, tile, 1));

    const size_t index = span_index(&words, tile);
    assert_int_equal((uintptr_t)words.values % 64, 0);
    assert_null(words.draft);
    assert_int_equal(((const uint16_t *)words.values)[index], 777);
    assert_int_equal(((const uint8_t *)bits.values)[index / 8], 1 << index % 8);
    tess_world_destroy(world);
  }
}

static tess_status_t set_every_byte(void *context, const tess_span_t *span) {
  memset(span->draft, 0xff, span->bytes);
  return *(tess_status_t *)context;
}

static void an_edit_is_all_or_nothing_and_stays_inside_the_world(void **state) {
  const tess_type_t types[] = {TESS_TYPE_BIT, TESS_TYPE_U8};
  for (size_t i = 0; i < COUNT(types); i++) {
    const tess_world_desc_t *shape = DESC(world, .extent = {11, 10}, .chunk_extent = {8, 8});
    tess_world_t *edited = make_world(shape), *filled = make_world(shape);
    const tess_field_t field = make_field(edited, "f", types[i]);
    make_field(filled, "f", types[i]);
    const tess_chunk_handle_t corner = chunk_around(edited, AT(10, 9)).handle;

    tess_status_t outcome = TESS_ERROR_CALLBACK;
    assert_int_equal(tess_chunk_edit(edited, field, corner, set_every_byte, &outcome), outcome);
    assert_int_equal(world_hash(edited), world_hash(filled));

    outcome = TESS_OK;
    for (int time = 0; time < 2; time++)
      assert_ok(tess_chunk_edit(edited, field, corner, set_every_byte, &outcome));
    assert_ok(tess_box_fill(filled, field, BOX(8, 8, 10, 9), &(uint8_t){0xff}, 1));
    assert_int_equal(world_hash(edited), world_hash(filled));
    tess_world_destroy(edited);
    tess_world_destroy(filled);
  }
}

static tess_status_t try_to_change_the_world(void *context, const tess_span_t *span) {
  tess_world_t *world = context;
  assert_int_equal(tile_value(world, span->field, AT(0, 0)), 0);
  assert_refused(tess_tile_set(world, span->field, AT(0, 0), 1), TESS_ERROR_STATE, "read-only");
  assert_refused(tess_world_mark(world, span->box, 1, 0), TESS_ERROR_STATE, "read-only");
  tess_world_destroy(world);
  assert_non_null(strstr(host.message, "tess_world_destroy: not allowed"));
  return TESS_OK;
}

static void the_world_is_read_only_during_an_edit(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {8, 8}));
  const tess_field_t field = make_field(world, "f", TESS_TYPE_U8);
  assert_ok(tess_chunk_edit(world, field, chunk_around(world, AT(0, 0)).handle,
                            try_to_change_the_world, world));
  tess_world_destroy(world);
}

static void active_chunks_are_listed_by_mask_in_key_order(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {32, 32}, .chunk_extent = {4, 4}));
  uint32_t masks[65] = {0};
  dice_t dice = {1};
  for (int step = 0; step < 200; step++) {
    const tess_box_t box = roll_box(&dice, world_bounds(world));
    const uint32_t set = roll(&dice, 4), clear = roll(&dice, 8), wanted = roll(&dice, 4);
    assert_ok(tess_world_set_active(world, box, set, clear));
    FOR_TILES(tile, box) {
      uint32_t *mask = &masks[tess_chunk_at(world, tile).key];
      *mask = (*mask & ~clear) | set;
    }
    assert_int_equal(chunk_around(world, box.max).active_mask,
                     masks[tess_chunk_at(world, box.max).key]);

    tess_chunk_t chunks[64];
    uint32_t count, counted_alone, seen = 0;
    assert_ok(tess_world_list_chunks(world, wanted, chunks, 64, &count));
    assert_ok(tess_world_list_chunks(world, wanted, NULL, 0, &counted_alone));
    for (uint64_t key = 1; key <= 64; key++)
      if (wanted == 0 || (masks[key] & wanted)) assert_int_equal(chunks[seen++].key, key);
    assert_int_equal(count, seen);
    assert_int_equal(counted_alone, seen);
  }
  tess_world_destroy(world);
}

RUN_TESTS(TEST(spans_hold_tiles_where_their_strides_say),
          TEST(an_edit_is_all_or_nothing_and_stays_inside_the_world),
          TEST(the_world_is_read_only_during_an_edit),
          TEST(active_chunks_are_listed_by_mask_in_key_order))
