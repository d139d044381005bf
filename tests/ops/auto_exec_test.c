/* A queue on a schedule. */
#include "ops/fixture.h"

static tess_status_t count_run(void *runs, tess_slice_t *slice) {
  ++*(uint32_t *)runs;
  return TESS_OK;
}

static tess_schedule_t *make_schedule(const fixture_t *f) {
  tess_schedule_t *schedule;
  assert_ok(tess_schedule_create(f->world, NULL, &schedule));
  assert_ok(tess_ops_add_task(f->ops, schedule, 0, NULL));
  return schedule;
}

static void add_counter(tess_schedule_t *schedule, tess_phase_t phase, uint32_t mask, void *runs) {
  assert_ok(tess_task_create(schedule,
                             DESC(task, .name = "count", .phase = phase, .mask = mask,
                                  .cadence = mask ? TESS_CADENCE_ON_DIRTY : TESS_CADENCE_TICK,
                                  .run = count_run, .context = runs),
                             NULL));
}

static void dirt_reaches_later_tasks_in_the_same_tick(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  const tess_op_kind_t stamp = make_stamp_kind(&f, NULL);
  tess_schedule_t *schedule = make_schedule(&f);
  uint32_t early = 0, walls = 0, heat = 0;
  add_counter(schedule, TESS_PHASE_INPUT, WALL_DIRTY, &early);
  add_counter(schedule, TESS_PHASE_PATHING, WALL_DIRTY, &walls);
  add_counter(schedule, TESS_PHASE_PATHING, HEAT_DIRTY, &heat);
  assert_ok(tess_schedule_seal(schedule));

  queue_wall(&f, AT(0, 0), 1, 0);
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_true(early == 0 && walls == 1 && heat == 0);
  queue_wall(&f, AT(0, 0), 1, 0); /* as it already is */
  queue_stamp(&f, stamp, BOX(0, 0, 0, 0), (stamp_t){1});
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_true(early == 1 && walls == 1 && heat == 1);
  tess_world_destroy(f.world);
}

static void a_batch_that_is_set_aside_stalls_nothing(void **state) {
  fixture_t f;
  open_sparse_fixture(&f);
  assert_ok(tess_chunks_load(f.world, BOX(0, 0, 0, 0)));
  const tess_op_kind_t stamp = make_stamp_kind(&f, NULL);
  tess_schedule_t *schedule = make_schedule(&f);
  uint32_t moves = 0;
  add_counter(schedule, TESS_PHASE_MOVEMENT, 0, &moves);
  assert_ok(tess_schedule_seal(schedule));

  queue_stamp(&f, stamp, BOX(8, 8, 8, 8), (stamp_t){1});
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_outcomes(&f, TESS_OP_REJECTED);
  queue_stamp(&f, stamp, BOX(0, 0, 0, 0), (stamp_t){2, .failing_key = 1});
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_outcomes(&f, TESS_OP_FAILED);
  queue_stamp(&f, stamp, BOX(0, 0, 0, 0), (stamp_t){3});
  assert_ok(tess_schedule_run_tick(schedule, NULL));
  assert_int_equal(tile_value(f.world, f.heat, AT(0, 0)), 3);
  assert_int_equal(moves, 3);
  tess_world_destroy(f.world);
}

/* Queues far more than the arrays hold, while it is still reading its results. */
static void follow_up(fixture_t *f, const tess_op_result_t *results, uint32_t count) {
  assert_int_equal(tess_ops_pending(f->ops), 0);
  assert_refused(tess_ops_run(f->ops, NULL), TESS_ERROR_STATE, "is running");
  assert_refused(tess_ops_reserve(f->ops, NULL), TESS_ERROR_STATE, "is running");
  for (int32_t x = 0; x < 32; x++)
    queue_wall(f, AT(x, results->tile.y + 1), *(const uint8_t *)results->payload + 1, 0);
}

static void what_the_hook_queues_waits_for_the_next_run(void **state) {
  fixture_t f;
  open_fixture(&f, NULL);
  tess_schedule_t *schedule = make_schedule(&f);
  assert_ok(tess_schedule_seal(schedule));
  f.in_hook = follow_up;
  queue_wall(&f, AT(0, 0), 1, 0);
  for (int32_t y = 0; y < 4; y++) {
    assert_ok(tess_schedule_run_tick(schedule, NULL));
    assert_int_equal(tile_value(f.world, f.wall, AT(0, y)), y + 1);
    assert_int_equal(tile_value(f.world, f.wall, AT(0, y + 1)), 0);
    assert_int_equal(tess_ops_pending(f.ops), 32);
  }
  tess_world_destroy(f.world);
}

static void tick_with_a_full_batch(fixture_t *f, tess_schedule_t *schedule, uint32_t failing_key) {
  const stamp_t stamp = {1, failing_key};
  for (int32_t x = 0; x < 20; x++) queue_wall(f, AT(x, x), f->hook_calls + 1, TESS_EDIT_IF_VACANT);
  for (tess_op_domain_t domain = 0; domain <= TESS_OP_DOMAIN_DIRTY; domain++)
    assert_ok(
        tess_ops_queue(f->ops, DESC(op, .kind = {1}, .domain = domain, .chunks = &(tess_chunk_t){1},
                                    .chunk_count = domain == TESS_OP_DOMAIN_LISTED,
                                    .payload = &stamp, .payload_bytes = sizeof stamp)));
  assert_ok(tess_schedule_run_tick(schedule, NULL));
}

static void a_warm_or_reserved_tick_allocates_nothing(void **state) {
  for (int reserved = 0; reserved < 2; reserved++) {
    fixture_t f;
    open_fixture(&f, NULL);
    make_stamp_kind(&f, DESC(cursor, .flags = TESS_CURSOR_FROM_START));
    tess_schedule_t *schedule = make_schedule(&f);
    assert_ok(tess_schedule_seal(schedule));
    const tess_ops_capacity_t capacity = {TESS_SIZED(tess_ops_capacity_t), .entries = 25,
                                          .payload_bytes = 16, .chunks = 34};
    if (reserved) assert_ok(tess_ops_reserve(f.ops, &capacity));
    for (int tick = 0; !reserved && tick < 2; tick++) tick_with_a_full_batch(&f, schedule, 0);

    const uint64_t before = host.allocations;
    for (uint32_t tick = 0; tick < 6; tick++)
      tick_with_a_full_batch(&f, schedule, reserved ? tick % 2 : 0);
    assert_int_equal(host.allocations, before);
    tess_world_destroy(f.world);
  }
}

static void a_queue_joins_only_an_open_schedule_of_its_world(void **state) {
  fixture_t f, other;
  open_fixture(&f, NULL);
  open_fixture(&other, NULL);
  tess_schedule_t *schedule = make_schedule(&f);
  tess_ops_t *second;
  tess_task_t task;
  assert_ok(tess_ops_create(f.world, NULL, &second));
  assert_ok(tess_ops_add_task(second, schedule, TESS_PHASE_FIELDS, &task));
  assert_int_equal(task.id, 2);
  assert_refused(tess_ops_add_task(other.ops, schedule, 0, NULL), TESS_ERROR_ARGUMENT,
                 "another world");
  assert_ok(tess_schedule_seal(schedule));
  assert_refused(tess_ops_add_task(f.ops, schedule, 0, NULL), TESS_ERROR_STATE, "sealed");
  tess_world_destroy(f.world);
  tess_world_destroy(other.world);
}

RUN_TESTS(TEST(dirt_reaches_later_tasks_in_the_same_tick),
          TEST(a_batch_that_is_set_aside_stalls_nothing),
          TEST(what_the_hook_queues_waits_for_the_next_run),
          TEST(a_warm_or_reserved_tick_allocates_nothing),
          TEST(a_queue_joins_only_an_open_schedule_of_its_world))
