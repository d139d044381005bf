/* Taking inputs in, applying them, and rolling back for those that come late. */
#include "sim/inputs.h"

#include "world/parts.h"

#include <string.h>

/* The first tick that is going to be run, or run again. */
static uint64_t first_open_tick(const tess_inputs_t *inputs) {
  return inputs->late_tick ? inputs->late_tick : inputs->schedule->tick + 1;
}

/* The first that takes inputs. With no way back, a tick is closed once it has run, though a
 * recording that lacked memory may have yet to take its inputs. */
static uint64_t first_allowed_tick(const tess_inputs_t *inputs) {
  return inputs->rollback_ticks ? inputs->earliest_tick : inputs->schedule->tick + 1;
}

static tess_status_t apply_inputs(void *context, tess_slice_t *slice) {
  tess_inputs_t *inputs = context;
  const uint32_t count = tessi_inbox_sort(&inputs->inbox, slice->tick);
  for (uint32_t n = 0; n < count; n++) {
    const tess_input_t input = tessi_inbox_nth(&inputs->inbox, n);
    TESSI_TRY(inputs->apply(inputs->context, slice, &input));
  }
  return TESS_OK;
}

tess_status_t tessi_inputs_settle_before(tess_inputs_t *inputs, uint64_t tick) {
  if (tick <= inputs->earliest_tick) return TESS_OK;
  if (inputs->recording.running) TESSI_TRY(tessi_recording_keep_inputs(inputs, tick));
  while (inputs->earliest_tick < tick) tessi_inbox_drop(&inputs->inbox, inputs->earliest_tick++);
  return TESS_OK;
}

tess_status_t tessi_inputs_step(tessi_call_t call, tess_inputs_t *inputs) {
  const uint64_t tick = inputs->schedule->tick + 1, depth = inputs->rollback_ticks;
  TESSI_TRY(tessi_schedule_finish_commit(call, inputs->schedule));
  /* The snapshot that is about to be reused is the last way back to its own tick. */
  if (depth && tick >= depth) TESSI_TRY(tessi_inputs_settle_before(inputs, tick - depth + 1));
  if (depth) TESSI_TRY(tessi_snapshot_take(call, &inputs->before[tick % depth], false));
  const tess_status_t status = tessi_schedule_tick(call, inputs->schedule);
  if (inputs->schedule->tick < tick) return status; /* it failed before it began */
  inputs->present = TESSI_MAX(inputs->present, inputs->schedule->tick);
  if (inputs->recording.running) TESSI_TRY(tessi_recording_add_tick(call, inputs));
  if (!depth) TESSI_TRY(tessi_inputs_settle_before(inputs, inputs->schedule->tick + 1));
  return status;
}

tess_status_t tessi_inputs_catch_up(tessi_call_t call, tess_inputs_t *inputs) {
  if (inputs->late_tick) {
    TESSI_TRY(
        tessi_snapshot_restore(call, &inputs->before[inputs->late_tick % inputs->rollback_ticks]));
    inputs->rolling_back = true;
    tessi_announce_restore(inputs->world);
    inputs->rolling_back = false;
    inputs->late_tick = 0;
    inputs->rollbacks++;
  }
  while (inputs->schedule->tick < inputs->present) {
    inputs->repeated_ticks++;
    TESSI_TRY(tessi_inputs_step(call, inputs));
  }
  return TESS_OK;
}

static tess_status_t drive_tick(tessi_call_t call, void *inputs) {
  TESSI_TRY(tessi_inputs_catch_up(call, inputs));
  return tessi_inputs_step(call, inputs);
}

tess_status_t tess_inputs_catch_up(tess_inputs_t *inputs) {
  TESSI_ENTER_EVEN_IF_CLOSED(inputs, &inputs->world->env);
  TESSI_TRY(inputs->late_tick ? tessi_world_check_no_callback(call, inputs->world)
                              : tessi_schedule_check_runnable(call, inputs->schedule));
  return tessi_inputs_catch_up(call, inputs);
}

/* After the host's own restore or load, the snapshots here belong to another history. */
static void notice_restore(void *context) {
  tess_inputs_t *inputs = context;
  if (inputs->rolling_back) return;
  tessi_recording_end(inputs);
  inputs->present = inputs->schedule->tick;
  tessi_inbox_sweep(&inputs->inbox, TESSI_MAX(inputs->earliest_tick, inputs->present + 1));
  inputs->earliest_tick = inputs->present + 1;
  inputs->late_tick = 0;
}

static bool same_bytes(const tess_input_t *a, const tess_input_t *b) {
  return a->length == b->length && (a->length == 0 || memcmp(a->bytes, b->bytes, a->length) == 0);
}

static tess_status_t check_input(tessi_call_t call, const tess_inputs_t *inputs,
                                 const tess_input_t *input) {
  TESSI_REQUIRE(call, input->bytes || input->length == 0, "an input's bytes is NULL");
  if (input->length > TESS_MAX_INPUT_BYTES)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "an input has %zu bytes; the limit is %d",
                      input->length, TESS_MAX_INPUT_BYTES);
  const uint64_t earliest = first_allowed_tick(inputs);
  if (input->tick < earliest)
    return TESSI_FAIL(call, TESS_ERROR_STALE,
                      "an input for tick %llu is too late; the earliest is %llu",
                      (unsigned long long)input->tick, (unsigned long long)earliest);
  return TESS_OK;
}

/* Adds all of the inputs or, if one contradicts another, none. */
static tess_status_t add_inputs(tessi_call_t call, tessi_inbox_t *inbox, const tess_input_t *list,
                                uint32_t count) {
  const uint32_t before = inbox->log.inputs.count;
  for (uint32_t i = 0; i < count; i++) {
    const tess_input_t held = tessi_inbox_add(inbox, &list[i]);
    if (same_bytes(&held, &list[i])) continue;
    tessi_inbox_take_back(inbox, before);
    return TESSI_FAIL(call, TESS_ERROR_ARGUMENT,
                      "two inputs differ but share tick %llu, player %u and sequence %u",
                      (unsigned long long)held.tick, held.player, held.sequence);
  }
  return TESS_OK;
}

tess_status_t tess_inputs_submit(tess_inputs_t *inputs, const tess_input_t *list, uint32_t count) {
  TESSI_ENTER_INPUTS(inputs);
  TESSI_REQUIRE(call, list || count == 0, "list is NULL");
  TESSI_TRY(tessi_world_check_idle(call, inputs->world));
  uint64_t words = 0;
  for (uint32_t i = 0; i < count; i++) {
    TESSI_TRY(check_input(call, inputs, &list[i]));
    words += tessi_words_for(list[i].length);
  }
  const tessi_input_log_t *log = &inputs->inbox.log;
  const uint32_t before = log->inputs.count;
  TESSI_TRY(tessi_inbox_reserve(&inputs->world->env, &inputs->inbox, count, words));
  TESSI_TRY(add_inputs(call, &inputs->inbox, list, count));
  for (uint32_t at = before; at < log->inputs.count; at++)
    if (log->inputs.items[at].tick < first_open_tick(inputs))
      inputs->late_tick = log->inputs.items[at].tick;
  return TESS_OK;
}

tess_status_t tess_inputs_info(const tess_inputs_t *inputs, tess_inputs_info_t *info) {
  TESSI_ENTER_INPUTS(inputs);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  uint32_t waiting = inputs->inbox.held;
  for (uint64_t tick = inputs->earliest_tick; tick < first_open_tick(inputs); tick++)
    waiting -= tessi_inbox_count(&inputs->inbox, tick);
  const tess_inputs_info_t found = {.waiting = waiting,
                                    .earliest_tick = first_allowed_tick(inputs),
                                    .rollbacks = inputs->rollbacks,
                                    .repeated_ticks = inputs->repeated_ticks,
                                    .recorded_ticks = inputs->recording.ticks};
  TESSI_WRITE_RESULT(info, &found);
  return TESS_OK;
}

static void free_inputs(void *context) {
  tess_inputs_t *inputs = context;
  tessi_env_t *env = &inputs->world->env;
  for (uint32_t i = 0; inputs->before && i < inputs->rollback_ticks; i++)
    tessi_snapshot_free(&inputs->before[i]);
  tessi_release(env, inputs->before);
  tessi_recording_free(inputs);
  tessi_inbox_free(env, &inputs->inbox);
  tessi_release(env, inputs);
}

static tess_status_t build(tessi_call_t call, tess_inputs_t *inputs) {
  tess_world_t *world = inputs->world;
  tess_schedule_t *schedule = inputs->schedule;
  inputs->before = TESSI_NEW(&world->env, tess_snapshot_t, inputs->rollback_ticks);
  if (!inputs->before) return TESS_ERROR_MEMORY;
  for (uint32_t i = 0; i < inputs->rollback_ticks; i++) inputs->before[i].world = world;

  const tess_task_desc_t task = {TESS_SIZED(tess_task_desc_t), .phase = TESS_PHASE_INPUT,
                                 .name = "inputs", .run = apply_inputs, .context = inputs};
  TESSI_TRY(tessi_schedule_add(call, schedule, &task, 1, NULL));
  const tess_part_desc_t part = {
      .context = inputs, .restored = notice_restore, .destroy = free_inputs};
  const tess_status_t status = tessi_part_attach(call, world, part, "tess.inputs", NULL);
  if (status != TESS_OK) tessi_schedule_truncate(schedule, schedule->tasks.count - 1);
  return status;
}

tess_status_t tess_inputs_create(tess_schedule_t *schedule, const tess_inputs_desc_t *desc,
                                 tess_inputs_t **inputs) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, inputs);
  tess_inputs_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  TESSI_REQUIRE(call, options.apply, "apply is NULL");
  if (options.rollback_ticks > TESS_MAX_ROLLBACK_TICKS)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "rollback_ticks is %u; the limit is %d",
                      options.rollback_ticks, TESS_MAX_ROLLBACK_TICKS);
  if (schedule->driver)
    return TESSI_FAIL(call, TESS_ERROR_STATE, "the schedule has inputs already");

  tess_world_t *world = schedule->world;
  tess_inputs_t *made = TESSI_NEW(&world->env, tess_inputs_t, 1);
  if (!made) return TESS_ERROR_MEMORY;
  *made = (tess_inputs_t){world,
                          schedule,
                          options.apply,
                          options.context,
                          .earliest_tick = schedule->tick + 1,
                          .rollback_ticks = options.rollback_ticks,
                          .present = schedule->tick,
                          .recording.start.world = world};
  const tess_status_t status = build(call, made);
  if (status != TESS_OK) {
    free_inputs(made);
    return status;
  }
  schedule->driver = drive_tick;
  schedule->driver_context = *inputs = made;
  return TESS_OK;
}
