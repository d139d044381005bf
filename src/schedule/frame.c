/* From frames of real time to ticks and views. */
#include "schedule/schedule.h"

/* Makes up for rounding, so that frames of exactly one tick's time each grant one. */
static const double SLACK_TICKS = 1e-9;

/* Gives the ticks that are now due, and leaves the rest of the time in the bank. */
static uint32_t grant_ticks(tessi_accumulator_t *accumulator, double seconds,
                            double *dropped_seconds) {
  if (accumulator->speed == 0) return 0;
  double bank = accumulator->banked_ticks;
  if (seconds > 0) bank += seconds * accumulator->speed * accumulator->ticks_per_second;
  const uint32_t ticks = (uint32_t)TESSI_MIN(bank + SLACK_TICKS, accumulator->max_ticks_per_frame);
  bank = TESSI_MAX(bank - ticks, 0);
  /* A debt would make the next frames longer still, so simulated time slows down instead. */
  if (bank > 1) *dropped_seconds = (bank - 1) / accumulator->ticks_per_second;
  accumulator->banked_ticks = TESSI_MIN(bank, 1);
  return ticks;
}

/* Views take turns as tasks do, but leave the last tick's statistics alone. */
static tess_status_t run_views(tessi_call_t call, tess_schedule_t *schedule, double alpha) {
  if (schedule->agenda.views.count == 0) return TESS_OK;
  const tess_tick_stats_t last_tick = schedule->last_tick;
  tessi_schedule_begin_turns(call, schedule);
  tessi_world_freeze(schedule->world);
  for (uint32_t i = 0; i < schedule->agenda.views.count; i++) {
    tessi_task_t *view = schedule->agenda.views.items[i];
    /* One view's failure need not hold up the next, which cannot depend on it. */
    schedule->any_failed = false;
    view->slice.shown.alpha = (float)alpha;
    tessi_task_take_turn(schedule, view);
  }
  tessi_world_thaw(schedule->world);
  schedule->last_tick = last_tick;
  return tessi_schedule_end_turns(schedule);
}

tess_status_t tess_schedule_run_views(tess_schedule_t *schedule, double alpha) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE(call, alpha >= 0 && alpha <= 1, "alpha must be from 0 to 1");
  TESSI_TRY(tessi_schedule_check_runnable(call, schedule));
  return run_views(call, schedule, alpha);
}

tess_status_t tess_schedule_run_frame(tess_schedule_t *schedule, double seconds,
                                      tess_frame_stats_t *stats) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(TESSI_CHECK_RESULT(call, stats));
  TESSI_TRY(tessi_schedule_check_runnable(call, schedule));
  tessi_accumulator_t *accumulator = &schedule->accumulator;
  tess_frame_stats_t frame = {0};
  const uint32_t granted = grant_ticks(accumulator, seconds, &frame.dropped_seconds);
  tess_status_t status = TESS_OK;
  /* A task may pause the game, and then no further tick may run. */
  for (; frame.ticks < granted && status == TESS_OK && accumulator->speed > 0; frame.ticks++)
    status = tessi_schedule_drive(call, schedule);
  accumulator->banked_ticks += granted - frame.ticks;
  frame.alpha = TESSI_MIN(accumulator->banked_ticks, 1);
  if (status == TESS_OK) status = run_views(call, schedule, frame.alpha);
  TESSI_WRITE_RESULT(stats, &frame);
  return status;
}

tess_status_t tess_schedule_set_speed(tess_schedule_t *schedule, uint32_t speed) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(tessi_world_check_writable(call, schedule->world));
  schedule->accumulator.speed = speed;
  return TESS_OK;
}
