/* Workloads of the bare world. */
#include "workloads.h"

enum { SIDE = 1024, WRITES = 100000 };

typedef struct {
  tess_world_t *world;
  tess_field_t field;
  tess_cursor_t *cursor;
  uint8_t value;
} writer_t;

/* Check: how many chunks the reader is told of. */
static double write_tiles(void *context) {
  writer_t *writer = context;
  writer->value++;
  for (uint64_t i = 0; i < WRITES; i++) {
    const uint64_t draw = tool_mix(i);
    const tess_coord_t tile = {(int32_t)(draw % SIDE), (int32_t)(draw / SIDE % SIDE), 0};
    tool_check(tess_tile_set(writer->world, writer->field, tile, writer->value));
  }
  const tess_change_t *changes = NULL;
  uint32_t count = 0;
  tool_check(tess_cursor_take(writer->cursor, &changes, &count));
  return count;
}

void bench_tile_writes(bench_t *bench) {
  writer_t writer = {0};
  bench->world.extent = (tess_coord_t){SIDE, SIDE, 1};
  tool_check(tess_world_create(&bench->world, &writer.world));
  tool_check(tess_field_create(writer.world,
                               &(tess_field_desc_t){TESS_SIZED(tess_field_desc_t), .name = "paint"},
                               &writer.field));
  tool_check(tess_cursor_create(writer.world, NULL, &writer.cursor));
  const bench_job_t job = {.pass = write_tiles, .context = &writer, .operations = WRITES};
  bench_report(bench, bench_time(bench, &job), NULL);
  tess_world_destroy(writer.world);
}
