/* The host's calls on jobs. */
#include "schedule/schedule.h"

#include <inttypes.h>
#include <string.h>

static tess_status_t find_kind(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                               tessi_task_t **kind) {
  TESSI_TRY(tessi_task_find(call, schedule, id, kind));
  TESSI_REQUIRE(call, (*kind)->desc.cadence == TESS_CADENCE_JOB, "task \"%s\" is not a kind of job",
                (*kind)->desc.name);
  return TESS_OK;
}

static tess_status_t check_state(tessi_call_t call, const tessi_task_t *kind, const void *state,
                                 size_t bytes) {
  TESSI_REQUIRE(call, bytes == (state ? kind->state.size : 0),
                "bytes is %zu, but the state of \"%s\" takes %u", bytes, kind->desc.name,
                kind->state.size);
  return TESS_OK;
}

tess_status_t tessi_job_check(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                              const void *state, size_t bytes, tessi_task_t **kind) {
  TESSI_TRY(find_kind(call, schedule, id, kind));
  return check_state(call, *kind, state, bytes);
}

tess_status_t tess_job_start(tess_schedule_t *schedule, tess_task_t kind, const void *state,
                             size_t bytes, tess_job_t *job) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_TRY(tessi_schedule_check_runnable(call, schedule));
  tessi_task_t *found;
  TESSI_TRY(tessi_job_check(call, schedule, kind, state, bytes, &found));
  TESSI_TRY(tessi_job_add(schedule, found, state, schedule->jobs.last_ticket + 1, job != NULL));
  schedule->jobs.last_ticket++;
  if (job) job->id = schedule->jobs.last_ticket;
  return TESS_OK;
}

static tess_status_t find_job(tessi_call_t call, const tess_schedule_t *schedule, tess_job_t id,
                              tessi_job_t **job) {
  tessi_job_t *list = schedule->jobs.list.items;
  uint32_t low = 0, high = schedule->jobs.list.count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (list[middle].ticket < id.id)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == schedule->jobs.list.count || list[low].ticket != id.id || !list[low].kept)
    return TESSI_FAIL(call, TESS_ERROR_STALE, "nobody holds ticket %" PRIu64, id.id);
  *job = &list[low];
  return TESS_OK;
}

static tess_status_t find_job_to_change(tessi_call_t call, const tess_schedule_t *schedule,
                                        tess_job_t id, tessi_job_t **job) {
  TESSI_TRY(tessi_world_check_writable(call, schedule->world));
  if (schedule->jobs.advancing)
    return TESSI_FAIL(call, TESS_ERROR_STATE, "not allowed inside a job");
  return find_job(call, schedule, id, job);
}

tess_status_t tess_job_poll(const tess_schedule_t *schedule, tess_job_t job,
                            tess_job_outcome_t *outcome, void *state, size_t bytes) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, outcome);
  tessi_job_t *found;
  TESSI_TRY(find_job(call, schedule, job, &found));
  TESSI_TRY(check_state(call, tessi_job_kind(schedule, found), state, bytes));
  *outcome = found->outcome;
  if (state) memmove(state, schedule->jobs.states.items + found->state_at, bytes);
  return TESS_OK;
}

tess_status_t tess_job_cancel(tess_schedule_t *schedule, tess_job_t job) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_job_t *found;
  TESSI_TRY(find_job_to_change(call, schedule, job, &found));
  if (found->outcome == TESS_JOB_PENDING) tessi_job_end(schedule, found, TESS_JOB_CANCELLED);
  return TESS_OK;
}

tess_status_t tess_job_release(tess_schedule_t *schedule, tess_job_t job) {
  TESSI_ENTER_SCHEDULE(schedule);
  tessi_job_t *found;
  TESSI_TRY(find_job_to_change(call, schedule, job, &found));
  found->kept = false;
  schedule->jobs.forgotten += tessi_job_is_forgotten(found);
  return TESS_OK;
}

tess_status_t tess_job_flow(const tess_schedule_t *schedule, tess_task_t kind, tess_flow_t *flow) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, flow);
  TESSI_TRY(TESSI_CHECK_RESULT(call, flow));
  tessi_task_t *found;
  TESSI_TRY(find_kind(call, schedule, kind, &found));
  TESSI_WRITE_RESULT(flow, &found->flow);
  return TESS_OK;
}
