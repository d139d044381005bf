#include "world/model.h"

#include <math.h>
#include <string.h>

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

typedef struct {
  uint8_t kind;
  float heat[2];
} cell_t;

static const tess_member_t cell_members[] = {
    {"kind", TESS_TYPE_U8, offsetof(cell_t, kind)},
    {"heat", TESS_TYPE_F32, offsetof(cell_t, heat), 2},
};

static tess_field_t make_cell_field(tess_world_t *world, const void *default_value) {
  tess_field_t field = {0};
  assert_ok(tess_field_create(world,
                              DESC(field, .name = "cell", .type = TESS_TYPE_STRUCT,
                                   .value_size = sizeof(cell_t), .members = cell_members,
                                   .member_count = 2, .default_value = default_value),
                              &field));
  return field;
}

/* A field, and a plain array of what it should hold. */
typedef struct {
  tess_world_t *world;
  tess_field_t field;
  tess_type_t type;
  size_t size;
  tess_box_t bounds;
  uint8_t values[MAX_MODEL_TILES * sizeof(cell_t)];
} model_t;

static void model_store(model_t *model, tess_coord_t tile, const uint8_t *value) {
  uint8_t *stored =
      memcpy(model->values + index_in(model->bounds, tile) * model->size, value, model->size);
  if (model->type == TESS_TYPE_BIT) *stored = *stored != 0;
  if (model->type == TESS_TYPE_STRUCT) memset(stored + 1, 0, offsetof(cell_t, heat) - 1);
}

static void write_at_random(model_t *model, dice_t *dice) {
  static uint8_t values[sizeof model->values];
  const tess_box_t box = roll_box(dice, model->bounds);
  const size_t size = model->size, bytes = tessi_box_volume(box) * size;
  for (size_t i = 0; i < bytes + size; i++) values[i % sizeof values] = (uint8_t)roll(dice, 3);
  switch (roll(dice, 3)) {
  case 0:
    assert_ok(tess_box_write(model->world, model->field, box, values, bytes));
    FOR_TILES(tile, box) model_store(model, tile, values + index_in(box, tile) * size);
    break;
  case 1:
    assert_ok(tess_box_fill(model->world, model->field, box, values, size));
    FOR_TILES(tile, box) model_store(model, tile, values);
    break;
  default:
    assert_ok(tess_tiles_write(model->world, model->field, (tess_coord_t[]){box.min, box.max}, 2,
                               values, 2 * size));
    model_store(model, box.min, values);
    model_store(model, box.max, values + size);
  }
}

static void compare_with_model(const model_t *model, tess_box_t box) {
  static uint8_t values[sizeof model->values];
  const size_t size = model->size;
  assert_ok(tess_box_read(model->world, model->field, box, values, tessi_box_volume(box) * size));
  FOR_TILES(tile, box) {
    assert_memory_equal(values + index_in(box, tile) * size,
                        model->values + index_in(model->bounds, tile) * size, size);
  }
  assert_ok(tess_tiles_read(model->world, model->field, &box.max, 1, values, size));
  assert_memory_equal(values, model->values + index_in(model->bounds, box.max) * size, size);
}

static void fields_of_every_type_and_shape_agree_with_an_array(void **state) {
  static model_t model;
  for (uint64_t seed = 0; seed < 120; seed++) {
    dice_t dice = {seed};
    const tess_world_desc_t shape = roll_shape(&dice);
    const uint8_t initial[sizeof(cell_t)] = {(uint8_t)roll(&dice, 3), 9, 9, 9, 4};
    model.world = make_world(&shape);
    model.bounds = world_bounds(model.world);
    model.type = seed % (TESS_TYPE_STRUCT + 1);
    if (model.type == TESS_TYPE_STRUCT)
      model.field = make_cell_field(model.world, initial);
    else
      assert_ok(tess_field_create(
          model.world, DESC(field, .name = "f", .type = model.type, .default_value = initial),
          &model.field));
    tess_field_info_t info = {TESS_SIZED(tess_field_info_t)};
    assert_ok(tess_field_info(model.world, model.field, &info));
    model.size = info.value_size;
    FOR_TILES(tile, model.bounds) model_store(&model, tile, initial);

    for (int step = 0; step < 12; step++) {
      write_at_random(&model, &dice);
      compare_with_model(&model, roll_box(&dice, model.bounds));
    }
    compare_with_model(&model, model.bounds);
    tess_world_destroy(model.world);
  }
}

static void integers_keep_their_range_and_no_more(void **state) {
  const struct {
    tess_type_t type;
    int64_t low, high;
  } ranges[] = {{TESS_TYPE_BIT, 0, 1},
                {TESS_TYPE_U8, 0, UINT8_MAX},
                {TESS_TYPE_I8, INT8_MIN, INT8_MAX},
                {TESS_TYPE_U16, 0, UINT16_MAX},
                {TESS_TYPE_I16, INT16_MIN, INT16_MAX},
                {TESS_TYPE_U32, 0, UINT32_MAX},
                {TESS_TYPE_I32, INT32_MIN, INT32_MAX},
                {TESS_TYPE_I64, INT64_MIN, INT64_MAX}};
  for (size_t i = 0; i < COUNT(ranges); i++) {
    tess_world_t *world = make_world(DESC(world, .extent = {2, 1}));
    const tess_field_t field = make_field(world, "n", ranges[i].type);
    assert_ok(tess_tile_set(world, field, AT(0, 0), ranges[i].low));
    assert_ok(tess_tile_set(world, field, AT(1, 0), ranges[i].high));
    if (ranges[i].type != TESS_TYPE_I64) {
      assert_refused(tess_tile_set(world, field, AT(0, 0), ranges[i].low - 1), TESS_ERROR_ARGUMENT,
                     "does not fit");
      assert_refused(tess_tile_set(world, field, AT(1, 0), ranges[i].high + 1), TESS_ERROR_ARGUMENT,
                     "does not fit");
    }
    assert_int_equal(tile_value(world, field, AT(0, 0)), ranges[i].low);
    assert_int_equal(tile_value(world, field, AT(1, 0)), ranges[i].high);
    tess_world_destroy(world);
  }
}

static void the_same_nan_or_other_padding_is_no_change(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {2, 2}));
  const tess_field_t field = make_cell_field(world, NULL);
  uint64_t hashes[2];
  for (int i = 0; i < 2; i++) {
    cell_t cell;
    memset(&cell, i ? 0xaa : 0x55, sizeof cell);
    cell.kind = 1;
    cell.heat[0] = cell.heat[1] = NAN;
    assert_ok(tess_box_fill(world, field, BOX(0, 0, 1, 1), &cell, sizeof cell));
    hashes[i] = world_hash(world);
  }
  assert_int_equal(hashes[0], hashes[1]);
  tess_world_destroy(world);
}

static void a_bad_write_changes_nothing(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  const tess_field_t field = make_field(world, "heat", TESS_TYPE_F32);
  const uint64_t before = world_hash(world);
  const float values[2] = {1, 2};
  const tess_status_t refused = TESS_ERROR_ARGUMENT;
  assert_refused(tess_tiles_write(world, field, (tess_coord_t[]){{0, 0}, {4, 0}}, 2, values, 8),
                 refused, "(4, 0, 0) is outside");
  assert_refused(tess_box_write(world, field, BOX(0, 0, 1, 0), values, 4), refused, "bytes is 4");
  assert_refused(tess_box_write(world, field, BOX(1, 0, 0, 0), values, 8), refused, "is below");
  assert_refused(tess_box_fill(world, field, BOX(0, 0, 4, 4), values, 4), refused, "outside");
  assert_refused(tess_box_fill(world, field, BOX(0, 0, 1, 1), NULL, 4), refused, "NULL");
  assert_refused(tess_tile_set(world, field, AT(0, 0), 1), refused, "does not hold integers");
  assert_refused(tess_tile_set(world, (tess_field_t){2}, AT(0, 0), 1), refused, "field 2");
  assert_int_equal(world_hash(world), before);
  tess_world_destroy(world);
}

static void fields_are_found_by_a_copy_of_their_name(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  char name[] = "wall";
  const tess_field_t wall = make_field(world, name, TESS_TYPE_BIT);
  name[0] = 'h';
  assert_int_equal(tess_field_find(world, "wall").id, wall.id);
  assert_int_equal(tess_field_find(world, name).id, 0);
  assert_int_equal(tess_field_find(world, "tess.chunks").id, 0);
  tess_field_info_t info = {TESS_SIZED(tess_field_info_t)};
  assert_ok(tess_field_info(world, wall, &info));
  assert_string_equal(info.name, "wall");
  assert_int_equal(info.part.id, tess_part_find(world, "wall").id);
  tess_world_destroy(world);
}

static void bad_fields_are_refused(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {4, 4}));
  make_field(world, "wall", TESS_TYPE_BIT);
  const tess_member_t overlapping[] = {{"a", TESS_TYPE_U16, 0}, {"b", TESS_TYPE_U8, 1}};
  const tess_member_t twins[] = {{"a", TESS_TYPE_U8, 0}, {"a", TESS_TYPE_U8, 1}};
  const tess_member_t nested[] = {{"a", TESS_TYPE_STRUCT, 0}};
#define STRUCT(bytes, list, count)                                                                 \
  DESC(field, .name = "s", .type = TESS_TYPE_STRUCT, .value_size = (bytes), .members = (list),     \
       .member_count = (count))
  const struct {
    const tess_field_desc_t *desc;
    const char *words;
  } cases[] = {
      {NULL, "name is missing"},
      {DESC(field, .name = "wall"), "\"wall\" is taken"},
      {DESC(field, .name = "f", .type = 99), "type 99"},
      {DESC(field, .name = "f", .value_size = 4), "need type TESS_TYPE_STRUCT"},
      {STRUCT(0, NULL, 0), "needs a value_size"},
      {STRUCT(4, NULL, 0), "members must describe"},
      {STRUCT(8, cell_members, 2), "\"heat\" ends past"},
      {STRUCT(4, overlapping, 2), "\"b\" overlaps"},
      {STRUCT(4, twins, 2), "two members"},
      {STRUCT(4, nested, 1), "a member cannot have"},
  };
  tess_field_t field;
  for (size_t i = 0; i < COUNT(cases); i++)
    assert_refused(tess_field_create(world, cases[i].desc, &field), TESS_ERROR_ARGUMENT,
                   cases[i].words);
  assert_refused(tess_field_create(world, STRUCT(65, twins, 1), &field), TESS_ERROR_LIMIT, "65");
  assert_int_equal(make_field(world, "floor", TESS_TYPE_U8).id, 2);
  tess_world_destroy(world);
}

RUN_TESTS(TEST(every_tile_of_a_ragged_negative_world_holds_its_own_value),
          TEST(fields_of_every_type_and_shape_agree_with_an_array),
          TEST(integers_keep_their_range_and_no_more),
          TEST(the_same_nan_or_other_padding_is_no_change), TEST(a_bad_write_changes_nothing),
          TEST(fields_are_found_by_a_copy_of_their_name), TEST(bad_fields_are_refused))
