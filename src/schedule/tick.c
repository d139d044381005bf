#include "schedule/schedule.h"

static bool is_due(const tess_schedule_t *schedule, tessi_task_t *task) {
  if (task->changes && tessi_cursor_is_behind(task->changes)) {
    tessi_cursor_skip(task->changes);
    task->requested = true;
  }
  if (task->requested || task->pending) return true;
  return task->desc.cadence == TESS_CADENCE_TICK &&
         schedule->tick % task->desc.period == task->desc.offset;
}

static tess_status_t run_task(tess_schedule_t *schedule, tessi_task_t *task) {
  const bool requested = task->requested;
  const uint32_t bits = atomic_exchange(&task->pending, 0);
  const bool on_dirty = task->desc.cadence == TESS_CADENCE_ON_DIRTY;
  tessi_slice_t slice = {
      {TESS_SIZED(tess_slice_t), .task = task->id, .dirty_mask = on_dirty ? bits : 0,
       .event_mask = on_dirty ? 0 : bits, .budget = task->desc.budget, .tick = schedule->tick,
       .elapsed_ticks = schedule->tick - task->stats.last_run, .world = schedule->world},
      schedule};
  task->requested = false;
  task->stats.runs++;
  task->stats.last_run = schedule->tick;
  task->stats.last_status = task->desc.run(task->desc.context, &slice.shown);
  if (task->stats.last_status != TESS_OK) {
    task->stats.failures++;
    task->requested |= requested;
    task->pending |= bits;
  }
  return task->stats.last_status;
}

tess_status_t tessi_schedule_tick(tessi_call_t call, tess_schedule_t *schedule) {
  tess_tick_stats_t *stats = &schedule->last_tick;
  *stats = (tess_tick_stats_t){.tick = ++schedule->tick};
  tess_status_t status = TESS_OK;
  schedule->world->busy++;
  for (uint32_t i = 0; i < schedule->order.count; i++) {
    tessi_task_t *task = schedule->order.items[i];
    tessi_schedule_relay(schedule, UINT32_MAX);
    if (!is_due(schedule, task)) continue;
    if (task->disabled || status != TESS_OK) {
      task->stats.skips++;
      stats->tasks_skipped++;
      continue;
    }
    stats->tasks_run++;
    status = run_task(schedule, task);
    if (status == TESS_OK) continue;
    stats->failed_task = task->id;
    tessi_report(call, status, "task \"%s\" failed: %s", task->desc.name, tess_status_text(status));
  }
  schedule->world->busy--;
  return status;
}

tess_status_t tessi_schedule_check_runnable(tessi_call_t call, const tess_schedule_t *schedule) {
  if (!schedule->sealed) return TESSI_FAIL(call, TESS_ERROR_STATE, "seal the schedule first");
  return tessi_world_check_idle(call, schedule->world);
}

tess_status_t tess_schedule_run_tick(tess_schedule_t *schedule, tess_tick_stats_t *stats) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(TESSI_CHECK_RESULT(call, stats));
  TESSI_TRY(tessi_schedule_check_runnable(call, schedule));
  const tess_status_t status = tessi_schedule_tick(call, schedule);
  TESSI_WRITE_RESULT(stats, &schedule->last_tick);
  return status;
}

tess_status_t tess_schedule_last_tick(const tess_schedule_t *schedule, tess_tick_stats_t *stats) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, stats);
  TESSI_TRY(TESSI_CHECK_RESULT(call, stats));
  TESSI_WRITE_RESULT(stats, &schedule->last_tick);
  return TESS_OK;
}

tess_status_t tess_slice_raise(tess_slice_t *slice, uint32_t dirty_mask, uint32_t event_mask) {
  TESSI_ENTER(slice, &slice->world->env);
  TESSI_TRY(tessi_world_check_writable(call, slice->world));
  tessi_schedule_raise(((tessi_slice_t *)slice)->schedule, dirty_mask, event_mask);
  return TESS_OK;
}

tess_status_t tess_slice_report(tess_slice_t *slice, uint32_t items, uint32_t more_work) {
  TESSI_ENTER(slice, &slice->world->env);
  tess_schedule_t *schedule = ((tessi_slice_t *)slice)->schedule;
  tessi_task_t *task = schedule->tasks.items[slice->task.id - 1];
  TESSI_REQUIRE(call, task->desc.cadence == TESS_CADENCE_BACKGROUND,
                "task \"%s\" is not a background task", task->desc.name);
  TESSI_REQUIRE(call, items <= slice->budget, "items is %u, but the budget has %u left", items,
                slice->budget);
  slice->budget -= items;
  task->stats.items += items;
  schedule->last_tick.items += items;
  task->requested |= more_work != 0;
  return TESS_OK;
}
