/* Reading and writing tiles: singly, by list and by box. */
#include "world/tiles.h"

#include "world/values.h"

TESSI_INLINE tess_status_t find_integers(tessi_call_t call, const tess_world_t *world,
                                         tess_field_t field, tessi_layer_t **layer) {
  TESSI_TRY(tessi_world_layer(call, world, field, layer));
  TESSI_REQUIRE(call, tessi_type_is_integer((*layer)->type),
                "field \"%s\" does not hold integers; use tess_tiles_read or tess_tiles_write",
                tessi_layer_name(*layer));
  return TESS_OK;
}

tess_status_t tess_tile_get(const tess_world_t *world, tess_field_t field, tess_coord_t tile,
                            int64_t *value) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, value);
  tessi_layer_t *layer;
  tessi_slot_t slot;
  TESSI_TRY(find_integers(call, world, field, &layer));
  TESSI_TRY(tessi_world_locate(call, world, tile, &slot));
  const uint8_t *page = layer->pages.items[slot].values;
  const uint32_t index = tessi_shape_index(&world->shape, tile);
  *value = layer->type == TESS_TYPE_BIT ? tessi_bit_at(page, index)
                                        : tessi_integer_at(layer->type, page, index);
  return TESS_OK;
}

TESSI_INLINE tess_status_t check_set(tessi_call_t call, const tess_world_t *world,
                                     tess_field_t field, tess_coord_t tile, int64_t value,
                                     tessi_layer_t **layer, tessi_slot_t *slot) {
  TESSI_TRY(tessi_world_check_writable(call, world));
  TESSI_TRY(find_integers(call, world, field, layer));
  TESSI_REQUIRE(call, tessi_integer_fits((*layer)->type, value),
                "value %lld does not fit in field \"%s\"", (long long)value,
                tessi_layer_name(*layer));
  return tessi_world_locate(call, world, tile, slot);
}

tess_status_t tessi_check_tile_set(tessi_call_t call, const tess_world_t *world, tess_field_t field,
                                   tess_coord_t tile, int64_t value, tessi_layer_t **layer) {
  return check_set(call, world, field, tile, value, layer, &(tessi_slot_t){0});
}

tess_status_t tess_tile_set(tess_world_t *world, tess_field_t field, tess_coord_t tile,
                            int64_t value) {
  TESSI_ENTER_WORLD(world);
  tessi_layer_t *layer;
  tessi_slot_t slot;
  TESSI_TRY(check_set(call, world, field, tile, value, &layer, &slot));
  tessi_layer_set(layer, slot, tile, &value);
  return TESS_OK;
}

static tess_status_t check_values(tessi_call_t call, const tessi_layer_t *layer, uint64_t count,
                                  const void *values, size_t bytes) {
  TESSI_REQUIRE(call, values || count == 0, "values is NULL");
  TESSI_REQUIRE(call, bytes == count * layer->layout.size,
                "bytes is %zu, but %llu values of field \"%s\" take %u each", bytes,
                (unsigned long long)count, tessi_layer_name(layer), layer->layout.size);
  return TESS_OK;
}

tess_status_t tessi_check_tile_list(tessi_call_t call, const tessi_layer_t *layer,
                                    const tess_coord_t *tiles, uint32_t count, const void *values,
                                    size_t bytes) {
  TESSI_TRY(check_values(call, layer, count, values, bytes));
  TESSI_REQUIRE(call, tiles || count == 0, "tiles is NULL");
  tessi_slot_t slot;
  for (uint32_t i = 0; i < count; i++)
    TESSI_TRY(tessi_world_locate(call, layer->world, tiles[i], &slot));
  return TESS_OK;
}

tess_status_t tessi_tiles_read(tessi_call_t call, const tessi_layer_t *layer,
                               const tess_coord_t *tiles, uint32_t count, void *values,
                               size_t bytes) {
  TESSI_TRY(tessi_check_tile_list(call, layer, tiles, count, values, bytes));
  const tess_world_t *world = layer->world;
  for (size_t i = 0; i < count; i++)
    tessi_value_read(layer, layer->pages.items[tessi_world_slot_at(world, tiles[i])].values,
                     tessi_shape_index(&world->shape, tiles[i]),
                     (uint8_t *)values + i * layer->layout.size);
  return TESS_OK;
}

tess_status_t tessi_tiles_write(tessi_call_t call, tessi_layer_t *layer, const tess_coord_t *tiles,
                                uint32_t count, const void *values, size_t bytes) {
  TESSI_TRY(tessi_check_tile_list(call, layer, tiles, count, values, bytes));
  for (size_t i = 0; i < count; i++)
    tessi_layer_set(layer, tessi_world_slot_at(layer->world, tiles[i]), tiles[i],
                    (const uint8_t *)values + i * layer->layout.size);
  return TESS_OK;
}

tess_status_t tess_tiles_read(const tess_world_t *world, tess_field_t field,
                              const tess_coord_t *tiles, uint32_t count, void *values,
                              size_t bytes) {
  TESSI_ENTER_WORLD(world);
  tessi_layer_t *layer;
  TESSI_TRY(tessi_world_layer(call, world, field, &layer));
  return tessi_tiles_read(call, layer, tiles, count, values, bytes);
}

tess_status_t tess_tiles_write(tess_world_t *world, tess_field_t field, const tess_coord_t *tiles,
                               uint32_t count, const void *values, size_t bytes) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(tessi_world_check_writable(call, world));
  tessi_layer_t *layer;
  TESSI_TRY(tessi_world_layer(call, world, field, &layer));
  return tessi_tiles_write(call, layer, tiles, count, values, bytes);
}

static tess_status_t find_box(tessi_call_t call, const tess_world_t *world, tess_field_t field,
                              tess_box_t box, tessi_layer_t **layer) {
  TESSI_TRY(tessi_world_layer(call, world, field, layer));
  TESSI_TRY(tessi_check_box(call, box));
  TESSI_TRY(tessi_shape_check_tile(call, &world->shape, box.min));
  TESSI_TRY(tessi_shape_check_tile(call, &world->shape, box.max));
  if (!world->residency.sparse) return TESS_OK;
  tessi_slot_t slot;
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, box); tessi_pieces_next(&piece);)
    TESSI_TRY(tessi_world_locate(call, world, piece.box.min, &slot));
  return TESS_OK;
}

/* The caller's array of a box's values. Strides are in bytes. */
typedef struct {
  tess_coord_t origin;
  size_t x, y, z;
} strides_t;

static strides_t strides_of(const tessi_layer_t *layer, tess_box_t box) {
  const tess_coord_t extent = tessi_box_extent(box);
  const size_t row = layer->layout.size * (size_t)extent.x;
  return (strides_t){box.min, layer->layout.size, row, row * (size_t)extent.y};
}

static size_t offset_of(strides_t strides, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, strides.origin);
  return (size_t)at.x * strides.x + (size_t)at.y * strides.y + (size_t)at.z * strides.z;
}

tess_status_t tess_box_read(const tess_world_t *world, tess_field_t field, tess_box_t box,
                            void *values, size_t bytes) {
  TESSI_ENTER_WORLD(world);
  tessi_layer_t *layer;
  TESSI_TRY(find_box(call, world, field, box, &layer));
  TESSI_TRY(check_values(call, layer, tessi_box_volume(box), values, bytes));
  const strides_t strides = strides_of(layer, box);
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, box); tessi_pieces_next(&piece);)
    tessi_layer_read(layer, tessi_world_slot(world, piece.chunk), piece.box,
                     (uint8_t *)values + offset_of(strides, piece.box.min), strides.y, strides.z);
  return TESS_OK;
}

static void write_box(tessi_layer_t *layer, tess_box_t box, const uint8_t *values,
                      strides_t strides) {
  const tess_world_t *world = layer->world;
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, box); tessi_pieces_next(&piece);)
    tessi_layer_write(layer, tessi_world_slot(world, piece.chunk), piece.box,
                      values + offset_of(strides, piece.box.min), strides.y, strides.z);
}

tess_status_t tess_box_write(tess_world_t *world, tess_field_t field, tess_box_t box,
                             const void *values, size_t bytes) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(tessi_world_check_writable(call, world));
  tessi_layer_t *layer;
  TESSI_TRY(find_box(call, world, field, box, &layer));
  TESSI_TRY(check_values(call, layer, tessi_box_volume(box), values, bytes));
  write_box(layer, box, values, strides_of(layer, box));
  return TESS_OK;
}

tess_status_t tess_box_fill(tess_world_t *world, tess_field_t field, tess_box_t box,
                            const void *value, size_t bytes) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(tessi_world_check_writable(call, world));
  tessi_layer_t *layer;
  TESSI_TRY(find_box(call, world, field, box, &layer));
  TESSI_TRY(check_values(call, layer, 1, value, bytes));
  /* With strides of zero, every row of every chunk is written from this one. */
  tessi_row_t row;
  const tess_coord_t piece =
      tessi_coord_min(tessi_box_extent(box), tessi_shape_chunk_extent(&world->shape));
  const int32_t length = tessi_shape_rows_run_along_y(&world->shape) ? piece.y : piece.x;
  for (size_t i = 0; i < (size_t)length; i++) memcpy(row.bytes + i * bytes, value, bytes);
  write_box(layer, box, row.bytes, (strides_t){.origin = box.min});
  return TESS_OK;
}
