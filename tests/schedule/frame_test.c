/* The accumulator, and views. */
#include "support/entities.h"

#include <math.h>

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-6)

static game_t make_timed_game(uint32_t ticks_per_second, uint32_t cap) {
  game_t game = {make_world(DESC(world, .extent = {8, 8}))};
  assert_ok(tess_schedule_create(
      game.world, DESC(schedule, .ticks_per_second = ticks_per_second, .max_ticks_per_frame = cap),
      &game.schedule));
  return game;
}

static tess_frame_stats_t frame(game_t game, double seconds) {
  tess_frame_stats_t stats = {TESS_SIZED(tess_frame_stats_t)};
  assert_ok(tess_schedule_run_frame(game.schedule, seconds, &stats));
  return stats;
}

static tess_schedule_info_t info_of(game_t game) {
  tess_schedule_info_t info = {TESS_SIZED(tess_schedule_info_t)};
  assert_ok(tess_schedule_info(game.schedule, &info));
  return info;
}

static void time_is_banked_until_it_makes_a_tick(void **state) {
  const game_t game = make_timed_game(10, 0);
  assert_ok(tess_schedule_seal(game.schedule));
  tess_frame_stats_t stats = frame(game, 0.04);
  assert_int_equal(stats.ticks, 0);
  assert_near(stats.alpha, 0.4);
  stats = frame(game, 0.31);
  assert_true(stats.ticks == 3 && stats.dropped_seconds == 0 && last_tick(game).tick == 3);
  assert_near(stats.alpha, 0.5);
  const double nothing[] = {0, -1, NAN, -INFINITY};
  for (size_t i = 0; i < COUNT(nothing); i++) {
    stats = frame(game, nothing[i]);
    assert_int_equal(stats.ticks, 0);
    assert_near(stats.alpha, 0.5);
  }
  tess_world_destroy(game.world);
}

static void frames_of_exactly_one_tick_each_grant_one(void **state) {
  for (uint32_t rate = 1; rate <= 250; rate++) {
    const game_t game = make_timed_game(rate, 0);
    assert_ok(tess_schedule_seal(game.schedule));
    for (int i = 0; i < 20; i++) assert_int_equal(frame(game, 1.0 / rate).ticks, 1);
    tess_world_destroy(game.world);
  }
}

static void speed_scales_ticks_and_so_every_cadence(void **state) {
  const game_t game = make_timed_game(0, 100);
  const tess_task_t task = TASK(game, .name = "fifth", .run = do_nothing, .period = 5);
  assert_ok(tess_schedule_seal(game.schedule));
  assert_true(info_of(game).speed == 1 && info_of(game).task_count == 1);
  assert_near(frame(game, 0.5 / 60).alpha, 0.5);
  const uint32_t speeds[] = {0, 1, 2, 4};
  for (size_t i = 0; i < COUNT(speeds); i++) {
    assert_ok(tess_schedule_set_speed(game.schedule, speeds[i]));
    assert_int_equal(info_of(game).ticks_per_second, 60 * speeds[i]);
    const tess_frame_stats_t stats = frame(game, 0.25);
    assert_int_equal(stats.ticks, 15 * speeds[i]);
    assert_near(stats.alpha, 0.5);
    assert_int_equal(stats_of(game, task).runs, info_of(game).tick / 5);
  }
  assert_ok(tess_schedule_set_speed(game.schedule, UINT32_MAX));
  assert_int_equal(info_of(game).ticks_per_second, UINT32_MAX);
  assert_ok(tess_schedule_set_speed(game.schedule, 0));
  assert_true(frame(game, INFINITY).ticks == 0 && frame(game, INFINITY).dropped_seconds == 0);
  tess_world_destroy(game.world);
}

static void the_cap_holds_and_the_dropped_time_is_reported(void **state) {
  const game_t game = make_timed_game(10, 4);
  assert_ok(tess_schedule_seal(game.schedule));
  tess_frame_stats_t stats = frame(game, 0.47);
  assert_true(stats.ticks == 4 && stats.dropped_seconds == 0);
  stats = frame(game, 3600);
  assert_true(stats.ticks == 4 && stats.alpha == 1);
  assert_near(stats.dropped_seconds, 3600 + 0.07 - 0.5);
  assert_int_equal(frame(game, 0).ticks, 1);
  stats = frame(game, INFINITY);
  assert_true(stats.ticks == 4 && stats.alpha == 1 && isinf(stats.dropped_seconds));
  stats = frame(game, 0.15);
  assert_int_equal(stats.ticks, 2);
  assert_near(stats.alpha, 0.5);
  tess_world_destroy(game.world);
}

static tess_status_t fail_at_tick_2(void *context, tess_slice_t *slice) {
  return slice->tick == 2 ? TESS_ERROR_CALLBACK : TESS_OK;
}

static void a_failed_tick_ends_the_frame_and_loses_no_time(void **state) {
  const game_t game = make_timed_game(10, 0);
  TASK(game, .name = "flaky", .run = fail_at_tick_2);
  const tess_task_t view =
      TASK(game, .name = "draw", .run = do_nothing, .cadence = TESS_CADENCE_VIEW);
  assert_ok(tess_schedule_seal(game.schedule));
  tess_frame_stats_t stats = {TESS_SIZED(tess_frame_stats_t)};
  assert_refused(tess_schedule_run_frame(game.schedule, 0.5, &stats), TESS_ERROR_CALLBACK, "flaky");
  assert_true(stats.ticks == 2 && stats_of(game, view).runs == 0);
  assert_int_equal(frame(game, 0).ticks, 3);
  tess_world_destroy(game.world);
}

typedef struct {
  tess_field_t field;
  uint32_t entities;
  float alpha;
} painter_t;

static tess_status_t paint(void *context, tess_slice_t *slice) {
  painter_t *painter = context;
  painter->entities += slice->count;
  painter->alpha = slice->alpha;
  uint8_t value;
  assert_ok(tess_slice_read_tiles(slice, painter->field, &AT(0, 0), 1, &value, 1));
  assert_refused(tess_slice_write_tiles(slice, painter->field, &AT(0, 0), 1, &value, 1),
                 TESS_ERROR_STATE, "is a view");
  assert_refused(tess_tile_set(slice->world, painter->field, AT(0, 0), 1), TESS_ERROR_STATE,
                 "read-only");
  assert_refused(tess_slice_despawn(slice, slice->entities, 1), TESS_ERROR_STATE, "is a view");
  return TESS_OK;
}

static void views_run_once_a_frame_and_change_nothing(void **state) {
  const game_t game = make_timed_game(10, 0);
  painter_t painter = {make_field(game.world, "paint", TESS_TYPE_U8)};
  const tess_component_t size = make_number(game.world, "size", 0);
  SPAWN(game.world, size);
  TASK(game, .name = "draw", .run = paint, .context = &painter, .cadence = TESS_CADENCE_VIEW,
       .query = QUERY(game.world, {size}));
  assert_refused(
      tess_task_create(game.schedule,
                       DESC(task, .name = "edit", .run = paint, .cadence = TESS_CADENCE_VIEW,
                            .query = QUERY(game.world, {size, TESS_WRITE})),
                       NULL),
      TESS_ERROR_ARGUMENT, "a view only reads");
  assert_ok(tess_schedule_seal(game.schedule));
  frame(game, 0.325);
  assert_true(painter.entities == 1 && painter.alpha == 0.25F && last_tick(game).tasks_run == 0);
  const uint64_t hash = world_hash(game.world);
  frame(game, 0);
  assert_ok(tess_schedule_run_views(game.schedule, 0.75));
  assert_true(painter.entities == 3 && painter.alpha == 0.75F);
  assert_int_equal(world_hash(game.world), hash);
  tess_world_destroy(game.world);
}

RUN_TESTS(TEST(time_is_banked_until_it_makes_a_tick),
          TEST(frames_of_exactly_one_tick_each_grant_one),
          TEST(speed_scales_ticks_and_so_every_cadence),
          TEST(the_cap_holds_and_the_dropped_time_is_reported),
          TEST(a_failed_tick_ends_the_frame_and_loses_no_time),
          TEST(views_run_once_a_frame_and_change_nothing))
