#include "support/testing.h"

static tess_status_t count_run(void *context, tess_slice_t *slice) {
  ++*(uint32_t *)context;
  return TESS_OK;
}

static void writes_between_ticks_trigger_by_mask_and_by_field(void **state) {
  tess_world_t *world = make_world(DESC(world, .extent = {8, 8}));
  tess_field_t wall;
  assert_ok(tess_field_create(world, DESC(field, .name = "wall", .dirty_mask = 2), &wall));
  tess_schedule_t *schedule;
  assert_ok(tess_schedule_create(world, NULL, &schedule));
  uint32_t runs[2] = {0};
  assert_ok(tess_task_create(schedule,
                             DESC(task, .name = "mask", .run = count_run, .context = &runs[0],
                                  .cadence = TESS_CADENCE_ON_DIRTY, .mask = 2),
                             NULL));
  assert_ok(
      tess_task_create(schedule,
                       DESC(task, .name = "field", .run = count_run, .context = &runs[1],
                            .cadence = TESS_CADENCE_ON_DIRTY, .fields = &wall, .field_count = 1),
                       NULL));
  assert_ok(tess_schedule_seal(schedule));
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_ok(tess_tile_set(world, wall, AT(1, 1), 1));
  assert_ok(tess_schedule_run_frame(schedule, 3.0 / 60, NULL));
  assert_int_equal(runs[0], 1);
  assert_int_equal(runs[1], 1);
  tess_world_destroy(world);
}

RUN_TESTS(TEST(writes_between_ticks_trigger_by_mask_and_by_field))
