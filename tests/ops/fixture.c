#include "ops/fixture.h"

#include "base/box.h"

static uint32_t occupies(void *context, tess_coord_t tile) {
  return tessi_box_contains(((const fixture_t *)context)->occupied, tile);
}

static void keep_results(void *context, const tess_op_result_t *results, uint32_t count) {
  fixture_t *fixture = context;
  fixture->hook_calls++;
  fixture->kept_count = count;
  for (uint32_t i = 0; i < count && i < MAX_KEPT; i++) fixture->kept[i] = results[i];
  if (fixture->in_hook) fixture->in_hook(fixture, results, count);
}

void open_fixture(fixture_t *fixture, const tess_world_desc_t *desc) {
  const tess_world_desc_t *usual = DESC(world, .extent = {32, 32}, .chunk_extent = {8, 8});
  tess_world_t *world = make_world(desc ? desc : usual);
  *fixture = (fixture_t){.world = world, .occupied = TESSI_EMPTY_BOX};
  assert_ok(tess_field_create(world, DESC(field, .name = "wall", .dirty_mask = WALL_DIRTY),
                              &fixture->wall));
  assert_ok(tess_field_create(
      world, DESC(field, .name = "heat", .type = TESS_TYPE_U32, .dirty_mask = HEAT_DIRTY),
      &fixture->heat));
  assert_ok(tess_part_create(
      world, DESC(part, .name = "people", .context = fixture, .occupies = occupies), NULL));
  assert_ok(tess_ops_create(world, DESC(ops, .on_results = keep_results, .context = fixture),
                            &fixture->ops));
}

static tess_status_t keep_nothing(void *context, const tess_span_t *span) {
  return TESS_OK;
}

void open_sparse_fixture(fixture_t *fixture) {
  open_fixture(fixture, DESC(world, .flags = TESS_WORLD_SPARSE, .extent = {32, 32},
                             .chunk_extent = {8, 8}, .load = keep_nothing, .store = keep_nothing));
}

tess_op_outcome_t queue_wall(fixture_t *fixture, tess_coord_t tile, int64_t value, uint32_t flags) {
  tess_op_outcome_t outcome = TESS_OP_FAILED;
  assert_ok(tess_ops_set_tile(fixture->ops, fixture->wall, tile, value, flags, &outcome));
  return outcome;
}

tess_ops_stats_t run_ops(fixture_t *fixture) {
  tess_ops_stats_t stats = {TESS_SIZED(tess_ops_stats_t)};
  assert_ok(tess_ops_run(fixture->ops, &stats));
  assert_int_equal(stats.entries,
                   stats.done + stats.occupied + stats.rejected + stats.failed + stats.skipped);
  return stats;
}

uint32_t index_in(const tess_span_t *span, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, span->box.min);
  return (uint32_t)at.x + (uint32_t)at.y * span->stride_y + (uint32_t)at.z * span->stride_z;
}

tess_status_t stamp_heat(void *context, tess_op_chunk_t *chunk) {
  if (chunk->payload_bytes != sizeof(stamp_t)) return TESS_ERROR_ARGUMENT;
  const stamp_t *stamp = chunk->payload;
  uint32_t *heat = chunk->writes[0]->draft;
  TESSI_FOR_ROWS(first, chunk->area) {
    for (tess_coord_t tile = first; tile.x <= chunk->area.max.x; tile.x++) {
      uint32_t *value = &heat[index_in(chunk->writes[0], tile)];
      *value = *value * 10 + stamp->digit;
    }
  }
  *(uint32_t *)chunk->answer = (uint32_t)chunk->chunk.key;
  return chunk->chunk.key == stamp->failing_key ? TESS_ERROR_CALLBACK : TESS_OK;
}

tess_op_kind_t make_stamp_kind(fixture_t *fixture, const tess_cursor_desc_t *dirt) {
  tess_op_kind_t kind;
  assert_ok(tess_op_kind_create(fixture->ops,
                                DESC(op_kind, .name = "stamp", .run = stamp_heat,
                                     .writes = &fixture->heat, .write_count = 1,
                                     .answer_size = sizeof(uint32_t), .dirt = dirt),
                                &kind));
  return kind;
}

void queue_stamp(fixture_t *fixture, tess_op_kind_t kind, tess_box_t box, stamp_t stamp) {
  assert_ok(tess_ops_queue(fixture->ops, DESC(op, .kind = kind, .domain = TESS_OP_DOMAIN_BOX,
                                              .box = box, .payload = &stamp,
                                              .payload_bytes = sizeof stamp, .tag = stamp.digit)));
}
