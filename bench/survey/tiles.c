/* Tiles, boxes, spans, cursors, residency and queued edits. */
#include "survey.h"

#include <math.h>
#include <string.h>

enum { CHUNK_SIDE = 32, CHUNK_BYTES = 2 * CHUNK_SIDE * CHUNK_SIDE };

static const sizes_t by_chunks = {"chunks", 16, 400}, by_readers = {"cursors", 1, 8},
                     by_edits = {"edits", 100, 10000};

static void set_up_map(scene_t *scene) {
  make_map(scene, scene->size);
}

static uint64_t create_world(scene_t *scene) {
  set_up_map(scene);
  return tile_count(scene);
}

static uint64_t get_tiles(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    int64_t value = 0;
    DO(tile_get, scene->world, scene->soil, roll_tile(scene), &value);
    scene->sum += (uint64_t)value;
  }
  return BATCH;
}

static uint64_t set_tiles(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) DO(tile_set, scene->world, scene->soil, roll_tile(scene), i);
  return BATCH;
}

static void shuffle_bytes(scene_t *scene) {
  for (size_t i = 0; i < scene->byte_count; i++) scene->bytes[i] = (scene->passes + i / 3) % 2;
}

static uint64_t write_box(scene_t *scene) {
  DO(box_write, scene->world, scene->soil, whole_map(scene), scene->bytes, scene->byte_count);
  return tile_count(scene);
}

static uint64_t read_box(scene_t *scene) {
  DO(box_read, scene->world, scene->soil, whole_map(scene), scene->bytes, scene->byte_count);
  return tile_count(scene);
}

static void set_up_bits(scene_t *scene) {
  set_up_map(scene);
  DO(field_create, scene->world, DESC(field, .name = "seen", .type = TESS_TYPE_BIT), &scene->soil);
}

static tess_status_t add_up_run(void *context, tess_coord_t first, uint32_t length,
                                const void *values) {
  ((scene_t *)context)->sum += (uint32_t)first.x + length + *(const uint8_t *)values;
  return TESS_OK;
}

static uint64_t visit_discs(scene_t *scene) {
  for (int i = 0; i < BATCH; i++)
    DO(radius_visit, scene->world, scene->soil, roll_tile(scene), 8, TESS_METRIC_STRAIGHT,
       add_up_run, scene);
  return BATCH;
}

static tess_status_t weather_span(void *context, const tess_span_t *span) {
  memset(span->draft, (uint8_t)((scene_t *)context)->passes, span->bytes);
  return TESS_OK;
}

static uint64_t edit_spans(scene_t *scene) {
  for (int32_t y = 0; y < scene->side; y += CHUNK_SIDE)
    for (int32_t x = 0; x < scene->side; x += CHUNK_SIDE) {
      tess_chunk_info_t info = {TESS_SIZED(tess_chunk_info_t)};
      DO(chunk_info, scene->world, CALL(chunk_at, scene->world, (tess_coord_t){x, y, 0}), &info);
      DO(chunk_edit, scene->world, scene->soil, info.handle, weather_span, scene);
    }
  return tile_count(scene);
}

static void set_up_cursor(scene_t *scene) {
  set_up_map(scene);
  DO(cursor_create, scene->world, NULL, &scene->cursor);
}

static uint64_t take_changes(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_change_t *changes = NULL;
    uint32_t count = 0;
    DO(tile_set, scene->world, scene->soil, roll_tile(scene), i);
    DO(cursor_take, scene->cursor, &changes, &count);
    scene->sum += count;
  }
  return BATCH;
}

static void set_up_readers(scene_t *scene) {
  make_map(scene, by_tiles.usual);
  for (uint32_t i = 0; i < scene->size; i++) DO(cursor_create, scene->world, NULL, &scene->cursor);
}

/* ---- A window that travels over a sparse world ---- */

static tess_status_t generate_chunk(void *context, const tess_span_t *span) {
  (void)context;
  ((uint8_t *)span->draft)[tool_mix(span->chunk.key) % span->bytes] = 1;
  return TESS_OK;
}

static void load_columns(const scene_t *scene, int32_t first, int32_t count) {
  const tess_box_t box = {{first * CHUNK_SIDE, 0, 0},
                          {(first + count) * CHUNK_SIDE - 1, scene->side * CHUNK_SIDE - 1, 0}};
  DO(chunks_load, scene->world, box);
}

/* Here, the side is in chunks. */
static void set_up_window(scene_t *scene) {
  scene->side = (int32_t)sqrt(scene->size);
  tess_world_desc_t desc = scene->base;
  desc.flags = TESS_WORLD_SPARSE;
  desc.extent = (tess_coord_t){TESS_MAX_COORD, 1 << 20, 1};
  desc.byte_budget = tile_count(scene) * CHUNK_BYTES;
  desc.generate = generate_chunk;
  DO(world_create, &desc, &scene->world);
  DO(field_create, scene->world, DESC(field, .name = "wall"), &scene->wall);
  DO(field_create, scene->world, DESC(field, .name = "soil"), &scene->soil);
  for (int32_t column = 0; column < scene->side; column++) load_columns(scene, column, 1);
}

static void set_up_walked_window(scene_t *scene) {
  set_up_window(scene);
  add_class(scene, TESS_DIAGONALS_BOTH_CLEAR, 0);
}

static uint64_t slide_window(scene_t *scene) {
  load_columns(scene, scene->side - 1 + (int32_t)scene->passes, 1);
  if (scene->nav) DO(nav_refresh, scene->nav);
  return (uint64_t)scene->side;
}

/* ---- Queued edits ---- */

static tess_status_t weather_chunk(void *context, tess_op_chunk_t *chunk) {
  return weather_span(context, chunk->writes[0]);
}

static void add_queue(scene_t *scene, uint32_t tiles) {
  make_map(scene, tiles);
  DO(ops_create, scene->world, NULL, &scene->ops);
  DO(op_kind_create, scene->ops,
     DESC(op_kind, .name = "weather", .run = weather_chunk, .context = scene,
          .writes = &scene->soil, .write_count = 1),
     &scene->kernel);
}

static void set_up_queue(scene_t *scene) {
  add_queue(scene, by_tiles.usual);
}

static void set_up_kernel(scene_t *scene) {
  add_queue(scene, scene->size);
}

static uint64_t queue_edits(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++)
    DO(ops_set_tile, scene->ops, scene->soil, roll_tile(scene), i % 256, 0, NULL);
  DO(ops_run, scene->ops, NULL);
  return scene->size;
}

static uint64_t queue_operations(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) {
    const tess_coord_t tile = roll_tile(scene);
    DO(ops_queue, scene->ops,
       DESC(op, .kind = scene->kernel, .domain = TESS_OP_DOMAIN_BOX, .box = {tile, tile}));
  }
  DO(ops_run, scene->ops, NULL);
  return scene->size;
}

static uint64_t run_kernel(scene_t *scene) {
  DO(ops_queue, scene->ops, DESC(op, .kind = scene->kernel, .domain = TESS_OP_DOMAIN_RESIDENT));
  DO(ops_run, scene->ops, NULL);
  return tile_count(scene);
}

const feature_t tile_features[] = {
    {"world-create", "tile", &by_tiles, set_up_map, create_world, clear_scene},
    {"tile-get", "call", &by_tiles, set_up_map, get_tiles},
    {"tile-set", "call", &by_tiles, set_up_map, set_tiles},
    {"box-read", "tile", &by_tiles, set_up_map, read_box},
    {"box-write", "tile", &by_tiles, set_up_map, write_box, shuffle_bytes},
    {"box-read-bits", "tile", &by_tiles, set_up_bits, read_box},
    {"box-write-bits", "tile", &by_tiles, set_up_bits, write_box, shuffle_bytes},
    {"radius-visit", "disc of radius 8", &by_tiles, set_up_map, visit_discs},
    {"span-edit", "tile", &by_tiles, set_up_map, edit_spans},
    {"cursor-take", "edit and take", &by_tiles, set_up_cursor, take_changes},
    {"cursor-many", "tile set", &by_readers, set_up_readers, set_tiles},
    {"residency", "chunk loaded", &by_chunks, set_up_window, slide_window},
    {"residency-nav", "chunk loaded", &by_chunks, set_up_walked_window, slide_window},
    {"ops-edits", "edit", &by_edits, set_up_queue, queue_edits},
    {"ops-small", "one-chunk kernel", &by_edits, set_up_queue, queue_operations},
    {"ops-kernel", "tile", &by_tiles, set_up_kernel, run_kernel},
    {0}};
