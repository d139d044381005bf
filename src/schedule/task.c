#include "base/hash.h"
#include "schedule/schedule.h"

static tess_status_t check_cadence(tessi_call_t call, const tess_task_desc_t *desc) {
  const tess_cadence_t cadence = desc->cadence;
  const bool on_dirty = cadence == TESS_CADENCE_ON_DIRTY;
  const bool triggered = on_dirty || cadence == TESS_CADENCE_ON_EVENT;
  TESSI_REQUIRE(call, cadence <= TESS_CADENCE_VIEW, "cadence %u is unknown", cadence);
  TESSI_REQUIRE(call, desc->period == 0 || cadence == TESS_CADENCE_TICK,
                "period is only for TESS_CADENCE_TICK");
  TESSI_REQUIRE(call, desc->offset < TESSI_MAX(desc->period, 1), "offset must be below period");
  TESSI_REQUIRE(call, desc->field_count == 0 || on_dirty,
                "fields are only for TESS_CADENCE_ON_DIRTY");
  TESSI_REQUIRE(call, desc->mask == 0 || triggered, "mask is only for on-dirty and on-event tasks");
  TESSI_REQUIRE(call, !triggered || desc->mask || desc->field_count,
                "nothing could trigger task \"%s\": its mask is 0", desc->name);
  TESSI_REQUIRE(call, (desc->budget > 0) == (cadence == TESS_CADENCE_BACKGROUND),
                "a background task needs a budget, and no other task has one");
  return TESS_OK;
}

static tess_status_t init_task(tessi_call_t call, tess_world_t *world, tessi_task_t *task,
                               const tess_task_desc_t *desc) {
  TESSI_TRY(tessi_check_name(call, desc->name));
  TESSI_TRY(tessi_check_flags(call, desc->flags, 0));
  TESSI_REQUIRE_GIVEN(call, desc->run);
  TESSI_REQUIRE(call, desc->phase <= TESS_MAX_PHASE, "phase %u is past the last", desc->phase);
  TESSI_TRY(check_cadence(call, desc));

  task->desc = *desc;
  task->desc.period = TESSI_MAX(desc->period, 1);
  if (desc->phase == 0)
    task->desc.phase = desc->cadence == TESS_CADENCE_VIEW ? TESS_PHASE_DIAGNOSTICS : TESS_PHASE_AI;
  task->desc.name = tessi_copy_text(&world->env, desc->name);
  if (!task->desc.name) return TESS_ERROR_MEMORY;
  if (desc->field_count == 0) return TESS_OK;
  const tess_cursor_desc_t watched = {TESS_SIZED(tess_cursor_desc_t),
                                      .field_count = desc->field_count, .fields = desc->fields};
  return tessi_cursor_create(call, world, &watched, &task->changes);
}

void tessi_task_destroy(tessi_env_t *env, tessi_task_t *task) {
  if (task->changes) tessi_cursor_destroy(task->changes);
  tessi_release(env, (char *)task->desc.name);
  tessi_release(env, task);
}

static tess_status_t add_task(tessi_call_t call, tess_schedule_t *schedule,
                              const tess_task_desc_t *desc) {
  tessi_env_t *env = &schedule->world->env;
  if (schedule->tasks.count == TESS_MAX_TASKS)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "a schedule has at most %d tasks", TESS_MAX_TASKS);
  TESSI_TRY(TESSI_RESERVE_MORE(env, &schedule->tasks, 1));
  tessi_task_t *task = TESSI_NEW(env, tessi_task_t, 1);
  if (!task) return TESS_ERROR_MEMORY;
  TESSI_APPEND(&schedule->tasks, task);
  task->id.id = schedule->tasks.count;
  return init_task(call, schedule->world, task, desc);
}

void tessi_schedule_truncate(tess_schedule_t *schedule, uint32_t count) {
  while (schedule->tasks.count > count)
    tessi_task_destroy(&schedule->world->env, schedule->tasks.items[--schedule->tasks.count]);
}

tess_status_t tessi_schedule_add(tessi_call_t call, tess_schedule_t *schedule,
                                 const tess_task_desc_t *descs, uint32_t count,
                                 tess_task_t *tasks) {
  TESSI_TRY(tessi_schedule_check_open(call, schedule));
  /* Bits that were raised before a task existed are not for it. */
  tessi_schedule_relay(schedule, UINT32_MAX);
  const uint32_t before = schedule->tasks.count;
  for (uint32_t i = 0; i < count; i++) {
    const tess_status_t status = add_task(call, schedule, &descs[i]);
    if (status == TESS_OK) continue;
    tessi_schedule_truncate(schedule, before);
    return status;
  }
  for (uint32_t i = 0; tasks && i < count; i++) tasks[i].id = before + i + 1;
  return TESS_OK;
}

tess_status_t tess_task_create(tess_schedule_t *schedule, const tess_task_desc_t *desc,
                               tess_task_t *task) {
  TESSI_ENTER_SCHEDULE(schedule);
  tess_task_desc_t copy;
  TESSI_TRY(TESSI_READ_DESC(call, &copy, desc));
  return tessi_schedule_add(call, schedule, &copy, 1, task);
}

tess_status_t tessi_task_find(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                              tessi_task_t **task) {
  TESSI_REQUIRE(call, id.id - 1 < schedule->tasks.count, "task %u is unknown", id.id);
  *task = schedule->tasks.items[id.id - 1];
  return TESS_OK;
}

tess_status_t tess_task_request(tess_schedule_t *schedule, tess_task_t task) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_task_t *found;
  TESSI_TRY(tessi_task_find(call, schedule, task, &found));
  TESSI_TRY(tessi_world_check_writable(call, schedule->world));
  found->requested = true;
  return TESS_OK;
}

tess_status_t tess_task_set_enabled(tess_schedule_t *schedule, tess_task_t task, uint32_t enabled) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_task_t *found;
  TESSI_TRY(tessi_task_find(call, schedule, task, &found));
  TESSI_TRY(tessi_world_check_writable(call, schedule->world));
  found->disabled = !enabled;
  return TESS_OK;
}

tess_status_t tess_task_stats(const tess_schedule_t *schedule, tess_task_t task,
                              tess_task_stats_t *stats) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, stats);
  TESSI_TRY(TESSI_CHECK_RESULT(call, stats));
  tessi_task_t *found;
  TESSI_TRY(tessi_task_find(call, schedule, task, &found));
  TESSI_WRITE_RESULT(stats, &found->stats);
  return TESS_OK;
}

uint64_t tessi_task_hash(const tessi_task_t *task, uint32_t unrelayed) {
  uint32_t pending = task->pending;
  if (task->desc.cadence == TESS_CADENCE_ON_DIRTY) pending |= unrelayed & task->desc.mask;
  const bool armed = task->requested || (task->changes && tessi_cursor_is_behind(task->changes));
  return tessi_hash_word(task->stats.last_run,
                         (uint64_t)pending << 2 | (uint64_t)armed << 1 | task->disabled);
}
